//! Solves consecutive frames. Each starts from the solution before it, and a sudden change of pose is eased over time.

use super::problem::Problem;
use super::rig::{DofKind, IkRig, JointDofs};
use super::term::{Miss, Term};
use crate::base::math::smoothstep;
use crate::character::anim::Pose;
use glam::DVec3;

/// A target counts as reached within this share of the body's size and this angle in radians. Neither is visible.
const POSITION_TOLERANCE: f64 = 2e-4;
const ANGLE_TOLERANCE: f64 = 2e-3;
/// The time constant, in seconds, with which a joint's preferred value returns from the last solution to the clip.
const MEMORY_SECONDS: f64 = 0.08;
/// If the miss grows by this share of the body's size in one frame, the target has jumped, and the pose may jump too.
const TARGET_JUMP: f64 = 0.2;
/// A miss of under this share of the body's size is a target that has stepped just out of reach.
const NEAR_MISS: f64 = 0.1;
/// How many other starting poses are tried for a missed target, on the first frame or after a jump.
const COLD_RESTARTS: usize = 24;
/// A restart wins only if its energy is under this share of the best so far. In mid-motion it must be much better,
/// or the pose would flicker between two solutions.
const COLD_RESTART_GAIN: f64 = 0.9;
const WARM_RESTART_GAIN: f64 = 0.5;
/// A restart that changes a joint by more than this many radians has flipped to another solution.
const FLIP_ANGLE: f64 = 0.3;
/// While a target is missed, a joint that would turn faster than this, in radians a second, lags behind.
const MAX_JOINT_SPEED: f64 = 4.0;
/// A lag fades out over this many seconds, and as many again for each radian of it.
const LAG_SECONDS: f64 = 0.16;
/// Gives each joint its own step in the sequence of starting poses, so that joints do not move in step.
const SEED_SPACING: f64 = 5.17;

/// Solves consecutive frames, in order.
pub struct IkSolver<'a> {
    rig: &'a IkRig<'a>,
    frame_seconds: f64,
    /// The number of frames from the last solve to the next one.
    step_frames: f64,
    has_held_targets: bool,
    /// For each joint's parameters, the last solution minus the clip. It is empty before the first frame.
    offsets: Vec<DVec3>,
    lags: Vec<Lag>,
    /// The largest miss of the last solution, in body sizes.
    last_miss: f64,
}

/// A part of a sudden change of pose that is held back, and then faded out.
struct Lag {
    /// For each joint's parameters, what is added to the solution at the start of the fade.
    offsets: Vec<DVec3>,
    /// How far the fade has gone, from 0 to 1.
    progress: f64,
    progress_per_frame: f64,
}

impl<'a> IkSolver<'a> {
    /// Targets on held poses move in steps. With `has_held_targets`, joints keep up with them even after a near miss.
    pub fn new(rig: &'a IkRig<'a>, fps: f64, has_held_targets: bool) -> Self {
        Self {
            rig,
            frame_seconds: fps.recip(),
            step_frames: 1.0,
            has_held_targets,
            offsets: Vec::new(),
            lags: Vec::new(),
            last_miss: 0.0,
        }
    }

    /// Lets a frame pass on which the last solution is held.
    pub fn skip_frame(&mut self) {
        self.step_frames += 1.0;
    }

    /// Solves the next frame, and returns its pose with each term's miss.
    ///
    /// `terms` come with their weights. `joint_weight` says, from 0 to 1, how strongly any handle uses a node; at 0 the
    /// node keeps the clip's value. `max_hips_shift`, in metres, locks the hips' rotation and limits their translation.
    pub fn solve(
        &mut self,
        pose: &Pose,
        terms: Vec<(Term, f64)>,
        joint_weight: impl Fn(usize) -> f64,
        max_hips_shift: Option<f64>,
    ) -> (Pose, Vec<Miss>) {
        let size = self.rig.size;
        let is_first = self.offsets.is_empty();
        let mut dofs = self.rig.dofs(pose, max_hips_shift);
        let previous = self.warm_start(&mut dofs, joint_weight);
        let mut problem = Problem::new(self.rig.model, pose, dofs, terms, size);
        let is_cold = is_first || problem.largest_miss(&previous).metres / size > self.last_miss + TARGET_JUMP;

        let continued = problem.solve(previous.clone());
        let mut best = self.best_of_restarts(&mut problem, continued.clone(), is_cold);
        let miss = problem.largest_miss(&best);
        self.last_miss = miss.metres / size;
        self.offsets = best.iter().zip(&problem.dofs).map(|(value, dofs)| *value - dofs.start).collect();

        let has_flipped = continued.iter().zip(&best).any(|(old, new)| old.distance(*new) > FLIP_ANGLE);
        let is_near = self.last_miss < NEAR_MISS && miss.radians < ANGLE_TOLERANCE;
        if is_cold || self.has_held_targets && is_near {
            self.lags.clear();
        } else if has_flipped {
            self.add_lag(&previous, &best, 0.0);
        } else if !self.is_reached(miss) {
            self.add_lag(&previous, &best, MAX_JOINT_SPEED * self.frame_seconds * self.step_frames);
        }
        self.apply_lags(&mut best);
        self.step_frames = 1.0;
        for (value, dofs) in best.iter_mut().zip(&problem.dofs) {
            *value = dofs.clamp(*value);
        }
        (problem.posed(&best), problem.misses(&best))
    }

    fn is_reached(&self, miss: Miss) -> bool {
        miss.metres < POSITION_TOLERANCE * self.rig.size && miss.radians < ANGLE_TOLERANCE
    }

    /// Moves the preferred values towards the last solution and locks unused joints. Returns the values to start from.
    fn warm_start(&mut self, dofs: &mut [JointDofs], joint_weight: impl Fn(usize) -> f64) -> Vec<DVec3> {
        let remembered = (-self.frame_seconds * self.step_frames / MEMORY_SECONDS).exp();
        self.offsets.resize(dofs.len(), DVec3::ZERO);
        let mut values = Vec::with_capacity(dofs.len());
        for (dofs, &offset) in dofs.iter_mut().zip(&self.offsets) {
            let weight = joint_weight(dofs.node);
            dofs.preferred += offset * remembered * weight;
            if weight <= 0.0 {
                dofs.range = [dofs.start; 2];
            }
            values.push(dofs.clamp(dofs.start + offset));
        }
        values
    }

    /// While a target is missed, solves again from other poses, in case `best` is only a local minimum.
    fn best_of_restarts(&self, problem: &mut Problem, mut best: Vec<DVec3>, is_cold: bool) -> Vec<DVec3> {
        let attempts = if is_cold { COLD_RESTARTS } else { 1 };
        let gain = if is_cold { COLD_RESTART_GAIN } else { WARM_RESTART_GAIN };
        for attempt in 0..attempts {
            if self.is_reached(problem.largest_miss(&best)) {
                break;
            }
            let seeds = problem.dofs.iter().enumerate().map(|(index, dofs)| dofs.clamp(seed(dofs, attempt, index)));
            let other = problem.solve(seeds.collect());
            if problem.energy(&other) < gain * problem.energy(&best) {
                best = other;
            }
        }
        best
    }

    /// Holds back whatever each joint changes by beyond `max_change` radians.
    fn add_lag(&mut self, previous: &[DVec3], solved: &[DVec3], max_change: f64) {
        let excess = |(old, new): (&DVec3, &DVec3)| (*old - *new) - (*old - *new).clamp_length_max(max_change);
        let offsets: Vec<DVec3> = previous.iter().zip(solved).map(excess).collect();
        let largest = offsets.iter().map(|offset| offset.length()).fold(0.0, f64::max);
        if largest > 0.0 {
            let progress_per_frame = self.frame_seconds / (LAG_SECONDS * (1.0 + largest));
            self.lags.push(Lag { offsets, progress: 0.0, progress_per_frame });
        }
    }

    /// Fades each lag by one step, and adds what is left of it to `values`.
    fn apply_lags(&mut self, values: &mut [DVec3]) {
        for lag in &mut self.lags {
            lag.progress += lag.progress_per_frame * self.step_frames;
            let left = f64::from(1.0 - smoothstep(0.0, 1.0, lag.progress as f32));
            for (value, offset) in values.iter_mut().zip(&lag.offsets) {
                *value += *offset * left;
            }
        }
        self.lags.retain(|lag| lag.progress < 1.0);
    }
}

/// The starting value for a restart. The first is the clip's. Later ones are spread evenly over the limits by an
/// additive recurrence (a Weyl sequence), so that they are the same on every run.
fn seed(dofs: &JointDofs, attempt: usize, index: usize) -> DVec3 {
    if attempt == 0 || matches!(dofs.kind, DofKind::Translation(_)) {
        return dofs.start;
    }
    let share = |prime: f64| ((prime + SEED_SPACING * index as f64).sqrt() * attempt as f64).fract();
    let [low, high] = dofs.range;
    low + (high - low) * DVec3::from([2.0, 3.0, 5.0].map(share))
}
