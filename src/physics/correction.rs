//! Makes flights obey physics without touching a pose: by retiming, moving and turning the whole body.

use super::track::{BodyTrack, rotation_vector};
use super::{Dynamics, Flight};
use crate::base::math::turn_about;
use crate::base::time::FrameRange;
use glam::{Affine3A, Mat3, Quat, Vec3};
use std::collections::BTreeMap;

/// Which of the original's frames each frame shows. Linear between knots, and at full speed beyond them.
#[derive(Clone, Debug, Default)]
pub struct TimeWarp {
    /// `(new frame, original frame)`, both rising.
    knots: Vec<(f64, f64)>,
}

impl TimeWarp {
    /// Stretches all of `frames` by `factor`, from the first.
    pub fn uniform(frames: FrameRange, factor: f64) -> Self {
        let (first, span) = (f64::from(frames.first), frames.count() as f64 * (1.0 + factor.recip()));
        Self { knots: vec![(first, first), (first + span * factor, first + span)] }
    }

    /// Gives each flight the time that its height takes. It is rounded to whole frames, so that the poses
    /// after it still fall on frames.
    pub fn of_flights(dynamics: &Dynamics, gravity: f32, fps: f64, strength: f32) -> Self {
        let (track, mut knots, mut shift) = (&dynamics.track, Vec::new(), 0.0);
        for flight in &dynamics.flights {
            let [first, apex, last] =
                [flight.frames.first, track.samples[flight.apex(track)].frame, flight.frames.last].map(f64::from);
            let right = flight.true_seconds(track, gravity).map(|seconds| f64::from(seconds) * fps);
            let [rise, fall] = [(apex - first, right[0]), (last - apex, right[1])]
                .map(|(old, new)| old + (new - old) * f64::from(strength));
            let length = (rise + fall).round().max(2.0);
            knots.push((first + shift, first));
            knots.extend((rise > 0.0 && fall > 0.0).then(|| (first + shift + length * rise / (rise + fall), apex)));
            knots.push((first + shift + length, last));
            shift += length - (last - first);
        }
        Self { knots }
    }

    fn map(&self, value: f64, pair: impl Fn(&(f64, f64)) -> (f64, f64)) -> f64 {
        let next = self.knots.partition_point(|knot| pair(knot).0 <= value);
        match (next.checked_sub(1).map(|before| pair(&self.knots[before])), self.knots.get(next).map(pair)) {
            (Some(from), Some(to)) => from.1 + (value - from.0) * (to.1 - from.1) / (to.0 - from.0),
            (Some(only), None) | (None, Some(only)) => value - only.0 + only.1,
            (None, None) => value,
        }
    }

    pub fn original(&self, frame: f64) -> f64 {
        self.map(frame, |&knot| knot)
    }

    /// Where one of the original's frames ends up.
    pub fn warped(&self, original: i32) -> i64 {
        self.map(original.into(), |&(new, old)| (old, new)).round() as i64
    }
}

/// A rigid move of the whole body in the world, on each frame of a flight.
#[derive(Clone, Debug, Default)]
pub struct Corrections(BTreeMap<i32, Affine3A>);

impl Corrections {
    /// Both corrections vanish at take-off and landing. `arc` and `spin` are their strengths, from 0 to 1.
    pub fn new(dynamics: &Dynamics, gravity: f32, arc: f32, spin: f32) -> Self {
        let (track, mut moves) = (&dynamics.track, BTreeMap::new());
        for flight in &dynamics.flights {
            let turns =
                if spin > 0.0 { steady_turns(track, flight) } else { vec![Quat::IDENTITY; flight.samples.len()] };
            for ((at, [center, right]), turn) in flight.samples.clone().zip(flight.knots(track, gravity)).zip(turns) {
                let turn = Quat::from_scaled_axis(rotation_vector(turn) * spin);
                let change = Affine3A::from_translation((right - center) * arc) * turn_about(center, turn);
                // A stepped pose keeps its correction for as long as it is held.
                let until = track.samples.get(at + 1).map_or(flight.frames.last + 1, |next| next.frame);
                moves.extend((track.samples[at].frame..until).map(|frame| (frame, change)));
            }
        }
        Self(moves)
    }

    pub fn at(&self, frame: i32) -> Option<&Affine3A> {
        self.0.get(&frame)
    }
}

/// The extra turn on each sample under which the body's angular momentum is `momentum` on every step.
fn turns_under(track: &BodyTrack, flight: &Flight, momentum: Vec3) -> Vec<Quat> {
    let mut turns = vec![Quat::IDENTITY];
    for at in flight.samples.start..flight.samples.end - 1 {
        let (extra, swept) = (turns[turns.len() - 1], momentum * track.seconds_between(at, at + 1));
        // The turn depends on the inertia half way through it, so it is found by iteration.
        let turn = (0..24)
            .fold(Vec3::ZERO, |turn, _| turn.lerp(track.inertia_between(at, extra, turn).inverse() * swept, 0.7));
        turns.push((Quat::from_scaled_axis(turn) * extra * track.samples[at].turn.inverse()).normalize());
    }
    turns
}

/// Finds, by Newton's method from the flight's mean, the one constant momentum that still lands the body as animated.
fn steady_turns(track: &BodyTrack, flight: &Flight) -> Vec<Quat> {
    let miss =
        |momentum: Vec3| turns_under(track, flight, momentum).last().map_or(Vec3::ZERO, |&turn| rotation_vector(turn));
    let radian = track.samples[flight.samples.start].inertia.diagonal().element_sum() / 3.0 / flight.seconds;
    let (_, mut momentum) = flight.spin(track, 0.0);
    for _ in 0..40 {
        let (error, nudge) = (miss(momentum), 1e-3 * radian);
        let [x, y, z] =
            Vec3::AXES.map(|axis| (miss(momentum + axis * nudge) - miss(momentum - axis * nudge)) / (2.0 * nudge));
        // Damped, because in a whole somersault one direction of momentum barely changes the landing.
        let slopes = Mat3::from_cols(x, y, z) * radian;
        let step = (slopes.transpose() * slopes + Mat3::IDENTITY * 1e-4).inverse() * (slopes.transpose() * error);
        let mut tries =
            [1.0, 0.5, 0.2, 0.05].into_iter().map(|share| momentum - step.clamp_length_max(1.0) * radian * share);
        match tries.find(|&tried| miss(tried).length() < error.length()) {
            Some(better) if error.length() > 1e-5 => momentum = better,
            _ => break,
        }
    }
    // Whatever miss is left is spread over the flight, so that the landing never pops.
    let turns = turns_under(track, flight, momentum);
    let (left_over, steps) = (miss(momentum), (turns.len() - 1) as f32);
    let spread = turns
        .into_iter()
        .enumerate()
        .map(|(step, turn)| Quat::from_scaled_axis(-left_over * step as f32 / steps) * turn);
    spread.map(|turn| if turn.is_finite() { turn } else { Quat::IDENTITY }).collect()
}
