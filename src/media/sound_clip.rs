//! A movie's sound, as parts of sound files on one clock.

use std::path::PathBuf;

/// A part of a sound file. Its times are seconds on the clock of the mix.
#[derive(Clone, Debug, PartialEq)]
pub struct SoundClip {
    pub path: PathBuf,
    pub start: f64,
    pub end: f64,
    /// The time in the file that lines up with time 0 of the mix.
    pub source_at_zero: f64,
    /// The speed is above 0, and changes the pitch with it.
    pub speed: f64,
    /// Each fade is linear, from the time at which the clip is silent to the time at which it is at full level.
    pub fades: Vec<[f64; 2]>,
}

impl SoundClip {
    /// A whole file, which starts at time 0.
    pub fn whole(path: PathBuf) -> Self {
        Self { path, start: 0.0, end: f64::MAX, source_at_zero: 0.0, speed: 1.0, fades: Vec::new() }
    }
}
