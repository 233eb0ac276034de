//! How each joint may move, for the solvers.
//!
//! A joint's rotation is `before · swing · twist · after`. Between `before` and `after`, the bone runs along Y and
//! three angles place it. The bend about X and the side swing about Z together form one rotation vector. The twist is
//! about Y.

use super::bones::Bones;
use crate::base::math::{inverse_or_identity, smoothstep};
use crate::model::Model;
use glam::{DMat3, DQuat, DVec3, Quat, Vec3};

/// The type decides how a joint may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JointKind {
    /// The joint bends, swings and twists.
    Ball,
    /// The joint only bends.
    #[serde(alias = "hinge")]
    Pin,
    /// The joint slides along its axis. The puppet takes it as fixed.
    Prismatic,
    /// The joint keeps the clip's value.
    Fixed,
}

/// The minimum and the maximum of bend, twist and side swing, in radians. For a prismatic joint, X is in metres.
pub type JointRange = [DVec3; 2];

/// Angles stay a little below π, because the rotation vector of half a turn has no defined direction.
const MAX_ANGLE: f64 = 3.0;
pub const UNLIMITED: JointRange = [DVec3::splat(-MAX_ANGLE), DVec3::splat(MAX_ANGLE)];

/// A bone bends towards Z by default. If the cosine between it and Z is above this, it bends downwards instead.
const MAX_COSINE_TO_Z: f32 = 0.9;
/// A nearly straight limb does not show its hinge axis. The clip's axis fades in between these sines of the bend.
const STRAIGHT_LIMB_SINE: f32 = 0.05;
const BENT_LIMB_SINE: f32 = 0.3;
/// The clip's axis fades out below this cosine to the default axis, so that a limb that is bent backwards does not
/// flip.
const MIN_HINGE_COSINE: f32 = 0.3;

/// What a joint may do, in every pose.
#[derive(Clone, Debug)]
pub struct JointRule {
    pub kind: JointKind,
    /// A joint without limits has `None`. Its angles are then measured from its rotation in the clip.
    pub range: Option<JointRange>,
    /// How much the joint resists being moved, relative to other joints. The default is 1.
    pub stiffness: f64,
    /// The joint's axes at zero angles, in the parent's space.
    parent_axes: DQuat,
    /// The same axes in the joint's own space.
    own_axes: DQuat,
    /// The direction in which a prismatic joint slides, in the parent's space. Its length is one metre.
    pub slide: DVec3,
    /// Whether this is a knee or an elbow. Such a joint takes its hinge axis from the way that the clip bends it.
    pub is_limb_hinge: bool,
}

/// A joint's rotation in one pose, split as the header of this file describes.
#[derive(Clone, Copy, Debug)]
pub struct Articulation {
    pub before: DQuat,
    pub after: DQuat,
    pub angles: DVec3,
    /// The joint's range, widened to include `angles`, so that a limit never changes the animation by itself.
    pub range: JointRange,
}

/// The directions that define a joint's axes, in model space at rest.
pub struct RestDirections {
    /// The direction of the bone in the rest pose.
    pub bone: Vec3,
    /// The direction of the bone at zero angles.
    pub neutral: Vec3,
    /// The direction in which a positive bend moves the bone.
    pub towards: Vec3,
}

/// The rotation `swing · twist`, for angles of bend (X), twist (Y) and side swing (Z).
pub fn rotation_from_angles(angles: DVec3) -> DQuat {
    DQuat::from_scaled_axis(angles.with_y(0.0)) * DQuat::from_rotation_y(angles.y)
}

/// The inverse of `rotation_from_angles`: a swing-twist decomposition about Y.
pub fn angles_from_rotation(rotation: DQuat) -> DVec3 {
    let DQuat { x, y, z, w } = if rotation.w < 0.0 { -rotation } else { rotation };
    // These are the cosine and the sine of half the swing.
    let cosine = (y * y + w * w).sqrt();
    let sine = (x * x + z * z).sqrt();
    if cosine < 1e-12 {
        return DVec3::new(x, 0.0, z) * std::f64::consts::PI;
    }
    let angle_per_sine = if sine < 1e-12 { 2.0 } else { 2.0 * sine.atan2(cosine) / sine };
    let swing = DVec3::new(x * w + z * y, 0.0, z * w - x * y) * angle_per_sine / cosine;
    swing.with_y(2.0 * y.atan2(w))
}

/// The axes whose Y points `along` a direction, and whose Z is as close to `towards` as possible.
fn aim_axes(along: DVec3, towards: DVec3) -> DQuat {
    let y = along.normalize_or(DVec3::Y);
    let z = towards.reject_from_normalized(y).try_normalize().unwrap_or_else(|| y.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(y.cross(z), y, z)).normalize()
}

impl JointRule {
    /// A ball joint without limits.
    pub(super) fn new(model: &Model, bones: &Bones, node: usize, directions: RestDirections) -> Self {
        let joint = &model.skeleton.nodes()[node];
        let model_from_parent =
            joint.parent.map_or(model.basis.model_from_file(), |parent| bones.model_from_nodes[parent]);
        let parent_from_model = inverse_or_identity(&model_from_parent);
        let in_parent =
            |direction: Vec3| parent_from_model.transform_vector3(direction.normalize_or(Vec3::Y)).as_dvec3();
        let bone = in_parent(directions.bone);
        let parent_axes = aim_axes(in_parent(directions.neutral), in_parent(directions.towards));
        let rest_axes = DQuat::from_rotation_arc(parent_axes * DVec3::Y, bone.normalize_or(DVec3::Y)) * parent_axes;
        let own_axes = joint.rest.rotation.as_dquat().normalize().inverse() * rest_axes;
        Self {
            kind: JointKind::Ball,
            range: None,
            stiffness: 1.0,
            parent_axes,
            own_axes,
            slide: bone,
            is_limb_hinge: false,
        }
    }

    /// A ball joint whose angles are measured from the rest pose. It bends about `axis` or slides along it. The axis is
    /// in model space.
    pub fn plain(model: &Model, bones: &Bones, node: usize, axis: Option<Vec3>) -> Self {
        let rule = |bone, towards| Self::new(model, bones, node, RestDirections { bone, neutral: bone, towards });
        let bone = bones.bone(node).normalize_or(Vec3::Y);
        let Some(axis) = axis else {
            let towards = if bone.z.abs() > MAX_COSINE_TO_Z { Vec3::NEG_Y } else { Vec3::Z };
            return rule(bone, towards);
        };
        let axis = axis.normalize_or(Vec3::X);
        let across = bone.reject_from_normalized(axis).try_normalize().unwrap_or_else(|| axis.any_orthonormal_vector());
        Self { slide: rule(axis, axis).slide, ..rule(across, axis.cross(across)) }
    }

    /// Splits the joint's local `rotation` into its angles and the fixed rotations around them.
    pub fn articulate(&self, rotation: Quat) -> Articulation {
        let rotation = rotation.as_dquat().normalize();
        let posed_axes = rotation * self.own_axes;
        let bone = posed_axes * DVec3::Y;
        let before = match (self.kind, self.range) {
            (JointKind::Pin, _) if self.is_limb_hinge => self.limb_hinge_axes(bone),
            (JointKind::Ball, None) => posed_axes,
            _ => self.parent_axes,
        };
        let range = self.range.unwrap_or(UNLIMITED);
        let (angles, [min, max]) = match self.kind {
            JointKind::Ball => (angles_from_rotation(before.inverse() * posed_axes), range),
            JointKind::Pin => {
                let local_bone = before.inverse() * bone;
                (DVec3::X * local_bone.z.atan2(local_bone.y), range.map(|end| DVec3::X * end.x))
            }
            JointKind::Prismatic | JointKind::Fixed => (DVec3::ZERO, [DVec3::ZERO; 2]),
        };
        let after = (before * rotation_from_angles(angles)).inverse() * rotation;
        Articulation { before, after, angles, range: [min.min(angles), max.max(angles)] }
    }

    /// The axes of a knee or an elbow whose lower bone points along `lower`, in the parent's space.
    fn limb_hinge_axes(&self, lower: DVec3) -> DQuat {
        let upper = self.parent_axes * DVec3::Y;
        let default_axis = self.parent_axes * DVec3::X;
        let bend = upper.cross(lower);
        let clip_axis = bend.normalize_or(default_axis);
        let clip_share = smoothstep(STRAIGHT_LIMB_SINE, BENT_LIMB_SINE, bend.length() as f32)
            * smoothstep(0.0, MIN_HINGE_COSINE, clip_axis.dot(default_axis) as f32);
        aim_axes(upper, default_axis.lerp(clip_axis, clip_share.into()).cross(upper))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_and_rotations_are_inverses() {
        for angles in [DVec3::ZERO, DVec3::new(0.3, -2.0, 1.1), DVec3::new(-2.0, 2.9, 2.0), DVec3::Y] {
            assert!(angles_from_rotation(rotation_from_angles(angles)).abs_diff_eq(angles, 1e-9), "{angles}");
        }
    }
}
