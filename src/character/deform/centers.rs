//! Optimised centres of rotation (Le and Hodgins 2016).
//!
//! A vertex rotates about the centre of all the skin whose weights are similar to its own. With w for weights, and c
//! and a for a triangle's centroid and area:
//!
//! ```text
//! p*ᵢ = Σₜ s(wᵢ, wₜ) cₜ aₜ / Σₜ s(wᵢ, wₜ) aₜ,   s(p, v) = Σⱼ≠ₖ pⱼ pₖ vⱼ vₖ exp(-(pⱼ vₖ - pₖ vⱼ)² / σ²)
//! ```
//!
//! The similarity s is a sum over pairs of joints, and a pair's term is zero unless both joints move the skin. So for
//! each pair, the skin is binned into a grid over the two weights. A vertex then reads a few hundred cells instead of
//! every triangle.

use super::skinning::blended;
use crate::base::math::inverse_or_identity;
use crate::model::{Model, Part};
use glam::{Affine3A, DVec3, Vec2, Vec3};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The paper's σ: the width of the similarity kernel.
const SIGMA: f32 = 0.1;
/// The paper's ε: a triangle is subdivided until no weight changes by more than this along an edge.
const MAX_WEIGHT_STEP: f32 = 0.1;
/// The number of cells along each weight. It makes a cell about a third of σ wide.
const CELLS_PER_WEIGHT: f32 = 32.0;

/// The nodes of two joints, the lower index first.
type JointPair = [usize; 2];
/// The cells of all grids, by their pair of joints and their place in that pair's grid.
type WeightGrids = BTreeMap<(JointPair, [u8; 2]), WeightCell>;

/// The skin that has about the same weights for one pair of joints.
#[derive(Clone, Copy, Default)]
struct WeightCell {
    /// The sum of area × vⱼ vₖ.
    mass: f32,
    /// These two are sums weighted by mass while triangles are added, and means afterwards.
    position: Vec3,
    weights: Vec2,
}

/// For each part, each vertex's centre of rotation in the mesh's space. A part without a skin gets an empty list.
pub fn centers_of_rotation(model: &Model, model_from_nodes: &[Affine3A]) -> Vec<Vec<Vec3>> {
    // All parts are binned together in model space, so that a sleeve rotates about the same centre as its arm.
    let matrices: Vec<Vec<Affine3A>> = model.parts.iter().map(|part| vertex_matrices(part, model_from_nodes)).collect();
    let mut grids = WeightGrids::new();
    for (part, matrices) in model.parts.iter().zip(&matrices) {
        add_part(&mut grids, part, matrices);
    }
    let mut cells_by_pair: BTreeMap<JointPair, Vec<WeightCell>> = BTreeMap::new();
    for ((pair, _), sums) in grids {
        if sums.mass.is_normal() {
            let means = WeightCell { position: sums.position / sums.mass, weights: sums.weights / sums.mass, ..sums };
            cells_by_pair.entry(pair).or_default().push(means);
        }
    }
    model.parts.iter().zip(&matrices).map(|(part, matrices)| part_centers(part, matrices, &cells_by_pair)).collect()
}

/// Each vertex's blended matrix from the mesh's space to model space.
fn vertex_matrices(part: &Part, model_from_nodes: &[Affine3A]) -> Vec<Affine3A> {
    let Some((skin, influences)) = part.skinned() else { return Vec::new() };
    let palette = skin.palette(model_from_nodes);
    (0..part.mesh.vertices.positions.len()).map(|vertex| blended(influences.of(vertex), &palette)).collect()
}

fn add_part(grids: &mut WeightGrids, part: &Part, matrices: &[Affine3A]) {
    let Some((skin, influences)) = part.skinned() else { return };
    for triangle in part.mesh.triangles() {
        let vertices = triangle.map(|vertex| vertex as usize);
        let mut weights: BTreeMap<usize, Vec3> = BTreeMap::new();
        for (corner, vertex) in vertices.into_iter().enumerate() {
            for influence in influences.of(vertex) {
                weights.entry(skin.joints[influence.joint as usize]).or_default()[corner] += influence.weight;
            }
        }
        let corners = vertices.map(|vertex| matrices[vertex].transform_point3(part.mesh.vertices.positions[vertex]));
        add_triangle(grids, corners, &weights.into_iter().collect::<Vec<_>>());
    }
}

/// `weights` holds each joint with its weights at the three corners, sorted by joint.
fn add_triangle(grids: &mut WeightGrids, corners: [Vec3; 3], weights: &[(usize, Vec3)]) {
    let changes = weights.iter().map(|(_, weights)| weights.max_element() - weights.min_element());
    let steps = (changes.fold(0.0, f32::max) / MAX_WEIGHT_STEP).ceil().max(1.0) as u32;
    let area = (corners[1] - corners[0]).cross(corners[2] - corners[0]).length() / 2.0 / (steps * steps) as f32;
    for shares in subdivided_centroids(steps) {
        let position = corners[0] * shares.x + corners[1] * shares.y + corners[2] * shares.z;
        for (index, &(j, j_weights)) in weights.iter().enumerate() {
            for &(k, k_weights) in &weights[index + 1..] {
                let both = Vec2::new(j_weights.dot(shares), k_weights.dot(shares));
                let mass = area * both.element_product();
                let cell_index = (both * CELLS_PER_WEIGHT).to_array().map(|weight| weight as u8);
                let cell = grids.entry(([j, k], cell_index)).or_default();
                cell.mass += mass;
                cell.position += position * mass;
                cell.weights += both * mass;
            }
        }
    }
}

/// The barycentric coordinates of the small triangles' centroids, when each edge is split into `steps` pieces.
fn subdivided_centroids(steps: u32) -> impl Iterator<Item = Vec3> {
    let corners =
        (0..steps).flat_map(move |row| (0..steps - row).map(move |column| Vec2::new(row as f32, column as f32)));
    // Each corner has an upright and an inverted triangle. The last inverted one in a row lies outside.
    let centroids = corners.flat_map(move |corner| [1.0, 2.0].map(|third| (corner + third / 3.0) / steps as f32));
    centroids.map(|centroid| centroid.extend(1.0 - centroid.element_sum())).filter(|shares| shares.z > 0.0)
}

fn part_centers(part: &Part, matrices: &[Affine3A], cells_by_pair: &BTreeMap<JointPair, Vec<WeightCell>>) -> Vec<Vec3> {
    let Some((skin, influences)) = part.skinned() else { return Vec::new() };
    let center_of = |(vertex, &position): (usize, &Vec3)| {
        let weights: Vec<(usize, f32)> = influences
            .of(vertex)
            .iter()
            .map(|influence| (skin.joints[influence.joint as usize], influence.weight))
            .collect();
        let mut sum = DVec3::ZERO;
        let mut total = 0.0;
        for &(j, j_weight) in &weights {
            for &(k, k_weight) in weights.iter().filter(|(k, _)| j < *k) {
                let Some(cells) = cells_by_pair.get(&[j, k]) else { continue };
                for cell in cells {
                    let difference = (j_weight * cell.weights.y - k_weight * cell.weights.x) / SIGMA;
                    let similarity =
                        f64::from(j_weight * k_weight * cell.mass) * f64::from((-difference.powi(2)).exp());
                    sum += cell.position.as_dvec3() * similarity;
                    total += similarity;
                }
            }
        }
        if total > 0.0 {
            inverse_or_identity(&matrices[vertex]).transform_point3((sum / total).as_vec3())
        } else {
            position
        }
    };
    part.mesh.vertices.positions.par_iter().enumerate().map(center_of).collect()
}
