//! Mixes sound clips. A clip's file is open only while the clip plays, so memory does not grow with their number.
//!
//! Positions and counts are in samples per channel.

use super::samples::{SAMPLE_RATE, Stereo, seconds_to_samples};
use super::sound::SoundReader;
use crate::base::diagnostic::Result;
use crate::media::sound_clip::SoundClip;
use ffmpeg_next::ChannelLayout;
use std::collections::HashSet;

pub struct Mixer {
    /// The clips that have not started yet. The last is the next to start.
    waiting: Vec<SoundClip>,
    playing: Vec<PlayingClip>,
    /// The number of channels: 1 if every file is mono, and otherwise 2.
    pub channels: usize,
}

struct PlayingClip {
    clip: SoundClip,
    reader: SoundReader,
    /// The position in the file of the first of `pair`, which a retimed clip interpolates in.
    pair_position: i64,
    pair: [Stereo; 2],
}

impl Mixer {
    pub fn new(clips: &[SoundClip]) -> Result<Self> {
        let mut channels = 1;
        let mut seen = HashSet::new();
        for clip in clips {
            if channels == 1 && seen.insert(&clip.path) && SoundReader::open(&clip.path)?.scan_for_stereo()? {
                channels = 2;
            }
        }
        let mut waiting = clips.to_vec();
        waiting.sort_by(|a, b| b.start.total_cmp(&a.start));
        Ok(Self { waiting, playing: Vec::new(), channels })
    }

    pub fn layout(&self) -> ChannelLayout {
        if self.channels == 1 { ChannelLayout::MONO } else { ChannelLayout::STEREO }
    }

    /// Appends `count` interleaved samples from the position `start` on, which must not be before an earlier call's end.
    pub fn read(&mut self, start: i64, count: i64, samples: &mut Vec<f32>) -> Result<()> {
        let end = start + count;
        let has_ended = |clip: &SoundClip| seconds_to_samples(clip.end) <= start;
        self.playing.retain(|playing| !has_ended(&playing.clip));
        while let Some(clip) = self.waiting.pop_if(|clip| seconds_to_samples(clip.start) < end) {
            if !has_ended(&clip) {
                let reader = SoundReader::open(&clip.path)?;
                self.playing.push(PlayingClip { clip, reader, pair_position: i64::MIN, pair: [[0.0; 2]; 2] });
            }
        }
        let mut mix = vec![[0.0; 2]; count as usize];
        for playing in &mut self.playing {
            for position in
                start.max(seconds_to_samples(playing.clip.start))..end.min(seconds_to_samples(playing.clip.end))
            {
                let gain = playing.gain(position);
                for (sum, value) in mix[(position - start) as usize].iter_mut().zip(playing.sample(position)?) {
                    *sum += gain * value;
                }
            }
        }
        samples.extend(mix.iter().flat_map(|sample| &sample[..self.channels]));
        Ok(())
    }
}

impl PlayingClip {
    fn gain(&self, position: i64) -> f32 {
        let time = position as f64 / f64::from(SAMPLE_RATE);
        let share = |&[silent, full]: &[f64; 2]| ((time - silent) / (full - silent)).clamp(0.0, 1.0);
        self.clip.fades.iter().map(share).product::<f64>() as f32
    }

    fn sample(&mut self, position: i64) -> Result<Stereo> {
        if self.clip.speed == 1.0 {
            return self.reader.sample_at(position + seconds_to_samples(self.clip.source_at_zero));
        }
        let exact = self.clip.source_at_zero * f64::from(SAMPLE_RATE) + self.clip.speed * position as f64;
        let before = seconds_to_samples(exact.floor() / f64::from(SAMPLE_RATE));
        if before != self.pair_position {
            // The reader only goes forwards, so the sample that both pairs share is kept.
            let first = if before - 1 == self.pair_position { self.pair[1] } else { self.reader.sample_at(before)? };
            self.pair = [first, self.reader.sample_at(before + 1)?];
            self.pair_position = before;
        }
        let [first, second] = self.pair;
        let share = (exact - exact.floor()) as f32;
        Ok([0, 1].map(|side| first[side] + share * (second[side] - first[side])))
    }
}
