//! Converts `ufbx`'s double-precision values to ours. Transforms and matrices are checked to be finite.

use crate::base::diagnostic::Result;
use crate::base::limits::check_numbers;
use crate::base::math::{Transform, unit_quat};
use glam::{Affine3A, Quat, Vec3};

pub fn vector(value: ufbx::Vec3) -> Vec3 {
    glam::dvec3(value.x, value.y, value.z).as_vec3()
}

pub fn quaternion(value: ufbx::Quat) -> Quat {
    glam::dquat(value.x, value.y, value.z, value.w).as_quat()
}

pub fn transform(source: &ufbx::Transform) -> Result<Transform> {
    let translation = vector(source.translation);
    let rotation = quaternion(source.rotation);
    let scale = vector(source.scale);
    [translation.as_ref().as_slice(), rotation.as_ref(), scale.as_ref()].into_iter().try_for_each(check_numbers)?;
    Ok(Transform { translation, rotation: unit_quat(rotation), scale })
}

pub fn affine(m: &ufbx::Matrix) -> Result<Affine3A> {
    let columns =
        [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23].map(|value| value as f32);
    check_numbers(&columns)?;
    Ok(Affine3A::from_cols_array(&columns))
}
