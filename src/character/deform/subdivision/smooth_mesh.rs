//! One subdivided mesh at rest, with the skin weights and morph targets of its cage carried over by the stencils.

use super::refinement::Refinement;
use super::stencils::Weights;
use crate::model::{Influence, Influences, Mesh, MorphDelta, MorphTarget, Polygons, Ramp};
use glam::Vec3;
use rayon::prelude::*;
use std::sync::Arc;

/// Each level spreads a joint's weight further. Weights under this share of a vertex's heaviest are dropped.
const MIN_WEIGHT_SHARE: f32 = 1e-3;

#[derive(Debug)]
pub struct SmoothMesh {
    pub refinement: Arc<Refinement>,
    /// The cage's mesh for each face set. They are held so that no other mesh can take the address of one.
    cages: Vec<Arc<Mesh>>,
    /// The refined mesh for each of those.
    pub meshes: Vec<Arc<Mesh>>,
    /// A point that only holes use has no vertex in the cage's meshes, but it still shapes the surface. Under a skin,
    /// it takes the weights of a neighbour.
    pub undrawn_points: Vec<(usize, Vec<Influence>)>,
}

impl SmoothMesh {
    /// `cages` were all cut from the refinement's cage.
    pub fn new(refinement: Arc<Refinement>, cages: Vec<Arc<Mesh>>) -> Self {
        let refined = |cage: &Arc<Mesh>| Some(refinement.mesh(cage, cage.source.as_ref()?));
        let mut meshes: Vec<Mesh> = cages.iter().filter_map(refined).collect();
        add_morph_targets(&refinement, &cages, &mut meshes);
        let mut undrawn_points = Vec::new();
        if let Some(influences) = cages.iter().map(|cage| cage.influences.as_ref()).collect::<Option<Vec<_>>>() {
            let mut weights = point_weights(&refinement.cage, &cages, &influences);
            let undrawn = lend_weights(&refinement.cage, &mut weights);
            undrawn_points.extend(undrawn.into_iter().map(|point| (point, to_influences(&weights[point]).collect())));
            let weights = refinement.stencils.refine_weights(&weights);
            let shares = refined_shares(&refinement, &cages, &influences);
            // Skinning needs at least one vertex.
            for (mesh, cage) in meshes.iter_mut().zip(influences).filter(|(mesh, _)| !mesh.points.is_empty()) {
                let mut refined = vertex_influences(mesh, &weights);
                refined.dual_quaternion_shares =
                    mesh.points.iter().filter_map(|&point| shares.get(point as usize)).copied().collect();
                // Reports count the faults in the file's weights.
                refined.unnormalised = cage.unnormalised;
                refined.unweighted = cage.unweighted;
                mesh.influences = Some(refined);
            }
        }
        Self { refinement, cages, meshes: meshes.into_iter().map(Arc::new).collect(), undrawn_points }
    }

    /// Carries other weights of the cage's meshes over to the refined ones, such as those of a cache's patches.
    pub fn refine_influences(&self, influences: &[&Influences]) -> Vec<Arc<Influences>> {
        let mut weights = point_weights(&self.refinement.cage, &self.cages, influences);
        lend_weights(&self.refinement.cage, &mut weights);
        let weights = self.refinement.stencils.refine_weights(&weights);
        self.meshes.iter().map(|mesh| Arc::new(vertex_influences(mesh, &weights))).collect()
    }
}

fn point_weights(cage: &Polygons, meshes: &[Arc<Mesh>], influences: &[&Influences]) -> Vec<Weights> {
    let mut weights = vec![Weights::default(); cage.points.len()];
    for (mesh, influences) in meshes.iter().zip(influences) {
        for (vertex, &point) in mesh.points.iter().enumerate() {
            weights[point as usize].0 = influences.of(vertex).iter().map(|own| (own.joint, own.weight)).collect();
        }
    }
    weights
}

/// Gives each point without weights those of another point of one of its faces. Returns the points that got some.
fn lend_weights(cage: &Polygons, weights: &mut [Weights]) -> Vec<usize> {
    let has_own: Vec<bool> = weights.iter().map(|weights| !weights.0.is_empty()).collect();
    let mut borrowers = Vec::new();
    for corners in cage.faces() {
        let points = cage.corner_points[corners].iter().map(|&point| point as usize);
        let Some(lender) = points.clone().find(|&point| has_own[point]) else { continue };
        for point in points {
            if weights[point].0.is_empty() {
                weights[point] = weights[lender].clone();
                borrowers.push(point);
            }
        }
    }
    borrowers
}

fn to_influences(weights: &Weights) -> impl Iterator<Item = Influence> {
    weights.0.iter().map(|&(joint, weight)| Influence { joint, weight })
}

fn vertex_influences(mesh: &Mesh, weights: &[Weights]) -> Influences {
    let mut influences = Influences::with_capacity(mesh.points.len());
    for weights in mesh.points.iter().map(|&point| &weights[point as usize]) {
        let heaviest = to_influences(weights).map(|influence| influence.weight).fold(0.0, f32::max);
        influences.push(to_influences(weights).filter(|influence| influence.weight > MIN_WEIGHT_SHARE * heaviest), 0);
    }
    influences
}

/// The painted dual-quaternion share of each refined point. The list is empty if the file paints none.
fn refined_shares(refinement: &Refinement, cages: &[Arc<Mesh>], influences: &[&Influences]) -> Vec<f32> {
    if influences.iter().all(|influences| influences.dual_quaternion_shares.is_empty()) {
        return Vec::new();
    }
    let mut shares = vec![0.0; refinement.cage.points.len()];
    for (cage, influences) in cages.iter().zip(influences) {
        for (&point, &share) in cage.points.iter().zip(&influences.dual_quaternion_shares) {
            shares[point as usize] = share;
        }
    }
    refinement.stencils.refine(&shares)
}

/// A shape on one face set also moves the border of the next, so every mesh gets every shape.
fn add_morph_targets(refinement: &Refinement, cages: &[Arc<Mesh>], meshes: &mut [Mesh]) {
    let mut shapes: Vec<(usize, &Ramp)> = Vec::new();
    for target in cages.iter().flat_map(|cage| &cage.morph_targets) {
        if !shapes.contains(&(target.channel, &target.ramp)) {
            shapes.push((target.channel, &target.ramp));
        }
    }
    let targets_of = |&(channel, ramp): &(usize, &Ramp)| -> Vec<MorphTarget> {
        let mut offsets = vec![Vec3::ZERO; refinement.cage.points.len()];
        for cage in cages {
            let targets = cage.morph_targets.iter().filter(|target| target.channel == channel && target.ramp == *ramp);
            for delta in targets.flat_map(|target| &target.deltas) {
                offsets[cage.points[delta.vertex as usize] as usize] = delta.position;
            }
        }
        let offsets = refinement.stencils.refine(&offsets);
        let target_on = |mesh: &Mesh| {
            let moved = (0..).zip(mesh.points.iter().map(|&point| offsets[point as usize]));
            let moved = moved.filter(|&(_, offset)| offset != Vec3::ZERO);
            let deltas = moved.map(|(vertex, position)| MorphDelta { vertex, position, normal: Vec3::ZERO });
            MorphTarget { channel, ramp: ramp.clone(), deltas: deltas.collect() }
        };
        meshes.iter().map(target_on).collect()
    };
    for targets in shapes.par_iter().map(targets_of).collect::<Vec<_>>() {
        for (mesh, target) in meshes.iter_mut().zip(targets) {
            mesh.morph_targets.push(target);
        }
    }
}
