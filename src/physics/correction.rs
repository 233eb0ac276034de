//! Makes flights obey physics without changing any pose, by retiming, moving and rotating the whole body.

use super::dynamics::Dynamics;
use super::flight::Flight;
use super::track::{BodyTrack, rotation_vector};
use crate::base::math::turn_about;
use crate::base::time::FrameRange;
use glam::{Affine3A, Mat3, Quat, Vec3};
use std::collections::BTreeMap;

/// A retimed flight spans at least this many frames, so that it keeps the three samples that a parabola needs.
const MIN_FLIGHT_FRAMES: f64 = 2.0;
/// One step's rotation is found by fixed-point iteration. Each round goes only part of the way, or a fast spin would
/// oscillate.
const ROTATION_ITERATIONS: usize = 24;
const ROTATION_RELAXATION: f32 = 0.7;
/// Newton's method stops after this many rounds, or when the landing is right within this many radians.
const MAX_NEWTON_STEPS: usize = 40;
const LANDING_TOLERANCE: f32 = 1e-5;
/// The step for finite differences, in radians over the flight. It is well above the rounding of `f32`.
const DIFFERENCE_STEP: f32 = 1e-3;
/// Newton's steps are damped, because in a whole somersault one direction of momentum barely changes the landing.
const DAMPING: f32 = 1e-4;
/// The line search tries these shares of each step, and takes the first that brings the landing closer.
const STEP_SHARES: [f32; 4] = [1.0, 0.5, 0.2, 0.05];

/// Says which frame of the original each new frame shows. It is linear between knots, and runs at normal speed outside
/// them.
#[derive(Clone, Debug, Default)]
pub struct TimeWarp {
    /// Each knot is a new frame and its original frame. Both rise from one knot to the next.
    knots: Vec<(f64, f64)>,
}

impl TimeWarp {
    /// Stretches all of `frames` by `factor`. The first frame stays where it is.
    pub fn uniform(frames: FrameRange, factor: f64) -> Self {
        let first = f64::from(frames.first);
        // The last knot lies beyond the end of the shot, whether the shot gets longer or shorter.
        let span = frames.count() as f64 * (1.0 + factor.recip());
        Self { knots: vec![(first, first), (first + span * factor, first + span)] }
    }

    /// Gives each flight the time that gravity needs for its height. That time is rounded to whole frames, so that the
    /// poses after the flight still fall on frames. `strength` runs from 0 (no change) to 1.
    pub fn of_flights(dynamics: &Dynamics, gravity: f32, fps: f64, strength: f32) -> Self {
        let track = &dynamics.track;
        let blend = |animated: f64, physical: f64| animated + (physical - animated) * f64::from(strength);
        let mut knots = Vec::new();
        let mut shift = 0.0;
        for flight in &dynamics.flights {
            let [first, apex, last] =
                [flight.frames.first, track.samples[flight.apex(track)].frame, flight.frames.last].map(f64::from);
            let [true_rise, true_fall] = flight.true_seconds(track, gravity).map(|seconds| f64::from(seconds) * fps);
            let rise = blend(apex - first, true_rise);
            let fall = blend(last - apex, true_fall);
            let length = (rise + fall).round().max(MIN_FLIGHT_FRAMES);
            knots.push((first + shift, first));
            if rise > 0.0 && fall > 0.0 {
                knots.push((first + shift + length * rise / (rise + fall), apex));
            }
            knots.push((first + shift + length, last));
            shift += length - (last - first);
        }
        Self { knots }
    }

    /// Interpolates between the knots. `pair` orders a knot's two frames as input and output.
    fn map(&self, value: f64, pair: impl Fn(&(f64, f64)) -> (f64, f64)) -> f64 {
        let next = self.knots.partition_point(|knot| pair(knot).0 <= value);
        match (next.checked_sub(1).map(|before| pair(&self.knots[before])), self.knots.get(next).map(pair)) {
            (Some(from), Some(to)) => from.1 + (value - from.0) * (to.1 - from.1) / (to.0 - from.0),
            (Some(only), None) | (None, Some(only)) => value - only.0 + only.1,
            (None, None) => value,
        }
    }

    /// The frame of the original that a new frame shows.
    pub fn original(&self, frame: f64) -> f64 {
        self.map(frame, |&knot| knot)
    }

    /// The new frame that shows a frame of the original.
    pub fn warped(&self, original: i32) -> i64 {
        self.map(original.into(), |&(new, old)| (old, new)).round() as i64
    }
}

/// A rigid transform of the whole body in world space, for each frame of a flight.
#[derive(Clone, Debug, Default)]
pub struct Corrections(BTreeMap<i32, Affine3A>);

impl Corrections {
    /// `arc` is the strength of the correction to the path, and `spin` that of the correction to angular momentum. Both
    /// run from 0 to 1. Neither changes the take-off or the landing.
    pub fn new(dynamics: &Dynamics, gravity: f32, arc: f32, spin: f32) -> Self {
        let track = &dynamics.track;
        let mut transforms = BTreeMap::new();
        for flight in &dynamics.flights {
            let rotations = if spin > 0.0 {
                conserving_rotations(track, flight)
            } else {
                vec![Quat::IDENTITY; flight.samples.len()]
            };
            let samples = flight.samples.clone().zip(flight.knots(track, gravity));
            for ((at, [animated, physical]), rotation) in samples.zip(rotations) {
                let rotation = Quat::from_scaled_axis(rotation_vector(rotation) * spin);
                let transform =
                    Affine3A::from_translation((physical - animated) * arc) * turn_about(animated, rotation);
                // A stepped pose keeps its correction for as long as it is held.
                let until = track.samples.get(at + 1).map_or(flight.frames.last + 1, |next| next.frame);
                transforms.extend((track.samples[at].frame..until).map(|frame| (frame, transform)));
            }
        }
        Self(transforms)
    }

    pub fn at(&self, frame: i32) -> Option<&Affine3A> {
        self.0.get(&frame)
    }
}

/// For each sample of a flight, the extra rotation that gives the body this angular momentum on every step.
fn rotations_for_momentum(track: &BodyTrack, flight: &Flight, momentum: Vec3) -> Vec<Quat> {
    let mut extra = Quat::IDENTITY;
    let mut rotations = vec![extra];
    for at in flight.samples.start..flight.samples.end - 1 {
        let integral = momentum * track.seconds_between(at, at + 1);
        // The step's rotation depends on the inertia half way through that rotation, so it is found by iteration.
        let mut turn = Vec3::ZERO;
        for _ in 0..ROTATION_ITERATIONS {
            turn = turn.lerp(track.inertia_between(at, extra, turn).inverse() * integral, ROTATION_RELAXATION);
        }
        extra = (Quat::from_scaled_axis(turn) * extra * track.samples[at].turn.inverse()).normalize();
        rotations.push(extra);
    }
    rotations
}

/// The rotation vector by which the landing differs from the animated one, if the body has this angular momentum.
fn landing_error(track: &BodyTrack, flight: &Flight, momentum: Vec3) -> Vec3 {
    rotations_for_momentum(track, flight, momentum).last().map_or(Vec3::ZERO, |&rotation| rotation_vector(rotation))
}

/// The constant angular momentum that lands the body as animated, by Newton's method from the flight's mean momentum.
fn landing_momentum(track: &BodyTrack, flight: &Flight) -> Vec3 {
    let error_at = |momentum: Vec3| landing_error(track, flight, momentum);
    // Steps are measured in this unit: the momentum that rotates the body by about one radian over the flight.
    let unit = track.samples[flight.samples.start].inertia.diagonal().element_sum() / 3.0 / flight.seconds;
    let delta = DIFFERENCE_STEP * unit;
    let (_, mut momentum) = flight.spin(track, 0.0);
    for _ in 0..MAX_NEWTON_STEPS {
        let error = error_at(momentum);
        if error.length() <= LANDING_TOLERANCE {
            break;
        }
        let [x, y, z] = Vec3::AXES
            .map(|axis| (error_at(momentum + axis * delta) - error_at(momentum - axis * delta)) / (2.0 * delta));
        let jacobian = Mat3::from_cols(x, y, z) * unit;
        let damped = jacobian.transpose() * jacobian + Mat3::IDENTITY * DAMPING;
        let step = (damped.inverse() * (jacobian.transpose() * error)).clamp_length_max(1.0) * unit;
        let mut candidates = STEP_SHARES.into_iter().map(|share| momentum - step * share);
        let Some(better) = candidates.find(|&candidate| error_at(candidate).length() < error.length()) else { break };
        momentum = better;
    }
    momentum
}

/// For each sample of a flight, the extra rotation that conserves angular momentum and keeps the landing.
fn conserving_rotations(track: &BodyTrack, flight: &Flight) -> Vec<Quat> {
    let momentum = landing_momentum(track, flight);
    let mut rotations = rotations_for_momentum(track, flight, momentum);
    // Any error that is left is spread over the flight, so that the landing never pops.
    let error = landing_error(track, flight, momentum);
    let steps = (rotations.len() - 1) as f32;
    for (step, rotation) in rotations.iter_mut().enumerate() {
        let corrected = Quat::from_scaled_axis(-error * step as f32 / steps) * *rotation;
        *rotation = if corrected.is_finite() { corrected } else { Quat::IDENTITY };
    }
    rotations
}
