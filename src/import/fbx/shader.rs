//! Reads an FBX material's properties and texture connections, for any of the shaders that `ufbx` knows.

use super::surface::{Map, Surface, agreed_opacity};
use crate::import::texture::ALPHA;
use crate::model::Wrap;
use glam::{Affine2, Vec3};
use ufbx::{MaterialMap, ShaderType};

/// Maya connects these to every Stingray material. They light its viewport, and are not the artist's.
const STINGRAY_LIGHTING: [&str; 3] = ["TEX_global_diffuse_cube", "TEX_global_specular_cube", "TEX_brdf_lut"];
/// Emission is clamped to this, far above real values, so that shading stays finite.
const MAX_EMISSION: f64 = 1e4;

pub fn read(source: &ufbx::Material) -> Surface<'_> {
    let (fbx, pbr) = (&source.fbx, &source.pbr);
    let mut maps = MapReader { source, seen: Vec::new(), unread: Vec::new() };
    let mut surface = Surface {
        color: color(&pbr.base_color).map(|color| color * scalar(&pbr.base_factor).unwrap_or(1.0)),
        color_map: maps.first_of(&[&pbr.base_color, &fbx.diffuse_color]),
        opacity_map: maps.first_of(&[&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor]),
        emission_map: maps.first_of(&[&pbr.emission_color]),
        occlusion_map: maps.first_of(&[&pbr.ambient_occlusion]),
        ..Surface::default()
    };
    if property(source, "Maya|use_opacity_map").is_some_and(|flag| flag > 0.0) {
        surface.opacity_map = surface.color_map.clone().map(|map| Map { component: Some(ALPHA), ..map });
    }
    // A texture replaces the value, which exporters then leave at anything.
    if surface.opacity_map.is_none() {
        surface.opacity = opacity(source);
    }
    let strength = pbr.emission_factor.has_value.then_some(pbr.emission_factor.value_vec4.x);
    let strength = strength.filter(|strength| strength.is_finite()).unwrap_or(1.0).clamp(0.0, MAX_EMISSION) as f32;
    let emission = if surface.emission_map.is_some() { Some(Vec3::ONE) } else { color(&pbr.emission_color) };
    surface.emission = emission.map(|emission| emission * strength);

    // The other shaders take a height map in the same input.
    let takes_only_normals = matches!(
        source.shader_type,
        ShaderType::ShaderfxGraph
            | ShaderType::GltfMaterial
            | ShaderType::E3DsMaxPbrMetalRough
            | ShaderType::E3DsMaxPbrSpecGloss
    );
    surface.normal_map = maps.first_of(&[if takes_only_normals { &pbr.normal_map } else { &fbx.normal_map }]);

    // A Phong material keeps the defaults, since its shininess and reflection say little about how it should look.
    if source.features.pbr.enabled {
        surface.metallic = scalar(&pbr.metalness);
        surface.roughness = scalar(&pbr.roughness).or(scalar(&pbr.glossiness).map(|gloss| 1.0 - gloss));
        surface.metallic_map = maps.first_of(&[&pbr.metalness]);
        surface.roughness_map = maps.first_of(&[&pbr.roughness]);
        if surface.roughness_map.is_none() {
            surface.roughness_map = maps.first_of(&[&pbr.glossiness]).map(|map| Map { scale: -1.0, bias: 1.0, ..map });
        }
        surface.unread = unread_layers(source, surface.opacity);
    }
    surface.unread.extend(maps.finish());
    surface
}

/// Names the layers of a physical shader that are switched on, and that our materials do not have.
fn unread_layers(source: &ufbx::Material, opacity: Option<f32>) -> Vec<String> {
    let pbr = &source.pbr;
    let mut layers =
        vec![("coat", &pbr.coat_factor), ("sheen", &pbr.sheen_factor), ("subsurface", &pbr.subsurface_factor)];
    // Some exporters also write transmission as an opacity, which is read.
    if opacity.is_none_or(|opacity| opacity == 1.0) {
        layers.push(("transmission", &pbr.transmission_factor));
    }
    layers.retain(|(_, weight)| scalar(weight).is_some_and(|weight| weight > 0.0));
    layers.into_iter().map(|(name, _)| name.to_owned()).collect()
}

/// Reads textures, and remembers which connections are left.
struct MapReader<'a> {
    source: &'a ufbx::Material,
    /// The textures that were read, or that the material switches off.
    seen: Vec<&'a ufbx::Texture>,
    unread: Vec<String>,
}

impl<'a> MapReader<'a> {
    /// Reads the texture of the first input that has one.
    fn first_of(&mut self, inputs: &[&'a MaterialMap]) -> Option<Map<'a>> {
        let (input, texture) = inputs.iter().find_map(|input| Some((input, &**input.texture.as_ref()?)))?;
        if !input.texture_enabled {
            self.seen.push(texture);
            return None;
        }
        let file = texture.file_textures.first()?;
        self.seen.push(texture);
        if texture.file_textures.len() > 1 {
            self.unread.push(format!("{}, after its first layer", texture.element.name));
        }
        Some(read_map(file))
    }

    /// Names what was not read.
    fn finish(mut self) -> Vec<String> {
        for link in &self.source.textures {
            let input = link.material_prop.rsplit('|').next().unwrap_or_default();
            // Exporters connect one file both to a shader's own input and to the standard one.
            let is_same = |seen: &&ufbx::Texture| {
                seen.element.element_id == link.texture.element.element_id
                    || (seen.has_file && seen.file_index == link.texture.file_index)
            };
            if !self.seen.iter().any(is_same) && !STINGRAY_LIGHTING.contains(&input) {
                self.unread.push(input.to_owned());
            }
        }
        self.unread
    }
}

fn read_map(source: &ufbx::Texture) -> Map<'_> {
    let stored = [&source.relative_filename, &source.absolute_filename];
    let mut paths: Vec<_> = stored.into_iter().filter(|path| !path.is_empty()).map(ToString::to_string).collect();
    if paths.is_empty() {
        paths.push(source.element.name.to_string());
    }
    let wrap = [source.wrap_u, source.wrap_v]
        .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
    let m = &source.texture_to_uv;
    let placed = Affine2::from_cols_array(&[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|value| value as f32));
    let picture_from_st = if source.has_uv_transform && placed.is_finite() { placed } else { Affine2::IDENTITY };
    Map { embedded: &source.content, uv_set: &source.uv_set, picture_from_st, wrap, ..Map::new(paths) }
}

/// Clamps a value to the range from 0 to 1. NaN gives 1.
fn saturate(value: f64) -> f32 {
    if value.is_nan() { 1.0 } else { value.clamp(0.0, 1.0) as f32 }
}

fn scalar(map: &MaterialMap) -> Option<f32> {
    map.has_value.then(|| saturate(map.value_vec4.x))
}

fn color(map: &MaterialMap) -> Option<Vec3> {
    let value = map.value_vec4;
    map.has_value.then(|| Vec3::from([value.x, value.y, value.z].map(saturate)))
}

fn property(source: &ufbx::Material, name: &str) -> Option<f32> {
    source.element.props.find_prop(name).map(|property| saturate(property.value_vec4.x))
}

fn opacity(source: &ufbx::Material) -> Option<f32> {
    let own = scalar(&source.pbr.opacity).or(property(source, "Maya|opacity"));
    own.or_else(|| agreed_opacity([property(source, "Opacity"), transparency(source).map(|clear| 1.0 - clear)]))
}

/// Transparency is a factor times a colour. Maya varies the colour, and 3ds Max the factor.
fn transparency(source: &ufbx::Material) -> Option<f32> {
    let factor = scalar(&source.fbx.transparency_factor);
    let states_color = source.element.props.props.iter().any(|property| &*property.name == "TransparentColor");
    if !states_color && factor.is_some_and(|factor| factor < 1.0) {
        return factor;
    }
    // Maya leaves out the colour when it is black, and writes a factor of 1.
    let mean = color(&source.fbx.transparency_color)?.element_sum() / 3.0;
    Some(factor? * mean)
}
