//! Keeps materials on the device, as bind groups.

use super::arc_cache::ArcCache;
use super::mipmaps::ColorSpace;
use super::textures::{SampledTexture, TextureCache};
use crate::model::{Alpha, Material, Physical, Texture};
use crate::render::device::{COLOR_TEXTURE, Gpu, SAMPLER, UNIFORM};
use glam::{Affine2, Vec4, vec4};
use std::sync::Arc;
use wgpu::{BindingResource, BindingType};

/// The layout of group 1 in `wgsl/mesh.wgsl`.
pub const MATERIAL_BINDINGS: &[BindingType] = &[UNIFORM, COLOR_TEXTURE, SAMPLER];
/// The layout of group 3 in `wgsl/pbr.wgsl`.
pub const PBR_BINDINGS: &[BindingType] =
    &[UNIFORM, COLOR_TEXTURE, SAMPLER, COLOR_TEXTURE, SAMPLER, COLOR_TEXTURE, SAMPLER, COLOR_TEXTURE, SAMPLER];

/// A blended surface is first drawn as solid where its alpha is above this. Hair and leaves then hide what is behind them,
/// whatever the order of their triangles.
const SOLID_ALPHA: f32 = 0.97;

pub struct MaterialCache {
    base: ArcCache<Material, wgpu::BindGroup>,
    pbr: ArcCache<Material, PbrBindings>,
    pub textures: TextureCache,
}

#[derive(Clone)]
pub struct PbrBindings {
    pub bind_group: wgpu::BindGroup,
    /// Bit n is set if the material has map n, and it could be decoded.
    pub maps: u8,
}

impl MaterialCache {
    pub fn new(gpu: &Gpu) -> Self {
        Self { base: ArcCache::default(), pbr: ArcCache::default(), textures: TextureCache::new(gpu) }
    }

    pub fn prune(&mut self) {
        self.base.prune();
        self.pbr.prune();
        self.textures.prune();
    }

    /// Binds `Material` of `wgsl/mesh.wgsl`, with its texture.
    pub fn base(&mut self, gpu: &Gpu, material: &Arc<Material>) -> wgpu::BindGroup {
        self.base.get_or_make(material, || {
            let texture = material.base_texture.as_ref();
            let alpha_cutoff = match material.alpha {
                Alpha::Mask(cutoff) => cutoff,
                Alpha::Opaque | Alpha::Blend => SOLID_ALPHA,
            };
            let [u, v] = uv_transform_rows(texture, alpha_cutoff);
            let sampled = self.textures.get(gpu, texture, ColorSpace::Srgb);
            bind(gpu, MATERIAL_BINDINGS, &[material.base_color, u, v], &[sampled])
        })
    }

    /// Binds `PbrMaterial` of `wgsl/pbr.wgsl`, with its maps.
    pub fn pbr(&mut self, gpu: &Gpu, material: &Arc<Material>) -> PbrBindings {
        self.pbr.get_or_make(material, || {
            let Physical { metallic, roughness, emissive, normal_scale, occlusion_strength, .. } = material.physical;
            let mut uniform = vec![emissive.extend(metallic), vec4(roughness, normal_scale, occlusion_strength, 0.0)];
            let mut textures = Vec::new();
            let mut maps = 0;
            for (index, map) in material.physical.maps.iter().enumerate() {
                let map = map.as_ref().and_then(|map| map.decoded().ok());
                let is_on_second_uvs = map.as_ref().is_some_and(|map| map.is_on_second_uvs);
                uniform.extend(uv_transform_rows(map.as_ref(), f32::from(is_on_second_uvs)));
                let color_space = if index == Physical::EMISSIVE_MAP { ColorSpace::Srgb } else { ColorSpace::Raw };
                textures.push(self.textures.get(gpu, map.as_ref(), color_space));
                maps |= u8::from(map.is_some()) << index;
            }
            PbrBindings { bind_group: bind(gpu, PBR_BINDINGS, &uniform, &textures), maps }
        })
    }
}

/// Gives the two rows of a texture's 2x3 UV transform, with `w` as the spare fourth component of each.
fn uv_transform_rows(texture: Option<&Texture>, w: f32) -> [Vec4; 2] {
    let Affine2 { matrix2, translation } = texture.map_or(Affine2::IDENTITY, |texture| texture.texture_from_uv);
    [0, 1].map(|row| matrix2.row(row).extend(translation[row]).extend(w))
}

fn bind(gpu: &Gpu, types: &[BindingType], uniform: &[Vec4], textures: &[SampledTexture]) -> wgpu::BindGroup {
    let uniform = gpu.buffer(wgpu::BufferUsages::UNIFORM, uniform);
    let mut resources = vec![uniform.as_entire_binding()];
    for texture in textures {
        resources.push(BindingResource::TextureView(&texture.view));
        resources.push(BindingResource::Sampler(&texture.sampler));
    }
    gpu.bind(types, &resources)
}
