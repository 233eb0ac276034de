//! A movie's sound, cut frame by frame so that it is exactly as long as the picture.

use super::sound::{SAMPLE_RATE, Sound};
use crate::base::diagnostic::Result;
use crate::base::files::write_error;
use crate::media::{Container, MovieSettings};
use ffmpeg::format::context::Output;
use ffmpeg::format::sample::{Sample, Type};
use ffmpeg::{Rational, encoder, frame};
use ffmpeg_next as ffmpeg;
use std::path::{Path, PathBuf};

const STREAM: (usize, Rational) = (1, Rational(1, SAMPLE_RATE as i32));

pub struct Soundtrack {
    sound: Sound,
    encoder: encoder::Audio,
    movie: PathBuf,
    /// Interleaved samples that do not yet fill one of the encoder's frames.
    waiting: Vec<f32>,
    /// Counted for each channel: samples that were encoded, and those that were taken in.
    encoded: i64,
    length: i64,
    /// The sound's sample after the last one taken.
    next: i64,
}

fn samples_in(seconds: f64) -> i64 {
    (seconds * f64::from(SAMPLE_RATE)).round() as i64
}

impl Soundtrack {
    pub fn create(path: &Path, settings: &MovieSettings, container: &mut Output) -> Result<Self> {
        let sound = Sound::open(path)?;
        let mut open = || {
            let codec = settings
                .container
                .sound_encoder()
                .and_then(encoder::find_by_name)
                .ok_or(ffmpeg::Error::EncoderNotFound)?;
            let mut audio = ffmpeg::codec::Context::new_with_codec(codec).encoder().audio()?;
            audio.set_rate(SAMPLE_RATE as i32);
            audio.set_channel_layout(sound.layout());
            audio.set_time_base(STREAM.1);
            audio.set_bit_rate(128_000 * sound.channels);
            audio.set_flags(ffmpeg::codec::Flags::GLOBAL_HEADER);
            audio.set_format(match settings.container {
                Container::Mp4 => Sample::F32(Type::Planar),
                Container::Mov => Sample::I32(Type::Packed),
                Container::Webm | Container::Gif => Sample::F32(Type::Packed),
            });
            let encoder = audio.open()?;
            let mut stream = container.add_stream(codec)?;
            stream.set_parameters(&encoder);
            stream.set_time_base(STREAM.1);
            Ok::<_, ffmpeg::Error>(encoder)
        };
        let encoder = open().map_err(|error| write_error(&settings.path, error))?;
        // Before version 6, the WebM muxer makes room for Opus's lead-in by delaying the picture.
        let delays_picture = settings.container == Container::Webm && ffmpeg::format::version() >> 16 < 60;
        // SAFETY: the encoder is open.
        let encoded = if delays_picture { unsafe { (*encoder.as_ptr()).initial_padding }.into() } else { 0 };
        Ok(Self {
            sound,
            encoder,
            movie: settings.path.clone(),
            waiting: Vec::new(),
            encoded,
            length: 0,
            next: i64::MIN,
        })
    }

    /// Fills the track up to the second `until`, with the sound from its second `from` on.
    pub fn extend(&mut self, from: Option<f64>, until: f64, container: &mut Output) -> Result<()> {
        let count = samples_in(until) - self.length;
        self.length += count;
        match from.map(samples_in) {
            Some(start) => {
                // At 29.97 a frame is no whole number of samples, and rounding must neither skip nor repeat one.
                let start = if start.abs_diff(self.next) <= 1 { self.next } else { start };
                self.sound.read(start, count, &mut self.waiting)?;
                self.next = start + count;
            }
            None => self.waiting.resize(self.waiting.len() + count as usize * self.sound.channels, 0.0),
        }
        // PCM takes frames of any size.
        let whole =
            Some(self.encoder.frame_size() as usize).filter(|&size| size > 0).unwrap_or(1024) * self.sound.channels;
        while self.waiting.len() >= whole {
            self.encode(whole, container).map_err(|error| write_error(&self.movie, error))?;
        }
        Ok(())
    }

    /// Encodes the first `values` that are waiting.
    fn encode(&mut self, values: usize, container: &mut Output) -> Result<(), ffmpeg::Error> {
        let (format, channels) = (self.encoder.format(), self.sound.channels);
        let mut frame = frame::Audio::new(format, values / channels, self.sound.layout());
        for (index, value) in
            self.waiting.drain(..values).map(|value| if value.is_finite() { value } else { 0.0 }).enumerate()
        {
            match format {
                Sample::F32(Type::Planar) => frame.plane_mut::<f32>(index % channels)[index / channels] = value,
                Sample::F32(Type::Packed) => frame.data_mut(0)[4 * index..][..4].copy_from_slice(&value.to_ne_bytes()),
                _ => frame.data_mut(0)[4 * index..][..4]
                    .copy_from_slice(&((value * i32::MAX as f32) as i32).to_ne_bytes()),
            }
        }
        frame.set_rate(SAMPLE_RATE);
        frame.set_pts(Some(self.encoded));
        self.encoded += frame.samples() as i64;
        super::encode(&mut self.encoder, Some(&frame), STREAM, container)
    }

    pub fn finish(&mut self, container: &mut Output) -> Result<(), ffmpeg::Error> {
        if !self.waiting.is_empty() {
            self.encode(self.waiting.len(), container)?;
        }
        super::encode(&mut self.encoder, None, STREAM, container)
    }
}
