//! The mannequin's shape space, fitted to generated bodies. They are plausible, but are not measurements of real
//! people.

use super::joints::*;
use crate::base::diagnostic::Result;
use crate::base::math::{Aabb, seeded_normal};
use crate::character::anim::Pose;
use crate::model::Model;
use crate::solve::shape::{self, FitOptions, Points};
use glam::{Mat3, Vec3, vec3};
use rayon::prelude::*;

/// Bodies are generated in opposite pairs, so that their mean is the mannequin.
const PAIRS: u64 = 32;
/// The number of independent traits of a body, and so of the space's components.
const TRAITS: usize = 8;
/// One standard deviation of stature, as a share of it. For 1.78 m this is 7.5 cm.
const STATURE_DEVIATION: f32 = 0.042;

/// Returns the scale of a joint's flesh, and the scale of its child joints' offsets. X is across the bone, Y along it,
/// and Z front to back. The traits are in standard deviations, and each factor is the change for one of them.
fn scales(joint: usize, [stature, weight, legs, shoulders, muscle, belly, hips, arms]: [f32; TRAITS]) -> [Vec3; 2] {
    let limb = |limbs: [[usize; 4]; 2]| limbs.iter().find_map(|limb| limb.iter().position(|&other| other == joint));
    // Joints 1 to 3 are the spine. A limb's joints are matched by their position in it.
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
        (_, Some(bone @ (1 | 2)), _) => {
            let girth = (0.085 * weight + 0.07 * muscle) / (bone as f32).sqrt();
            (girth, 0.01 * legs + 0.025 * arms, girth)
        }
        (.., Some(0)) => {
            (0.07 * weight + 0.025 * muscle + 0.025 * hips, 0.028 * legs, 0.085 * weight + 0.035 * muscle + 0.02 * hips)
        }
        (.., Some(1)) => (0.055 * weight + 0.04 * muscle, 0.028 * legs, 0.055 * weight + 0.04 * muscle),
        _ => (0.015 * weight, 0.0, 0.005 * weight),
    };
    let flesh = 1.0 + STATURE_DEVIATION * stature + vec3(width, length, depth);
    [flesh, flesh.with_z(1.0 + STATURE_DEVIATION * stature)]
}

/// Returns the vertex positions of the body with these traits, standing on the floor.
fn body(mannequin: &Model, traits: [f32; TRAITS]) -> Vec<Vec3> {
    let joints = Pose::rest(mannequin).node_positions(mannequin);
    let mesh = &mannequin.parts[0].mesh;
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
    let warp = |(vertex, position): (usize, &Vec3)| {
        let influences = mesh.influences.as_ref().map_or(&[][..], |influences| influences.of(vertex));
        let weighted = influences.iter().map(|influence| {
            let joint = influence.joint as usize;
            (moved[joint] + stretches[joint][0] * (position - joints[joint])) * influence.weight
        });
        weighted.sum()
    };
    let positions: Vec<Vec3> = mesh.vertices.positions.iter().enumerate().map(warp).collect();
    let [floor, soles] = [mesh.vertices.bounds, Aabb::of(positions.iter().copied())].map(|bounds| bounds.min.y);
    positions.into_iter().map(|position| position + Vec3::Y * (floor - soles)).collect()
}

pub fn shape_space(mannequin: &Model) -> Result<Model> {
    let traits = |index: u64| {
        std::array::from_fn(|each| {
            seeded_normal(index / 2, each as u64) * if index.is_multiple_of(2) { 1.0 } else { -1.0 }
        })
    };
    let bodies = (0..2 * PAIRS).into_par_iter().map(|index| body(mannequin, traits(index))).collect();
    let points = Points::of(mannequin)?;
    let options = FitOptions { components: Some(TRAITS), is_rigged: true, ..FitOptions::default() };
    Ok(shape::fit(mannequin, &points, bodies, options)?.model)
}
