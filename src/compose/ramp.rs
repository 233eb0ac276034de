//! The colour ramps of heat maps.

use crate::base::color::{Color, to_byte};
use crate::model::picture::Picture;
use crate::model::{Material, Texture, Wrap};
use glam::Vec4;
use std::sync::{Arc, LazyLock};

const TEXELS: u32 = 256;
/// A ramp has five colours and four intervals. Scaling by a little less than 4 keeps its end inside the last interval.
const INTERVALS: f32 = 3.9999;

#[derive(Clone, Copy)]
pub enum ColorRamp {
    /// From a pale grey for zero, through yellow and red, to purple.
    Heat,
    /// Blue below zero, pale grey at zero, and red above.
    Diverging,
    /// From blue to red, as in weight painting.
    Weights,
}

impl ColorRamp {
    /// The colour at `share` of the way along the ramp, from 0 to 1.
    pub fn color(self, share: f32) -> Color {
        let stops = match self {
            Self::Heat => [0xD4_D6D9, 0xFF_E066, 0xFF_9A2E, 0xE8_352B, 0x8A_0F5C],
            Self::Diverging => [0x1B_4FD8, 0x6C_B4F5, 0xD4_D6D9, 0xFF_9A5C, 0xD0_1C24],
            Self::Weights => [0x24_3CD6, 0x22_C3E0, 0x4C_D44C, 0xFF_DC30, 0xE8_2A20],
        };
        let at = share.clamp(0.0, 1.0) * INTERVALS;
        let from = Color::hex(stops[at as usize]).encoded();
        let to = Color::hex(stops[at as usize + 1]).encoded();
        Color(from.lerp(to, at.fract()).to_array().map(to_byte))
    }

    /// A material whose texture has the ramp along U. Unlike vertex colours, it shows every colour across a large triangle.
    pub fn material(self) -> Arc<Material> {
        static MATERIALS: LazyLock<[Arc<Material>; 3]> = LazyLock::new(|| {
            [ColorRamp::Heat, ColorRamp::Diverging, ColorRamp::Weights].map(ColorRamp::build_material)
        });
        MATERIALS[self as usize].clone()
    }

    fn build_material(self) -> Arc<Material> {
        let pixels = (0..TEXELS).map(|texel| self.color(texel as f32 / (TEXELS - 1) as f32).0).collect();
        let picture = Picture { width: TEXELS, height: 1, pixels };
        let texture = Texture { wrap: [Wrap::Clamp; 2], nearest: true, ..Texture::repeating(picture) };
        Arc::new(Material { base_texture: Some(texture), double_sided: true, ..Material::plain(Vec4::ONE) })
    }
}
