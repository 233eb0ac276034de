//! The two most common kernels of `skinning.rs`, for processors with AVX2.
//!
//! They skin two vertices at once, one in each half of a register. If a batch has an odd number of vertices, the last
//! one is left for the portable kernel.

use super::batch::{DualQuaternion, VertexBatch};
use crate::model::Influence;
use bytemuck::cast;
use glam::{Affine3A, Vec3, Vec3A};
use std::arch::x86_64::*;

/// Two vectors of four floats, one in each half of a register.
type TwoVectors = __m256;

pub fn is_supported() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}

/// Linear blend skinning.
#[target_feature(enable = "avx2,fma")]
pub fn linear(batch: &mut VertexBatch, palette: &[Affine3A]) {
    let blended = |influences: &[Influence]| {
        let mut sum = [_mm256_setzero_ps(); 2];
        for influence in influences {
            let columns = cast::<_, [TwoVectors; 2]>(palette[influence.joint as usize]);
            let weight = _mm256_set1_ps(influence.weight);
            sum = [_mm256_fmadd_ps(columns[0], weight, sum[0]), _mm256_fmadd_ps(columns[1], weight, sum[1])];
        }
        sum
    };
    each_pair(batch, |[first, second], positions, normals| {
        let first = blended(first);
        let second = blended(second);
        let [x, y] = transpose_halves(first[0], second[0]);
        let [z, origin] = transpose_halves(first[1], second[1]);
        let splat = |vectors: &[Vec3; 2], axis: usize| {
            _mm256_blend_ps::<0xF0>(_mm256_set1_ps(vectors[0][axis]), _mm256_set1_ps(vectors[1][axis]))
        };
        let position = _mm256_fmadd_ps(z, splat(positions, 2), origin);
        let position = _mm256_fmadd_ps(x, splat(positions, 0), _mm256_fmadd_ps(y, splat(positions, 1), position));
        // The cofactor matrix times n is y × (nx z − nz x) + ny (z × x), and the determinant is y · (z × x).
        let across = _mm256_fmsub_ps(z, splat(normals, 0), _mm256_mul_ps(x, splat(normals, 2)));
        let z_cross_x = cross(z, x);
        let normal = _mm256_fmadd_ps(z_cross_x, splat(normals, 1), cross(y, across));
        let terms = _mm256_mul_ps(y, z_cross_x);
        let determinant = _mm256_add_ps(terms, yzx(_mm256_add_ps(terms, yzx(terms))));
        [position, flipped_by(determinant, normal)]
    });
}

/// Dual-quaternion skinning, for joints that are rigid apart from one common `scale`.
#[target_feature(enable = "avx2,fma")]
pub fn rigid_dual_quaternion(batch: &mut VertexBatch, joints: &[DualQuaternion], scale: f32) {
    let blended = |influences: &[Influence]| {
        let joint = |influence: &Influence| joints[influence.joint as usize];
        let heaviest = joint(&influences[0]);
        let mut sum = _mm256_mul_ps(cast(heaviest), _mm256_set1_ps(influences[0].weight));
        for influence in &influences[1..] {
            let agreement = dot(cast([joint(influence)[0]; 2]), cast([heaviest[0]; 2]));
            sum = _mm256_fmadd_ps(cast(joint(influence)), flipped_by(agreement, _mm256_set1_ps(influence.weight)), sum);
        }
        sum
    };
    each_pair(batch, |[first, second], positions, normals| {
        let [real, dual] = transpose_halves(blended(first), blended(second));
        let w = _mm256_permute_ps::<0xFF>(real);
        let inverse_square = _mm256_div_ps(_mm256_set1_ps(1.0), dot(real, real));
        let load = |vectors: &[Vec3; 2]| cast::<_, TwoVectors>([Vec3A::from(vectors[0]), vectors[1].into()]);
        let position = _mm256_mul_ps(load(positions), _mm256_set1_ps(scale));
        let normal = load(normals);
        // A quaternion (r, w) moves v by r × 2 (w v + r × v). This is the second factor of that cross product.
        let factor = |vector| _mm256_mul_ps(_mm256_fmadd_ps(w, vector, cross(real, vector)), _mm256_set1_ps(2.0));
        let translation = _mm256_fmsub_ps(dual, w, _mm256_mul_ps(real, _mm256_permute_ps::<0xFF>(dual)));
        let offset = _mm256_add_ps(cross(real, _mm256_add_ps(dual, factor(position))), translation);
        [
            _mm256_fmadd_ps(offset, inverse_square, position),
            _mm256_fmadd_ps(cross(real, factor(normal)), inverse_square, normal),
        ]
    });
}

/// Runs `kernel` on each two vertices. It takes their influences, positions and normals, and gives the skinned ones.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn each_pair(batch: &mut VertexBatch, kernel: impl Fn([&[Influence]; 2], &[Vec3; 2], &[Vec3; 2]) -> [TwoVectors; 2]) {
    let inputs = batch.rest_positions.as_chunks().0.iter().zip(batch.rest_normals.as_chunks().0);
    let outputs = batch.positions.as_chunks_mut::<2>().0.iter_mut().zip(batch.normals.as_chunks_mut::<2>().0);
    let mut min = _mm256_set1_ps(f32::INFINITY);
    let mut max = _mm256_set1_ps(f32::NEG_INFINITY);
    let split = |vectors: TwoVectors| {
        let [first, second] = cast::<_, [Vec3A; 2]>(vectors);
        [Vec3::from(first), second.into()]
    };
    for ((positions, normals), (rest_positions, rest_normals)) in outputs.zip(inputs) {
        let vertex = batch.first + batch.done;
        let [position, normal] =
            kernel([batch.influences.of(vertex), batch.influences.of(vertex + 1)], rest_positions, rest_normals);
        *positions = split(position);
        *normals = split(normal);
        min = _mm256_min_ps(min, position);
        max = _mm256_max_ps(max, position);
        batch.done += 2;
    }
    let min = split(min);
    let max = split(max);
    batch.bounds.min = min[0].min(min[1]);
    batch.bounds.max = max[0].max(max[1]);
}

/// Gives the two low halves in one register, and the two high halves in another.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn transpose_halves(first: TwoVectors, second: TwoVectors) -> [TwoVectors; 2] {
    [_mm256_permute2f128_ps::<0x20>(first, second), _mm256_permute2f128_ps::<0x31>(first, second)]
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn yzx(vectors: TwoVectors) -> TwoVectors {
    _mm256_permute_ps::<0b11_00_10_01>(vectors)
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn cross(a: TwoVectors, b: TwoVectors) -> TwoVectors {
    yzx(_mm256_fmsub_ps(a, yzx(b), _mm256_mul_ps(yzx(a), b)))
}

/// The dot product over all four lanes of each half, copied into each of those lanes.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn dot(a: TwoVectors, b: TwoVectors) -> TwoVectors {
    let terms = _mm256_mul_ps(a, b);
    let sums = _mm256_add_ps(terms, _mm256_permute_ps::<0b10_11_00_01>(terms));
    _mm256_add_ps(sums, _mm256_permute_ps::<0b01_00_11_10>(sums))
}

/// Negates each lane of `values` in which `signs` is negative.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn flipped_by(signs: TwoVectors, values: TwoVectors) -> TwoVectors {
    _mm256_xor_ps(values, _mm256_and_ps(signs, _mm256_set1_ps(-0.0)))
}
