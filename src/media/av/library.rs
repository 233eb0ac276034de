//! Sets up the FFmpeg libraries, and names files for them.

use crate::base::diagnostic::{Error, Result};
use ffmpeg_next as ffmpeg;
use std::path::Path;

pub fn has_encoder(name: &str) -> bool {
    ffmpeg::encoder::find_by_name(name).is_some()
}

/// Initialises FFmpeg and silences its log, because its failures also come back as errors. It may be called again.
pub fn init() -> Result<(), ffmpeg::Error> {
    ffmpeg::log::set_level(ffmpeg::log::Level::Fatal);
    ffmpeg::init()
}

/// Adds the `file:` prefix, without which FFmpeg reads the text before a colon in the path as a protocol.
pub fn file_url(path: &Path) -> Result<String> {
    let text = path.to_str().ok_or_else(|| Error::input("the path must be valid Unicode").in_file(path))?;
    Ok(format!("file:{text}"))
}
