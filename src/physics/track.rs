//! A body's state on each frame that has a pose of its own, and its rates of change between those frames.
//!
//! Everything is in world space and SI units. A parameter named `at` is the index of a sample.

use super::ground::Ground;
use super::mass::{MassSegment, Masses};
use super::polygon::{convex_hull, nearest_in_polygon};
use crate::base::math::rotation_of;
use crate::base::time::{FrameRange, Rate};
use crate::character::deform::{Hull, HullGroup};
use glam::{Affine3A, Mat3A, Quat, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use std::ops::Range;

/// Velocities are measured over this many seconds to either side. At film rates that is one frame. In motion capture it
/// is several, which evens out noise.
pub const VELOCITY_WINDOW: f64 = 0.025;
/// A second derivative is noisier, so it needs a wider window.
pub const ACCELERATION_WINDOW: f64 = 0.07;
/// A sample that misses a window by no more than this rounding error, in seconds, is inside it.
const TIME_TOLERANCE: f64 = 1e-6;
/// One thread samples this many frames in a row. Each batch evaluates one extra pose, so batches must not be short.
const FRAMES_PER_BATCH: usize = 64;
/// A part's points within this many body sizes of its lowest one are its sole. For a person, that is 2 cm.
const SOLE_THICKNESS: f32 = 0.012;
/// A sole may sink this many body sizes into a set's surface, and still stand on that one.
const MAX_SINKING: f32 = 0.04;
/// A part within this many body sizes of the body's lowest point may carry weight.
pub const LOW_PART_HEIGHT: f32 = 0.25;
/// The height in metres of the person for whom durations were tuned. Other sizes scale them by the square root.
pub const PERSON_SIZE: f32 = 1.8;

/// The body that is to be tracked.
pub struct TrackedBody<'a> {
    /// The frames to sample, in rising order. For a stepped clip, these are only the frames on which the pose changes.
    pub frames: &'a [i32],
    pub rate: Rate,
    pub hull: &'a Hull,
    pub ground: &'a Ground,
    /// For each foot, the indices of its hull groups.
    pub feet: Vec<Vec<usize>>,
    /// The longest side of the body at rest, in metres.
    pub size: f32,
    /// Takes a frame, and gives each node's matrix to the world and whether each node is visible.
    pub place: &'a (dyn Fn(i32) -> (Vec<Affine3A>, Vec<bool>) + Sync),
    /// Takes a frame, and gives the masses that the body's nodes carry on it, besides their own.
    pub loads: &'a (dyn Fn(i32) -> Vec<MassSegment> + Sync),
}

#[derive(Debug)]
pub struct BodyTrack {
    pub samples: Vec<BodySample>,
    /// The mass in kg, with the heaviest load that the body carries.
    pub mass: f32,
    /// These two are copied from the `TrackedBody`.
    pub size: f32,
    pub feet: Vec<Vec<usize>>,
}

#[derive(Debug)]
pub struct BodySample {
    pub frame: i32,
    pub seconds: f64,
    /// The masses that the body carries. They count in `mass`, `center` and `inertia`.
    pub loads: Vec<MassSegment>,
    pub mass: f32,
    /// The centre of mass.
    pub center: Vec3,
    /// The inertia tensor about the centre of mass.
    pub inertia: Mat3A,
    /// The rotation of the whole body from this sample to the next. What is left of the limbs' motion has no momentum.
    pub turn: Quat,
    /// The lowest point of each hull group.
    pub soles: Vec<Sole>,
    /// The least of the soles' heights.
    pub lowest: f32,
}

/// The lowest point of one hull group.
#[derive(Clone, Copy, Debug)]
pub struct Sole {
    /// Over a slope or a set, this is measured from the surface under the point. It is infinite while the group is hidden.
    pub height: f32,
    pub position: Vec3,
    /// The middle of the whole group.
    pub middle: Vec3,
    /// The least horizontal move of any spot on the sole, up to the next sample. It is zero under a roll or a pivot.
    pub slip: Vec2,
    /// How this point of the body moves from this sample to the next.
    pub step: Vec3,
}

fn rotate_tensor(inertia: Mat3A, rotation: Quat) -> Mat3A {
    Mat3A::from_quat(rotation) * inertia * Mat3A::from_quat(rotation.inverse())
}

/// The axis times the angle, taking the short way round.
pub fn rotation_vector(rotation: Quat) -> Vec3 {
    let axis = rotation.xyz() * rotation.w.signum();
    axis.normalize_or_zero() * 2.0 * axis.length().atan2(rotation.w.abs())
}

/// The runs of consecutive indices below `count` for which a condition holds.
pub fn runs(count: usize, holds: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in (0..count).filter(|&at| holds(at)) {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

impl BodyTrack {
    pub fn new(body: &TrackedBody, masses: &Masses) -> Self {
        body.ground.prepare();
        let sample_batch = |(batch, frames): (usize, &[i32])| {
            let mut samples = Vec::with_capacity(frames.len());
            let (mut matrices, mut shown) = (body.place)(frames[0]);
            for (&frame, at) in frames.iter().zip(batch * FRAMES_PER_BATCH..) {
                let next_frame = body.frames.get(at + 1).copied().unwrap_or(frame);
                let (next_matrices, next_shown) = (body.place)(next_frame);
                samples.push(BodySample::new(frame, body, masses, [&matrices, &next_matrices], &shown));
                matrices = next_matrices;
                shown = next_shown;
            }
            samples
        };
        let samples: Vec<BodySample> =
            body.frames.par_chunks(FRAMES_PER_BATCH).enumerate().flat_map_iter(sample_batch).collect();
        let mass = samples.iter().map(|sample| sample.mass).fold(masses.mass(), f32::max);
        Self { samples, mass, size: body.size, feet: body.feet.clone() }
    }

    /// The sample whose pose a frame shows.
    pub fn sample_at(&self, frame: i32) -> usize {
        self.samples.partition_point(|sample| sample.frame <= frame).saturating_sub(1)
    }

    pub fn samples_within(&self, frames: FrameRange) -> Range<usize> {
        let start = self.samples.partition_point(|sample| sample.frame < frames.first);
        let end = self.samples.partition_point(|sample| sample.frame <= frames.last);
        start..end
    }

    pub fn frames_of(&self, samples: &Range<usize>) -> FrameRange {
        FrameRange { first: self.samples[samples.start].frame, last: self.samples[samples.end - 1].frame }
    }

    pub fn seconds_between(&self, from: usize, to: usize) -> f32 {
        (self.samples[to].seconds - self.samples[from].seconds) as f32
    }

    /// How many seconds a run of samples lasts: from half way to the sample before it until half way to the one after.
    pub fn duration(&self, run: &Range<usize>) -> f32 {
        let inner = self.seconds_between(run.start, run.end - 1);
        let outer = self.seconds_between(run.start.saturating_sub(1), run.end.min(self.samples.len() - 1));
        f32::midpoint(inner, outer)
    }

    /// The first and the last sample within `window` seconds of a sample. The window always includes both neighbours.
    pub fn around(&self, at: usize, window: f64) -> [usize; 2] {
        let now = self.samples[at].seconds;
        let before = self.samples.partition_point(|sample| sample.seconds < now - window - TIME_TOLERANCE);
        let after = self.samples.partition_point(|sample| sample.seconds <= now + window + TIME_TOLERANCE) - 1;
        [before.min(at.saturating_sub(1)), after.max(at + 1).min(self.samples.len() - 1)]
    }

    /// The first and second derivative of a value, from the parabola through a sample and the two ends of its window.
    fn derivatives(&self, at: usize, window: f64, value: impl Fn(usize) -> Vec3) -> [Vec3; 2] {
        let [before, after] = self.around(at, window);
        if before == after {
            return [Vec3::ZERO; 2];
        }
        let back = self.seconds_between(before, at);
        let ahead = self.seconds_between(at, after);
        // The first and the last sample have only one side, which gives a straight line.
        if back == 0.0 || ahead == 0.0 {
            return [(value(after) - value(before)) / (back + ahead), Vec3::ZERO];
        }
        let arriving = (value(at) - value(before)) / back;
        let leaving = (value(after) - value(at)) / ahead;
        [(arriving * ahead + leaving * back) / (back + ahead), 2.0 * (leaving - arriving) / (back + ahead)]
    }

    /// The velocity of the centre of mass.
    pub fn velocity(&self, at: usize) -> Vec3 {
        self.derivatives(at, VELOCITY_WINDOW, |at| self.samples[at].center)[0]
    }

    /// The acceleration of the centre of mass.
    pub fn acceleration(&self, at: usize) -> Vec3 {
        self.derivatives(at, ACCELERATION_WINDOW, |at| self.samples[at].center)[1]
    }

    /// The rate of change of angular momentum.
    pub fn torque(&self, at: usize) -> Vec3 {
        let momentum = |at: usize| self.angular_momentum(at, 0..self.samples.len(), VELOCITY_WINDOW);
        self.derivatives(at, ACCELERATION_WINDOW, momentum)[0]
    }

    /// The velocity of a hull group's lowest point.
    pub fn sole_velocity(&self, at: usize, group: usize) -> Vec3 {
        let [before, after] = self.around(at, VELOCITY_WINDOW);
        let moved: Vec3 = self.samples[before..after].iter().map(|sample| sample.soles[group].step).sum();
        moved / self.seconds_between(before, after).max(1e-9)
    }

    /// How fast a hull group's height changes.
    pub fn climb_speed(&self, at: usize, group: usize) -> f32 {
        let [before, after] = self.around(at, VELOCITY_WINDOW);
        let height = |at: usize| self.samples[at].soles[group].height;
        (height(after) - height(before)) / self.seconds_between(before, after).max(1e-9)
    }

    /// The velocity of the spot on a hull group's sole that moves least.
    pub fn slip_velocity(&self, at: usize, group: usize) -> Vec2 {
        let [before, after] = self.around(at, VELOCITY_WINDOW);
        let moved: Vec2 = self.samples[before..after].iter().map(|sample| sample.soles[group].slip).sum();
        moved / self.seconds_between(before, after).max(1e-9)
    }

    /// The inertia half way from a sample to the next one. The body has the extra rotation `start` at the first of the
    /// two, and rotates by the rotation vector `turn` between them.
    pub fn inertia_between(&self, at: usize, start: Quat, turn: Vec3) -> Mat3A {
        let sample = &self.samples[at];
        let next_unrotated = rotate_tensor(self.samples[at + 1].inertia, sample.turn.inverse());
        rotate_tensor((sample.inertia + next_unrotated) * 0.5, Quat::from_scaled_axis(turn / 2.0) * start)
    }

    /// The mean of L = I ω over `window` seconds to either side of a sample. Samples outside `within` are not read.
    pub fn angular_momentum(&self, at: usize, within: Range<usize>, window: f64) -> Vec3 {
        let [before, after] = self.around(at, window).map(|sample| sample.clamp(within.start, within.end - 1));
        let integrals = (before..after).map(|step| {
            let turn = rotation_vector(self.samples[step].turn);
            self.inertia_between(step, Quat::IDENTITY, turn) * turn
        });
        integrals.sum::<Vec3>() / self.seconds_between(before, after).max(1e-9)
    }
}

impl BodySample {
    /// `poses` holds the nodes' matrices at this sample and at the next one.
    fn new(frame: i32, body: &TrackedBody, masses: &Masses, poses: [&[Affine3A]; 2], shown: &[bool]) -> Self {
        let loads = (body.loads)(frame);
        let masses = masses.with(&loads);
        let centers = poses.map(|pose| masses.center(pose));
        let groups = &body.hull.groups;
        let mut soles: Vec<Sole> = groups.iter().map(|group| Sole::new(group, poses, shown, body)).collect();
        let least_height = |soles: &[Sole]| soles.iter().map(|sole| sole.height).fold(f32::INFINITY, f32::min);
        let max_height = least_height(&soles) + LOW_PART_HEIGHT * body.size;
        for (sole, group) in soles.iter_mut().zip(groups).filter(|(sole, _)| sole.height < max_height) {
            sole.refine(group, poses, body);
        }
        let lowest = least_height(&soles);
        Self {
            frame,
            seconds: body.rate.seconds(frame),
            loads,
            mass: masses.mass(),
            center: centers[0],
            inertia: masses.inertia(poses[0]),
            // The best-fitting rotation (Kabsch 1976) is the one after which Σ m r × r' is zero. Unlike a finite
            // difference of positions, it is exact for a rigid body at any speed of spin.
            turn: rotation_of(&masses.correlation(poses, centers)),
            lowest: if lowest.is_finite() { lowest } else { centers[0].y },
            soles,
        }
    }
}

impl TrackedBody<'_> {
    /// What `Sole::height` holds for a point.
    pub fn height_of(&self, point: Vec3) -> f32 {
        height_over(self.ground, point, self.size)
    }
}

/// Over a level floor, this is the point's own height.
pub fn height_over(ground: &Ground, point: Vec3, body_size: f32) -> f32 {
    if ground.is_shaped() { point.y - ground.height_under(point + Vec3::Y * MAX_SINKING * body_size) } else { point.y }
}

impl Sole {
    fn new(group: &HullGroup, poses: [&[Affine3A]; 2], shown: &[bool], body: &TrackedBody) -> Self {
        let [now, next] = poses.map(|pose| pose[group.node]);
        let up = Vec3::from(now.matrix3.row(1));
        let point = group.points.iter().copied().min_by(|a, b| a.dot(up).total_cmp(&b.dot(up))).unwrap_or_default();
        let position = now.transform_point3(point);
        let step = next.transform_point3(point) - position;
        Self {
            height: if shown[group.shown_with] { body.height_of(position) } else { f32::INFINITY },
            position,
            middle: now.transform_point3(group.points.iter().sum::<Vec3>() / group.points.len().max(1) as f32),
            slip: step.xz(),
            step,
        }
    }

    /// Looks at every point of a group that may carry weight. On a step, the lowest one may hang over the edge.
    fn refine(&mut self, group: &HullGroup, poses: [&[Affine3A]; 2], body: &TrackedBody) {
        let [now, next] = poses.map(|pose| pose[group.node]);
        let measure = |&point: &Vec3| {
            let position = now.transform_point3(point);
            (body.height_of(position), position, next.transform_point3(point) - position)
        };
        let points: Vec<_> = group.points.iter().map(measure).collect();
        let Some(&lowest) = points.iter().min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        (self.height, self.position, self.step) = lowest;
        // A rigid move is linear, so the spots between the points move by the mixtures of their steps.
        let on_sole = points.iter().filter(|(height, ..)| *height <= self.height + SOLE_THICKNESS * body.size);
        let steps = convex_hull(on_sole.map(|(_, _, step)| step.xz()).collect());
        if !steps.is_empty() {
            self.slip = nearest_in_polygon(&steps, Vec2::ZERO);
        }
    }
}
