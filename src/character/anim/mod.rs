//! Turns a time into a pose.
//!
//! `playback` places clips on the shot's timeline, with loops, cross-fades and root motion. `keyed` and `keyed_pose`
//! add the values that a scene keys by frame, and `holds` steps the result. `humanoid` recognises a human skeleton by
//! its names, which lets `retarget` play a clip from one rig on another.

mod bone_names;
mod holds;
mod humanoid;
mod keyed;
mod keyed_pose;
mod left_out;
mod playback;
mod pose;
mod pose_track;
mod retarget;
mod root_motion;

pub use bone_names::{has_word, side_of_name};
pub use holds::PoseFrames;
pub use humanoid::{Humanoid, Limb, find_head, foot_alignment};
pub use keyed::{Ease, Keyed, Keys};
pub use keyed_pose::{JointKeys, KeyedPose};
pub use left_out::left_out;
pub use playback::{Play, Playback};
pub use pose::Pose;
pub use pose_track::PoseTrack;
pub use retarget::{Characters, add_scale_helpers, retarget};
