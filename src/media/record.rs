//! What a movie from sweatbox says about itself, in its comment, and what any movie's header says.

use crate::base::time::FrameRange;
use serde::{Deserialize, Serialize};

/// The comment starts with this name and the version of its format. JSON follows.
const PREFIX: &str = "sweatbox-movie 1 ";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MovieRecord {
    pub shot: String,
    pub version: String,
    /// The number of the first frame after any slate. It is `None` if the movie skips frames.
    pub first: Option<i32>,
    /// The number of frames, with any slate.
    pub length: usize,
    /// The first and the last frame of the shot without its handles.
    pub cut: [i32; 2],
    pub has_slate: bool,
    /// The size of the burn-ins' text, in pixels of a 1080p picture. It is `None` if the movie has no burn-ins.
    pub burn_in_size: Option<f32>,
}

impl MovieRecord {
    pub(super) fn parse(comment: &str) -> Option<Self> {
        serde_json::from_str(comment.strip_prefix(PREFIX)?).ok()
    }

    #[cfg_attr(not(feature = "video"), expect(dead_code))]
    pub(super) fn comment(&self) -> String {
        format!("{PREFIX}{}", serde_json::json!(self))
    }

    /// The part of `frames` that is not a handle, or all of them if they are all handles.
    pub(super) fn cut_within(&self, frames: FrameRange) -> FrameRange {
        let [first, last] = self.cut;
        FrameRange::new(first.max(frames.first).into(), last.min(frames.last).into()).unwrap_or(frames)
    }
}

#[derive(Clone, Debug)]
pub struct MovieHeader {
    /// The size of the upright picture with square pixels.
    pub size: [u32; 2],
    /// The timecode of the first frame.
    pub timecode: Option<String>,
    pub comment: Option<String>,
    pub has_sound: bool,
}
