//! Measures stretch, collapse and bulge, beyond what a well-weighted joint shows at the same angle.
//!
//! Two joints that have turned apart by θ carry a point at radius r to places that are r × 2 sin(θ/2) apart. This file
//! calls 2 sin(θ/2) their chord. Good weights blend over about the limb's width, so both the strain of an edge and the
//! drift of a point from its main joint stay within a multiple of the chord, whatever the method or the mesh's density.

use super::posed_skin::PosedSkin;
use crate::base::math::inverse_or_identity;
use crate::character::rigging::flesh::{Flesh, Home};
use crate::character::rigging::skin_graph::{Point, SkinGraph};
use glam::{Affine3A, Vec3};
use std::f32::consts::FRAC_1_SQRT_2;

/// An edge may grow by this many chords, as a share of its length. An armpit needs that much, and an elbow half of it.
const STRAIN_PER_CHORD: f32 = 2.0;
/// A point may drift by this many chords, in limb radii. Half weight at one radius from the pivot gives 0.5.
const DRIFT_PER_CHORD: f32 = 0.6;
/// A lighter influence does not make a point part of that joint's limb.
const MIN_LIMB_WEIGHT: f32 = 0.05;

/// Skin should follow the bone that it lies on if it is within this many of that limb's radii from it, and its heaviest
/// joint's bone is this many times as far away.
const MAX_HOME_RADII: f32 = 1.6;
const MIN_FOREIGN_RATIO: f32 = 2.0;

/// Each point's errors in metres. They are 0 or less where the skin is as good as expected.
pub struct Deformation {
    pub stretch: Vec<f32>,
    pub collapse: Vec<f32>,
    pub bulge: Vec<f32>,
}

/// How far the joints round a point have moved apart.
#[derive(Clone, Copy, Default)]
struct Spread {
    chord: f32,
    /// How far a joint has been translated away from its neighbour, in metres. A stretchy limb does that on purpose.
    slide: f32,
}

impl Spread {
    fn max(self, other: Self) -> Self {
        Self { chord: self.chord.max(other.chord), slide: self.slide.max(other.slide) }
    }
}

/// The limb that a point belongs to.
pub struct Limb {
    /// The joint that should carry the point most.
    joint: usize,
    /// The radius of the thickest limb at the point, in metres.
    radius: f32,
}

pub fn limbs(graph: &SkinGraph, flesh: &Flesh) -> Vec<Limb> {
    let limb = |(point, home): (&Point, &Home)| {
        let heaviest = point.weights.heaviest();
        // A roll joint may lie between the two.
        let mut above =
            std::iter::successors(Some(heaviest.max(home.joint)), |&joint| graph.skeleton.parent_joint(joint)).take(3);
        let is_neighbour = above.any(|joint| joint == heaviest.min(home.joint));
        let is_foreign = is_neighbour
            && !point.is_rigid_piece
            && home.distance <= MAX_HOME_RADII * flesh.radii[home.joint]
            && flesh.offset(heaviest, point.position).length() > MIN_FOREIGN_RATIO * home.distance;
        let joints = point.weights.iter().filter(|&(_, weight)| weight >= MIN_LIMB_WEIGHT);
        Limb {
            joint: if is_foreign { home.joint } else { heaviest },
            radius: joints.map(|(joint, _)| flesh.radii[joint]).fold(home.distance, f32::max),
        }
    };
    graph.points.iter().zip(&flesh.homes).map(limb).collect()
}

impl Deformation {
    pub fn new(skin: &PosedSkin, flesh: &Flesh, limbs: &[Limb]) -> Self {
        let graph = skin.graph;
        let parents: Vec<_> = (0..skin.changes.len()).map(|node| graph.skeleton.parent_joint(node)).collect();
        let between = |a: usize, b: usize| {
            if a == b {
                return Spread::default();
            }
            let are_neighbours = parents[a] == Some(b) || parents[b] == Some(a) || parents[a] == parents[b];
            let can_slide = are_neighbours && !flesh.is_floor_root[a.min(b)];
            spread(&skin.changes[a], &skin.changes[b], can_slide.then(|| graph.pivot(a.max(b))))
        };
        // Delta mush moves skin that has one influence, so a point also counts the joints at the ends of its bone.
        let mut at_joints = vec![Spread::default(); parents.len()];
        for joint in graph.skeleton.joints() {
            let Some(parent) = parents[joint].filter(|&parent| !flesh.is_floor_root[parent]) else { continue };
            for end in [joint, parent] {
                at_joints[end] = at_joints[end].max(between(joint, parent));
            }
        }
        let spreads = graph.points.iter().map(|point| {
            let main = point.weights.heaviest();
            point.weights.iter().map(|(joint, _)| between(main, joint)).fold(at_joints[main], Spread::max)
        });
        let spreads: Vec<Spread> = spreads.collect();

        let mut stretch = vec![0.0_f32; spreads.len()];
        for &[a, b] in &graph.edges {
            let joints = [a, b].map(|point| graph.points[point].weights.heaviest());
            let carried = joints.map(|joint| skin.changes[joint].transform_vector3(skin.unposed[a] - skin.unposed[b]));
            let expected = carried[0].length().max(carried[1].length());
            let allowed = spreads[a].max(spreads[b]).max(between(joints[0], joints[1]));
            let length = skin.positions[a].distance(skin.positions[b]);
            let excess = length - expected * (1.0 + STRAIN_PER_CHORD * allowed.chord) - allowed.slide;
            stretch[a] = stretch[a].max(excess);
            stretch[b] = stretch[b].max(excess);
        }

        let inverses: Vec<Affine3A> = skin.changes.iter().map(inverse_or_identity).collect();
        let mut collapse = Vec::new();
        let mut bulge = Vec::new();
        for (point, allowed) in spreads.iter().enumerate() {
            let drift = outward_drift(skin, &inverses[limbs[point].joint], point);
            let allowed = DRIFT_PER_CHORD * allowed.chord * limbs[point].radius + allowed.slide;
            collapse.push(-drift - allowed);
            bulge.push(drift - allowed);
        }
        Self { stretch, collapse, bulge }
    }
}

/// `pivot` is where the two joints meet at rest, if they do.
fn spread(a: &Affine3A, b: &Affine3A, pivot: Option<Vec3>) -> Spread {
    // For two rotations, the Frobenius norm of the difference is √2 chords. Scale counts in the same way.
    let difference = a.matrix3 - b.matrix3;
    let squares = [difference.x_axis, difference.y_axis, difference.z_axis].map(|column| column.length_squared());
    Spread {
        chord: squares.iter().sum::<f32>().sqrt() * FRAC_1_SQRT_2,
        slide: pivot.map_or(0.0, |pivot| a.transform_point3(pivot).distance(b.transform_point3(pivot))),
    }
}

/// How far a point lies outside the place that its limb's joint alone would carry it to, in metres.
///
/// It is measured along the mean of the normals before and after, so skin that only slides round a limb has none.
fn outward_drift(skin: &PosedSkin, rest_from_posed: &Affine3A, index: usize) -> f32 {
    let point = &skin.graph.points[index];
    let drift = rest_from_posed.transform_point3(skin.positions[index]) - skin.unposed[index];
    let turned =
        point.weights.iter().map(|(joint, weight)| skin.changes[joint].transform_vector3(point.normal) * weight);
    let turned = rest_from_posed.transform_vector3(turned.sum()).normalize_or_zero();
    drift.dot(point.normal.midpoint(turned))
}
