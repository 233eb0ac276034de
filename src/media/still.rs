//! The file formats for single frames. PNG and JPEG are encoded by `model::picture`, and OpenEXR here.

use super::encoding::Encoding;
use crate::base::color::linear_from_srgb;
use crate::model::picture::{FloatPixel, Picture, Raster, Stamp};
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, Layer, LayerAttributes, Text, WritableImage};
use half::f16;
use std::io::{self, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StillFormat {
    Png,
    Png16,
    Jpeg { quality: u8 },
    Exr { has_depth: bool },
}

impl StillFormat {
    pub const EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "exr"];

    /// The extension must be in lower case.
    pub fn from_extension(extension: &str, encoding: &Encoding) -> Option<Self> {
        match extension {
            "png" if encoding.is_16_bit => Some(Self::Png16),
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg { quality: encoding.jpeg_quality }),
            "exr" => Some(Self::Exr { has_depth: encoding.has_depth }),
            _ => None,
        }
    }

    /// Whether the format stores more than 8 bits, and so is written from a floating-point render.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Png16 | Self::Exr { .. })
    }

    /// The text that stands for the format in a resume record's hash.
    pub fn resume_key(self) -> String {
        match self {
            Self::Png => "png 8".into(),
            Self::Png16 => "png 16".into(),
            Self::Jpeg { quality } => format!("jpeg {quality}"),
            Self::Exr { has_depth } => format!("exr depth {has_depth}"),
        }
    }

    /// Writes a format for which `is_float` is false.
    pub fn write(
        self,
        picture: &Picture,
        has_alpha: bool,
        stamp: Option<Stamp>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match self {
            Self::Jpeg { quality } if has_alpha => picture.over_black().write_jpeg(out, quality, stamp),
            Self::Jpeg { quality } => picture.write_jpeg(out, quality, stamp),
            _ => picture.write_stamped_png(out, has_alpha, stamp),
        }
    }

    /// Writes a format for which `is_float` is true.
    pub fn write_float(
        self,
        picture: &Raster<FloatPixel>,
        has_alpha: bool,
        stamp: Stamp,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match self {
            Self::Exr { has_depth } => write_exr(picture, has_alpha, has_depth, stamp, out),
            _ => picture.write_16_bit_png(out, has_alpha, stamp),
        }
    }
}

/// Colours are stored linear and premultiplied, as is the convention of OpenEXR.
fn write_exr(
    picture: &Raster<FloatPixel>,
    has_alpha: bool,
    has_depth: bool,
    stamp: Stamp,
    out: &mut dyn Write,
) -> io::Result<()> {
    let pixels = &picture.pixels;
    let mut channels = Vec::new();
    for (index, name) in ["R", "G", "B"].into_iter().enumerate() {
        let samples = pixels.iter().map(|pixel| f16::from_f32(pixel.color[3] * linear_from_srgb(pixel.color[index])));
        channels.push(AnyChannel::new(name, FlatSamples::F16(samples.collect())));
    }
    if has_alpha {
        let samples = pixels.iter().map(|pixel| f16::from_f32(pixel.color[3]));
        channels.push(AnyChannel::new("A", FlatSamples::F16(samples.collect())));
    }
    if has_depth {
        let samples = pixels.iter().map(|pixel| pixel.depth);
        channels.push(AnyChannel::new("Z", FlatSamples::F32(samples.collect())));
    }
    let attributes = LayerAttributes { comments: Text::new_or_none(stamp.to_string()), ..LayerAttributes::default() };
    let size = (picture.size[0] as usize, picture.size[1] as usize);
    let layer = Layer::new(size, attributes, exr::image::Encoding::SMALL_LOSSLESS, AnyChannels::sort(channels.into()));
    // The encoder seeks, which `out` cannot do.
    let mut file = io::Cursor::new(Vec::new());
    Image::from_layer(layer).write().non_parallel().to_buffered(&mut file).map_err(io::Error::other)?;
    out.write_all(file.get_ref())
}
