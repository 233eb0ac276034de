//! Meshes a signed distance by surface nets (Gibson 1998): a vertex in each cell that the surface
//! crosses, and a quad across each grid edge that it cuts.

use crate::base::math::Aabb;
use glam::{UVec3, Vec3};
use rayon::prelude::*;

/// Metres. Fine enough for a thumb.
const CELL: f32 = 0.0125;

pub fn mesh(bounds: Aabb, distance: impl Fn(Vec3) -> f32 + Sync) -> (Vec<Vec3>, Vec<[u32; 4]>) {
    let counts = (bounds.size() / CELL).round().as_uvec3() + 1;
    let point = |node: UVec3| bounds.min + node.as_vec3() * CELL;
    let strides = [1, counts.x as usize, (counts.x * counts.y) as usize];
    let node_of = |index: usize| {
        UVec3::new((index % strides[1]) as u32, (index % strides[2] / strides[1]) as u32, (index / strides[2]) as u32)
    };

    let mut inside = vec![false; strides[2] * counts.z as usize];
    inside.par_chunks_mut(strides[1]).enumerate().for_each(|(row, inside)| {
        let mut x = 0;
        while x < inside.len() {
            // The sign cannot change within the distance; half of it allows for the distance being rough.
            let value = distance(point(node_of(row * strides[1] + x)));
            let run = (1 + (0.5 * value.abs() / CELL) as usize).min(inside.len() - x);
            inside[x..x + run].fill(value < 0.0);
            x += run;
        }
    });

    fill_saddles(&mut inside, strides);

    let mut vertex_of_cell = vec![u32::MAX; inside.len()];
    let mut crossings: Vec<(Vec3, f32)> = Vec::new();
    let mut quads = Vec::new();
    // The bounds leave a margin, so the outer layers of the grid are all outside.
    for index in strides.iter().sum()..inside.len() - strides[2] {
        for axis in (0..3).filter(|&axis| inside[index] != inside[index + strides[axis]]) {
            let (across, up) = (strides[(axis + 1) % 3], strides[(axis + 2) % 3]);
            let middle = point(node_of(index)) + Vec3::AXES[axis] * CELL / 2.0;
            let mut quad = [index - across - up, index - up, index, index - across].map(|cell| {
                if vertex_of_cell[cell] == u32::MAX {
                    vertex_of_cell[cell] = crossings.len() as u32;
                    crossings.push((Vec3::ZERO, 0.0));
                }
                let (sum, count) = &mut crossings[vertex_of_cell[cell] as usize];
                (*sum, *count) = (*sum + middle, *count + 1.0);
                vertex_of_cell[cell]
            });
            if !inside[index] {
                quad.reverse();
            }
            quads.push(quad);
        }
    }

    let onto_surface = |(sum, count): (Vec3, f32)| {
        (0..2).fold(sum / count, |point, _| {
            let (value, slope) = gradient(&distance, point, 0.0005);
            point - (slope * value / slope.length_squared().max(0.05)).clamp_length_max(CELL)
        })
    };
    (crossings.into_par_iter().map(onto_surface).collect(), quads)
}

/// Where only the diagonal corners of a grid square are inside, four quads would share an edge. Filling a third avoids that.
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
        // The same goes for a cube's diagonal, where two sheets would share a vertex.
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

/// The value and the gradient, from the four corners of a tetrahedron of half-width `step`.
fn gradient(distance: &impl Fn(Vec3) -> f32, point: Vec3, step: f32) -> (f32, Vec3) {
    let corners = [Vec3::ONE, Vec3::new(1.0, -1.0, -1.0), Vec3::new(-1.0, 1.0, -1.0), Vec3::new(-1.0, -1.0, 1.0)];
    let values = corners.map(|corner| distance(point + corner * step));
    (
        values.iter().sum::<f32>() / 4.0,
        corners.iter().zip(values).map(|(corner, value)| *corner * value).sum::<Vec3>() / (4.0 * step),
    )
}
