//! The two commonest kernels of `skinning.rs` for processors with AVX2: two vertices at once, one in each half of a register.

use super::skinning::{Batch, DualQuaternion};
use crate::model::Influence;
use bytemuck::cast;
use glam::{Affine3A, Vec3, Vec3A};
use std::arch::x86_64::*;

type Pair = __m256;

pub fn is_supported() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}

#[target_feature(enable = "avx2,fma")]
pub fn linear(batch: &mut Batch, palette: &[Affine3A]) {
    let blended = |influences: &[Influence]| {
        let mut sum = [_mm256_setzero_ps(); 2];
        for influence in influences {
            let (columns, weight) =
                (cast::<_, [Pair; 2]>(palette[influence.joint as usize]), _mm256_set1_ps(influence.weight));
            sum = [_mm256_fmadd_ps(columns[0], weight, sum[0]), _mm256_fmadd_ps(columns[1], weight, sum[1])];
        }
        sum
    };
    each_pair(batch, |[first, second], positions, normals| {
        let (first, second) = (blended(first), blended(second));
        let ([x, y], [z, origin]) = (regrouped(first[0], second[0]), regrouped(first[1], second[1]));
        let along = |vectors: &[Vec3; 2], axis: usize| {
            _mm256_blend_ps::<0xF0>(_mm256_set1_ps(vectors[0][axis]), _mm256_set1_ps(vectors[1][axis]))
        };
        let moved = _mm256_fmadd_ps(z, along(positions, 2), origin);
        let moved = _mm256_fmadd_ps(x, along(positions, 0), _mm256_fmadd_ps(y, along(positions, 1), moved));
        // The cofactor matrix times n is y × (nx z − nz x) + ny (z × x), and the determinant is y · (z × x).
        let (across, z_by_x) =
            (_mm256_fmsub_ps(z, along(normals, 0), _mm256_mul_ps(x, along(normals, 2))), cross(z, x));
        let (turned, terms) = (_mm256_fmadd_ps(z_by_x, along(normals, 1), cross(y, across)), _mm256_mul_ps(y, z_by_x));
        [moved, flipped_by(_mm256_add_ps(terms, cycled(_mm256_add_ps(terms, cycled(terms)))), turned)]
    });
}

#[target_feature(enable = "avx2,fma")]
pub fn rigid_dual_quaternion(batch: &mut Batch, joints: &[DualQuaternion], scale: f32) {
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
        let [real, dual] = regrouped(blended(first), blended(second));
        let (w, per_square) = (_mm256_permute_ps::<0xFF>(real), _mm256_div_ps(_mm256_set1_ps(1.0), dot(real, real)));
        let paired = |vectors: &[Vec3; 2]| cast::<_, Pair>([Vec3A::from(vectors[0]), vectors[1].into()]);
        let (position, normal) = (_mm256_mul_ps(paired(positions), _mm256_set1_ps(scale)), paired(normals));
        let twice_turned = |vector| _mm256_mul_ps(_mm256_fmadd_ps(w, vector, cross(real, vector)), _mm256_set1_ps(2.0));
        let shift = _mm256_fmsub_ps(dual, w, _mm256_mul_ps(real, _mm256_permute_ps::<0xFF>(dual)));
        let moved = _mm256_add_ps(cross(real, _mm256_add_ps(dual, twice_turned(position))), shift);
        [
            _mm256_fmadd_ps(moved, per_square, position),
            _mm256_fmadd_ps(cross(real, twice_turned(normal)), per_square, normal),
        ]
    });
}

/// Leaves an odd vertex at the end undone.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn each_pair(batch: &mut Batch, kernel: impl Fn([&[Influence]; 2], &[Vec3; 2], &[Vec3; 2]) -> [Pair; 2]) {
    let given = batch.rest_positions.as_chunks().0.iter().zip(batch.rest_normals.as_chunks().0);
    let results = batch.positions.as_chunks_mut::<2>().0.iter_mut().zip(batch.normals.as_chunks_mut::<2>().0);
    let (mut least, mut most) = (_mm256_set1_ps(f32::INFINITY), _mm256_set1_ps(f32::NEG_INFINITY));
    let split = |pair: Pair| {
        let [first, second] = cast::<_, [Vec3A; 2]>(pair);
        [Vec3::from(first), second.into()]
    };
    for ((positions, normals), (rest_positions, rest_normals)) in results.zip(given) {
        let vertex = batch.first + batch.done;
        let [moved, turned] =
            kernel([batch.influences.of(vertex), batch.influences.of(vertex + 1)], rest_positions, rest_normals);
        (*positions, *normals) = (split(moved), split(turned));
        (least, most) = (_mm256_min_ps(least, moved), _mm256_max_ps(most, moved));
        batch.done += 2;
    }
    let (least, most) = (split(least), split(most));
    (batch.bounds.min, batch.bounds.max) = (least[0].min(least[1]), most[0].max(most[1]));
}

/// The low halves together, and the high ones.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn regrouped(first: Pair, second: Pair) -> [Pair; 2] {
    [_mm256_permute2f128_ps::<0x20>(first, second), _mm256_permute2f128_ps::<0x31>(first, second)]
}

/// Y, Z, X.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn cycled(vectors: Pair) -> Pair {
    _mm256_permute_ps::<0b11_00_10_01>(vectors)
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn cross(a: Pair, b: Pair) -> Pair {
    cycled(_mm256_fmsub_ps(a, cycled(b), _mm256_mul_ps(cycled(a), b)))
}

/// Of all four lanes, into all four.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn dot(a: Pair, b: Pair) -> Pair {
    let terms = _mm256_mul_ps(a, b);
    let sums = _mm256_add_ps(terms, _mm256_permute_ps::<0b10_11_00_01>(terms));
    _mm256_add_ps(sums, _mm256_permute_ps::<0b01_00_11_10>(sums))
}

/// Negated where `signs` is negative.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn flipped_by(signs: Pair, values: Pair) -> Pair {
    _mm256_xor_ps(values, _mm256_and_ps(signs, _mm256_set1_ps(-0.0)))
}
