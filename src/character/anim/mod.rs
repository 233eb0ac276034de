//! Time to poses: clips, keyed values and holds.

mod holds;
mod humanoid;
mod keyed;
mod keyed_pose;
mod playback;
mod pose;
mod pose_track;
mod retarget;

pub use holds::PoseFrames;
pub use humanoid::{Humanoid, Limb, foot_alignment};
pub use keyed::{Ease, Keyed, Keys};
pub use keyed_pose::{JointKeys, KeyedPose};
pub use playback::{Play, Playback};
pub use pose::Pose;
pub use pose_track::PoseTrack;
pub use retarget::retarget;
