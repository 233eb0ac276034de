//! Materials and textures, after glTF's metallic-roughness model.

use super::deferred::Deferred;
use glam::{Affine2, Vec3, Vec4};

#[derive(Clone, Debug)]
pub struct Material {
    /// A linear colour with alpha, which multiplies the texture and the vertex colours.
    pub base_color: Vec4,
    /// Its picture has passed `Deferred::size`.
    pub base_texture: Option<Texture>,
    pub alpha: Alpha,
    pub double_sided: bool,
    pub unlit: bool,
    pub physical: Physical,
}

/// The parameters that only the `pbr` look reads.
#[derive(Clone, Debug)]
pub struct Physical {
    pub metallic: f32,
    pub roughness: f32,
    /// The emitted light, as a linear colour.
    pub emissive: Vec3,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    /// The maps in this order: metallic-roughness (metallic in blue, roughness in green), normal, occlusion, emissive.
    pub maps: [Option<Texture>; 4],
}

impl Physical {
    pub const EMISSIVE_MAP: usize = 3;
}

impl Default for Physical {
    /// The default looks like satin plastic.
    fn default() -> Self {
        Self {
            metallic: 0.0,
            roughness: 0.55,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            maps: Default::default(),
        }
    }
}

impl Material {
    pub fn plain(base_color: Vec4) -> Self {
        Self {
            base_color,
            base_texture: None,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            physical: Physical::default(),
        }
    }
}

impl Default for Material {
    /// The default is a light grey that shows form. White would clip under the key light.
    fn default() -> Self {
        Self::plain(Vec4::new(0.6, 0.6, 0.6, 1.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    /// The surface is cut out where its alpha is below this cutoff.
    Mask(f32),
    Blend,
}

/// A picture, and how it is mapped onto a mesh.
#[derive(Clone, Debug)]
pub struct Texture {
    pub picture: Deferred,
    pub wrap: [Wrap; 2],
    /// Whether to magnify without smoothing, as pixel art and palettes need.
    pub nearest: bool,
    pub texture_from_uv: Affine2,
    /// Whether it is mapped by `Mesh::second_uvs`.
    pub is_on_second_uvs: bool,
}

impl Texture {
    pub fn repeating(picture: impl Into<Deferred>) -> Self {
        Self {
            picture: picture.into(),
            wrap: [Wrap::Repeat; 2],
            nearest: false,
            texture_from_uv: Affine2::IDENTITY,
            is_on_second_uvs: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}
