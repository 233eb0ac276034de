//! Builds the scene of a glTF file: nodes, skins and animation channels.

use super::file::{GlbFile, append};
use super::mesh::MeshWriter;
use crate::base::math::Transform;
use crate::model::{Material, Mesh, Skin};
use glam::Mat4;
use serde_json::{Value, json};
use std::collections::HashSet;
use std::io;
use std::sync::Arc;

/// Nodes are named by their indices in the file.
pub struct GlbBuilder {
    pub file: GlbFile,
    /// The animation that new channels are added to.
    pub animation: Value,
    /// The accessor with the key times of new channels.
    pub times: usize,
    /// The nodes that have no parent.
    pub roots: Vec<usize>,
    meshes: MeshWriter,
}

impl GlbBuilder {
    pub fn new(file: GlbFile) -> Self {
        Self { file, animation: Value::Null, times: 0, roots: Vec::new(), meshes: MeshWriter::default() }
    }

    pub fn node(&mut self, index: usize) -> &mut Value {
        &mut self.file.json["nodes"][index]
    }

    pub fn add_node(&mut self, name: &str, parent: Option<usize>, rest: Transform) -> usize {
        let mut node = json!({ "name": name });
        if rest != Transform::IDENTITY {
            node["translation"] = json!(rest.translation.to_array());
            node["rotation"] = json!(rest.rotation.normalize().to_array());
            node["scale"] = json!(rest.scale.to_array());
        }
        let index = self.file.push("nodes", node);
        if let Some(parent) = parent {
            append(&mut self.node(parent)["children"], index.into());
        } else {
            self.roots.push(index);
        }
        index
    }

    /// `target_names` has a name for each morph target.
    pub fn attach_mesh(
        &mut self,
        node: usize,
        mesh: &Arc<Mesh>,
        material: &Arc<Material>,
        is_skinned: bool,
        target_names: Vec<String>,
    ) -> io::Result<()> {
        let mesh = self.meshes.add(&mut self.file, mesh, material, is_skinned, target_names)?;
        self.node(node)["mesh"] = mesh.into();
        Ok(())
    }

    /// `nodes` gives the file's index of each node of the skeleton.
    pub fn add_skin(&mut self, skin: &Skin, nodes: &[usize]) -> usize {
        let mut used = HashSet::new();
        let mut joints = Vec::new();
        for &joint in &skin.joints {
            if used.insert(joint) {
                joints.push(nodes[joint]);
            } else {
                // glTF allows a node in a skin only once, so a second use gets a child of that node.
                joints.push(self.add_node("bound again", Some(nodes[joint]), Transform::IDENTITY));
            }
        }
        let inverse_binds: Vec<Mat4> = skin.joint_from_mesh.iter().map(|&matrix| matrix.into()).collect();
        let inverse_binds = self.file.floats(&inverse_binds, None);
        self.file.push("skins", json!({ "joints": joints, "inverseBindMatrices": inverse_binds }))
    }

    /// Animates the property `path` of a node. `values` is the accessor of its keys, which lie at `self.times`.
    pub fn add_channel(&mut self, node: usize, path: &str, values: usize, interpolation: &str) {
        let sampler = json!({ "input": self.times, "output": values, "interpolation": interpolation });
        let sampler = append(&mut self.animation["samplers"], sampler);
        let channel = json!({ "sampler": sampler, "target": { "node": node, "path": path } });
        append(&mut self.animation["channels"], channel);
    }

    pub fn end_animation(&mut self) {
        self.file.push("animations", self.animation.take());
    }

    /// Puts all the root nodes in the file's default scene.
    pub fn add_scene(&mut self) {
        self.file.json["scene"] = self.file.push("scenes", json!({ "nodes": self.roots })).into();
    }
}
