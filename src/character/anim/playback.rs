//! Clips on the shot's timeline: trimmed, sped up, looped and cross-faded, with root motion carried on.

use super::Pose;
use crate::base::math::{Aabb, inverse_or_identity, rotation_of};
use crate::model::{Clip, Model, Track};
use glam::{Affine3A, Quat, Vec3};
use std::sync::Arc;

/// One clip's turn in a sequence.
#[derive(Clone, Debug)]
pub struct Play {
    pub clip: Arc<Clip>,
    /// The part that plays, in the file's seconds.
    pub from: f64,
    pub to: f64,
    /// Frames before its start still show the keys there, such as an added T-pose.
    pub shows_lead_in: bool,
    /// File seconds a shot second.
    pub speed: f64,
    /// How often it plays; `None` is for ever.
    pub cycles: Option<f64>,
    /// Shot seconds over which it fades in, overlapping the clip before.
    pub fade: f64,
    /// Whether it starts where the clip or cycle before it ended.
    pub root_motion: bool,
}

impl Play {
    pub fn once(clip: Arc<Clip>) -> Self {
        Self {
            from: clip.start,
            to: clip.end,
            shows_lead_in: false,
            speed: 1.0,
            cycles: Some(1.0),
            fade: 0.0,
            root_motion: true,
            clip,
        }
    }

    /// Shot seconds. An endless loop counts as one cycle.
    pub fn duration(&self) -> f64 {
        (self.to - self.from) / self.speed * self.cycles.unwrap_or(1.0)
    }
}

/// Hips sway by less than this in a straight walk, so a smaller change of heading is not a turn.
const LEAST_TURN: f32 = 20.0 * std::f32::consts::PI / 180.0;
/// As a share of the skeleton's size: a smaller change of height over a cycle is not a climb.
const LEAST_CLIMB: f32 = 0.08;

#[derive(Clone, Debug)]
struct Segment {
    play: Play,
    /// Shot seconds.
    begin: f64,
    /// Where the first cycle stands, in model space.
    placed: Affine3A,
    /// What each cycle adds.
    stride: Affine3A,
}

#[derive(Clone, Debug, Default)]
pub struct Playback {
    segments: Vec<Segment>,
    /// The node that carries the body around.
    carrier: Option<usize>,
}

impl Playback {
    /// `begin` is the shot second at which the first clip's `from` plays.
    pub fn new(model: &Model, begin: f64, plays: Vec<Play>) -> Self {
        let mut playback = Self { segments: Vec::new(), carrier: find_carrier(model, &plays) };
        let least_climb = LEAST_CLIMB * Aabb::of(Pose::rest(model).node_positions(model)).size().length();
        for play in plays {
            let [first, last] = [play.from, play.to].map(|time| Pose::of_clip(model, &play.clip, time));
            let mut segment = Segment { play, begin, placed: Affine3A::IDENTITY, stride: Affine3A::IDENTITY };
            let carrier = playback.carrier.filter(|_| segment.play.root_motion);
            let carried = |pose: &Pose, carrier: usize| pose.model_from_nodes(model)[carrier];
            if let Some(carrier) = carrier.filter(|_| segment.play.cycles != Some(1.0)) {
                segment.stride = ground_step(&carried(&first, carrier), &carried(&last, carrier), least_climb);
            }
            if let Some(before) = playback.segments.last() {
                segment.play.fade = segment.play.fade.min(before.play.duration()).min(segment.play.duration());
                segment.begin = before.begin + before.play.duration() - segment.play.fade;
                if let Some(carrier) = carrier {
                    // Matching in the middle of the fade shares any slip between its halves.
                    let middle = segment.begin + segment.play.fade / 2.0;
                    let (ours, theirs) = (segment.pose(model, middle), before.pose(model, middle));
                    let climbed = Affine3A::from_translation(Vec3::Y * theirs.travel.translation.y);
                    segment.placed =
                        climbed * ground_step(&carried(&ours, carrier), &carried(&theirs, carrier), f32::INFINITY);
                }
            }
            playback.segments.push(segment);
        }
        playback
    }

    pub fn plays(&self) -> impl Iterator<Item = &Play> {
        self.segments.iter().map(|segment| &segment.play)
    }

    /// From the first key to the last, in shot seconds. `None` without clips.
    pub fn span(&self) -> Option<[f64; 2]> {
        let (first, last) = (self.segments.first()?, self.segments.last()?);
        Some([first.begin, last.begin + last.play.duration()])
    }

    /// How many seconds later than in its file the first clip plays.
    pub fn delay(&self) -> f64 {
        self.segments.first().map_or(0.0, |first| first.begin - first.play.from)
    }

    fn segment_at(&self, seconds: f64) -> usize {
        self.segments.partition_point(|segment| segment.begin <= seconds + SLACK).saturating_sub(1)
    }

    /// What plays at a moment: the clip, which of all the cycles it is in, and the file's seconds.
    pub fn locate(&self, seconds: f64) -> Option<(&Clip, (usize, i64), f64)> {
        let index = self.segment_at(seconds);
        let (cycle, time) = self.segments.get(index)?.time(seconds);
        Some((&self.segments[index].play.clip, (index, cycle), time))
    }

    pub fn loops_for_ever(&self) -> bool {
        self.plays().any(|play| play.cycles.is_none())
    }

    pub fn pose(&self, model: &Model, seconds: f64) -> Pose {
        self.faded_pose(model, self.segment_at(seconds), seconds)
    }

    fn faded_pose(&self, model: &Model, index: usize, seconds: f64) -> Pose {
        let Some(segment) = self.segments.get(index) else { return Pose::rest(model) };
        let mut pose = segment.pose(model, seconds);
        if index == 0 || segment.play.fade <= 0.0 || seconds >= segment.begin + segment.play.fade {
            return pose;
        }
        let mut before = self.faded_pose(model, index - 1, seconds);
        if let Some(carrier) = self.carrier {
            // Both poses must stand on the same travel before their joints are mixed.
            let change = before.travel * inverse_or_identity(&pose.travel);
            before.travel = pose.travel;
            before.move_node(model, carrier, &change);
        }
        let share = ((seconds - segment.begin) / segment.play.fade) as f32;
        pose.blend(&before, 1.0 - crate::base::math::smoothstep(0.0, 1.0, share));
        pose
    }

    /// Each morph's least and greatest weight.
    pub fn morph_ranges(&self, model: &Model) -> Vec<[f32; 2]> {
        let mut ranges: Vec<[f32; 2]> = model.morphs.iter().map(|morph| [morph.rest; 2]).collect();
        for channel in self.plays().flat_map(|play| &play.clip.channels) {
            if let Track::Morph(curve) = &channel.track {
                let range = &mut ranges[channel.target];
                curve.values().for_each(|weight| *range = [range[0].min(weight), range[1].max(weight)]);
            }
        }
        ranges
    }
}

/// Seconds by which a frame may miss a boundary that a file stored as f32.
const SLACK: f64 = 2e-5;

impl Segment {
    fn pose(&self, model: &Model, seconds: f64) -> Pose {
        let (cycle, time) = self.time(seconds);
        Pose { travel: self.placed * power(self.stride, cycle), ..Pose::of_clip(model, &self.play.clip, time) }
    }

    /// The cycle, and the file's seconds.
    fn time(&self, seconds: f64) -> (i64, f64) {
        let Play { from, to, speed, cycles, .. } = self.play;
        let (length, mut elapsed) = (to - from, (seconds - self.begin) * speed);
        let mut cycle = if length > 0.0 { ((elapsed + SLACK) / length).floor() } else { 0.0 };
        if let Some(cycles) = cycles {
            elapsed = elapsed.min(length * cycles);
            cycle = cycle.clamp(0.0, cycles.ceil() - 1.0);
        }
        let earliest = if self.play.shows_lead_in { f64::MIN } else { from };
        (cycle as i64, (from + elapsed - cycle * length).clamp(earliest, to))
    }
}

fn power(step: Affine3A, count: i64) -> Affine3A {
    let mut step = if count < 0 { step.inverse() } else { step }.as_daffine3();
    let (mut result, mut remaining) = (glam::DAffine3::IDENTITY, count.unsigned_abs().min(1 << 24));
    while remaining > 0 {
        if remaining & 1 == 1 {
            result *= step;
        }
        (step, remaining) = (step * step, remaining >> 1);
    }
    result.as_affine3a()
}

/// The move over the ground that takes one placing of the carrier to another.
fn ground_step(from: &Affine3A, to: &Affine3A, least_climb: f32) -> Affine3A {
    let change = rotation_of(&to.matrix3) * rotation_of(&from.matrix3).inverse();
    let heading = 2.0 * (change.y * change.w.signum()).atan2(change.w.abs());
    let is_turn = heading.abs() > LEAST_TURN && change.y.hypot(change.w) > 0.7;
    let turn = if is_turn { Quat::from_rotation_y(heading) } else { Quat::IDENTITY };
    let mut shift = Vec3::from(to.translation - turn * from.translation);
    if shift.y.abs() <= least_climb {
        shift.y = 0.0;
    }
    Affine3A::from_rotation_translation(turn, shift)
}

/// The lowest moving node that still has most of the skeleton under it: the hips, below any root.
fn find_carrier(model: &Model, plays: &[Play]) -> Option<usize> {
    let nodes = model.skeleton.nodes();
    let has_joints = nodes.iter().any(|node| node.is_joint);
    let mut load: Vec<usize> = nodes.iter().map(|node| usize::from(node.is_joint)).collect();
    model.parts.iter().filter(|_| !has_joints).for_each(|part| load[part.node] += 1);
    let total: usize = load.iter().sum();
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            load[parent] += load[index];
        }
    }
    let channels = plays.iter().flat_map(|play| &play.clip.channels);
    let moving = channels.filter(|channel| match &channel.track {
        Track::Translation(curve) => {
            Aabb::of(curve.values()).size().length() > 1e-4 * nodes[channel.target].rest.translation.length()
        }
        _ => false,
    });
    let moving: Vec<usize> = moving.map(|channel| channel.target).collect();
    let highest = moving.iter().copied().filter(|&node| load[node] * 2 > total).min()?;
    // Where stretchy limbs move too, the first node that forks is still the hips.
    let body = moving
        .iter()
        .copied()
        .filter(|&node| model.skeleton.is_within(node, highest) && load[node] + 2 >= load[highest]);
    body.max()
}
