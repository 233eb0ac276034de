//! Makes closed surfaces of revolution.

use crate::base::color::Color;
use crate::model::picture::Picture;
use crate::model::{Material, Mesh, Texture, Vertices, Wrap};
use glam::{Vec2, Vec3, Vec4};
use std::f32::consts::TAU;
use std::sync::Arc;

/// An ellipse across the Y axis, with its radii along X and Z.
#[derive(Clone, Copy)]
pub struct Ring {
    pub height: f32,
    pub radii: Vec2,
}

/// Makes a surface through rings of rising height, and moves its points by `place`.
///
/// The first and last rings are the poles, and must have no radius. U runs round the axis, and V along it.
pub fn lathe(rings: &[Ring], sides: u32, place: impl Fn(Vec3) -> Vec3, material: Arc<Material>) -> Mesh {
    let bottom = rings[0].height;
    let top = rings[rings.len() - 1].height;
    let mut positions = Vec::new();
    let mut uvs = Vec::new();
    for ring in rings {
        for side in 0..=sides {
            let (sin, cos) = (TAU * (side % sides) as f32 / sides as f32).sin_cos();
            positions.push(place(Vec3::new(ring.radii.x * sin, ring.height, ring.radii.y * cos)));
            uvs.push(Vec2::new(side as f32 / sides as f32, (ring.height - bottom) / (top - bottom)));
        }
    }
    let last = rings.len() as u32 - 1;
    let (triangles, diagonals) = triangulate(last, sides);
    // The seam and the poles are split for their texture coordinates, but share one normal.
    let welded = |vertex: u32| {
        let ring = vertex / (sides + 1);
        let side = vertex % (sides + 1);
        ring * (sides + 1) + if ring == 0 || ring == last { 0 } else { side % sides }
    };
    let shared =
        Mesh::smooth_normals(&positions, &triangles.iter().map(|triangle| triangle.map(welded)).collect::<Vec<_>>());
    // Each pole has one more vertex than it has triangles, so the very first and the very last vertex are dropped.
    let used = 1..positions.len() - 1;
    let normals = used.clone().map(|vertex| shared[welded(vertex as u32) as usize]).collect();
    Mesh {
        vertices: Arc::new(Vertices::new(positions[used.clone()].to_vec(), normals)),
        indices: triangles.iter().flatten().map(|vertex| vertex - 1).collect(),
        uvs: uvs[used].to_vec(),
        diagonals,
        material,
        ..Mesh::default()
    }
}

/// Returns the triangles between rings 0 to `last`, and their `Mesh::diagonals`. Each ring has `sides + 1` vertices.
fn triangulate(last: u32, sides: u32) -> (Vec<[u32; 3]>, Vec<u8>) {
    let mut triangles = Vec::new();
    let mut diagonals = Vec::new();
    for ring in 0..last {
        let is_quad = ring > 0 && ring + 1 < last;
        for side in 0..sides {
            let below = ring * (sides + 1) + side;
            let above = below + sides + 1;
            if ring > 0 {
                triangles.push([below, below + 1, above]);
                diagonals.push(if is_quad { 0b001 } else { 0 });
            }
            if ring + 1 < last {
                triangles.push([below + 1, above + 1, above]);
                diagonals.push(if is_quad { 0b010 } else { 0 });
            }
        }
    }
    (triangles, diagonals)
}

/// Makes a chequered material, which shows how a surface turns. `cells` counts the squares round and along it.
pub fn chequered(cells: [u32; 2], colors: [Color; 2]) -> Arc<Material> {
    const CELL_PIXELS: u32 = 64;
    let [width, height] = cells.map(|count| count * CELL_PIXELS);
    let pixels = (0..width * height)
        .map(|at| colors[((at % width / CELL_PIXELS + at / width / CELL_PIXELS) % 2) as usize].0)
        .collect();
    let mut texture = Texture::repeating(Picture { width, height, pixels });
    texture.wrap[1] = Wrap::Clamp;
    Arc::new(Material { base_texture: Some(texture), ..Material::plain(Vec4::ONE) })
}
