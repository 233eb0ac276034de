//! Finds the finest mip level of a large texture that a picture can read. Finer ones then need no memory.

use super::arc_cache::ArcCache;
use crate::model::{Mesh, Texture};
use crate::render::draw::{DrawList, MeshDraw};
use crate::render::layout::PanelLayout;
use glam::{Mat2, UVec2, Vec2};

/// A texture with no longer side is always uploaded whole.
const MAX_SMALL_SIDE: u32 = 1024;
/// Levels are kept as if the surface were this many times as large. That covers stretched skin and wide lenses.
const MAGNIFICATION_MARGIN: f32 = 4.0;

#[derive(Default)]
pub struct DetailMeter {
    /// For each mesh, the `least_uv_density` of its first and its second UV set.
    densities: [ArcCache<Mesh, f32>; 2],
}

impl DetailMeter {
    pub fn prune(&mut self) {
        self.densities.iter_mut().for_each(ArcCache::prune);
    }

    pub fn finest_level(&mut self, list: &DrawList, layout: &PanelLayout, draw: &MeshDraw, texture: &Texture) -> u32 {
        let size = UVec2::from(texture.picture.size().unwrap_or_default());
        if size.max_element() <= MAX_SMALL_SIDE || draw.paint.is_some() {
            return 0;
        }
        let mesh = &draw.mesh;
        let uvs = if texture.is_on_second_uvs { &mesh.second_uvs } else { &mesh.uvs };
        let density =
            self.densities[usize::from(texture.is_on_second_uvs)].get_or_make(mesh, || least_uv_density(mesh, uvs));
        let texels_per_uv = least_stretch(Mat2::from_diagonal(size.as_vec2()) * texture.texture_from_uv.matrix2);
        // A skin can scale its mesh, as a rig in centimetres does.
        let posed_scale = draw.vertices.bounds.size().length() / mesh.vertices.bounds.size().length();
        let axes = draw.world_from_vertices.matrix3;
        let scale = posed_scale * axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
        let nearest = draw.corners().map(|corner| list.view.depth(corner)).fold(f32::MAX, f32::min);
        let pixel_width = layout.shadows.view.pixel_width(nearest.max(0.0));
        let texels_per_pixel = density * texels_per_uv * pixel_width / (scale * MAGNIFICATION_MARGIN);
        // The cast turns NaN and anything negative into 0.
        (texels_per_pixel.log2() as u32).min((size.max_element() / MAX_SMALL_SIDE).ilog2())
    }
}

/// A device picks a level by the direction in which UVs change fastest. This gives that rate for the triangle where it
/// is least, in UV units for each unit of length.
fn least_uv_density(mesh: &Mesh, uvs: &[Vec2]) -> f32 {
    if uvs.is_empty() {
        return 0.0;
    }
    let positions = &mesh.vertices.positions;
    let squared_rate = |from: u32, to: u32| {
        let [from, to] = [from as usize, to as usize];
        uvs[from].distance_squared(uvs[to]) / positions[from].distance_squared(positions[to])
    };
    let fastest = |&[a, b, c]: &[u32; 3]| squared_rate(a, b).max(squared_rate(b, c)).max(squared_rate(c, a));
    mesh.triangles().iter().map(fastest).fold(f32::MAX, f32::min).sqrt()
}

/// Gives a lower bound on the factor by which a matrix stretches any direction.
fn least_stretch(matrix: Mat2) -> f32 {
    matrix.determinant().abs() / matrix.x_axis.length().hypot(matrix.y_axis.length())
}
