//! Geometry and interpolation that `glam` lacks.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};
use std::ops::{Add, Mul, Sub};

/// A matrix whose largest entry is 1 counts as singular below this determinant.
const SINGULAR_DETERMINANT: f32 = 1e-12;
/// Polar decomposition converges in under ten iterations for real transforms. This limit ends the worst cases.
const MAX_POLAR_ITERATIONS: usize = 24;
/// Polar decomposition stops when no entry changes by more than this, which is near `f32` precision.
const POLAR_TOLERANCE: f32 = 1e-6;
/// A finite 3x3 matrix needs only a few iterations. Without a limit, one that holds NaN would never finish.
const MAX_EIGEN_ITERATIONS: usize = 100;

/// A transform that scales, then rotates, then translates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Transform {
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    pub fn from_translation(translation: Vec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// Decomposes a matrix. Any shear is dropped, and a mirror becomes a negative scale.
    pub fn from_affine(affine: &Affine3A) -> Self {
        let rotation = rotation_of(&affine.matrix3);
        let stretch = Mat3A::from_quat(rotation.inverse()) * affine.matrix3;
        let scale = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
        Self { translation: affine.translation.into(), rotation, scale }
    }

    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, share),
            rotation: self.rotation.slerp(other.rotation, share).normalize(),
            scale: self.scale.lerp(other.scale, share),
        }
    }
}

/// Extracts a matrix's rotation by polar decomposition (Higham 1986).
///
/// A mirror gives the rotation of the negated matrix. A singular matrix keeps the axes that have not collapsed.
pub fn rotation_of(matrix: &Mat3A) -> Quat {
    let size = matrix.to_cols_array().into_iter().fold(0.0, |max: f32, value| max.max(value.abs()));
    if !size.is_normal() {
        return Quat::IDENTITY;
    }
    let mut rotation = *matrix * size.recip();
    if rotation.determinant().abs() < SINGULAR_DETERMINANT {
        return rotation_of_singular(&rotation);
    }
    rotation *= rotation.determinant().signum();
    for _ in 0..MAX_POLAR_ITERATIONS {
        rotation *= rotation.determinant().cbrt().recip();
        let next = (rotation + cofactor(&rotation)) * 0.5;
        let has_converged = next.abs_diff_eq(rotation, POLAR_TOLERANCE);
        rotation = next;
        if has_converged {
            break;
        }
    }
    unit_quat(Quat::from_mat3a(&rotation))
}

/// Keeps the longest axis, and builds the other two at right angles to it.
fn rotation_of_singular(matrix: &Mat3A) -> Quat {
    let mut axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    let first = (0..3).max_by(|&a, &b| axes[a].length().total_cmp(&axes[b].length())).unwrap_or(0);
    let [second, third] = [1, 2].map(|step| (first + step) % 3);
    let main = axes[first].normalize();
    let across = axes[second].reject_from_normalized(main) + axes[third].cross(main);
    axes[first] = main;
    axes[second] = across.try_normalize().unwrap_or_else(|| main.any_orthonormal_vector());
    axes[third] = main.cross(axes[second]);
    unit_quat(Quat::from_mat3a(&Mat3A::from_cols(axes[0], axes[1], axes[2])))
}

/// Returns the inverse transpose times the determinant. Unlike the inverse, it exists for every matrix.
pub fn cofactor(matrix: &Mat3A) -> Mat3A {
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = *matrix;
    Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y))
}

/// Returns the matrix that transforms normals. They need normalising afterwards, and stay outward under a mirror.
pub fn normal_matrix(matrix: &Mat3A) -> Mat3A {
    let cofactor = cofactor(matrix);
    if matrix.x_axis.dot(cofactor.x_axis) < 0.0 { -cofactor } else { cofactor }
}

/// The geometric mean of a matrix's three scales. It is never negative, even for a mirror.
pub fn mean_scale(matrix: &Mat3A) -> f32 {
    matrix.determinant().abs().cbrt()
}

/// Returns the inverse, or the identity for a singular transform.
pub fn inverse_or_identity(affine: &Affine3A) -> Affine3A {
    let inverse = affine.as_daffine3().inverse().as_affine3a();
    if inverse.is_finite() { inverse } else { Affine3A::IDENTITY }
}

/// Normalises a quaternion. A zero quaternion gives the identity.
pub fn unit_quat(quat: Quat) -> Quat {
    glam::Vec4::from(quat).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// Converts Euler angles in degrees, applied about X, then Y, then Z, as in Maya's and Blender's default order.
pub fn quat_from_degrees(degrees: Vec3) -> Quat {
    let radians = degrees.map(|angle| (angle % 360.0).to_radians());
    Quat::from_rotation_z(radians.z) * Quat::from_rotation_y(radians.y) * Quat::from_rotation_x(radians.x)
}

/// Returns the shortest rotation from one direction to another, or the identity if either is zero.
pub fn arc(from: Vec3, to: Vec3) -> Quat {
    let (Some(from), Some(to)) = (from.as_dvec3().try_normalize(), to.as_dvec3().try_normalize()) else {
        return Quat::IDENTITY;
    };
    glam::DQuat::from_rotation_arc(from, to).as_quat()
}

/// Returns the transform that rotates about `pivot`.
pub fn turn_about(pivot: Vec3, rotation: Quat) -> Affine3A {
    Affine3A::from_rotation_translation(rotation, pivot - rotation * pivot)
}

/// Eases from 0 at `from` to 1 at `to`, as in GLSL. `from` may be the larger of the two.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    hermite_ease(share)
}

/// The cubic Hermite curve between two values, at `t` from 0 to 1.
///
/// A tangent is the change over the whole segment, so a velocity must be multiplied by the segment's duration.
/// Equal values with zero tangents give that value exactly, which keeps a held key bit-identical.
pub fn hermite<T>([from, to]: [T; 2], [out_tangent, in_tangent]: [T; 2], t: f32) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    let eased = from + (to - from) * t * t * (3.0 - 2.0 * t);
    eased + hermite_tangents([out_tangent, in_tangent], t) * (t * (1.0 - t))
}

/// The weight of the end value in [`hermite`].
///
/// Clips sum this and [`hermite_tangents`] themselves. Another order rounds differently, which changes pixels.
pub fn hermite_ease(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}

/// The tangents' term in [`hermite`], before it is multiplied by `t * (1 - t)`.
pub fn hermite_tangents<T: Sub<Output = T> + Mul<f32, Output = T>>([out_tangent, in_tangent]: [T; 2], t: f32) -> T {
    out_tangent * (1.0 - t) - in_tangent * t
}

/// Returns a normally distributed number, by the Box-Muller transform of a hash.
///
/// Scenes store seeds, so the result for a seed and an index must never change.
pub fn seeded_normal(seed: u64, index: u64) -> f32 {
    let hash = xxhash_rust::xxh3::xxh3_64_with_seed(&index.to_le_bytes(), seed);
    let [first, second] = [hash >> 32, hash & 0xFFFF_FFFF].map(|half| (half as f64 + 0.5) / (1_u64 << 32) as f64);
    ((-2.0 * first.ln()).sqrt() * (std::f64::consts::TAU * second).cos()) as f32
}

/// Returns the median, or `None` if there are no values.
pub fn median(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<f32> = values.into_iter().collect();
    values.sort_by(f32::total_cmp);
    let upper = *values.get(values.len() / 2)?;
    Some(f32::midpoint(values[(values.len() - 1) / 2], upper))
}

/// The outer product `a bᵀ`.
pub fn outer(a: Vec3, b: Vec3) -> Mat3A {
    let a = Vec3A::from(a);
    Mat3A::from_cols(a * b.x, a * b.y, a * b.z)
}

/// Returns the eigenvalues of a symmetric matrix, and their unit eigenvectors as columns, in no particular order.
pub fn principal_axes(symmetric: &Mat3A) -> (Vec3, Mat3A) {
    let matrix = nalgebra::Matrix3::from_column_slice(&symmetric.to_cols_array());
    let Some(eigen) = matrix.try_symmetric_eigen(f32::EPSILON, MAX_EIGEN_ITERATIONS) else {
        return (Vec3::ZERO, Mat3A::IDENTITY);
    };
    (Vec3::from_slice(eigen.eigenvalues.as_slice()), Mat3A::from_cols_slice(eigen.eigenvectors.as_slice()))
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }

    pub fn with(self, point: Vec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    /// Returns the centre, or the origin for an empty box.
    pub fn center(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { (self.min + self.max) * 0.5 }
    }

    pub fn size(&self) -> Vec3 {
        (self.max - self.min).max(Vec3::ZERO)
    }

    /// Returns the eight corners, or none for an empty box. Bits 0, 1 and 2 of the index choose the maximum in X, Y and
    /// Z.
    pub fn corners(self) -> impl Iterator<Item = Vec3> + Clone {
        let corner =
            move |bits| Vec3::select(glam::BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), self.max, self.min);
        (0..if self.is_empty() { 0 } else { 8 }).map(corner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hermite_is_exact_for_a_cubic_and_for_a_held_value() {
        // t³ runs from 0 to 1 with the slopes 0 and 3.
        assert_eq!(hermite([0.0, 1.0], [0.0, 3.0], 0.5), 0.125);
        assert!((0..100).all(|step| hermite([0.1_f32; 2], [0.0; 2], step as f32 / 100.0) == 0.1));
    }

    #[test]
    fn principal_axes_give_the_matrix_back() {
        let rotation = Mat3A::from_quat(quat_from_degrees(Vec3::new(20.0, 130.0, -75.0)));
        for values in [[1.0, 2.0, 3.0], [9.0, 2.0, 1.0], [2.0, 2.0, 0.5], [1.0, 0.0, 0.0], [0.0; 3]] {
            let matrix = rotation * Mat3A::from_diagonal(values.into()) * rotation.transpose();
            let (values, axes) = principal_axes(&matrix);
            assert!((axes * Mat3A::from_diagonal(values) * axes.transpose()).abs_diff_eq(matrix, 1e-5), "{values}");
        }
    }

    #[test]
    fn the_mean_scale_of_a_mirror_is_positive() {
        assert_eq!(mean_scale(&Mat3A::from_diagonal(Vec3::new(-1.0, 2.0, 4.0))), 2.0);
    }

    #[test]
    fn decomposing_and_composing_gives_the_matrix_back_for_mirrored_tiny_and_flat_scales() {
        let rotation = quat_from_degrees(Vec3::new(20.0, 130.0, -75.0));
        for scale in [[1.0, 2.0, 3.0], [-1.0, 2.0, 1.0], [1e-4; 3], [1.0, 0.0, 2.0], [0.0, 0.0, 2.0], [0.0; 3]] {
            let matrix = Affine3A::from_scale_rotation_translation(scale.into(), rotation, Vec3::X);
            assert!(Transform::from_affine(&matrix).to_affine().abs_diff_eq(matrix, 1e-5), "{scale:?}");
        }
    }
}
