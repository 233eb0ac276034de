//! The files that a scene writes.

use super::declare::table;
use super::path::ScenePath;
use super::values::{List, Size, Written};
use crate::base::time::FrameSet;
use crate::media::{Codec, Transfer};
use crate::render::draw::Quality;

table! {
    pub struct OutputSpec {
        /// False leaves this output unwritten.
        pub enabled: Option<bool>,
        /// What `render` writes without `-o`: one path or a list.
        pub path: Option<List<ScenePath>>,
        /// The size in pixels, which all outputs share. Default: [1920, 1080].
        pub size: Option<Size>,
        /// The render quality, which all outputs share. Default: "normal".
        pub quality: Option<Quality>,
        /// Default: "h264" in .mp4, "prores" in .mov and "vp9" in .webm.
        pub codec: Option<Codec>,
        /// The constant rate factor of H.264, H.265 and VP9. Lower is better and larger. Default: 18, 20 and 22.
        pub crf: Option<u32>,
        /// Makes every frame a keyframe, for stepping backwards.
        pub all_keyframes: Option<bool>,
        /// A movie's transfer tag; the pixels stay the same. Default: "srgb".
        pub transfer: Option<Transfer>,
        /// The bits per channel of a PNG: 8 (the default) or 16.
        pub bit_depth: Option<u32>,
        /// The quality of a JPEG, from 1 to 100. Default: 92.
        pub jpeg_quality: Option<u32>,
        /// Gives EXR a Z channel: metres ahead of the camera.
        pub depth: Option<bool>,
        /// False leaves the shot's handles out.
        pub handles: Option<bool>,
        /// False leaves the scene's slate out.
        pub slate: Option<bool>,
    }

    /// One picture of several frames.
    pub struct ContactSheetSpec {
        /// A .png or .jpg file.
        pub path: Option<ScenePath>,
        /// Default: twelve, evenly spread.
        pub frames: Option<Written<FrameSet>>,
        /// Default: as square as can be.
        pub columns: Option<u32>,
    }
}
