//! Keeps textures and environment maps on the device.

use super::arc_cache::ArcCache;
use super::mipmaps::{ColorSpace, smaller_mip_levels};
use crate::model::picture::Picture;
use crate::model::{Texture, Wrap};
use crate::render::device::Gpu;
use crate::render::draw::Environment;
use half::f16;
use std::sync::Arc;
use wgpu::{AddressMode, FilterMode, MipmapFilterMode, SamplerDescriptor, TextureFormat, TextureView};

#[derive(Clone)]
pub struct SampledTexture {
    pub view: TextureView,
    pub sampler: wgpu::Sampler,
}

pub struct TextureCache {
    srgb: ArcCache<Picture, TextureView>,
    raw: ArcCache<Picture, TextureView>,
    environments: ArcCache<Environment, SampledTexture>,
    /// This is bound where a shader has a texture that it will not read.
    white: SampledTexture,
}

impl TextureCache {
    pub fn new(gpu: &Gpu) -> Self {
        let view = gpu.texture([1, 1], TextureFormat::Rgba8Unorm, 1, &[255; 4]);
        Self {
            srgb: ArcCache::default(),
            raw: ArcCache::default(),
            environments: ArcCache::default(),
            white: SampledTexture { view, sampler: gpu.linear_sampler.clone() },
        }
    }

    pub fn prune(&mut self) {
        self.srgb.prune();
        self.raw.prune();
        self.environments.prune();
    }

    /// Gives a material's texture, or white if it has none.
    pub fn get(&mut self, gpu: &Gpu, texture: Option<&Texture>, color_space: ColorSpace) -> SampledTexture {
        let Some(texture) = texture else { return self.white.clone() };
        let cache = match color_space {
            ColorSpace::Srgb => &mut self.srgb,
            ColorSpace::Raw => &mut self.raw,
        };
        let view = cache.get_or_make(&texture.picture, || upload_picture(gpu, &texture.picture, color_space));
        SampledTexture { view, sampler: gpu.device.create_sampler(&sampler_for(texture)) }
    }

    /// Gives an environment's prefiltered map, or white if there is none.
    pub fn environment(&mut self, gpu: &Gpu, environment: Option<&Arc<Environment>>) -> SampledTexture {
        let Some(environment) = environment else { return self.white.clone() };
        self.environments.get_or_make(environment, || upload_environment(gpu, environment))
    }
}

fn sampler_for(texture: &Texture) -> SamplerDescriptor<'static> {
    let [address_mode_u, address_mode_v] = texture.wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
        Wrap::Mirror => AddressMode::MirrorRepeat,
    });
    let nearest = SamplerDescriptor { address_mode_u, address_mode_v, ..Default::default() };
    // The colours of a palette must never be mixed. One tap is also several times faster than the eight of trilinear filtering.
    let is_palette = texture.nearest && texture.picture.height == 1;
    if is_palette {
        return SamplerDescriptor { lod_max_clamp: 0.0, ..nearest };
    }
    SamplerDescriptor {
        mag_filter: if texture.nearest { FilterMode::Nearest } else { FilterMode::Linear },
        min_filter: FilterMode::Linear,
        mipmap_filter: MipmapFilterMode::Linear,
        ..nearest
    }
}

/// Uploads a picture with its mip chain. Levels that are too large for the device are left out.
fn upload_picture(gpu: &Gpu, picture: &Picture, color_space: ColorSpace) -> TextureView {
    let smaller = smaller_mip_levels(picture, color_space);
    let max_side = gpu.device.limits().max_texture_dimension_2d;
    let levels: Vec<&Picture> =
        [picture].into_iter().chain(&smaller).filter(|level| level.width.max(level.height) <= max_side).collect();
    let format = match color_space {
        ColorSpace::Srgb => TextureFormat::Rgba8UnormSrgb,
        ColorSpace::Raw => TextureFormat::Rgba8Unorm,
    };
    let bytes = levels.iter().map(|level| level.pixels.as_flattened()).collect::<Vec<_>>().concat();
    gpu.texture(levels[0].size(), format, levels.len() as u32, &bytes)
}

fn upload_environment(gpu: &Gpu, environment: &Environment) -> SampledTexture {
    let levels = &environment.reflections;
    let texels = levels.iter().flat_map(|level| &level.texels);
    let texels: Vec<[f16; 4]> = texels.map(|texel| texel.extend(1.0).to_array().map(f16::from_f32)).collect();
    let width = levels[0].width as u32;
    let view =
        gpu.texture([width, width / 2], TextureFormat::Rgba16Float, levels.len() as u32, bytemuck::cast_slice(&texels));
    let sampler = gpu.device.create_sampler(&SamplerDescriptor {
        address_mode_u: AddressMode::Repeat,
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        mipmap_filter: MipmapFilterMode::Linear,
        ..Default::default()
    });
    SampledTexture { view, sampler }
}
