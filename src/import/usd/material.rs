//! `UsdPreviewSurface` networks to our materials.

use super::network::{self, Upstream, constant, four_numbers, shader_id, upstream};
use super::pictures::{self, AssetPictures};
use super::stage::Prim;
use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings};
use crate::base::files::Asset;
use crate::import::texture::{PictureChannel, with_v_down};
use crate::model::{Alpha, Deferred, Material, Physical, Texture, Wrap};
use glam::{Affine2, Vec3, Vec4};
use std::collections::HashMap;
use std::sync::Arc;

/// `UsdPreviewSurface`'s fallbacks.
const DIFFUSE_COLOR: f32 = 0.18;
const ROUGHNESS: f32 = 0.5;

/// A material, with the primvars that it needs from a shape.
#[derive(Clone)]
pub struct BoundMaterial {
    pub material: Arc<Material>,
    /// The texture coordinates, if the material names them.
    pub uv_set: Option<String>,
    /// A primvar that gives the colour, with the colour of a shape that lacks it.
    pub color_primvar: Option<(String, Vec3)>,
    pub opacity_primvar: Option<String>,
}

impl BoundMaterial {
    /// What a shape with no material shows. Both sides are drawn, as in `usdview` and `usdrecord`.
    pub fn display_color() -> Self {
        Self {
            material: Arc::new(Material { double_sided: true, ..Material::plain(Vec4::ONE) }),
            uv_set: None,
            color_primvar: Some(("displayColor".to_owned(), Material::default().base_color.truncate())),
            opacity_primvar: Some("displayOpacity".to_owned()),
        }
    }
}

#[derive(Default)]
pub struct PreviewMaterials {
    /// By the id of the material's prim. `None` if it has no preview surface.
    converted: HashMap<usize, Option<BoundMaterial>>,
    pictures: AssetPictures,
}

/// What drives one input of a surface.
struct SurfaceInput {
    /// The constant, or the fallback of the shader that drives the input.
    value: Vec4,
    map: Option<TextureMap>,
    primvar: Option<String>,
}

struct TextureMap {
    /// Three for a colour, or the same one three times for a number.
    channels: [PictureChannel; 3],
    uv_set: Option<String>,
    /// V runs up on both sides.
    picture_from_st: Affine2,
    wrap: [String; 2],
}

impl PreviewMaterials {
    /// Reports what was guessed, and returns the texture files.
    pub fn finish(self, warnings: &mut Warnings) -> Vec<Asset> {
        self.pictures.finder.finish(warnings)
    }

    pub fn read(&mut self, material: &Prim, warnings: &mut Warnings) -> Result<Option<BoundMaterial>> {
        if let Some(converted) = self.converted.get(&material.id()) {
            return Ok(converted.clone());
        }
        let converted = match preview_surface(material, warnings)? {
            Some(surface) => Some(SurfaceReader { surface, pictures: &mut self.pictures, warnings }.convert()?),
            None => None,
        };
        self.converted.insert(material.id(), converted.clone());
        Ok(converted)
    }
}

/// Looks at the surface output of every renderer, the universal one first.
fn preview_surface<'a>(material: &Prim<'a>, warnings: &mut Warnings) -> Result<Option<Prim<'a>>> {
    let mut outputs = material.property_names()?;
    outputs.retain(|name| name.starts_with("outputs:") && name.ends_with(":surface"));
    outputs.sort_by_key(String::len);
    let mut other = None;
    for output in outputs {
        let Upstream::Shader(shader, _) = upstream(material, &output)? else { continue };
        match shader_id(&shader)? {
            id if id == "UsdPreviewSurface" => return Ok(Some(shader)),
            id if id.is_empty() => other = Some(output),
            id => other = Some(id),
        }
    }
    if let Some(other) = other {
        warnings.push(Warning::new(
            WarningKind::UnreadMaterial,
            format!("materials that have `{other}` and no `UsdPreviewSurface` are shown in their display colour"),
        ));
    }
    Ok(None)
}

struct SurfaceReader<'a, 'b> {
    surface: Prim<'a>,
    pictures: &'b mut AssetPictures,
    warnings: &'b mut Warnings,
}

impl SurfaceReader<'_, '_> {
    fn convert(mut self) -> Result<BoundMaterial> {
        let mut color = self.input("diffuseColor", DIFFUSE_COLOR, true)?;
        let mut opacity = self.input("opacity", 1.0, false)?;
        self.drop_if_unreadable(&mut color);
        self.drop_if_unreadable(&mut opacity);
        let threshold = self.input("opacityThreshold", 0.0, false)?.value.x;

        let base_map = color.map.as_ref().or(opacity.map.as_ref());
        let [red, green, blue] = color.map.as_ref().map_or([None, None, None], |map| map.channels.clone().map(Some));
        let channels = [red, green, blue, opacity.map.as_ref().map(|map| map.channels[0].clone())];
        let base_texture = base_map
            .zip(self.pictures.finder.pack(channels, true))
            .and_then(|(map, picture)| base_texture(map, picture));
        if let (Some(color), Some(opacity)) = (&color.map, &opacity.map)
            && (color.uv_set != opacity.uv_set || color.picture_from_st != opacity.picture_from_st)
        {
            self.warn("its opacity texture is placed like its colour texture");
        }

        let base_color = color.factor().truncate().extend(opacity.factor().x.min(1.0));
        let has_holes =
            opacity.map.is_some() && base_texture.as_ref().is_some_and(|texture| texture.picture.has_alpha());
        let alpha = if threshold > 0.0 {
            Alpha::Mask(threshold)
        } else if has_holes || base_color.w < 1.0 {
            Alpha::Blend
        } else {
            Alpha::Opaque
        };
        let mut uv_set = base_map.and_then(|map| map.uv_set.clone());
        let physical = self.physical(&mut uv_set)?;
        let displacement = self.input("displacement", 0.0, false)?;
        if displacement.map.is_some() || displacement.value.x != 0.0 {
            self.warnings.push(Warning::new(WarningKind::UnreadMaterial, "displacement is not drawn"));
        }
        Ok(BoundMaterial {
            material: Arc::new(Material {
                base_texture,
                alpha,
                physical,
                double_sided: true,
                ..Material::plain(base_color)
            }),
            uv_set,
            color_primvar: color.primvar.map(|name| (name, color.value.truncate())),
            opacity_primvar: opacity.primvar,
        })
    }

    /// `uv_set` is the base colour's. If that has none, it becomes that of the first map here.
    fn physical(&mut self, uv_set: &mut Option<String>) -> Result<Physical> {
        let roughness = self.input("roughness", ROUGHNESS, false)?;
        let metallic = self.input("metallic", 0.0, false)?;
        let normal = self.input("normal", 0.0, false)?;
        let occlusion = self.input("occlusion", 1.0, false)?;
        let emissive = self.input("emissiveColor", 0.0, true)?;

        let one = |input: &SurfaceInput| input.map.as_ref().map(|map| map.channels[0].clone());
        let three = |input: &SurfaceInput| [0, 1, 2, 3].map(|slot| input.map.as_ref()?.channels.get(slot).cloned());
        // A normal runs from -1 to 1, and our maps store it from 0 to 1.
        let normals = three(&normal).map(|channel| {
            channel.map(|channel| PictureChannel {
                scale: channel.scale / 2.0,
                bias: f32::midpoint(channel.bias, 1.0),
                ..channel
            })
        });
        let packed = [
            (
                roughness.map.as_ref().or(metallic.map.as_ref()),
                self.pictures.finder.pack([None, one(&roughness), one(&metallic), None], false),
            ),
            (normal.map.as_ref(), self.pictures.finder.pack(normals, false)),
            (occlusion.map.as_ref(), self.pictures.finder.pack(three(&occlusion), false)),
            (emissive.map.as_ref(), self.pictures.finder.pack(three(&emissive), true)),
        ];
        let maps = packed.map(|(map, picture)| {
            let map = map?;
            if let Some(own) = &map.uv_set
                && own != uv_set.get_or_insert_with(|| own.clone())
            {
                self.warn(&format!("its map on the second UV set `{own}` is left out"));
                return None;
            }
            Some(placed(map, picture?))
        });
        let factor = |input: &SurfaceInput| if input.map.is_some() { Vec4::ONE } else { input.value.max(Vec4::ZERO) };
        Ok(Physical {
            metallic: factor(&metallic).x.min(1.0),
            roughness: factor(&roughness).x.min(1.0),
            emissive: factor(&emissive).truncate(),
            maps,
            ..Physical::default()
        })
    }

    fn warn(&mut self, what: &str) {
        self.warnings
            .push(Warning::new(WarningKind::UnreadMaterial, format!("the shader `{}`: {what}", self.surface.path())));
    }

    /// An input whose texture cannot be read takes its fallback.
    fn drop_if_unreadable(&mut self, input: &mut SurfaceInput) {
        if let Some(Err(warning)) = input.map.as_ref().map(|map| map.channels[0].picture.size()) {
            self.warnings.push(warning.clone());
            input.map = None;
        }
    }

    fn input(&mut self, name: &str, fallback: f32, is_color: bool) -> Result<SurfaceInput> {
        let mut input = SurfaceInput { value: Vec4::splat(fallback), map: None, primvar: None };
        match upstream(&self.surface, &format!("inputs:{name}"))? {
            Upstream::Nothing => {}
            Upstream::Constant(attribute) => {
                if attribute.is_animated() {
                    self.warn(&format!("`{name}` is animated, and keeps its first value"));
                }
                input.value = four_numbers(constant(&self.surface, name)?).unwrap_or(input.value);
            }
            Upstream::Shader(shader, output) => {
                if name == "diffuseColor" {
                    input.value = Material::default().base_color;
                }
                match shader_id(&shader)?.as_str() {
                    "UsdUVTexture" => input.map = self.texture(&shader, &output, is_color)?,
                    "UsdPrimvarReader" => input.primvar = constant(&shader, "varname")?.into_string(),
                    other => self.warnings.push(Warning::new(
                        WarningKind::UnreadMaterial,
                        format!("the shader `{other}` is not read, so `{name}` is plain"),
                    )),
                }
                input.value = four_numbers(constant(&shader, "fallback")?).unwrap_or(input.value);
                if let Some(component) = component(&output) {
                    input.value = Vec4::splat(input.value[component]);
                }
            }
        }
        Ok(input)
    }

    fn texture(&mut self, shader: &Prim, output: &str, is_color: bool) -> Result<Option<TextureMap>> {
        let Upstream::Constant(file) = upstream(shader, "inputs:file")? else { return Ok(None) };
        let asset = constant(shader, "file")?.into_string().unwrap_or_default();
        if asset.is_empty() {
            return Ok(None);
        }
        if file.is_animated() {
            self.warn(&format!("its sequence of textures stays on `{asset}`"));
        }
        let source = self.pictures.find(file.location(), &asset);
        let token = |input| constant(shader, input).map(|value| value.into_string().unwrap_or_default());
        let is_srgb = match token("sourceColorSpace")?.as_str() {
            "sRGB" => true,
            "raw" => false,
            _ => is_color,
        };
        let scale = four_numbers(constant(shader, "scale")?).unwrap_or(Vec4::ONE);
        let bias = four_numbers(constant(shader, "bias")?).unwrap_or(Vec4::ZERO);
        let channels = [0, 1, 2].map(|slot| {
            let component = component(output).unwrap_or(slot);
            PictureChannel {
                picture: source.picture.clone(),
                component,
                is_srgb,
                scale: scale[component],
                bias: bias[component],
            }
        });
        let (uv_set, placement) = network::texture_coordinates(shader)?;
        let wrap = if source.atlas_from_st.is_some() {
            ["clamp"; 2].map(str::to_owned)
        } else {
            [token("wrapS")?, token("wrapT")?]
        };
        let picture_from_st = source.atlas_from_st.unwrap_or_default() * placement;
        Ok(Some(TextureMap { channels, uv_set, picture_from_st, wrap }))
    }
}

impl SurfaceInput {
    /// What multiplies the texture and the vertex colours.
    fn factor(&self) -> Vec4 {
        if self.map.is_some() || self.primvar.is_some() { Vec4::ONE } else { self.value.max(Vec4::ZERO) }
    }
}

fn component(output: &str) -> Option<usize> {
    ["r", "g", "b", "a"].iter().position(|name| *name == output)
}

fn placed(map: &TextureMap, picture: Deferred) -> Texture {
    let wrap = map.wrap.each_ref().map(|mode| match mode.as_str() {
        "clamp" | "black" => Wrap::Clamp,
        "mirror" => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    Texture { wrap, texture_from_uv: with_v_down(map.picture_from_st), ..Texture::repeating(picture) }
}

fn base_texture(map: &TextureMap, picture: Deferred) -> Option<Texture> {
    let size = picture.size().ok()?;
    let mut texture = placed(map, picture);
    let black = map.wrap.each_ref().map(|mode| mode == "black");
    if black.contains(&true) {
        let (bordered, shrink) = pictures::with_black_border(texture.picture, size, black);
        texture.picture = bordered;
        texture.texture_from_uv = shrink * texture.texture_from_uv;
    }
    Some(texture)
}
