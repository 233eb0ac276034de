//! Flattens an edit's tree into the clips that each frame shows, and the spans of time in which clips play.

use super::edit::{Content, Edit, Item};
use crate::base::diagnostic::{Result, ensure};
use crate::base::limits;
use crate::base::time::Rate;

/// A time that is this many seconds before a cut is on it. Sums of durations are rounded by far less.
const TIME_TOLERANCE: f64 = 1e-6;
/// A time that is this many frames before a frame is on it.
const FRAME_TOLERANCE: f64 = 1e-3;
/// A smaller share of a picture changes none of its 8-bit values.
const MIN_WEIGHT: f32 = 1e-3;

/// One clip's share of a frame.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub clip: usize,
    /// The frame on the clock of the clip's source range.
    pub source_frame: i64,
    /// The weights of a frame add up to 1 or less. The rest is black.
    pub weight: f32,
    /// Whether the frame lies beyond the clip's own ends, and shows only for a dissolve.
    pub is_overlap: bool,
}

/// A stretch of the timeline, in seconds, during which a clip plays.
#[derive(Clone, Debug)]
pub struct Span {
    pub clip: usize,
    pub start: f64,
    pub end: f64,
    /// The time in the clip's source at time 0 of the timeline.
    pub source_at_zero: f64,
    /// The speed is above 0.
    pub speed: f64,
    /// Each fade runs from the time at which the clip is silent to the time at which it is at full level.
    pub fades: Vec<[f64; 2]>,
}

impl Edit {
    /// Lists each frame's samples, from the top track down.
    pub fn frames(&self, rate: Rate) -> Result<Vec<Vec<Sample>>> {
        let count = limits::FRAMES.check((self.root.duration * rate.fps()).round() as u64)?;
        ensure!(count > 0, "the timeline is empty");
        let frame = |index: usize| {
            let moment = Moment { time: rate.seconds(index as f64), half_frame: rate.seconds(0.5), rate };
            let mut samples = Vec::new();
            self.root.sample(moment, 1.0, false, &mut samples);
            samples.shrink_to_fit();
            samples
        };
        Ok((0..count).map(frame).collect())
    }

    /// Lists the spans of the sound tracks, or those of the picture tracks. Frozen and reversed clips have none.
    pub fn spans(&self, wants_sound: bool) -> Vec<Span> {
        let whole =
            Span { clip: 0, start: 0.0, end: self.root.duration, source_at_zero: 0.0, speed: 1.0, fades: Vec::new() };
        let mut spans = Vec::new();
        self.root.add_spans(&whole, wants_sound, false, &mut spans);
        spans
    }
}

/// The start of a frame, on the clock of one track or stack.
#[derive(Clone, Copy)]
struct Moment {
    time: f64,
    /// The time from the frame's start to its middle, on the same clock.
    half_frame: f64,
    rate: Rate,
}

impl Item {
    /// The item's start and end, with its dissolves.
    fn reach(&self) -> [f64; 2] {
        let before = self.dissolve_in.map_or(0.0, |[before, _]| before);
        let after = self.dissolve_out.map_or(0.0, |[_, after]| after);
        [self.at - before, self.end() + after]
    }

    /// Each dissolve, from the time at which the item is hidden to the time at which it shows fully.
    fn fades(&self) -> impl Iterator<Item = [f64; 2]> {
        let fade_in = self.dissolve_in.map(|[before, after]| [self.at - before, self.at + after]);
        let fade_out = self.dissolve_out.map(|[before, after]| [self.end() + after, self.end() - before]);
        fade_in.into_iter().chain(fade_out)
    }

    /// Adds the item's samples with weights that add up to `weight` or less, and returns their sum.
    fn sample(&self, moment: Moment, weight: f32, is_overlap: bool, samples: &mut Vec<Sample>) -> f32 {
        let time = moment.time + TIME_TOLERANCE;
        let [start, end] = self.reach();
        // The middle of the frame decides the mix, so that every frame of a dissolve shows both sides.
        let share = |[hidden, shown]: [f64; 2]| (moment.time + moment.half_frame - hidden) / (shown - hidden);
        let weight = weight * self.fades().map(|fade| share(fade).clamp(0.0, 1.0)).product::<f64>() as f32;
        if !self.is_enabled || !(start..end).contains(&time) || weight < MIN_WEIGHT {
            return 0.0;
        }
        let is_overlap = is_overlap || !(self.at..self.end()).contains(&time);
        let played = (moment.time - self.at) * self.speed;
        let inner = Moment { time: self.source_start + played, half_frame: moment.half_frame * self.speed, ..moment };
        match &self.content {
            Content::Gap | Content::Track { is_sound: true, .. } => 0.0,
            Content::Clip(clip) => {
                let source_frame = self.source_frame(played, moment.rate);
                samples.push(Sample { clip: *clip, source_frame, weight, is_overlap });
                weight
            }
            Content::Track { items, .. } => {
                // Only the item under this time and its neighbours can show.
                let next = items.partition_point(|item| item.at <= inner.time + TIME_TOLERANCE);
                let near = &items[next.saturating_sub(2)..items.len().min(next + 1)];
                near.iter().map(|item| item.sample(inner, weight, is_overlap, samples)).sum()
            }
            Content::Stack(items) => {
                let mut uncovered = weight;
                for item in items.iter().rev() {
                    uncovered -= item.sample(inner, uncovered, is_overlap, samples);
                }
                weight - uncovered
            }
        }
    }

    /// `played` is the source's seconds since the item's start.
    fn source_frame(&self, played: f64, rate: Rate) -> i64 {
        let limit = f64::from(u32::MAX);
        self.first_source_frame(rate) + (played * rate.fps() + FRAME_TOLERANCE).floor().clamp(-limit, limit) as i64
    }

    /// The lowest and the highest frame of the source that the item shows, without its dissolves.
    pub fn source_frames(&self, rate: Rate) -> [i64; 2] {
        let last_start = rate.seconds(((self.duration * rate.fps()).round() - 1.0).max(0.0));
        let [first, last] = [0.0, last_start * self.speed].map(|played| self.source_frame(played, rate));
        [first.min(last), first.max(last)]
    }

    /// `outer` says when the item's track or stack plays, and how its clock runs.
    fn add_spans(&self, outer: &Span, wants_sound: bool, is_in_track: bool, spans: &mut Vec<Span>) {
        let on_timeline = |time: f64| (time - outer.source_at_zero) / outer.speed;
        let [start, end] = self.reach().map(on_timeline);
        let span = Span {
            clip: 0,
            start: start.max(outer.start),
            end: end.min(outer.end),
            source_at_zero: self.source_start + (outer.source_at_zero - self.at) * self.speed,
            speed: outer.speed * self.speed,
            fades: outer.fades.iter().copied().chain(self.fades().map(|fade| fade.map(on_timeline))).collect(),
        };
        if !self.is_enabled || span.speed <= 0.0 || span.end - span.start < TIME_TOLERANCE {
            return;
        }
        match &self.content {
            Content::Clip(clip) if is_in_track || !wants_sound => spans.push(Span { clip: *clip, ..span }),
            Content::Track { is_sound, items } if *is_sound == wants_sound => {
                items.iter().for_each(|item| item.add_spans(&span, wants_sound, true, spans));
            }
            Content::Stack(items) => {
                items.iter().for_each(|item| item.add_spans(&span, wants_sound, is_in_track, spans))
            }
            _ => {}
        }
    }
}
