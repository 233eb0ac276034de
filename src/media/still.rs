//! The file formats for single frames. PNG and JPEG are encoded by `model::picture`, and OpenEXR by `exr_file`.

use super::encoding::Encoding;
use super::exr_file;
use crate::base::display::DisplayTag;
use crate::model::picture::{FloatPixel, LinearPicture, Picture, Raster, Stamp};
use std::io::{self, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StillFormat {
    Png,
    Png16,
    Jpeg { quality: u8 },
    Exr { has_depth: bool },
    LinearExr { has_depth: bool },
}

/// The kind of picture that a format is written from. Each kind is drawn separately.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drawing {
    Bytes,
    Float,
    Linear,
}

impl StillFormat {
    pub const EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "exr"];

    /// The extension must be in lower case.
    pub fn from_extension(extension: &str, encoding: &Encoding) -> Option<Self> {
        match extension {
            "png" if encoding.is_16_bit => Some(Self::Png16),
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg { quality: encoding.jpeg_quality }),
            "exr" if encoding.is_linear => Some(Self::LinearExr { has_depth: encoding.has_depth }),
            "exr" => Some(Self::Exr { has_depth: encoding.has_depth }),
            _ => None,
        }
    }

    pub fn drawing(self) -> Drawing {
        match self {
            Self::Png | Self::Jpeg { .. } => Drawing::Bytes,
            Self::Png16 | Self::Exr { .. } => Drawing::Float,
            Self::LinearExr { .. } => Drawing::Linear,
        }
    }

    /// The text that stands for the format in a resume record's hash.
    pub fn resume_key(self) -> String {
        match self {
            Self::Png => "png 8".into(),
            Self::Png16 => "png 16".into(),
            Self::Jpeg { quality } => format!("jpeg {quality}"),
            Self::Exr { has_depth } => format!("exr depth {has_depth}"),
            Self::LinearExr { has_depth } => format!("linear exr depth {has_depth}"),
        }
    }

    /// Writes a format that takes `Drawing::Bytes`.
    pub fn write(
        self,
        picture: &Picture,
        has_alpha: bool,
        stamp: Option<Stamp>,
        display: DisplayTag,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match self {
            Self::Jpeg { quality } if has_alpha => picture.over_black().write_jpeg(out, quality, stamp, display),
            Self::Jpeg { quality } => picture.write_jpeg(out, quality, stamp, display),
            _ => picture.write_stamped_png(out, has_alpha, stamp, display),
        }
    }

    /// Writes a format that takes `Drawing::Float`.
    pub fn write_float(
        self,
        picture: &Raster<FloatPixel>,
        has_alpha: bool,
        stamp: Stamp,
        display: DisplayTag,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match self {
            Self::Exr { has_depth } => exr_file::write_shown(picture, has_alpha, has_depth, stamp, display, out),
            _ => picture.write_16_bit_png(out, has_alpha, stamp, display),
        }
    }

    /// Writes the format that takes `Drawing::Linear`.
    pub fn write_linear(
        self,
        picture: &LinearPicture,
        has_alpha: bool,
        stamp: Stamp,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        exr_file::write_linear(picture, has_alpha, self == Self::LinearExr { has_depth: true }, stamp, out)
    }
}
