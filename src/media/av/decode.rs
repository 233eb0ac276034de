//! Reads the packets of one stream of a file, and decodes them to frames.

use super::library;
use crate::base::diagnostic::{Error, Result};
use crate::base::files;
use ffmpeg::format::context::Input;
use ffmpeg::format::stream::Stream;
use ffmpeg_next as ffmpeg;
use std::path::Path;

pub fn decode_error(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::input(format!("the file cannot be decoded: {error}")).in_file(path)
}

/// A file's best video or audio stream, with its decoder.
pub struct StreamDecoder {
    input: Input,
    stream_index: usize,
    decoder: ffmpeg::decoder::Opened,
}

impl StreamDecoder {
    /// `missing_message` is the error for a file that has no stream of this kind.
    pub fn open(path: &Path, kind: ffmpeg::media::Type, missing_message: &str) -> Result<Self> {
        files::require_file(path)?;
        let url = library::file_url(path)?;
        let failed = |error| decode_error(path, error);
        library::init().map_err(failed)?;
        // A playlist could otherwise make FFmpeg open network addresses.
        let options = ffmpeg::Dictionary::from_iter([("protocol_whitelist", "file")]);
        let input = ffmpeg::format::input_with_dictionary(&url, options).map_err(failed)?;
        let stream = input.streams().best(kind).ok_or_else(|| Error::input(missing_message).in_file(path))?;
        let context = ffmpeg::codec::Context::from_parameters(stream.parameters()).map_err(failed)?;
        let codec = ffmpeg::decoder::find(context.id()).ok_or(ffmpeg::Error::DecoderNotFound).map_err(failed)?;
        let mut decoder = context.decoder();
        decoder.set_packet_time_base(stream.time_base());
        Ok(Self { decoder: decoder.open_as(codec).map_err(failed)?, stream_index: stream.index(), input })
    }

    pub fn stream(&self) -> Option<Stream<'_>> {
        self.input.stream(self.stream_index)
    }

    /// Returns `None` at the end of the file.
    pub fn next_packet(&mut self) -> Result<Option<ffmpeg::Packet>, ffmpeg::Error> {
        loop {
            let mut packet = ffmpeg::Packet::empty();
            match packet.read(&mut self.input) {
                Ok(()) if packet.stream() == self.stream_index => return Ok(Some(packet)),
                Ok(()) => {}
                Err(ffmpeg::Error::Eof) => return Ok(None),
                Err(error) => return Err(error),
            }
        }
    }

    /// Decodes into `frame`, and returns false at the end of the stream. Packets that `is_wanted` rejects are skipped.
    pub fn next_frame(
        &mut self,
        frame: &mut ffmpeg::Frame,
        mut is_wanted: impl FnMut(&ffmpeg::Packet) -> bool,
    ) -> Result<bool, ffmpeg::Error> {
        loop {
            match self.decoder.receive_frame(frame) {
                Ok(()) => return Ok(true),
                Err(ffmpeg::Error::Eof) => return Ok(false),
                Err(ffmpeg::Error::Other { errno: ffmpeg::error::EAGAIN }) => match self.next_packet()? {
                    Some(packet) if is_wanted(&packet) => self.decoder.send_packet(&packet)?,
                    Some(_) => {}
                    None => self.decoder.send_eof()?,
                },
                Err(error) => return Err(error),
            }
        }
    }
}
