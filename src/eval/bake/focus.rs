//! The part of an actor that a close-up shows.

use crate::base::math::Aabb;
use crate::character::deform::{Hull, HullGroup};
use crate::eval::motion::{Motion, Posed};
use glam::Vec3;

/// A close-up also shows this share of the actor's size around its joint: the neck under a head, or the hand at a finger.
const SURROUNDINGS: f32 = 0.06;

pub struct Focus<'a> {
    motion: &'a Motion,
    node: usize,
    /// The meshes that the node and its children move.
    hull: Hull,
    /// The actor's longest side or its height, in metres.
    pub actor_size: f32,
}

impl<'a> Focus<'a> {
    /// `node` is a joint, or else a mesh or a group of meshes. The actor is measured at its scale on `frame`.
    pub fn new(motion: &'a Motion, node: usize, frame: i32) -> Self {
        let skeleton = &motion.actor.model.skeleton;
        // A skinned mesh is not moved by the joint that it is parented to.
        let is_joint = skeleton.nodes()[node].is_joint;
        let is_inside = |group: &&HullGroup| {
            skeleton.is_within(group.node, node) || (!is_joint && skeleton.is_within(group.shown_with, node))
        };
        let hull = Hull { groups: motion.hull.groups.iter().filter(is_inside).cloned().collect() };
        Self { motion, node, hull, actor_size: motion.size(frame) }
    }

    /// The points that must be in the picture, in the world.
    pub fn points(&self, posed: &Posed) -> Vec<Vec3> {
        let mut points: Vec<Vec3> = self.hull.points(&posed.world_from_nodes(), &posed.shown).collect();
        // The origin of a mesh may be far from it.
        if points.is_empty() || self.motion.actor.model.skeleton.nodes()[self.node].is_joint {
            let joint = posed.node_position(self.node);
            let offsets = Vec3::AXES.map(|axis| axis * SURROUNDINGS * self.actor_size);
            points.extend(offsets.into_iter().flat_map(|offset| [joint - offset, joint + offset]));
        }
        points
    }

    pub fn center(&self, posed: &Posed) -> Vec3 {
        Aabb::of(self.points(posed)).center()
    }
}
