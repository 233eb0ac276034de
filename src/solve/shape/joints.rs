//! Where a rig's joints go on another body: each is an affine combination of the skin around it (moving least squares).

use crate::base::math::Aabb;
use crate::character::anim::Pose;
use crate::model::Model;
use glam::{DMat3, DVec3, Vec3};

pub struct Regressor {
    /// For each node, points with shares that sum to 1. Without any, it keeps its place on its parent.
    shares: Vec<Vec<(usize, f32)>>,
    parents: Vec<Option<usize>>,
}

impl Regressor {
    /// `places` are the rig's own points, and `of_vertices` says which each of its vertices is.
    pub fn new(rig: &Model, places: &[Vec3], of_vertices: &[u32]) -> Self {
        let (skeleton, joints) = (&rig.skeleton, Pose::rest(rig).node_positions(rig));
        let size = Aabb::of(places.iter().copied()).size().max_element();
        let (mut flesh, mut points) = (vec![Vec::new(); joints.len()], of_vertices.iter());
        for part in &rig.parts {
            for (vertex, &point) in (0..part.mesh.vertices.positions.len()).zip(points.by_ref()) {
                match part.skinned() {
                    Some((skin, influences)) => influences
                        .of(vertex)
                        .iter()
                        .filter(|influence| influence.weight > 0.1)
                        .for_each(|influence| flesh[skin.joints[influence.joint as usize]].push(point as usize)),
                    None => flesh[skeleton.owner(part.node)].push(point as usize),
                }
            }
        }
        let shares = (0..joints.len()).map(|node| {
            let above = skeleton.ancestors(node).find(|&above| !flesh[above].is_empty());
            // The hips of a rig that has no skin on them still lie within the body, unlike a root on the floor.
            let below = skeleton.joints().filter(|&child| {
                flesh[node].is_empty()
                    && above.is_none()
                    && skeleton.is_within(child, node)
                    && joints[child].distance(joints[node]) < 0.15 * size
                    && joints[node].y > 0.2 * size
            });
            let mut near: Vec<usize> = [node]
                .into_iter()
                .chain(above)
                .chain(below)
                .filter(|_| skeleton.nodes()[node].is_joint)
                .flat_map(|node| flesh[node].clone())
                .collect();
            near.sort_unstable();
            near.dedup();
            affine_shares(joints[node], &near, places, size)
        });
        Self { shares: shares.collect(), parents: skeleton.nodes().iter().map(|node| node.parent).collect() }
    }

    /// How far each node moves when the points move by `offsets`.
    pub fn offsets(&self, offsets: &[Vec3]) -> Vec<Vec3> {
        let mut moved: Vec<Vec3> = Vec::new();
        for (shares, parent) in self.shares.iter().zip(&self.parents) {
            moved.push(if shares.is_empty() {
                parent.map_or(Vec3::ZERO, |parent| moved[parent])
            } else {
                shares.iter().map(|&(point, share)| offsets[point] * share).sum()
            });
        }
        moved
    }
}

/// The shares aᵢ = gᵢ (1 + (xᵢ − c)ᵀ M⁻¹ (joint − c)) under a Gaussian g with mean c and covariance M. They give the joint
/// back under any affine change of the points.
fn affine_shares(joint: Vec3, near: &[usize], places: &[Vec3], size: f32) -> Vec<(usize, f32)> {
    let distance = |point: usize| f64::from(places[point].distance(joint));
    let reach = 1.5 * near.iter().map(|&point| distance(point)).fold(f64::MAX, f64::min).max(0.01 * f64::from(size));
    let mut weighted: Vec<(usize, f64)> = near
        .iter()
        .map(|&point| (point, (-0.5 * (distance(point) / reach).powi(2)).exp()))
        .filter(|entry| entry.1 > 1e-3)
        .collect();
    let total: f64 = weighted.iter().map(|entry| entry.1).sum();
    weighted.iter_mut().for_each(|entry| entry.1 /= total);
    let center: DVec3 = weighted.iter().map(|&(point, weight)| places[point].as_dvec3() * weight).sum();
    let arm = |point: usize| places[point].as_dvec3() - center;
    let spread: DMat3 = weighted
        .iter()
        .map(|&(point, weight)| {
            DMat3::from_cols(arm(point) * arm(point).x, arm(point) * arm(point).y, arm(point) * arm(point).z) * weight
        })
        .sum();
    let lean = (spread + DMat3::IDENTITY * 1e-3 * reach * reach).inverse() * (joint.as_dvec3() - center);
    weighted.iter().map(|&(point, weight)| (point, (weight * (1.0 + arm(point).dot(lean))) as f32)).collect()
}
