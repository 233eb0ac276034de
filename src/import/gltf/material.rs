//! Materials, and the images that they use.

use super::accessor::Accessors;
use super::document::{Document, Uri, index_in, item};
use crate::base::diagnostic::{Error, Result, Warnings, bail};
use crate::import::texture::{self, Stored};
use crate::model::{Alpha, Deferred, Material, Physical, Texture, Wrap};
use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use rayon::prelude::*;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub struct SourceMaterial {
    pub material: Arc<Material>,
    /// The `TEXCOORD_n` that its base texture reads, and another that some of its maps do.
    pub uv_sets: (u64, Option<u64>),
}

pub fn read_all(
    document: &Document,
    accessors: &Accessors,
    files_read: &mut Vec<PathBuf>,
    warnings: &mut Warnings,
) -> Result<Vec<SourceMaterial>> {
    let raw = |index: usize| &document.raw["materials"][index];
    let mut pictures = BTreeMap::new();
    let mut texture = |info: &Value| {
        let Some(index) = image_of(document, info)? else { return Ok(None) };
        let picture = pictures.entry(index).or_insert_with(|| {
            let image = &document.root.images[index];
            let name = image.uri.clone().filter(|uri| !uri.starts_with("data:")).or(image.name.clone());
            let stored = find_image(document, accessors, index).map(|stored| stored.noted(files_read));
            texture::deferred(name.unwrap_or_else(|| format!("image {index}")), stored)
        });
        read_texture(document, info, picture.clone()).map(Some)
    };
    let mut sources = Vec::new();
    for index in 0..document.root.materials.len() {
        let (base, infos) = (base_of(raw(index)).1, maps_of(raw(index)));
        let mut sets = [base].into_iter().chain(infos).filter(|info| info.is_object()).map(uv_set);
        let first = sets.next().unwrap_or(0);
        let mut physical = read_physical(raw(index));
        for (map, info) in physical.maps.iter_mut().zip(infos) {
            *map = texture(info)?.map(|map| Texture { is_on_second_uvs: uv_set(info) != first, ..map });
        }
        sources.push((texture(base)?, physical, (first, sets.find(|&set| set != first))));
    }
    sources.par_iter().filter_map(|source| source.0.as_ref()).for_each(|base| _ = base.picture.get());

    let materials =
        document.root.materials.iter().enumerate().zip(sources).map(|((index, source), (base, physical, uv_sets))| {
            let material = Material {
                base_color: Vec4::from(numbers(base_of(raw(index)).0, 1.0)).clamp(Vec4::ZERO, Vec4::ONE),
                base_texture: base.and_then(|base| base.decoded().map_err(|warning| warnings.push(warning)).ok()),
                alpha: match source.alpha_mode {
                    Checked::Valid(AlphaMode::Mask) => Alpha::Mask(source.alpha_cutoff.unwrap_or_default().0),
                    Checked::Valid(AlphaMode::Blend) => Alpha::Blend,
                    _ => Alpha::Opaque,
                },
                double_sided: source.double_sided,
                unlit: raw(index)["extensions"]["KHR_materials_unlit"].is_object(),
                physical,
            };
            SourceMaterial { material: Arc::new(material), uv_sets }
        });
    Ok(materials.collect())
}

/// In the order of `Physical::maps`.
fn maps_of(material: &Value) -> [&Value; 4] {
    let metallic_roughness = &material["pbrMetallicRoughness"]["metallicRoughnessTexture"];
    [metallic_roughness, &material["normalTexture"], &material["occlusionTexture"], &material["emissiveTexture"]]
}

fn uv_set(info: &Value) -> u64 {
    info["extensions"]["KHR_texture_transform"]["texCoord"].as_u64().or(info["texCoord"].as_u64()).unwrap_or(0)
}

/// The factors, without the maps.
fn read_physical(material: &Value) -> Physical {
    let factor = |value: &Value| value.as_f64().map_or(1.0, |number| number.clamp(-1e4, 1e4) as f32);
    let (extensions, model) = (&material["extensions"], &material["pbrMetallicRoughness"]);
    let (metallic, roughness) = match extensions.get("KHR_materials_pbrSpecularGlossiness") {
        // The retired model is shown as a dielectric, and its gloss map is not read.
        Some(older) if older.get("specularGlossinessTexture").is_some() => (0.0, Physical::default().roughness),
        Some(older) => (0.0, 1.0 - factor(&older["glossinessFactor"])),
        None => (factor(&model["metallicFactor"]), factor(&model["roughnessFactor"])),
    };
    let strength = factor(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"]);
    Physical {
        metallic: metallic.clamp(0.0, 1.0),
        roughness: roughness.clamp(0.0, 1.0),
        emissive: Vec3::from(numbers(&material["emissiveFactor"], 0.0)).saturate() * strength.max(0.0),
        normal_scale: factor(&material["normalTexture"]["scale"]),
        occlusion_strength: factor(&material["occlusionTexture"]["strength"]).clamp(0.0, 1.0),
        maps: Default::default(),
    }
}

/// The base colour's factor and texture, in either material model.
fn base_of(material: &Value) -> (&Value, &Value) {
    match material["extensions"].get("KHR_materials_pbrSpecularGlossiness") {
        Some(older) => (&older["diffuseFactor"], &older["diffuseTexture"]),
        None => (
            &material["pbrMetallicRoughness"]["baseColorFactor"],
            &material["pbrMetallicRoughness"]["baseColorTexture"],
        ),
    }
}

fn numbers<const COUNT: usize>(array: &Value, default: f32) -> [f32; COUNT] {
    std::array::from_fn(|index| array[index].as_f64().map_or(default, |number| number.clamp(-1e9, 1e9) as f32))
}

fn image_of(document: &Document, info: &Value) -> Result<Option<usize>> {
    let Some(index) = index_in::<()>(&info["index"]) else { return Ok(None) };
    item(&document.root.textures, index, "texture")?;
    let texture = &document.raw["textures"][index.value()];
    let extensions = &texture["extensions"];
    let sources = [&extensions["EXT_texture_webp"], &extensions["KHR_texture_basisu"], texture];
    let image = sources.into_iter().find_map(|owner| index_in::<()>(&owner["source"]));
    image.map(|image| item(&document.root.images, image, "image").map(|_| image.value())).transpose()
}

fn find_image(document: &Document, accessors: &Accessors, index: usize) -> Result<Stored> {
    let image = &document.root.images[index];
    match (image.buffer_view, image.uri.as_deref().map(|uri| document.resolve(uri)).transpose()?) {
        (Some(view), _) => Ok(Stored::Embedded(accessors.view(view)?.to_vec())),
        (_, Some(Uri::Data(bytes))) => Ok(Stored::Embedded(bytes)),
        (_, Some(Uri::File(name))) => texture::locate(document.path, &name)
            .map(Stored::File)
            .ok_or_else(|| Error::input("the file does not exist")),
        (None, None) => bail!("it has no data"),
    }
}

fn read_texture(document: &Document, info: &Value, picture: Deferred) -> Result<Texture<Deferred>> {
    let transform = &info["extensions"]["KHR_texture_transform"];
    let source = index_in::<()>(&info["index"]).and_then(|index| document.root.textures[index.value()].sampler);
    let sampler =
        source.map(|index| item(&document.root.samplers, index, "sampler")).transpose()?.cloned().unwrap_or_default();
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    // The rotation is anticlockwise in a space whose V points down.
    let angle = -transform["rotation"].as_f64().unwrap_or(0.0).rem_euclid(std::f64::consts::TAU) as f32;
    let (scale, offset) =
        (Vec2::from(numbers(&transform["scale"], 1.0)), Vec2::from(numbers(&transform["offset"], 0.0)));
    let nearest = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
    Ok(Texture {
        wrap,
        nearest,
        texture_from_uv: Affine2::from_scale_angle_translation(scale, angle, offset),
        ..Texture::repeating(picture)
    })
}
