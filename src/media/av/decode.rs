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

pub fn open_input(path: &Path) -> Result<Input> {
    files::require_file(path)?;
    let url = library::file_url(path)?;
    let failed = |error| decode_error(path, error);
    library::init().map_err(failed)?;
    // A playlist could otherwise make FFmpeg open network addresses.
    let options = ffmpeg::Dictionary::from_iter([("protocol_whitelist", "file")]);
    ffmpeg::format::input_with_dictionary(&url, options).map_err(failed)
}

/// Whether the stream has alpha as WebM stores it: as a second video, in side data of the packets.
pub fn has_alpha_video(stream: &Stream) -> bool {
    stream.metadata().get("alpha_mode") == Some("1")
}

/// The decoder that reads such alpha. FFmpeg's own decoders for VP8 and VP9 drop it.
pub fn alpha_decoder(stream: &Stream) -> Option<ffmpeg::Codec> {
    match stream.parameters().id() {
        ffmpeg::codec::Id::VP8 => ffmpeg::decoder::find_by_name("libvpx"),
        ffmpeg::codec::Id::VP9 => ffmpeg::decoder::find_by_name("libvpx-vp9"),
        _ => None,
    }
}

/// One video or audio stream of a file, with its decoder.
pub struct StreamDecoder {
    input: Input,
    stream_index: usize,
    decoder: ffmpeg::decoder::Opened,
}

impl StreamDecoder {
    /// `choose` gives the index of the stream.
    pub fn open(path: &Path, choose: impl FnOnce(&Input) -> Result<usize>) -> Result<Self> {
        let failed = |error| decode_error(path, error);
        let mut input = open_input(path)?;
        let stream_index = choose(&input)?;
        for mut other in input.streams_mut().filter(|stream| stream.index() != stream_index) {
            // SAFETY: the pointer is valid for as long as `input` is borrowed.
            unsafe { (*other.as_mut_ptr()).discard = ffmpeg::Discard::All.into() };
        }
        let stream = input.stream(stream_index).ok_or(ffmpeg::Error::StreamNotFound).map_err(failed)?;
        let context = ffmpeg::codec::Context::from_parameters(stream.parameters()).map_err(failed)?;
        let with_alpha = if has_alpha_video(&stream) { alpha_decoder(&stream) } else { None };
        let codec = with_alpha.or(ffmpeg::decoder::find(context.id()));
        let codec = codec.ok_or(ffmpeg::Error::DecoderNotFound).map_err(failed)?;
        let mut decoder = context.decoder();
        decoder.set_packet_time_base(stream.time_base());
        Ok(Self { decoder: decoder.open_as(codec).map_err(failed)?, stream_index, input })
    }

    pub fn input(&self) -> &Input {
        &self.input
    }

    pub fn stream(&self) -> Stream<'_> {
        // SAFETY: `open` found a stream at this index, and a file never loses one.
        unsafe { Stream::wrap(&self.input, self.stream_index) }
    }

    /// Whether the format lets timestamps jump where no time passes, as MPEG-TS does.
    pub fn clock_may_jump(&self) -> bool {
        // SAFETY: FFmpeg's descriptions of its formats are static.
        let flags = unsafe { (*self.input.format().as_ptr()).flags };
        flags & ffmpeg::ffi::AVFMT_TS_DISCONT != 0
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
