//! Moves a rig's joints to fit another body. Each joint is an affine combination of the skin around it, found by moving
//! least squares.

use crate::base::math::Aabb;
use crate::character::anim::Pose;
use crate::model::Model;
use glam::{DMat3, DVec3, Vec3};

/// A point belongs to a joint's skin if the joint has more than this weight on it.
const MIN_SKIN_WEIGHT: f32 = 0.1;
/// A top joint that has no skin borrows that of the joints under it within this share of the rig's size. It does so
/// only above a minimum height, because hips lie inside the body but a root on the floor does not.
const MAX_BORROW_DISTANCE: f32 = 0.15;
const MIN_HIPS_HEIGHT: f32 = 0.2;
/// The Gaussian's width is this many times the distance to the nearest point, so it takes in the whole ring of skin.
const KERNEL_WIDTH: f64 = 1.5;
/// That distance counts as at least this share of the rig's size, for a joint that lies on the skin.
const MIN_SKIN_DISTANCE: f64 = 0.01;
/// A point with a smaller Gaussian weight has no visible effect, and is dropped.
const MIN_KERNEL_WEIGHT: f64 = 1e-3;
/// This share of the squared width is added to the covariance, so that skin that is flat still gives an invertible one.
const REGULARISATION: f64 = 1e-3;

pub struct JointRegressor {
    /// For each node, points with weights that sum to 1. A node without any points moves with its parent.
    weights: Vec<Vec<(usize, f32)>>,
    parents: Vec<Option<usize>>,
}

impl JointRegressor {
    /// `positions` holds the rig's own points, and `of_vertices` gives the point of each of its vertices.
    pub fn new(rig: &Model, positions: &[Vec3], of_vertices: &[u32]) -> Self {
        let skeleton = &rig.skeleton;
        let joints = Pose::rest(rig).node_positions(rig);
        let size = Aabb::of(positions.iter().copied()).size().max_element();
        let skins = points_by_node(rig, of_vertices);
        let weights_of = |node: usize| {
            if !skeleton.nodes()[node].is_joint {
                return Vec::new();
            }
            // A joint lies between its own skin and the skin of the bone above it.
            let mut points = skins[node].clone();
            if let Some(above) = skeleton.ancestors(node).find(|&above| !skins[above].is_empty()) {
                points.extend(&skins[above]);
            }
            if points.is_empty() && joints[node].y > MIN_HIPS_HEIGHT * size {
                for below in skeleton.joints().filter(|&below| skeleton.is_within(below, node)) {
                    if joints[below].distance(joints[node]) < MAX_BORROW_DISTANCE * size {
                        points.extend(&skins[below]);
                    }
                }
            }
            points.sort_unstable();
            points.dedup();
            affine_weights(joints[node], &points, positions, size)
        };
        Self {
            weights: (0..joints.len()).map(weights_of).collect(),
            parents: skeleton.nodes().iter().map(|node| node.parent).collect(),
        }
    }

    /// How far each node moves when the points move by `point_offsets`.
    pub fn offsets(&self, point_offsets: &[Vec3]) -> Vec<Vec3> {
        let mut offsets: Vec<Vec3> = Vec::new();
        for (weights, parent) in self.weights.iter().zip(&self.parents) {
            let offset = if weights.is_empty() {
                parent.map_or(Vec3::ZERO, |parent| offsets[parent])
            } else {
                weights.iter().map(|&(point, weight)| point_offsets[point] * weight).sum()
            };
            offsets.push(offset);
        }
        offsets
    }
}

/// For each node, the points that it moves. A rigid part belongs to the joint that it is parented to.
fn points_by_node(rig: &Model, of_vertices: &[u32]) -> Vec<Vec<usize>> {
    let mut by_node = vec![Vec::new(); rig.skeleton.nodes().len()];
    let mut points = of_vertices.iter().map(|&point| point as usize);
    for part in &rig.parts {
        let part_points = points.by_ref().take(part.mesh.vertices.positions.len());
        let Some((skin, influences)) = part.skinned() else {
            by_node[rig.skeleton.owner(part.node)].extend(part_points);
            continue;
        };
        for (vertex, point) in part_points.enumerate() {
            for influence in influences.of(vertex).iter().filter(|influence| influence.weight > MIN_SKIN_WEIGHT) {
                by_node[rig.skeleton.principal(skin.joints[influence.joint as usize])].push(point);
            }
        }
    }
    by_node
}

/// The weights aᵢ = gᵢ (1 + (xᵢ − c)ᵀ M⁻¹ (joint − c)). Here g is a Gaussian around the joint, and c and M are the mean
/// and the covariance of the points x under it. These weights follow any affine change of the points.
fn affine_weights(joint: Vec3, points: &[usize], positions: &[Vec3], size: f32) -> Vec<(usize, f32)> {
    let distance = |point: usize| f64::from(positions[point].distance(joint));
    let nearest = points.iter().map(|&point| distance(point)).fold(f64::MAX, f64::min);
    let width = KERNEL_WIDTH * nearest.max(MIN_SKIN_DISTANCE * f64::from(size));
    let mut gaussian: Vec<(usize, f64)> = points
        .iter()
        .map(|&point| (point, (-0.5 * (distance(point) / width).powi(2)).exp()))
        .filter(|&(_, weight)| weight > MIN_KERNEL_WEIGHT)
        .collect();
    let total: f64 = gaussian.iter().map(|(_, weight)| weight).sum();
    for (_, weight) in &mut gaussian {
        *weight /= total;
    }
    let center: DVec3 = gaussian.iter().map(|&(point, weight)| positions[point].as_dvec3() * weight).sum();
    let from_center = |point: usize| positions[point].as_dvec3() - center;
    let mut covariance = DMat3::ZERO;
    for &(point, weight) in &gaussian {
        let offset = from_center(point);
        covariance += DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z) * weight;
    }
    covariance += DMat3::IDENTITY * REGULARISATION * width * width;
    let gradient = covariance.inverse() * (joint.as_dvec3() - center);
    gaussian
        .iter()
        .map(|&(point, weight)| (point, (weight * (1.0 + from_center(point).dot(gradient))) as f32))
        .collect()
}
