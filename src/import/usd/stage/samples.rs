//! Values between time samples.

use crate::base::diagnostic::Result;
use crate::import::usd::layer::Layer;
use crate::import::usd::layer::value::{Samples, Value};

/// A time this near to a sample, in time codes, is on it. Frames, seconds and layer offsets round differently,
/// and a held value must not come from the sample before.
pub const SNAP: f64 = 1e-6;

/// The indices of the samples at or before `time`, and after it. They are equal on a sample and past either end.
/// `times` is not empty.
pub fn bracket(times: &[f64], time: f64) -> [usize; 2] {
    let after = times.partition_point(|&sample| sample <= time + SNAP);
    let before = after.saturating_sub(1);
    if after == times.len() || times[before] >= time - SNAP { [before; 2] } else { [before, after] }
}

/// The value between two samples. `later` is read only if the type is one that USD interpolates.
pub fn between(earlier: Value, later: impl FnOnce() -> Result<Value>, times: [f64; 2], time: f64) -> Result<Value> {
    if times[0] == times[1] || !earlier.is_continuous() {
        return Ok(earlier);
    }
    Ok(earlier.interpolate(&later()?, (time - times[0]) / (times[1] - times[0])))
}

/// The value at a time in the layer's own time codes. `samples` is not empty.
pub fn value_at(layer: &Layer, path: &str, samples: &Samples, time: f64) -> Result<Value> {
    let [before, after] = bracket(&samples.times, time);
    let read = |index: usize| layer.decode(&samples.values[index], path);
    between(read(before)?, || read(after), [samples.times[before], samples.times[after]], time)
}
