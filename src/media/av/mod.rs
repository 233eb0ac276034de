//! Everything that goes through the FFmpeg libraries.

mod convert;
mod footage;
mod movie;
mod sound;
mod soundtrack;
mod yuv420;

pub use footage::Footage;
pub use movie::create_movie;
pub use sound::check_sound;

use crate::base::diagnostic::{Error, Result};
use ffmpeg::format::context::{Input, Output};
use ffmpeg_next as ffmpeg;
use std::path::Path;

pub fn has_encoder(name: &str) -> bool {
    ffmpeg::encoder::find_by_name(name).is_some()
}

/// Its faults come back as errors, so its own log is silenced.
fn start() -> Result<(), ffmpeg::Error> {
    ffmpeg::log::set_level(ffmpeg::log::Level::Fatal);
    ffmpeg::init()
}

/// Without the prefix, a colon in the path would be read as a protocol.
fn address(path: &Path) -> Result<String> {
    Ok(format!("file:{}", path.to_str().ok_or_else(|| Error::input("the path must be valid Unicode").in_file(path))?))
}

fn read_error(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::input(format!("the file cannot be decoded: {error}")).in_file(path)
}

/// A file's best stream of one kind, with its decoder.
struct Source {
    input: Input,
    stream: usize,
    decoder: ffmpeg::decoder::Opened,
}

impl Source {
    fn open(path: &Path, kind: ffmpeg::media::Type, missing: &str) -> Result<Self> {
        crate::base::files::require_file(path)?;
        let (failed, address) = (|error| read_error(path, error), address(path)?);
        // A playlist must not send us to the network.
        let options = ffmpeg::Dictionary::from_iter([("protocol_whitelist", "file")]);
        let input = start().and_then(|()| ffmpeg::format::input_with_dictionary(&address, options)).map_err(failed)?;
        let stream = input.streams().best(kind).ok_or_else(|| Error::input(missing).in_file(path))?;
        let context = ffmpeg::codec::Context::from_parameters(stream.parameters()).map_err(failed)?;
        let codec = ffmpeg::decoder::find(context.id()).ok_or(ffmpeg::Error::DecoderNotFound).map_err(failed)?;
        let mut decoder = context.decoder();
        decoder.set_packet_time_base(stream.time_base());
        Ok(Self { decoder: decoder.open_as(codec).map_err(failed)?, stream: stream.index(), input })
    }

    fn packet(&mut self) -> Result<Option<ffmpeg::Packet>, ffmpeg::Error> {
        loop {
            let mut packet = ffmpeg::Packet::empty();
            match packet.read(&mut self.input) {
                Ok(()) if packet.stream() == self.stream => return Ok(Some(packet)),
                Ok(()) => {}
                Err(ffmpeg::Error::Eof) => return Ok(None),
                Err(error) => return Err(error),
            }
        }
    }

    /// False at the end. Packets that `is_wanted` refuses are passed over.
    fn decode(
        &mut self,
        frame: &mut ffmpeg::Frame,
        mut is_wanted: impl FnMut(&ffmpeg::Packet) -> bool,
    ) -> Result<bool, ffmpeg::Error> {
        loop {
            match self.decoder.receive_frame(frame) {
                Err(ffmpeg::Error::Other { errno: ffmpeg::error::EAGAIN }) => match self.packet()? {
                    Some(packet) if is_wanted(&packet) => self.decoder.send_packet(&packet)?,
                    Some(_) => {}
                    None => self.decoder.send_eof()?,
                },
                Err(ffmpeg::Error::Eof) => return Ok(false),
                received => return received.map(|()| true),
            }
        }
    }
}

/// Sends a frame, or with `None` the end, and writes the packets that are ready. `tick` is the encoder's time base.
fn encode(
    encoder: &mut ffmpeg::encoder::Encoder,
    frame: Option<&ffmpeg::Frame>,
    (stream, tick): (usize, ffmpeg::Rational),
    container: &mut Output,
) -> Result<(), ffmpeg::Error> {
    match frame {
        Some(frame) => encoder.send_frame(frame)?,
        None => encoder.send_eof()?,
    }
    // The muxer chooses its own time base when it writes the header.
    let time_base = container.stream(stream).ok_or(ffmpeg::Error::StreamNotFound)?.time_base();
    loop {
        let mut packet = ffmpeg::Packet::empty();
        match encoder.receive_packet(&mut packet) {
            Err(ffmpeg::Error::Eof | ffmpeg::Error::Other { errno: ffmpeg::error::EAGAIN }) => return Ok(()),
            received => received?,
        }
        packet.set_stream(stream);
        packet.set_duration(packet.duration().max(1));
        packet.rescale_ts(tick, time_base);
        packet.write_interleaved(container)?;
    }
}
