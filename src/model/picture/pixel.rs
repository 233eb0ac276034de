//! Compositing of single pixels, in 8 bits or in floating point. All colours are sRGB-encoded, with straight alpha.

use crate::base::color::{Color, to_byte};
use glam::Vec4;

pub trait Pixel: Copy + Send + Sync + 'static {
    fn of(color: Color) -> Self;
    fn color(self) -> Vec4;
    fn with_color(self, color: Vec4) -> Self;

    /// Composites `top` onto this pixel, by Porter and Duff's "over".
    fn composite(&mut self, top: Vec4) {
        if top.w > 0.0 {
            let under = self.color();
            let alpha = top.w + under.w * (1.0 - top.w);
            *self = self.with_color(under.lerp(top, top.w / alpha).with_w(alpha));
        }
    }

    /// Composites a colour that covers `coverage` / 255 of the pixel.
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

    /// Text and masks cover many pixels, and nearly all are opaque. Those take an integer path with no division.
    #[inline]
    fn tint(&mut self, Color(top): Color, coverage: u8) {
        // This divides by 255 and rounds (Blinn 1995, "Three Wrongs Make a Right").
        let over_255 = |value: u16| ((value + 128) + ((value + 128) >> 8)) >> 8;
        let opacity = over_255(u16::from(top[3]) * u16::from(coverage));
        if self[3] < 255 {
            return self.composite(Color(top).encoded().with_w(f32::from(opacity) / 255.0));
        }
        for (channel, top) in self[..3].iter_mut().zip(top) {
            *channel = over_255(u16::from(*channel) * (255 - opacity) + u16::from(top) * opacity) as u8;
        }
    }
}

/// A pixel for files of more than 8 bits a channel.
#[derive(Clone, Copy)]
pub struct FloatPixel {
    pub color: [f32; 4],
    /// The distance in front of the camera, in metres.
    pub depth: f32,
}

impl FloatPixel {
    /// The depth of the background, as Blender writes it.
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
