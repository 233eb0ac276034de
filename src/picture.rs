//! Pixels in memory, and how two pictures are compared.

use crate::diagnostic::{Error, Result, ensure};
use crate::{files, limits};
use std::io::{self, Cursor, Write};
use std::path::Path;

/// An 8-bit sRGB picture with straight alpha, rows from the top.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) pixels: Vec<[u8; 4]>,
}

/// How far two pictures lie apart.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// The pixels in which a channel differs by more than the tolerance. A mean would hide a missing thin line.
    pub bad_pixels: usize,
    /// The largest difference in any channel, of 255.
    pub largest: u8,
    /// The first picture, dimmed, with the bad pixels in magenta.
    pub picture: Picture,
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Picture({}x{})", self.width, self.height)
    }
}

impl Picture {
    /// Reads a PNG, JPEG, WebP, TGA, BMP or TIFF file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::decode(&files::read_bytes(path)?).map_err(|error| error.in_file(path))
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self> {
        let unreadable = |error| Error::input(format!("the picture cannot be decoded: {error}"));
        // TGA is the one format without a signature.
        let format = image::guess_format(bytes).unwrap_or(image::ImageFormat::Tga);
        let reader = || image::ImageReader::with_format(Cursor::new(bytes), format);
        let (width, height) = reader().into_dimensions().map_err(unreadable)?;
        limits::TEXTURE_SIDE.check(width.max(height))?;
        ensure!(width.min(height) > 0, "the picture has no pixels");
        let (mut reader, mut room) = (reader(), image::Limits::default());
        room.max_alloc = Some(limits::FILE_BYTES.most as u64);
        reader.limits(room);
        Ok(Self::from_rgba(width, height, &reader.decode().map_err(unreadable)?.into_rgba8()))
    }

    pub(crate) fn from_rgba(width: u32, height: u32, rgba: &[u8]) -> Self {
        Self { width, height, pixels: rgba.as_chunks().0.to_vec() }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// Red, green, blue and alpha of each pixel, row by row.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// Writes a PNG file, which appears whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write_whole(path.as_ref(), |out| self.write_png(out, self.has_alpha()))
    }

    pub(crate) fn has_alpha(&self) -> bool {
        self.pixels.iter().any(|pixel| pixel[3] < 255)
    }

    pub(crate) fn write_png(&self, out: &mut dyn Write, with_alpha: bool) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.width, self.height);
        encoder.set_color(if with_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_filter(png::Filter::Up);
        let mut writer = encoder.write_header()?;
        match with_alpha {
            true => writer.write_image_data(self.pixels.as_flattened())?,
            false => writer.write_image_data(&self.rgb())?,
        }
        Ok(writer.finish()?)
    }

    pub(crate) fn rgb(&self) -> Vec<u8> {
        let mut rgb = vec![0; self.pixels.len() * 3 + 1];
        // Overlapping four-byte stores are much faster than three-byte ones; the next pixel covers the alpha.
        for (index, pixel) in self.pixels.iter().enumerate() {
            rgb[index * 3..][..4].copy_from_slice(pixel);
        }
        rgb.pop();
        rgb
    }

    /// Compares channel by channel, allowing `tolerance` of 255 in each. Pictures of two sizes are an error.
    pub fn compare(&self, other: &Self, tolerance: u8) -> Result<Difference> {
        ensure!(
            self.size() == other.size(),
            "the sizes differ: {}x{} and {}x{}",
            self.width,
            self.height,
            other.width,
            other.height
        );
        let mut difference = Difference { bad_pixels: 0, largest: 0, picture: self.clone() };
        for (ours, theirs) in difference.picture.pixels.iter_mut().zip(&other.pixels) {
            let gap = (0..4).map(|channel| ours[channel].abs_diff(theirs[channel])).max().unwrap_or(0);
            difference.largest = difference.largest.max(gap);
            difference.bad_pixels += usize::from(gap > tolerance);
            *ours = if gap > tolerance { [255, 0, 255, 255] } else { [ours[1] / 3, ours[1] / 3, ours[1] / 3, 255] };
        }
        Ok(difference)
    }
}
