//! Materials on the device.

use super::bindings::Layouts;
use super::cache::Cache;
use super::gpu::Gpu;
use super::textures::{Content, Sampled, Textures};
use crate::model::{Alpha, Material, Physical, Texture};
use glam::{Affine2, Vec4, vec4};
use std::sync::Arc;
use wgpu::BindingResource;

/// A blended surface is first drawn solid where its alpha is above this, so that hair and leaves hide
/// what is behind them whatever the order of their triangles.
const SOLID_ALPHA: f32 = 0.97;

pub struct Materials {
    bases: Cache<Material, wgpu::BindGroup>,
    physicals: Cache<Material, (wgpu::BindGroup, u8)>,
    pub textures: Textures,
}

impl Materials {
    pub fn new(gpu: &Gpu) -> Self {
        Self { bases: Cache::default(), physicals: Cache::default(), textures: Textures::new(gpu) }
    }

    pub fn drop_dead(&mut self) {
        self.bases.drop_dead();
        self.physicals.drop_dead();
        self.textures.drop_dead();
    }

    /// `Material` in `shaders/mesh.wgsl`, with its texture.
    pub fn base(&mut self, gpu: &Gpu, layouts: &Layouts, material: &Arc<Material>) -> wgpu::BindGroup {
        self.bases.get(material, || {
            let texture = material.base_texture.as_ref();
            let [u, v] = placing(texture, if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { SOLID_ALPHA });
            bind(
                gpu,
                &layouts.material,
                &[material.base_color, u, v],
                &[self.textures.get(gpu, texture, Content::Color)],
            )
        })
    }

    /// `Physical` in `shaders/pbr.wgsl` with its maps, and a bit for each map that is there.
    pub fn physical(&mut self, gpu: &Gpu, layouts: &Layouts, material: &Arc<Material>) -> (wgpu::BindGroup, u8) {
        self.physicals.get(material, || {
            let Physical { metallic, roughness, emissive, normal_scale, occlusion_strength, ref maps } =
                material.physical;
            let mut uniform = vec![emissive.extend(metallic), vec4(roughness, normal_scale, occlusion_strength, 0.0)];
            let (mut sampled, mut present) = (Vec::new(), 0);
            for (index, map) in maps.iter().enumerate() {
                let map = map.as_ref().and_then(|map| map.decoded().ok());
                uniform.extend(placing(map.as_ref(), f32::from(map.as_ref().is_some_and(|map| map.is_on_second_uvs))));
                sampled.push(self.textures.get(
                    gpu,
                    map.as_ref(),
                    if index == Physical::EMISSIVE_MAP { Content::Color } else { Content::Data },
                ));
                present |= u8::from(map.is_some()) << index;
            }
            (bind(gpu, &layouts.physical, &uniform, &sampled), present)
        })
    }
}

/// The rows of a texture's matrix, with `extra` in the place that is left over.
fn placing(texture: Option<&Texture>, extra: f32) -> [Vec4; 2] {
    let Affine2 { matrix2, translation } = texture.map_or(Affine2::IDENTITY, |texture| texture.texture_from_uv);
    [0, 1].map(|row| matrix2.row(row).extend(translation[row]).extend(extra))
}

fn bind(gpu: &Gpu, layout: &wgpu::BindGroupLayout, uniform: &[Vec4], textures: &[Sampled]) -> wgpu::BindGroup {
    let uniform = gpu.buffer(wgpu::BufferUsages::UNIFORM, uniform);
    let textures = textures
        .iter()
        .flat_map(|(view, sampler)| [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]);
    gpu.bind(layout, 0, &[uniform.as_entire_binding()].into_iter().chain(textures).collect::<Vec<_>>())
}
