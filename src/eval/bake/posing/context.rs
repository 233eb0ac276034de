//! What the solve of one actor reads from the rest of the shot.

use crate::base::math::rotation_of;
use crate::base::time::FrameRange;
use crate::character::anim::Pose;
use crate::eval::bake::masses::MassCache;
use crate::eval::motion::{Motion, Posed};
use crate::model::Model;
use crate::scene::{Plan, Point};
use glam::{Quat, Vec3};

pub struct SolveContext<'a> {
    pub plan: &'a Plan,
    /// All actors. Those that this one reaches for have been solved.
    pub motions: &'a [Motion],
    pub mass_cache: &'a MassCache,
    /// The frames to solve.
    pub frames: FrameRange,
}

impl SolveContext<'_> {
    /// Where a target is on a frame, in the world.
    pub fn point(&self, point: &Point, frame: i32) -> Vec3 {
        match point {
            Point::Keyed(keyed) => keyed.at(frame),
            Point::Of(anchor, offset) => {
                let motion = &self.motions[anchor.actor];
                point_on(motion, &motion.posed(frame.into()), anchor.node, *offset)
            }
        }
    }
}

/// The point in the world at an offset from one of an actor's nodes, or with `None` from its origin.
pub fn point_on(motion: &Motion, posed: &Posed, node: Option<usize>, offset: Vec3) -> Vec3 {
    let Some(node) = node else {
        // The origin of an attached prim is the point by which it is held.
        let pivot = motion.actor.attachment.as_ref().map(|attachment| attachment.pivot_from_model.inverse());
        let placement = posed.world_from_model * pivot.unwrap_or_default();
        return Vec3::from(placement.translation) + rotation_of(&placement.matrix3) * offset;
    };
    // The offset is given in the model's axes at rest, and rotates with the joint from there.
    let rotation = rotation_of(&posed.world_from_node(node).matrix3);
    posed.node_position(node) + rotation * rest_rotation(&motion.actor.model, node).inverse() * offset
}

/// A node's rotation in model space, in the rest pose.
pub fn rest_rotation(model: &Model, node: usize) -> Quat {
    rotation_of(&Pose::rest(model).model_from_nodes(model)[node].matrix3)
}
