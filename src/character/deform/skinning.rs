//! The skinning kernels: linear blend, dual quaternion, and rotation about optimised centres.
//!
//! `palette[j]` is joint j's matrix Mⱼ from the mesh's space to model space, and wⱼ is its weight at a vertex.
//! A vertex's influences are sorted, so the first is the heaviest.

#[cfg(target_arch = "x86_64")]
use super::avx2;
use super::batch::{DualQuaternion, map_batches, map_vertices};
use crate::base::math::{normal_matrix, rotation_of};
use crate::model::{Influence, Influences, Vertices};
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A, Vec4};
use std::sync::OnceLock;

/// Joints count as having one common scale if they differ by less than this share. It covers rounding down a long
/// chain.
const COMMON_SCALE_TOLERANCE: f32 = 2e-5;
/// A scale that is uniform within this share does not change normals visibly.
const UNIFORM_SCALE_TOLERANCE: f32 = 1e-3;

/// How much of the result comes from dual quaternions, from 0 (linear blend alone) to 1.
#[derive(Clone, Copy)]
pub enum DualQuaternionShare<'a> {
    Constant(f32),
    /// One share for each vertex, like Maya's blend weights.
    Painted(&'a [f32]),
}

/// A skin's matrices in one pose. The parts that share the skin also share what is derived from them.
pub struct Palette {
    pub matrices: Vec<Affine3A>,
    split: OnceLock<SplitPalette>,
}

struct SplitPalette {
    joints: Vec<SplitJoint>,
    is_stretched: bool,
    /// Most rigs only rotate and translate their joints under one scale, which needs far less arithmetic.
    rigid: Option<(Vec<DualQuaternion>, f32)>,
}

impl Palette {
    pub fn new(matrices: Vec<Affine3A>) -> Self {
        Self { matrices, split: OnceLock::new() }
    }

    fn split(&self) -> &SplitPalette {
        self.split.get_or_init(|| {
            let joints: Vec<SplitJoint> = self.matrices.iter().map(SplitJoint::new).collect();
            let rigid = |scale| (joints.iter().map(SplitJoint::to_dual_quaternion).collect(), scale);
            let is_stretched = joints.iter().any(SplitJoint::is_stretched);
            SplitPalette { rigid: common_scale(&joints).map(rigid), is_stretched, joints }
        })
    }
}

/// Skins by linear blend, by dual quaternions or by a mix of the two, with the fastest kernel that fits the pose.
/// See `Skin` for `blends_scale_first`.
pub fn skin(
    rest: &Vertices,
    influences: &Influences,
    palette: &Palette,
    share: DualQuaternionShare,
    blends_scale_first: bool,
) -> Vertices {
    if matches!(share, DualQuaternionShare::Constant(0.0)) {
        return skin_linear(rest, influences, &palette.matrices);
    }
    let SplitPalette { joints, is_stretched, rigid } = palette.split();
    if let (DualQuaternionShare::Constant(1.0), Some((joints, scale))) = (share, rigid) {
        return skin_rigid_dual_quaternion(rest, influences, joints, *scale);
    }
    map_vertices(rest, influences, |vertex, position, normal| {
        let share = match share {
            DualQuaternionShare::Constant(share) => share,
            DualQuaternionShare::Painted(shares) => shares[vertex],
        };
        let (dual_position, dual_normal) =
            dual_quaternion(influences.of(vertex), joints, *is_stretched, blends_scale_first, position, normal);
        if share == 1.0 {
            return (dual_position, dual_normal);
        }
        let (linear_position, linear_normal) = linear(influences.of(vertex), &palette.matrices, position, normal);
        let normal = linear_normal.normalize_or_zero().lerp(dual_normal.normalize_or_zero(), share);
        (linear_position.lerp(dual_position, share), normal)
    })
}

fn skin_linear(rest: &Vertices, influences: &Influences, palette: &[Affine3A]) -> Vertices {
    map_batches(rest, influences, |batch| {
        #[cfg(target_arch = "x86_64")]
        if avx2::is_supported() {
            // SAFETY: the processor has the instructions.
            unsafe { avx2::linear(batch, palette) }
        }
        batch.finish(|vertex, position, normal| linear(influences.of(vertex), palette, position, normal))
    })
}

fn skin_rigid_dual_quaternion(
    rest: &Vertices,
    influences: &Influences,
    joints: &[DualQuaternion],
    scale: f32,
) -> Vertices {
    map_batches(rest, influences, |batch| {
        #[cfg(target_arch = "x86_64")]
        if avx2::is_supported() {
            // SAFETY: the processor has the instructions.
            unsafe { avx2::rigid_dual_quaternion(batch, joints, scale) }
        }
        batch.finish(|vertex, position, normal| {
            rigid_dual_quaternion(influences.of(vertex), joints, position * scale, normal)
        })
    })
}

/// The uniform, positive scale that all joints have. It is `None` if their scales differ or any is not uniform.
fn common_scale(joints: &[SplitJoint]) -> Option<f32> {
    let scale = joints.first()?.stretch.x_axis.x;
    let has_scale =
        |joint: &SplitJoint| joint.stretch.abs_diff_eq(Mat3A::IDENTITY * scale, COMMON_SCALE_TOLERANCE * scale);
    (scale > 0.0 && joints.iter().all(has_scale)).then_some(scale)
}

/// A vertex's blended matrix, Σ wⱼ Mⱼ.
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

/// Linear blend skinning: v' = (Σ wⱼ Mⱼ) v. The normal is transformed by that matrix's inverse transpose.
#[inline]
fn linear(influences: &[Influence], palette: &[Affine3A], position: Vec3A, normal: Vec3A) -> (Vec3A, Vec3A) {
    let blended = blended(influences, palette);
    (blended.transform_point3a(position), normal_matrix(&blended.matrix3) * normal)
}

/// Skins about each vertex's centre of rotation p* (Le and Hodgins 2016, algorithm 1). The joints' stretch S is
/// blended separately from their rotation q:
///
/// ```text
/// v' = (Σ wⱼ Mⱼ) p* + q S (v − p*)
/// ```
pub fn about_centers(rest: &Vertices, influences: &Influences, palette: &Palette, centers: &[Vec3]) -> Vertices {
    let joints = &palette.split().joints;
    map_vertices(rest, influences, |vertex, position, normal| {
        let influences = influences.of(vertex);
        let center = Vec3A::from(centers[vertex]);
        let heaviest = joints[influences[0].joint as usize].rotation;
        let mut rotation = Quat::from_vec4(Vec4::ZERO);
        let mut stretch = Mat3A::ZERO;
        for influence in influences {
            let joint = &joints[influence.joint as usize];
            rotation += joint.rotation * influence.weight.copysign(joint.rotation.dot(heaviest));
            stretch += joint.stretch * influence.weight;
        }
        let rotation = rotation.normalize();
        let skinned_center = blended(influences, &palette.matrices).transform_point3a(center);
        (skinned_center + rotation * (stretch * (position - center)), rotation * (normal_matrix(&stretch) * normal))
    })
}

/// A joint's matrix with its polar decomposition: the stretch (scale and shear) acts first, then the rotation.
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

    /// Whether the stretch changes the direction of normals. A positive, uniform scale does not.
    fn is_stretched(&self) -> bool {
        let scale = self.stretch.x_axis.x.abs();
        scale == 0.0 || !self.stretch.abs_diff_eq(Mat3A::IDENTITY * scale, UNIFORM_SCALE_TOLERANCE * scale)
    }

    fn to_dual_quaternion(&self) -> DualQuaternion {
        let translation = Quat::from_vec4(self.matrix.translation.extend(0.0));
        [self.rotation, translation * self.rotation].map(Vec4::from)
    }
}

/// Dual-quaternion skinning for rigid joints (Kavan et al. 2008, algorithm 1).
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
        let [joint_real, joint_dual] = joints[influence.joint as usize];
        let weight = Vec4::splat(influence.weight).copysign(joint_real.dot_into_vec(heaviest));
        real += joint_real * weight;
        dual += joint_dual * weight;
    }
    let axis = Vec3A::from_vec4(real);
    let w = Vec3A::splat(real.w);
    let dual_axis = Vec3A::from_vec4(dual);
    // Dividing by the squared length at the end saves normalising the quaternion.
    let inverse_square = Vec3A::from_vec4(real.dot_into_vec(real).recip());
    let offset = axis.cross(dual_axis + 2.0 * (axis.cross(position) + w * position)) + dual_axis * w - axis * dual.w;
    let normal_offset = axis.cross(axis.cross(normal) + w * normal);
    (position + offset * inverse_square, normal + normal_offset * (inverse_square + inverse_square))
}

/// Dual-quaternion skinning for any joints (Kavan et al. 2008), with the vertex itself as the origin:
///
/// ```text
/// q = Σ wⱼ qⱼ,    v' = (Σ wⱼ (Mⱼ v) qⱼ) q* / |q|²
/// ```
///
/// For rigid joints this is the paper's algorithm 1. Scale, shear and mirroring act through Mⱼ v and
/// never enter a quaternion, so they need no pivot, and a vertex with one influence lands on Mⱼ v.
///
/// With `blends_scale_first`, each joint's rigid part moves (Σ wⱼ Sⱼ) v instead, where Sⱼ is a joint's stretch.
#[inline]
fn dual_quaternion(
    influences: &[Influence],
    joints: &[SplitJoint],
    is_stretched: bool,
    blends_scale_first: bool,
    position: Vec3A,
    normal: Vec3A,
) -> (Vec3A, Vec3A) {
    let heaviest = &joints[influences[0].joint as usize];
    let stretch = || -> Mat3A {
        influences.iter().map(|influence| joints[influence.joint as usize].stretch * influence.weight).sum()
    };
    let stretched = blends_scale_first.then(|| stretch() * position);
    let moved_by = |joint: &SplitJoint| match stretched {
        Some(stretched) => joint.rotation * stretched + joint.matrix.translation,
        None => joint.matrix.transform_point3a(position),
    };
    // Working from the heaviest joint's result keeps precision far from the origin.
    let origin = moved_by(heaviest);
    let mut real = heaviest.rotation * influences[0].weight;
    let mut dual = Quat::from_vec4(Vec4::ZERO);
    for influence in &influences[1..] {
        let joint = &joints[influence.joint as usize];
        // q and -q are the same rotation. The sign is chosen at each vertex, so that the blend takes the short way.
        let rotation = joint.rotation * influence.weight.copysign(joint.rotation.dot(heaviest.rotation));
        real += rotation;
        dual += Quat::from_vec4((moved_by(joint) - origin).extend(0.0)) * rotation;
    }
    let offset = Vec3A::from_vec4((dual * real.conjugate()).into()) / real.length_squared();
    let normal = if is_stretched { normal_matrix(&stretch()) * normal } else { normal };
    (origin + offset, real.normalize() * normal)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LBS: DualQuaternionShare = DualQuaternionShare::Constant(0.0);
    const DQS: DualQuaternionShare = DualQuaternionShare::Constant(1.0);

    /// Skins one vertex that has the same weight for every joint.
    fn skinned(position: Vec3, normal: Vec3, palette: &[Affine3A], share: DualQuaternionShare) -> (Vec3, Vec3) {
        let mut influences = Influences::with_capacity(1);
        influences.push((0..palette.len() as u32).map(|joint| Influence { joint, weight: 1.0 }), 0);
        let vertices = skin(
            &Vertices::new(vec![position], vec![normal]),
            &influences,
            &Palette::new(palette.to_vec()),
            share,
            false,
        );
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
        let count = 101;
        let mut influences = Influences::with_capacity(count);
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
            let palette = Palette::new((0..7).map(joint).collect());
            let [quick, general] =
                [DualQuaternionShare::Constant(share), DualQuaternionShare::Painted(&vec![share; count])]
                    .map(|share| skin(&rest, &influences, &palette, share, false));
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
    fn normals_stay_perpendicular_to_a_stretched_surface() {
        let palette = [Affine3A::from_scale(Vec3::new(1.0, 2.0, 1.0))];
        for share in [LBS, DQS] {
            let (_, normal) = skinned(Vec3::X, Vec3::new(1.0, 1.0, 0.0), &palette, share);
            assert!(normal.abs_diff_eq(Vec3::new(2.0, 1.0, 0.0).normalize(), 1e-5));
        }
    }
}
