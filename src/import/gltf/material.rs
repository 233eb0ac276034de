//! Converts glTF materials, and finds the images that they use.

use super::accessor::Accessors;
use super::document::{Document, Uri, index_in, item};
use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings, bail};
use crate::base::files::Asset;
use crate::base::limits::MAGNITUDE;
use crate::import::texture::{ImageSource, PictureFinder, Reference};
use crate::model::{Alpha, Deferred, Material, Physical, Texture, Wrap};
use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use rayon::prelude::*;
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A material's factors are clamped to this, far above real values, so that shading stays finite.
const MAX_FACTOR: f64 = 1e4;

pub struct SourceMaterial {
    pub material: Arc<Material>,
    /// The `TEXCOORD_n` of its first texture, and a second set if one of its other maps needs it.
    pub uv_sets: (u64, Option<u64>),
}

pub fn read_all(
    document: &Document,
    accessors: &Accessors,
    files_read: &mut Vec<Asset>,
    warnings: &mut Warnings,
) -> Result<Vec<SourceMaterial>> {
    let mut textures =
        TextureReader { document, accessors, finder: PictureFinder::default(), pictures: BTreeMap::new() };
    let mut materials = Vec::new();
    let mut base_textures = Vec::new();
    for (index, source) in document.root.materials.iter().enumerate() {
        let raw = &document.raw["materials"][index];
        let (_, base_info) = base_color_of(raw);
        let infos = map_infos(raw);
        let mut sets = [base_info].into_iter().chain(infos).filter(|info| info.is_object()).map(uv_set);
        let first_set = sets.next().unwrap_or(0);
        let second_set = sets.find(|&set| set != first_set);
        let mut material = read_factors(source, raw);
        for (map, info) in material.physical.maps.iter_mut().zip(infos) {
            let set = uv_set(info);
            if info.is_object() && set != first_set && Some(set) != second_set {
                warnings.push(Warning::new(
                    WarningKind::UnreadMaterial,
                    "a material's maps on a third UV set are left out",
                ));
                continue;
            }
            *map = textures.read(info)?.map(|map| Texture { is_on_second_uvs: set != first_set, ..map });
        }
        if raw["extensions"]["KHR_materials_pbrSpecularGlossiness"]["specularGlossinessTexture"].is_object() {
            warnings.push(Warning::new(
                WarningKind::UnreadMaterial,
                "a material's `specularGlossinessTexture` is not read",
            ));
        }
        base_textures.push(textures.read(base_info)?);
        materials.push((material, (first_set, second_set)));
    }
    files_read.extend(textures.finder.finish(warnings));
    // Nearly every look needs the base textures, so they are checked now and in parallel.
    let faults: Vec<_> = base_textures.par_iter().map(|base| base.as_ref()?.picture.size().err().cloned()).collect();
    let finished =
        materials.into_iter().zip(base_textures).zip(faults).map(|(((mut material, uv_sets), base), fault)| {
            match fault {
                None => material.base_texture = base,
                Some(warning) => warnings.push(warning),
            }
            SourceMaterial { material: Arc::new(material), uv_sets }
        });
    Ok(finished.collect())
}

/// Reads textures. Those that use the same image share one picture.
struct TextureReader<'a> {
    document: &'a Document<'a>,
    accessors: &'a Accessors<'a>,
    finder: PictureFinder,
    pictures: BTreeMap<usize, Deferred>,
}

impl TextureReader<'_> {
    /// Reads what a `textureInfo` object refers to. Returns `None` if the object is absent or has no image.
    fn read(&mut self, info: &Value) -> Result<Option<Texture>> {
        let Some(index) = image_of(self.document, info)? else { return Ok(None) };
        if !self.pictures.contains_key(&index) {
            let picture = self.find(index);
            self.pictures.insert(index, picture);
        }
        read_texture(self.document, info, self.pictures[&index].clone()).map(Some)
    }

    fn find(&mut self, index: usize) -> Deferred {
        let embedded = match image_data(self.document, self.accessors, index) {
            Ok(Uri::File(path)) => {
                let reference =
                    Reference { owners: &[self.document.path], paths: &[path], tiles: &[], resolve: &|_| None };
                return self.finder.find(reference).picture;
            }
            Ok(Uri::Data(bytes)) => Ok(ImageSource::Embedded(bytes)),
            Err(error) => Err(error),
        };
        let image = &self.document.root.images[index];
        let address = image.uri.clone().filter(|uri| !uri.starts_with("data:"));
        let name = address.or(image.name.clone()).unwrap_or_else(|| format!("image {index}"));
        self.finder.deferred(&name, embedded)
    }
}

/// Reads a material without its textures.
fn read_factors(source: &gltf::json::Material, raw: &Value) -> Material {
    let (base_color, _) = base_color_of(raw);
    Material {
        base_color: Vec4::from(numbers(base_color, 1.0)).clamp(Vec4::ZERO, Vec4::ONE),
        base_texture: None,
        alpha: match source.alpha_mode {
            Checked::Valid(AlphaMode::Mask) => Alpha::Mask(source.alpha_cutoff.unwrap_or_default().0),
            Checked::Valid(AlphaMode::Blend) => Alpha::Blend,
            _ => Alpha::Opaque,
        },
        double_sided: source.double_sided,
        unlit: raw["extensions"]["KHR_materials_unlit"].is_object(),
        physical: read_physical(raw),
    }
}

/// Returns a material's `textureInfo` objects in the order of `Physical::maps`.
fn map_infos(material: &Value) -> [&Value; 4] {
    let metallic_roughness = &material["pbrMetallicRoughness"]["metallicRoughnessTexture"];
    [metallic_roughness, &material["normalTexture"], &material["occlusionTexture"], &material["emissiveTexture"]]
}

fn uv_set(info: &Value) -> u64 {
    info["extensions"]["KHR_texture_transform"]["texCoord"].as_u64().or(info["texCoord"].as_u64()).unwrap_or(0)
}

fn read_physical(material: &Value) -> Physical {
    let factor = |value: &Value| value.as_f64().map_or(1.0, |number| number.clamp(-MAX_FACTOR, MAX_FACTOR) as f32);
    let extensions = &material["extensions"];
    let model = &material["pbrMetallicRoughness"];
    let (metallic, roughness) = match extensions.get("KHR_materials_pbrSpecularGlossiness") {
        // A specular-glossiness material is shown as a dielectric, and its gloss map is not read.
        Some(specular_glossiness) if specular_glossiness.get("specularGlossinessTexture").is_some() => {
            (0.0, Physical::default().roughness)
        }
        Some(specular_glossiness) => (0.0, 1.0 - factor(&specular_glossiness["glossinessFactor"])),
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

/// Returns the base colour's factor and its `textureInfo`, in either material model.
fn base_color_of(material: &Value) -> (&Value, &Value) {
    match material["extensions"].get("KHR_materials_pbrSpecularGlossiness") {
        Some(specular_glossiness) => (&specular_glossiness["diffuseFactor"], &specular_glossiness["diffuseTexture"]),
        None => (
            &material["pbrMetallicRoughness"]["baseColorFactor"],
            &material["pbrMetallicRoughness"]["baseColorTexture"],
        ),
    }
}

fn numbers<const COUNT: usize>(array: &Value, default: f32) -> [f32; COUNT] {
    std::array::from_fn(|index| {
        array[index].as_f64().map_or(default, |number| (number as f32).clamp(-MAGNITUDE, MAGNITUDE))
    })
}

/// Returns the index of a texture's image, preferring a WebP or KTX2 version to the fallback.
fn image_of(document: &Document, info: &Value) -> Result<Option<usize>> {
    let Some(index) = index_in::<()>(&info["index"]) else { return Ok(None) };
    item(&document.root.textures, index, "texture")?;
    let texture = &document.raw["textures"][index.value()];
    let extensions = &texture["extensions"];
    let sources =
        [&extensions["EXT_texture_webp"], &extensions["KHR_texture_basisu"], texture, &extensions["MSFT_texture_dds"]];
    let image = sources.into_iter().find_map(|owner| index_in::<()>(&owner["source"]));
    let Some(image) = image else { return Ok(None) };
    item(&document.root.images, image, "image")?;
    Ok(Some(image.value()))
}

fn image_data(document: &Document, accessors: &Accessors, index: usize) -> Result<Uri> {
    let image = &document.root.images[index];
    match (image.buffer_view, &image.uri) {
        (Some(view), _) => Ok(Uri::Data(accessors.view(view)?.to_vec())),
        (None, Some(uri)) => document.resolve(uri),
        (None, None) => bail!("it has no data"),
    }
}

fn read_texture(document: &Document, info: &Value, picture: Deferred) -> Result<Texture> {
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
    let scale = Vec2::from(numbers(&transform["scale"], 1.0));
    let offset = Vec2::from(numbers(&transform["offset"], 0.0));
    let nearest = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
    Ok(Texture {
        wrap,
        nearest,
        texture_from_uv: Affine2::from_scale_angle_translation(scale, angle, offset),
        ..Texture::repeating(picture)
    })
}
