//! Decodes one sound track to stereo at 48 kHz, and places its samples by their timestamps.
//!
//! A position counts samples on the file's own clock, which need not start at 0.

use super::decode::{StreamDecoder, decode_error};
use crate::base::diagnostic::{Error, Result};
use ffmpeg::format::sample::{Sample, Type};
use ffmpeg::software::resampling;
use ffmpeg::{ChannelLayout, Dictionary, frame};
use ffmpeg_next as ffmpeg;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

pub const SAMPLE_RATE: u32 = 48_000;
const SAMPLE_FORMAT: Sample = Sample::F32(Type::Packed);
/// The resampler's filter delays some samples, so its output gets room for this many more.
const RESAMPLER_MARGIN: usize = 256;
/// Timestamps are rounded, and those of Vorbis are up to 20 ms off. To follow them more closely than 30 ms would click.
const MAX_JITTER: i64 = SAMPLE_RATE as i64 * 30 / 1000;
/// In a format whose clock may jump, the `ffmpeg` command takes a gap of over ten seconds for such a jump.
const MAX_GAP_IN_BROADCAST: i64 = 10 * SAMPLE_RATE as i64;
/// Positions are kept within this of zero, so that sums of them cannot overflow.
const MAX_POSITION: f64 = 1e15;
/// These formats are bare packets with no timestamps. People join such files end to end, with their tags.
const BARE_FORMATS: [&str; 2] = ["mp3", "aac"];
const TAG_SIGNATURES: [&[u8]; 3] = [b"ID3", b"TAG", b"APETAGEX"];

/// Left and right. They are equal where the track is mono.
pub type Stereo = [f32; 2];

/// Samples that follow each other without a gap.
struct Run {
    start: i64,
    samples: Vec<Stereo>,
}

pub struct SampleStream {
    path: PathBuf,
    decoder: StreamDecoder,
    /// The resampler is made from a decoded frame, and made again after a gap or a change of format.
    resampler: Option<resampling::Context>,
    /// The samples that are decoded and not yet passed.
    runs: VecDeque<Run>,
    /// The position after the last decoded sample.
    end: i64,
    /// The last frame's timestamp, as a position.
    last_timestamp: Option<i64>,
    /// This is added to timestamps, so that they carry on where the file's clock starts again.
    clock_shift: i64,
    has_ended: bool,
    /// The position of the first sample. It is `None` if the track is empty.
    pub start: Option<i64>,
    /// Whether any frame so far had more than one channel.
    pub is_stereo: bool,
    /// The position at which a bare stream first had a packet that is neither sound nor a tag.
    pub first_damage: Option<i64>,
}

pub fn seconds_to_samples(seconds: f64) -> i64 {
    (seconds * f64::from(SAMPLE_RATE)).round().clamp(-MAX_POSITION, MAX_POSITION) as i64
}

impl SampleStream {
    /// Opens the file's stream at `index`, and decodes its first frame.
    pub fn open(path: &Path, index: usize) -> Result<Self> {
        let mut stream = Self {
            path: path.to_owned(),
            decoder: StreamDecoder::open(path, |_| Ok(index))?,
            resampler: None,
            runs: VecDeque::new(),
            end: 0,
            last_timestamp: None,
            clock_shift: 0,
            has_ended: false,
            start: None,
            is_stereo: false,
            first_damage: None,
        };
        stream.decode_more()?;
        Ok(stream)
    }

    /// Gives silence where the track has nothing. Ask for positions in rising order.
    pub fn sample_at(&mut self, position: i64) -> Result<Stereo> {
        loop {
            match self.runs.front() {
                Some(run) if position < run.start => return Ok([0.0; 2]),
                Some(run) => match run.samples.get((position - run.start) as usize) {
                    Some(&sample) => return Ok(sample),
                    None => drop(self.runs.pop_front()),
                },
                None if self.has_ended => return Ok([0.0; 2]),
                None => self.decode_more()?,
            }
        }
    }

    /// Decodes the rest of the track, and drops its samples.
    pub fn skip_to_end(&mut self) -> Result<()> {
        while !self.has_ended {
            self.runs.clear();
            self.decode_more()?;
        }
        Ok(())
    }

    fn decode_more(&mut self) -> Result<()> {
        let Some(mut decoded) = self.next_frame().map_err(|error| decode_error(&self.path, error))? else {
            self.has_ended = true;
            return self.flush().map_err(|error| decode_error(&self.path, error));
        };
        // A WAV file often gives the number of its channels but no layout.
        let channels = decoded.channels();
        if channels == 1 || lacks_layout(&decoded) {
            decoded.set_channel_layout(ChannelLayout::default(channels.into()));
        }
        if lacks_layout(&decoded) {
            let error = Error::input(format!("the sound does not say which speakers its {channels} channels are for"));
            return Err(error.help("mix it down to stereo").in_file(&self.path));
        }
        self.is_stereo |= channels > 1;
        self.append(&decoded).map_err(|error| decode_error(&self.path, error))
    }

    fn is_bare(&self) -> bool {
        BARE_FORMATS.contains(&self.decoder.input().format().name())
    }

    /// Returns `None` at the end of the track. In a bare stream, the packets that the decoder refuses are skipped.
    fn next_frame(&mut self) -> Result<Option<frame::Audio>, ffmpeg::Error> {
        let mut decoded = frame::Audio::empty();
        loop {
            let mut packet_is_tag = None;
            let result = self.decoder.next_frame(&mut decoded, |packet| {
                let bytes = packet.data().unwrap_or_default();
                packet_is_tag = Some(TAG_SIGNATURES.iter().any(|signature| bytes.starts_with(signature)));
                true
            });
            match (result, packet_is_tag) {
                (Ok(has_frame), _) => return Ok(has_frame.then_some(decoded)),
                (Err(_), Some(true)) if self.is_bare() => {}
                (Err(_), Some(false)) if self.is_bare() => self.first_damage = self.first_damage.or(Some(self.end)),
                (Err(error), _) => return Err(error),
            }
        }
    }

    /// The position at which a frame starts.
    fn place(&mut self, decoded: &frame::Audio) -> i64 {
        let Some(ticks) = decoded.pts() else { return self.end };
        if self.is_bare() {
            return self.end;
        }
        let timestamp = seconds_to_samples(ticks as f64 * f64::from(self.decoder.stream().time_base()));
        let Some(previous) = self.last_timestamp.replace(timestamp) else { return timestamp };
        let step = timestamp - previous;
        if step < -MAX_JITTER || (step > MAX_GAP_IN_BROADCAST && self.decoder.clock_may_jump()) {
            self.clock_shift = self.end - timestamp;
        }
        let position = timestamp + self.clock_shift;
        if step > 0 && (position - self.end).abs() > MAX_JITTER { position } else { self.end }
    }

    fn append(&mut self, decoded: &frame::Audio) -> Result<(), ffmpeg::Error> {
        let position = self.place(decoded);
        self.start.get_or_insert(position);
        if position != self.end {
            self.flush()?;
            self.end = position;
        }
        match self.resample(decoded) {
            Err(ffmpeg::Error::InputChanged) => {
                self.flush()?;
                self.resample(decoded)
            }
            result => result,
        }
    }

    fn resample(&mut self, decoded: &frame::Audio) -> Result<(), ffmpeg::Error> {
        let resampler = match &mut self.resampler {
            Some(resampler) => resampler,
            None => self.resampler.insert(resampler_for(decoded)?),
        };
        let mut resampled = output_frame(resampler, decoded.samples());
        resampler.run(decoded, &mut resampled)?;
        self.push(&resampled);
        Ok(())
    }

    /// Takes the samples that the resampler still holds, and closes it.
    fn flush(&mut self) -> Result<(), ffmpeg::Error> {
        let Some(mut resampler) = self.resampler.take() else { return Ok(()) };
        let mut resampled = output_frame(&resampler, 0);
        resampler.flush(&mut resampled)?;
        self.push(&resampled);
        Ok(())
    }

    fn push(&mut self, resampled: &frame::Audio) {
        if resampled.samples() == 0 {
            return;
        }
        let channels = resampled.channel_layout().channels() as usize;
        let values = &resampled.data(0).as_chunks().0[..channels * resampled.samples()];
        let samples = values.chunks(channels).map(|sample| [sample[0], sample[channels - 1]].map(f32::from_ne_bytes));
        self.runs.push_back(Run { start: self.end, samples: samples.collect() });
        self.end += resampled.samples() as i64;
    }
}

fn lacks_layout(frame: &frame::Audio) -> bool {
    frame.channel_layout().is_empty() || frame.channel_layout().bits() == 0
}

/// Mono stays mono here, because swresample would make it 3 dB quieter in stereo.
fn resampler_for(decoded: &frame::Audio) -> Result<resampling::Context, ffmpeg::Error> {
    let layout = if decoded.channels() == 1 { ChannelLayout::MONO } else { ChannelLayout::STEREO };
    // Unless it is told to, swresample does not scale a floating-point downmix to keep it from clipping.
    let options = Dictionary::from_iter([("rematrix_maxval", "1")]);
    let from_layout = decoded.channel_layout();
    resampling::Context::get_with(
        decoded.format(),
        from_layout,
        decoded.rate(),
        SAMPLE_FORMAT,
        layout,
        SAMPLE_RATE,
        options,
    )
}

/// An empty frame with room for what the resampler makes of `count` samples.
fn output_frame(resampler: &resampling::Context, count: usize) -> frame::Audio {
    let input_rate = resampler.input().rate.max(1) as usize;
    let capacity = (count + RESAMPLER_MARGIN) * SAMPLE_RATE as usize / input_rate + RESAMPLER_MARGIN;
    frame::Audio::new(SAMPLE_FORMAT, capacity, resampler.output().channel_layout)
}
