//! What a solver made of some joints, frame by frame.

use super::Pose;
use crate::base::math::Transform;
use crate::base::time::FrameRange;

#[derive(Clone, Debug)]
pub struct PoseTrack {
    frames: FrameRange,
    nodes: Vec<usize>,
    /// Frame by frame, and within a frame as `nodes`.
    locals: Vec<Transform>,
}

impl PoseTrack {
    /// It is whole once every frame has been pushed.
    pub fn new(frames: FrameRange, nodes: Vec<usize>) -> Self {
        Self { locals: Vec::with_capacity(frames.count() * nodes.len()), frames, nodes }
    }

    pub fn push(&mut self, pose: &Pose) {
        self.locals.extend(self.nodes.iter().map(|&node| pose.locals[node]));
    }

    /// Outside its frames it holds still.
    pub fn apply(&self, pose: &mut Pose, frame: f64) {
        let [from, to] = [frame.floor(), frame.ceil()]
            .map(|frame| &self.locals[self.frames.index(frame as i32) * self.nodes.len()..]);
        let share = (frame - frame.floor()) as f32;
        for (&node, (from, to)) in self.nodes.iter().zip(from.iter().zip(to)) {
            pose.locals[node] = if share == 0.0 { *from } else { from.lerp(*to, share) };
        }
    }
}
