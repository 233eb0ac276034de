//! Where an actor's poses fall, and how a held pose is dragged with the camera.

use super::Shot;
use crate::anim::PoseFrames;
use crate::scene::{Actor, Holds, Plan, Stick};
use glam::Affine3A;

/// A cut starts a new pose, so that no pose is dragged from one camera to another.
pub fn bake(plan: &Plan, actor: &Actor) -> PoseFrames {
    PoseFrames::new(plan.frames, plan.frames.iter().step_by(actor.holds.on).chain(plan.cuts.iter().map(|cut| cut.0)))
}

/// The move that keeps a held pose in its place on screen; `None` where it stays in the world.
pub fn drag(shot: &Shot, holds: &Holds, pose_frame: i32, frame: i32) -> Option<Affine3A> {
    let sticks_here = holds.stick_frames.as_ref().is_none_or(|frames| frames.contains(frame));
    let [then, now] = [pose_frame, frame].map(|frame| shot.cameras.view(&shot.plan, frame));
    (holds.stick == Stick::Camera && sticks_here && then != now)
        .then(|| now.world_from_camera * then.camera_from_world())
}
