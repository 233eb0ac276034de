//! The checked outputs, burn-in, slate, plate and sound.

use crate::base::color::Color;
use crate::base::files::Asset;
use crate::base::pattern::Pattern;
use crate::base::time::{FrameSet, Timecode};
use crate::media::Encoding;
use crate::model::picture::Picture;
use crate::scene::document::Place;
use crate::scene::spec::{Corner, Overlay, ScenePath};
use crate::scene::template::Template;
use std::path::PathBuf;
use std::sync::Arc;

/// The files that the scene writes.
#[derive(Clone, Debug)]
pub struct Delivery {
    /// The settings of an output that the scene does not name, such as one from `-o`.
    pub defaults: OutputSettings,
    pub outputs: Vec<Output>,
    pub contact_sheet: ContactSheet,
}

impl Delivery {
    /// The settings of the scene's output with this path, or else the defaults.
    pub fn settings_of(&self, pattern: &Pattern) -> &OutputSettings {
        let output = self.outputs.iter().find(|output| output.pattern.is_same(pattern));
        output.map_or(&self.defaults, |output| &output.settings)
    }

    /// Whether any EXR output would be scene-linear.
    pub fn has_linear(&self) -> bool {
        self.defaults.encoding.is_linear || self.outputs.iter().any(|output| output.settings.encoding.is_linear)
    }

    /// The rendition of each output. One may come more than once.
    pub fn renditions(&self) -> impl Iterator<Item = &Rendition> {
        let settings = self.outputs.iter().map(|output| &output.settings);
        std::iter::once(&self.defaults).chain(settings).map(|settings| &settings.rendition)
    }
}

#[derive(Clone, Debug)]
pub struct Output {
    /// The name of its table in `outputs`, if it is one of those.
    pub name: Option<String>,
    pub path: ScenePath,
    pub pattern: Pattern,
    pub place: Place,
    pub settings: OutputSettings,
}

#[derive(Clone, Debug)]
pub struct OutputSettings {
    pub encoding: Encoding,
    pub rendition: Rendition,
    pub reel: Option<String>,
}

/// How one output shows the shot. All renditions have the same poses and cameras.
#[derive(Clone, Debug, PartialEq)]
pub struct Rendition {
    /// With `None`, the output has the scene's size.
    pub size: Option<[u32; 2]>,
    pub burn_in: Option<BurnIn>,
    /// These replace the scene's overlays. With `None`, it keeps its own.
    pub overlays: Option<Vec<Overlay>>,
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
    pub view_movies: Vec<ViewMovie>,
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
    /// The fonts that only this output's burn-ins have.
    pub fonts: Vec<Arc<Vec<u8>>>,
    /// The files of the logo and of `fonts`.
    pub files: Vec<Asset>,
    /// The keys, and the texts of their tokens, for resume records.
    pub identity: String,
    /// If true, nothing is drawn, but titles and legends keep clear of the rows of text. A cut adds the rest later.
    pub is_blank: bool,
}

impl BurnIn {
    /// Frames that are drawn with the result stay current when the texts change, as the date does every day.
    pub fn blank(&self) -> Self {
        let has_text = self.slots.each_ref().map(|row| !row.iter().all(Template::is_empty));
        let identity = format!("room for {has_text:?} at {}", self.text_size);
        Self { is_blank: true, identity, logo: None, fonts: Vec::new(), files: Vec::new(), ..self.clone() }
    }
}

impl BurnIn {
    /// Pixels at 1080p. Text of this size can still be read in a half-size player.
    pub const DEFAULT_TEXT_SIZE: f32 = 26.0;
    /// A row of text is this many text sizes high.
    pub const LINE_HEIGHT: f32 = 1.5;
}

impl PartialEq for BurnIn {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity && self.files.iter().map(Asset::path).eq(other.files.iter().map(Asset::path))
    }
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

/// A view that shows a movie or frames from disk.
#[derive(Clone, Debug)]
pub struct ViewMovie {
    pub place: Place,
    /// The index of the panel among those of all views.
    pub panel: usize,
    pub name: String,
    pub label: String,
    pub pattern: Pattern,
    /// The number of frames by which the movie plays later.
    pub offset: i32,
}

#[derive(Clone, Debug)]
pub struct Audio {
    pub place: Place,
    pub path: PathBuf,
    /// The frame on which the sound starts.
    pub start: f64,
}
