//! Writes meshes with their skin weights and morph targets, each only once however many parts share it.

use super::file::{GlbFile, INDICES, VERTICES};
use super::material::MaterialWriter;
use crate::model::{Influences, Material, Mesh, Topology};
use glam::{Vec2, Vec3};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io;
use std::sync::Arc;

/// A pair of `JOINTS_n` and `WEIGHTS_n` attributes holds this many influences for each vertex.
const INFLUENCES_PER_SET: usize = 4;

#[derive(Default)]
pub struct MeshWriter {
    /// The file's index of each mesh that has been written, by the mesh, its material, and whether it is skinned.
    meshes: HashMap<(*const Mesh, *const Material, bool), usize>,
    /// The written meshes are held, so that no other mesh can take the address of one.
    written: Vec<Arc<Mesh>>,
    materials: MaterialWriter,
}

impl MeshWriter {
    /// Gives the mesh's index in the file. `target_names` has a name for each morph target.
    pub fn add(
        &mut self,
        file: &mut GlbFile,
        mesh: &Arc<Mesh>,
        material: &Arc<Material>,
        is_skinned: bool,
        target_names: Vec<String>,
    ) -> io::Result<usize> {
        let key = (Arc::as_ptr(mesh), Arc::as_ptr(material), is_skinned);
        if let Some(&index) = self.meshes.get(&key) {
            return Ok(index);
        }
        let mut attributes = vertex_attributes(file, mesh, material);
        if is_skinned && let Some(influences) = &mesh.influences {
            add_skin_weights(file, influences, mesh.vertices.positions.len(), &mut attributes);
        }
        let mode = match mesh.topology {
            Topology::Points => 0,
            Topology::Lines => 1,
            Topology::Triangles => 4,
        };
        let indices = file.accessor(1, &mesh.indices, INDICES);
        let material = self.materials.add(file, material)?;
        let primitive = json!({ "attributes": attributes, "indices": indices, "mode": mode, "material": material });
        let mut entry = json!({ "primitives": [primitive] });
        if !target_names.is_empty() {
            entry["primitives"][0]["targets"] = morph_targets(file, mesh);
            entry["extras"] = json!({ "targetNames": target_names });
        }
        let index = file.push("meshes", entry);
        self.meshes.insert(key, index);
        self.written.push(mesh.clone());
        Ok(index)
    }
}

fn vertex_attributes(file: &mut GlbFile, mesh: &Mesh, material: &Arc<Material>) -> Value {
    let vertices = &mesh.vertices;
    let mut attributes = json!({ "POSITION": file.floats(&vertices.positions, VERTICES) });
    if !vertices.normals.is_empty() {
        let normals: Vec<Vec3> = vertices.normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect();
        attributes["NORMAL"] = file.floats(&normals, VERTICES).into();
    }
    if !mesh.uvs.is_empty() || material.base_texture.is_some() {
        // The texture's transform is baked into the UVs, so that the file needs no extension for it.
        let baked_uv = |vertex: usize| {
            let uv = mesh.uvs.get(vertex).copied().unwrap_or(Vec2::ZERO);
            material.base_texture.as_ref().map_or(uv, |texture| texture.texture_from_uv.transform_point2(uv))
        };
        let uvs: Vec<Vec2> = (0..vertices.positions.len()).map(baked_uv).collect();
        attributes["TEXCOORD_0"] = file.floats(&uvs, VERTICES).into();
    }
    // A material that the scene gives to the actor replaces the vertex colours too.
    if !mesh.colors.is_empty() && Arc::ptr_eq(material, &mesh.material) {
        let colors: Vec<_> = mesh.colors.iter().map(|color| color.saturate()).collect();
        attributes["COLOR_0"] = file.floats(&colors, VERTICES).into();
    }
    attributes
}

fn add_skin_weights(file: &mut GlbFile, influences: &Influences, vertex_count: usize, attributes: &mut Value) {
    for set in 0..influences.max_per_vertex().div_ceil(INFLUENCES_PER_SET) {
        let mut joints: Vec<u16> = Vec::new();
        let mut weights: Vec<f32> = Vec::new();
        for vertex in 0..vertex_count {
            for slot in 0..INFLUENCES_PER_SET {
                let influence = influences.of(vertex).get(INFLUENCES_PER_SET * set + slot);
                joints.push(influence.map_or(0, |influence| influence.joint as u16));
                weights.push(influence.map_or(0.0, |influence| influence.weight));
            }
        }
        attributes[format!("JOINTS_{set}")] = file.accessor(INFLUENCES_PER_SET, &joints, VERTICES).into();
        attributes[format!("WEIGHTS_{set}")] = file.accessor(INFLUENCES_PER_SET, &weights, VERTICES).into();
    }
}

/// A model keeps deltas only for the vertices that move. They are written for every vertex.
fn morph_targets(file: &mut GlbFile, mesh: &Mesh) -> Value {
    let targets = mesh.morph_targets.iter().map(|target| {
        let mut positions = vec![Vec3::ZERO; mesh.vertices.positions.len()];
        let mut normals = positions.clone();
        for delta in &target.deltas {
            positions[delta.vertex as usize] += delta.position;
            normals[delta.vertex as usize] += delta.normal;
        }
        let mut entry = json!({ "POSITION": file.floats(&positions, VERTICES) });
        if !mesh.vertices.normals.is_empty() && normals.iter().any(|&normal| normal != Vec3::ZERO) {
            entry["NORMAL"] = file.floats(&normals, VERTICES).into();
        }
        entry
    });
    targets.collect()
}
