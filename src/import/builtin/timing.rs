//! The key times of the built-in clips.

use crate::base::time::Rate;
use std::sync::Arc;

/// Built-in clips have this many keys in each frame, so that they stay smooth in slow motion.
pub const KEYS_PER_FRAME: usize = 5;
/// The frame rate of the built-in clips, which is `Rate::FILM`.
pub const FPS: f32 = 24.0;

/// Returns the key times of a clip that starts on frame 1 and lasts `frames` more.
pub fn key_times(frames: usize) -> Arc<[f64]> {
    (0..=frames * KEYS_PER_FRAME).map(|key| Rate::FILM.seconds(1.0 + key as f64 / KEYS_PER_FRAME as f64)).collect()
}
