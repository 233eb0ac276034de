//! Decodes picture files.

use super::Picture;
use crate::base::color::Color;
use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::{files, limits};
use image::ImageDecoder;
use image::metadata::Orientation;
use std::io::Cursor;
use std::path::Path;

const START_OF_SCAN: u8 = 0xDA;
const END_OF_IMAGE: u8 = 0xD9;
const PNG_END: &[u8] = b"IEND\xAE\x42\x60\x82";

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
        room.max_alloc = Some(limits::FILE_BYTES.max as u64);
        reader.limits(room);
        reader.decode().map_err(unreadable)
    }
}
