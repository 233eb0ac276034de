//! Frame rates as exact fractions.

use crate::base::diagnostic::{Error, Result, ensure};
use std::fmt;
use std::str::FromStr;

/// Frames a second, as an exact fraction, so that 23.976 does not drift.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    numerator: u32,
    denominator: u32,
}

/// The whole rates that television slows by 1000/1001.
const NTSC_BASES: [u32; 5] = [24, 30, 48, 60, 120];
/// A rate within this many frames a second of an NTSC rate is that rate, rounded, as 23.98 is.
const NTSC_TOLERANCE: f64 = 0.005;
const COMMON_RATES: [f64; 9] = [24.0, 25.0, 30.0, 48.0, 50.0, 60.0, 100.0, 120.0, 240.0];
/// Up to this, a numerator or denominator is exact as an `f32`.
const MAX_TERM: u32 = 1 << 24;

/// A frame time within this share of a common rate's is taken as exact.
const EXACT_FRAME_TIME: f64 = 1e-6;
/// The bounds on the rounding error of a frame time, as a share of it. The upper one admits 0.033 for 1/30.
const MIN_FRAME_TIME_ERROR: f64 = 1e-5;
const MAX_FRAME_TIME_ERROR: f64 = 0.011;

impl Rate {
    pub(crate) const FILM: Self = Self { numerator: 24, denominator: 1 };
    pub(crate) const NTSC: Self = Self { numerator: 30_000, denominator: 1001 };

    fn new(numerator: u32, denominator: u32) -> Result<Self> {
        let fps = f64::from(numerator) / f64::from(denominator);
        ensure!((0.01..=10_000.0).contains(&fps), "a rate must be from 0.01 to 10000 frames a second, not {fps}");
        let divisor = greatest_common_divisor(numerator, denominator);
        let rate = Self { numerator: numerator / divisor, denominator: denominator / divisor };
        ensure!(
            rate.numerator.max(rate.denominator) <= MAX_TERM,
            "the fraction {numerator}/{denominator} is too fine for a rate"
        );
        Ok(rate)
    }

    /// Takes rates such as 23.976, 23.98 and 29.97 as the NTSC fractions, and rounds others to three decimals.
    pub(crate) fn from_fps(fps: f64) -> Result<Self> {
        ensure!(fps > 0.0 && fps <= 10_000.0, "a rate must be from 0.01 to 10000 frames a second, not {fps}");
        match NTSC_BASES.into_iter().find(|&base| (f64::from(base) / 1.001 - fps).abs() < NTSC_TOLERANCE) {
            Some(base) => Self::new(base * 1000, 1001),
            None => Self::new((fps * 1000.0).round() as u32, 1000),
        }
    }

    /// Finds the rate that was meant by a frame's duration, which was rounded to within `precision` seconds.
    pub(crate) fn from_frame_time(seconds: f64, precision: f64) -> Result<Self> {
        let whole_rates = || COMMON_RATES.into_iter().chain([seconds.recip().round()]);
        let ntsc_rates = NTSC_BASES.map(|base| f64::from(base) / 1.001);
        let error = |fps: f64| (fps.recip() - seconds).abs();
        let tolerance = precision.clamp(MIN_FRAME_TIME_ERROR * seconds, MAX_FRAME_TIME_ERROR * seconds);
        let exact = whole_rates().find(|&fps| error(fps) < EXACT_FRAME_TIME * seconds);
        let near = whole_rates().chain(ntsc_rates).find(|&fps| error(fps) <= tolerance);
        Self::from_fps(exact.or(near).unwrap_or(seconds.recip()))
    }

    /// The fraction in lowest terms, as `(numerator, denominator)`.
    pub fn fraction(self) -> (u32, u32) {
        (self.numerator, self.denominator)
    }

    /// Frames a second.
    pub fn fps(self) -> f64 {
        f64::from(self.numerator) / f64::from(self.denominator)
    }

    /// Returns the time of a frame. Frame n is at n / fps seconds.
    pub(crate) fn seconds(self, frame: impl Into<f64>) -> f64 {
        frame.into() * f64::from(self.denominator) / f64::from(self.numerator)
    }
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

impl FromStr for Rate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unreadable =
            || Error::input(format!("`{text}` is not a frame rate")).help("write 24, 23.976 or \"24000/1001\"");
        match text.split_once('/') {
            Some((numerator, denominator)) => Self::new(
                numerator.trim().parse().map_err(|_| unreadable())?,
                denominator.trim().parse().map_err(|_| unreadable())?,
            ),
            None => Self::from_fps(text.trim().parse().map_err(|_| unreadable())?),
        }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.denominator {
            1 => write!(f, "{}", self.numerator),
            _ => write!(f, "{}/{}", self.numerator, self.denominator),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimal_ntsc_rates_are_exact_fractions() {
        for (text, fraction) in [
            ("23.976", (24000, 1001)),
            ("29.97", (30000, 1001)),
            ("24.0", (24, 1)),
            ("12.5", (25, 2)),
            ("48/2", (24, 1)),
        ] {
            assert_eq!(text.parse::<Rate>().unwrap().fraction(), fraction);
        }
        for text in ["0", "-24", "nan", "inf", "24/0", "0/0", "fast", "1e-9"] {
            assert!(text.parse::<Rate>().is_err(), "{text}");
        }
    }

    #[test]
    fn rounded_frame_times_give_the_obvious_rate() {
        let cases = [
            (0.008_333_3, 1e-7, "120"),
            (0.0083, 1e-4, "120"),
            (0.033, 1e-3, "30"),
            (0.04, 1e-2, "25"),
            (0.033_367, 1e-6, "30000/1001"),
            (0.08, 1e-2, "25/2"),
        ];
        for (seconds, precision, rate) in cases {
            assert_eq!(Rate::from_frame_time(seconds, precision).unwrap().to_string(), rate);
        }
    }
}
