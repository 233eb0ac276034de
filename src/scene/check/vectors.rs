//! Keyed lists of numbers as keyed vectors.

use crate::character::anim::Keyed;
use crate::scene::spec::Scale;
use glam::Vec3;

/// A vector that is shorter than this gives no direction.
const MIN_LENGTH: f32 = 1e-9;

pub fn has_length(vector: [f32; 3]) -> bool {
    Vec3::from(vector).length() > MIN_LENGTH
}

pub fn keyed_vector(keyed: &Option<Keyed<[f32; 3]>>) -> Option<Keyed<Vec3>> {
    keyed.as_ref().map(|keyed| keyed.map(Vec3::from))
}

pub fn keyed_vector_or_zero(keyed: &Option<Keyed<[f32; 3]>>) -> Keyed<Vec3> {
    keyed_vector(keyed).unwrap_or(Keyed::Constant(Vec3::ZERO))
}

pub fn keyed_scale_or_one(keyed: &Option<Keyed<Scale>>) -> Keyed<Vec3> {
    keyed.as_ref().map_or(Keyed::Constant(Vec3::ONE), |keyed| keyed.map(|scale| Vec3::from(scale.0)))
}
