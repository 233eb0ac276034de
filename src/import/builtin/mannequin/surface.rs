//! Meshes a signed distance field by surface nets (Gibson 1998).
//!
//! Each grid cell that the surface crosses gets a vertex, and each grid edge that it cuts gets a quad.

use crate::base::math::Aabb;
use glam::{UVec3, Vec3};
use rayon::prelude::*;

/// The grid's spacing in metres, which is fine enough for a thumb.
const CELL: f32 = 0.0125;
/// The field is only an estimate, so a scan skips no more than this share of the distance.
const SKIP_SHARE: f32 = 0.5;
/// Each vertex starts within a cell of the surface, so two Newton steps bring it close enough.
const NEWTON_STEPS: usize = 2;
/// The step of the finite differences in metres. It is far below a cell and far above `f32` rounding.
const GRADIENT_STEP: f32 = 0.0005;
/// The squared gradient is kept above this, so that a Newton step stays bounded where the field is flat.
const MIN_SQUARED_GRADIENT: f32 = 0.05;

/// Returns the vertices and quads of the surface where `distance` is zero. `bounds` must leave a margin round it.
pub fn mesh(bounds: Aabb, distance: impl Fn(Vec3) -> f32 + Sync) -> (Vec<Vec3>, Vec<[u32; 4]>) {
    let counts = (bounds.size() / CELL).round().as_uvec3() + 1;
    let grid = SampleGrid { origin: bounds.min, strides: [1, counts.x as usize, (counts.x * counts.y) as usize] };
    let mut inside = sample_signs(&grid, counts.z as usize, &distance);
    fill_saddles(&mut inside, grid.strides);
    let (centers, quads) = connect(&grid, &inside);
    (centers.into_par_iter().map(|center| project(&distance, center)).collect(), quads)
}

struct SampleGrid {
    origin: Vec3,
    /// How far a node's index moves for one step along X, Y and Z.
    strides: [usize; 3],
}

impl SampleGrid {
    fn point(&self, index: usize) -> Vec3 {
        let [_, row, layer] = self.strides;
        let node = UVec3::new((index % row) as u32, (index % layer / row) as u32, (index / layer) as u32);
        self.origin + node.as_vec3() * CELL
    }
}

/// Returns whether each node of the grid is inside the surface.
fn sample_signs(grid: &SampleGrid, layers: usize, distance: &(impl Fn(Vec3) -> f32 + Sync)) -> Vec<bool> {
    let mut inside = vec![false; grid.strides[2] * layers];
    inside.par_chunks_mut(grid.strides[1]).enumerate().for_each(|(row, inside)| {
        let mut x = 0;
        while x < inside.len() {
            // The sign cannot change closer than the distance, so those nodes need no sample.
            let value = distance(grid.point(row * grid.strides[1] + x));
            let run = (1 + (SKIP_SHARE * value.abs() / CELL) as usize).min(inside.len() - x);
            inside[x..x + run].fill(value < 0.0);
            x += run;
        }
    });
    inside
}

/// Returns the vertices, each at the mean of the cut edges of its cell, and the quads that join them.
fn connect(grid: &SampleGrid, inside: &[bool]) -> (Vec<Vec3>, Vec<[u32; 4]>) {
    let strides = grid.strides;
    let mut vertex_of_cell = vec![u32::MAX; inside.len()];
    let mut crossings: Vec<(Vec3, f32)> = Vec::new();
    let mut quads = Vec::new();
    // The bounds leave a margin, so the outer layers of the grid are all outside.
    for index in strides.iter().sum()..inside.len() - strides[2] {
        for axis in (0..3).filter(|&axis| inside[index] != inside[index + strides[axis]]) {
            let across = strides[(axis + 1) % 3];
            let up = strides[(axis + 2) % 3];
            let middle = grid.point(index) + Vec3::AXES[axis] * CELL / 2.0;
            let mut quad = [index - across - up, index - up, index, index - across].map(|cell| {
                if vertex_of_cell[cell] == u32::MAX {
                    vertex_of_cell[cell] = crossings.len() as u32;
                    crossings.push((Vec3::ZERO, 0.0));
                }
                let (sum, count) = &mut crossings[vertex_of_cell[cell] as usize];
                *sum += middle;
                *count += 1.0;
                vertex_of_cell[cell]
            });
            if !inside[index] {
                quad.reverse();
            }
            quads.push(quad);
        }
    }

    (crossings.into_iter().map(|(sum, count)| sum / count).collect(), quads)
}

/// Moves a point onto the surface by Newton's method.
fn project(distance: &impl Fn(Vec3) -> f32, mut point: Vec3) -> Vec3 {
    for _ in 0..NEWTON_STEPS {
        let (value, slope) = gradient(distance, point, GRADIENT_STEP);
        point -= (slope * value / slope.length_squared().max(MIN_SQUARED_GRADIENT)).clamp_length_max(CELL);
    }
    point
}

/// Keeps the mesh manifold. Where only two opposite corners of a grid square are inside, four quads would share an
/// edge, so a third corner is marked as inside too.
fn fill_saddles(inside: &mut [bool], strides: [usize; 3]) {
    let mut waiting: Vec<usize> = (0..inside.len()).filter(|&index| inside[index]).collect();
    while let Some(index) = waiting.pop() {
        for (first, second) in [(0, 1), (1, 2), (0, 2)] {
            let sides = |axis: usize| [index - strides[axis], index + strides[axis]];
            for (a, b) in sides(first).into_iter().flat_map(|a| sides(second).map(|b| (a, b))) {
                if !inside[a] && !inside[b] && inside[a + b - index] {
                    inside[a] = true;
                    waiting.push(a);
                }
            }
        }
        // Two opposite corners of a cube are treated the same way, since two sheets would share a vertex there.
        for signs in 0..8 {
            let step = |axis: usize| if signs >> axis & 1 == 0 { strides[axis] } else { strides[axis].wrapping_neg() };
            let corner = |bits: usize| {
                (0..3).filter(|axis| bits >> axis & 1 == 1).fold(index, |at, axis| at.wrapping_add(step(axis)))
            };
            let pattern = (0..8).fold(0_u8, |pattern, bits| pattern | u8::from(inside[corner(bits)]) << bits);
            if matches!(pattern, 0b1000_0001 | 0b1011_1101) {
                inside[corner(1)] = true;
                waiting.extend([corner(1), index]);
            }
        }
    }
}

/// Returns the value and the gradient, from samples at the four corners of a tetrahedron of half width `step`.
fn gradient(distance: &impl Fn(Vec3) -> f32, point: Vec3, step: f32) -> (f32, Vec3) {
    let corners = [Vec3::ONE, Vec3::new(1.0, -1.0, -1.0), Vec3::new(-1.0, 1.0, -1.0), Vec3::new(-1.0, -1.0, 1.0)];
    let values = corners.map(|corner| distance(point + corner * step));
    (
        values.iter().sum::<f32>() / 4.0,
        corners.iter().zip(values).map(|(corner, value)| *corner * value).sum::<Vec3>() / (4.0 * step),
    )
}
