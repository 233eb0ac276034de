//! Materials on the device, with their textures' mip chains.

use super::cache::Cache;
use super::gpu::Gpu;
use crate::color::{linear_from_srgb, srgb_from_linear, to_byte};
use crate::model::{Alpha, Material, Wrap};
use crate::picture::Picture;
use glam::{Affine2, Vec4, vec4};
use rayon::prelude::*;
use std::sync::{Arc, LazyLock};
use wgpu::BindingResource;

/// A blended surface is first drawn solid where its alpha is above this, so that hair and leaves hide
/// what is behind them whatever the order of their triangles.
const SOLID_ALPHA: f32 = 0.97;

pub struct Materials {
    bound: Cache<Material, wgpu::BindGroup>,
    textures: Cache<Picture, wgpu::TextureView>,
    white: wgpu::TextureView,
}

impl Materials {
    pub fn new(gpu: &Gpu) -> Self {
        Self { bound: Cache::default(), textures: Cache::default(), white: gpu.texture([1, 1], 1, &[[255; 4]]) }
    }

    pub fn drop_dead(&mut self) {
        self.bound.drop_dead();
        self.textures.drop_dead();
    }

    pub fn bind(&mut self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, material: &Arc<Material>) -> wgpu::BindGroup {
        self.bound.get(material, || {
            let texture = material.base_texture.as_ref();
            let view = texture.map_or(self.white.clone(), |texture| {
                self.textures.get(&texture.picture, || upload(gpu, &texture.picture))
            });
            let [address_mode_u, address_mode_v] =
                texture.map_or([Wrap::Clamp; 2], |texture| texture.wrap).map(|wrap| match wrap {
                    Wrap::Repeat => wgpu::AddressMode::Repeat,
                    Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
                    Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
                });
            // A strip of colours is looked up, never blended; one tap is also several times cheaper than eight.
            let is_palette = texture.is_some_and(|texture| texture.nearest && texture.picture.height == 1);
            let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                mag_filter: if texture.is_some_and(|texture| texture.nearest) {
                    wgpu::FilterMode::Nearest
                } else {
                    wgpu::FilterMode::Linear
                },
                min_filter: if is_palette { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear },
                mipmap_filter: if is_palette {
                    wgpu::MipmapFilterMode::Nearest
                } else {
                    wgpu::MipmapFilterMode::Linear
                },
                lod_max_clamp: if is_palette { 0.0 } else { 32.0 },
                ..Default::default()
            });
            let Affine2 { matrix2, translation } = texture.map_or(Affine2::IDENTITY, |texture| texture.texture_from_uv);
            let cutoff = if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { SOLID_ALPHA };
            let rows = [0, 1].map(|row| matrix2.row(row).extend(translation[row]).extend(cutoff));
            let uniform = gpu.buffer(wgpu::BufferUsages::UNIFORM, &[material.base_color, rows[0], rows[1]]);
            gpu.bind(
                layout,
                &[
                    (0, uniform.as_entire_binding()),
                    (1, BindingResource::TextureView(&view)),
                    (2, BindingResource::Sampler(&sampler)),
                ],
            )
        })
    }
}

fn upload(gpu: &Gpu, picture: &Picture) -> wgpu::TextureView {
    let mut smaller: Vec<Picture> = Vec::new();
    while let Some(level) = Some(smaller.last().unwrap_or(picture)).filter(|level| level.width.max(level.height) > 1) {
        smaller.push(halved(level));
    }
    let most = gpu.device.limits().max_texture_dimension_2d;
    let levels: Vec<&Picture> =
        [picture].into_iter().chain(&smaller).filter(|level| level.width.max(level.height) <= most).collect();
    gpu.texture(
        levels[0].size(),
        levels.len() as u32,
        &levels.iter().map(|level| &level.pixels[..]).collect::<Vec<_>>().concat(),
    )
}

/// Averages in linear light, weighted by alpha, so that fine patterns keep their brightness and the colour
/// under clear texels does not bleed.
fn halved(picture: &Picture) -> Picture {
    const STEPS: usize = 4095;
    static DECODED: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| linear_from_srgb(byte as f32 / 255.0)));
    static ENCODED: LazyLock<[u8; STEPS + 1]> =
        LazyLock::new(|| std::array::from_fn(|step| to_byte(srgb_from_linear(step as f32 / STEPS as f32))));
    let (decoded, encoded) = (&*DECODED, &*ENCODED);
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
        let half = |pixels: [[u8; 4]; 2]| halved(&Picture { width: 2, height: 1, pixels: pixels.to_vec() }).pixels[0];
        assert_eq!(half([[0, 0, 0, 255], [255; 4]]), [188, 188, 188, 255]);
        assert_eq!(half([[255, 0, 0, 255], [0, 0, 0, 0]]), [255, 0, 0, 128]);
    }
}
