//! Laying one thing over another, at either depth. All colours here are sRGB-encoded, with straight alpha.

use super::Picture;
use crate::base::color::{Color, to_byte};
use glam::{IVec2, UVec2, Vec4};

pub trait Pixel: Copy + Send + Sync + 'static {
    fn of(color: Color) -> Self;
    fn color(self) -> Vec4;
    fn with_color(self, color: Vec4) -> Self;

    /// Porter and Duff's "over".
    fn composite(&mut self, top: Vec4) {
        if top.w > 0.0 {
            let under = self.color();
            let alpha = top.w + under.w * (1.0 - top.w);
            *self = self.with_color(under.lerp(top, top.w / alpha).with_w(alpha));
        }
    }

    /// Lays on `coverage` of 255 of a colour.
    fn tint(&mut self, color: Color, coverage: u8) {
        let top = color.encoded();
        self.composite(top.with_w(top.w * f32::from(coverage) / 255.0));
    }

    fn premultiplied(self) -> Self {
        let color = self.color();
        self.with_color((color * color.w).with_w(color.w))
    }

    fn unpremultiplied(self) -> Self {
        let color = self.color();
        if color.w > 0.0 && color.w < 1.0 {
            self.with_color((color / color.w).min(Vec4::ONE).with_w(color.w))
        } else {
            self
        }
    }
}

impl Pixel for [u8; 4] {
    fn of(color: Color) -> Self {
        color.0
    }

    fn color(self) -> Vec4 {
        Color(self).encoded()
    }

    fn with_color(self, color: Vec4) -> Self {
        color.to_array().map(to_byte)
    }

    /// Text and masks cover many pixels, nearly always opaque ones, which need no division.
    #[inline]
    fn tint(&mut self, Color(top): Color, coverage: u8) {
        let scaled = |value: u16| ((value + 128) + ((value + 128) >> 8)) >> 8;
        let opacity = scaled(u16::from(top[3]) * u16::from(coverage));
        if self[3] < 255 {
            return self.composite(Color(top).encoded().with_w(f32::from(opacity) / 255.0));
        }
        for (channel, top) in self[..3].iter_mut().zip(top) {
            *channel = scaled(u16::from(*channel) * (255 - opacity) + u16::from(top) * opacity) as u8;
        }
    }
}

/// For files of more than 8 bits.
#[derive(Clone, Copy)]
pub struct FloatPixel {
    pub color: [f32; 4],
    /// Metres ahead of the camera.
    pub depth: f32,
}

impl FloatPixel {
    /// The depth where there is nothing, as Blender writes it.
    pub const FAR: f32 = 1e10;
}

impl Pixel for FloatPixel {
    fn of(color: Color) -> Self {
        Self { color: color.encoded().into(), depth: Self::FAR }
    }

    fn color(self) -> Vec4 {
        self.color.into()
    }

    fn with_color(self, color: Vec4) -> Self {
        Self { color: color.into(), ..self }
    }
}

/// A picture that is still being put together.
#[derive(Clone)]
pub struct Raster<P> {
    pub size: [u32; 2],
    pub pixels: Vec<P>,
}

impl<P: Pixel> Raster<P> {
    pub fn filled(size: [u32; 2], color: Color) -> Self {
        Self { size, pixels: vec![P::of(color); size[0] as usize * size[1] as usize] }
    }

    /// The rows of a rectangle as far as they lie in the picture, each with its start's index in the rectangle.
    pub fn rows(&mut self, corner: IVec2, size: [u32; 2]) -> impl Iterator<Item = (&mut [P], usize)> {
        let (bounds, size) = (UVec2::from(self.size).as_ivec2(), UVec2::from(size).as_ivec2());
        let from = corner.clamp(IVec2::ZERO, bounds);
        let to = (corner + size).clamp(from, bounds);
        let rows = self
            .pixels
            .chunks_mut(bounds.x as usize)
            .skip(from.y as usize)
            .zip(from.y..to.y)
            .filter(move |_| to.x > from.x);
        rows.map(move |(row, y)| {
            (&mut row[from.x as usize..to.x as usize], ((y - corner.y) * size.x + from.x - corner.x) as usize)
        })
    }

    /// Lays `pixels`, the rows of a rectangle, over this picture.
    pub fn composite<Q: Pixel>(&mut self, corner: IVec2, size: [u32; 2], pixels: &[Q]) {
        for (row, start) in self.rows(corner, size) {
            row.iter_mut().zip(&pixels[start..]).for_each(|(pixel, top)| pixel.composite(top.color()));
        }
    }

    /// Puts a picture of the same size behind this one.
    pub fn composite_under(&mut self, behind: &Picture) {
        for (pixel, &behind) in self.pixels.iter_mut().zip(&behind.pixels) {
            let top = pixel.color();
            if top.w < 1.0 {
                *pixel = pixel.with_color(behind.color());
                pixel.composite(top);
            }
        }
    }
}

impl From<Raster<[u8; 4]>> for Picture {
    fn from(Raster { size: [width, height], pixels }: Raster<[u8; 4]>) -> Self {
        Self { width, height, pixels }
    }
}
