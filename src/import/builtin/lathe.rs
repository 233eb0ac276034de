//! Closed surfaces swept round an axis.

use crate::base::color::Color;
use crate::model::picture::Picture;
use crate::model::{Material, Mesh, Texture};
use glam::{Vec2, Vec3, Vec4};
use std::f32::consts::TAU;
use std::sync::Arc;

/// An ellipse across the Y axis, with its radii along X and Z.
#[derive(Clone, Copy)]
pub struct Ring {
    pub height: f32,
    pub radii: Vec2,
}

/// Joins rings of rising height, of which the first and last have no radius, and carries them by `place`.
/// U runs round the axis, and V along it.
pub fn lathe(rings: &[Ring], sides: u32, place: impl Fn(Vec3) -> Vec3, material: Arc<Material>) -> Mesh {
    let (bottom, top) = (rings[0].height, rings[rings.len() - 1].height);
    let (mut positions, mut uvs) = (Vec::new(), Vec::new());
    for ring in rings {
        for side in 0..=sides {
            let (sin, cos) = (TAU * (side % sides) as f32 / sides as f32).sin_cos();
            positions.push(place(Vec3::new(ring.radii.x * sin, ring.height, ring.radii.y * cos)));
            uvs.push(Vec2::new(side as f32 / sides as f32, (ring.height - bottom) / (top - bottom)));
        }
    }
    let last = rings.len() as u32 - 1;
    let (mut triangles, mut diagonals) = (Vec::new(), Vec::new());
    for (ring, side) in (0..last).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
        let below = ring * (sides + 1) + side;
        let above = below + sides + 1;
        triangles.extend((ring > 0).then_some([below, below + 1, above]));
        triangles.extend((ring + 1 < last).then_some([below + 1, above + 1, above]));
        match ring > 0 && ring + 1 < last {
            true => diagonals.extend([0b001, 0b010]),
            false => diagonals.resize(triangles.len(), 0),
        }
    }
    // The seam and the poles are split for their texture coordinates, but share one normal.
    let welded = |vertex: u32| {
        let (ring, side) = (vertex / (sides + 1), vertex % (sides + 1));
        ring * (sides + 1) + if ring == 0 || ring == last { 0 } else { side % sides }
    };
    let shared =
        Mesh::smooth_normals(&positions, &triangles.iter().map(|triangle| triangle.map(welded)).collect::<Vec<_>>());
    // Each pole has one vertex more than it has triangles: the very first and the very last.
    let used = 1..positions.len() - 1;
    let normals = used.clone().map(|vertex| shared[welded(vertex as u32) as usize]).collect();
    Mesh {
        vertices: Arc::new(crate::model::Vertices::new(positions[used.clone()].to_vec(), normals)),
        indices: triangles.iter().flatten().map(|vertex| vertex - 1).collect(),
        uvs: uvs[used].to_vec(),
        diagonals,
        material,
        ..Mesh::default()
    }
}

/// Two colours in `cells` round and along a lathed surface, so that its turning shows.
pub fn chequered(cells: [u32; 2], colors: [Color; 2]) -> Arc<Material> {
    const CELL_PIXELS: u32 = 64;
    let [width, height] = cells.map(|count| count * CELL_PIXELS);
    let pixels = (0..width * height)
        .map(|at| colors[((at % width / CELL_PIXELS + at / width / CELL_PIXELS) % 2) as usize].0)
        .collect();
    let mut texture = Texture::repeating(Arc::new(Picture { width, height, pixels }));
    texture.wrap[1] = crate::model::Wrap::Clamp;
    Arc::new(Material { base_texture: Some(texture), ..Material::plain(Vec4::ONE) })
}
