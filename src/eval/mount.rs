//! The two halves of an attachment: the place on the carrier that is ridden, and the offset from that place.

use crate::base::math::rotation_of;
use crate::character::anim::Pose;
use crate::model::Model;
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

/// A position and axes that move with a carrier. It has no scale, so what rides it keeps its own size.
#[derive(Clone, Debug)]
pub struct Mount {
    /// The nodes whose mean it follows, each with the rotation from the mount's axes to the node's. With none, it is
    /// the carrier's origin.
    nodes: Vec<(usize, Quat)>,
}

impl Mount {
    /// The mount on one of a model's nodes, or with `None` on the whole model.
    pub fn new(model: &Model, node: Option<usize>) -> Self {
        let skeleton = &model.skeleton;
        let is_joint = node.map_or(skeleton.joints().next().is_some(), |node| skeleton.nodes()[node].is_joint);
        // A cache moves its points and leaves its node behind, so its patches are followed.
        let patches = (model.own_node_count()..skeleton.nodes().len())
            .filter(|&patch| !is_joint && node.is_none_or(|node| skeleton.is_within(patch, node)));
        let mut nodes: Vec<usize> = patches.collect();
        if nodes.is_empty() {
            if let Some(node) = node {
                // The node's axes are turned to Y up, as the world's are. Two files with Z up then fit as they were made.
                return Self { nodes: vec![(node, model.basis.upright.inverse())] };
            }
            if !is_joint {
                nodes.extend(node_above_all_meshes(model));
            }
        }
        let rest = Pose::rest(model).model_from_nodes(model);
        Self { nodes: nodes.into_iter().map(|node| (node, axes_of(&rest[node]).inverse())).collect() }
    }

    pub fn in_world(&self, world_from_model: &Affine3A, model_from_nodes: &[Affine3A]) -> Affine3A {
        if self.nodes.is_empty() {
            return Affine3A::from_rotation_translation(axes_of(world_from_model), world_from_model.translation.into());
        }
        let mut axes = Mat3A::ZERO;
        let mut position = Vec3A::ZERO;
        for &(node, node_from_mount) in &self.nodes {
            let world_from_node = *world_from_model * model_from_nodes[node];
            axes += Mat3A::from_quat(axes_of(&world_from_node) * node_from_mount);
            position += world_from_node.translation;
        }
        Affine3A::from_rotation_translation(rotation_of(&axes), (position / self.nodes.len() as f32).into())
    }
}

/// The lowest node that all of a model's meshes hang from.
fn node_above_all_meshes(model: &Model) -> Option<usize> {
    let first = model.parts.first()?.node;
    let mut upwards = [first].into_iter().chain(model.skeleton.ancestors(first));
    upwards.find(|&top| model.parts.iter().all(|part| model.skeleton.is_within(part.node, top)))
}

/// A transform's rotation. A mirror is taken as one from left to right, so that up stays up.
fn axes_of(transform: &Affine3A) -> Quat {
    let mut matrix = transform.matrix3;
    matrix.x_axis *= matrix.determinant().signum();
    rotation_of(&matrix)
}

/// What a hand-over adds to an actor's keyed position and rotation, so that the actor does not jump. Later changes of
/// the keys still count, in the new carrier's axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Grip {
    pub translation: Vec3,
    rotation: Quat,
}

impl Grip {
    /// The grip that turns the keyed position and rotation into `wanted`.
    pub fn between((position, rotation): (Vec3, Quat), wanted: &Affine3A) -> Self {
        let translation = Vec3::from(wanted.translation) - position;
        Self { translation, rotation: rotation.inverse() * rotation_of(&wanted.matrix3) }
    }

    /// The actor's offset from its mount, for a keyed position and rotation.
    pub fn apply(self, (position, rotation): (Vec3, Quat)) -> Affine3A {
        Affine3A::from_rotation_translation(rotation * self.rotation, position + self.translation)
    }
}
