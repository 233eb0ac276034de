//! Chooses the sound tracks of a file, and mixes them to mono or stereo.
//!
//! Positions and counts are in samples per channel. Position 0 is a movie's first picture, or a sound file's first
//! sample.

use super::decode::open_input;
use super::samples::{SAMPLE_RATE, SampleStream, Stereo, seconds_to_samples};
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings};
use ffmpeg::ffi::{self, AVChannel};
use ffmpeg::format::context::Input;
use ffmpeg::format::stream::{Disposition, Stream};
use ffmpeg::media;
use ffmpeg_next as ffmpeg;
use std::f32::consts::FRAC_1_SQRT_2 as HALF_POWER;
use std::path::Path;

/// How much of each speaker goes to the left and to the right, as in the downmix of ITU-R BS.775.
const SPEAKERS: [(AVChannel, Stereo); 8] = [
    (AVChannel::AV_CHAN_FRONT_LEFT, [1.0, 0.0]),
    (AVChannel::AV_CHAN_FRONT_RIGHT, [0.0, 1.0]),
    (AVChannel::AV_CHAN_FRONT_CENTER, [HALF_POWER; 2]),
    (AVChannel::AV_CHAN_LOW_FREQUENCY, [0.0; 2]),
    (AVChannel::AV_CHAN_BACK_LEFT, [HALF_POWER, 0.0]),
    (AVChannel::AV_CHAN_BACK_RIGHT, [0.0, HALF_POWER]),
    (AVChannel::AV_CHAN_SIDE_LEFT, [HALF_POWER, 0.0]),
    (AVChannel::AV_CHAN_SIDE_RIGHT, [0.0, HALF_POWER]),
];

/// A stream of the file, and its share of the left and of the right channel.
struct Track {
    index: usize,
    gains: Stereo,
}

pub struct SoundReader {
    streams: Vec<(SampleStream, Stereo)>,
    /// Where position 0 lies on the file's own clock.
    origin: i64,
}

/// Decodes the whole file, so that a damaged one is reported before any frame is rendered.
pub fn check_sound(path: &Path, warnings: &mut Warnings) -> Result<()> {
    let input = open_input(path)?;
    let tracks = choose_tracks(&input);
    let (streams, origin) = open_tracks(path, &input, &tracks)?;
    for (mut stream, _) in streams {
        stream.skip_to_end()?;
        if let Some(position) = stream.first_damage {
            let seconds = (position - origin) as f64 / f64::from(SAMPLE_RATE);
            let message = format!("data that is not sound is skipped, first at {seconds:.2} s");
            warnings.push(
                Warning::new(WarningKind::SkippedSound, message)
                    .help("if the file is damaged, what follows plays early")
                    .at(path.display()),
            );
        }
    }
    let all: Vec<usize> = streams_of(&input, media::Type::Audio).map(|stream| stream.index()).collect();
    if tracks.len() < all.len() {
        let numbers = tracks.iter().map(|track| (all.partition_point(|&index| index < track.index) + 1).to_string());
        let used = numbers.collect::<Vec<_>>().join(", ");
        let subject = if tracks.len() == 1 { format!("track {used} is") } else { format!("tracks {used} are") };
        let warning = Warning::new(
            WarningKind::SkippedSound,
            format!("the file has {} sound tracks, and only {subject} used", all.len()),
        );
        warnings.push(warning.help("mix the tracks that you want into one").at(path.display()));
    }
    Ok(())
}

impl SoundReader {
    pub fn open(path: &Path) -> Result<Self> {
        let input = open_input(path)?;
        let tracks = choose_tracks(&input);
        let (streams, origin) = open_tracks(path, &input, &tracks)?;
        Ok(Self { streams, origin })
    }

    /// A track may start in mono and go on in stereo, so a mono one is decoded to its end.
    pub fn scan_for_stereo(mut self) -> Result<bool> {
        let [(stream, _)] = &mut self.streams[..] else { return Ok(true) };
        if !stream.is_stereo {
            stream.skip_to_end()?;
        }
        Ok(stream.is_stereo)
    }

    /// Positions outside the sound are silent. Ask for them in rising order.
    pub fn sample_at(&mut self, position: i64) -> Result<Stereo> {
        let mut mix = [0.0; 2];
        for (stream, gains) in &mut self.streams {
            let [left, right] = stream.sample_at(self.origin + position)?;
            mix[0] += gains[0] * left;
            mix[1] += gains[1] * right;
        }
        Ok(mix)
    }
}

fn streams_of(input: &Input, kind: media::Type) -> impl Iterator<Item = Stream<'_>> {
    input.streams().filter(move |stream| stream.parameters().medium() == kind)
}

/// Chooses the track that a player would. If that holds one speaker, the other speakers' tracks come with it, as
/// editing programs write them.
fn choose_tracks(input: &Input) -> Vec<Track> {
    let Some(best) = input.streams().best(media::Type::Audio).map(|stream| stream.index()) else { return Vec::new() };
    let mut tracks = Vec::new();
    for (speaker, gains) in SPEAKERS {
        let stream = streams_of(input, media::Type::Audio).find(|stream| holds_only(stream, speaker));
        tracks.extend(stream.map(|stream| Track { index: stream.index(), gains }));
    }
    let has_left_and_right = SPEAKERS[..2].iter().all(|(_, gains)| tracks.iter().any(|track| track.gains == *gains));
    if !has_left_and_right || tracks.iter().all(|track| track.index != best) {
        return vec![Track { index: best, gains: [1.0; 2] }];
    }
    // The mix is scaled so that it cannot clip.
    let [left, right] = [0, 1].map(|side| tracks.iter().map(|track| track.gains[side]).sum::<f32>());
    for track in &mut tracks {
        track.gains = track.gains.map(|gain| gain / left.max(right));
    }
    tracks
}

fn holds_only(stream: &Stream, speaker: AVChannel) -> bool {
    // SAFETY: the stream owns its parameters, and outlives this block.
    unsafe {
        let layout = &(*(*stream.as_ptr()).codecpar).ch_layout;
        layout.nb_channels == 1 && ffi::av_channel_layout_index_from_channel(layout, speaker) == 0
    }
}

/// Returns at least one stream with its gains, and where position 0 lies on the file's clock.
fn open_tracks(path: &Path, input: &Input, tracks: &[Track]) -> Result<(Vec<(SampleStream, Stereo)>, i64)> {
    let mut streams = Vec::new();
    for track in tracks {
        streams.push((SampleStream::open(path, track.index)?, track.gains));
    }
    let first_sample = streams.iter().filter_map(|(stream, _)| stream.start).min();
    let first_sample = first_sample.ok_or_else(|| Error::input("the file holds no sound").in_file(path))?;
    Ok((streams, first_picture(input).unwrap_or(first_sample)))
}

/// The position of a movie's first picture on the file's clock. An album's cover does not count.
fn first_picture(input: &Input) -> Option<i64> {
    let video = input.streams().best(media::Type::Video)?;
    if video.disposition().contains(Disposition::ATTACHED_PIC) || video.start_time() == ffi::AV_NOPTS_VALUE {
        return None;
    }
    Some(seconds_to_samples(video.start_time() as f64 * f64::from(video.time_base())))
}
