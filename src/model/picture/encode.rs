//! Encodes pictures as PNG.

use super::Picture;
use crate::base::diagnostic::Result;
use crate::base::files;
use std::io::{self, Write};
use std::path::Path;

const UP_FILTER: u8 = 2;
const LARGEST_CHUNK: usize = 1 << 30;

impl Picture {
    pub(crate) fn rgb(&self) -> Vec<u8> {
        let mut rgb = vec![0; self.pixels.len() * 3];
        drop_alpha(&self.pixels, &mut rgb);
        rgb
    }

    /// Writes a PNG file, which appears whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write_whole(path.as_ref(), |out| self.write_png(out, self.has_alpha()))
    }

    pub(crate) fn png_encoder(
        out: &mut dyn Write,
        [width, height]: [u32; 2],
        with_alpha: bool,
    ) -> png::Encoder<'static, &mut dyn Write> {
        let mut encoder = png::Encoder::new(out, width, height);
        encoder.set_color(if with_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_filter(png::Filter::Up);
        encoder
    }

    pub(crate) fn write_png(&self, out: &mut dyn Write, with_alpha: bool) -> io::Result<()> {
        self.write_pixels(Self::png_encoder(out, self.size(), with_alpha), with_alpha)
    }

    /// Filters and packs a row at a time, which stays in the cache. The encoder would need a whole copy without alpha.
    pub(crate) fn write_pixels(&self, encoder: png::Encoder<&mut dyn Write>, with_alpha: bool) -> io::Result<()> {
        let row_bytes = 4 * self.width as usize;
        let (mut differences, mut line) = (vec![0; row_bytes], vec![UP_FILTER; 1 + row_bytes]);
        let (blank, rows) = (differences.clone(), self.pixels.as_flattened().chunks(row_bytes));
        let mut compressor = fdeflate::Compressor::new(Vec::new())?;
        for (row, above) in rows.clone().zip([blank.as_slice()].into_iter().chain(rows)) {
            let filtered = if with_alpha { &mut line[1..] } else { &mut differences[..] };
            for ((difference, byte), above) in filtered.iter_mut().zip(row).zip(above) {
                *difference = byte.wrapping_sub(*above);
            }
            let length = if with_alpha { row_bytes } else { drop_alpha(differences.as_chunks().0, &mut line[1..]) };
            compressor.write_data(&line[..=length])?;
        }
        let mut writer = encoder.write_header()?;
        compressor.finish()?.chunks(LARGEST_CHUNK).try_for_each(|data| writer.write_chunk(png::chunk::IDAT, data))?;
        Ok(writer.finish()?)
    }
}

/// Returns the number of bytes written.
fn drop_alpha(pixels: &[[u8; 4]], rgb: &mut [u8]) -> usize {
    let (fours, rest) = pixels.as_chunks::<4>();
    // Three words from four are much faster than twelve single bytes.
    for (four, packed) in fours.iter().zip(rgb.as_chunks_mut::<12>().0) {
        let [a, b, c, d] = four.map(|pixel| u32::from_le_bytes(pixel) & 0xFF_FFFF);
        let words = [a | b << 24, b >> 8 | c << 16, c >> 16 | d << 8];
        packed.copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
    }
    for (pixel, packed) in rest.iter().zip(rgb[12 * fours.len()..].chunks_mut(3)) {
        packed.copy_from_slice(&pixel[..3]);
    }
    3 * pixels.len()
}
