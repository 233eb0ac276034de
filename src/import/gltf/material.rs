//! Materials, and the images that they use.

use super::accessor::Accessors;
use super::document::{Document, Uri, index_in, item};
use crate::diagnostic::{Error, Result, Warnings, bail};
use crate::files;
use crate::import::texture;
use crate::model::{Alpha, Material, Texture, Wrap};
use crate::picture::Picture;
use glam::{Affine2, Vec2, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use rayon::prelude::*;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

pub struct SourceMaterial {
    pub material: Arc<Material>,
    /// The `TEXCOORD_n` that its base texture reads.
    pub uv_set: u64,
}

pub fn read_all(
    document: &Document,
    accessors: &Accessors,
    files_read: &mut Vec<PathBuf>,
    warnings: &mut Warnings,
) -> Result<Vec<SourceMaterial>> {
    let bases: Vec<(&Value, &Value)> =
        (0..document.root.materials.len()).map(|index| base_of(&document.raw["materials"][index])).collect();
    let images = bases.iter().map(|(_, texture)| image_of(document, texture)).collect::<Result<Vec<_>>>()?;
    let needed: BTreeSet<usize> = images.iter().flatten().copied().collect();
    let loaded: Vec<_> = needed.into_par_iter().map(|image| (image, load_image(document, accessors, image))).collect();
    let mut pictures = BTreeMap::new();
    for (index, result) in loaded {
        match result {
            Ok((picture, file)) => {
                files_read.extend(file);
                pictures.insert(index, Arc::new(picture));
            }
            Err(error) => {
                let image = &document.root.images[index];
                let name = image.uri.clone().filter(|uri| !uri.starts_with("data:")).or(image.name.clone());
                warnings.push(texture::missing(&name.unwrap_or_else(|| format!("image {index}")), error));
            }
        }
    }

    let sources = document.root.materials.iter().enumerate().zip(bases).zip(images);
    let materials = sources.map(|(((index, source), (factor, info)), image)| {
        let transform = &info["extensions"]["KHR_texture_transform"];
        let picture = image.and_then(|image| pictures.get(&image));
        let material = Material {
            base_color: Vec4::from(numbers(factor, 1.0)).clamp(Vec4::ZERO, Vec4::ONE),
            base_texture: picture
                .map(|picture| read_texture(document, info, transform, picture.clone()))
                .transpose()?,
            alpha: match source.alpha_mode {
                Checked::Valid(AlphaMode::Mask) => Alpha::Mask(source.alpha_cutoff.unwrap_or_default().0),
                Checked::Valid(AlphaMode::Blend) => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            double_sided: source.double_sided,
            unlit: document.raw["materials"][index]["extensions"]["KHR_materials_unlit"].is_object(),
        };
        let uv_set = transform["texCoord"].as_u64().or(info["texCoord"].as_u64()).unwrap_or(0);
        Ok(SourceMaterial { material: Arc::new(material), uv_set })
    });
    materials.collect()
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

fn load_image(document: &Document, accessors: &Accessors, index: usize) -> Result<(Picture, Option<PathBuf>)> {
    let image = &document.root.images[index];
    match (image.buffer_view, image.uri.as_deref().map(|uri| document.resolve(uri)).transpose()?) {
        (Some(view), _) => Ok((texture::decode(accessors.view(view)?)?, None)),
        (_, Some(Uri::Data(bytes))) => Ok((texture::decode(&bytes)?, None)),
        (_, Some(Uri::File(name))) => {
            let path = texture::locate(document.path, &name).ok_or_else(|| Error::input("the file does not exist"))?;
            Ok((texture::decode(&files::read_bytes(&path)?)?, Some(path)))
        }
        (None, None) => bail!("it has no data"),
    }
}

fn read_texture(document: &Document, info: &Value, transform: &Value, picture: Arc<Picture>) -> Result<Texture> {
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
