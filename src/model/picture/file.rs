//! Pictures from files, and to PNG.

use super::{Picture, drop_alpha};
use crate::base::color::Color;
use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::{files, limits};
use image::ImageDecoder;
use image::metadata::Orientation;
use std::io::{self, Cursor, Write};
use std::path::Path;

const START_OF_SCAN: u8 = 0xDA;
const END_OF_IMAGE: u8 = 0xD9;
const PNG_END: &[u8] = b"IEND\xAE\x42\x60\x82";
const UP_FILTER: u8 = 2;
const LARGEST_CHUNK: usize = 1 << 30;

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
