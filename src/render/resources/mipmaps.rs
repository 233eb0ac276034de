//! Makes a texture's mip chain with a box filter.
//!
//! Texels are averaged in linear light, so that a fine pattern keeps its brightness. They are weighted by alpha,
//! so that the colour of a transparent texel does not bleed into its neighbours.

use crate::base::color::{linear_from_srgb, srgb_from_linear, to_byte};
use crate::model::picture::Picture;
use glam::{Vec4, vec4};
use rayon::prelude::*;

/// Linear values are encoded through a table with this many steps, which is enough to reach every 8-bit level of sRGB.
const ENCODE_STEPS: usize = 4095;
/// A texel weighs its alpha, from 0 to 255, plus this. An opaque material then keeps its colour where its texture's alpha is 0.
const MIN_WEIGHT: f32 = 0.25;

/// What a texture's bytes mean.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    Srgb,
    /// The bytes are data, such as normals or roughness, and have no transfer function.
    Raw,
}

/// Gives the levels after the picture itself, down to one texel.
pub fn smaller_mip_levels(picture: &Picture, color_space: ColorSpace) -> Vec<Picture> {
    let tables = TransferTables::new(color_space);
    let mut levels: Vec<Picture> = Vec::new();
    loop {
        let last = levels.last().unwrap_or(picture);
        if last.width.max(last.height) <= 1 {
            return levels;
        }
        levels.push(halve(last, &tables));
    }
}

/// Look-up tables between bytes and the linear values that they stand for.
struct TransferTables {
    decoded: [f32; 256],
    encoded: [u8; ENCODE_STEPS + 1],
}

impl TransferTables {
    fn new(color_space: ColorSpace) -> Self {
        let [decode, encode]: [fn(f32) -> f32; 2] = match color_space {
            ColorSpace::Srgb => [linear_from_srgb, srgb_from_linear],
            ColorSpace::Raw => [std::convert::identity; 2],
        };
        Self {
            decoded: std::array::from_fn(|byte| decode(byte as f32 / 255.0)),
            encoded: std::array::from_fn(|step| to_byte(encode(step as f32 / ENCODE_STEPS as f32))),
        }
    }

    /// Gives a texel's linear colour times its weight, and the weight in W.
    fn weighted(&self, [red, green, blue, alpha]: [u8; 4]) -> Vec4 {
        let linear = |byte: u8| self.decoded[usize::from(byte)];
        vec4(linear(red), linear(green), linear(blue), 1.0) * (f32::from(alpha) + MIN_WEIGHT)
    }

    /// Gives the mean of `count` texels from the sum of their `weighted` values.
    fn mean(&self, sum: Vec4, count: f32) -> [u8; 4] {
        let steps = sum * (ENCODE_STEPS as f32 / sum.w) + 0.5;
        let [red, green, blue, _] = steps.to_array().map(|step| self.encoded[(step as usize).min(ENCODE_STEPS)]);
        // Adding a half makes the cast round to the nearest level.
        [red, green, blue, (sum.w / count + (0.5 - MIN_WEIGHT)) as u8]
    }
}

fn halve(source: &Picture, tables: &TransferTables) -> Picture {
    let [source_width, source_height] = source.size().map(|side| side as usize);
    let [width, height] = [source_width, source_height].map(|side| (side / 2).max(1));
    let mut pixels = vec![[0; 4]; width * height];
    pixels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        for (x, pixel) in row.iter_mut().enumerate() {
            let mut sum = Vec4::ZERO;
            let mut count = 0.0;
            for source_y in y * source_height / height..(y + 1) * source_height / height {
                let source_row = &source.pixels[source_y * source_width..];
                for &texel in &source_row[x * source_width / width..(x + 1) * source_width / width] {
                    sum += tables.weighted(texel);
                    count += 1.0;
                }
            }
            *pixel = tables.mean(sum, count);
        }
    });
    Picture { width: width as u32, height: height as u32, pixels }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mips_average_light_and_ignore_the_colour_of_transparent_texels() {
        let mean = |pixels: [[u8; 4]; 2]| {
            let picture = Picture { width: 2, height: 1, pixels: pixels.to_vec() };
            smaller_mip_levels(&picture, ColorSpace::Srgb)[0].pixels[0]
        };
        assert_eq!(mean([[0, 0, 0, 255], [255; 4]]), [188, 188, 188, 255]);
        assert_eq!(mean([[255, 0, 0, 255], [0, 0, 0, 0]]), [255, 0, 0, 128]);
    }
}
