//! Pixels in memory, and how two pictures are compared.

mod raster;
mod stamp;

pub(crate) use raster::{DeepPixel, Pixel, Raster};
pub(crate) use stamp::Stamp;

use crate::color::Color;
use crate::diagnostic::{Error, Result, ensure};
use crate::{files, limits};
use image::ImageDecoder;
use image::metadata::Orientation;
use std::io::{self, Cursor, Write};
use std::path::Path;

const START_OF_SCAN: u8 = 0xDA;
const END_OF_IMAGE: u8 = 0xD9;
const PNG_END: &[u8] = b"IEND\xAE\x42\x60\x82";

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
    /// Reads a PNG, JPEG, OpenEXR, WebP, TGA, BMP or TIFF file, upright as its EXIF data says.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = files::read_bytes(path)?;
        let picture = Self::decode(&bytes).map_err(|error| error.in_file(path))?;
        let decoder = image::ImageReader::new(Cursor::new(&bytes))
            .with_guessed_format()
            .ok()
            .and_then(|reader| reader.into_decoder().ok());
        Ok(picture
            .oriented(decoder.and_then(|mut decoder| decoder.orientation().ok()).unwrap_or(Orientation::NoTransforms)))
    }

    pub(crate) fn oriented(self, orientation: Orientation) -> Self {
        let turned = |buffer: image::RgbaImage| {
            let mut image = image::DynamicImage::from(buffer);
            image.apply_orientation(orientation);
            image
        };
        let buffer = (orientation != Orientation::NoTransforms)
            .then(|| image::RgbaImage::from_raw(self.width, self.height, self.pixels.as_flattened().to_vec()));
        buffer
            .flatten()
            .map(turned)
            .map_or(self, |image| Self::from_rgba(image.width(), image.height(), image.as_bytes()))
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self> {
        let image = Self::decode_image(bytes)?;
        let (width, height) = (image.width(), image.height());
        if !Self::is_linear(&image) {
            return Ok(Self::from_rgba(width, height, &image.into_rgba8()));
        }
        // Floating-point files hold premultiplied linear light.
        let straight = |&linear: &[f32; 4]| {
            let linear = glam::Vec4::from(linear);
            Color::from_linear((linear / if linear.w > 0.0 { linear.w } else { 1.0 }).with_w(linear.w)).0
        };
        Ok(Self { width, height, pixels: image.into_rgba32f().as_chunks().0.iter().map(straight).collect() })
    }

    pub(crate) fn is_linear(image: &image::DynamicImage) -> bool {
        matches!(image.color(), image::ColorType::Rgb32F | image::ColorType::Rgba32F)
    }

    /// At the file's own depth.
    pub(crate) fn decode_image(bytes: &[u8]) -> Result<image::DynamicImage> {
        let unreadable = |error: image::ImageError| {
            let cause = if image::guess_format(bytes).is_ok() {
                error.to_string()
            } else {
                "it is not a PNG, JPEG, OpenEXR, HDR, WebP, TGA, BMP or TIFF file".into()
            };
            Error::input(format!("the picture cannot be decoded: {cause}"))
        };
        // TGA is the one format without a signature.
        let format = image::guess_format(bytes).unwrap_or(image::ImageFormat::Tga);
        // The decoder would fill in the rest of a JPEG with grey.
        let last = |marker: u8| bytes.windows(2).rposition(|pair| pair == [0xFF, marker]);
        ensure!(
            format != image::ImageFormat::Jpeg || last(END_OF_IMAGE) > last(START_OF_SCAN),
            "the picture is cut off"
        );
        // And it stops reading a PNG at its last pixel.
        ensure!(
            format != image::ImageFormat::Png || bytes.windows(PNG_END.len()).rev().any(|end| end == PNG_END),
            "the picture is cut off"
        );
        let reader = || image::ImageReader::with_format(Cursor::new(bytes), format);
        let (width, height) = reader().into_dimensions().map_err(unreadable)?;
        limits::TEXTURE_SIDE.check(width.max(height))?;
        ensure!(width.min(height) > 0, "the picture has no pixels");
        let (mut reader, mut room) = (reader(), image::Limits::default());
        room.max_alloc = Some(limits::FILE_BYTES.most as u64);
        reader.limits(room);
        reader.decode().map_err(unreadable)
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

    /// Filtered with premultiplied alpha, so that the colour of clear pixels does not bleed.
    pub(crate) fn resized(&self, [width, height]: [u32; 2]) -> Self {
        if self.size() == [width, height] {
            return self.clone();
        }
        let source = image::RgbaImage::from_fn(self.width, self.height, |x, y| {
            self.pixels[(y * self.width + x) as usize].premultiplied().into()
        });
        let resized = image::imageops::resize(&source, width, height, image::imageops::FilterType::CatmullRom);
        Self { width, height, pixels: resized.as_chunks::<4>().0.iter().map(|pixel| pixel.unpremultiplied()).collect() }
    }

    /// The largest size of the same shape that fits in `room`.
    pub(crate) fn size_within(&self, room: glam::Vec2) -> [u32; 2] {
        let size = glam::UVec2::from(self.size()).as_vec2();
        (size * (room / size).min_element()).round().max(glam::Vec2::ONE).as_uvec2().into()
    }

    pub(crate) fn over_black(&self) -> Self {
        let flat = |pixel: &[u8; 4]| {
            let [red, green, blue, _] = pixel.premultiplied();
            [red, green, blue, 255]
        };
        Self { pixels: self.pixels.iter().map(flat).collect(), ..*self }
    }

    pub(crate) fn has_alpha(&self) -> bool {
        self.pixels.iter().any(|pixel| pixel[3] < 255)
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

    pub(crate) fn write_pixels(&self, encoder: png::Encoder<&mut dyn Write>, with_alpha: bool) -> io::Result<()> {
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
