use crate::base::color::Color;
use crate::base::pattern::Pattern;
use crate::base::time::{FrameSet, Timecode};
use crate::media::Encoding;
use crate::model::picture::Picture;
use crate::scene::{Corner, Place, ScenePath, Template};
use std::path::PathBuf;
use std::sync::Arc;

/// What the scene writes.
#[derive(Clone, Debug)]
pub struct Delivery {
    /// For paths that the scene does not name.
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

/// What goes over, under, before and along with the rendered picture.
#[derive(Clone, Debug)]
pub struct Dailies {
    pub version: String,
    pub artist: String,
    pub date: String,
    pub timecode: Timecode,
    pub fonts: Vec<Arc<Vec<u8>>>,
    pub burn_in: Option<BurnIn>,
    pub slate: Option<Slate>,
    pub plate: Option<Plate>,
    pub audio: Option<Audio>,
}

#[derive(Clone, Debug)]
pub struct BurnIn {
    /// Top and bottom, each from left to right.
    pub slots: [[Template; 3]; 2],
    /// Pixels of a 1080p picture.
    pub text_size: f32,
    pub color: Color,
    /// An aspect ratio, and the opacity outside it.
    pub mask: Option<(f32, f32)>,
    pub has_safe_areas: bool,
    pub has_thirds: bool,
    pub logo: Option<(Arc<Picture>, Corner)>,
}

#[derive(Clone, Debug)]
pub struct Slate {
    pub title: Template,
    /// With their headings.
    pub rows: Vec<(String, Template)>,
    pub frame: Option<i32>,
}

#[derive(Clone, Debug)]
pub struct Plate {
    pub place: Place,
    pub pattern: Pattern,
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
    /// The frame on which it starts.
    pub start: f64,
}
