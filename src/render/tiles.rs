//! Which parts of the figures' rectangle hold any figure. A body fills about half of its own.

use crate::render::draw::DrawList;
use glam::{UVec2, Vec2, Vec4};

/// In pixels.
const TILE: u32 = 16;

/// Left, top, width and height of runs of tiles that hold every triangle, in pixels of a picture of `size`. All vertices
/// must be ahead of the camera.
pub fn occupied(list: &DrawList, size: UVec2, (origin, extent): (UVec2, UVec2)) -> Vec<Vec4> {
    let counts = extent.map(|side| side.div_ceil(TILE));
    let mut rows = vec![vec![false; counts.x as usize]; counts.y as usize];
    for mesh in &list.meshes {
        let pixel = |&position| list.view.pixel(mesh.world_from_vertices.transform_point3(position), size.as_vec2());
        let tile = |pixel: Vec2| ((pixel - origin.as_vec2()) / TILE as f32).as_uvec2().min(counts - 1);
        let reaches: Vec<[UVec2; 2]> =
            mesh.vertices.positions.iter().map(pixel).map(|pixel| [tile(pixel - 0.25), tile(pixel + 0.25)]).collect();
        for &[a, b, c] in mesh.mesh.triangles() {
            let (a, b, c) = (reaches[a as usize], reaches[b as usize], reaches[c as usize]);
            let (low, high) = (a[0].min(b[0]).min(c[0]), a[1].max(b[1]).max(c[1]));
            rows[low.y as usize..=high.y as usize]
                .iter_mut()
                .for_each(|row| row[low.x as usize..=high.x as usize].fill(true));
        }
    }
    let mut runs = Vec::new();
    for (y, row) in (0..).zip(&rows) {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b) {
            let (from, to) = (UVec2::new(x, y) * TILE, (UVec2::new(x + run.len() as u32, y + 1) * TILE).min(extent));
            runs.extend(run[0].then(|| Vec4::from(((origin + from).as_vec2(), (to - from).as_vec2()))));
            x += run.len() as u32;
        }
    }
    runs
}
