//! Pixels in memory, and how two pictures are compared.

mod decode;
mod encode;
mod raster;
mod stamp;

pub(crate) use raster::{FloatPixel, Pixel, Raster};
pub(crate) use stamp::Stamp;

use crate::base::diagnostic::{Result, ensure};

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
