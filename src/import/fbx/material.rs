//! Converts FBX and MTL materials, and finds their textures.

use crate::base::diagnostic::{Error, Result, Warnings};
use crate::import::texture::{self, ImageSource};
use crate::model::{Alpha, Deferred, Material, Physical, Texture, Wrap};
use glam::{Affine2, Vec2, Vec3};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Converts each material and each texture file once.
pub struct MaterialReader<'a> {
    model_path: &'a Path,
    files_read: &'a mut Vec<PathBuf>,
    warnings: &'a mut Warnings,
    /// Converted materials by their id, each with the name of the UV set that it uses.
    materials: HashMap<Option<u32>, (Arc<Material>, String)>,
    /// Pictures by ufbx's index of their file.
    pictures: HashMap<u32, Deferred>,
}

impl<'a> MaterialReader<'a> {
    pub fn new(model_path: &'a Path, files_read: &'a mut Vec<PathBuf>, warnings: &'a mut Warnings) -> Self {
        Self { model_path, files_read, warnings, materials: HashMap::new(), pictures: HashMap::new() }
    }

    /// Returns a material and the name of its UV set. `None` gives the default material.
    pub fn read(&mut self, source: Option<&ufbx::Material>) -> (Arc<Material>, String) {
        let id = source.map(|source| source.element.typed_id);
        if !self.materials.contains_key(&id) {
            let (material, uv_set) = source.map(|source| self.convert(source)).unwrap_or_default();
            // These formats have no such flag, and the packages that write them show both sides.
            self.materials.insert(id, (Arc::new(Material { double_sided: true, ..material }), uv_set));
        }
        self.materials[&id].clone()
    }

    fn convert(&mut self, source: &ufbx::Material) -> (Material, String) {
        let base_map = file_texture(&source.pbr.base_color, &source.fbx.diffuse_color);
        let mut base_texture = None;
        if let Some(map) = base_map {
            match self.texture(map).decoded() {
                Ok(texture) => base_texture = Some(texture),
                Err(warning) => self.warnings.push(warning),
            }
        }
        // A texture replaces the colour, which exporters then leave at black or at their default grey.
        let color = match (&base_texture, base_map) {
            (Some(_), _) => Vec3::ONE,
            (None, None) if source.pbr.base_color.has_value => base_color(source),
            _ => Material::default().base_color.truncate(),
        };
        let opacity_maps = [&source.pbr.opacity, &source.fbx.transparency_color, &source.fbx.transparency_factor];
        let has_opacity_map = opacity_maps.iter().any(|map| map.texture.is_some());
        let opacity = if has_opacity_map { 1.0 } else { opacity(source) };
        let has_holes = has_opacity_map && base_texture.as_ref().is_some_and(|texture| texture.picture.has_alpha());
        let alpha = if has_holes || opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque };
        let physical = self.physical(source);
        let material = Material { base_texture, alpha, physical, ..Material::plain(color.extend(opacity)) };
        (material, base_map.map(|map| map.uv_set.to_string()).unwrap_or_default())
    }

    fn physical(&mut self, source: &ufbx::Material) -> Physical {
        let constant = |map: &ufbx::MaterialMap| if map.texture.is_none() { scalar(map) } else { None };
        let mut physical = Physical::default();
        // A Phong material keeps the defaults, since its shininess and reflection say little about how it should look.
        if source.features.pbr.enabled {
            physical.metallic = constant(&source.pbr.metalness).unwrap_or(0.0);
            physical.roughness = constant(&source.pbr.roughness).unwrap_or(physical.roughness);
        }
        let normal_map = source.fbx.normal_map.texture.as_ref().and_then(|texture| texture.file_textures.first());
        physical.maps[Physical::NORMAL_MAP] = normal_map.map(|map| self.texture(map));
        physical
    }

    fn texture(&mut self, source: &ufbx::Texture) -> Texture<Deferred> {
        if !self.pictures.contains_key(&source.file_index) {
            let name = [&source.relative_filename, &source.absolute_filename]
                .into_iter()
                .find(|name| !name.is_empty())
                .unwrap_or(&source.element.name);
            let picture = texture::deferred(name.to_string(), self.find(source), self.files_read);
            self.pictures.insert(source.file_index, picture);
        }
        let wrap = [source.wrap_u, source.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        // V runs up in the file, and down in our meshes.
        let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
        let m = &source.texture_to_uv;
        let placed = Affine2::from_cols_array(&[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|value| value as f32));
        let texture_from_uv =
            if source.has_uv_transform && placed.is_finite() { flip * placed * flip } else { Affine2::IDENTITY };
        Texture { wrap, texture_from_uv, ..Texture::repeating(self.pictures[&source.file_index].clone()) }
    }

    fn find(&self, source: &ufbx::Texture) -> Result<ImageSource> {
        if !source.content.is_empty() {
            return Ok(ImageSource::Embedded(source.content.to_vec()));
        }
        let found = [&source.relative_filename, &source.absolute_filename]
            .into_iter()
            .find_map(|stored| texture::locate(self.model_path, stored));
        found.map(ImageSource::File).ok_or_else(|| {
            Error::input("the file does not exist").help("put it beside the model, or in a `textures` folder there")
        })
    }
}

/// Returns the first file of the texture on `map`, or else of the texture on `fallback`.
fn file_texture<'a>(map: &'a ufbx::MaterialMap, fallback: &'a ufbx::MaterialMap) -> Option<&'a ufbx::Texture> {
    let texture = map.texture.as_ref().or(fallback.texture.as_ref())?;
    texture.file_textures.first().map(|file| &**file)
}

/// Clamps a value to the range from 0 to 1. NaN gives 1.
fn saturate(value: f64) -> f32 {
    if value.is_nan() { 1.0 } else { value.clamp(0.0, 1.0) as f32 }
}

fn scalar(map: &ufbx::MaterialMap) -> Option<f32> {
    map.has_value.then(|| saturate(map.value_vec4.x))
}

fn base_color(source: &ufbx::Material) -> Vec3 {
    let value = source.pbr.base_color.value_vec4;
    Vec3::from([value.x, value.y, value.z].map(saturate)) * scalar(&source.pbr.base_factor).unwrap_or(1.0)
}

/// Exporters disagree on what the transparency colour and factor mean, but they all write an opacity as well.
/// An opacity of 0 is taken as opaque, so that the mesh does not vanish.
fn opacity(source: &ufbx::Material) -> f32 {
    let property = |name: &str| source.element.props.find_prop(name).map(|prop| saturate(prop.value_vec4.x));
    let stated = scalar(&source.pbr.opacity).or_else(|| property("Opacity")).or_else(|| property("obj|d"));
    stated.filter(|&opacity| opacity > 0.0).unwrap_or(1.0)
}
