//! Optimised centres of rotation (Le and Hodgins 2016). A vertex turns about the centre of the skin that
//! has weights like its own:
//!
//! ```text
//! p*ᵢ = Σₜ s(wᵢ, wₜ) cₜ aₜ / Σₜ s(wᵢ, wₜ) aₜ,   s(p, v) = Σⱼ≠ₖ pⱼ pₖ vⱼ vₖ exp(-(pⱼ vₖ - pₖ vⱼ)² / σ²)
//! ```
//!
//! The similarity is a sum over pairs of joints, and a pair sees only the skin that both move. So the
//! skin is gathered by pair into a grid over the two weights, and a vertex reads some hundred cells, not every triangle.

use crate::base::math::inverse_or_identity;
use crate::model::Model;
use glam::{Affine3A, Vec2, Vec3};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The paper's σ, and its longest edge in weight space before a triangle is subdivided.
const SIGMA: f32 = 0.1;
const LONGEST_EDGE: f32 = 0.1;
/// Cells along each weight: a third of σ wide.
const CELLS: f32 = 32.0;

/// Sums weighted by area × vⱼ vₖ.
#[derive(Clone, Copy, Default)]
struct Cell {
    mass: f32,
    place: Vec3,
    weights: Vec2,
}

/// For each part, each vertex's centre in the mesh's space; empty for a part without a skin.
pub fn centers_of_rotation(model: &Model, model_from_nodes: &[Affine3A]) -> Vec<Vec<Vec3>> {
    // Parts are gathered together in model space, so that a sleeve turns about the same centre as its arm.
    let rest_matrices = |part: &crate::model::Part| {
        let Some((skin, influences)) = part.skinned() else { return Vec::new() };
        let palette = skin.palette(model_from_nodes);
        (0..part.mesh.vertices.positions.len())
            .map(|vertex| super::skinning::blended(influences.of(vertex), &palette))
            .collect()
    };
    let matrices: Vec<Vec<Affine3A>> = model.parts.iter().map(rest_matrices).collect();
    let mut cells: BTreeMap<([usize; 2], [u8; 2]), Cell> = BTreeMap::new();
    for (part, matrices) in model.parts.iter().zip(&matrices) {
        let Some((skin, influences)) = part.skinned() else { continue };
        for triangle in part.mesh.triangles() {
            let mut weights: BTreeMap<usize, Vec3> = BTreeMap::new();
            for (corner, &vertex) in triangle.iter().enumerate() {
                influences.of(vertex as usize).iter().for_each(|influence| {
                    weights.entry(skin.joints[influence.joint as usize]).or_default()[corner] += influence.weight
                });
            }
            let corners = triangle.map(|vertex| {
                matrices[vertex as usize].transform_point3(part.mesh.vertices.positions[vertex as usize])
            });
            gather(&mut cells, corners, &weights.into_iter().collect::<Vec<_>>());
        }
    }
    let mut pairs: BTreeMap<[usize; 2], Vec<Cell>> = BTreeMap::new();
    for ((pair, _), cell) in cells.into_iter().filter(|(_, cell)| cell.mass.is_normal()) {
        pairs.entry(pair).or_default().push(Cell {
            place: cell.place / cell.mass,
            weights: cell.weights / cell.mass,
            ..cell
        });
    }

    let centers = model.parts.iter().zip(&matrices).map(|(part, matrices)| {
        let Some((skin, influences)) = part.skinned() else { return Vec::new() };
        let center = |(vertex, &position): (usize, &Vec3)| {
            let own: Vec<(usize, f32)> = influences
                .of(vertex)
                .iter()
                .map(|influence| (skin.joints[influence.joint as usize], influence.weight))
                .collect();
            let (mut sum, mut total) = (glam::DVec3::ZERO, 0.0);
            for (j, k) in own.iter().flat_map(|j| own.iter().filter(|k| j.0 < k.0).map(move |k| (j, k))) {
                for cell in pairs.get(&[j.0, k.0]).into_iter().flatten() {
                    let similarity = f64::from(j.1 * k.1 * cell.mass)
                        * f64::from((-((j.1 * cell.weights.y - k.1 * cell.weights.x) / SIGMA).powi(2)).exp());
                    (sum, total) = (sum + cell.place.as_dvec3() * similarity, total + similarity);
                }
            }
            if total > 0.0 {
                inverse_or_identity(&matrices[vertex]).transform_point3((sum / total).as_vec3())
            } else {
                position
            }
        };
        part.mesh.vertices.positions.par_iter().enumerate().map(center).collect()
    });
    centers.collect()
}

/// Adds one triangle. `weights` holds each joint's weight at its three corners, by rising joint.
fn gather(cells: &mut BTreeMap<([usize; 2], [u8; 2]), Cell>, corners: [Vec3; 3], weights: &[(usize, Vec3)]) {
    let widest = weights.iter().map(|(_, weights)| weights.max_element() - weights.min_element()).fold(0.0, f32::max);
    let steps = (widest / LONGEST_EDGE).ceil().max(1.0) as u32;
    let area = (corners[1] - corners[0]).cross(corners[2] - corners[0]).length() / 2.0 / (steps * steps) as f32;
    // The centres of the upright and the inverted small triangles.
    let centers = (0..steps).flat_map(|row| {
        (0..steps - row)
            .flat_map(move |column| [1.0, 2.0].map(|third| Vec2::new(row as f32, column as f32) + third / 3.0))
    });
    for shares in centers
        .map(|center| center / steps as f32)
        .map(|center| center.extend(1.0 - center.element_sum()))
        .filter(|shares| shares.z > 0.0)
    {
        let place = corners[0] * shares.x + corners[1] * shares.y + corners[2] * shares.z;
        for (j, k) in weights.iter().enumerate().flat_map(|(at, j)| weights[at + 1..].iter().map(move |k| (j, k))) {
            let both = Vec2::new(j.1.dot(shares), k.1.dot(shares));
            let (cell, mass) = (
                cells.entry(([j.0, k.0], (both * CELLS).to_array().map(|weight| weight as u8))).or_default(),
                area * both.element_product(),
            );
            *cell =
                Cell { mass: cell.mass + mass, place: cell.place + place * mass, weights: cell.weights + both * mass };
        }
    }
}
