//! Small geometric types that `glam` lacks.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};
use std::ops::{Add, Mul, Sub};

/// Scale, then rotation, then translation.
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

    /// Drops any shear. A mirror becomes a negative scale.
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

/// The rotation in a matrix, by polar decomposition (Higham 1986). A mirror gives the rotation of its
/// negation, and a flattened matrix keeps the axes that it still has.
pub fn rotation_of(matrix: &Mat3A) -> Quat {
    let size = matrix.to_cols_array().into_iter().fold(0.0, |most: f32, value| most.max(value.abs()));
    if !size.is_normal() {
        return Quat::IDENTITY;
    }
    let mut turn = *matrix * size.recip();
    if turn.determinant().abs() < 1e-12 {
        return rotation_of_flat(&turn);
    }
    turn *= turn.determinant().signum();
    for _ in 0..24 {
        turn *= turn.determinant().cbrt().recip();
        let next = (turn + cofactor(&turn)) * 0.5;
        let settled = next.abs_diff_eq(turn, 1e-6);
        turn = next;
        if settled {
            break;
        }
    }
    unit_quat(Quat::from_mat3a(&turn))
}

fn rotation_of_flat(matrix: &Mat3A) -> Quat {
    let mut axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    let first = (0..3).max_by(|&a, &b| axes[a].length().total_cmp(&axes[b].length())).unwrap_or(0);
    let (second, third) = ((first + 1) % 3, (first + 2) % 3);
    let main = axes[first].normalize();
    let across = axes[second].reject_from_normalized(main) + axes[third].cross(main);
    axes[first] = main;
    axes[second] = across.try_normalize().unwrap_or_else(|| main.any_orthonormal_vector());
    axes[third] = main.cross(axes[second]);
    unit_quat(Quat::from_mat3a(&Mat3A::from_cols(axes[0], axes[1], axes[2])))
}

/// The inverse transpose times the determinant. Unlike the inverse, it exists for every matrix.
pub fn cofactor(matrix: &Mat3A) -> Mat3A {
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = *matrix;
    Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y))
}

/// Carries normals through `matrix`, up to their length, keeping them outward under a mirror.
pub fn normal_matrix(matrix: &Mat3A) -> Mat3A {
    let cofactor = cofactor(matrix);
    if matrix.x_axis.dot(cofactor.x_axis) < 0.0 { -cofactor } else { cofactor }
}

/// The geometric mean of a matrix's three scales. It is never negative, even for a mirror.
pub fn mean_scale(matrix: &Mat3A) -> f32 {
    matrix.determinant().abs().cbrt()
}

/// The inverse, or the identity for a transform that has none.
pub fn inverse_or_identity(affine: &Affine3A) -> Affine3A {
    let inverse = affine.as_daffine3().inverse().as_affine3a();
    if inverse.is_finite() { inverse } else { Affine3A::IDENTITY }
}

/// Normalises, and gives the identity for a zero quaternion.
pub fn unit_quat(quat: Quat) -> Quat {
    glam::Vec4::from(quat).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// Degrees about X, then Y, then Z, as in Maya's and Blender's default order.
pub fn quat_from_degrees(degrees: Vec3) -> Quat {
    let radians = degrees.map(|angle| (angle % 360.0).to_radians());
    Quat::from_rotation_z(radians.z) * Quat::from_rotation_y(radians.y) * Quat::from_rotation_x(radians.x)
}

/// The shortest turn from one direction to another; none if either is zero.
pub fn arc(from: Vec3, to: Vec3) -> Quat {
    let (Some(from), Some(to)) = (from.as_dvec3().try_normalize(), to.as_dvec3().try_normalize()) else {
        return Quat::IDENTITY;
    };
    glam::DQuat::from_rotation_arc(from, to).as_quat()
}

/// `turn` about `pivot`.
pub fn turn_about(pivot: Vec3, turn: Quat) -> Affine3A {
    Affine3A::from_rotation_translation(turn, pivot - turn * pivot)
}

pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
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
    eased + (out_tangent * (1.0 - t) - in_tangent * t) * (t * (1.0 - t))
}

/// A standard normal number, by Box and Muller's transform of a hash. Scenes store seeds, so it must never change.
pub fn seeded_normal(seed: u64, index: u64) -> f32 {
    let hash = xxhash_rust::xxh3::xxh3_64_with_seed(&index.to_le_bytes(), seed);
    let [first, second] = [hash >> 32, hash & 0xFFFF_FFFF].map(|half| (half as f64 + 0.5) / (1_u64 << 32) as f64);
    ((-2.0 * first.ln()).sqrt() * (std::f64::consts::TAU * second).cos()) as f32
}

/// The middle value; `None` of no values.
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

/// The eigenvalues of a symmetric matrix and their unit axes, by Jacobi's rotations.
pub fn principal_axes(symmetric: &Mat3A) -> (Vec3, Mat3A) {
    let mut axes = Mat3A::IDENTITY;
    for axis in (0..3).cycle().take(18) {
        let (seen, p, q) = (axes.transpose() * *symmetric * axes, (axis + 1) % 3, (axis + 2) % 3);
        axes *= Mat3A::from_axis_angle(
            Vec3::AXES[axis],
            0.5 * (2.0 * seen.col(p)[q]).atan2(seen.col(p)[p] - seen.col(q)[q]),
        );
    }
    ((axes.transpose() * *symmetric * axes).diagonal().into(), axes)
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

    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    /// The origin for an empty box.
    pub fn center(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { (self.min + self.max) * 0.5 }
    }

    pub fn size(&self) -> Vec3 {
        (self.max - self.min).max(Vec3::ZERO)
    }

    /// None for an empty box.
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
    fn decomposing_and_composing_gives_the_matrix_back_for_mirrored_tiny_and_flat_scales() {
        let rotation = quat_from_degrees(Vec3::new(20.0, 130.0, -75.0));
        for scale in [[1.0, 2.0, 3.0], [-1.0, 2.0, 1.0], [1e-4; 3], [1.0, 0.0, 2.0], [0.0, 0.0, 2.0], [0.0; 3]] {
            let matrix = Affine3A::from_scale_rotation_translation(scale.into(), rotation, Vec3::X);
            assert!(Transform::from_affine(&matrix).to_affine().abs_diff_eq(matrix, 1e-5), "{scale:?}");
        }
    }
}
