//! Fits a clip's source range to the frames of what it shows. Editing systems count that range in several ways.

use super::source::Facts;
use crate::base::diagnostic::{Error, Result};
use crate::base::time::{FrameRange, Rate};
use crate::timeline::{Clip, Item};

/// Turns a frame of the clip's source range into one of the shot.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// The shot's frame for the source's frame 0.
    pub offset: i64,
    /// An image sequence may number its files in steps. A still has 0.
    step: i64,
    /// Whether the range fitted only when it was counted from the shot's first frame.
    pub is_guessed: bool,
}

impl Clock {
    pub const OWN_FRAMES: Self = Self { offset: 0, step: 1, is_guessed: false };

    /// `is_own_media` is false if the clip has been given another file than the edit names.
    pub fn fit(clip: &Clip, item: &Item, facts: &Facts, is_own_media: bool, rate: Rate) -> Result<Self> {
        if facts.is_still {
            return Ok(Self { offset: facts.frames.first.into(), step: 0, is_guessed: false });
        }
        let shifted = |offset: i64| Self { offset, ..Self::OWN_FRAMES };
        let available = clip.available.map(|range| range.map(|seconds| (seconds * rate.fps()).round() as i64));
        let media_start = available.map_or(0, |[start, _]| start);
        let mut clocks = Vec::new();
        match clip.file_numbers {
            Some([first, step]) if is_own_media => {
                let step = i64::from(step);
                clocks.push(Self { offset: i64::from(first) - media_start * step, step, is_guessed: false });
            }
            _ if is_own_media && available.is_some() => clocks.push(shifted(i64::from(facts.file_start) - media_start)),
            _ => {}
        }
        clocks.push(Self::OWN_FRAMES);
        clocks.extend(facts.timecode.map(|timecode| shifted(-timecode.since_midnight(0))));
        // Media that is as long as the shot with its handles starts with the first of them.
        let has_handles = available.is_some_and(|[_, length]| length == facts.frames.count() as i64);
        let starts = if has_handles { [facts.frames.first; 2] } else { [facts.cut.first, facts.frames.first] };
        clocks.extend(starts.map(|first| Self { is_guessed: true, ..shifted(i64::from(first) - media_start) }));

        let [first, last] = item.source_frames(rate);
        // A timeline that covers the whole of one of our movies includes its slate.
        let frames = i64::from(facts.file_start)..=i64::from(facts.frames.last);
        let fits = |clock: &Self| [first, last].iter().all(|&frame| frames.contains(&clock.frame(frame)));
        clocks.into_iter().find(fits).ok_or_else(|| {
            let FrameRange { first: from, last: to } = facts.frames;
            let message = format!("the clip `{}` uses frames {first}-{last}, but its shot has {from}-{to}", clip.name);
            Error::input(message).help("trim the clip, or give the shot more `shot.handles`")
        })
    }

    pub fn frame(self, source_frame: i64) -> i64 {
        self.offset.saturating_add(self.step.saturating_mul(source_frame))
    }

    /// Beyond its ends, a shot holds its first or its last frame.
    pub fn held_frame(self, source_frame: i64, facts: &Facts) -> i32 {
        self.frame(source_frame).clamp(facts.file_start.into(), facts.frames.last.into()) as i32
    }
}
