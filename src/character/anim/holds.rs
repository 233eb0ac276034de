//! Holds (animating on twos, and the like), as a mapping from each frame to the frame whose pose it shows.

use crate::base::time::FrameRange;

/// The frames on which an actor takes a new pose. The shot's first frame is always among them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PoseFrames(Vec<i32>);

impl PoseFrames {
    pub fn new(shot: FrameRange, poses: impl IntoIterator<Item = i32>) -> Self {
        let mut poses: Vec<i32> = poses.into_iter().filter(|&frame| shot.contains(frame)).chain([shot.first]).collect();
        poses.sort_unstable();
        poses.dedup();
        Self(poses)
    }

    /// The frame whose pose `frame` shows.
    pub fn pose_frame(&self, frame: i32) -> i32 {
        self.0[self.0.partition_point(|&pose| pose <= frame).saturating_sub(1)]
    }

    /// The frames with a new pose after `frame`, with the nearest first.
    pub fn after(&self, frame: i32) -> impl Iterator<Item = i32> {
        self.0[self.0.partition_point(|&pose| pose <= frame)..].iter().copied()
    }

    /// The frames with a new pose before `frame`, with the nearest first.
    pub fn before(&self, frame: i32) -> impl Iterator<Item = i32> {
        self.0[..self.0.partition_point(|&pose| pose < frame)].iter().rev().copied()
    }

    pub fn as_slice(&self) -> &[i32] {
        &self.0
    }
}
