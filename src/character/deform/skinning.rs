//! The skinning kernels. `palette[j]` is joint j's matrix Mⱼ from the mesh's space to the model's.

#[cfg(target_arch = "x86_64")]
use super::paired;
use crate::base::math::{Aabb, normal_matrix, rotation_of};
use crate::model::{Influence, Influences, Vertices};
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

/// From 0 (linear blend) to 1 (dual quaternion).
#[derive(Clone, Copy)]
pub enum DualQuaternionShare<'a> {
    Constant(f32),
    Painted(&'a [f32]),
}

/// Enough vertices to outweigh handing them to another thread.
const BATCH: usize = 8192;

/// A rigid joint: its rotation q, and the product t q of its translation with that.
pub type DualQuaternion = [Vec4; 2];

/// A run of vertices that one thread skins. Normals come out at any length.
pub struct Batch<'a> {
    pub first: usize,
    pub influences: &'a Influences,
    pub rest_positions: &'a [Vec3],
    pub rest_normals: &'a [Vec3],
    pub positions: &'a mut [Vec3],
    pub normals: &'a mut [Vec3],
    /// How many have their results, and the bounds of those.
    pub done: usize,
    pub bounds: Aabb,
}

impl Batch<'_> {
    fn finish(&mut self, kernel: impl Fn(usize, Vec3A, Vec3A) -> (Vec3A, Vec3A)) {
        let (mut min, mut max) = (Vec3A::from(self.bounds.min), Vec3A::from(self.bounds.max));
        for index in self.done..self.positions.len() {
            let (moved, turned) =
                kernel(self.first + index, self.rest_positions[index].into(), self.rest_normals[index].into());
            (self.positions[index], self.normals[index]) = (moved.into(), turned.into());
            (min, max) = (min.min(moved), max.max(moved));
        }
        self.bounds = Aabb { min: min.into(), max: max.into() };
    }
}

pub fn skin(rest: &Vertices, influences: &Influences, palette: &[Affine3A], share: DualQuaternionShare) -> Vertices {
    let linear_kernel = |vertex, position, normal| linear(influences.of(vertex), palette, position, normal);
    if matches!(share, DualQuaternionShare::Constant(0.0)) {
        return map_batches(rest, influences, |batch| {
            #[cfg(target_arch = "x86_64")]
            if paired::is_supported() {
                // SAFETY: the processor has the instructions.
                unsafe { paired::linear(batch, palette) }
            }
            batch.finish(linear_kernel)
        });
    }
    let joints: Vec<SplitJoint> = palette.iter().map(SplitJoint::new).collect();
    // Most rigs only turn and move their joints, under one scale, and need far less arithmetic.
    if let (DualQuaternionShare::Constant(1.0), Some(scale)) = (share, common_scale(&joints)) {
        let dual = |joint: &SplitJoint| {
            [joint.rotation, Quat::from_vec4(joint.matrix.translation.extend(0.0)) * joint.rotation].map(Vec4::from)
        };
        let duals: Vec<DualQuaternion> = joints.iter().map(dual).collect();
        return map_batches(rest, influences, |batch| {
            #[cfg(target_arch = "x86_64")]
            if paired::is_supported() {
                // SAFETY: the processor has the instructions.
                unsafe { paired::rigid_dual_quaternion(batch, &duals, scale) }
            }
            batch.finish(|vertex, position, normal| {
                rigid_dual_quaternion(influences.of(vertex), &duals, position * scale, normal)
            })
        });
    }
    let stretched = joints.iter().any(SplitJoint::is_stretched);
    map_vertices(rest, influences, |vertex, position, normal| {
        let share = match share {
            DualQuaternionShare::Constant(share) => share,
            DualQuaternionShare::Painted(shares) => shares[vertex],
        };
        let dual = dual_quaternion(influences.of(vertex), &joints, stretched, position, normal);
        if share == 1.0 {
            return dual;
        }
        let blended = linear_kernel(vertex, position, normal);
        (blended.0.lerp(dual.0, share), blended.1.normalize_or_zero().lerp(dual.1.normalize_or_zero(), share))
    })
}

/// The positive scale that all joints have, if that is all their stretch.
fn common_scale(joints: &[SplitJoint]) -> Option<f32> {
    let scale = joints.first()?.stretch.x_axis.x;
    (scale > 0.0 && joints.iter().all(|joint| joint.stretch.abs_diff_eq(Mat3A::IDENTITY * scale, 2e-5 * scale)))
        .then_some(scale)
}

fn map_vertices(
    rest: &Vertices,
    influences: &Influences,
    kernel: impl Fn(usize, Vec3A, Vec3A) -> (Vec3A, Vec3A) + Sync,
) -> Vertices {
    map_batches(rest, influences, |batch| batch.finish(&kernel))
}

fn map_batches(rest: &Vertices, influences: &Influences, work: impl Fn(&mut Batch) + Sync) -> Vertices {
    let [mut positions, mut normals] = [(); 2].map(|()| bytemuck::zeroed_vec::<Vec3>(rest.positions.len()));
    // A flat mesh has no normals, so anything may stand in for them.
    let rest_normals = if rest.normals.is_empty() { &rest.positions } else { &rest.normals };
    let batches = positions.par_chunks_mut(BATCH).zip(normals.par_chunks_mut(BATCH)).enumerate();
    let bounds = batches.map(|(index, (positions, normals))| {
        let first = index * BATCH;
        let (rest_positions, rest_normals) = (&rest.positions[first..], &rest_normals[first..]);
        let mut batch =
            Batch { first, influences, rest_positions, rest_normals, positions, normals, done: 0, bounds: Aabb::EMPTY };
        work(&mut batch);
        batch.bounds
    });
    let bounds = bounds.reduce(|| Aabb::EMPTY, Aabb::union);
    normals.truncate(rest.normals.len());
    Vertices { positions, normals, bounds }
}

/// Σ wⱼ Mⱼ.
#[inline]
pub fn blended(influences: &[Influence], palette: &[Affine3A]) -> Affine3A {
    let mut blended = Affine3A::ZERO;
    for influence in influences {
        let matrix = &palette[influence.joint as usize];
        blended.matrix3 += matrix.matrix3 * influence.weight;
        blended.translation += matrix.translation * influence.weight;
    }
    blended
}

/// v' = (Σ wⱼ Mⱼ) v, and the normal by that matrix's inverse transpose.
#[inline]
fn linear(influences: &[Influence], palette: &[Affine3A], position: Vec3A, normal: Vec3A) -> (Vec3A, Vec3A) {
    let blended = blended(influences, palette);
    (blended.transform_point3a(position), normal_matrix(&blended.matrix3) * normal)
}

/// Le and Hodgins 2016, algorithm 1, with the joints' stretch S blended apart from their rotation q:
///
/// ```text
/// v' = (Σ wⱼ Mⱼ) p* + q S (v − p*)
/// ```
pub fn about_centers(rest: &Vertices, influences: &Influences, palette: &[Affine3A], centers: &[Vec3]) -> Vertices {
    let joints: Vec<SplitJoint> = palette.iter().map(SplitJoint::new).collect();
    map_vertices(rest, influences, |vertex, position, normal| {
        let (influences, center) = (influences.of(vertex), Vec3A::from(centers[vertex]));
        let heaviest = joints[influences[0].joint as usize].rotation;
        let (mut turn, mut stretch) = (Quat::from_vec4(Vec4::ZERO), Mat3A::ZERO);
        for (joint, weight) in influences.iter().map(|influence| (&joints[influence.joint as usize], influence.weight))
        {
            turn += joint.rotation * weight.copysign(joint.rotation.dot(heaviest));
            stretch += joint.stretch * weight;
        }
        let turn = turn.normalize();
        (
            blended(influences, palette).transform_point3a(center) + turn * (stretch * (position - center)),
            turn * (normal_matrix(&stretch) * normal),
        )
    })
}

/// A joint's matrix, split as rotation after stretch.
struct SplitJoint {
    matrix: Affine3A,
    rotation: Quat,
    stretch: Mat3A,
}

impl SplitJoint {
    fn new(matrix: &Affine3A) -> Self {
        let rotation = rotation_of(&matrix.matrix3);
        Self { matrix: *matrix, rotation, stretch: Mat3A::from_quat(rotation.inverse()) * matrix.matrix3 }
    }

    /// Whether the stretch changes normals, which a positive uniform scale does not.
    fn is_stretched(&self) -> bool {
        let scale = self.stretch.x_axis.x.abs();
        scale == 0.0 || !self.stretch.abs_diff_eq(Mat3A::IDENTITY * scale, 1e-3 * scale)
    }
}

/// Kavan et al. 2008, algorithm 1.
#[inline]
fn rigid_dual_quaternion(
    influences: &[Influence],
    joints: &[DualQuaternion],
    position: Vec3A,
    normal: Vec3A,
) -> (Vec3A, Vec3A) {
    let [heaviest, mut dual] = joints[influences[0].joint as usize].map(|part| part * influences[0].weight);
    let mut real = heaviest;
    for influence in &influences[1..] {
        let [turn, shift] = joints[influence.joint as usize];
        let weight = Vec4::splat(influence.weight).copysign(turn.dot_into_vec(heaviest));
        (real, dual) = (real + turn * weight, dual + shift * weight);
    }
    let (axis, w, per_square) =
        (Vec3A::from_vec4(real), Vec3A::splat(real.w), Vec3A::from_vec4(real.dot_into_vec(real).recip()));
    let (shift, twice) = (Vec3A::from_vec4(dual), per_square + per_square);
    let moved = axis.cross(shift + 2.0 * (axis.cross(position) + w * position)) + shift * w - axis * dual.w;
    (position + moved * per_square, normal + axis.cross(axis.cross(normal) + w * normal) * twice)
}

/// Dual-quaternion blending (Kavan et al. 2008), written about the vertex itself:
///
/// ```text
/// q = Σ wⱼ qⱼ,    v' = (Σ wⱼ (Mⱼ v) qⱼ) q* / |q|²
/// ```
///
/// For rigid joints this is the paper's algorithm 1. Scale, shear and mirroring act through Mⱼ v and
/// never enter a quaternion, so they need no pivot, and a vertex with one influence lands on Mⱼ v.
#[inline]
fn dual_quaternion(
    influences: &[Influence],
    joints: &[SplitJoint],
    stretched: bool,
    position: Vec3A,
    normal: Vec3A,
) -> (Vec3A, Vec3A) {
    let heaviest = &joints[influences[0].joint as usize];
    // Working from the heaviest joint's result keeps precision far from the origin.
    let origin = heaviest.matrix.transform_point3a(position);
    let mut real = heaviest.rotation * influences[0].weight;
    let mut dual = Quat::from_vec4(Vec4::ZERO);
    for influence in &influences[1..] {
        let joint = &joints[influence.joint as usize];
        // q and -q are one rotation: take the sign that blends the short way at this vertex.
        let rotation = joint.rotation * influence.weight.copysign(joint.rotation.dot(heaviest.rotation));
        real += rotation;
        dual += Quat::from_vec4((joint.matrix.transform_point3a(position) - origin).extend(0.0)) * rotation;
    }
    let offset = Vec3A::from_vec4((dual * real.conjugate()).into()) / real.length_squared();
    let mut normal = normal;
    if stretched {
        let weighted = influences.iter().map(|influence| joints[influence.joint as usize].stretch * influence.weight);
        normal = normal_matrix(&weighted.sum()) * normal;
    }
    (origin + offset, real.normalize() * normal)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LBS: DualQuaternionShare = DualQuaternionShare::Constant(0.0);
    const DQS: DualQuaternionShare = DualQuaternionShare::Constant(1.0);

    /// One vertex, shared equally between the joints.
    fn skinned(position: Vec3, normal: Vec3, palette: &[Affine3A], share: DualQuaternionShare) -> (Vec3, Vec3) {
        let mut influences = Influences::with_capacity(1);
        influences.push((0..palette.len() as u32).map(|joint| Influence { joint, weight: 1.0 }), 0);
        let vertices = skin(&Vertices::new(vec![position], vec![normal]), &influences, palette, share);
        (vertices.positions[0], vertices.normals[0].normalize_or_zero())
    }

    fn twist(degrees: f32) -> Affine3A {
        Affine3A::from_rotation_x(degrees.to_radians())
    }

    #[test]
    fn quaternion_signs_are_chosen_at_each_vertex() {
        let (position, normal) = skinned(Vec3::Y, Vec3::Y, &[twist(170.0), twist(-170.0)], DQS);
        assert!(position.abs_diff_eq(-Vec3::Y, 1e-5) && normal.abs_diff_eq(-Vec3::Y, 1e-5));
    }

    #[test]
    fn a_twist_halves_the_radius_under_lbs_and_keeps_it_under_dqs() {
        for (share, radius) in [(LBS, 0.5), (DQS, 1.0), (DualQuaternionShare::Painted(&[0.5]), 0.75)] {
            let (position, normal) = skinned(Vec3::Y, Vec3::Y, &[twist(0.0), twist(120.0)], share);
            assert!((position.length() - radius).abs() < 1e-5);
            assert!(normal.abs_diff_eq(position.normalize(), 1e-5));
        }
    }

    #[test]
    fn dqs_equals_lbs_on_one_influence_under_any_scale() {
        for scale in [[2.0; 3], [0.01; 3], [1.0, 2.0, 1.0], [-1.0, 1.0, 1.0], [0.0; 3]] {
            let palette = [Affine3A::from_scale(scale.into()) * Affine3A::from_translation(Vec3::Z) * twist(50.0)];
            let [linear, dual] = [LBS, DQS].map(|share| skinned(Vec3::ONE, Vec3::new(0.6, 0.8, 0.0), &palette, share));
            assert!(linear.0.abs_diff_eq(dual.0, 1e-6) && linear.1.abs_diff_eq(dual.1, 1e-5), "{scale:?}");
        }
    }

    #[test]
    fn a_scaled_or_mirrored_root_carries_a_dqs_bend_along() {
        let bend = [twist(0.0), crate::base::math::turn_about(Vec3::X, Quat::from_rotation_z(1.5))];
        let (position, normal) = skinned(Vec3::ONE, Vec3::Y, &bend, DQS);
        for scale in [[3.0; 3], [-1.0, 1.0, 1.0]] {
            let root = Affine3A::from_scale(scale.into());
            let moved = skinned(Vec3::ONE, Vec3::Y, &bend.map(|joint| root * joint), DQS);
            assert!(moved.0.abs_diff_eq(root.transform_point3(position), 1e-5));
            assert!(moved.1.abs_diff_eq(root.transform_vector3(normal).normalize(), 1e-5));
        }
    }

    #[test]
    fn pairs_and_the_odd_vertex_after_them_agree_with_the_general_kernel() {
        let wave = |at: usize| Vec3::new(1.0, 2.3, 3.7).map(|rate| (rate * at as f32 + rate).sin());
        let (mut influences, count) = (Influences::with_capacity(0), 101);
        for vertex in 0..count {
            influences.push(
                (vertex..=vertex + vertex % 5).map(|at| Influence { joint: at as u32 % 7, weight: 1.1 + wave(at).x }),
                0,
            );
        }
        let rest = Vertices::new((0..count).map(wave).collect(), (count..2 * count).map(wave).collect());
        for (share, scale) in [(0.0, [1.0; 3]), (0.0, [-1.0, 2.0, 1.0]), (1.0, [1.0; 3]), (1.0, [3.0; 3])] {
            let joint = |at| {
                Affine3A::from_scale_rotation_translation(
                    scale.into(),
                    Quat::from_scaled_axis(1.5 * wave(at)),
                    wave(at + 9),
                )
            };
            let palette: Vec<Affine3A> = (0..7).map(joint).collect();
            let [quick, general] =
                [DualQuaternionShare::Constant(share), DualQuaternionShare::Painted(&vec![share; count])]
                    .map(|share| skin(&rest, &influences, &palette, share));
            for vertex in 0..count {
                assert!(quick.positions[vertex].abs_diff_eq(general.positions[vertex], 1e-5), "{share} {scale:?}");
                assert!(quick.normals[vertex].normalize().abs_diff_eq(general.normals[vertex].normalize(), 1e-4));
            }
            assert!(
                quick.bounds.min.abs_diff_eq(general.bounds.min, 1e-5)
                    && quick.bounds.max.abs_diff_eq(general.bounds.max, 1e-5)
            );
        }
    }

    #[test]
    fn normals_stay_square_to_a_stretched_surface() {
        let palette = [Affine3A::from_scale(Vec3::new(1.0, 2.0, 1.0))];
        for share in [LBS, DQS] {
            let (_, normal) = skinned(Vec3::X, Vec3::new(1.0, 1.0, 0.0), &palette, share);
            assert!(normal.abs_diff_eq(Vec3::new(2.0, 1.0, 0.0).normalize(), 1e-5));
        }
    }
}
