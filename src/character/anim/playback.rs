//! Places clips on the shot's timeline: trimmed, retimed, looped and cross-faded, with their root motion added up.

use super::pose::Pose;
use super::root_motion::{find_carrier, ground_motion, repeated};
use crate::base::math::{Aabb, inverse_or_identity, smoothstep};
use crate::model::{Clip, Model, Track};
use glam::{Affine3A, Vec3};
use std::sync::Arc;

/// A cycle that changes the body's height by less than this share of the skeleton's size does not climb.
const MIN_CLIMB: f32 = 0.08;
/// Files store times as `f32`, so a frame may miss the start of a clip or a cycle by this many seconds.
const TIME_TOLERANCE: f64 = 2e-5;

/// How one clip in a sequence is played.
#[derive(Clone, Debug)]
pub struct Play {
    pub clip: Arc<Clip>,
    /// The start and the end of the part that plays, in the file's seconds.
    pub from: f64,
    pub to: f64,
    /// If true, the file has a T-pose before `from` that is no part of the motion.
    pub follows_added_pose: bool,
    /// If true, frames before `from` show the keys that the file has there, such as an added T-pose.
    pub shows_lead_in: bool,
    /// If true, the keys on both sides of the range play too, as a published shot's handles do. It needs one cycle.
    pub shows_handles: bool,
    /// How many of the file's seconds play in one second of the shot.
    pub speed: f64,
    /// How many times the clip plays. `None` loops it without end.
    pub cycles: Option<f64>,
    /// The length of the cross-fade from the clip before, in the shot's seconds.
    pub fade: f64,
    /// If true, the clip starts at the place where the clip or the cycle before it ended.
    pub root_motion: bool,
}

impl Play {
    pub fn once(clip: Arc<Clip>) -> Self {
        Self {
            from: clip.start,
            to: clip.end,
            follows_added_pose: false,
            shows_lead_in: false,
            shows_handles: false,
            speed: 1.0,
            cycles: Some(1.0),
            fade: 0.0,
            root_motion: true,
            clip,
        }
    }

    /// The length in the shot's seconds. An endless loop counts as one cycle.
    pub fn duration(&self) -> f64 {
        (self.to - self.from) / self.speed * self.cycles.unwrap_or(1.0)
    }
}

/// A clip with its place in time and on the ground.
#[derive(Clone, Debug)]
struct PlacedClip {
    play: Play,
    /// The time at which `play.from` is shown, in the shot's seconds.
    begin: f64,
    /// The root motion before the first cycle, in model space.
    placement: Affine3A,
    /// The root motion that each cycle adds.
    stride: Affine3A,
}

/// A sequence of clips.
#[derive(Clone, Debug, Default)]
pub struct Playback {
    clips: Vec<PlacedClip>,
    /// The node that carries the body around, which is usually the hips.
    carrier: Option<usize>,
}

impl Playback {
    /// `begin` is the time at which the first clip's `from` is shown, in the shot's seconds.
    pub fn new(model: &Model, begin: f64, plays: Vec<Play>) -> Self {
        let carrier = find_carrier(model, plays.iter().map(|play| &*play.clip));
        let mut clips: Vec<PlacedClip> = Vec::new();
        for play in plays {
            let mut clip = PlacedClip { play, begin, placement: Affine3A::IDENTITY, stride: Affine3A::IDENTITY };
            if let Some(previous) = clips.last() {
                clip.play.fade = clip.play.fade.min(previous.play.duration()).min(clip.play.duration());
                clip.begin = previous.begin + previous.play.duration() - clip.play.fade;
            }
            if let Some(carrier) = carrier
                && clip.play.root_motion
            {
                if clip.play.cycles != Some(1.0) {
                    clip.stride = clip.cycle_motion(model, carrier);
                }
                if let Some(previous) = clips.last() {
                    clip.placement = clip.placement_after(previous, model, carrier);
                }
            }
            clips.push(clip);
        }
        Self { clips, carrier }
    }

    pub fn plays(&self) -> impl Iterator<Item = &Play> {
        self.clips.iter().map(|clip| &clip.play)
    }

    /// The times of the first and the last key, in the shot's seconds. Gives `None` if there are no clips.
    pub fn span(&self) -> Option<[f64; 2]> {
        let first = self.clips.first()?;
        let last = self.clips.last()?;
        Some([first.begin, last.begin + last.play.duration()])
    }

    /// How many seconds later than in its file the first clip plays.
    pub fn delay(&self) -> f64 {
        self.clips.first().map_or(0.0, |first| first.begin - first.play.from)
    }

    fn index_at(&self, seconds: f64) -> usize {
        self.clips.partition_point(|clip| clip.begin <= seconds + TIME_TOLERANCE).saturating_sub(1)
    }

    /// What plays at a time: the clip, its index in the sequence with its cycle, and the time in the file's seconds.
    pub fn locate(&self, seconds: f64) -> Option<(&Clip, (usize, i64), f64)> {
        let index = self.index_at(seconds);
        let (cycle, time) = self.clips.get(index)?.time(seconds);
        Some((&self.clips[index].play.clip, (index, cycle), time))
    }

    pub fn loops_for_ever(&self) -> bool {
        self.plays().any(|play| play.cycles.is_none())
    }

    pub fn pose(&self, model: &Model, seconds: f64) -> Pose {
        self.faded_pose(model, self.index_at(seconds), seconds)
    }

    fn faded_pose(&self, model: &Model, index: usize, seconds: f64) -> Pose {
        let Some(clip) = self.clips.get(index) else { return Pose::rest(model) };
        let mut pose = clip.pose(model, seconds);
        if index == 0 || clip.play.fade <= 0.0 || seconds >= clip.begin + clip.play.fade {
            return pose;
        }
        let mut before = self.faded_pose(model, index - 1, seconds);
        if let Some(carrier) = self.carrier {
            // Joints can be blended only under the same `travel`, so the difference is moved into the carrier.
            let change = before.travel * inverse_or_identity(&pose.travel);
            before.travel = pose.travel;
            before.move_node(model, carrier, &change);
        }
        let share = ((seconds - clip.begin) / clip.play.fade) as f32;
        pose.blend(&before, 1.0 - smoothstep(0.0, 1.0, share));
        pose
    }

    /// Each morph's minimum and maximum weight over all clips.
    pub fn morph_ranges(&self, model: &Model) -> Vec<[f32; 2]> {
        let mut ranges: Vec<[f32; 2]> = model.morphs.iter().map(|morph| [morph.rest; 2]).collect();
        for channel in self.plays().flat_map(|play| &play.clip.channels) {
            if let Track::Morph(curve) = &channel.track {
                let range = &mut ranges[channel.target];
                for weight in curve.values() {
                    *range = [range[0].min(weight), range[1].max(weight)];
                }
            }
        }
        ranges
    }
}

impl PlacedClip {
    /// The motion over the ground from the start of a cycle to its end.
    fn cycle_motion(&self, model: &Model, carrier: usize) -> Affine3A {
        let carrier_at = |time: f64| Pose::of_clip(model, &self.play.clip, time).model_from_nodes(model)[carrier];
        let size = Aabb::of(Pose::rest(model).node_positions(model)).size().length();
        ground_motion(&carrier_at(self.play.from), &carrier_at(self.play.to), MIN_CLIMB * size)
    }

    /// The placement that makes this clip continue from where the previous one is.
    fn placement_after(&self, previous: &Self, model: &Model, carrier: usize) -> Affine3A {
        // The clips are matched in the middle of the fade, so that any foot sliding is shared between its two halves.
        let middle = self.begin + self.play.fade / 2.0;
        let own_pose = self.pose(model, middle);
        let previous_pose = previous.pose(model, middle);
        let [from, to] = [&own_pose, &previous_pose].map(|pose| pose.model_from_nodes(model)[carrier]);
        // Only the height that earlier cycles have climbed is kept. A difference in the height of the hips is not.
        let climbed = Affine3A::from_translation(Vec3::Y * previous_pose.travel.translation.y);
        climbed * ground_motion(&from, &to, f32::INFINITY)
    }

    fn pose(&self, model: &Model, seconds: f64) -> Pose {
        let (cycle, time) = self.time(seconds);
        Pose { travel: self.placement * repeated(self.stride, cycle), ..Pose::of_clip(model, &self.play.clip, time) }
    }

    /// Turns the shot's seconds into a cycle and the file's seconds.
    fn time(&self, seconds: f64) -> (i64, f64) {
        let Play { from, to, speed, cycles, .. } = self.play;
        let length = to - from;
        let mut elapsed = (seconds - self.begin) * speed;
        if self.play.shows_handles {
            return (0, from + elapsed);
        }
        let mut cycle = if length > 0.0 { ((elapsed + TIME_TOLERANCE) / length).floor() } else { 0.0 };
        if let Some(cycles) = cycles {
            elapsed = elapsed.min(length * cycles);
            cycle = cycle.clamp(0.0, cycles.ceil() - 1.0);
        }
        let earliest = if self.play.shows_lead_in { f64::MIN } else { from };
        (cycle as i64, (from + elapsed - cycle * length).clamp(earliest, to))
    }
}
