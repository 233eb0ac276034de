//! Materials, with embedded or neighbouring textures.

use crate::base::diagnostic::{Error, Result, Warnings};
use crate::import::texture::{self, Stored};
use crate::model::{Alpha, Deferred, Material, Physical, Texture, Wrap};
use glam::{Affine2, Vec2, Vec3, Vec4};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Materials<'a> {
    model_path: &'a Path,
    files_read: &'a mut Vec<PathBuf>,
    warnings: &'a mut Warnings,
    /// By id, each with the name of the UV set that it reads.
    materials: HashMap<Option<u32>, (Arc<Material>, String)>,
    /// By file.
    pictures: HashMap<u32, Deferred>,
}

impl<'a> Materials<'a> {
    pub fn new(model_path: &'a Path, files_read: &'a mut Vec<PathBuf>, warnings: &'a mut Warnings) -> Self {
        Self { model_path, files_read, warnings, materials: HashMap::new(), pictures: HashMap::new() }
    }

    pub fn read(&mut self, source: Option<&ufbx::Material>) -> (Arc<Material>, String) {
        let id = source.map(|source| source.element.typed_id);
        if !self.materials.contains_key(&id) {
            let (material, uv_set) = source.map(|source| self.convert(source)).unwrap_or_default();
            // These formats do not say, and the packages that write them show both sides.
            self.materials.insert(id, (Arc::new(Material { double_sided: true, ..material }), uv_set));
        }
        self.materials[&id].clone()
    }

    fn convert(&mut self, source: &ufbx::Material) -> (Material, String) {
        let (pbr, fbx) = (&source.pbr, &source.fbx);
        let unit = |value: f64| if value.is_nan() { 1.0 } else { value.clamp(0.0, 1.0) as f32 };
        let scalar = |map: &ufbx::MaterialMap| map.has_value.then(|| unit(map.value_vec4.x));
        let map = pbr
            .base_color
            .texture
            .as_ref()
            .or(fbx.diffuse_color.texture.as_ref())
            .and_then(|texture| texture.file_textures.first());
        let base_texture =
            map.and_then(|map| self.texture(map).decoded().map_err(|warning| self.warnings.push(warning)).ok());
        let value = pbr.base_color.value_vec4;
        // A texture replaces the colour, which exporters then leave at black or at their default grey.
        let color = match (&base_texture, map) {
            (Some(_), _) => Vec3::ONE,
            (None, None) if pbr.base_color.has_value => {
                Vec3::from([value.x, value.y, value.z].map(unit)) * scalar(&pbr.base_factor).unwrap_or(1.0)
            }
            _ => Material::default().base_color.truncate(),
        };
        // Transparency's colour and factor mean different things to every exporter, but all write `Opacity` too.
        let stated = |name: &str| source.element.props.find_prop(name).map(|prop| unit(prop.value_vec4.x));
        let is_mapped =
            [&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor].iter().any(|map| map.texture.is_some());
        let opacity = scalar(&pbr.opacity)
            .or_else(|| stated("Opacity"))
            .or_else(|| stated("obj|d"))
            .filter(|&opacity| opacity > 0.0 && !is_mapped)
            .unwrap_or(1.0);
        let has_holes = base_texture.as_ref().is_some_and(|texture| is_mapped && texture.picture.has_alpha());
        let alpha = if has_holes || opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque };
        let mut physical = Physical::default();
        // A Phong material's shininess and reflection say little about how it should look.
        if source.features.pbr.enabled {
            physical.metallic = scalar(&pbr.metalness).filter(|_| pbr.metalness.texture.is_none()).unwrap_or(0.0);
            physical.roughness =
                scalar(&pbr.roughness).filter(|_| pbr.roughness.texture.is_none()).unwrap_or(physical.roughness);
        }
        let normal_map = fbx.normal_map.texture.as_ref().and_then(|texture| texture.file_textures.first());
        physical.maps[Physical::NORMAL_MAP] = normal_map.map(|map| self.texture(map));
        (
            Material { base_texture, alpha, physical, ..Material::plain(Vec4::from((color, opacity))) },
            map.map(|map| map.uv_set.to_string()).unwrap_or_default(),
        )
    }

    fn texture(&mut self, source: &ufbx::Texture) -> Texture<Deferred> {
        if !self.pictures.contains_key(&source.file_index) {
            let name = [&source.relative_filename, &source.absolute_filename]
                .into_iter()
                .find(|name| !name.is_empty())
                .unwrap_or(&source.element.name);
            let stored = self.find(source).map(|stored| stored.noted(self.files_read));
            self.pictures.insert(source.file_index, texture::deferred(name.to_string(), stored));
        }
        let wrap = [source.wrap_u, source.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        // The file's V runs up, and ours down.
        let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
        let m = &source.texture_to_uv;
        let placed = Affine2::from_cols_array(&[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|value| value as f32));
        let texture_from_uv =
            if source.has_uv_transform && placed.is_finite() { flip * placed * flip } else { Affine2::IDENTITY };
        Texture { wrap, texture_from_uv, ..Texture::repeating(self.pictures[&source.file_index].clone()) }
    }

    fn find(&self, source: &ufbx::Texture) -> Result<Stored> {
        if !source.content.is_empty() {
            return Ok(Stored::Embedded(source.content.to_vec()));
        }
        let found = [&source.relative_filename, &source.absolute_filename]
            .into_iter()
            .find_map(|stored| texture::locate(self.model_path, stored));
        found.map(Stored::File).ok_or_else(|| {
            Error::input("the file does not exist").help("put it beside the model, or in a `textures` folder there")
        })
    }
}
