//! Ranges and sets of frame numbers, and the text that render farms use for them.

use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::limits;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// Fewer evenly spaced frames than this are as short and easier to read as a plain list.
const MIN_STEPPED_FRAMES: usize = 4;

/// One or more consecutive frames, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRange {
    pub first: i32,
    pub last: i32,
}

impl FrameRange {
    pub fn new(first: i64, last: i64) -> Result<Self> {
        let max = i64::from(limits::FRAME_NUMBER);
        for frame in [first, last] {
            ensure!((-max..=max).contains(&frame), "frame {frame} is over the limit of ±{max}");
        }
        ensure!(first <= last, "the range {first}-{last} runs backwards");
        limits::FRAMES.check(last - first + 1)?;
        Ok(Self { first: first as i32, last: last as i32 })
    }

    pub fn count(self) -> usize {
        (self.last - self.first) as usize + 1
    }

    pub fn iter(self) -> RangeInclusive<i32> {
        self.first..=self.last
    }

    pub fn contains(self, frame: i32) -> bool {
        self.iter().contains(&frame)
    }

    /// Whether the two ranges have a frame in common.
    pub fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    pub fn middle(self) -> i32 {
        self.first + (self.last - self.first) / 2
    }

    /// Returns the range with `frames` more at each end.
    pub fn widened(self, frames: u32) -> Result<Self> {
        Self::new(i64::from(self.first) - i64::from(frames), i64::from(self.last) + i64::from(frames))
    }

    /// Returns a frame's index in an array that covers the range. A frame outside the range gets the nearer end's
    /// index.
    pub fn index(self, frame: i32) -> usize {
        (frame.clamp(self.first, self.last) - self.first) as usize
    }

    /// Returns up to `max` evenly spread frames, which include both ends.
    pub fn sample(self, max: usize) -> Vec<i32> {
        let count = self.count().min(max);
        (0..count).map(|step| self.first + (step * (self.count() - 1) / (count - 1).max(1)) as i32).collect()
    }
}

impl FromStr for FrameRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unreadable =
            || Error::input(format!("`{text}` is not a range of frames")).help("write it as \"1001-1048\"");
        // Word processors turn the hyphen into a dash.
        let plain = text.trim().replace(['–', '—', '−'], "-");
        // The first character is skipped, because it may be a minus sign.
        let dash = plain.char_indices().skip(1).find(|&(_, character)| character == '-');
        let (first, last) = dash.map_or((&*plain, &*plain), |(at, _)| (&plain[..at], &plain[at + 1..]));
        Self::new(first.trim().parse().map_err(|_| unreadable())?, last.trim().parse().map_err(|_| unreadable())?)
    }
}

impl fmt::Display for FrameRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.first == self.last { write!(f, "{}", self.first) } else { write!(f, "{}-{}", self.first, self.last) }
    }
}

/// One or more frames in rising order, without repeats.
///
/// It is parsed from a comma-separated list of frames and ranges. `1-10x2` and `1-10:2` take every second
/// frame, and `1-10y3` takes the frames that `1-10x3` leaves out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrameSet(Vec<i32>);

impl FrameSet {
    /// The frames, in rising order.
    pub fn as_slice(&self) -> &[i32] {
        &self.0
    }

    /// Splits the frames into `count` consecutive shards, and returns shard `index`, counted from 1.
    ///
    /// Returns `None` if there are too few frames for that shard to get one.
    pub(crate) fn shard(&self, index: usize, count: usize) -> Option<Self> {
        let end =
            |index: usize| (self.0.len() as u128 * index.min(count) as u128).div_ceil(count.max(1) as u128) as usize;
        Self::collect(self.0[end(index.saturating_sub(1))..end(index)].iter().copied())
    }

    /// Sorts frames into a set. Returns `None` if there are none.
    pub(crate) fn collect(frames: impl IntoIterator<Item = i32>) -> Option<Self> {
        let mut frames: Vec<i32> = frames.into_iter().collect();
        frames.sort_unstable();
        frames.dedup();
        (!frames.is_empty()).then_some(Self(frames))
    }

    pub(crate) fn contains(&self, frame: i32) -> bool {
        self.0.binary_search(&frame).is_ok()
    }

    /// Returns the range from the first frame to the last.
    pub(crate) fn span(&self) -> FrameRange {
        FrameRange { first: self.0[0], last: self.0[self.0.len() - 1] }
    }

    /// Returns up to `max` evenly spread frames, which include both ends.
    pub(crate) fn sample(&self, max: usize) -> Self {
        let indices = FrameRange { first: 0, last: self.0.len() as i32 - 1 }.sample(max.max(1));
        Self(indices.into_iter().map(|index| self.0[index as usize]).collect())
    }

    /// Formats the set as a list of ranges. Evenly spaced frames are written as a range, `separator` and the step.
    pub(crate) fn stepped(&self, separator: char) -> String {
        let mut items = Vec::new();
        let mut rest = &self.0[..];
        while let [first, after @ ..] = rest {
            let step = after.first().map_or(1, |second| second - first);
            let count = 1 + rest.windows(2).take_while(|pair| pair[1] - pair[0] == step).count();
            let count = if step == 1 || count >= MIN_STEPPED_FRAMES { count } else { 1 };
            let range = FrameRange { first: *first, last: rest[count - 1] };
            items.push(if step == 1 || count == 1 { range.to_string() } else { format!("{range}{separator}{step}") });
            rest = &rest[count..];
        }
        items.join(",")
    }

    /// Returns the runs of consecutive frames.
    pub(crate) fn runs(&self) -> impl Iterator<Item = FrameRange> {
        self.0.chunk_by(|a, b| a + 1 == *b).map(|run| FrameRange { first: run[0], last: run[run.len() - 1] })
    }
}

impl From<FrameRange> for FrameSet {
    fn from(range: FrameRange) -> Self {
        Self(range.iter().collect())
    }
}

impl FromStr for FrameSet {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut frames = Vec::new();
        let mut spanned = 0;
        for item in text.to_lowercase().split(',') {
            let (range, step) = item.split_once(['x', ':', 'y']).unwrap_or((item, "1"));
            let range: FrameRange =
                range.parse().map_err(|error: Error| error.help("write frames as 1001-1048, 1-10x2 or 2-4,10,12"))?;
            let step = step.trim().parse::<usize>().unwrap_or(0);
            ensure!(step > 0, "the step in `{item}` must be a whole number above 0");
            spanned += range.count();
            limits::FRAMES.check(spanned)?;
            let wants_steps = !item.contains('y');
            frames.extend(range.iter().filter(|&frame| range.index(frame).is_multiple_of(step) == wants_steps));
        }
        Self::collect(frames).ok_or_else(|| Error::input(format!("`{text}` holds no frames")))
    }
}

impl fmt::Display for FrameSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.stepped('x'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn farm_spellings_are_understood() {
        let cases: [(&str, &[i32]); 7] = [
            ("-3-1", &[-3, -2, -1, 0, 1]),
            ("-3--2", &[-3, -2]),
            ("2-4,10,12", &[2, 3, 4, 10, 12]),
            ("14-20:2", &[14, 16, 18, 20]),
            ("1-10x2", &[1, 3, 5, 7, 9]),
            ("1-10y3", &[2, 3, 5, 6, 8, 9]),
            (" 7, 3 - 4,7", &[3, 4, 7]),
        ];
        for (text, frames) in cases {
            let set: FrameSet = text.parse().unwrap();
            assert_eq!(set.as_slice(), frames);
            assert_eq!(set.to_string().parse::<FrameSet>().unwrap(), set);
        }
    }

    #[test]
    fn empty_backward_and_huge_sets_are_refused() {
        for text in [
            "",
            "-",
            "5-1",
            "1-10x0",
            "1-3y1",
            "1-2000000",
            "-9223372036854775808-0",
            "1,,2",
            "é-é",
            "1-900000,1-900000",
        ] {
            assert!(text.parse::<FrameSet>().is_err(), "{text}");
        }
    }
}
