//! Pictures to files and movies. The only module that knows of FFmpeg.

#[cfg(feature = "video")]
mod movie;
#[cfg(not(feature = "video"))]
#[path = "no_movie.rs"]
mod movie;

pub use movie::{Movie, encoder_names};

use crate::time::Rate;

/// What a movie is made of.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "video"), expect(dead_code))]
pub struct MovieSettings {
    pub size: [u32; 2],
    pub rate: Rate,
    pub has_alpha: bool,
    pub threads: usize,
}
