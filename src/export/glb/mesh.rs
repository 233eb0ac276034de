//! Meshes, materials and textures, each written once however many parts share it.

use super::writer::{INDICES, VERTICES, Writer};
use crate::model::{Alpha, Material, Mesh, Physical, Topology, Wrap};
use glam::{Vec2, Vec3};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io;
use std::sync::Arc;

/// Indices in the file, by the addresses of what was written.
#[derive(Default)]
pub struct Written(HashMap<(usize, usize, bool), usize>);

fn address<T>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared).addr()
}

impl Written {
    /// `names` has one for each morph target.
    pub fn mesh(
        &mut self,
        writer: &mut Writer,
        mesh: &Arc<Mesh>,
        material: &Arc<Material>,
        is_skinned: bool,
        names: Vec<String>,
    ) -> io::Result<usize> {
        let key = (address(mesh), address(material), is_skinned);
        if let Some(&index) = self.0.get(&key) {
            return Ok(index);
        }
        let (vertices, count) = (&mesh.vertices, mesh.vertices.positions.len());
        let mut attributes = json!({ "POSITION": writer.floats(&vertices.positions, VERTICES) });
        if !vertices.normals.is_empty() {
            attributes["NORMAL"] = writer
                .floats(
                    &vertices.normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect::<Vec<_>>(),
                    VERTICES,
                )
                .into();
        }
        if !mesh.uvs.is_empty() || material.base_texture.is_some() {
            let placed = |vertex: usize| {
                let uv = mesh.uvs.get(vertex).copied().unwrap_or(Vec2::ZERO);
                material.base_texture.as_ref().map_or(uv, |texture| texture.texture_from_uv.transform_point2(uv))
            };
            attributes["TEXCOORD_0"] = writer.floats(&(0..count).map(placed).collect::<Vec<_>>(), VERTICES).into();
        }
        if !mesh.colors.is_empty() && Arc::ptr_eq(material, &mesh.material) {
            attributes["COLOR_0"] =
                writer.floats(&mesh.colors.iter().map(|color| color.saturate()).collect::<Vec<_>>(), VERTICES).into();
        }
        if let Some(influences) = mesh.influences.as_ref().filter(|_| is_skinned) {
            for set in 0..influences.max_per_vertex().div_ceil(4) {
                let slots =
                    (0..count).flat_map(|vertex| (0..4).map(move |slot| influences.of(vertex).get(4 * set + slot)));
                let (joints, weights): (Vec<u16>, Vec<f32>) = slots
                    .map(|slot| slot.map_or((0, 0.0), |influence| (influence.joint as u16, influence.weight)))
                    .unzip();
                attributes[format!("JOINTS_{set}")] = writer.accessor(4, &joints, VERTICES).into();
                attributes[format!("WEIGHTS_{set}")] = writer.accessor(4, &weights, VERTICES).into();
            }
        }
        let mode = match mesh.topology {
            Topology::Points => 0,
            Topology::Lines => 1,
            Topology::Triangles => 4,
        };
        let indices = writer.accessor(1, &mesh.indices, INDICES);
        let mut entry = json!({ "primitives": [{ "attributes": attributes, "indices": indices, "mode": mode, "material": self.material(writer, material)? }] });
        if !names.is_empty() {
            entry["primitives"][0]["targets"] = morph_targets(writer, mesh);
            entry["extras"] = json!({ "targetNames": names });
        }
        Ok(*self.0.entry(key).or_insert(writer.push("meshes", entry)))
    }

    fn material(&mut self, writer: &mut Writer, material: &Arc<Material>) -> io::Result<usize> {
        let key = (0, address(material), false);
        if let Some(&index) = self.0.get(&key) {
            return Ok(index);
        }
        // Maps other than the base colour's are not written, and the factors that scale them would mislead alone.
        let Physical { metallic, roughness, .. } =
            if material.physical.maps[0].is_some() { Physical::default() } else { material.physical.clone() };
        let mut entry = json!({ "pbrMetallicRoughness": { "baseColorFactor": material.base_color.to_array(), "metallicFactor": metallic, "roughnessFactor": roughness }, "doubleSided": material.double_sided });
        match material.alpha {
            Alpha::Opaque => {}
            Alpha::Mask(cutoff) => (entry["alphaMode"], entry["alphaCutoff"]) = ("MASK".into(), cutoff.max(0.0).into()),
            Alpha::Blend => entry["alphaMode"] = "BLEND".into(),
        }
        if material.unlit {
            entry["extensions"] = json!({ "KHR_materials_unlit": {} });
            writer.uses("KHR_materials_unlit");
        }
        if let Some(texture) = &material.base_texture {
            let picture_key = (address(&texture.picture), 0, false);
            if let std::collections::hash_map::Entry::Vacant(unwritten) = self.0.entry(picture_key) {
                let mut png = Vec::new();
                texture.picture.write_png(&mut png, texture.picture.has_alpha())?;
                let view = writer.view(&png, None);
                unwritten.insert(writer.push("images", json!({ "bufferView": view, "mimeType": "image/png" })));
            }
            let [wrap_s, wrap_t] = texture.wrap.map(|wrap| match wrap {
                Wrap::Repeat => 10_497,
                Wrap::Clamp => 33_071,
                Wrap::Mirror => 33_648,
            });
            let sampler = writer.push(
                "samplers",
                json!({ "wrapS": wrap_s, "wrapT": wrap_t, "magFilter": if texture.nearest { 9728 } else { 9729 } }),
            );
            let index = writer.push("textures", json!({ "source": self.0[&picture_key], "sampler": sampler }));
            entry["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": index });
        }
        Ok(*self.0.entry(key).or_insert(writer.push("materials", entry)))
    }
}

fn morph_targets(writer: &mut Writer, mesh: &Mesh) -> Value {
    let targets = mesh.morph_targets.iter().map(|target| {
        let [mut positions, mut normals] = [(); 2].map(|()| vec![Vec3::ZERO; mesh.vertices.positions.len()]);
        for delta in &target.deltas {
            positions[delta.vertex as usize] += delta.position;
            normals[delta.vertex as usize] += delta.normal;
        }
        let mut entry = json!({ "POSITION": writer.floats(&positions, VERTICES) });
        if !mesh.vertices.normals.is_empty() && normals.iter().any(|&normal| normal != Vec3::ZERO) {
            entry["NORMAL"] = writer.floats(&normals, VERTICES).into();
        }
        entry
    });
    targets.collect()
}
