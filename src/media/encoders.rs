//! Finds the encoders that this machine has, and opens the right one for a movie.

use super::av;
use super::codec::Codec;
use super::container::Container;
use super::gif::GifWriter;
use super::movie::{Movie, MovieSettings};
use crate::base::choice::name_of;
use crate::base::diagnostic::{Error, Result};

/// GIF is the one codec that does not need FFmpeg.
const BUILT_IN_ENCODER: &str = "gif";

/// The names of the video and sound encoders that sweatbox can use on this machine.
pub fn encoder_names() -> Vec<&'static str> {
    let video = Codec::ALL.iter().map(|codec| codec.properties().encoder);
    let sound = Container::ALL.into_iter().filter_map(Container::sound_encoder);
    let mut names: Vec<_> =
        video.chain(sound).filter(|&name| name != BUILT_IN_ENCODER && av::has_encoder(name)).collect();
    names.dedup();
    names.push(BUILT_IN_ENCODER);
    names
}

/// Fails if this machine lacks the movie's video encoder or its sound encoder.
pub fn require_encoders(settings: &MovieSettings) -> Result<()> {
    let mut needed = vec![settings.codec.properties().encoder];
    if !settings.sound.is_empty() {
        needed.extend(settings.container.sound_encoder());
    }
    let Some(missing) = needed.into_iter().find(|&name| name != BUILT_IN_ENCODER && !av::has_encoder(name)) else {
        return Ok(());
    };
    let advice = if cfg!(feature = "video") {
        "install an FFmpeg that has it"
    } else {
        "build sweatbox with the `video` feature"
    };
    let message =
        format!("this {} movie needs the `{missing}` encoder, which this machine lacks", name_of(settings.codec));
    Err(Error::machine(message).help(format!("{advice}; `sweatbox doctor` lists the encoders")).in_file(&settings.path))
}

/// Opens a movie for writing.
pub fn create_movie(settings: &MovieSettings) -> Result<Box<dyn Movie>> {
    match settings.codec {
        Codec::Gif => Ok(Box::new(GifWriter::create(settings)?)),
        _ => av::create_movie(settings),
    }
}
