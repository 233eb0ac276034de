//! Rational frame rates, sets of frames and timecode.

mod frames;
mod rate;
mod timecode;

pub use frames::{FrameRange, FrameSet};
pub use rate::Rate;
pub use timecode::Timecode;
