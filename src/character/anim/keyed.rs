//! Values that a scene keys by frame.

use crate::base::math::hermite;
use glam::{Vec2, Vec3};
use std::iter::successors;
use std::ops::{Index, IndexMut};

/// The ease decides how a value travels between its keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ease {
    /// Each key holds until the next.
    Step,
    /// The value runs in straight lines.
    Linear,
    /// The value starts and ends at rest, passes through the inner keys at speed, and never overshoots a key.
    #[default]
    Smooth,
    /// One Bézier curve runs from the first key to the last, with the keys between as its control points.
    Bezier,
}

/// A constant, or keys by frame.
#[derive(Clone, Debug, PartialEq)]
pub enum Keyed<T> {
    Constant(T),
    Keys(Keys<T>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Keys<T> {
    /// Each key is a frame and a value. They are sorted by frame, and there is at least one.
    pub keys: Vec<(i32, T)>,
    pub ease: Ease,
}

/// A number or a vector. A vector is interpolated one component at a time.
pub trait Interpolable: Copy {
    /// Applies `each` to the four values, component by component.
    fn combine(values: [Self; 4], each: impl Fn([f32; 4]) -> f32) -> Self;
}

impl Interpolable for f32 {
    fn combine(values: [Self; 4], each: impl Fn([f32; 4]) -> f32) -> Self {
        each(values)
    }
}

fn combine_axes<V: Copy + Index<usize, Output = f32> + IndexMut<usize>>(
    values: [V; 4],
    axes: usize,
    each: impl Fn([f32; 4]) -> f32,
) -> V {
    let mut result = values[0];
    for axis in 0..axes {
        result[axis] = each(values.map(|value| value[axis]));
    }
    result
}

impl Interpolable for Vec2 {
    fn combine(values: [Self; 4], each: impl Fn([f32; 4]) -> f32) -> Self {
        combine_axes(values, 2, each)
    }
}

impl Interpolable for Vec3 {
    fn combine(values: [Self; 4], each: impl Fn([f32; 4]) -> f32) -> Self {
        combine_axes(values, 3, each)
    }
}

impl<T: Copy> Keyed<T> {
    pub fn keys(&self) -> &[(i32, T)] {
        match self {
            Self::Constant(_) => &[],
            Self::Keys(keys) => &keys.keys,
        }
    }

    pub fn frames(&self) -> impl Iterator<Item = i32> {
        self.keys().iter().map(|key| key.0)
    }

    /// The constant, or each key's value.
    pub fn values(&self) -> impl Iterator<Item = T> {
        let constant = if let Self::Constant(value) = self { Some(*value) } else { None };
        constant.into_iter().chain(self.keys().iter().map(|key| key.1))
    }

    pub fn map<U>(&self, convert: impl Fn(T) -> U) -> Keyed<U> {
        match self {
            Self::Constant(value) => Keyed::Constant(convert(*value)),
            Self::Keys(Keys { keys, ease }) => Keyed::Keys(Keys {
                keys: keys.iter().map(|&(frame, value)| (frame, convert(value))).collect(),
                ease: *ease,
            }),
        }
    }
}

impl<T: Interpolable> Keyed<T> {
    /// The value on a frame. Before the first key and after the last one, that key's value is held.
    pub fn at(&self, frame: impl Into<f64>) -> T {
        let (keys, ease) = match self {
            Self::Constant(value) => return *value,
            Self::Keys(Keys { keys, ease }) => (keys, *ease),
        };
        let frame = frame.into();
        let next = keys.partition_point(|key| f64::from(key.0) <= frame);
        if next == 0 || next == keys.len() || ease == Ease::Step {
            return keys[next.saturating_sub(1)].1;
        }
        if ease == Ease::Bezier {
            return bezier(keys, frame);
        }
        let around = [next.saturating_sub(2), next - 1, next, (next + 1).min(keys.len() - 1)].map(|index| keys[index]);
        let spans = [0, 1, 2].map(|index| (around[index + 1].0 - around[index].0) as f32);
        let t = ((frame - f64::from(around[1].0)) / f64::from(spans[1])) as f32;
        T::combine(around.map(|key| key.1), |[before, from, to, after]| {
            let rise = to - from;
            if ease == Ease::Linear {
                return from + rise * t;
            }
            let leaving = slope([from - before, rise], [spans[0], spans[1]]) * spans[1];
            let arriving = slope([rise, after - to], [spans[1], spans[2]]) * spans[1];
            hermite([from, to], [leaving, arriving], t)
        })
    }
}

/// The Bézier curve that has the keys as its control points: their mean, weighted by the Bernstein polynomials.
/// The weights fall off fast from the largest, so with many keys only a few are read.
fn bezier<T: Interpolable>(keys: &[(i32, T)], frame: f64) -> T {
    /// A weight under this share of the largest changes no `f32`.
    const MIN_WEIGHT: f64 = 1e-10;
    let degree = keys.len() - 1;
    let t = (frame - f64::from(keys[0].0)) / f64::from(keys[degree].0 - keys[0].0);
    let odds = t / (1.0 - t);
    // The weight of the key after `index`, over that of `index` itself.
    let ratio = |index: usize| odds * (degree - index) as f64 / (index + 1) as f64;
    let heaviest = degree.min((t * keys.len() as f64) as usize);
    let before = successors(Some((heaviest, 1.0)), |&(index, weight)| {
        (index > 0).then(|| (index - 1, weight / ratio(index - 1)))
    });
    let after = successors(Some((heaviest, 1.0)), |&(index, weight)| {
        (index < degree).then(|| (index + 1, weight * ratio(index)))
    });
    let matters = |&(_, weight): &(usize, f64)| weight > MIN_WEIGHT;
    let mut mean = keys[heaviest].1;
    let mut total = 1.0;
    for (index, weight) in before.skip(1).take_while(matters).chain(after.skip(1).take_while(matters)) {
        total += weight;
        let share = (weight / total) as f32;
        mean = T::combine([mean, keys[index].1, mean, mean], |[from, to, ..]| from + (to - from) * share);
    }
    mean
}

/// The slope at a key, from the change of value and the number of frames to either side of it.
///
/// This is Maya's "auto" tangent: Catmull-Rom, but flat at ends and extremes, and limited so that the curve never
/// overshoots (Fritsch and Carlson 1980).
fn slope(rises: [f32; 2], spans: [f32; 2]) -> f32 {
    if rises[0] * rises[1] <= 0.0 {
        return 0.0;
    }
    let steepest = 3.0 * (rises[0] / spans[0]).abs().min((rises[1] / spans[1]).abs());
    ((rises[0] + rises[1]) / (spans[0] + spans[1])).clamp(-steepest, steepest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keyed(ease: Ease) -> Keyed<f32> {
        Keyed::Keys(Keys { keys: vec![(0, 0.0), (4, 1.0), (8, 9.0), (12, 9.0)], ease })
    }

    #[test]
    fn every_ease_meets_its_keys_and_holds_outside_them() {
        for ease in [Ease::Step, Ease::Linear, Ease::Smooth] {
            assert_eq!([-5, 0, 4, 8, 12, 99].map(|frame| keyed(ease).at(frame)), [0.0, 0.0, 1.0, 9.0, 9.0, 9.0]);
        }
        assert_eq!([Ease::Step, Ease::Linear, Ease::Bezier].map(|ease| keyed(ease).at(6)), [1.0, 5.0, 39.0 / 8.0]);
    }

    /// Control points on `i (i - 1)` give the parabola `n (n - 1) t²`.
    #[test]
    fn a_bezier_of_many_keys_has_its_closed_form() {
        let keys = (0..=5000).map(|index| (index, (index * (index - 1)) as f32)).collect();
        let curve = Keyed::Keys(Keys { keys, ease: Ease::Bezier });
        for frame in [0.0, 0.5, 40.0, 2500.0, 4999.5] {
            let wanted = (frame * frame * 4999.0 / 5000.0) as f32;
            assert!((curve.at(frame) - wanted).abs() <= 1e-5 * wanted, "{frame}");
        }
    }

    #[test]
    fn smooth_keys_start_at_rest_pass_through_at_speed_and_never_overshoot() {
        let curve = keyed(Ease::Smooth);
        let speed = |frame: f64| (curve.at(frame + 0.01) - curve.at(frame)) / 0.01;
        assert!(speed(0.0).abs() < 0.01 && speed(4.0) > 0.5 && (speed(3.99) - speed(4.0)).abs() < 0.02);
        assert!((0..120).all(|step| speed(f64::from(step) / 10.0) >= 0.0));
    }
}
