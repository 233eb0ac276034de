//! Pictures to stills and movies, and plates and sound from movies. The only module that knows of FFmpeg.

#[cfg(feature = "video")]
mod av;
#[cfg(not(feature = "video"))]
#[path = "no_av.rs"]
mod av;
mod codec;
mod encoding;
mod gif;
mod palette;
mod still;

pub use av::{Footage, check_sound, has_encoder};
pub use codec::{Container, encoder_names};
pub use encoding::{Codec, Encoding, Transfer};
pub use still::StillFormat;

use crate::base::diagnostic::Result;
use crate::base::time::Rate;
use crate::model::picture::Picture;
use std::path::PathBuf;

/// What a movie is made of.
#[derive(Clone)]
#[cfg_attr(not(feature = "video"), expect(dead_code))]
pub struct MovieSettings {
    pub path: PathBuf,
    pub container: Container,
    pub codec: Codec,
    pub encoding: Encoding,
    pub size: [u32; 2],
    pub rate: Rate,
    pub has_alpha: bool,
    /// It spends longer for a smaller file.
    pub is_thorough: bool,
    /// That of its first frame.
    pub timecode: String,
    pub sound: Option<PathBuf>,
    /// It must not work on between one frame and the next.
    pub takes_turns: bool,
}

/// A movie being written. It takes its name on `finish`, and leaves nothing if it is dropped.
pub trait Movie: Send {
    /// `sound_from` is the second of the sound at which the frame starts; `None` for silence.
    fn push(&mut self, picture: &Picture, sound_from: Option<f64>) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

impl MovieSettings {
    pub fn create(&self) -> Result<Box<dyn Movie>> {
        match self.codec {
            Codec::Gif => Ok(Box::new(gif::Gif::create(self)?)),
            _ => av::create_movie(self),
        }
    }
}
