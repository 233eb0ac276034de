//! Builds the mannequin's mesh and its skin weights from the distance field.

use super::field::{self, BodyField};
use super::joints::JOINTS;
use super::surface;
use crate::base::color::Color;
use crate::base::math::smoothstep;
use crate::model::{Influence, Influences, Material, Mesh};
use glam::Vec3;
use rayon::prelude::*;
use std::sync::Arc;

const SKIN_COLOR: Color = Color::hex(0xD2_C4B0);
/// Each pass spreads weights over about one more edge, which rounds off the shoulders and hips.
const WEIGHT_SMOOTHING_PASSES: usize = 14;
/// Game engines and glTF's first set of weights allow four influences.
const MAX_INFLUENCES: usize = 4;
/// Smaller weights are pruned, since they move nothing visibly.
const MIN_WEIGHT: f32 = 0.002;
/// This many passes remove the steps of the grid.
const RELAX_PASSES: usize = 24;
/// Taubin's λ and μ. The inflating step is slightly the larger, as his method requires.
const SHRINK_STEP: f32 = 0.6;
const INFLATE_STEP: f32 = -0.61;

pub fn material() -> Arc<Material> {
    Arc::new(Material::plain(SKIN_COLOR.linear()))
}

/// Returns the mesh in the rest pose, and its weights for the joints of `joints::skeleton`.
pub fn body() -> (Mesh, Influences) {
    let field = BodyField::new();
    let (mut positions, quads) = surface::mesh(field::BOUNDS, |point| field.distance(point));
    let mut neighbours = vec![Vec::new(); positions.len()];
    for quad in &quads {
        for corner in 0..4 {
            neighbours[quad[corner] as usize].push(quad[(corner + 1) % 4] as usize);
        }
    }
    relax(&mut positions, &neighbours);
    let mut weights: Vec<[f32; JOINTS]> = positions.par_iter().map(|&point| field.weights(point)).collect();
    for _ in 0..WEIGHT_SMOOTHING_PASSES {
        weights = smooth_weights(&weights, &neighbours);
    }
    let indices = quads.iter().flat_map(|&quad| triangulate(quad, &positions)).collect();
    (Mesh::smooth(positions, indices, material()), prune(&weights))
}

/// Averages each vertex's weights with its neighbours'. Following the surface keeps one leg's weights off the other.
fn smooth_weights(weights: &[[f32; JOINTS]], neighbours: &[Vec<usize>]) -> Vec<[f32; JOINTS]> {
    let smoothed = neighbours.par_iter().zip(weights).map(|(around, own)| {
        let mut sums = *own;
        for &other in around {
            for (sum, weight) in sums.iter_mut().zip(&weights[other]) {
                *sum += weight;
            }
        }
        sums.map(|sum| sum / (around.len() + 1) as f32)
    });
    smoothed.collect()
}

/// Keeps each vertex's heaviest influences. The heaviest weight that is dropped is subtracted from all of them, so the
/// weights stay continuous where one joint replaces another.
fn prune(weights: &[[f32; JOINTS]]) -> Influences {
    let mut influences = Influences::with_capacity(weights.len());
    for weights in weights {
        let mut sorted = *weights;
        let cut = sorted.select_nth_unstable_by(MAX_INFLUENCES, |a, b| b.total_cmp(a)).1.max(MIN_WEIGHT);
        let total: f32 = weights.iter().map(|weight| (weight - cut).max(0.0)).sum();
        influences
            .push((0..).zip(weights).map(|(joint, weight)| Influence { joint, weight: (weight - cut) / total }), 0);
    }
    influences
}

/// Splits a quad along its shorter diagonal.
fn triangulate([a, b, c, d]: [u32; 4], positions: &[Vec3]) -> [u32; 6] {
    let length = |from: u32, to: u32| positions[from as usize].distance_squared(positions[to as usize]);
    if length(a, c) <= length(b, d) { [a, b, c, a, c, d] } else { [a, b, d, b, c, d] }
}

/// Smooths away the grid's steps and the seams between solids.
///
/// Every second pass inflates the surface again (Taubin 1995), which keeps thin limbs from shrinking.
/// The torso is thick enough to skip that, and so comes out smoother.
fn relax(positions: &mut Vec<Vec3>, neighbours: &[Vec<usize>]) {
    for pass in 0..RELAX_PASSES {
        let moved = positions.par_iter().zip(neighbours).map(|(&own, around)| {
            let middle = around.iter().map(|&other| positions[other]).sum::<Vec3>() / around.len() as f32;
            own.lerp(middle, if pass % 2 == 0 { SHRINK_STEP } else { INFLATE_STEP * (1.0 - torso_mask(own)) })
        });
        *positions = moved.collect();
    }
}

/// Returns 1 in the torso, fading to 0 outside it. The numbers are the torso's outline in metres.
fn torso_mask(point: Vec3) -> f32 {
    let above_thighs = smoothstep(0.72, 0.82, point.y);
    let below_face = smoothstep(1.64, 1.56, point.y);
    let between_arms = smoothstep(0.0, -0.05, point.x.abs() - 0.24 + 0.08 * smoothstep(1.2, 1.35, point.y));
    above_thighs * below_face * between_arms
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    #[test]
    fn the_body_is_one_closed_surface_of_human_height() {
        let (mesh, influences) = body();
        let mut edges = HashMap::new();
        for &[a, b, c] in mesh.triangles() {
            for edge in [(a, b), (b, c), (c, a)] {
                *edges.entry(edge).or_insert(0) += 1;
            }
        }
        assert!(edges.iter().all(|(&(a, b), &count)| count == 1 && edges.get(&(b, a)) == Some(&1)));
        let euler = mesh.vertices.positions.len() + mesh.triangles().len() - edges.len() / 2;
        assert_eq!(euler, 2, "a sphere's topology: one piece, no handles");
        let bounds = mesh.vertices.bounds;
        assert!(bounds.min.y.abs() < 0.002 && (bounds.max.y - 1.78).abs() < 0.005, "{bounds:?}");
        assert!(influences.max_per_vertex() <= 4);
    }
}
