//! Rigid alignment of meshes that share one topology.

use crate::base::math::Aabb;
use glam::{Affine3A, DMat3, DQuat, DVec3, Vec3};
use nalgebra::Matrix3;
use rayon::prelude::*;

/// The first round aligns the meshes to the template, and the others align them to their own mean, which settles
/// quickly.
const PROCRUSTES_ROUNDS: usize = 3;

pub fn centroid(positions: &[Vec3]) -> DVec3 {
    positions.iter().map(|position| position.as_dvec3()).sum::<DVec3>() / positions.len() as f64
}

pub fn lowest_height(positions: &[Vec3]) -> f32 {
    Aabb::of(positions.iter().copied()).min.y
}

/// The rigid transform that brings `from` closest to `to` (Kabsch 1976).
pub fn rigid_alignment(from: &[Vec3], to: &[Vec3]) -> Affine3A {
    let [from_center, to_center] = [from, to].map(centroid);
    let centred = from.iter().zip(to).map(|(from, to)| (from.as_dvec3() - from_center, to.as_dvec3() - to_center));
    let covariance: DMat3 = centred.map(|(from, to)| DMat3::from_cols(to * from.x, to * from.y, to * from.z)).sum();
    let svd = Matrix3::from_column_slice(&covariance.to_cols_array()).svd(true, true);
    let [left, right] =
        [svd.u, svd.v_t].map(|axes| axes.map_or(DMat3::IDENTITY, |axes| DMat3::from_cols_slice(axes.as_slice())));
    // The singular values are in falling order, so a reflection is undone along the axis that matters least.
    let unmirror = DMat3::from_diagonal(DVec3::new(1.0, 1.0, (left * right).determinant().signum()));
    let rotation = DQuat::from_mat3(&(left * unmirror * right)).normalize();
    Affine3A::from_rotation_translation(rotation.as_quat(), (to_center - rotation * from_center).as_vec3())
}

/// Aligns meshes to each other by generalised Procrustes analysis, without scaling. If `stands_on_floor` is true, their
/// mean is then moved up or down until its lowest point is level with the template's.
pub fn align_all(meshes: &mut [Vec<Vec3>], template: &[Vec3], stands_on_floor: bool) {
    let mut target = template.to_vec();
    for _ in 0..PROCRUSTES_ROUNDS {
        meshes.par_iter_mut().for_each(|mesh| {
            let transform = rigid_alignment(mesh, &target);
            for position in mesh {
                *position = transform.transform_point3(*position);
            }
        });
        let mean_of = |point: usize| meshes.iter().map(|mesh| mesh[point]).sum::<Vec3>() / meshes.len() as f32;
        target = (0..template.len()).map(mean_of).collect();
    }
    if stands_on_floor {
        let lift = lowest_height(template) - lowest_height(&target);
        for position in meshes.iter_mut().flatten() {
            position.y += lift;
        }
    }
}
