//! The stage's time codes, and the times at which animated values are keyed.

use super::stage::{Attribute, UsdStage};
use crate::base::diagnostic::Result;
use crate::base::limits;

/// A stage with no `framesPerSecond` has a frame on each time code, unless they are finer than any frame rate.
const MAX_FRAME_RATE: f64 = 120.0;
const FALLBACK_FRAME_RATE: f64 = 24.0;
/// Frames this far outside the stage's range are keyed too, for handles and onion skins.
const HANDLE_FRAMES: f64 = 100.0;
/// Two keys closer than this, in time codes, are one. The two sides of a jump in value clips are further apart.
const SAME_TIME: f64 = 1e-9;

#[derive(Clone, Copy)]
pub struct StageTiming {
    pub time_codes_per_second: f64,
    pub frames_per_second: f64,
    range: Option<[f64; 2]>,
}

impl StageTiming {
    pub fn of(stage: &UsdStage) -> Self {
        let time_codes_per_second = stage.time_codes_per_second;
        let fallback =
            if time_codes_per_second <= MAX_FRAME_RATE { time_codes_per_second } else { FALLBACK_FRAME_RATE };
        Self {
            time_codes_per_second,
            frames_per_second: stage.frames_per_second.unwrap_or(fallback),
            range: stage.time_range,
        }
    }

    pub fn seconds(self, times: &[f64]) -> Vec<f64> {
        times.iter().map(|time| time / self.time_codes_per_second).collect()
    }

    pub fn range_seconds(self) -> Option<[f64; 2]> {
        self.range.map(|range| range.map(|time| time / self.time_codes_per_second))
    }

    /// The rising time codes at which to read a result that depends on `attributes`, so that straight blends between
    /// them match it. There is one if nothing is animated. A result that is not `is_linear` in its attributes, such
    /// as a matrix from angles, is read on every frame too.
    pub fn key_times<'a>(
        self,
        attributes: impl IntoIterator<Item = &'a Attribute>,
        is_linear: bool,
    ) -> Result<Vec<f64>> {
        let mut times = Vec::new();
        let mut are_all_linear = true;
        for attribute in attributes.into_iter().filter(|attribute| attribute.is_animated()) {
            times.extend(attribute.times()?);
            are_all_linear &= attribute.is_linear();
        }
        if times.is_empty() {
            return Ok(vec![self.range.map_or(0.0, |[start, _]| start)]);
        }
        if !(is_linear && are_all_linear) {
            // Splines extrapolate, so they are read over the stage's whole range.
            let reach = if are_all_linear { None } else { self.range };
            let known = || times.iter().copied().chain(reach.into_iter().flatten());
            let span = [known().fold(f64::INFINITY, f64::min), known().fold(f64::NEG_INFINITY, f64::max)];
            times.extend(self.frames_within(span)?);
        }
        times.sort_by(f64::total_cmp);
        times.dedup_by(|later, earlier| *later - *earlier < SAME_TIME);
        Ok(times)
    }

    fn frames_within(self, span: [f64; 2]) -> Result<impl Iterator<Item = f64> + use<>> {
        let step = self.time_codes_per_second / self.frames_per_second;
        let [start, end] = self.range.unwrap_or(span);
        let first = (span[0] / step).max(start / step - HANDLE_FRAMES).ceil();
        let last = (span[1] / step).min(end / step + HANDLE_FRAMES).floor();
        let count = limits::FRAMES.check((last - first + 1.0) as u64)?;
        Ok((0..count).map(move |frame| (first + frame as f64) * step))
    }
}
