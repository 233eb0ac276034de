//! Makes a skinned mesh follow its own node, as it does in Maya.
//!
//! Maya skins a mesh in the space that it had when it was bound, and then applies the node's present transform. So a
//! mesh that was moved after binding, or an instance of it, is offset from its joints. Here it is bound to copies of
//! the joints that hang below its node, and nothing after import needs to know of the offset.

use super::values::{affine, is_written_by};
use crate::base::diagnostic::Result;
use crate::base::limits;
use crate::base::math::{Aabb, Transform, inverse_or_identity};
use crate::character::anim::Pose;
use crate::model::{Helper, Model, Node, Skeleton, Skin, Track};
use glam::{Affine3A, Vec3};
use std::collections::HashMap;
use std::sync::Arc;

/// Two matrices or keys are the same if they differ by less than this, in file units or as a share of their size.
const TOLERANCE: f32 = 1e-4;

pub fn follow_mesh_nodes(scene: &ufbx::Scene, node_index: &[usize], model: &mut Model) -> Result<()> {
    // In Blender, 3ds Max and MotionBuilder, only the joints move a skinned mesh.
    let is_unsigned = scene.metadata.original_application.name.is_empty() && !is_written_by(scene, "Blender");
    if !is_unsigned && !is_written_by(scene, "Maya") {
        return Ok(());
    }
    let file_from_model = inverse_or_identity(&model.basis.model_from_file());
    let rest: Vec<Affine3A> =
        Pose::rest(model).model_from_nodes(model).iter().map(|node| file_from_model * *node).collect();
    let animated = animated_nodes(model);
    let mut nodes = model.skeleton.nodes().to_vec();
    for source in &scene.nodes {
        let Some(mesh) = &source.mesh else { continue };
        let node = node_index[source.element.typed_id as usize];
        let Some(file_from_bound_mesh) = bound_at(mesh)? else { continue };
        let Some(skin) = model.parts.iter().find(|part| part.node == node).and_then(|part| part.skin.clone()) else {
            continue;
        };
        // Where one group carries both the mesh and its joints, riggers stop the mesh from inheriting its transform,
        // or it would move twice. FBX does not store that switch.
        let skeleton = &model.skeleton;
        let joints = || skin.joints.iter().filter(|&&joint| joint != node);
        let (shared, own): (Vec<usize>, Vec<usize>) = std::iter::once(node)
            .chain(skeleton.ancestors(node))
            .partition(|&above| joints().any(|&joint| skeleton.is_within(joint, above)));
        if shared.iter().any(|&above| animated[above] || skeleton.nodes()[above].is_joint) {
            continue;
        }
        let is_in_moved_group = shared.iter().any(|&above| !is_same(&rest[above], &Affine3A::IDENTITY));
        let is_instance = mesh.element.instances.len() > 1;
        let is_offset = !is_same(&rest[node], &file_from_bound_mesh) && (is_instance || !is_in_moved_group);
        if is_offset || own.iter().any(|&above| animated[above]) {
            let copied = Arc::new(bind_to_copies(&skin, node, &file_from_bound_mesh, &mut nodes));
            limits::NODES.check(nodes.len())?;
            for part in model.parts.iter_mut().filter(|part| part.node == node) {
                part.skin = Some(copied.clone());
            }
        }
    }
    model.skeleton = Skeleton::from_ordered(nodes);
    Ok(())
}

/// The matrix that a skinned mesh's node had when it was bound. It is `None` if the joints do not agree on it.
fn bound_at(mesh: &ufbx::Mesh) -> Result<Option<Affine3A>> {
    let Some(skin) = mesh.skin_deformers.first() else { return Ok(None) };
    let mut matrices = Vec::new();
    for cluster in &skin.clusters {
        matrices.push(affine(&ufbx::matrix_mul(&cluster.bind_to_world, &cluster.mesh_node_to_bone))?);
    }
    let Some(&first) = matrices.first() else { return Ok(None) };
    let is_usable = first.matrix3.determinant().is_normal() && matrices.iter().all(|other| is_same(&first, other));
    Ok(is_usable.then_some(first))
}

fn is_same(a: &Affine3A, b: &Affine3A) -> bool {
    let size = a.to_cols_array().into_iter().fold(1.0, |size: f32, value| size.max(value.abs()));
    a.abs_diff_eq(*b, TOLERANCE * size)
}

/// Whether any clip moves each node away from its rest transform.
fn animated_nodes(model: &Model) -> Vec<bool> {
    let nodes = model.skeleton.nodes();
    let mut animated = vec![false; nodes.len()];
    for channel in model.clips.iter().flat_map(|clip| &clip.channels) {
        let rest = || nodes[channel.target].rest;
        let change = match &channel.track {
            Track::Translation(curve) => Aabb::of(curve.values()).with(rest().translation).size().max_element(),
            Track::Scale(curve) => Aabb::of(curve.values()).with(rest().scale).size().max_element(),
            Track::Rotation(curve) => {
                curve.values().map(|key| (key * rest().rotation.inverse()).xyz().length()).fold(0.0, f32::max)
            }
            _ => continue,
        };
        animated[channel.target] |= change > TOLERANCE;
    }
    animated
}

/// Appends copies of the skin's joints and their ancestors below `mesh_node`, and gives the skin that uses them.
fn bind_to_copies(skin: &Skin, mesh_node: usize, file_from_bound_mesh: &Affine3A, nodes: &mut Vec<Node>) -> Skin {
    // An inverse scales last, which one node cannot do.
    let bound = Transform::from_affine(file_from_bound_mesh);
    let unscale = Transform { scale: bound.scale.recip(), ..Transform::IDENTITY };
    let rotation = bound.rotation.inverse();
    let unmove = Transform { translation: rotation * -bound.translation, rotation, scale: Vec3::ONE };
    nodes.push(Node::new("", Some(mesh_node), unscale));
    nodes.push(Node::new("", Some(nodes.len() - 1), unmove));
    let top = nodes.len() - 1;

    // The mesh's own node is in the skin too, for vertices without weights. It needs no copy.
    let mut copies = HashMap::from([(mesh_node, mesh_node)]);
    for &joint in &skin.joints {
        let upwards = std::iter::successors(Some(joint), |&node| nodes[node].parent);
        let uncopied: Vec<usize> = upwards.take_while(|node| !copies.contains_key(node)).collect();
        for &original in uncopied.iter().rev() {
            let parent = nodes[original].parent.map_or(top, |parent| copies[&parent]);
            let helper = Some(Helper::CopyOf(original));
            copies.insert(original, nodes.len());
            nodes.push(Node { helper, ..Node::new("", Some(parent), nodes[original].rest) });
        }
    }
    Skin { joints: skin.joints.iter().map(|joint| copies[joint]).collect(), ..skin.clone() }
}
