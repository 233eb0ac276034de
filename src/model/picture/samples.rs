//! A picture's own numbers, at their full precision and range, for a plate that becomes light.

use super::{Metadata, Picture, Raster};
use crate::base::diagnostic::Result;
use crate::base::files;
use glam::Vec4;
use image::DynamicImage;
use image::metadata::Orientation;
use std::path::Path;

pub struct Samples {
    /// The picture is upright, and has straight alpha. Integers have become numbers from 0 to 1.
    pub values: Raster<Vec4>,
    pub is_float: bool,
}

impl Samples {
    pub fn open(path: &Path) -> Result<(Self, Metadata)> {
        let bytes = files::read_bytes(path)?;
        let image = Picture::decode_image(&bytes).map_err(|error| error.in_file(path))?;
        let metadata = Metadata::read(&bytes);
        Ok((Self::new(image, metadata.orientation), metadata))
    }

    pub fn new(mut image: DynamicImage, orientation: Orientation) -> Self {
        image.apply_orientation(orientation);
        let is_float = Picture::is_linear(&image);
        let size = [image.width(), image.height()];
        let straight = |&stored: &[f32; 4]| {
            let stored = finite(stored.into());
            let alpha = stored.w.clamp(0.0, 1.0);
            (if is_float && alpha > 0.0 { stored / alpha } else { stored }).with_w(alpha)
        };
        Self {
            values: Raster { size, pixels: image.into_rgba32f().as_chunks().0.iter().map(straight).collect() },
            is_float,
        }
    }
}

/// NaN becomes 0, and anything larger than a half float becomes the largest one. Neither then spreads to other pixels.
pub fn finite(color: Vec4) -> Vec4 {
    let largest = Vec4::splat(half::f16::MAX.to_f32());
    Vec4::select(color.is_nan_mask(), Vec4::ZERO, color).clamp(-largest, largest)
}
