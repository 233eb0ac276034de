//! Rational frame rates and sets of frames.

mod frames;
mod rate;

pub use frames::{FrameRange, FrameSet};
pub use rate::Rate;
