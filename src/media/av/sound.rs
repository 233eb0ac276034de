//! Reads a sound file from start to end, resampled to 48 kHz in mono or stereo.
//!
//! Positions and counts are in samples per channel.

use super::decode::{StreamDecoder, decode_error};
use crate::base::diagnostic::{Error, Result};
use ffmpeg::format::sample::{Sample, Type};
use ffmpeg::software::resampling;
use ffmpeg::{ChannelLayout, frame};
use ffmpeg_next as ffmpeg;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

pub const SAMPLE_RATE: u32 = 48_000;
const SAMPLE_FORMAT: Sample = Sample::F32(Type::Packed);
/// Sound with more channels is mixed down to stereo.
const MAX_CHANNELS: usize = 2;
/// The resampler's filter delays some samples, so its output gets room for this many more.
const RESAMPLER_MARGIN: usize = 256;
const NO_SOUND: &str = "the file holds no sound";

pub struct SoundReader {
    path: PathBuf,
    decoder: StreamDecoder,
    /// The resampler is made from the first decoded frame, which gives the input format.
    resampler: Option<resampling::Context>,
    /// The number of channels after resampling: 1 or 2.
    pub channels: usize,
    /// The interleaved samples that are decoded and not yet read. The first is at `position`.
    buffer: VecDeque<f32>,
    position: i64,
    has_ended: bool,
}

/// Decodes the whole file, so that a damaged one is reported before any frame is rendered.
pub fn check_sound(path: &Path) -> Result<()> {
    let mut sound = SoundReader::open(path)?;
    while !sound.has_ended {
        sound.buffer.clear();
        sound.decode_more().map_err(|error| decode_error(path, error))?;
    }
    Ok(())
}

impl SoundReader {
    pub fn open(path: &Path) -> Result<Self> {
        let mut sound = Self {
            path: path.to_owned(),
            decoder: StreamDecoder::open(path, ffmpeg::media::Type::Audio, NO_SOUND)?,
            resampler: None,
            channels: 1,
            buffer: VecDeque::new(),
            position: 0,
            has_ended: false,
        };
        sound.decode_more().map_err(|error| decode_error(path, error))?;
        if sound.resampler.is_none() {
            return Err(Error::input(NO_SOUND).in_file(path));
        }
        Ok(sound)
    }

    pub fn layout(&self) -> ChannelLayout {
        if self.channels == 1 { ChannelLayout::MONO } else { ChannelLayout::STEREO }
    }

    /// Appends `count` interleaved samples from the position `start` on. Positions outside the sound are silent,
    /// and so are those that an earlier call has passed.
    pub fn read(&mut self, start: i64, count: i64, samples: &mut Vec<f32>) -> Result<()> {
        for position in start..start + count {
            let sample = self.sample_at(position).map_err(|error| decode_error(&self.path, error))?;
            samples.extend(&sample[..self.channels]);
        }
        Ok(())
    }

    fn sample_at(&mut self, position: i64) -> Result<[f32; MAX_CHANNELS], ffmpeg::Error> {
        while self.position <= position {
            if self.buffer.is_empty() {
                if self.has_ended {
                    break;
                }
                self.decode_more()?;
                continue;
            }
            let mut sample = [0.0; MAX_CHANNELS];
            for (channel, value) in self.buffer.drain(..self.channels).enumerate() {
                sample[channel] = value;
            }
            self.position += 1;
            if self.position > position {
                return Ok(sample);
            }
        }
        Ok([0.0; MAX_CHANNELS])
    }

    /// Decodes one more frame into the buffer. At the end of the file, it flushes the resampler instead.
    fn decode_more(&mut self) -> Result<(), ffmpeg::Error> {
        let mut decoded = frame::Audio::empty();
        self.has_ended = !self.decoder.next_frame(&mut decoded, |_| true)?;
        if !self.has_ended {
            // A WAV file often gives the number of its channels but no layout.
            if decoded.channel_layout().is_empty() || decoded.channel_layout().bits() == 0 {
                decoded.set_channel_layout(ChannelLayout::default(decoded.channels().into()));
            }
            if self.resampler.is_none() {
                self.channels = usize::from(decoded.channels()).min(MAX_CHANNELS);
                self.resampler = Some(decoded.resampler(SAMPLE_FORMAT, self.layout(), SAMPLE_RATE)?);
            }
        }
        self.resample(&decoded)
    }

    fn resample(&mut self, decoded: &frame::Audio) -> Result<(), ffmpeg::Error> {
        let layout = self.layout();
        let Some(resampler) = &mut self.resampler else { return Ok(()) };
        let input_rate = resampler.input().rate.max(1) as usize;
        let capacity = (decoded.samples() + RESAMPLER_MARGIN) * SAMPLE_RATE as usize / input_rate + RESAMPLER_MARGIN;
        let mut resampled = frame::Audio::new(SAMPLE_FORMAT, capacity, layout);
        resampled.set_rate(SAMPLE_RATE);
        if self.has_ended {
            resampler.flush(&mut resampled)?;
        } else {
            resampler.run(decoded, &mut resampled)?;
        }
        if resampled.samples() > 0 {
            let bytes = &resampled.data(0)[..size_of::<f32>() * self.channels * resampled.samples()];
            self.buffer.extend(bytes.as_chunks().0.iter().map(|&sample| f32::from_ne_bytes(sample)));
        }
        Ok(())
    }
}
