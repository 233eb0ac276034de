//! Lays an EDL's events out on tracks. The record timecodes decide where each one lies and how long it lasts.

use super::parse::{Edl, EventLine, marks_drop_frame};
use crate::base::diagnostic::{Error, Result, Warnings, ensure};
use crate::base::time::{Rate, Timecode};
use crate::timeline::edit::{Content, Edit, Item};
use crate::timeline::effects::UnreadEffects;

/// `M2` gives frames a second to one decimal, so 59.9 at 29.97 fps means double speed.
const MOTION_PRECISION: f64 = 0.1;
/// The speeds that such a figure is rounded to are multiples of this.
const ROUND_SPEED: f64 = 0.25;

/// An event's line, with its times in frames.
struct TimedLine<'a> {
    line: &'a EventLine,
    /// The index of the line's picture clip. Its sound clip is the next.
    clip: usize,
    source: [i64; 2],
    record: [i64; 2],
    speed: f64,
}

/// A track that is being filled.
struct OpenTrack<'a> {
    items: Vec<Item>,
    last: &'a TimedLine<'a>,
}

impl Edl {
    pub fn edit(&self, rate: Rate, warnings: &mut Warnings) -> Result<Edit> {
        let is_drop_frame = self.is_drop_frame();
        let mut effects = UnreadEffects::default();
        let mut lines = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            let timed = TimedLine::new(line, 2 * index, is_drop_frame, rate);
            let timed = timed.map_err(|error| error.at(format!("{}:{}", self.path.display(), line.line_number)))?;
            line.effects.iter().for_each(|effect| effects.add(effect, line.name()));
            let [source_length, record_length] = [timed.source, timed.record].map(|[from, to]| to - from);
            if line.motion.is_none() && !line.is_black() && source_length != record_length {
                effects.add("change of length without M2", line.name());
            }
            lines.push(timed);
        }
        effects.warn(warnings);
        lines.sort_by_key(|line| line.record[0]);

        let start = lines[0].record[0];
        let mut tracks = lay_out(lines.iter().filter(|timed| timed.line.has_picture()), false, start, rate);
        tracks.extend(lay_out(lines.iter().filter(|timed| timed.line.has_sound()), true, start, rate));
        let root = Item::stack(tracks);
        Ok(Edit {
            name: self.title.clone(),
            start: rate.seconds(start as f64),
            is_drop_frame,
            clips: self.clips(),
            root,
        })
    }
}

/// An event that overlaps an earlier one goes on a higher track. Pictures then cover each other, and sounds mix.
fn lay_out<'a>(lines: impl Iterator<Item = &'a TimedLine<'a>>, is_sound: bool, start: i64, rate: Rate) -> Vec<Item> {
    let seconds = |frames: i64| rate.seconds(frames as f64);
    let mut tracks: Vec<OpenTrack> = Vec::new();
    for timed in lines {
        let [record_in, record_out] = timed.record;
        let is_busy = |track: &OpenTrack| track.last.record[1] > record_in;
        let index = if is_sound {
            let is_free = |track: &OpenTrack| !is_busy(track) && track.last.line.channels == timed.line.channels;
            tracks.iter().position(is_free).unwrap_or(tracks.len())
        } else {
            tracks.iter().rposition(is_busy).map_or(0, |busy| busy + 1)
        };
        let end = tracks.get(index).map_or(start, |track| track.last.record[1]);
        if index == tracks.len() {
            tracks.push(OpenTrack { items: Vec::new(), last: timed });
        } else if timed.only_continues(tracks[index].last) {
            continue;
        }
        let track = &mut tracks[index];
        if record_in > end {
            track.items.push(Item::new(Content::Gap, 0.0, seconds(record_in - end)));
        }
        let content = Content::Clip(timed.clip + usize::from(is_sound));
        let mut item = Item::new(content, seconds(timed.source[0]), seconds(record_out - record_in));
        timed.line.name().clone_into(&mut item.name);
        item.speed = timed.speed;
        // A dissolve starts at the cut, so the outgoing source plays on under it.
        let dissolve = timed.line.dissolve.map(|frames| i64::from(frames).min(record_out - record_in));
        item.dissolve_in = dissolve.filter(|&frames| frames > 0).map(|frames| [0.0, seconds(frames)]);
        if let Some(previous) = track.items.last_mut() {
            previous.dissolve_out = item.dissolve_in;
        }
        track.items.push(item);
        track.last = timed;
    }
    tracks.into_iter().map(|track| Item::track(is_sound, track.items)).collect()
}

impl<'a> TimedLine<'a> {
    fn new(line: &'a EventLine, clip: usize, record_is_drop_frame: bool, rate: Rate) -> Result<Self> {
        let [source_in, source_out, record_in, record_out] = &line.timecodes;
        let source_frame = |text: &str| frame_of(text, line.source_is_drop_frame, rate);
        let mut source = [source_frame(source_in)?, source_frame(source_out)?];
        let record =
            [frame_of(record_in, record_is_drop_frame, rate)?, frame_of(record_out, record_is_drop_frame, rate)?];
        ensure!(record[0] <= record[1], "the event ends at {record_out}, before it starts at {record_in}");
        let mut speed = 1.0;
        if let Some((fps, entry)) = &line.motion {
            let round = (fps / rate.fps() / ROUND_SPEED).round() * ROUND_SPEED;
            speed = if (round * rate.fps() - fps).abs() <= MOTION_PRECISION { round } else { fps / rate.fps().round() };
            if let Some(entry) = entry
                && speed < 0.0
            {
                source[0] = source_frame(entry)?;
            }
        }
        Ok(Self { line, clip, source, record, speed })
    }

    /// Whether this is the line of no length with which a dissolve restates the source that is playing.
    fn only_continues(&self, previous: &Self) -> bool {
        let is_same_source = self.line.reel == previous.line.reel && self.source[0] == previous.source[1];
        self.record == [previous.record[1]; 2] && (is_same_source || self.line.name() == previous.line.name())
    }
}

/// The number of frames from midnight to a timecode. A plain number is such a count already.
fn frame_of(text: &str, is_drop_frame: bool, rate: Rate) -> Result<i64> {
    if let Ok(frames) = text.parse::<u32>() {
        return Ok(frames.into());
    }
    let separator = if is_drop_frame || marks_drop_frame(text) { ";" } else { ":" };
    let timecode = Timecode::starting(&text.replace([':', ';', '.', ','], separator), 0, rate);
    let explain =
        |error: Error| error.context(format!("`{text}`")).help("if the edit has another rate, set it with --fps");
    Ok(timecode.map_err(explain)?.since_midnight(0))
}
