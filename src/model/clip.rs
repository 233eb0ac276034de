//! Animation clips: curves of keys, and how they are sampled.

use super::patches::Patches;
use crate::base::diagnostic::{Result, bail, ensure};
use crate::base::math::{hermite_ease, hermite_tangents, unit_quat};
use glam::{Quat, Vec2, Vec3};
use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

/// Files store times as `f32` or with few decimals, so a key that is meant for a frame may lie just after it.
/// A key within this many seconds of a sample counts as reached.
const KEY_TOLERANCE: f64 = 2e-5;
/// The tolerance grows by this share of the time, which is twice the precision of an `f32`.
const RELATIVE_KEY_TOLERANCE: f64 = 2.4e-7;
/// The tolerance stops growing at this time in seconds, so that it stays far below one frame.
const MAX_TOLERANCE_TIME: f64 = 1000.0;

/// A named animation of one model.
#[derive(Clone, Debug)]
pub struct Clip {
    pub name: String,
    /// The clip's range in seconds, in the file's own timing.
    pub start: f64,
    pub end: f64,
    pub channels: Vec<Channel>,
}

/// One animated property of a node or a morph.
#[derive(Clone, Debug)]
pub struct Channel {
    /// The index of a node, or of a morph for `Track::Morph`.
    pub target: usize,
    pub track: Track,
}

#[derive(Clone, Debug)]
pub enum Track {
    Translation(Curve<Vec3>),
    Rotation(Curve<Quat>),
    Scale(Curve<Vec3>),
    Morph(Curve<f32>),
    /// The node is visible where the value is above one half.
    Visibility(Curve<f32>),
    /// Plays a geometry cache, and moves its patches. These are consecutive nodes, starting at the channel's target.
    Cache(Arc<Patches>),
}

impl Track {
    pub fn times(&self) -> &[f64] {
        match self {
            Self::Translation(curve) | Self::Scale(curve) => &curve.times,
            Self::Rotation(curve) => &curve.times,
            Self::Morph(curve) | Self::Visibility(curve) => &curve.times,
            Self::Cache(patches) => patches.cache.times(),
        }
    }

    pub fn is_stepped(&self) -> bool {
        let interpolation = match self {
            Self::Translation(curve) | Self::Scale(curve) => curve.interpolation,
            Self::Rotation(curve) => curve.interpolation,
            Self::Morph(curve) | Self::Visibility(curve) => curve.interpolation,
            Self::Cache(_) => Interpolation::Linear,
        };
        interpolation == Interpolation::Step
    }
}

impl Clip {
    /// Makes a clip whose range runs from its first key to its last.
    pub fn new(name: impl Into<String>, channels: Vec<Channel>) -> Self {
        let times = || channels.iter().map(|channel| channel.track.times());
        let start = times().map(|times| times[0]).reduce(f64::min).unwrap_or(0.0);
        let end = times().map(|times| times[times.len() - 1]).reduce(f64::max).unwrap_or(0.0);
        Self { name: name.into(), start, end, channels }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    /// A cubic Hermite spline. Each key is stored as in-tangent, value, out-tangent (glTF 2.0, appendix C).
    Cubic,
}

/// A value that can be interpolated between keys.
pub trait KeyValue: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self> {
    /// Interpolates linearly. This form is exact between equal keys, so that a held value is bit-identical.
    fn mix(self, other: Self, share: f32) -> Self {
        self + (other - self) * share
    }

    fn normalized(self) -> Self {
        self
    }
}

impl KeyValue for f32 {}

impl KeyValue for Vec2 {}

impl KeyValue for Vec3 {}

impl KeyValue for Quat {
    fn mix(self, other: Self, share: f32) -> Self {
        if self == other { self.normalized() } else { self.normalized().slerp(other.normalized(), share).normalized() }
    }

    fn normalized(self) -> Self {
        unit_quat(self)
    }
}

/// One or more keys in order of time. The value is constant before the first key and after the last.
#[derive(Clone, Debug)]
pub struct Curve<T> {
    times: Arc<[f64]>,
    values: Vec<T>,
    interpolation: Interpolation,
}

impl<T> Curve<T> {
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// Returns the values as they are stored, tangents included, and their interpolation.
    pub fn stored(&self) -> (&[T], Interpolation) {
        (&self.values, self.interpolation)
    }
}

impl Curve<Vec3> {
    /// Scales every value and then adds `offset`. Tangents are only scaled.
    pub fn scaled_and_moved(&self, scale: f32, offset: Vec3) -> Self {
        let is_tangent = |index: usize| self.interpolation == Interpolation::Cubic && index % 3 != 1;
        let values = self
            .values
            .iter()
            .enumerate()
            .map(|(index, value)| *value * scale + if is_tangent(index) { Vec3::ZERO } else { offset });
        Self { values: values.collect(), times: self.times.clone(), interpolation: self.interpolation }
    }
}

impl<T: KeyValue> Curve<T> {
    pub fn new(times: Arc<[f64]>, values: Vec<T>, interpolation: Interpolation) -> Result<Self> {
        ensure!(!times.is_empty(), "a curve has no keys");
        ensure!(times.iter().all(|time| time.is_finite()), "a key's time is not a finite number");
        if let Some(pair) = times.windows(2).find(|pair| pair[1] < pair[0]) {
            bail!("key times run backwards, from {} to {}", pair[0], pair[1]);
        }
        let needed = times.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        ensure!(values.len() == needed, "{} keys need {needed} values, but there are {}", times.len(), values.len());
        Ok(Self { times, values, interpolation })
    }

    /// Makes linear keys at `times`, which must be rising and not empty.
    pub fn sampled(times: &Arc<[f64]>, values: impl IntoIterator<Item = T>) -> Self {
        let values: Vec<T> = values.into_iter().collect();
        debug_assert!(!times.is_empty() && times.len() == values.len());
        Self { times: times.clone(), values, interpolation: Interpolation::Linear }
    }

    /// Makes linear keys, unless every value equals `rest`.
    pub fn if_changing(times: &Arc<[f64]>, rest: T, values: impl Iterator<Item = T>) -> Result<Option<Self>>
    where
        T: PartialEq,
    {
        let values: Vec<T> = values.collect();
        if values.iter().all(|value| *value == rest) {
            return Ok(None);
        }
        Self::new(times.clone(), values, Interpolation::Linear).map(Some)
    }

    pub fn values(&self) -> impl Iterator<Item = T> {
        (0..self.times.len()).map(|key| self.value(key))
    }

    fn value(&self, key: usize) -> T {
        self.values[if self.interpolation == Interpolation::Cubic { key * 3 + 1 } else { key }]
    }

    pub fn sample(&self, time: f64) -> T {
        let tolerance = KEY_TOLERANCE + RELATIVE_KEY_TOLERANCE * time.abs().min(MAX_TOLERANCE_TIME);
        let next = self.times.partition_point(|&key| key <= time + tolerance);
        let key = next.saturating_sub(1);
        let elapsed = time - self.times[key];
        if next == self.times.len() || elapsed <= tolerance {
            return self.value(key).normalized();
        }
        let span = self.times[next] - self.times[key];
        let t = (elapsed / span) as f32;
        match self.interpolation {
            Interpolation::Step => self.value(key).normalized(),
            Interpolation::Linear => self.value(key).mix(self.value(next), t),
            Interpolation::Cubic => {
                let velocities = [self.values[key * 3 + 2], self.values[next * 3]];
                let tangents = hermite_tangents(velocities, t) * (t * (1.0 - t) * span as f32);
                let ease = hermite_ease(t);
                (self.value(key) * (1.0 - ease) + self.value(next) * ease + tangents).normalized()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f32::consts::FRAC_1_SQRT_2;

    #[test]
    fn a_cubic_rotation_is_normalised() {
        let zero = Quat::from_xyzw(0.0, 0.0, 0.0, 0.0);
        let keys = vec![zero, Quat::IDENTITY, zero, zero, Quat::from_xyzw(0.0, 0.0, 1.0, 0.0), zero];
        let curve = Curve::new([0.0, 1.0].into(), keys, Interpolation::Cubic).unwrap();
        assert!((curve.sample(0.5) * Vec3::X).abs_diff_eq(Vec3::Y, 1e-6));
    }

    #[test]
    fn cubic_tangents_scale_with_the_span() {
        let curve = Curve::new([0.0, 2.0].into(), vec![0.0, 0.0, 1.0, 0.0, 0.0, 0.0], Interpolation::Cubic).unwrap();
        assert_eq!(curve.sample(1.0), 0.25);
    }

    #[test]
    fn a_linear_rotation_takes_the_short_way() {
        let keys = [Quat::from_xyzw(0.0, 0.0, FRAC_1_SQRT_2, -FRAC_1_SQRT_2), Quat::IDENTITY];
        let halfway = Curve::sampled(&[0.0, 1.0].into(), keys).sample(0.5);
        assert!((halfway * Vec3::X).abs_diff_eq(Vec3::new(FRAC_1_SQRT_2, -FRAC_1_SQRT_2, 0.0), 1e-5));
    }

    #[test]
    fn step_keys_stored_as_f32_land_on_their_frames() {
        let times = (0..50_000).map(|frame| f64::from(frame as f32 / 24.0)).collect();
        let curve = Curve::new(times, (0..50_000).map(|frame| frame as f32).collect(), Interpolation::Step).unwrap();
        assert!((0..50_000).all(|frame| curve.sample(f64::from(frame) / 24.0) == frame as f32));
    }
}
