//! glTF 2.0. The `gltf` crate supplies the JSON types only: its readers panic on bad indices and refuse
//! compressed files, so indices are checked here and all data passes one bounds-checked accessor reader.

mod accessor;
mod animation;
mod compression;
mod document;
mod material;
mod mesh;
mod shape;

use crate::base::diagnostic::{Result, Warnings, bail, ensure};
use crate::base::limits::{self, check_numbers};
use crate::base::math::{Transform, unit_quat};
use crate::model::{FilmFit, Lens, Mesh, Model, ModelCamera, Morph, Node, Part, Skeleton, Skin, Skinning};
use accessor::{Accessors, Count};
use document::{Document, item};
use glam::{Affine3A, Mat4, Quat, Vec2, Vec3};
use gltf::json;
use std::path::Path;
use std::sync::Arc;

pub fn read(bytes: &[u8], path: &Path, warnings: &mut Warnings) -> Result<Model> {
    let mut model = Model::default();
    let document = Document::parse(bytes, path, warnings)?;
    let accessors = Accessors::new(&document, &mut model.files)?;
    let root = &document.root;

    let (skeleton, node_index) = Skeleton::build(read_nodes(&document)?)?;
    model.skeleton = skeleton;
    // glTF has no rate, but our own exports note theirs.
    model.rate = document.raw["asset"]["extras"]["sweatbox"]["fps"].as_str().and_then(|rate| rate.parse().ok());
    let in_scene = nodes_in_scene(root)?;
    let materials = material::read_all(&document, &accessors, &mut model.files, warnings)?;
    let skins = root.skins.iter().enumerate().map(|(index, skin)| {
        read_skin(skin, &accessors, &node_index).map(Arc::new).map_err(|error| error.context(format!("skin {index}")))
    });
    let skins = skins.collect::<Result<Vec<_>>>()?;

    let mut meshes: Vec<Option<Vec<Arc<Mesh>>>> = vec![None; root.meshes.len()];
    let mut morphs_of_node = vec![0..0; root.nodes.len()];
    let mut vertex_count = 0;
    for (index, node) in root.nodes.iter().enumerate().filter(|(index, _)| in_scene[*index]) {
        let name = model.skeleton.nodes()[node_index[index]].name.clone();
        if let Some(camera) = node.camera {
            let lens = read_lens(item(&root.cameras, camera, "camera")?)
                .map_err(|error| error.context(format!("camera `{name}`")))?;
            model.cameras.push(ModelCamera {
                name: name.clone(),
                node: node_index[index],
                node_from_camera: Quat::IDENTITY,
                lens,
                zooms: Vec::new(),
            });
        }
        let Some(mesh) = node.mesh else { continue };
        let source = item(&root.meshes, mesh, "mesh")?;
        let in_mesh = |error: crate::Error| error.context(format!("the mesh of `{name}`"));
        let primitives = match &mut meshes[mesh.value()] {
            Some(known) => known,
            unread => unread.insert(mesh::read(&document, mesh.value(), &accessors, &materials).map_err(in_mesh)?),
        };
        let first_morph = model.morphs.len();
        model.morphs.extend(read_morphs(node, source, &document.raw["meshes"][mesh.value()]).map_err(in_mesh)?);
        morphs_of_node[index] = first_morph..model.morphs.len();
        let skin = node.skin.map(|skin| item(&skins, skin, "skin")).transpose()?;
        let instances = read_instances(&document.raw["nodes"][index], &accessors).map_err(in_mesh)?;
        for mesh in primitives {
            let highest_joint = mesh.influences.as_ref().and_then(|influences| influences.highest_joint());
            if let Some((skin, joint)) = skin.zip(highest_joint) {
                ensure!(
                    (joint as usize) < skin.joints.len(),
                    "the mesh of `{name}` uses joint {joint}, but its skin has {} joints",
                    skin.joints.len()
                );
            }
            vertex_count = limits::VERTICES.check(vertex_count + mesh.vertices.positions.len() * instances.len())?;
            limits::NODES.check(model.parts.len() + instances.len())?;
            let part = Part { skin: skin.cloned(), first_morph, ..Part::rigid(&name, node_index[index], mesh.clone()) };
            model.parts.extend(instances.iter().map(|&node_from_mesh| Part { node_from_mesh, ..part.clone() }));
        }
    }
    model.clips = animation::read_all(root, &accessors, &node_index, &morphs_of_node)?;
    if let Some(extras) = document.raw["asset"]["extras"]["sweatbox"].get("shape_space") {
        model.shape_space =
            Some(Arc::new(shape::read(extras, &model, &node_index).map_err(|error| error.context("the shape space"))?));
    }
    Ok(model)
}

fn read_nodes(document: &Document) -> Result<Vec<Node>> {
    let root = &document.root;
    let mut nodes = Vec::with_capacity(limits::NODES.check(root.nodes.len())?);
    for (index, node) in root.nodes.iter().enumerate() {
        let name = node.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("node{index}"));
        let rest = read_transform(node).map_err(|error| error.context(format!("the transform of `{name}`")))?;
        let visible = document.raw["nodes"][index]["extensions"]["KHR_node_visibility"]["visible"] != false;
        nodes.push(Node { visible, ..Node::new(name, None, rest) });
    }
    for (index, node) in root.nodes.iter().enumerate() {
        for &child in node.children.iter().flatten() {
            item(&root.nodes, child, "node")?;
            let child = child.value();
            if nodes[child].parent.replace(index).is_some_and(|other| other != index) {
                let mut ancestors = std::iter::successors(Some(index), |&above| nodes[above].parent).take(nodes.len());
                let name = &nodes[child].name;
                ensure!(!ancestors.any(|above| above == child), "the nodes form a cycle: `{name}` is its own ancestor");
                bail!("the node `{name}` has two parents, or is part of a cycle");
            }
        }
    }
    for &joint in root.skins.iter().flat_map(|skin| &skin.joints) {
        item(&root.nodes, joint, "node")?;
        nodes[joint.value()].is_joint = true;
    }
    // A file of motion alone often has no skin to say which nodes are joints.
    if root.meshes.is_empty() && root.skins.is_empty() {
        nodes.iter_mut().zip(&root.nodes).for_each(|(node, source)| node.is_joint = source.camera.is_none());
    }
    Ok(nodes)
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

/// Which nodes the default scene shows; all of them in a file without scenes.
fn nodes_in_scene(root: &json::Root) -> Result<Vec<bool>> {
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

fn read_skin(skin: &json::Skin, accessors: &Accessors, node_index: &[usize]) -> Result<Skin> {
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
    Ok(Skin { joints, joint_from_mesh, method: Skinning::Lbs })
}

fn read_morphs(node: &json::Node, mesh: &json::Mesh, raw_mesh: &serde_json::Value) -> Result<Vec<Morph>> {
    let count =
        mesh.primitives.iter().map(|primitive| primitive.targets.as_ref().map_or(0, Vec::len)).max().unwrap_or(0);
    let weights = node.weights.as_ref().or(mesh.weights.as_ref()).map_or(&[][..], Vec::as_slice);
    check_numbers(weights)?;
    let morph = |index: usize| Morph {
        name: raw_mesh["extras"]["targetNames"][index].as_str().map_or_else(|| format!("morph{index}"), str::to_owned),
        rest: weights.get(index).copied().unwrap_or(0.0),
    };
    Ok((0..count).map(morph).collect())
}

/// One identity for a node without `EXT_mesh_gpu_instancing`.
fn read_instances(raw_node: &serde_json::Value, accessors: &Accessors) -> Result<Vec<Affine3A>> {
    let attributes = &raw_node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    let accessor = |name: &str| document::index_in(&attributes[name]);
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

/// glTF gives the vertical field, so the film back's height is the fixed side.
fn read_lens(camera: &json::Camera) -> Result<Lens> {
    let vertical = Lens { fit: FilmFit::Vertical, ..Lens::default() };
    match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) => {
            ensure!(
                lens.yfov > 1e-6 && lens.yfov < std::f32::consts::PI,
                "{} radians is not a field of view",
                lens.yfov
            );
            let aspect = lens.aspect_ratio.filter(|aspect| (1e-3..1e3).contains(aspect)).unwrap_or(1.5);
            // Taking the longer side as 36 mm gives back the focal length that Blender and Maya showed.
            let film_back = Vec2::new(aspect, 1.0) * 36.0 / aspect.max(1.0);
            Ok(Lens { focal_length: 0.5 * film_back.y / (0.5 * lens.yfov).tan(), film_back, ..vertical })
        }
        (None, Some(lens)) => {
            let film_back = Vec2::new(lens.xmag, lens.ymag).abs() * 2.0;
            ensure!(film_back.is_finite() && film_back.min_element() > 0.0, "its magnification is zero or not finite");
            Ok(Lens { film_back, orthographic: true, ..vertical })
        }
        (None, None) => bail!("it is neither perspective nor orthographic"),
    }
}
