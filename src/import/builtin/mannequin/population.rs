//! The mannequin's shape space, fitted to generated bodies. They are synthetic: plausible, but measured on nobody.

use super::rig::*;
use crate::base::diagnostic::Result;
use crate::base::math::{Aabb, seeded_normal};
use crate::character::anim::Pose;
use crate::model::Model;
use crate::solve::shape::{self, FitOptions, Points};
use glam::{Mat3, Vec3, vec3};
use rayon::prelude::*;

/// Each comes with its opposite, so that their mean is the mannequin.
const PAIRS: u64 = 32;

/// What a joint's flesh, and the joints that hang on it, are scaled by across, along and through its bone. `traits` are in deviations.
fn scales(joint: usize, [stature, weight, legs, shoulders, muscle, belly, hips, arms]: [f32; 8]) -> [Vec3; 2] {
    let limb = |limbs: [[usize; 4]; 2]| limbs.iter().find_map(|limb| limb.iter().position(|&other| other == joint));
    let (width, length, depth) = match (joint, limb(ARMS), limb(LEGS)) {
        (PELVIS, ..) => (0.07 * weight + 0.045 * hips, -0.015 * legs, 0.095 * weight + 0.04 * hips + 0.025 * belly),
        (1, ..) => (0.095 * weight + 0.045 * belly, -0.03 * legs, 0.135 * weight + 0.08 * belly),
        (2, ..) => (
            0.08 * weight + 0.02 * belly + 0.02 * shoulders,
            -0.03 * legs,
            0.115 * weight + 0.05 * belly + 0.02 * muscle,
        ),
        (3, ..) | (_, Some(0), _) => (
            0.045 * weight + 0.045 * shoulders + 0.015 * muscle,
            -0.015 * legs,
            0.07 * weight + 0.045 * muscle + 0.015 * shoulders,
        ),
        (NECK, ..) => (0.06 * weight + 0.04 * muscle, 0.0, 0.06 * weight + 0.04 * muscle),
        (HEAD, ..) => (0.012 * weight - 0.02 * stature, -0.02 * stature, 0.006 * weight - 0.02 * stature),
        (_, Some(bone @ (1 | 2)), _) => [(0.085 * weight + 0.07 * muscle) / (bone as f32).sqrt()]
            .map(|girth| (girth, 0.01 * legs + 0.025 * arms, girth))[0],
        (.., Some(0)) => {
            (0.07 * weight + 0.025 * muscle + 0.025 * hips, 0.028 * legs, 0.085 * weight + 0.035 * muscle + 0.02 * hips)
        }
        (.., Some(1)) => (0.055 * weight + 0.04 * muscle, 0.028 * legs, 0.055 * weight + 0.04 * muscle),
        _ => (0.015 * weight, 0.0, 0.005 * weight),
    };
    let flesh = 1.0 + 0.042 * stature + vec3(width, length, depth);
    [flesh, flesh.with_z(1.0 + 0.042 * stature)]
}

fn body(mannequin: &Model, traits: [f32; 8]) -> Vec<Vec3> {
    let (joints, mesh) = (Pose::rest(mannequin).node_positions(mannequin), &mannequin.parts[0].mesh);
    let stretches: Vec<[Mat3; 2]> = (0..JOINTS)
        .map(|joint| {
            let side = ARMS.iter().position(|arm| arm[1..].contains(&joint));
            let along = side.map_or(Vec3::Y, |side| on_side(ARM_DIRECTION, SIDES[side]));
            let axes = Mat3::from_cols(along.cross(Vec3::Z), along, Vec3::Z);
            scales(joint, traits).map(|scale| axes * Mat3::from_diagonal(scale) * axes.transpose())
        })
        .collect();
    let mut moved: Vec<Vec3> = Vec::new();
    for (node, joint) in mannequin.skeleton.nodes().iter().zip(&joints) {
        moved
            .push(node.parent.map_or(*joint, |parent| moved[parent] + stretches[parent][1] * (joint - joints[parent])));
    }
    let warp = |(vertex, place): (usize, &Vec3)| {
        let influences = mesh
            .influences
            .iter()
            .flat_map(|influences| influences.of(vertex))
            .map(|influence| (influence.joint as usize, influence.weight));
        influences.map(|(joint, weight)| (moved[joint] + stretches[joint][0] * (place - joints[joint])) * weight).sum()
    };
    let places: Vec<Vec3> = mesh.vertices.positions.iter().enumerate().map(warp).collect();
    let [floor, soles] = [mesh.vertices.bounds, Aabb::of(places.iter().copied())].map(|bounds| bounds.min.y);
    places.into_iter().map(|place| place + Vec3::Y * (floor - soles)).collect()
}

pub fn shape_space(mannequin: &Model) -> Result<Model> {
    let traits = |index: u64| {
        std::array::from_fn(|each| {
            seeded_normal(index / 2, each as u64) * if index.is_multiple_of(2) { 1.0 } else { -1.0 }
        })
    };
    let bodies = (0..2 * PAIRS).into_par_iter().map(|index| body(mannequin, traits(index))).collect();
    let points = Points::of(mannequin)?;
    let options = FitOptions { components: Some(8), is_rigged: true, ..FitOptions::default() };
    Ok(shape::fit(mannequin, &points, bodies, options)?.model)
}
