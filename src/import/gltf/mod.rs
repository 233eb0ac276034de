//! Imports glTF 2.0.
//!
//! The `gltf` crate supplies only the JSON types, because its readers panic on bad indices and refuse compressed files.
//! Every index is checked by `document::item`, and all binary data passes through the bounds checks in `accessor`.

mod accessor;
mod animation;
mod camera;
mod document;
mod draco;
mod material;
mod mesh;
mod meshopt;
mod node;
mod shape;
mod vrm;

use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings, ensure};
use crate::base::limits::{self, check_numbers};
use crate::model::{Influences, Mesh, Model, ModelCamera, Morph, Part, Skeleton, Skin};
use accessor::Accessors;
use document::{Document, item};
use glam::Quat;
use gltf::json;
use material::SourceMaterial;
use std::path::Path;
use std::sync::Arc;

pub fn read(bytes: &[u8], path: &Path, warnings: &mut Warnings) -> Result<Model> {
    let mut model = Model::default();
    let document = Document::parse(bytes, path, warnings)?;
    let accessors = Accessors::new(&document, &mut model.files)?;
    let root = &document.root;
    let extras = &document.raw["asset"]["extras"]["sweatbox"];

    let (skeleton, node_index) = Skeleton::build(node::read_nodes(&document)?)?;
    model.skeleton = skeleton;
    // glTF has no frame rate, but sweatbox's own exports store theirs.
    model.rate = extras["fps"].as_str().and_then(|rate| rate.parse().ok());
    warn_of_morphed_looks(&document.raw, warnings);
    let in_scene = node::nodes_in_scene(root)?;
    let mut parts = PartReader {
        document: &document,
        accessors: &accessors,
        materials: material::read_all(&document, &accessors, &mut model.files, warnings)?,
        skins: read_skins(root, &accessors, &node_index)?,
        meshes: vec![None; root.meshes.len()],
        vertex_count: 0,
    };
    let mut morphs_of_node = vec![0..0; root.nodes.len()];
    for index in (0..root.nodes.len()).filter(|&index| in_scene[index]) {
        add_camera(root, index, node_index[index], &mut model)?;
        let first_morph = model.morphs.len();
        parts.add(index, node_index[index], &mut model)?;
        morphs_of_node[index] = first_morph..model.morphs.len();
    }
    model.clips =
        animation::read_all(&document, &accessors, &node_index, &morphs_of_node, &mut model.cameras, warnings)?;
    vrm::warn_of_ignored(&document, warnings);
    if let Some(stored) = extras.get("shape_space") {
        let space = shape::read(stored, &model, &node_index).map_err(|error| error.context("the shape space"))?;
        model.shape_space = Some(Arc::new(space));
    }
    Ok(model)
}

/// A morph target may also change colours and UVs, but ours only move positions and normals.
fn warn_of_morphed_looks(raw: &serde_json::Value, warnings: &mut Warnings) {
    let meshes = raw["meshes"].as_array().into_iter().flatten();
    let primitives = meshes.filter_map(|mesh| mesh["primitives"].as_array()).flatten();
    for target in primitives.filter_map(|primitive| primitive["targets"].as_array()).flatten() {
        for attribute in ["COLOR_0", "TEXCOORD_0", "TEXCOORD_1"] {
            if target.get(attribute).is_some() {
                warnings.push(Warning::new(
                    WarningKind::UnreadMaterial,
                    format!("`{attribute}` in morph targets is not read"),
                ));
            }
        }
    }
}

fn read_skins(root: &json::Root, accessors: &Accessors, node_index: &[usize]) -> Result<Vec<Arc<Skin>>> {
    let skins = root.skins.iter().enumerate().map(|(index, skin)| {
        node::read_skin(skin, accessors, node_index)
            .map(Arc::new)
            .map_err(|error| error.context(format!("skin {index}")))
    });
    skins.collect()
}

/// Adds the camera of the file's node `index`, if it has one. `node` is the same node's index in the skeleton.
fn add_camera(root: &json::Root, index: usize, node: usize, model: &mut Model) -> Result<()> {
    let Some(camera) = root.nodes[index].camera else { return Ok(()) };
    let name = model.skeleton.nodes()[node].name.clone();
    let source = item(&root.cameras, camera, "camera")?;
    let lens = camera::read_lens(source).map_err(|error| error.context(format!("camera `{name}`")))?;
    model.cameras.push(ModelCamera { name, node, node_from_camera: Quat::IDENTITY, lens, lens_animations: Vec::new() });
    Ok(())
}

/// Turns the meshes on nodes into parts.
struct PartReader<'a> {
    document: &'a Document<'a>,
    accessors: &'a Accessors<'a>,
    materials: Vec<SourceMaterial>,
    skins: Vec<Arc<Skin>>,
    /// The primitives of each mesh that has been read, so that nodes share them.
    meshes: Vec<Option<Vec<Arc<Mesh>>>>,
    vertex_count: usize,
}

impl PartReader<'_> {
    /// Adds the parts and morphs of the file's node `index`. `node` is the same node's index in the skeleton.
    fn add(&mut self, index: usize, node: usize, model: &mut Model) -> Result<()> {
        let Document { root, raw, .. } = self.document;
        let source = &root.nodes[index];
        let Some(mesh) = source.mesh else { return Ok(()) };
        let source_mesh = item(&root.meshes, mesh, "mesh")?;
        let name = model.skeleton.nodes()[node].name.clone();
        let in_mesh = |error: Error| error.context(format!("the mesh of `{name}`"));
        let primitives = match &mut self.meshes[mesh.value()] {
            Some(known) => known,
            unread => unread
                .insert(mesh::read(self.document, mesh.value(), self.accessors, &self.materials).map_err(in_mesh)?),
        };
        let first_morph = model.morphs.len();
        model.morphs.extend(read_morphs(source, source_mesh, &raw["meshes"][mesh.value()]).map_err(in_mesh)?);
        let skin = source.skin.map(|skin| item(&self.skins, skin, "skin")).transpose()?;
        let instances = node::read_instances(&raw["nodes"][index], self.accessors).map_err(in_mesh)?;
        for mesh in primitives {
            let highest_joint = mesh.influences.as_ref().and_then(Influences::highest_joint);
            if let Some((skin, joint)) = skin.zip(highest_joint) {
                let joints = skin.joints.len();
                ensure!(
                    (joint as usize) < joints,
                    "the mesh of `{name}` uses joint {joint}, but its skin has {joints} joints"
                );
            }
            let vertices = mesh.vertices.positions.len() * instances.len();
            self.vertex_count = limits::VERTICES.check(self.vertex_count + vertices)?;
            limits::NODES.check(model.parts.len() + instances.len())?;
            let part = Part { skin: skin.cloned(), first_morph, ..Part::rigid(&name, node, mesh.clone()) };
            model.parts.extend(instances.iter().map(|&node_from_mesh| Part { node_from_mesh, ..part.clone() }));
        }
        Ok(())
    }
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
