//! Writes a movie's sound track. Sound is added for each picture, so that the track is exactly as long as the video.
//!
//! Positions and counts are in samples per channel.

use super::encode::OutputStream;
use super::mix::Mixer;
use super::samples::{SAMPLE_RATE, seconds_to_samples};
use crate::base::diagnostic::Result;
use crate::base::files::write_error;
use crate::media::container::Container;
use crate::media::movie::MovieSettings;
use ffmpeg::format::context::Output;
use ffmpeg::format::sample::{Sample, Type};
use ffmpeg::{Rational, encoder, frame};
use ffmpeg_next as ffmpeg;
use std::path::PathBuf;

const STREAM: OutputStream =
    OutputStream { index: 1, encoder_time_base: Rational(1, SAMPLE_RATE as i32), replaces_decoding_times: false };
/// At this many bits a second, AAC and Opus lose nothing that matters in a review.
const BIT_RATE_PER_CHANNEL: usize = 128_000;
/// A PCM encoder accepts frames of any size. It gets the size that AAC uses.
const PCM_FRAME_SIZE: usize = 1024;
/// The major version of libavformat in FFmpeg 6.
const FFMPEG_6_FORMAT_VERSION: u32 = 60;

pub struct Soundtrack {
    sound: Mixer,
    encoder: encoder::Audio,
    movie_path: PathBuf,
    /// The interleaved samples that do not yet fill one of the encoder's frames.
    buffer: Vec<f32>,
    /// The timestamp of the encoder's next frame.
    next_timestamp: i64,
    /// The length of the track so far, including `buffer`.
    length: i64,
    /// The position in the mix after the last sample that was read.
    read_position: i64,
}

/// Opens the sound encoder, and adds its stream to the file.
fn add_audio_stream(sound: &Mixer, container: Container, muxer: &mut Output) -> Result<encoder::Audio, ffmpeg::Error> {
    let codec = container.sound_encoder().and_then(encoder::find_by_name).ok_or(ffmpeg::Error::EncoderNotFound)?;
    let mut audio = ffmpeg::codec::Context::new_with_codec(codec).encoder().audio()?;
    audio.set_rate(SAMPLE_RATE as i32);
    audio.set_channel_layout(sound.layout());
    audio.set_time_base(STREAM.encoder_time_base);
    audio.set_bit_rate(BIT_RATE_PER_CHANNEL * sound.channels);
    audio.set_flags(ffmpeg::codec::Flags::GLOBAL_HEADER);
    audio.set_format(match container {
        Container::Mp4 => Sample::F32(Type::Planar),
        Container::Mov => Sample::I32(Type::Packed),
        Container::Webm | Container::Gif => Sample::F32(Type::Packed),
    });
    let encoder = audio.open()?;
    let mut stream = muxer.add_stream(codec)?;
    stream.set_parameters(&encoder);
    stream.set_time_base(STREAM.encoder_time_base);
    Ok(encoder)
}

/// Before FFmpeg 6, the WebM muxer delays the video to make room for the padding that Opus starts with.
/// Starting the sound after that padding keeps the first picture at time zero.
fn first_timestamp(encoder: &encoder::Audio, container: Container) -> i64 {
    let format_major_version = ffmpeg::format::version() >> 16;
    if container != Container::Webm || format_major_version >= FFMPEG_6_FORMAT_VERSION {
        return 0;
    }
    // SAFETY: the pointer is valid for as long as `encoder` is borrowed.
    unsafe { (*encoder.as_ptr()).initial_padding }.into()
}

impl Soundtrack {
    pub fn create(settings: &MovieSettings, muxer: &mut Output) -> Result<Self> {
        let sound = Mixer::new(&settings.sound)?;
        let encoder =
            add_audio_stream(&sound, settings.container, muxer).map_err(|error| write_error(&settings.path, error))?;
        Ok(Self {
            sound,
            next_timestamp: first_timestamp(&encoder, settings.container),
            encoder,
            movie_path: settings.path.clone(),
            buffer: Vec::new(),
            length: 0,
            read_position: i64::MIN,
        })
    }

    /// Makes the track `duration` seconds long. The new part is read from `sound_start` seconds into the mix,
    /// or is silent if that is `None`.
    pub fn extend(&mut self, sound_start: Option<f64>, duration: f64, muxer: &mut Output) -> Result<()> {
        let count = seconds_to_samples(duration) - self.length;
        self.length += count;
        match sound_start.map(seconds_to_samples) {
            Some(start) => {
                // At 29.97 fps a frame is not a whole number of samples. Rounding must not skip or repeat a sample.
                let start = if start.abs_diff(self.read_position) <= 1 { self.read_position } else { start };
                self.sound.read(start, count, &mut self.buffer)?;
                self.read_position = start + count;
            }
            None => self.buffer.resize(self.buffer.len() + count as usize * self.sound.channels, 0.0),
        }
        let frame_size = match self.encoder.frame_size() {
            0 => PCM_FRAME_SIZE,
            size => size as usize,
        };
        while self.buffer.len() >= frame_size * self.sound.channels {
            self.encode(frame_size, muxer).map_err(|error| write_error(&self.movie_path, error))?;
        }
        Ok(())
    }

    /// Encodes the rest of the buffer, and flushes the encoder.
    pub fn flush(&mut self, muxer: &mut Output) -> Result<(), ffmpeg::Error> {
        if !self.buffer.is_empty() {
            self.encode(self.buffer.len() / self.sound.channels, muxer)?;
        }
        STREAM.encode(&mut self.encoder, None, muxer)
    }

    /// Encodes the first `count` samples of the buffer as one frame.
    fn encode(&mut self, count: usize, muxer: &mut Output) -> Result<(), ffmpeg::Error> {
        let format = self.encoder.format();
        let channels = self.sound.channels;
        let mut frame = frame::Audio::new(format, count, self.sound.layout());
        for (index, value) in self.buffer.drain(..count * channels).enumerate() {
            let value = if value.is_finite() { value } else { 0.0 };
            match format {
                Sample::F32(Type::Planar) => frame.plane_mut::<f32>(index % channels)[index / channels] = value,
                Sample::F32(Type::Packed) => frame.data_mut(0).as_chunks_mut().0[index] = value.to_ne_bytes(),
                _ => frame.data_mut(0).as_chunks_mut().0[index] = ((value * i32::MAX as f32) as i32).to_ne_bytes(),
            }
        }
        frame.set_rate(SAMPLE_RATE);
        frame.set_pts(Some(self.next_timestamp));
        self.next_timestamp += frame.samples() as i64;
        STREAM.encode(&mut self.encoder, Some(&frame), muxer)
    }
}
