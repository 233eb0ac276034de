//! Inverse kinematics over a run of frames. Each starts from the solution before it, so that a limb keeps to one branch.

mod solver;
mod term;

pub use solver::Miss;
pub use term::{Term, WeightedPoint};

use crate::base::math::{inverse_or_identity, smoothstep};
use crate::character::anim::Pose;
use crate::character::rigging::{JointKind, JointRule, UNLIMITED};
use crate::model::Model;
use glam::{DMat3, DVec3};
use solver::{Freedom, Motion, Problem};

/// Within this share of the body's size, or this angle, a target is met.
const MET: Miss = Miss { metres: 2e-4, radians: 2e-3 };
/// Seconds in which a joint forgets where it was.
const MEMORY: f64 = 0.08;
/// Radians a second. While a target is missed, a joint that would turn faster than this falls behind.
const FASTEST: f64 = 4.0;
/// What it falls behind by is made up in this many seconds, and as many again for each radian.
const CATCHING_UP: f64 = 0.16;
/// A target that moves by this share of the body's size in a frame has jumped, and so may the pose.
const JUMP: f64 = 0.2;
const RESTARTS: usize = 24;
/// Moving the whole body by its size costs as much as this many square radians, and turning it this many times a limb's cost.
const SHIFTING: f64 = 60.0;
const TURNING: f64 = 8.0;

/// The joints that a solve may move.
pub struct Rig<'a> {
    model: &'a Model,
    rules: &'a [JointRule],
    /// It carries the whole body, and may shift as well as turn.
    hips: Option<usize>,
    /// Each with a factor on its stiffness, and for each node whether it carries that.
    joints: Vec<(usize, f64, Vec<bool>)>,
    size: f64,
}

impl<'a> Rig<'a> {
    pub fn new(
        model: &'a Model,
        rules: &'a [JointRule],
        hips: Option<usize>,
        joints: &[(usize, f64)],
        size: f64,
    ) -> Self {
        let carried = |joint: usize| (0..rules.len()).map(|node| model.skeleton.is_within(node, joint)).collect();
        Self {
            model,
            rules,
            hips,
            joints: joints.iter().map(|&(joint, closeness)| (joint, closeness, carried(joint))).collect(),
            size,
        }
    }

    /// Given a `leeway`, the hips do not turn, and shift by at most that many metres along each axis.
    fn freedoms(&self, pose: &Pose, leeway: Option<f64>) -> Vec<Freedom<'_>> {
        let mut freedoms = Vec::new();
        for (node, closeness, moves) in &self.joints {
            let (node, rule, is_hips) = (*node, &self.rules[*node], self.hips == Some(*node));
            let freedom = |motion, start, range, stiffness: f64| Freedom {
                node,
                motion,
                start,
                center: start,
                range,
                stiffness: stiffness * closeness * rule.stiffness,
                moves,
            };
            if rule.kind == JointKind::Prismatic {
                let moved =
                    (pose.locals[node].translation - self.model.skeleton.nodes()[node].rest.translation).as_dvec3();
                let start = DVec3::X * moved.dot(rule.slide) / rule.slide.length_squared().max(1e-30);
                let [low, high] =
                    rule.range.map_or([-1e6, 1e6], |range| range.map(|end| end.x)).map(|end| DVec3::X * end);
                freedoms.push(freedom(
                    Motion::Slide(DMat3::from_cols(rule.slide, DVec3::ZERO, DVec3::ZERO)),
                    start,
                    [low.min(start), high.max(start)],
                    10.0 / self.size.powi(2),
                ));
                continue;
            }
            let joint = rule.articulate(pose.locals[node].rotation);
            let range = if is_hips && leeway.is_some() { [joint.angles; 2] } else { joint.range };
            freedoms.push(freedom(Motion::Turn(joint), joint.angles, range, if is_hips { TURNING } else { 1.0 }));
            if is_hips && rule.kind != JointKind::Fixed {
                let parent = self.model.skeleton.nodes()[node]
                    .parent
                    .map_or(pose.travel * self.model.basis.model_from_file(), |parent| {
                        pose.model_from_nodes(self.model)[parent]
                    });
                freedoms.push(freedom(
                    Motion::Slide(inverse_or_identity(&parent).as_daffine3().matrix3 * self.size),
                    DVec3::ZERO,
                    leeway.map_or(UNLIMITED.map(|end| end * 1e3), |metres| {
                        [-metres, metres].map(|end| DVec3::splat(end / self.size))
                    }),
                    SHIFTING,
                ));
            }
        }
        freedoms
    }
}

/// Solves consecutive frames.
pub struct Solver<'a> {
    rig: &'a Rig<'a>,
    frame_seconds: f64,
    /// For each freedom, how far the last solution was from the clip. Empty before the first.
    offsets: Vec<DVec3>,
    /// For each freedom, what it fell behind by; each with the share of its time that has passed, and what a frame adds to that.
    lags: Vec<(Vec<DVec3>, f64, f64)>,
    /// The worst miss of the last solution, in body sizes.
    last_miss: f64,
}

impl<'a> Solver<'a> {
    pub fn new(rig: &'a Rig<'a>, fps: f64) -> Self {
        Self { rig, frame_seconds: fps.recip(), offsets: Vec::new(), lags: Vec::new(), last_miss: 0.0 }
    }

    /// `engagement` says from 0 to 1 how much any handle wants a joint; at 0 it keeps the clip's value. `leeway` bounds
    /// the hips' shift. Gives each term's miss.
    pub fn solve(
        &mut self,
        pose: &Pose,
        terms: Vec<(Term, f64)>,
        engagement: impl Fn(usize) -> f64,
        leeway: Option<f64>,
    ) -> (Pose, Vec<Miss>) {
        let (size, mut freedoms) = (self.rig.size, self.rig.freedoms(pose, leeway));
        let (is_first, kept) = (self.offsets.is_empty(), (-self.frame_seconds / MEMORY).exp());
        self.offsets.resize(freedoms.len(), DVec3::ZERO);
        for (freedom, offset) in freedoms.iter_mut().zip(&self.offsets) {
            let engagement = engagement(freedom.node);
            freedom.center += *offset * kept * engagement;
            freedom.range = if engagement > 0.0 { freedom.range } else { [freedom.start; 2] };
        }
        let within = |freedom: &Freedom, value: DVec3| value.clamp(freedom.range[0], freedom.range[1]);
        let warm: Vec<DVec3> = freedoms
            .iter()
            .zip(&self.offsets)
            .map(|(freedom, offset)| within(freedom, freedom.start + *offset))
            .collect();
        let mut problem = Problem::new(self.rig.model, pose, freedoms, terms, size);
        let worst = |problem: &mut Problem, values: &[DVec3]| {
            problem.misses(values).into_iter().fold(Miss::default(), Miss::or)
        };
        let is_met = |miss: Miss| miss.metres < MET.metres * size && miss.radians < MET.radians;
        let is_fresh = is_first || worst(&mut problem, &warm).metres / size > self.last_miss + JUMP;

        let followed = problem.solve(warm.clone());
        let mut best = followed.clone();
        for attempt in 0..if is_fresh { RESTARTS } else { 1 } {
            if is_met(worst(&mut problem, &best)) {
                break;
            }
            let other = problem.solve(
                problem
                    .freedoms
                    .iter()
                    .enumerate()
                    .map(|(index, freedom)| within(freedom, seed(freedom, attempt, index)))
                    .collect(),
            );
            // Another branch must be much better, or the pose would flit between them.
            if problem.energy(&other) < if is_fresh { 0.9 } else { 0.5 } * problem.energy(&best) {
                best = other;
            }
        }
        self.last_miss = worst(&mut problem, &best).metres / size;
        self.offsets = best.iter().zip(&problem.freedoms).map(|(value, freedom)| *value - freedom.start).collect();

        let has_crossed = followed.iter().zip(&best).any(|(old, new)| old.distance(*new) > 0.3);
        if is_fresh {
            self.lags.clear();
        } else if has_crossed || !is_met(worst(&mut problem, &best)) {
            let allowed = if has_crossed { 0.0 } else { FASTEST * self.frame_seconds };
            let excess = |(old, new): (&DVec3, &DVec3)| (*old - *new) - (*old - *new).clamp_length_max(allowed);
            let lag: Vec<DVec3> = warm.iter().zip(&best).map(excess).collect();
            let largest = lag.iter().map(|lag| lag.length()).fold(0.0, f64::max);
            self.lags.extend((largest > 0.0).then(|| (lag, 0.0, self.frame_seconds / (CATCHING_UP * (1.0 + largest)))));
        }
        for (lag, passed, step) in &mut self.lags {
            *passed += *step;
            best.iter_mut()
                .zip(lag)
                .for_each(|(value, lag)| *value += *lag * f64::from(1.0 - smoothstep(0.0, 1.0, *passed as f32)));
        }
        self.lags.retain(|lag| lag.1 < 1.0);
        best.iter_mut().zip(&problem.freedoms).for_each(|(value, freedom)| *value = within(freedom, *value));
        (problem.posed(&best), problem.misses(&best))
    }
}

/// The clip's pose at first, and then poses spread evenly over the limits by an additive recurrence.
fn seed(freedom: &Freedom, attempt: usize, index: usize) -> DVec3 {
    if attempt == 0 || matches!(freedom.motion, Motion::Slide(_)) {
        return freedom.start;
    }
    let share =
        DVec3::from([2.0, 3.0, 5.0].map(|prime: f64| ((prime + 5.17 * index as f64).sqrt() * attempt as f64).fract()));
    freedom.range[0] + (freedom.range[1] - freedom.range[0]) * share
}
