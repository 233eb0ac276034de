//! Keeps textures and environment maps on the device.
//!
//! A picture is decoded when a panel first needs it, and is freed once it is uploaded. A panel reads it through a view that
//! starts at the finest mip level which that panel needs, so it makes no difference what earlier panels have uploaded.

use super::arc_cache::ArcCache;
use super::mipmaps::{ColorSpace, smaller_mip_levels};
use crate::base::diagnostic::{Error, Result};
use crate::model::picture::Picture;
use crate::model::{Deferred, Texture, WeakDeferred, Wrap};
use crate::render::device::Gpu;
use crate::render::draw::Environment;
use half::f16;
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use wgpu::{AddressMode, FilterMode, MipmapFilterMode, Sampler, SamplerDescriptor, TextureFormat, TextureView};

/// Pictures are decoded side by side, in groups of about this many pixels. That bounds their memory on many cores.
const MAX_DECODED_PIXELS: usize = 2 * 4096 * 4096;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SampledTexture {
    pub view: TextureView,
    pub sampler: Sampler,
}

pub struct TextureCache {
    /// These are found by their pictures' addresses.
    uploaded: HashMap<(usize, ColorSpace), Uploaded>,
    /// The finest mip level of each picture that the current panel can read.
    wanted_levels: HashMap<Deferred, u32>,
    samplers: HashMap<Sampling, Sampler>,
    environments: ArcCache<Environment, SampledTexture>,
    /// This is bound where a shader has a texture that it will not read.
    white: SampledTexture,
}

struct Uploaded {
    picture: WeakDeferred,
    /// The picture's mip levels before this one are left out.
    first_level: u32,
    texture: wgpu::Texture,
    /// These are found by the picture's level at which they start.
    views: HashMap<u32, TextureView>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sampling {
    wrap: [Wrap; 2],
    nearest: bool,
    is_palette: bool,
}

impl TextureCache {
    pub fn new(gpu: &Gpu) -> Self {
        let view = gpu.texture([1, 1], TextureFormat::Rgba8Unorm, &[&[255; 4]]).create_view(&Default::default());
        Self {
            uploaded: HashMap::new(),
            wanted_levels: HashMap::new(),
            samplers: HashMap::new(),
            environments: ArcCache::default(),
            white: SampledTexture { view, sampler: gpu.linear_sampler.clone() },
        }
    }

    /// Forgets what the last panel wanted, and frees the textures that no model has any more.
    pub fn start_panel(&mut self) {
        self.wanted_levels.clear();
        self.uploaded.retain(|_, uploaded| uploaded.picture.upgrade().is_some());
        self.environments.prune();
    }

    pub fn want_level(&mut self, picture: &Deferred, level: u32) {
        let wanted = self.wanted_levels.entry(picture.clone()).or_insert(level);
        *wanted = level.min(*wanted);
    }

    /// Makes sure that each picture is on the device, with the level that is wanted.
    pub fn upload<'a>(&mut self, gpu: &Gpu, needed: impl Iterator<Item = (&'a Deferred, ColorSpace)>) -> Result<()> {
        let mut seen = HashSet::new();
        let mut missing = Vec::new();
        for (picture, color_space) in
            needed.filter(|&(picture, color_space)| seen.insert((picture.address(), color_space)))
        {
            let key = (picture.address(), color_space);
            let level = self.level_to_read(gpu, picture);
            if self.uploaded.get(&key).is_none_or(|uploaded| uploaded.first_level > level) {
                self.uploaded.remove(&key);
                missing.push((picture, color_space, level));
            }
        }
        let mut waiting = &missing[..];
        while !waiting.is_empty() {
            let mut pixels = 0;
            let has_room = |(picture, ..): &&(&Deferred, ColorSpace, u32)| {
                let [width, height] = picture.size().unwrap_or_default();
                pixels += width as usize * height as usize;
                pixels <= MAX_DECODED_PIXELS
            };
            let group;
            (group, waiting) = waiting.split_at(waiting.iter().take_while(has_room).count().max(1));
            let decoded = group.par_iter().map(|&(picture, color_space, level)| mip_chain(picture, color_space, level));
            for (&(picture, color_space, first_level), levels) in group.iter().zip(decoded.collect::<Result<Vec<_>>>()?)
            {
                let texture = upload_levels(gpu, &levels, color_space);
                let uploaded = Uploaded { picture: picture.downgrade(), first_level, texture, views: HashMap::new() };
                self.uploaded.insert((picture.address(), color_space), uploaded);
            }
            if !waiting.is_empty() {
                gpu.finish_uploads()?;
            }
        }
        Ok(())
    }

    /// Gives a texture that `upload` has been given, or white if there is none.
    pub fn get(&mut self, gpu: &Gpu, texture: Option<&Texture>, color_space: ColorSpace) -> SampledTexture {
        let Some(Texture { picture, wrap, nearest, .. }) = texture else { return self.white.clone() };
        let level = self.level_to_read(gpu, picture);
        let uploaded = self.uploaded.get_mut(&(picture.address(), color_space)).expect("the picture has been uploaded");
        let view = uploaded.views.entry(level).or_insert_with(|| {
            let base_mip_level = level - uploaded.first_level;
            uploaded.texture.create_view(&wgpu::TextureViewDescriptor { base_mip_level, ..Default::default() })
        });
        let is_palette = *nearest && picture.size().is_ok_and(|[_, height]| height == 1);
        let sampling = Sampling { wrap: *wrap, nearest: *nearest, is_palette };
        let sampler =
            self.samplers.entry(sampling).or_insert_with(|| gpu.device.create_sampler(&sampling.descriptor()));
        SampledTexture { view: view.clone(), sampler: sampler.clone() }
    }

    /// Gives an environment's prefiltered map, or white if there is none.
    pub fn environment(&mut self, gpu: &Gpu, environment: Option<&Arc<Environment>>) -> SampledTexture {
        let Some(environment) = environment else { return self.white.clone() };
        self.environments.get_or_make(environment, || upload_environment(gpu, environment))
    }

    /// Levels that are too large for the device are left out too.
    fn level_to_read(&self, gpu: &Gpu, picture: &Deferred) -> u32 {
        let [width, height] = picture.size().unwrap_or_default();
        let mut level = self.wanted_levels[picture];
        while width.max(height) >> level > gpu.max_texture_side {
            level += 1;
        }
        level
    }
}

impl Sampling {
    fn descriptor(self) -> SamplerDescriptor<'static> {
        let [address_mode_u, address_mode_v] = self.wrap.map(|wrap| match wrap {
            Wrap::Repeat => AddressMode::Repeat,
            Wrap::Clamp => AddressMode::ClampToEdge,
            Wrap::Mirror => AddressMode::MirrorRepeat,
        });
        let nearest = SamplerDescriptor { address_mode_u, address_mode_v, ..Default::default() };
        // The colours of a palette must never be mixed. One tap is also several times faster than the eight of trilinear filtering.
        if self.is_palette {
            return SamplerDescriptor { lod_max_clamp: 0.0, ..nearest };
        }
        SamplerDescriptor {
            mag_filter: if self.nearest { FilterMode::Nearest } else { FilterMode::Linear },
            min_filter: FilterMode::Linear,
            mipmap_filter: MipmapFilterMode::Linear,
            ..nearest
        }
    }
}

/// Decodes a picture, and gives its mip levels from `first_level` on.
fn mip_chain(picture: &Deferred, color_space: ColorSpace, first_level: u32) -> Result<Vec<Arc<Picture>>> {
    let decoded = picture.decode().map_err(Error::input)?;
    let smaller = smaller_mip_levels(&decoded, color_space);
    Ok([decoded].into_iter().chain(smaller.into_iter().map(Arc::new)).skip(first_level as usize).collect())
}

fn upload_levels(gpu: &Gpu, levels: &[Arc<Picture>], color_space: ColorSpace) -> wgpu::Texture {
    let format = match color_space {
        ColorSpace::Srgb => TextureFormat::Rgba8UnormSrgb,
        ColorSpace::Raw => TextureFormat::Rgba8Unorm,
    };
    let bytes: Vec<&[u8]> = levels.iter().map(|level| level.pixels.as_flattened()).collect();
    gpu.texture(levels[0].size(), format, &bytes)
}

fn upload_environment(gpu: &Gpu, environment: &Environment) -> SampledTexture {
    let halves = |texel: &glam::Vec3A| texel.extend(1.0).to_array().map(f16::from_f32);
    let levels: Vec<Vec<[f16; 4]>> =
        environment.reflections.iter().map(|level| level.texels.iter().map(halves).collect()).collect();
    let bytes: Vec<&[u8]> = levels.iter().map(|level| bytemuck::cast_slice(level)).collect();
    let width = environment.reflections[0].width as u32;
    let view = gpu.texture([width, width / 2], TextureFormat::Rgba16Float, &bytes).create_view(&Default::default());
    let sampler = gpu.device.create_sampler(&SamplerDescriptor {
        address_mode_u: AddressMode::Repeat,
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        mipmap_filter: MipmapFilterMode::Linear,
        ..Default::default()
    });
    SampledTexture { view, sampler }
}
