//! Reads the node hierarchy, with its transforms, skins and GPU instances.

use super::accessor::{Accessors, Count};
use super::document::{Document, index_in, item};
use super::vrm;
use crate::base::diagnostic::{Result, bail, ensure};
use crate::base::limits::{self, check_numbers};
use crate::base::math::{Transform, unit_quat};
use crate::model::{Node, Skin, Skinning};
use glam::{Affine3A, Mat4, Quat, Vec3};
use gltf::json;

/// Returns the nodes in the file's order.
pub fn read_nodes(document: &Document) -> Result<Vec<Node>> {
    let root = &document.root;
    let mut nodes = Vec::with_capacity(limits::NODES.check(root.nodes.len())?);
    for (index, node) in root.nodes.iter().enumerate() {
        let name = node.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("node{index}"));
        let rest = read_transform(node).map_err(|error| error.context(format!("the transform of `{name}`")))?;
        let visible = document.raw["nodes"][index]["extensions"]["KHR_node_visibility"]["visible"] != false;
        nodes.push(Node { visible, ..Node::new(name, None, rest) });
    }
    link_parents(root, &mut nodes)?;
    for &joint in root.skins.iter().flat_map(|skin| &skin.joints) {
        item(&root.nodes, joint, "node")?;
        nodes[joint.value()].is_joint = true;
    }
    vrm::label_bones(document, &mut nodes)?;
    // A file that holds only animation often has no skin to say which nodes are joints.
    if root.meshes.is_empty() && root.skins.is_empty() {
        for (node, source) in nodes.iter_mut().zip(&root.nodes) {
            node.is_joint = source.camera.is_none();
        }
    }
    Ok(nodes)
}

fn link_parents(root: &json::Root, nodes: &mut [Node]) -> Result<()> {
    for (parent, source) in root.nodes.iter().enumerate() {
        for &child in source.children.iter().flatten() {
            item(&root.nodes, child, "node")?;
            let child = child.value();
            let earlier_parent = nodes[child].parent.replace(parent);
            if earlier_parent.is_some_and(|earlier| earlier != parent) {
                let mut ancestors = std::iter::successors(Some(parent), |&above| nodes[above].parent).take(nodes.len());
                let name = &nodes[child].name;
                ensure!(!ancestors.any(|above| above == child), "the nodes form a cycle: `{name}` is its own ancestor");
                bail!("the node `{name}` has two parents, or is part of a cycle");
            }
        }
    }
    Ok(())
}

fn read_transform(node: &json::Node) -> Result<Transform> {
    if let Some(matrix) = node.matrix {
        check_numbers(&matrix)?;
        // Some exporters write an identity matrix beside the real values.
        if matrix != Mat4::IDENTITY.to_cols_array() {
            return Ok(Transform::from_affine(&Affine3A::from_mat4(Mat4::from_cols_array(&matrix))));
        }
    }
    let translation = node.translation.unwrap_or_default();
    let rotation = node.rotation.unwrap_or_default().0;
    let scale = node.scale.unwrap_or([1.0; 3]);
    [&translation[..], &rotation, &scale].into_iter().try_for_each(check_numbers)?;
    Ok(Transform {
        translation: translation.into(),
        rotation: unit_quat(Quat::from_array(rotation)),
        scale: scale.into(),
    })
}

/// Returns whether each node is in the default scene. In a file without scenes, all are.
pub fn nodes_in_scene(root: &json::Root) -> Result<Vec<bool>> {
    if root.scenes.is_empty() {
        return Ok(vec![true; root.nodes.len()]);
    }
    let mut in_scene = vec![false; root.nodes.len()];
    let mut waiting = item(&root.scenes, root.scene.unwrap_or(json::Index::new(0)), "scene")?.nodes.clone();
    while let Some(index) = waiting.pop() {
        let node = item(&root.nodes, index, "node")?;
        if !std::mem::replace(&mut in_scene[index.value()], true) {
            waiting.extend(node.children.iter().flatten());
        }
    }
    Ok(in_scene)
}

pub fn read_skin(skin: &json::Skin, accessors: &Accessors, node_index: &[usize]) -> Result<Skin> {
    let joints: Vec<usize> = skin.joints.iter().map(|joint| node_index[joint.value()]).collect();
    let joint_from_mesh = match skin.inverse_bind_matrices {
        Some(accessor) => {
            let matrices = accessors.floats(accessor, Count::Any)?.into_arrays::<16>()?;
            ensure!(
                matrices.len() >= joints.len(),
                "{} joints have only {} inverse bind matrices",
                joints.len(),
                matrices.len()
            );
            matrices[..joints.len()].iter().map(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(matrix))).collect()
        }
        None => vec![Affine3A::IDENTITY; joints.len()],
    };
    Ok(Skin { joints, joint_from_mesh, method: Skinning::Lbs, blends_scale_first: false })
}

/// Returns the transforms of a node's `EXT_mesh_gpu_instancing`. A node without it has one instance, the identity.
pub fn read_instances(raw_node: &serde_json::Value, accessors: &Accessors) -> Result<Vec<Affine3A>> {
    let attributes = &raw_node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    let accessor = |name: &str| index_in(&attributes[name]);
    let Some(any) = ["TRANSLATION", "ROTATION", "SCALE"].into_iter().find_map(accessor) else {
        return Ok(vec![Affine3A::IDENTITY]);
    };
    let count = limits::NODES.check(accessors.count(any)?)?;
    let read = |name| accessor(name).map(|accessor| accessors.floats(accessor, Count::Exactly(count))).transpose();
    let translations = read("TRANSLATION")?.map(|values| values.into_arrays::<3>()).transpose()?;
    let rotations = read("ROTATION")?.map(|values| values.into_arrays::<4>()).transpose()?;
    let scales = read("SCALE")?.map(|values| values.into_arrays::<3>()).transpose()?;
    let instance = |index: usize| {
        Affine3A::from_scale_rotation_translation(
            scales.as_ref().map_or(Vec3::ONE, |scales| scales[index].into()),
            rotations.as_ref().map_or(Quat::IDENTITY, |rotations| unit_quat(Quat::from_array(rotations[index]))),
            translations.as_ref().map_or(Vec3::ZERO, |translations| translations[index].into()),
        )
    };
    Ok((0..count).map(instance).collect())
}
