//! The settings of a movie, and the interface that every movie writer has.

use super::codec::Codec;
use super::container::Container;
use super::encoding::Encoding;
use super::record::MovieRecord;
use super::sound_clip::SoundClip;
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings};
use crate::base::display::DisplayTag;
use crate::base::time::Rate;
use crate::model::picture::Picture;
use std::ops::Range;
use std::path::PathBuf;

/// Browsers lengthen any frame of a GIF that is shorter than two hundredths of a second.
const MAX_GIF_FPS: f64 = 50.0;

/// A movie that is being written. The file appears on `finish`. A movie that is dropped before that leaves no file.
pub trait Movie: Send {
    /// Appends a frame. `sound_start` is the time on the clock of the sound clips, in seconds, at which the frame starts.
    /// With `None` the frame is silent.
    fn push(&mut self, picture: &Picture, sound_start: Option<f64>) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

/// Everything that a movie writer must know before its first frame.
#[derive(Clone)]
#[cfg_attr(not(feature = "video"), expect(dead_code))]
pub struct MovieSettings {
    pub path: PathBuf,
    pub container: Container,
    pub codec: Codec,
    pub encoding: Encoding,
    pub display: DisplayTag,
    /// The width and height of the frames in pixels, before any padding.
    pub size: [u32; 2],
    pub rate: Rate,
    /// Whether the frames have alpha. A codec without alpha gets them composited over black.
    pub has_alpha: bool,
    /// Whether the encoder spends more time to make a smaller file.
    pub uses_slow_preset: bool,
    /// The timecode of the first frame.
    pub timecode: String,
    pub reel: Option<String>,
    /// These clips are mixed. Without any, the movie has no sound track.
    pub sound: Vec<SoundClip>,
    pub chapters: Vec<Chapter>,
    pub record: MovieRecord,
    /// Whether the encoder may use frame threading, which keeps its threads busy while the next frame renders.
    pub allows_frame_threading: bool,
}

#[derive(Clone)]
#[cfg_attr(not(feature = "video"), expect(dead_code))]
pub struct Chapter {
    pub title: String,
    /// The movie's frames, counted from 0 with any slate.
    pub frames: Range<usize>,
}

impl MovieSettings {
    /// The size that is stored. Chroma subsampling needs an even width (4:2:2), or an even width and height (4:2:0).
    pub(super) fn padded_size(&self) -> [u32; 2] {
        let pixel_format = self.codec.properties().pixel_format;
        let [mut width, mut height] = self.size;
        if pixel_format.contains("422") || pixel_format.contains("420") {
            width = width.next_multiple_of(2);
        }
        if pixel_format.contains("420") {
            height = height.next_multiple_of(2);
        }
        [width, height]
    }

    /// Checks the settings against the codec. The result does not depend on this machine's encoders.
    pub fn check(&self, warnings: &mut Warnings) -> Result<()> {
        let codec = self.codec.properties();
        let title = codec.title;
        let [width, height] = self.size;
        let [min_width, min_height] = codec.min_size;
        if width < min_width || height < min_height {
            let message = format!("{title} needs a picture of at least {min_width}x{min_height}, not {width}x{height}");
            return Err(Error::input(message).in_file(&self.path));
        }

        let mut warn = |kind, message: &str, help: &str| {
            warnings.push(Warning::new(kind, message).help(help).at(self.path.display()))
        };
        let [padded_width, padded_height] = self.padded_size();
        if [padded_width, padded_height] != self.size {
            warn(
                WarningKind::PaddedSize,
                &format!("{title} needs even sides, so the movie is padded to {padded_width}x{padded_height}"),
                "choose an even `output.size`",
            );
        }
        if self.has_alpha && codec.alpha_pixel_format.is_none() {
            warn(
                WarningKind::LostAlpha,
                &format!("{title} has no alpha, so the background is black"),
                "set `stage.background`, or write a .mov with --codec prores_4444",
            );
        }
        if let Some(crf) = self.encoding.crf
            && crf < codec.min_crf
        {
            warn(
                WarningKind::RaisedCrf,
                &format!("{title} at CRF {crf} needs a profile that review players lack, so {} is used", codec.min_crf),
                "raise `output.crf`, or write a .mov with --codec prores_4444",
            );
        }
        if self.codec == Codec::Gif && !self.sound.is_empty() {
            warn(WarningKind::LostSound, "a GIF has no sound", "write an .mp4 or a .mov");
        }
        if self.codec == Codec::Gif && self.rate.fps() > MAX_GIF_FPS {
            warn(
                WarningKind::GifRate,
                &format!("browsers slow down a GIF of over {MAX_GIF_FPS} fps"),
                "lower `shot.fps`",
            );
        }
        Ok(())
    }
}
