//! Twist joints (roll bones): a bone's twist is spread in even steps along it, and its bend is left alone.
//!
//! A forearm is twisted by the hand at its far end, and an upper arm by its own joint at its near end. One formula
//! covers both: the twist joint at share u of the bone's length rotates by u × (the child's twist) − (1 − u) × (the
//! bone's own).

use super::bones::Bones;
use super::weights::edit_weights;
use crate::base::math::{Transform, inverse_or_identity, rotation_of};
use crate::character::anim::{Humanoid, Pose};
use crate::model::{Influence, Model, Node, Part, Skeleton, Vertices};
use glam::{Affine3A, Quat, Vec3};
use std::sync::Arc;

/// Each twisted bone rewrites all weights once, so a large rig that is not a humanoid gets only this many by default.
const MAX_DEFAULT_BONES: usize = 64;

/// The twist joints along one bone.
#[derive(Clone, Debug)]
pub struct TwistJoints {
    /// The joint at which the bone starts.
    pub bone: usize,
    parent: Option<TwistDriver>,
    /// The joint at the bone's far end.
    child: TwistDriver,
    /// The vector to the far end, in the bone's space.
    span: Vec3,
    /// How far along the bone each twist joint is, from 0 to 1. If the bone has a parent, an extra joint sits at 0 and
    /// undoes the bone's own twist there.
    shares: Vec<f32>,
}

/// A joint whose twist against the bone drives the twist joints.
#[derive(Clone, Copy, Debug)]
struct TwistDriver {
    joint: usize,
    /// The joint's rotation at rest, in the bone's space.
    rest: Quat,
}

/// What one part's skin knows of a twisted bone. A slot is an index into the skin's joints.
struct TwistBinding {
    bone_slot: u32,
    child_slot: Option<u32>,
    first_twist_slot: u32,
    bone_from_mesh: Affine3A,
    vertices: Arc<Vertices>,
}

/// A humanoid's upper and lower arms and legs. On any other rig, it is the bones that have exactly one child joint.
pub fn default_twist_bones(model: &Model) -> Vec<usize> {
    let skeleton = &model.skeleton;
    let has_one_child =
        |&joint: &usize| skeleton.joints().filter(|&other| skeleton.parent_joint(other) == Some(joint)).count() == 1;
    match Humanoid::recognise(skeleton) {
        Some(human) => human.limbs().flat_map(|limb| [limb.chain[0], limb.chain[1]]).collect(),
        None => skeleton.joints().filter(has_one_child).take(MAX_DEFAULT_BONES).collect(),
    }
}

/// The rotation of `joint` in the space of `bone`.
fn relative_rotation(bone: usize, joint: usize, model_from_nodes: &[Affine3A]) -> Quat {
    rotation_of(&(inverse_or_identity(&model_from_nodes[bone]).matrix3 * model_from_nodes[joint].matrix3))
}

impl TwistJoints {
    /// Appends `count` twist joints to the model and moves weight onto them. Gives `None` if `bone` has no child joint.
    pub fn insert(model: &mut Model, bone: usize, count: u32) -> Option<Self> {
        let rest = Pose::rest(model).model_from_nodes(model);
        let child = Bones::far_end(&model.skeleton, &rest, bone)?;
        let parent = model.skeleton.parent_joint(bone);
        let bone_name = model.skeleton.nodes()[bone].name.clone();
        // Skins are bound to the nodes that hold the joints' scale.
        let scaled = model.skeleton.scaled_nodes();
        let [bone, child] = [scaled[bone], scaled[child]];
        let driver = |joint: usize| TwistDriver { joint, rest: relative_rotation(bone, joint, &rest) };
        let first_knot = if parent.is_some() { 0 } else { 1 };
        let twist = Self {
            bone,
            parent: parent.map(driver),
            child: driver(child),
            span: inverse_or_identity(&rest[bone]).transform_point3(rest[child].translation.into()),
            shares: (first_knot..=count).map(|knot| knot as f32 / (count + 1) as f32).collect(),
        };

        let mut nodes = model.skeleton.nodes().to_vec();
        let first_node = nodes.len();
        for (&share, knot) in twist.shares.iter().zip(first_knot..) {
            let name = format!("{bone_name}_twist_{knot}");
            nodes.push(Node::joint(name, Some(bone), Transform::from_translation(twist.span * share)));
        }
        model.skeleton = Skeleton::from_ordered(nodes);

        let bindings: Vec<_> = model.parts.iter_mut().map(|part| twist.bind(part, first_node)).collect();
        edit_weights(model, |part, vertex, influences| {
            twist.spread_weights(bindings[part].as_ref()?, count, vertex, influences)
        });
        Some(twist)
    }

    /// Adds the twist joints to a part's skin. Gives `None` if the bone does not deform this part.
    fn bind(&self, part: &mut Part, first_node: usize) -> Option<TwistBinding> {
        let skin = part.skin.as_mut()?;
        let slot_of = |node: usize| skin.joints.iter().position(|&joint| joint == node).map(|slot| slot as u32);
        let bone_slot = slot_of(self.bone)?;
        let binding = TwistBinding {
            bone_slot,
            child_slot: slot_of(self.child.joint),
            first_twist_slot: skin.joints.len() as u32,
            bone_from_mesh: skin.joint_from_mesh[bone_slot as usize],
            vertices: part.mesh.vertices.clone(),
        };
        let skin = Arc::make_mut(skin);
        for (&share, node) in self.shares.iter().zip(first_node..) {
            skin.joints.push(node);
            skin.joint_from_mesh.push(Affine3A::from_translation(-self.span * share) * binding.bone_from_mesh);
        }
        Some(binding)
    }

    /// A vertex's new influences, or `None` if the bone does not move it.
    ///
    /// The bone has evenly spaced knots: knot 0 is its start, and knot `count + 1` is the child. The weight of the bone
    /// and its child goes to the two knots nearest to the vertex, by linear interpolation.
    fn spread_weights(
        &self,
        binding: &TwistBinding,
        count: u32,
        vertex: usize,
        influences: &[Influence],
    ) -> Option<Vec<Influence>> {
        let weight_of =
            |slot: u32| influences.iter().find(|influence| influence.joint == slot).map(|influence| influence.weight);
        let bone_weight = weight_of(binding.bone_slot)?;
        let child_weight = binding.child_slot.and_then(weight_of).unwrap_or(0.0);
        let total = bone_weight + child_weight;
        let position = binding.bone_from_mesh.transform_point3(binding.vertices.positions[vertex]);
        let along = (position.dot(self.span) / self.span.length_squared()).max(child_weight / total);
        let knots_along = along.clamp(0.0, 1.0) * (count + 1) as f32;
        let knot_weight = |knot: u32| total * (1.0 - (knots_along - knot as f32).abs()).max(0.0);
        // The child never gains weight, or its bend would reach farther up the bone. The last twist joint takes the
        // excess.
        let new_child_weight = child_weight.min(knot_weight(count + 1));
        let excess = knot_weight(count + 1) - new_child_weight;

        let mut spread = influences.to_vec();
        spread.retain(|influence| influence.joint != binding.bone_slot && Some(influence.joint) != binding.child_slot);
        for knot in 0..=count {
            let joint = match (self.parent, knot) {
                (Some(_), _) => binding.first_twist_slot + knot,
                (None, 0) => binding.bone_slot,
                (None, _) => binding.first_twist_slot + knot - 1,
            };
            let extra = if knot == count { excess } else { 0.0 };
            spread.push(Influence { joint, weight: knot_weight(knot) + extra });
        }
        if let Some(joint) = binding.child_slot {
            spread.push(Influence { joint, weight: new_child_weight });
        }
        Some(spread)
    }

    /// How many joints were inserted.
    pub fn count(&self) -> usize {
        self.shares.len()
    }

    /// The twist joints' transforms in a pose, relative to the bone.
    pub fn locals(&self, model_from_nodes: &[Affine3A]) -> Vec<Transform> {
        let axis = self.span.normalize();
        // This is the twist of a swing-twist decomposition, from -π to π.
        let twist_of = |driver: TwistDriver| {
            let change = relative_rotation(self.bone, driver.joint, model_from_nodes) * driver.rest.inverse();
            2.0 * (change.xyz().dot(axis) * change.w.signum()).atan2(change.w.abs())
        };
        let near = self.parent.map_or(0.0, twist_of);
        let far = twist_of(self.child);
        let local = |&share: &f32| Transform {
            rotation: Quat::from_axis_angle(axis, near + (far - near) * share),
            ..Transform::from_translation(self.span * share)
        };
        self.shares.iter().map(local).collect()
    }
}
