//! Decodes picture files. The format is recognised from the content, and a truncated file is an error.

use super::faults::{check_size, truncated, undecodable};
use super::{Metadata, Picture, dds, dpx, openexr, tiff};
use crate::base::color::Color;
use crate::base::diagnostic::{Error, Result};
use crate::base::{files, limits};
use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat, ImageReader};
use std::io::{Cursor, ErrorKind};
use std::path::Path;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

impl Picture {
    /// Reads a PNG, JPEG, OpenEXR, DPX, WebP, TGA, BMP, DDS or TIFF file, upright as its metadata says.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (picture, _) = Self::open_with_metadata(path.as_ref())?;
        Ok(picture)
    }

    pub(crate) fn open_with_metadata(path: &Path) -> Result<(Self, Metadata)> {
        let bytes = files::read_bytes(path)?;
        let picture = Self::decode_upright(&bytes).map_err(|error| error.in_file(path))?;
        Ok((picture, Metadata::read(&bytes)))
    }

    pub(crate) fn decode_upright(bytes: &[u8]) -> Result<Self> {
        Ok(Self::decode(bytes)?.oriented(Metadata::read(bytes).orientation))
    }

    pub(crate) fn oriented(self, orientation: Orientation) -> Self {
        if orientation == Orientation::NoTransforms {
            return self;
        }
        let rgba = self.pixels.as_flattened().to_vec();
        let Some(buffer) = image::RgbaImage::from_raw(self.width, self.height, rgba) else { return self };
        let mut image = DynamicImage::from(buffer);
        image.apply_orientation(orientation);
        Self::from_rgba(image.width(), image.height(), image.as_bytes())
    }

    /// Decodes a file's bytes to 8-bit sRGB, ignoring any EXIF orientation.
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self> {
        let image = Self::decode_image(bytes)?;
        let [width, height] = [image.width(), image.height()];
        if !Self::is_linear(&image) {
            return Ok(Self::from_rgba(width, height, &image.into_rgba8()));
        }
        let straight = |&premultiplied: &[f32; 4]| {
            let linear = glam::Vec4::from(premultiplied);
            let divisor = if linear.w > 0.0 { linear.w } else { 1.0 };
            Color::from_linear((linear / divisor).with_w(linear.w)).0
        };
        Ok(Self { width, height, pixels: image.into_rgba32f().as_chunks().0.iter().map(straight).collect() })
    }

    /// Gives the size of a file that can be decoded. A whole PNG or JPEG is not decoded to find that out.
    pub(crate) fn measure(bytes: &[u8]) -> Result<[u32; 2]> {
        const JPEG_END: [u8; 2] = [0xFF, 0xD9];
        match image::guess_format(bytes) {
            Ok(ImageFormat::Png) => {
                check_png_chunks(bytes)?;
                size_as(bytes, ImageFormat::Png, undecodable)
            }
            Ok(ImageFormat::Jpeg) if bytes.ends_with(&JPEG_END) => open_jpeg(bytes).map(|(_, size)| size),
            _ => Self::decode_image(bytes).map(|image| [image.width(), image.height()]),
        }
    }

    /// Whether an image holds premultiplied linear light, as floating-point files do.
    pub(crate) fn is_linear(image: &DynamicImage) -> bool {
        matches!(image.color(), image::ColorType::Rgb32F | image::ColorType::Rgba32F)
    }

    /// Decodes a file's bytes at the file's own bit depth.
    pub(crate) fn decode_image(bytes: &[u8]) -> Result<DynamicImage> {
        match image::guess_format(bytes) {
            _ if tiff::has_signature(bytes) => tiff::decode(bytes),
            Ok(ImageFormat::Dds) => dds::decode(bytes),
            Ok(ImageFormat::Jpeg) => decode_jpeg(bytes),
            Ok(ImageFormat::Png) => {
                check_png_chunks(bytes)?;
                decode_as(bytes, ImageFormat::Png, undecodable)
            }
            Ok(ImageFormat::OpenExr) => openexr::decode(bytes),
            Ok(format) => decode_as(bytes, format, undecodable),
            Err(_) if dpx::has_signature(bytes) => dpx::decode(bytes),
            // TGA is the one format without a signature.
            Err(_) => decode_as(bytes, ImageFormat::Tga, |_| {
                undecodable("it is not a PNG, JPEG, OpenEXR, DPX, HDR, WebP, TGA, BMP, DDS or TIFF file")
            }),
        }
    }
}

fn size_as(bytes: &[u8], format: ImageFormat, explain: fn(image::ImageError) -> Error) -> Result<[u32; 2]> {
    let (width, height) = ImageReader::with_format(Cursor::new(bytes), format).into_dimensions().map_err(explain)?;
    check_size(width, height)?;
    Ok([width, height])
}

fn decode_as(bytes: &[u8], format: ImageFormat, explain: fn(image::ImageError) -> Error) -> Result<DynamicImage> {
    size_as(bytes, format, explain)?;
    let mut memory = image::Limits::default();
    memory.max_alloc = Some(limits::FILE_BYTES.max as u64);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(memory);
    reader.decode().map_err(explain)
}

/// Calls the decoder directly, because `image` has it fill the rest of a truncated JPEG with grey.
fn decode_jpeg(bytes: &[u8]) -> Result<DynamicImage> {
    let (mut decoder, [width, height]) = open_jpeg(bytes)?;
    let rgb = decoder.decode().map_err(jpeg_fault)?;
    image::RgbImage::from_raw(width, height, rgb).map(DynamicImage::from).ok_or_else(truncated)
}

fn jpeg_fault(error: zune_jpeg::errors::DecodeErrors) -> Error {
    if error.is_recoverable_eof() { truncated() } else { undecodable(error) }
}

type JpegDecoder<'a> = zune_jpeg::JpegDecoder<Cursor<&'a [u8]>>;

/// Reads the headers, and gives the size.
fn open_jpeg(bytes: &[u8]) -> Result<(JpegDecoder<'_>, [u32; 2])> {
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(Cursor::new(bytes), options);
    // This makes missing data an error. Strict mode would too, but it also refuses harmless padding between headers.
    decoder.set_incremental_mode(true);
    decoder.decode_headers().map_err(jpeg_fault)?;
    let [width, height] = decoder.info().map_or([0; 2], |info| [info.width, info.height].map(u32::from));
    check_size(width, height)?;
    Ok((decoder, [width, height]))
}

/// Has the decoder read all of a PNG's chunks, because `image` stops at the last pixel. No pixels are decompressed.
fn check_png_chunks(bytes: &[u8]) -> Result<()> {
    let decoder = png::Decoder::new_with_limits(Cursor::new(bytes), png::Limits { bytes: limits::FILE_BYTES.max });
    decoder.read_info().and_then(|mut reader| reader.finish()).map_err(|error| match error {
        png::DecodingError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => truncated(),
        other => undecodable(other),
    })
}
