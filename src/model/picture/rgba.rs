//! The 8-bit picture that frames, textures and plates are held in.

use super::Pixel;

/// An 8-bit sRGB picture with straight alpha, rows from the top.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) pixels: Vec<[u8; 4]>,
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Picture({}x{})", self.width, self.height)
    }
}

impl Picture {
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

    /// Resamples with a Catmull-Rom filter. Alpha is premultiplied meanwhile, so that the colour of transparent pixels
    /// does not bleed.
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

    /// Returns the largest size with the same aspect ratio that fits in `bounds`.
    pub(crate) fn size_within(&self, bounds: glam::Vec2) -> [u32; 2] {
        size_within(self.size(), bounds)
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
}

/// Returns the largest size with the aspect ratio of `size` that fits in `bounds`.
pub(crate) fn size_within(size: [u32; 2], bounds: glam::Vec2) -> [u32; 2] {
    let size = glam::UVec2::from(size).as_vec2();
    (size * (bounds / size).min_element()).round().max(glam::Vec2::ONE).as_uvec2().into()
}
