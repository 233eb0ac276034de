//! Materials and textures, after glTF's metallic-roughness model.

use crate::base::diagnostic::Warning;
use crate::model::picture::Picture;
use glam::{Affine2, Vec3, Vec4};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

#[derive(Clone, Debug)]
pub struct Material {
    /// A linear colour with alpha, which multiplies the texture and the vertex colours.
    pub base_color: Vec4,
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
    pub maps: [Option<Texture<Deferred>>; 4],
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

type Decode = Box<dyn FnOnce() -> Result<Arc<Picture>, Warning> + Send>;

/// A picture that is decoded on first use, since most looks never read it.
#[derive(Clone, Debug)]
pub struct Deferred(Arc<LazyLock<Result<Arc<Picture>, Warning>, Decode>>);

impl Deferred {
    pub fn new(decode: impl FnOnce() -> Result<Picture, Warning> + Send + 'static) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(|| decode().map(Arc::new)))))
    }

    pub fn get(&self) -> Result<&Arc<Picture>, &Warning> {
        self.0.as_ref().as_ref()
    }
}

/// Clones of one picture are equal. Nothing is decoded to compare them.
impl PartialEq for Deferred {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Deferred {}

impl Hash for Deferred {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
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
pub struct Texture<P = Arc<Picture>> {
    pub picture: P,
    pub wrap: [Wrap; 2],
    /// Whether to magnify without smoothing, as pixel art and palettes need.
    pub nearest: bool,
    pub texture_from_uv: Affine2,
    /// Whether it is mapped by `Mesh::second_uvs`.
    pub is_on_second_uvs: bool,
}

impl<P> Texture<P> {
    pub fn repeating(picture: P) -> Self {
        Self {
            picture,
            wrap: [Wrap::Repeat; 2],
            nearest: false,
            texture_from_uv: Affine2::IDENTITY,
            is_on_second_uvs: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

impl Texture<Deferred> {
    /// Decodes the picture, or returns the warning that says why it is left out.
    pub fn decoded(&self) -> Result<Texture, Warning> {
        let Self { wrap, nearest, texture_from_uv, is_on_second_uvs, .. } = *self;
        let picture = self.picture.get().map_err(Warning::clone)?.clone();
        Ok(Texture { picture, wrap, nearest, texture_from_uv, is_on_second_uvs })
    }
}
