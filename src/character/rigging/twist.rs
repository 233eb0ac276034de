//! Twist joints: a bone's twist is shared out in even steps along it, and its bend is left alone.
//!
//! A forearm is twisted by the hand at its far end, and an upper arm by its own joint at the near end.
//! Both are handled: the joint at share u of the way turns by u × (the child's twist) − (1 − u) × (the bone's own).

use super::Bones;
use crate::base::math::{Transform, inverse_or_identity, rotation_of};
use crate::character::anim::{Humanoid, Pose};
use crate::model::{Influence, Model, Node, Skeleton};
use glam::{Affine3A, Quat, Vec3};
use std::sync::Arc;

#[derive(Debug)]
pub struct Twist {
    pub bone: usize,
    /// The joint above and the joint at the far end, each with its rest turn in the bone's space.
    parent: Option<(usize, Quat)>,
    child: (usize, Quat),
    /// To the far end, in the bone's space.
    span: Vec3,
    /// How far along each inserted joint is. Under a parent, one more sits at 0 to undo the bone's own twist there.
    shares: Vec<f32>,
}

/// A humanoid's upper and lower arms and legs; on another rig, every bone that has one joint at its end.
pub fn default_twist_bones(model: &Model) -> Vec<usize> {
    let skeleton = &model.skeleton;
    let has_one_child =
        |&joint: &usize| skeleton.joints().filter(|&other| skeleton.parent_joint(other) == Some(joint)).count() == 1;
    match Humanoid::recognise(skeleton) {
        Some(human) => human.arms.iter().chain(&human.legs).flat_map(|limb| [limb.chain[0], limb.chain[1]]).collect(),
        None => skeleton.joints().filter(has_one_child).take(64).collect(),
    }
}

fn turn_in(bone: usize, other: usize, model_from_nodes: &[Affine3A]) -> Quat {
    rotation_of(&(inverse_or_identity(&model_from_nodes[bone]).matrix3 * model_from_nodes[other].matrix3))
}

impl Twist {
    /// Appends the joints and spreads the weights. `None` for a joint with no bone.
    pub fn insert(model: &mut Model, bone: usize, count: u32) -> Option<Self> {
        let rest = Pose::rest(model).model_from_nodes(model);
        let child = Bones::far_end(&model.skeleton, &rest, bone)?;
        let parent = model.skeleton.parent_joint(bone);
        let twist = Self {
            bone,
            parent: parent.map(|parent| (parent, turn_in(bone, parent, &rest))),
            child: (child, turn_in(bone, child, &rest)),
            span: inverse_or_identity(&rest[bone]).transform_point3(rest[child].translation.into()),
            shares: (u32::from(parent.is_none())..=count).map(|step| step as f32 / (count + 1) as f32).collect(),
        };
        let mut nodes = model.skeleton.nodes().to_vec();
        let (first_node, name) = (nodes.len(), nodes[bone].name.clone());
        let numbered = twist.shares.iter().zip(u32::from(parent.is_none())..);
        nodes.extend(numbered.map(|(&share, number)| {
            Node::joint(format!("{name}_twist_{number}"), Some(bone), Transform::from_translation(twist.span * share))
        }));
        model.skeleton = Skeleton::from_ordered(nodes);
        twist.spread_weights(model, first_node, count);
        Some(twist)
    }

    fn spread_weights(&self, model: &mut Model, first_node: usize, count: u32) {
        // For each part: the bone's slot in its skin, the child's, and that of the first new joint.
        let mut slots = Vec::new();
        for part in &mut model.parts {
            let slot_of = |node: usize| {
                part.skin.as_ref()?.joints.iter().position(|&joint| joint == node).map(|slot| slot as u32)
            };
            let (own, child) = (slot_of(self.bone), slot_of(self.child.0));
            slots.push(own.zip(part.skin.as_mut()).map(|(own, skin)| {
                let (skin, mesh) = (Arc::make_mut(skin), part.mesh.vertices.clone());
                let (first, bind) = (skin.joints.len() as u32, skin.joint_from_mesh[own as usize]);
                skin.joints.extend(first_node..first_node + self.shares.len());
                skin.joint_from_mesh
                    .extend(self.shares.iter().map(|&share| Affine3A::from_translation(-self.span * share) * bind));
                (own, child, first, bind, mesh)
            }));
        }
        super::reweigh(model, |part, vertex, influences| {
            let (own, child, first, bind, mesh) = slots[part].as_ref()?;
            let weight_of = |slot: Option<u32>| {
                influences.iter().find(|influence| Some(influence.joint) == slot).map(|influence| influence.weight)
            };
            let (own_weight, child_weight) = (weight_of(Some(*own))?, weight_of(*child).unwrap_or(0.0));
            let total = own_weight + child_weight;
            let along = (bind.transform_point3(mesh.positions[vertex]).dot(self.span) / self.span.length_squared())
                .max(child_weight / total);
            let step = along.clamp(0.0, 1.0) * (count + 1) as f32;
            let hat = |knot: u32| total * (1.0 - (step - knot as f32).abs()).max(0.0);
            // The child never gains weight, or its bend would reach farther up the bone.
            let kept = child_weight.min(hat(count + 1));
            let slot = |knot: u32| {
                if self.parent.is_some() { first + knot } else { knot.checked_sub(1).map_or(*own, |past| first + past) }
            };
            let spread = (0..=count).map(|knot| Influence {
                joint: slot(knot),
                weight: hat(knot) + if knot == count { hat(count + 1) - kept } else { 0.0 },
            });
            let others = influences
                .iter()
                .copied()
                .filter(|influence| influence.joint != *own && Some(influence.joint) != *child);
            Some(others.chain(spread).chain(child.map(|joint| Influence { joint, weight: kept })).collect())
        });
    }

    pub fn count(&self) -> usize {
        self.shares.len()
    }

    /// The inserted joints' transforms under the bone.
    pub fn locals(&self, model_from_nodes: &[Affine3A]) -> Vec<Transform> {
        let axis = self.span.normalize();
        // The twist of a swing-twist decomposition, from -180 to 180 degrees.
        let twist_of = |(other, rest): (usize, Quat)| {
            let change = turn_in(self.bone, other, model_from_nodes) * rest.inverse();
            2.0 * (change.xyz().dot(axis) * change.w.signum()).atan2(change.w.abs())
        };
        let (near, far) = (self.parent.map_or(0.0, twist_of), twist_of(self.child));
        let local = |&share: &f32| Transform {
            rotation: Quat::from_axis_angle(axis, near + (far - near) * share),
            ..Transform::from_translation(self.span * share)
        };
        self.shares.iter().map(local).collect()
    }
}
