//! Keeps materials on the device, as bind groups. Materials with the same textures and values share one.

use super::mipmaps::ColorSpace;
use super::style::MeshStyle;
use super::texture_detail::DetailMeter;
use super::textures::{SampledTexture, TextureCache};
use crate::base::diagnostic::Result;
use crate::model::{Alpha, Material, Physical, Texture};
use crate::render::device::{COLOR_TEXTURE, Gpu, SAMPLED_TEXTURE_BINDINGS, SAMPLER, UNIFORM};
use crate::render::draw::{DrawList, ShadingModel};
use crate::render::layout::PanelLayout;
use glam::{Affine2, Vec3, vec4};
use std::collections::HashMap;
use wgpu::{BindGroup, BindingResource, BindingType};

/// The layout of group 3 in `wgsl/pbr.wgsl`.
pub const PBR_BINDINGS: &[BindingType] =
    &[UNIFORM, COLOR_TEXTURE, SAMPLER, COLOR_TEXTURE, SAMPLER, COLOR_TEXTURE, SAMPLER, COLOR_TEXTURE, SAMPLER];

/// A blended surface is first drawn as solid where its alpha is above this. Hair and leaves then hide what is behind them,
/// whatever the order of their triangles.
const SOLID_ALPHA: f32 = 0.97;

/// A bind group is dropped when this many panels in a row have not used it.
const MAX_IDLE_PANELS: u32 = 16;

pub struct MaterialCache {
    /// Each has the number of panels since its last use.
    bind_groups: HashMap<Bound, (BindGroup, u32)>,
    detail: DetailMeter,
    pub textures: TextureCache,
}

/// What one bind group holds.
#[derive(PartialEq, Eq, Hash)]
struct Bound {
    /// These are the bits of its uniforms. The list is empty if it has none.
    uniforms: Vec<u32>,
    textures: Vec<SampledTexture>,
}

impl MaterialCache {
    pub fn new(gpu: &Gpu) -> Self {
        Self { bind_groups: HashMap::new(), detail: DetailMeter::default(), textures: TextureCache::new(gpu) }
    }

    /// Uploads the textures of the meshes that are `drawn`. `styles` has one for every mesh of the list.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        list: &DrawList,
        layout: &PanelLayout,
        styles: &[MeshStyle],
        drawn: &[usize],
    ) -> Result<()> {
        self.bind_groups.retain(|_, (_, idle)| {
            *idle += 1;
            *idle <= MAX_IDLE_PANELS
        });
        self.detail.prune();
        self.textures.start_panel();
        // Hidden meshes count too, so that culling changes no texture.
        for (mesh, &style) in list.meshes.iter().zip(styles) {
            for (texture, _) in textures_in_use(&mesh.material, style) {
                self.textures.want_level(&texture.picture, self.detail.finest_level(list, layout, mesh, texture));
            }
        }
        let needed = drawn.iter().flat_map(|&index| textures_in_use(&list.meshes[index].material, styles[index]));
        self.textures.upload(gpu, needed.map(|(texture, color_space)| (&texture.picture, color_space)))
    }

    /// Binds the base texture of `wgsl/mesh.wgsl`.
    pub fn base(&mut self, gpu: &Gpu, material: &Material, style: MeshStyle) -> BindGroup {
        let textures = vec![self.textures.get(gpu, base_texture(material, style), ColorSpace::Srgb)];
        self.bind(gpu, SAMPLED_TEXTURE_BINDINGS, Bound { uniforms: Vec::new(), textures })
    }

    /// Binds `PbrMaterial` of `wgsl/pbr.wgsl` with its maps, if the style needs it.
    pub fn pbr(&mut self, gpu: &Gpu, material: &Material, style: MeshStyle) -> Option<BindGroup> {
        if style.shading_model != ShadingModel::Physical {
            return None;
        }
        let Physical { metallic, roughness, emissive, normal_scale, occlusion_strength, .. } = material.physical;
        let mut uniforms = vec![emissive.extend(metallic), vec4(roughness, normal_scale, occlusion_strength, 0.0)];
        let mut textures = Vec::new();
        for (map, color_space) in maps(material, style) {
            let is_on_second_uvs = map.is_some_and(|map| map.is_on_second_uvs);
            uniforms.extend(uv_transform_rows(map).map(|row| row.extend(is_on_second_uvs.into())));
            textures.push(self.textures.get(gpu, map, color_space));
        }
        Some(self.bind(gpu, PBR_BINDINGS, Bound { uniforms: bytemuck::cast_slice(&uniforms).to_vec(), textures }))
    }

    fn bind(&mut self, gpu: &Gpu, types: &[BindingType], bound: Bound) -> BindGroup {
        let (bind_group, idle) = self.bind_groups.entry(bound).or_insert_with_key(|Bound { uniforms, textures }| {
            let buffer = (!uniforms.is_empty()).then(|| gpu.buffer(wgpu::BufferUsages::UNIFORM, uniforms));
            let mut resources = Vec::from_iter(buffer.as_ref().map(wgpu::Buffer::as_entire_binding));
            for texture in textures {
                resources.push(BindingResource::TextureView(&texture.view));
                resources.push(BindingResource::Sampler(&texture.sampler));
            }
            (gpu.bind(types, &resources), 0)
        });
        *idle = 0;
        bind_group.clone()
    }
}

pub fn alpha_cutoff(material: &Material) -> f32 {
    match material.alpha {
        Alpha::Mask(cutoff) => cutoff,
        Alpha::Opaque | Alpha::Blend => SOLID_ALPHA,
    }
}

/// Gives the two rows of a texture's 2x3 UV transform.
pub fn uv_transform_rows(texture: Option<&Texture>) -> [Vec3; 2] {
    let Affine2 { matrix2, translation } = texture.map_or(Affine2::IDENTITY, |texture| texture.texture_from_uv);
    [0, 1].map(|row| matrix2.row(row).extend(translation[row]))
}

fn base_texture(material: &Material, style: MeshStyle) -> Option<&Texture> {
    if style.has_texture { material.base_texture.as_ref() } else { None }
}

/// Gives each PBR map, or `None` for one that the style does not read.
fn maps(material: &Material, style: MeshStyle) -> impl Iterator<Item = (Option<&Texture>, ColorSpace)> {
    material.physical.maps.iter().enumerate().map(move |(index, map)| {
        let color_space = if index == Physical::EMISSIVE_MAP { ColorSpace::Srgb } else { ColorSpace::Raw };
        (if style.maps >> index & 1 == 1 { map.as_ref() } else { None }, color_space)
    })
}

fn textures_in_use(material: &Material, style: MeshStyle) -> impl Iterator<Item = (&Texture, ColorSpace)> {
    let all = [(base_texture(material, style), ColorSpace::Srgb)].into_iter().chain(maps(material, style));
    all.filter_map(|(texture, color_space)| Some((texture?, color_space)))
}
