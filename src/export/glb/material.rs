//! Writes materials and their base colour textures, each only once.

use super::file::GlbFile;
use crate::model::{Alpha, Deferred, Material, Physical, Texture, Wrap};
use serde_json::json;
use std::collections::HashMap;
use std::io;
use std::sync::Arc;

// A glTF sampler uses OpenGL's constants.
const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const REPEAT: u32 = 10_497;
const CLAMP_TO_EDGE: u32 = 33_071;
const MIRRORED_REPEAT: u32 = 33_648;

/// The file's indices of what has been written, by its address in memory.
#[derive(Default)]
pub struct MaterialWriter {
    materials: HashMap<*const Material, usize>,
    images: HashMap<Deferred, usize>,
}

impl MaterialWriter {
    /// Gives the material's index in the file.
    pub fn add(&mut self, file: &mut GlbFile, material: &Arc<Material>) -> io::Result<usize> {
        if let Some(&index) = self.materials.get(&Arc::as_ptr(material)) {
            return Ok(index);
        }
        // The metallic-roughness map is not written, and the factors that scale it would be wrong without it.
        let [metallic_roughness_map, ..] = &material.physical.maps;
        let physical = if metallic_roughness_map.is_some() { &Physical::default() } else { &material.physical };
        let mut entry = json!({
            "pbrMetallicRoughness": {
                "baseColorFactor": material.base_color.to_array(),
                "metallicFactor": physical.metallic,
                "roughnessFactor": physical.roughness,
            },
            "doubleSided": material.double_sided,
        });
        match material.alpha {
            Alpha::Opaque => {}
            Alpha::Mask(cutoff) => {
                entry["alphaMode"] = "MASK".into();
                entry["alphaCutoff"] = cutoff.max(0.0).into();
            }
            Alpha::Blend => entry["alphaMode"] = "BLEND".into(),
        }
        if material.unlit {
            entry["extensions"] = json!({ "KHR_materials_unlit": {} });
            file.use_extension("KHR_materials_unlit");
        }
        if let Some(texture) = &material.base_texture {
            entry["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": self.add_texture(file, texture)? });
        }
        let index = file.push("materials", entry);
        self.materials.insert(Arc::as_ptr(material), index);
        Ok(index)
    }

    fn add_texture(&mut self, file: &mut GlbFile, texture: &Texture) -> io::Result<usize> {
        let image = self.add_image(file, &texture.picture)?;
        let [wrap_s, wrap_t] = texture.wrap.map(|wrap| match wrap {
            Wrap::Repeat => REPEAT,
            Wrap::Clamp => CLAMP_TO_EDGE,
            Wrap::Mirror => MIRRORED_REPEAT,
        });
        let filter = if texture.nearest { NEAREST } else { LINEAR };
        let sampler = file.push("samplers", json!({ "wrapS": wrap_s, "wrapT": wrap_t, "magFilter": filter }));
        Ok(file.push("textures", json!({ "source": image, "sampler": sampler })))
    }

    fn add_image(&mut self, file: &mut GlbFile, picture: &Deferred) -> io::Result<usize> {
        if let Some(&index) = self.images.get(picture) {
            return Ok(index);
        }
        let mut png = Vec::new();
        let decoded = picture.decode().map_err(|warning| io::Error::other(warning.to_string()))?;
        decoded.write_png(&mut png, decoded.has_alpha())?;
        let view = file.buffer_view(&png, None);
        let index = file.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        self.images.insert(picture.clone(), index);
        Ok(index)
    }
}
