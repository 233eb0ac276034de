use crate::picture::Picture;
use glam::{Affine2, Vec4};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Material {
    /// Linear, with alpha. Multiplies the texture and the vertex colours.
    pub base_color: Vec4,
    pub base_texture: Option<Texture>,
    pub alpha: Alpha,
    pub double_sided: bool,
    pub unlit: bool,
}

impl Material {
    pub fn plain(base_color: Vec4) -> Self {
        Self { base_color, base_texture: None, alpha: Alpha::Opaque, double_sided: false, unlit: false }
    }
}

impl Default for Material {
    /// A light grey that shows form: white would burn out under the key light.
    fn default() -> Self {
        Self::plain(Vec4::new(0.6, 0.6, 0.6, 1.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    /// Cut out where alpha is below this.
    Mask(f32),
    Blend,
}

/// A picture, and how it is laid on a mesh.
#[derive(Clone, Debug)]
pub struct Texture {
    pub picture: Arc<Picture>,
    pub wrap: [Wrap; 2],
    /// Magnify without smoothing, as pixel art and palettes want.
    pub nearest: bool,
    pub texture_from_uv: Affine2,
}

impl Texture {
    pub fn repeating(picture: Arc<Picture>) -> Self {
        Self { picture, wrap: [Wrap::Repeat; 2], nearest: false, texture_from_uv: Affine2::IDENTITY }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}
