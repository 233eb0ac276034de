//! Decides whether a mesh's vertex colours are shown, and converts them to linear light.

use crate::base::color::linear_from_srgb;
use crate::base::diagnostic::{Warning, WarningKind, Warnings};
use crate::model::Material;
use glam::{Vec3, Vec4};
use std::sync::Arc;

/// Colours that differ by less than one step of a byte are the same.
const SAME_COLOR: f32 = 1.0 / 255.0;
/// An OBJ's colours run to 255 if any reaches this. Rounding can take colours that run to 1 a little above it.
const MIN_BYTE_VALUE: f64 = 2.0;

/// How a file stores its vertex colours.
#[derive(Clone, Copy)]
pub struct Paint {
    /// The value of full brightness.
    white: f32,
    is_srgb: bool,
}

impl Paint {
    pub fn of(scene: &ufbx::Scene) -> Self {
        let is_obj = scene.metadata.file_format == ufbx::FileFormat::Obj;
        let mut colors = scene.meshes.iter().flat_map(|mesh| mesh.vertex_color.values.iter());
        let is_in_bytes = is_obj && colors.any(|color| color.x.max(color.y).max(color.z) >= MIN_BYTE_VALUE);
        let is_from_blender = scene.metadata.exporter == ufbx::Exporter::BlenderBinary;
        Self { white: if is_in_bytes { 255.0 } else { 1.0 }, is_srgb: is_obj || is_from_blender }
    }

    fn encoded(self, stored: ufbx::Vec4) -> Vec3 {
        glam::dvec3(stored.x, stored.y, stored.z).as_vec3() / self.white
    }

    pub fn linear(self, stored: ufbx::Vec4) -> Vec4 {
        let color = self.encoded(stored);
        if self.is_srgb { color.map(linear_from_srgb) } else { color }.extend(1.0)
    }

    /// Returns `None` if a part's colours are not shown. Where they replace the material's colour, it is made white.
    pub fn apply(
        self,
        mesh: &ufbx::Mesh,
        part: &ufbx::MeshPart,
        material: &mut Arc<Material>,
        warnings: &mut Warnings,
    ) -> Option<Self> {
        if !mesh.vertex_color.exists {
            return None;
        }
        let faces = part.face_indices.iter().map(|&face| mesh.faces[face as usize]);
        let corners = faces.flat_map(|face| face.index_begin..face.index_begin + face.num_indices);
        let colors: Vec<_> = corners.map(|corner| self.encoded(mesh.vertex_color[corner as usize])).collect();
        // A set that nobody has painted is all white or all black.
        let is_all = |plain: Vec3| colors.iter().all(|color| color.abs_diff_eq(plain, SAME_COLOR));
        if is_all(Vec3::ONE) || is_all(Vec3::ZERO) {
            return None;
        }
        // A colour set on a textured mesh is nearly always a mask for a game's shader.
        if material.base_texture.is_some() {
            warnings.push(Warning::new(
                WarningKind::UnreadMaterial,
                "vertex colours are not shown on meshes that have a texture",
            ));
            return None;
        }
        // Greys on a coloured material are baked shading, which multiplies its colour.
        if is_grey(material.base_color.truncate()) || !colors.iter().copied().all(is_grey) {
            Arc::make_mut(material).base_color = Vec3::ONE.extend(material.base_color.w);
        }
        Some(self)
    }
}

fn is_grey(color: Vec3) -> bool {
    color.max_element() - color.min_element() < SAME_COLOR
}
