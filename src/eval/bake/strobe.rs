//! Measures how much a held pose strobes under a moving camera, and how far sticking makes its planted feet slip.

use super::shot::{BakedActor, Shot};
use super::sticking::stick_to_camera;
use crate::base::time::{FrameRange, FrameSet};
use crate::render::draw::picture_ratio;
use glam::{Affine3A, UVec2, Vec2, Vec3};

/// A hand or foot that moves less than this many body sizes a second is planted.
const MAX_PLANTED_SPEED: f32 = 0.15;
/// Two runs of strobing are reported as one if they are at most this many frames apart, with only 1s between them.
const MAX_JOINED_GAP: i32 = 4;

/// The effects of holding a pose on one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Strobe {
    /// How far the actor has moved on screen since the frame before, beyond what it would have moved on 1s.
    pub pixels: f32,
    /// How far a planted hand or foot is from where it was planted, in metres.
    pub slip: f32,
}

impl BakedActor {
    /// If `with_sticking` is false, measures strobing before sticking.
    pub fn strobe(&self, shot: &Shot, frame: i32, with_sticking: bool) -> Strobe {
        let motion = &self.motion;
        let pose_frame = self.poses.pose_frame(frame);
        if pose_frame == frame || shot.plan.turntable.is_some() {
            return Strobe::default();
        }
        let posed = motion.posed(pose_frame.into());
        let transform = |frame: i32| {
            if with_sticking { self.shown_from_posed(shot, frame).transform } else { Affine3A::IDENTITY }
        };
        let anchor = motion.anchor(&posed);
        let held = screen_step(shot, frame, |frame| transform(frame).transform_point3(anchor));

        // The clip may itself be stepped, so the motion on 1s is taken as the straight line to the next pose.
        let next_frame = self.poses.after(pose_frame).next().unwrap_or(frame);
        let next_anchor = motion.anchor(&motion.posed(next_frame.into()));
        let progress = |frame: i32| (frame - pose_frame) as f32 / (next_frame - pose_frame) as f32;
        let on_ones = screen_step(shot, frame, |frame| anchor.lerp(next_anchor, progress(frame)));

        let expected = on_ones.dot(held.normalize_or_zero()).max(0.0);
        Strobe { pixels: (held.length() - expected).max(0.0), slip: self.slip(shot, pose_frame, transform(frame)) }
    }

    /// How far `transform` moves the hands and feet that are planted during the hold of `pose_frame`, in metres.
    fn slip(&self, shot: &Shot, pose_frame: i32, transform: Affine3A) -> f32 {
        let motion = &self.motion;
        let next_frame = self.poses.after(pose_frame).next().unwrap_or(shot.plan.frames.last);
        let [posed, next] = [pose_frame, next_frame].map(|frame| motion.posed(frame.into()));
        let seconds = shot.plan.rate.seconds(next_frame - pose_frame) as f32;
        let max_move = MAX_PLANTED_SPEED * motion.size(pose_frame) * seconds;
        let mut slip = 0.0_f32;
        for joint in motion.contact_joints() {
            let position = posed.node_position(joint);
            if position.distance(next.node_position(joint)) < max_move {
                slip = slip.max(transform.transform_point3(position).distance(position));
            }
        }
        slip
    }

    /// The slip that sticking fully to the camera would cause on a frame, in metres.
    pub fn slip_if_stuck(&self, shot: &Shot, frame: i32) -> f32 {
        let pose_frame = self.poses.pose_frame(frame);
        let [then, now] = [pose_frame, frame].map(|frame| shot.cameras.view(&shot.plan, frame));
        self.slip(shot, pose_frame, stick_to_camera(&then, &now))
    }

    /// The runs of holds in which the actor strobes by more than the scene's threshold.
    pub fn strobing(&self, shot: &Shot, with_sticking: bool) -> Vec<FrameRange> {
        let plan = &shot.plan;
        let max_pixels = self.motion.actor.thresholds.strobe * picture_ratio(plan.size);
        let starts = self.poses.as_slice();
        let ends = starts[1..].iter().copied().chain([plan.frames.last + 1]);
        let holds = starts.iter().zip(ends).map(|(&start, end)| start..end);
        let strobes = |frame: i32| self.strobe(shot, frame, with_sticking).pixels > max_pixels;
        let Some(frames) = FrameSet::collect(holds.filter(|hold| hold.clone().any(strobes)).flatten()) else {
            return Vec::new();
        };
        let mut runs: Vec<FrameRange> = Vec::new();
        for run in frames.runs() {
            match runs.last_mut() {
                Some(before) if self.is_short_gap_on_ones(before.last, run.first) => before.last = run.last,
                _ => runs.push(run),
            }
        }
        runs
    }

    fn is_short_gap_on_ones(&self, before: i32, after: i32) -> bool {
        after - before <= MAX_JOINED_GAP && (before + 1..after).all(|frame| self.poses.pose_frame(frame) == frame)
    }
}

/// How many pixels a moving point goes from the frame before to `frame`. It is zero if the point is behind the camera.
fn screen_step(shot: &Shot, frame: i32, point_on: impl Fn(i32) -> Vec3) -> Vec2 {
    let size = UVec2::from(shot.plan.view_size()).as_vec2();
    let pixel_on = |frame: i32| {
        let view = shot.cameras.view(&shot.plan, frame);
        let point = point_on(frame);
        view.is_ahead(point).then(|| view.pixel(point, size))
    };
    pixel_on(frame - 1).zip(pixel_on(frame)).map_or(Vec2::ZERO, |(before, now)| now - before)
}
