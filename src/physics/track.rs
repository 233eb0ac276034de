//! A body's state on each frame that has a pose of its own, and the rates of change between them.

use super::Masses;
use crate::base::math::rotation_of;
use crate::base::time::{FrameRange, Rate};
use crate::character::deform::Hull;
use glam::{Affine3A, Mat3A, Quat, Vec3};
use rayon::prelude::*;
use std::ops::Range;

/// Seconds to either side over which rates are taken. At film rates that is one frame; in capture it evens out noise.
pub const VELOCITY_REACH: f64 = 0.025;
const ACCELERATION_REACH: f64 = 0.07;

/// What is to be tracked.
pub struct TrackedBody<'a> {
    /// Rising. In a stepped clip, only the frames on which the pose changes.
    pub frames: &'a [i32],
    pub rate: Rate,
    pub hull: &'a Hull,
    /// For each foot, the hull groups in it.
    pub feet: Vec<Vec<usize>>,
    /// The longest side at rest, in metres.
    pub size: f32,
    /// Each node's matrix to the world on a frame, and whether it is shown.
    pub place: &'a (dyn Fn(i32) -> (Vec<Affine3A>, Vec<bool>) + Sync),
}

#[derive(Debug)]
pub struct BodyTrack {
    pub samples: Vec<Sample>,
    pub mass: f32,
    pub size: f32,
    pub feet: Vec<Vec<usize>>,
}

#[derive(Debug)]
pub struct Sample {
    pub frame: i32,
    pub seconds: f64,
    pub center: Vec3,
    /// About the centre, in world axes.
    pub inertia: Mat3A,
    /// The whole body's turn from here to the next sample: the one that leaves its limbs no net momentum.
    pub turn: Quat,
    /// For each hull group, its lowest point.
    pub soles: Vec<Sole>,
    pub lowest: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Sole {
    /// Infinite while hidden.
    pub height: f32,
    /// How that point of the body moves from here to the next sample.
    pub step: Vec3,
}

fn turned(inertia: Mat3A, turn: Quat) -> Mat3A {
    Mat3A::from_quat(turn) * inertia * Mat3A::from_quat(turn.inverse())
}

/// Axis times angle, the short way round.
pub fn rotation_vector(turn: Quat) -> Vec3 {
    let axis = turn.xyz() * turn.w.signum();
    axis.normalize_or_zero() * 2.0 * axis.length().atan2(turn.w.abs())
}

impl BodyTrack {
    pub fn new(body: &TrackedBody, masses: &Masses) -> Self {
        let run = |(batch, frames): (usize, &[i32])| {
            let mut now = (body.place)(frames[0]);
            let samples = frames.iter().enumerate().map(|(at, &frame)| {
                let next = (body.place)(*body.frames.get(batch * BATCH + at + 1).unwrap_or(&frame));
                let (matrices, shown) = std::mem::replace(&mut now, next);
                Sample::new(frame, body, masses, [&matrices, &now.0], &shown)
            });
            samples.collect::<Vec<_>>()
        };
        const BATCH: usize = 64;
        let samples = body.frames.par_chunks(BATCH).enumerate().flat_map_iter(run).collect();
        Self { samples, mass: masses.mass(), size: body.size, feet: body.feet.clone() }
    }

    /// The sample whose pose a frame shows.
    pub fn sample_at(&self, frame: i32) -> usize {
        self.samples.partition_point(|sample| sample.frame <= frame).saturating_sub(1)
    }

    pub fn samples_within(&self, frames: FrameRange) -> Range<usize> {
        self.samples.partition_point(|sample| sample.frame < frames.first)
            ..self.samples.partition_point(|sample| sample.frame <= frames.last)
    }

    pub fn frames_of(&self, samples: &Range<usize>) -> FrameRange {
        FrameRange { first: self.samples[samples.start].frame, last: self.samples[samples.end - 1].frame }
    }

    pub fn seconds_between(&self, from: usize, to: usize) -> f32 {
        (self.samples[to].seconds - self.samples[from].seconds) as f32
    }

    /// The farthest samples within `reach` seconds before and after, but at least the neighbours.
    pub fn around(&self, at: usize, reach: f64) -> [usize; 2] {
        let now = self.samples[at].seconds;
        let before = self.samples.partition_point(|sample| sample.seconds < now - reach - 1e-6);
        let after = self.samples.partition_point(|sample| sample.seconds <= now + reach + 1e-6) - 1;
        [before.min(at.saturating_sub(1)), after.max(at + 1).min(self.samples.len() - 1)]
    }

    /// The first and second derivative of the parabola through a value at a sample and to either side of it.
    fn derivatives(&self, at: usize, reach: f64, value: impl Fn(usize) -> Vec3) -> [Vec3; 2] {
        let [before, after] = self.around(at, reach);
        let (back, ahead) = (self.seconds_between(before, at), self.seconds_between(at, after));
        if back == 0.0 || ahead == 0.0 {
            return [
                if before == after { Vec3::ZERO } else { (value(after) - value(before)) / (back + ahead) },
                Vec3::ZERO,
            ];
        }
        let (arriving, leaving) = ((value(at) - value(before)) / back, (value(after) - value(at)) / ahead);
        [(arriving * ahead + leaving * back) / (back + ahead), 2.0 * (leaving - arriving) / (back + ahead)]
    }

    pub fn velocity(&self, at: usize) -> Vec3 {
        self.derivatives(at, VELOCITY_REACH, |at| self.samples[at].center)[0]
    }

    pub fn acceleration(&self, at: usize) -> Vec3 {
        self.derivatives(at, ACCELERATION_REACH, |at| self.samples[at].center)[1]
    }

    /// The rate of change of angular momentum.
    pub fn torque(&self, at: usize) -> Vec3 {
        self.derivatives(at, ACCELERATION_REACH, |at| self.angular_momentum(at, 0..self.samples.len(), VELOCITY_REACH))
            [0]
    }

    pub fn sole_velocity(&self, at: usize, group: usize) -> Vec3 {
        let [before, after] = self.around(at, VELOCITY_REACH);
        self.samples[before..after].iter().map(|sample| sample.soles[group].step).sum::<Vec3>()
            / self.seconds_between(before, after).max(1e-9)
    }

    /// The inertia half way from a sample to the next, were the body turned by `start` there and by `turn` on the way.
    pub fn inertia_between(&self, at: usize, start: Quat, turn: Vec3) -> Mat3A {
        let (sample, next) = (&self.samples[at], &self.samples[at + 1]);
        turned(
            (sample.inertia + turned(next.inertia, sample.turn.inverse())) * 0.5,
            Quat::from_scaled_axis(turn / 2.0) * start,
        )
    }

    /// The mean of L = I ω over the steps within `reach` seconds of a sample that also lie `within` some samples.
    pub fn angular_momentum(&self, at: usize, within: Range<usize>, reach: f64) -> Vec3 {
        let [before, after] = self.around(at, reach).map(|sample| sample.clamp(within.start, within.end - 1));
        let swept = (before..after).map(|step| {
            let turn = rotation_vector(self.samples[step].turn);
            self.inertia_between(step, Quat::IDENTITY, turn) * turn
        });
        swept.sum::<Vec3>() / self.seconds_between(before, after).max(1e-9)
    }
}

impl Sample {
    /// `poses` holds the nodes' matrices here and at the next sample.
    fn new(frame: i32, body: &TrackedBody, masses: &Masses, poses: [&[Affine3A]; 2], shown: &[bool]) -> Self {
        let centers = poses.map(|pose| masses.center(pose));
        let sole = |group: &crate::character::deform::HullGroup| {
            let [now, next] = poses.map(|pose| pose[group.node]);
            let up = Vec3::from(now.matrix3.row(1));
            let point = group.points.iter().copied().min_by(|a, b| a.dot(up).total_cmp(&b.dot(up))).unwrap_or_default();
            let place = now.transform_point3(point);
            Sole {
                height: if shown[group.shown_with] { place.y } else { f32::INFINITY },
                step: next.transform_point3(point) - place,
            }
        };
        let soles: Vec<Sole> = body.hull.groups.iter().map(sole).collect();
        Self {
            frame,
            seconds: body.rate.seconds(frame),
            center: centers[0],
            inertia: masses.inertia(poses[0]),
            // The best-fitting rotation (Kabsch 1976) is the one that leaves Σ m r × r' at zero. Unlike a
            // difference of positions, it is exact for a rigid body however fast that spins.
            turn: rotation_of(&masses.correlation(poses, centers)),
            lowest: soles
                .iter()
                .map(|sole| sole.height)
                .reduce(f32::min)
                .filter(|lowest| lowest.is_finite())
                .unwrap_or(centers[0].y),
            soles,
        }
    }
}
