//! Encodes pictures as PNG and JPEG.

use super::tagging::{icc_profile, tag_png};
use super::{FloatPixel, Picture, Raster, Stamp};
use crate::base::diagnostic::Result;
use crate::base::display::DisplayTag;
use crate::base::files;
use image::ImageEncoder;
use image::codecs::jpeg::JpegEncoder;
use std::io::{self, Write};
use std::path::Path;

/// The PNG filter type that stores each byte as its difference from the byte above.
const UP_FILTER: u8 = 2;
/// The length of a PNG chunk must fit in 31 bits.
const MAX_CHUNK_BYTES: usize = 1 << 30;

impl Picture {
    /// Writes a PNG file, which appears whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write_whole(path.as_ref(), |out| self.write_png(out, self.has_alpha()))
    }

    pub(crate) fn write_png(&self, out: &mut dyn Write, with_alpha: bool) -> io::Result<()> {
        self.write_stamped_png(out, with_alpha, None, DisplayTag::SRGB)
    }

    pub(crate) fn write_stamped_png(
        &self,
        out: &mut dyn Write,
        with_alpha: bool,
        stamp: Option<Stamp>,
        display: DisplayTag,
    ) -> io::Result<()> {
        let mut writer = tag_png(png_encoder(out, self.size(), with_alpha, stamp)?, display)?;
        for chunk in self.compressed_rows(with_alpha)?.chunks(MAX_CHUNK_BYTES) {
            writer.write_chunk(png::chunk::IDAT, chunk)?;
        }
        Ok(writer.finish()?)
    }

    /// Filters and deflates the rows for a PNG file. This is faster than `png::StreamWriter`, as measured in
    /// docs/architecture.md.
    fn compressed_rows(&self, with_alpha: bool) -> io::Result<Vec<u8>> {
        let row_bytes = 4 * self.width as usize;
        let mut differences = vec![0; row_bytes];
        // A scanline is the filter type, followed by the filtered bytes.
        let mut scanline = vec![UP_FILTER; 1 + row_bytes];
        let zero_row = vec![0; row_bytes];
        let mut row_above = zero_row.as_slice();
        let mut compressor = fdeflate::Compressor::new(Vec::new())?;
        for row in self.pixels.as_flattened().chunks(row_bytes) {
            let filtered = if with_alpha { &mut scanline[1..] } else { &mut differences[..] };
            for ((difference, byte), above) in filtered.iter_mut().zip(row).zip(row_above) {
                *difference = byte.wrapping_sub(*above);
            }
            let length = if with_alpha { row_bytes } else { drop_alpha(differences.as_chunks().0, &mut scanline[1..]) };
            compressor.write_data(&scanline[..=length])?;
            row_above = row;
        }
        compressor.finish()
    }

    /// Alpha is ignored. `quality` is from 1 to 100.
    pub(crate) fn write_jpeg(
        &self,
        out: &mut dyn Write,
        quality: u8,
        stamp: Option<Stamp>,
        display: DisplayTag,
    ) -> io::Result<()> {
        let mut rgb = vec![0; self.pixels.len() * 3];
        drop_alpha(&self.pixels, &mut rgb);
        // The encoder writes one byte at a time, which is slow through `dyn Write`.
        let mut file = Vec::new();
        let mut encoder = JpegEncoder::new_with_quality(&mut file, quality);
        if let Some(stamp) = stamp {
            encoder.set_exif_metadata(exif_with_description(&stamp.to_string())).map_err(io::Error::other)?;
        }
        // A JPEG without a profile is taken as sRGB.
        if display != DisplayTag::SRGB {
            encoder.set_icc_profile(icc_profile(display)?).map_err(io::Error::other)?;
        }
        encoder.encode(&rgb, self.width, self.height, image::ExtendedColorType::Rgb8).map_err(io::Error::other)?;
        out.write_all(&file)
    }
}

impl Raster<FloatPixel> {
    pub fn write_16_bit_png(
        &self,
        out: &mut dyn Write,
        with_alpha: bool,
        stamp: Stamp,
        display: DisplayTag,
    ) -> io::Result<()> {
        let channels = if with_alpha { 4 } else { 3 };
        let samples = self.pixels.iter().flat_map(|pixel| &pixel.color[..channels]);
        let bytes: Vec<u8> =
            samples.flat_map(|value| ((value * f32::from(u16::MAX) + 0.5) as u16).to_be_bytes()).collect();
        let mut encoder = png_encoder(out, self.size, with_alpha, Some(stamp))?;
        encoder.set_depth(png::BitDepth::Sixteen);
        let mut writer = tag_png(encoder, display)?;
        writer.write_image_data(&bytes)?;
        Ok(writer.finish()?)
    }
}

/// An encoder for 8 bits a channel, set up for speed.
fn png_encoder(
    out: &mut dyn Write,
    [width, height]: [u32; 2],
    with_alpha: bool,
    stamp: Option<Stamp>,
) -> io::Result<png::Encoder<'static, &mut dyn Write>> {
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(if with_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    if let Some(stamp) = stamp {
        encoder.add_text_chunk("Comment".into(), stamp.to_string())?;
    }
    Ok(encoder)
}

/// Exif data whose only field is `ImageDescription` (TIFF 6.0, section 2). `text` must be ASCII, and longer than
/// three bytes. The JPEG encoder takes text in no other form.
fn exif_with_description(text: &str) -> Vec<u8> {
    const LITTLE_ENDIAN_HEADER: &[u8] = b"II\x2A\x00";
    const DIRECTORY_OFFSET: u32 = 8;
    const FIELD_COUNT: u16 = 1;
    const IMAGE_DESCRIPTION_TAG: u16 = 270;
    const ASCII_TYPE: u16 = 2;
    const TEXT_OFFSET: u32 = 26;
    const NO_NEXT_DIRECTORY: u32 = 0;
    let length_with_nul = text.len() as u32 + 1;
    [
        LITTLE_ENDIAN_HEADER,
        &DIRECTORY_OFFSET.to_le_bytes(),
        &FIELD_COUNT.to_le_bytes(),
        &IMAGE_DESCRIPTION_TAG.to_le_bytes(),
        &ASCII_TYPE.to_le_bytes(),
        &length_with_nul.to_le_bytes(),
        &TEXT_OFFSET.to_le_bytes(),
        &NO_NEXT_DIRECTORY.to_le_bytes(),
        text.as_bytes(),
        b"\0",
    ]
    .concat()
}

/// Copies the red, green and blue of each pixel to `rgb`, and returns the number of bytes written.
fn drop_alpha(pixels: &[[u8; 4]], rgb: &mut [u8]) -> usize {
    const FIRST_RGB: u64 = 0xFF_FFFF;
    let (eights, rest) = pixels.as_chunks::<8>();
    // Packing eight pixels into three words is much faster than copying single bytes.
    for (eight, packed) in eights.iter().zip(rgb.as_chunks_mut::<24>().0) {
        let pairs: [[u8; 8]; 4] = bytemuck::cast(*eight);
        let [a, b, c, d] = pairs.map(u64::from_le_bytes).map(|pair| pair & FIRST_RGB | (pair >> 32 & FIRST_RGB) << 24);
        let words = [a | b << 48, b >> 16 | c << 32, c >> 32 | d << 16];
        packed.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
    }
    for (pixel, packed) in rest.iter().zip(rgb[24 * eights.len()..].chunks_mut(3)) {
        packed.copy_from_slice(&pixel[..3]);
    }
    3 * pixels.len()
}
