//! `builtin:mannequin`: a 1.78 m figure in an A-pose, facing +Z with its left towards +X.
//!
//! The body is a smooth union of lofted limbs, meshed once. Its clips are solved, not keyed: feet are
//! planted by inverse kinematics, and in the air the centre of mass and the spin obey physics.

mod figure;
mod gait;
mod leap;
pub mod population;
pub mod rig;
mod stance;
mod surface;

use crate::base::color::Color;
use crate::base::math::smoothstep;
use crate::base::time::Rate;
use crate::model::{Influence, Influences, Material, Mesh, Model};
use figure::Figure;
use glam::Vec3;
use rayon::prelude::*;
use rig::JOINTS;
use std::sync::Arc;

const SKIN_COLOR: Color = Color::hex(0xD2_C4B0);
/// Each pass spreads weights over about one more edge, which rounds off the shoulders and hips.
const SMOOTHING_PASSES: usize = 14;
const RELAXING_PASSES: usize = 24;

pub fn model() -> Model {
    let ((mesh, influences), clips) = rayon::join(body, || {
        let rig = stance::Rig::new(&Figure::new());
        vec![gait::walk(&rig), gait::run(&rig), leap::jump(&rig), leap::backflip(&rig)]
    });
    Model { clips, rate: Some(Rate::FILM), ..super::skinned_model("mannequin", rig::skeleton(), mesh, influences) }
}

pub fn material() -> Arc<Material> {
    Arc::new(Material::plain(SKIN_COLOR.linear()))
}

pub fn body() -> (Mesh, Influences) {
    let figure = Figure::new();
    let (mut positions, quads) = surface::mesh(figure::BOUNDS, |point| figure.distance(point));
    let mut neighbours = vec![Vec::new(); positions.len()];
    for quad in &quads {
        (0..4).for_each(|corner| neighbours[quad[corner] as usize].push(quad[(corner + 1) % 4] as usize));
    }
    relax(&mut positions, &neighbours);
    // Spreading along the surface, not through space, keeps one leg's weights off the other.
    let mut weights: Vec<[f32; JOINTS]> = positions.par_iter().map(|&point| figure.weights(point)).collect();
    for _ in 0..SMOOTHING_PASSES {
        let smoothed = neighbours.par_iter().zip(&weights).map(|(around, own)| {
            let mut sum = *own;
            around
                .iter()
                .for_each(|&other| sum.iter_mut().zip(&weights[other]).for_each(|(sum, weight)| *sum += weight));
            sum.map(|sum| sum / (around.len() + 1) as f32)
        });
        weights = smoothed.collect();
    }
    let mut influences = Influences::with_capacity(positions.len());
    for weights in &weights {
        // Lowering all by the fifth heaviest leaves four, with no step where one gives way to another.
        let mut sorted = *weights;
        let cut = sorted.select_nth_unstable_by(4, |a, b| b.total_cmp(a)).1.max(0.002);
        let total: f32 = weights.iter().map(|weight| (weight - cut).max(0.0)).sum();
        influences
            .push((0..).zip(weights).map(|(joint, weight)| Influence { joint, weight: (weight - cut) / total }), 0);
    }

    let length = |a: u32, b: u32| positions[a as usize].distance_squared(positions[b as usize]);
    let split =
        |&[a, b, c, d]: &[u32; 4]| if length(a, c) <= length(b, d) { [a, b, c, a, c, d] } else { [a, b, d, b, c, d] };
    let indices = quads.iter().flat_map(split).collect();
    (Mesh::smooth(positions, indices, material()), influences)
}

/// Irons out the grid's steps and the seams between solids. Every other pass pushes back out (Taubin 1995),
/// which keeps thin limbs from shrinking; the torso is thick enough to take some plain smoothing as well.
fn relax(positions: &mut Vec<Vec3>, neighbours: &[Vec<usize>]) {
    for pass in 0..RELAXING_PASSES {
        let moved = positions.par_iter().zip(neighbours).map(|(&own, around)| {
            let middle = around.iter().map(|&other| positions[other]).sum::<Vec3>() / around.len() as f32;
            let in_torso = smoothstep(0.72, 0.82, own.y)
                * smoothstep(1.64, 1.56, own.y)
                * smoothstep(0.0, -0.05, own.x.abs() - 0.24 + 0.08 * smoothstep(1.2, 1.35, own.y));
            own.lerp(middle, if pass % 2 == 0 { 0.6 } else { -0.61 * (1.0 - in_torso) })
        });
        *positions = moved.collect();
    }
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
            [(a, b), (b, c), (c, a)].into_iter().for_each(|edge| *edges.entry(edge).or_insert(0) += 1);
        }
        assert!(edges.iter().all(|(&(a, b), &count)| count == 1 && edges.get(&(b, a)) == Some(&1)));
        let euler = mesh.vertices.positions.len() + mesh.triangles().len() - edges.len() / 2;
        assert_eq!(euler, 2, "a sphere's topology: one piece, no handles");
        let bounds = mesh.vertices.bounds;
        assert!(bounds.min.y.abs() < 0.002 && (bounds.max.y - 1.78).abs() < 0.005, "{bounds:?}");
        assert!(influences.max_per_vertex() <= 4);
    }
}
