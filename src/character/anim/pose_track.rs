//! A solver's baked result: the local transforms of some joints on every frame.

use super::pose::Pose;
use crate::base::math::Transform;
use crate::base::time::FrameRange;

#[derive(Clone, Debug)]
pub struct PoseTrack {
    frames: FrameRange,
    nodes: Vec<usize>,
    /// The transforms are stored frame by frame. Within a frame they are in the order of `nodes`.
    locals: Vec<Transform>,
}

impl PoseTrack {
    /// Makes an empty track. A pose must be pushed for every frame before the track is applied.
    pub fn new(frames: FrameRange, nodes: Vec<usize>) -> Self {
        Self { locals: Vec::with_capacity(frames.count() * nodes.len()), frames, nodes }
    }

    pub fn push(&mut self, pose: &Pose) {
        self.locals.extend(self.nodes.iter().map(|&node| pose.locals[node]));
    }

    /// Overwrites the track's joints in `pose`. Outside the track's range, its first or last frame is held.
    pub fn apply(&self, pose: &mut Pose, frame: f64) {
        let [from, to] = [frame.floor(), frame.ceil()]
            .map(|frame| &self.locals[self.frames.index(frame as i32) * self.nodes.len()..]);
        let share = (frame - frame.floor()) as f32;
        for (&node, (from, to)) in self.nodes.iter().zip(from.iter().zip(to)) {
            pose.locals[node] = if share == 0.0 { *from } else { from.lerp(*to, share) };
        }
    }
}
