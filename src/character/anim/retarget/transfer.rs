//! Turns one pose of the source into a pose of the target.
//!
//! A `source_pose` holds each of the source's node matrices in model space.

use super::pairing::Pairing;
use crate::base::math::{Transform, inverse_or_identity, rotation_of};
use crate::character::anim::Pose;
use crate::model::Model;
use glam::{Affine3A, Mat3A, Quat, Vec3};

pub fn transfer_pose(pairing: &Pairing, source_pose: &[Affine3A]) -> Pose {
    if pairing.is_same_rig { copy_transforms(pairing, source_pose) } else { copy_rotations(pairing, source_pose) }
}

/// Builds a pose from the root down. `local_of` takes a node, its parent's matrix and the matrices of all earlier
/// nodes. It gives the node's local transform, or `None` to leave the node at rest.
fn build_pose(model: &Model, local_of: impl Fn(usize, &Affine3A, &[Affine3A]) -> Option<Transform>) -> Pose {
    let mut pose = Pose::rest(model);
    let mut matrices: Vec<Affine3A> = Vec::with_capacity(pose.locals.len());
    for (index, node) in model.skeleton.nodes().iter().enumerate() {
        let parent = node.parent.map_or(model.basis.model_from_file(), |parent| matrices[parent]);
        pose.locals[index] = local_of(index, &parent, &matrices).unwrap_or(node.rest);
        matrices.push(parent * pose.locals[index].to_affine());
    }
    pose
}

/// Puts each joint exactly where its source joint is, with its scale. A pinned branch keeps its top joint in place.
fn copy_transforms(pairing: &Pairing, source_pose: &[Affine3A]) -> Pose {
    let target = &pairing.target;
    let source_of = |joint: usize| Some(pairing.source.scaled_nodes[pairing.drivers[joint].as_ref()?.sources[0]]);
    build_pose(target.model, |node, parent, _| {
        let joint = target.model.skeleton.principal(node);
        let scaled = target.scaled_nodes[joint];
        if node != joint && node != scaled {
            return None;
        }
        let source = source_of(joint)?;
        // The two files may use different units.
        let unit = target.matrices[scaled].x_axis.length() / pairing.source.matrices[source].x_axis.length().max(1e-20);
        let mut matrix = source_pose[source] * Affine3A::from_scale(Vec3::splat(unit));
        if let Some(top) = pairing.pinned_tops[joint] {
            matrix.translation += target.matrices[top].translation - source_pose[source_of(top)?].translation;
        }
        let local = Transform::from_affine(&(inverse_or_identity(parent) * matrix));
        // A joint with a scale helper leaves the scale to it.
        let rest_scale = target.model.skeleton.nodes()[node].rest.scale;
        Some(if node == scaled { local } else { Transform { scale: rest_scale, ..local } })
    })
}

/// Rotates each joint from its rest pose as its source joints have rotated. Bones keep their own lengths.
fn copy_rotations(pairing: &Pairing, source_pose: &[Affine3A]) -> Pose {
    let target = &pairing.target;
    let rotation_from_rest =
        |source: usize| rotation_of(&source_pose[source].matrix3) * pairing.source_rest_rotations[source].inverse();
    build_pose(target.model, |node, parent, earlier| {
        let driver = pairing.drivers[node].as_ref()?;
        let [first, second] = driver.sources.map(rotation_from_rest);
        let rotation = first.slerp(second, driver.share) * driver.alignment;
        let mut local = target.model.skeleton.nodes()[node].rest;
        let inherited = rotation_of(&(*parent * local.to_affine()).matrix3);
        let change = rotation * rotation_of(&target.matrices[node].matrix3) * inherited.inverse();
        // The change is taken into the parent's space by its whole matrix, which keeps mirrored joints right.
        let parent_from_model = inverse_or_identity(parent);
        let local_change = rotation_of(&(parent_from_model.matrix3 * Mat3A::from_quat(change) * parent.matrix3));
        local.rotation = (local_change * local.rotation).normalize();
        if driver.is_root {
            let position = root_position(pairing, source_pose, node, driver.sources[0], rotation);
            local.translation = parent_from_model.transform_point3(position);
        } else if let Some(anchor) = driver.anchor
            && let Some(&anchor_matrix) = earlier.get(anchor)
        {
            let parent_from_rest = parent_from_model * anchor_matrix * inverse_or_identity(&target.matrices[anchor]);
            local.translation = parent_from_rest.transform_point3(target.positions[node]);
        }
        Some(local)
    })
}

/// Where a joint that carries the root motion goes, in model space. `rotation` is its rotation from rest.
fn root_position(pairing: &Pairing, source_pose: &[Affine3A], node: usize, source: usize, rotation: Quat) -> Vec3 {
    let rest_positions = &pairing.target.positions;
    let (Some(source_human), Some(target_human)) = (&pairing.source.humanoid, &pairing.target.humanoid) else {
        let travel = Vec3::from(source_pose[source].translation) - pairing.source.positions[source];
        return rest_positions[node] + travel * pairing.scale;
    };
    // Rigs put their hips joint at different heights, so humanoids are matched by the point between their thighs.
    let [left, right] = source_human.legs.each_ref().map(|leg| source_pose[leg.chain[0]].translation);
    let offset = rest_positions[node] - target_human.hip_center(rest_positions);
    Vec3::from(left.midpoint(right)) * pairing.scale + rotation * offset
}
