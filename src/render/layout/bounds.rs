//! Finds the rectangle of pixels that the meshes can cover.

use crate::render::draw::DrawList;
use glam::{UVec2, Vec2, Vec3, Vec4};

/// Up to this many vertices are projected one by one. With more, that would cost more than tight bounds save.
const MAX_PROJECTED_VERTICES: usize = 150_000;
/// The mesh rectangle's sides grow in steps, so that the next frame can often use the same targets. A side has at most
/// this many steps, of at least this many pixels.
const MAX_RECT_STEPS: u32 = 12;
const MIN_RECT_STEP: u32 = 32;
/// The mesh rectangle has this many pixels to spare on each side, because the device rounds differently.
const RECT_MARGIN: f32 = 1.0;

#[derive(Clone, Copy, PartialEq)]
pub struct PixelRect {
    /// This is the top left corner.
    pub corner: UVec2,
    pub size: UVec2,
}

impl PixelRect {
    /// Gives the left, top, width and height, as the shaders take them.
    pub fn to_vec4(self) -> Vec4 {
        Vec4::from((self.corner.as_vec2(), self.size.as_vec2()))
    }
}

/// Visits points in world space whose convex hull holds the meshes: their vertices, or their boxes' corners.
fn for_each_bounding_point(list: &DrawList, mut visit: impl FnMut(Vec3)) {
    let meshes = list.meshes.iter();
    if meshes.clone().map(|mesh| mesh.vertices.positions.len()).sum::<usize>() > MAX_PROJECTED_VERTICES {
        meshes.flat_map(|mesh| mesh.corners()).for_each(visit);
        return;
    }
    for mesh in meshes {
        for &position in &mesh.vertices.positions {
            visit(mesh.world_from_vertices.transform_point3(position));
        }
    }
}

/// Gives the rectangle that the meshes can cover. They must be wholly ahead of the camera.
pub fn mesh_rect(list: &DrawList, picture_size: UVec2) -> PixelRect {
    let mut min = picture_size.as_vec2();
    let mut max = Vec2::ZERO;
    for_each_bounding_point(list, |point| {
        let pixel = list.view.pixel(point, picture_size.as_vec2());
        min = min.min(pixel);
        max = max.max(pixel);
    });
    let start = (min - RECT_MARGIN).as_uvec2().min(picture_size);
    // The cast rounds down, so the end needs one more pixel.
    let end = (max + (RECT_MARGIN + 1.0)).as_uvec2().min(picture_size);
    let stepped =
        |side: u32| side.max(1).next_multiple_of((side / MAX_RECT_STEPS).next_power_of_two().max(MIN_RECT_STEP));
    let size = end.saturating_sub(start).map(stepped).min(picture_size);
    PixelRect { corner: start.min(picture_size - size), size }
}
