//! Finds the pixels that the meshes can cover: their bounding rectangle, and the tiles within it that hold a triangle.

use crate::render::draw::{DrawList, MeshDraw};
use glam::{UVec2, Vec2, Vec3, Vec4};

/// Up to this many vertices are projected one by one. With more, that would cost more than tight bounds save.
const MAX_PROJECTED_VERTICES: usize = 150_000;
/// The mesh rectangle's sides are multiples of this many pixels, so that the next frame can often use the same targets.
const RECT_STEP: u32 = 32;
/// The mesh rectangle has this many pixels to spare on each side, because the device rounds differently.
const RECT_MARGIN: f32 = 1.0;
/// A tile is this many pixels wide and high.
const TILE_SIDE: u32 = 16;
/// A vertex within this many pixels of a tile counts as inside it, for the same reason.
const TILE_MARGIN: f32 = 0.25;

#[derive(Clone, Copy)]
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

/// Tells whether the list has few enough vertices to visit each one.
pub fn is_small(list: &DrawList) -> bool {
    list.meshes.iter().map(|mesh| mesh.vertices.positions.len()).sum::<usize>() <= MAX_PROJECTED_VERTICES
}

/// Visits points in world space whose convex hull holds the meshes that count: their vertices, or their boxes' corners.
pub fn for_each_bounding_point(list: &DrawList, counts: impl Fn(&MeshDraw) -> bool, mut visit: impl FnMut(Vec3)) {
    let meshes = list.meshes.iter().filter(|mesh| counts(mesh));
    if !is_small(list) {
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
    for_each_bounding_point(
        list,
        |_| true,
        |point| {
            let pixel = list.view.pixel(point, picture_size.as_vec2());
            min = min.min(pixel);
            max = max.max(pixel);
        },
    );
    let start = (min - RECT_MARGIN).as_uvec2().min(picture_size);
    // The cast rounds down, so the end needs one more pixel.
    let end = (max + (RECT_MARGIN + 1.0)).as_uvec2().min(picture_size);
    let size = end.saturating_sub(start).map(|side| side.max(1).next_multiple_of(RECT_STEP)).min(picture_size);
    PixelRect { corner: start.min(picture_size - size), size }
}

/// Gives horizontal runs of tiles that hold every triangle, as rectangles in the picture. A body fills only about half of
/// its bounding rectangle. The meshes must be wholly ahead of the camera.
pub fn occupied_tile_runs(list: &DrawList, picture_size: UVec2, rect: PixelRect) -> Vec<Vec4> {
    let mut runs = Vec::new();
    for (y, row) in (0..).zip(occupied_tiles(list, picture_size, rect)) {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b) {
            let start = UVec2::new(x, y) * TILE_SIDE;
            x += run.len() as u32;
            let end = (UVec2::new(x, y + 1) * TILE_SIDE).min(rect.size);
            if run[0] {
                runs.push(PixelRect { corner: rect.corner + start, size: end - start }.to_vec4());
            }
        }
    }
    runs
}

/// Marks the tiles of `rect` that a triangle's bounding box touches, row by row.
fn occupied_tiles(list: &DrawList, picture_size: UVec2, rect: PixelRect) -> Vec<Vec<bool>> {
    let counts = rect.size.map(|side| side.div_ceil(TILE_SIDE));
    let tile_at = |pixel: Vec2| ((pixel - rect.corner.as_vec2()) / TILE_SIDE as f32).as_uvec2().min(counts - 1);
    let mut rows = vec![vec![false; counts.x as usize]; counts.y as usize];
    for mesh in &list.meshes {
        let first_and_last_tile = |&position: &Vec3| {
            let pixel = list.view.pixel(mesh.world_from_vertices.transform_point3(position), picture_size.as_vec2());
            [tile_at(pixel - TILE_MARGIN), tile_at(pixel + TILE_MARGIN)]
        };
        let vertex_tiles: Vec<[UVec2; 2]> = mesh.vertices.positions.iter().map(first_and_last_tile).collect();
        for triangle in mesh.mesh.triangles() {
            let [a, b, c] = triangle.map(|vertex| vertex_tiles[vertex as usize]);
            let first = a[0].min(b[0]).min(c[0]);
            let last = a[1].max(b[1]).max(c[1]);
            for row in &mut rows[first.y as usize..=last.y as usize] {
                row[first.x as usize..=last.x as usize].fill(true);
            }
        }
    }
    rows
}
