//! SMPTE timecode.

use super::Rate;
use crate::base::diagnostic::{Error, Result, ensure};

/// Labels a shot's frames. Labels count whole frames, so at 23.976 they run a little slower than the clock.
#[derive(Clone, Copy, Debug)]
pub struct Timecode {
    /// The number of labels in a second.
    base: i64,
    /// The number of labels that drop-frame timecode skips at the start of each minute, except every tenth.
    dropped: i64,
    /// The number of frames from midnight to frame 0.
    offset: i64,
}

impl Timecode {
    /// Makes the timecode in which frame 0 is midnight.
    pub fn of_frame_numbers(rate: Rate) -> Self {
        Self { base: (rate.fps().round() as i64).max(1), dropped: 0, offset: 0 }
    }

    /// Makes the timecode in which `frame` has the label `text`. A `;` in the label means drop-frame.
    pub fn starting(text: &str, frame: i32, rate: Rate) -> Result<Self> {
        let fields: Option<Vec<i64>> =
            text.trim().split([':', ';']).map(|field| field.parse::<u16>().ok().map(i64::from)).collect();
        let Some(&[hours @ ..24, minutes @ ..60, seconds @ ..60, frames]) = fields.as_deref() else {
            return Err(Error::input(format!("`{text}` is not a timecode")).help("write it as \"01:00:00:00\""));
        };
        let base = Self::of_frame_numbers(rate).base;
        let is_drop_frame = text.contains(';');
        ensure!(frames < base, "at {rate} fps a timecode's frames run from 0 to {}", base - 1);
        ensure!(
            !is_drop_frame || rate.fraction().1 == 1001 && base % 30 == 0,
            "a `;` means drop-frame, which needs 29.97 or 59.94 fps"
        );
        // Two labels are dropped at 29.97 fps, and four at 59.94.
        let dropped = if is_drop_frame { base / 15 } else { 0 };
        ensure!(minutes % 10 == 0 || seconds > 0 || frames >= dropped, "drop-frame timecode skips `{text}`");
        let minutes = 60 * hours + minutes;
        let count = (60 * minutes + seconds) * base + frames - dropped * (minutes - minutes / 10);
        Ok(Self { base, dropped, offset: count - i64::from(frame) })
    }

    /// The number of frames from midnight to `frame`.
    pub fn since_midnight(self, frame: i32) -> i64 {
        self.offset + i64::from(frame)
    }

    /// Returns a frame's label. Labels wrap round at midnight.
    pub fn label(self, frame: i32) -> String {
        let Self { base, dropped, offset } = self;
        let frames_per_minute = 60 * base - dropped;
        let frames_per_ten_minutes = 600 * base - 9 * dropped;
        let frames_per_day = 144 * frames_per_ten_minutes;
        let since_midnight = (offset + i64::from(frame)).rem_euclid(frames_per_day);
        let dropping_minutes = 9 * (since_midnight / frames_per_ten_minutes)
            + (since_midnight % frames_per_ten_minutes - dropped).max(0) / frames_per_minute;
        let count = since_midnight + dropped * dropping_minutes;
        let seconds = count / base;
        let mark = if dropped > 0 { ';' } else { ':' };
        let width = if base > 100 { 3 } else { 2 };
        format!("{:02}:{:02}:{:02}{mark}{:0width$}", seconds / 3600, seconds / 60 % 60, seconds % 60, count % base)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn starting(text: &str, rate: &str) -> Result<Timecode> {
        Timecode::starting(text, 0, rate.parse().unwrap())
    }

    #[test]
    fn labels_count_whole_frames_and_wrap_at_midnight() {
        let film = Timecode::of_frame_numbers(Rate::FILM);
        assert_eq!([1001, -1].map(|frame| film.label(frame)), ["00:00:41:17", "23:59:59:23"]);
        assert_eq!(starting("01:00:00:00", "23.976").unwrap().label(1440), "01:01:00:00");
        assert_eq!(starting("01:00:00:00", "25").unwrap().label(-1), "00:59:59:24");
        assert_eq!(starting("01:00:00:00", "120").unwrap().label(91), "01:00:00:091");
    }

    #[test]
    fn drop_frame_skips_two_labels_in_nine_minutes_of_ten() {
        let timecode = starting("00:00:00;00", "29.97").unwrap();
        let labels = [1799, 1800, 17982, 107_892].map(|frame| timecode.label(frame));
        assert_eq!(labels, ["00:00:59;29", "00:01:00;02", "00:10:00;00", "01:00:00;00"]);
        assert_eq!(starting("10:21:00;02", "29.97").unwrap().label(-1), "10:20:59;29");
        for (text, rate) in [("00:01:00;00", "29.97"), ("00:00:00;00", "24"), ("00:00:00:24", "24"), ("1:2:3", "24")] {
            assert!(starting(text, rate).is_err(), "{text}");
        }
    }
}
