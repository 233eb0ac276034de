//! The settings that a scene chooses for each output.

use super::codec::Codec;
use crate::base::choice::choice;

choice! {
    /// A movie is tagged with a transfer function. The tag does not change the pixels.
    pub enum Transfer {
        Srgb,
        Bt709,
        Gamma22,
        Unspecified,
    }
}

/// How one output is encoded. Each format reads only the fields that apply to it.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    /// `None` selects the container's default codec.
    pub codec: Option<Codec>,
    /// The constant rate factor. `None` selects the codec's default.
    pub crf: Option<u32>,
    pub all_keyframes: bool,
    /// `None` selects that of the display.
    pub transfer: Option<Transfer>,
    /// Whether a PNG has 16 bits for each channel instead of 8.
    pub is_16_bit: bool,
    /// The quality of a JPEG, from 1 to 100.
    pub jpeg_quality: u8,
    /// Whether an EXR has a `Z` channel.
    pub has_depth: bool,
    /// Whether an EXR holds the light before any tone map or view.
    pub is_linear: bool,
    /// Whether the output includes the handle frames before and after the cut.
    pub has_handles: bool,
    /// Whether a movie starts with the scene's slate.
    pub has_slate: bool,
}
