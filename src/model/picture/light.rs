//! Pictures of linear light, which keep values above 1 and below 0.

use super::Raster;
use glam::{IVec2, Vec4};
use image::imageops::{FilterType, resize};

/// Linear Rec.709 with premultiplied alpha.
pub type Light = Raster<Vec4>;

/// A frame before any view or tone map. Its three parts have the same size.
pub struct LinearPicture {
    pub light: Light,
    /// Each pixel's distance ahead of the camera, in metres.
    pub distances: Raster<f32>,
    /// The overlays and burn-ins, in sRGB with straight alpha.
    pub overlay: Raster<[u8; 4]>,
}

impl Light {
    /// Composites `top` over this picture, with its top left at `corner`.
    pub fn add_over(&mut self, corner: IVec2, top: &Self) {
        for (row, start) in self.rows(corner, top.size) {
            for (pixel, &top) in row.iter_mut().zip(&top.pixels[start..]) {
                *pixel = top + *pixel * (1.0 - top.w);
            }
        }
    }

    /// Resamples with a triangle filter, because a sharper one leaves a dark ring round a bright light.
    /// The values must be finite.
    pub fn resized(self, size: [u32; 2]) -> Self {
        if size == self.size {
            return self;
        }
        // `image` clamps its result to the range from 0 to 1, so the colours are moved into that range meanwhile.
        let lowest = self.pixels.iter().fold(Vec4::ZERO, |lowest, &pixel| lowest.min(pixel));
        let highest = self.pixels.iter().fold(Vec4::ONE, |highest, &pixel| highest.max(pixel));
        let range = highest - lowest;
        let [width, height] = self.size;
        let source = image::Rgba32FImage::from_fn(width, height, |x, y| {
            ((self.pixels[(y * width + x) as usize] - lowest) / range).to_array().into()
        });
        let resized = resize(&source, size[0], size[1], FilterType::Triangle);
        Self { size, pixels: resized.as_chunks().0.iter().map(|&pixel| Vec4::from(pixel) * range + lowest).collect() }
    }
}
