//! A sound file, read forwards at 48 kHz in mono or stereo.

use super::{Source, read_error};
use crate::base::diagnostic::{Error, Result};
use ffmpeg::format::sample::{Sample, Type};
use ffmpeg::software::resampling;
use ffmpeg::{ChannelLayout, frame};
use ffmpeg_next as ffmpeg;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

pub const SAMPLE_RATE: u32 = 48_000;

pub struct Sound {
    path: PathBuf,
    source: Source,
    resampler: Option<resampling::Context>,
    pub channels: usize,
    /// Interleaved, and starting with the sample at `position`.
    ready: VecDeque<f32>,
    position: i64,
    has_ended: bool,
}

/// Decodes all of it, so that a fault shows before any frame is rendered.
pub fn check_sound(path: &Path) -> Result<()> {
    let mut sound = Sound::open(path)?;
    while !sound.has_ended {
        sound.ready.clear();
        sound.decode_more().map_err(|error| read_error(path, error))?;
    }
    Ok(())
}

impl Sound {
    pub fn open(path: &Path) -> Result<Self> {
        let source = Source::open(path, ffmpeg::media::Type::Audio, "the file holds no sound")?;
        let mut sound = Self {
            path: path.to_owned(),
            source,
            resampler: None,
            channels: 1,
            ready: VecDeque::new(),
            position: 0,
            has_ended: false,
        };
        sound.decode_more().map_err(|error| read_error(path, error))?;
        if sound.resampler.is_none() { Err(Error::input("the file holds no sound").in_file(path)) } else { Ok(sound) }
    }

    pub fn layout(&self) -> ChannelLayout {
        if self.channels == 1 { ChannelLayout::MONO } else { ChannelLayout::STEREO }
    }

    fn decode_more(&mut self) -> Result<(), ffmpeg::Error> {
        const FORMAT: Sample = Sample::F32(Type::Packed);
        let mut decoded = frame::Audio::empty();
        self.has_ended = !self.source.decode(&mut decoded, |_| true)?;
        if !self.has_ended {
            // A WAV file often counts its channels without naming them.
            if decoded.channel_layout().is_empty() || decoded.channel_layout().bits() == 0 {
                decoded.set_channel_layout(ChannelLayout::default(decoded.channels().into()));
            }
            if self.resampler.is_none() {
                self.channels = usize::from(decoded.channels()).min(2);
                self.resampler = Some(decoded.resampler(FORMAT, self.layout(), SAMPLE_RATE)?);
            }
        }
        let layout = self.layout();
        let Some(resampler) = &mut self.resampler else { return Ok(()) };
        let room = (decoded.samples() + 256) * SAMPLE_RATE as usize / resampler.input().rate.max(1) as usize + 256;
        let mut resampled = frame::Audio::new(FORMAT, room, layout);
        resampled.set_rate(SAMPLE_RATE);
        if self.has_ended {
            resampler.flush(&mut resampled)?
        } else {
            resampler.run(&decoded, &mut resampled)?
        };
        if resampled.samples() > 0 {
            let bytes = &resampled.data(0)[..4 * self.channels * resampled.samples()];
            self.ready.extend(bytes.as_chunks().0.iter().map(|&sample| f32::from_ne_bytes(sample)));
        }
        Ok(())
    }

    /// Appends `count` samples from `start` on. Outside the sound they are silent.
    pub fn read(&mut self, start: i64, count: i64, samples: &mut Vec<f32>) -> Result<()> {
        for wanted in start..start + count {
            let mut sample = [0.0; 2];
            while self.position <= wanted && !(self.has_ended && self.ready.is_empty()) {
                if self.ready.is_empty() {
                    self.decode_more().map_err(|error| read_error(&self.path, error))?;
                    continue;
                }
                let passed = self.ready.drain(..self.channels).zip(&mut sample);
                passed.filter(|_| self.position == wanted).for_each(|(value, sample)| *sample = value);
                self.position += 1;
            }
            samples.extend(&sample[..self.channels]);
        }
        Ok(())
    }
}
