//! Decodes the largest level of a DirectDraw Surface, the texture format of game engines.

use super::faults::{check_size, truncated};
use crate::base::color::to_byte;
use crate::base::diagnostic::{Error, Result};
use ddsfile::{Dds, DxgiFormat, FourCC, PixelFormatFlags};
use glam::Vec2;
use image::{DynamicImage, ImageBuffer, Rgba};

/// A compressed block is this many pixels wide and high.
const BLOCK_SIDE: usize = 4;
const BLOCK_PIXELS: usize = BLOCK_SIDE * BLOCK_SIDE;
/// `ddsfile` knows unsigned BC5 only by its older code, `ATI2`.
const BC5_UNSIGNED: u32 = u32::from_le_bytes(*b"BC5U");

/// The bits of a pixel that hold red, green, blue and alpha.
type Masks = [u32; 4];
const RGBA: Masks = [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000];
const BGRA: Masks = [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000];
const BGRX: Masks = [0xFF_0000, 0xFF00, 0xFF, 0];
const GREY: Masks = [0xFF, 0xFF, 0xFF, 0];

pub fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    use DxgiFormat::*;
    let dds =
        Dds::read(bytes).map_err(|error| Error::input(format!("the DDS header is broken or cut off: {error}")))?;
    check_size(dds.get_width(), dds.get_height())?;
    let Some(format) = format_of(&dds) else { return decode_masked(&dds) };
    let is_signed = matches!(format, BC4_SNorm | BC5_SNorm | BC6H_SF16);
    Ok(match format {
        BC1_Typeless | BC1_UNorm | BC1_UNorm_sRGB => blocks(&dds, 8, |block| colors(bcdec_rs::bc1, block))?.into(),
        BC2_Typeless | BC2_UNorm | BC2_UNorm_sRGB => blocks(&dds, 16, |block| colors(bcdec_rs::bc2, block))?.into(),
        BC3_Typeless | BC3_UNorm | BC3_UNorm_sRGB => blocks(&dds, 16, |block| colors(bcdec_rs::bc3, block))?.into(),
        BC7_Typeless | BC7_UNorm | BC7_UNorm_sRGB => blocks(&dds, 16, |block| colors(bcdec_rs::bc7, block))?.into(),
        BC4_Typeless | BC4_UNorm | BC4_SNorm => blocks(&dds, 8, |block| greys(block, is_signed))?.into(),
        BC5_Typeless | BC5_UNorm | BC5_SNorm => blocks(&dds, 16, |block| normals(block, is_signed))?.into(),
        BC6H_Typeless | BC6H_UF16 | BC6H_SF16 => blocks(&dds, 16, |block| radiances(block, is_signed))?.into(),
        R8G8B8A8_Typeless | R8G8B8A8_UNorm | R8G8B8A8_UNorm_sRGB => masked(&dds, 4, RGBA)?,
        B8G8R8A8_Typeless | B8G8R8A8_UNorm | B8G8R8A8_UNorm_sRGB => masked(&dds, 4, BGRA)?,
        B8G8R8X8_Typeless | B8G8R8X8_UNorm | B8G8R8X8_UNorm_sRGB => masked(&dds, 4, BGRX)?,
        R8_UNorm | A8_UNorm => masked(&dds, 1, GREY)?,
        R16G16B16A16_UNorm => pixels(&dds, 8, |pixel| channels(pixel, u16::from_le_bytes))?.into(),
        R16G16B16A16_Float => {
            pixels(&dds, 8, |pixel| channels(pixel, |half| half::f16::from_le_bytes(half).to_f32()))?.into()
        }
        R32G32B32A32_Float => pixels(&dds, 16, |pixel| channels(pixel, f32::from_le_bytes))?.into(),
        other => return Err(Error::input(format!("the DDS pixel format {other:?} is not supported"))),
    })
}

/// Returns `None` if the header describes its pixels by bit masks, or by a code that is not known.
fn format_of(dds: &Dds) -> Option<DxgiFormat> {
    dds.get_dxgi_format().or_else(|| match dds.header.spf.fourcc.as_ref()?.0 {
        FourCC::DXT2 => Some(DxgiFormat::BC2_UNorm),
        FourCC::DXT4 => Some(DxgiFormat::BC3_UNorm),
        FourCC::BC4_UNORM => Some(DxgiFormat::BC4_UNorm),
        FourCC::BC4_SNORM => Some(DxgiFormat::BC4_SNorm),
        BC5_UNSIGNED => Some(DxgiFormat::BC5_UNorm),
        FourCC::BC5_SNORM => Some(DxgiFormat::BC5_SNorm),
        FourCC::A16B16G16R16 => Some(DxgiFormat::R16G16B16A16_UNorm),
        FourCC::A16B16G16R16F => Some(DxgiFormat::R16G16B16A16_Float),
        FourCC::A32B32G32R32F => Some(DxgiFormat::R32G32B32A32_Float),
        _ => None,
    })
}

fn decode_masked(dds: &Dds) -> Result<DynamicImage> {
    let format = &dds.header.spf;
    let Some(bits @ (8 | 16 | 24 | 32)) = format.rgb_bit_count else {
        return Err(Error::input("the DDS pixel format is not supported"));
    };
    let mut masks =
        [format.r_bit_mask, format.g_bit_mask, format.b_bit_mask, format.a_bit_mask].map(Option::unwrap_or_default);
    if format.flags.contains(PixelFormatFlags::LUMINANCE) {
        // With 16 bits, alpha is the high byte, whatever mask some programs write.
        if bits == 16 && masks[3] != 0 {
            masks[3] = 0xFF00;
        }
        // Luminance has the bits that alpha leaves.
        let luminance = (u32::MAX >> (u32::BITS - bits)) & !masks[3];
        masks[..3].fill(luminance);
    }
    masked(dds, bits as usize / 8, masks)
}

fn masked(dds: &Dds, pixel_bytes: usize, masks: Masks) -> Result<DynamicImage> {
    let decoded = pixels(dds, pixel_bytes, |pixel| {
        let word = pixel.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let channel =
            |mask: u32, absent: u8| if mask == 0 { absent } else { to_byte((word & mask) as f32 / mask as f32) };
        [channel(masks[0], 0), channel(masks[1], 0), channel(masks[2], 0), channel(masks[3], u8::MAX)]
    });
    Ok(decoded?.into())
}

fn channels<T, const BYTES: usize>(pixel: &[u8], read: impl Fn([u8; BYTES]) -> T) -> [T; 4] {
    std::array::from_fn(|channel| read(pixel.as_chunks().0[channel]))
}

fn first_level(dds: &Dds, length: usize) -> Result<&[u8]> {
    dds.data.get(..length).ok_or_else(truncated)
}

fn pixels<T>(dds: &Dds, pixel_bytes: usize, decode: impl Fn(&[u8]) -> [T; 4]) -> Result<ImageBuffer<Rgba<T>, Vec<T>>>
where
    Rgba<T>: image::Pixel<Subpixel = T>,
{
    let [width, height] = [dds.get_width(), dds.get_height()];
    let data = first_level(dds, width as usize * height as usize * pixel_bytes)?;
    Ok(ImageBuffer::from_fn(width, height, |x, y| {
        Rgba(decode(&data[(y * width + x) as usize * pixel_bytes..][..pixel_bytes]))
    }))
}

fn blocks<T>(
    dds: &Dds,
    block_bytes: usize,
    decode: impl Fn(&[u8]) -> [[T; 4]; BLOCK_PIXELS],
) -> Result<ImageBuffer<Rgba<T>, Vec<T>>>
where
    Rgba<T>: image::Pixel<Subpixel = T>,
{
    let [across, down] = [dds.get_width(), dds.get_height()].map(|side| (side as usize).div_ceil(BLOCK_SIDE));
    let data = first_level(dds, across * down * block_bytes)?;
    let mut image = ImageBuffer::new(dds.get_width(), dds.get_height());
    for (index, block) in data.chunks_exact(block_bytes).enumerate() {
        for (within, color) in decode(block).into_iter().enumerate() {
            let x = index % across * BLOCK_SIDE + within % BLOCK_SIDE;
            let y = index / across * BLOCK_SIDE + within / BLOCK_SIDE;
            if let Some(pixel) = image.get_pixel_mut_checked(x as u32, y as u32) {
                *pixel = Rgba(color);
            }
        }
    }
    Ok(image)
}

fn colors(decode: fn(&[u8], &mut [u8], usize), block: &[u8]) -> [[u8; 4]; BLOCK_PIXELS] {
    let mut pixels = [[0; 4]; BLOCK_PIXELS];
    decode(block, pixels.as_flattened_mut(), BLOCK_SIDE * 4);
    pixels
}

/// Decodes one BC4 block to values from 0 to 1.
fn shares(block: &[u8], is_signed: bool) -> [f32; BLOCK_PIXELS] {
    let mut values = [0.0; BLOCK_PIXELS];
    bcdec_rs::bc4_float(block, &mut values, BLOCK_SIDE, is_signed);
    values.map(|value| if is_signed { f32::midpoint(value, 1.0) } else { value })
}

fn greys(block: &[u8], is_signed: bool) -> [[u8; 4]; BLOCK_PIXELS] {
    shares(block, is_signed).map(|grey| [grey, grey, grey, 1.0].map(to_byte))
}

/// BC5 is two BC4 blocks, which hold the X and Y of unit normals.
fn normals(block: &[u8], is_signed: bool) -> [[u8; 4]; BLOCK_PIXELS] {
    let (x, y) = block.split_at(block.len() / 2);
    let [x, y] = [x, y].map(|half| shares(half, is_signed));
    std::array::from_fn(|at| {
        let z = (1.0 - (Vec2::new(x[at], y[at]) * 2.0 - 1.0).length_squared()).max(0.0).sqrt();
        [x[at], y[at], f32::midpoint(z, 1.0), 1.0].map(to_byte)
    })
}

fn radiances(block: &[u8], is_signed: bool) -> [[f32; 4]; BLOCK_PIXELS] {
    let mut pixels = [[0.0; 3]; BLOCK_PIXELS];
    bcdec_rs::bc6h_float(block, pixels.as_flattened_mut(), BLOCK_SIDE * 3, is_signed);
    pixels.map(|[red, green, blue]| [red, green, blue, 1.0])
}
