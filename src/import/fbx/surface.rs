//! What an FBX or MTL file says about one material, before its textures are looked for.

use crate::model::Wrap;
use glam::{Affine2, Vec3};
use std::path::PathBuf;

/// Colours are linear. A value is `None` where the file does not state it.
#[derive(Clone, Default)]
pub struct Surface<'a> {
    pub color: Option<Vec3>,
    /// It multiplies the opacity map.
    pub opacity: Option<f32>,
    pub emission: Option<Vec3>,
    pub metallic: Option<f32>,
    pub roughness: Option<f32>,
    pub color_map: Option<Map<'a>>,
    pub opacity_map: Option<Map<'a>>,
    pub emission_map: Option<Map<'a>>,
    pub metallic_map: Option<Map<'a>>,
    pub roughness_map: Option<Map<'a>>,
    pub normal_map: Option<Map<'a>>,
    pub occlusion_map: Option<Map<'a>>,
    /// The file's own names for whatever else changes the look.
    pub unread: Vec<String>,
}

/// A texture, and how it is applied.
#[derive(Clone)]
pub struct Map<'a> {
    /// One or more paths of the same picture.
    pub paths: Vec<String>,
    /// The MTL file that names the picture.
    pub library: Option<PathBuf>,
    /// The picture's bytes, if the model holds them.
    pub embedded: &'a [u8],
    /// The name of the UV set. It is empty for a mesh's first.
    pub uv_set: &'a str,
    /// V runs up on both sides.
    pub picture_from_st: Affine2,
    pub wrap: [Wrap; 2],
    /// The component, from 0 to 3, that holds a map of one number.
    pub component: Option<usize>,
    /// The map's value is `stored value * scale + bias`.
    pub scale: f32,
    pub bias: f32,
}

impl Map<'_> {
    pub fn new(paths: Vec<String>) -> Self {
        Self {
            paths,
            library: None,
            embedded: &[],
            uv_set: "",
            picture_from_st: Affine2::IDENTITY,
            wrap: [Wrap::Repeat; 2],
            component: None,
            scale: 1.0,
            bias: 0.0,
        }
    }
}

/// Chooses among a material's statements of its opacity, the most trusted first.
///
/// Some exporters write 0 for an opaque material, so 0 holds only if no other statement disagrees.
pub fn agreed_opacity(statements: [Option<f32>; 2]) -> Option<f32> {
    statements.into_iter().flatten().reduce(|first, next| if first > 0.0 { first } else { next })
}
