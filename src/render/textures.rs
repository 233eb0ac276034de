//! Pictures and environments on the device, with their mip chains.

use super::cache::Cache;
use super::gpu::Gpu;
use crate::base::color::{linear_from_srgb, srgb_from_linear, to_byte};
use crate::model::picture::Picture;
use crate::model::{Texture, Wrap};
use crate::render::draw::Environment;
use glam::{Vec4, vec4};
use rayon::prelude::*;
use std::sync::Arc;
use wgpu::{AddressMode, FilterMode, MipmapFilterMode, TextureFormat};

pub type Sampled = (wgpu::TextureView, wgpu::Sampler);

/// What a picture's bytes mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Color,
    /// Normals, roughness and the like, which are stored without the sRGB curve.
    Data,
}

pub struct Textures {
    /// By content.
    pictures: [Cache<Picture, wgpu::TextureView>; 2],
    environments: Cache<Environment, Sampled>,
    pub white: Sampled,
}

impl Textures {
    pub fn new(gpu: &Gpu) -> Self {
        let white = (gpu.texture([1, 1], TextureFormat::Rgba8Unorm, 1, &[255; 4]), gpu.sampler(None));
        Self { pictures: Default::default(), environments: Cache::default(), white }
    }

    pub fn drop_dead(&mut self) {
        self.pictures.iter_mut().for_each(Cache::drop_dead);
        self.environments.drop_dead();
    }

    /// White for none.
    pub fn get(&mut self, gpu: &Gpu, texture: Option<&Texture>, content: Content) -> Sampled {
        let Some(texture) = texture else { return self.white.clone() };
        let view = self.pictures[content as usize].get(&texture.picture, || upload(gpu, &texture.picture, content));
        let [address_mode_u, address_mode_v] = texture.wrap.map(|wrap| match wrap {
            Wrap::Repeat => AddressMode::Repeat,
            Wrap::Clamp => AddressMode::ClampToEdge,
            Wrap::Mirror => AddressMode::MirrorRepeat,
        });
        let filter = |is_nearest: bool| if is_nearest { FilterMode::Nearest } else { FilterMode::Linear };
        // A strip of colours is looked up, never blended; one tap is also several times cheaper than eight.
        let is_palette = texture.nearest && texture.picture.height == 1;
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: filter(texture.nearest),
            min_filter: filter(is_palette),
            mipmap_filter: if is_palette { MipmapFilterMode::Nearest } else { MipmapFilterMode::Linear },
            lod_max_clamp: if is_palette { 0.0 } else { 32.0 },
            ..Default::default()
        });
        (view, sampler)
    }

    pub fn reflections(&mut self, gpu: &Gpu, environment: &Arc<Environment>) -> Sampled {
        self.environments.get(environment, || {
            let (maps, linear) = (&environment.reflections, FilterMode::Linear);
            let texels = maps
                .iter()
                .flat_map(|map| &map.texels)
                .map(|texel| texel.extend(1.0).to_array().map(half::f16::from_f32));
            let (width, texels) = (maps[0].width as u32, texels.collect::<Vec<_>>());
            let sampler = wgpu::SamplerDescriptor {
                address_mode_u: AddressMode::Repeat,
                mag_filter: linear,
                min_filter: linear,
                mipmap_filter: MipmapFilterMode::Linear,
                ..Default::default()
            };
            let view = gpu.texture(
                [width, width / 2],
                TextureFormat::Rgba16Float,
                maps.len() as u32,
                bytemuck::cast_slice(&texels),
            );
            (view, gpu.device.create_sampler(&sampler))
        })
    }
}

fn upload(gpu: &Gpu, picture: &Picture, content: Content) -> wgpu::TextureView {
    let (curve, mut smaller) = (Curve::of(content), Vec::<Picture>::new());
    while let Some(level) = Some(smaller.last().unwrap_or(picture)).filter(|level| level.width.max(level.height) > 1) {
        smaller.push(halved(level, &curve));
    }
    let most = gpu.device.limits().max_texture_dimension_2d;
    let levels: Vec<&Picture> =
        [picture].into_iter().chain(&smaller).filter(|level| level.width.max(level.height) <= most).collect();
    let format = if content == Content::Color { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
    let bytes = levels.iter().map(|level| level.pixels.as_flattened()).collect::<Vec<_>>().concat();
    gpu.texture(levels[0].size(), format, levels.len() as u32, &bytes)
}

const STEPS: usize = 4095;

/// Tables between bytes and the linear values that they stand for.
struct Curve {
    decoded: [f32; 256],
    encoded: [u8; STEPS + 1],
}

impl Curve {
    fn of(content: Content) -> Self {
        let [decode, encode]: [fn(f32) -> f32; 2] =
            if content == Content::Color { [linear_from_srgb, srgb_from_linear] } else { [std::convert::identity; 2] };
        Self {
            decoded: std::array::from_fn(|byte| decode(byte as f32 / 255.0)),
            encoded: std::array::from_fn(|step| to_byte(encode(step as f32 / STEPS as f32))),
        }
    }
}

/// Averages in linear light, weighted by alpha, so that fine patterns keep their brightness and the colour
/// under clear texels does not bleed.
fn halved(picture: &Picture, Curve { decoded, encoded }: &Curve) -> Picture {
    let [from_width, from_height] = picture.size().map(|side| side as usize);
    let [width, height] = [from_width, from_height].map(|side| (side / 2).max(1));
    let mut pixels = vec![[0; 4]; width * height];
    pixels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        for (x, pixel) in row.iter_mut().enumerate() {
            let (mut sum, mut count) = (Vec4::ZERO, 0.0);
            for source_y in y * from_height / height..(y + 1) * from_height / height {
                for &[red, green, blue, alpha] in
                    &picture.pixels[source_y * from_width..][x * from_width / width..(x + 1) * from_width / width]
                {
                    // The small floor keeps a colour for opaque materials whose texture has a stray alpha.
                    sum +=
                        vec4(decoded[usize::from(red)], decoded[usize::from(green)], decoded[usize::from(blue)], 1.0)
                            * (f32::from(alpha) + 0.25);
                    count += 1.0;
                }
            }
            let [red, green, blue, _] =
                (sum * (STEPS as f32 / sum.w) + 0.5).to_array().map(|step| encoded[(step as usize).min(STEPS)]);
            *pixel = [red, green, blue, (sum.w / count + 0.25) as u8];
        }
    });
    Picture { width: width as u32, height: height as u32, pixels }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mips_average_light_and_ignore_the_colour_of_clear_texels() {
        let half = |pixels: [[u8; 4]; 2]| {
            halved(&Picture { width: 2, height: 1, pixels: pixels.to_vec() }, &Curve::of(Content::Color)).pixels[0]
        };
        assert_eq!(half([[0, 0, 0, 255], [255; 4]]), [188, 188, 188, 255]);
        assert_eq!(half([[255, 0, 0, 255], [0, 0, 0, 0]]), [255, 0, 0, 128]);
    }
}
