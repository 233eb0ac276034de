//! Time to poses: clips, keyed values and holds.

mod holds;
mod keyed;
mod playback;
mod pose;

pub use holds::PoseFrames;
pub use keyed::{Ease, Keyed, Keys};
pub use playback::{Play, Playback};
pub use pose::Pose;
