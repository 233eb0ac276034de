//! The checked outputs, burn-in, slate, plate and sound.

use crate::base::color::Color;
use crate::base::pattern::Pattern;
use crate::base::time::{FrameSet, Timecode};
use crate::media::Encoding;
use crate::model::picture::Picture;
use crate::scene::document::Place;
use crate::scene::spec::{Corner, ScenePath};
use crate::scene::template::Template;
use std::path::PathBuf;
use std::sync::Arc;

/// The files that the scene writes.
#[derive(Clone, Debug)]
pub struct Delivery {
    /// The encoding of an output that the scene does not name, such as one from `-o`.
    pub encoding: Encoding,
    pub outputs: Vec<Output>,
    pub contact_sheet: ContactSheet,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub path: ScenePath,
    pub pattern: Pattern,
    pub place: Place,
    pub encoding: Encoding,
}

#[derive(Clone, Debug)]
pub struct ContactSheet {
    pub output: Option<Output>,
    pub frames: Option<FrameSet>,
    pub columns: Option<u32>,
}

/// What is added to the rendered picture for review.
#[derive(Clone, Debug)]
pub struct Dailies {
    pub version: String,
    pub artist: String,
    pub date: String,
    pub timecode: Timecode,
    /// The bytes of each font file that the scene names.
    pub fonts: Vec<Arc<Vec<u8>>>,
    pub burn_in: Option<BurnIn>,
    pub slate: Option<Slate>,
    pub plate: Option<Plate>,
    pub audio: Option<Audio>,
}

#[derive(Clone, Debug)]
pub struct BurnIn {
    /// The top row and the bottom row, each from left to right.
    pub slots: [[Template; 3]; 2],
    /// The size is in pixels of a 1080p picture.
    pub text_size: f32,
    pub color: Color,
    /// The aspect ratio of the mask, and its opacity from 0 to 1.
    pub mask: Option<(f32, f32)>,
    pub has_safe_areas: bool,
    pub has_thirds: bool,
    pub logo: Option<(Arc<Picture>, Corner)>,
}

#[derive(Clone, Debug)]
pub struct Slate {
    pub title: Template,
    /// Each row has a heading and a text.
    pub rows: Vec<(String, Template)>,
    /// The frame of the thumbnail. `None` is the middle one.
    pub frame: Option<i32>,
}

#[derive(Clone, Debug)]
pub struct Plate {
    pub place: Place,
    pub pattern: Pattern,
    /// The number of frames by which the plate plays later.
    pub offset: i32,
}

impl Plate {
    pub fn file(&self, frame: i32) -> PathBuf {
        self.pattern.path(frame - self.offset)
    }
}

#[derive(Clone, Debug)]
pub struct Audio {
    pub place: Place,
    pub path: PathBuf,
    /// The frame on which the sound starts.
    pub start: f64,
}
