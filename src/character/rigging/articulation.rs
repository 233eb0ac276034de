//! How each joint may move, for the solvers.
//!
//! A joint's rotation is `before · swing · twist · after`. Between `before` and `after` the bone runs along Y, and three
//! angles place it: a bend about X and a side swing about Z, which together are one rotation vector, and a twist about Y.

use super::Bones;
use crate::base::math::{inverse_or_identity, smoothstep};
use crate::character::anim::Humanoid;
use crate::model::Model;
use glam::{DMat3, DQuat, DVec3, Quat, Vec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JointKind {
    /// Bends, swings and twists.
    Ball,
    /// Only bends.
    #[serde(alias = "hinge")]
    Pin,
    /// Slides along its axis.
    Prismatic,
    /// Keeps the clip's value.
    Fixed,
}

/// The least and the most of bend, twist and side swing, in radians. For a prismatic joint, the first is metres.
pub type JointRange = [DVec3; 2];

/// Short of half a turn, where a rotation vector has no direction.
const WIDEST: f64 = 3.0;
pub const UNLIMITED: JointRange = [DVec3::splat(-WIDEST), DVec3::splat(WIDEST)];

#[derive(Clone, Debug)]
pub struct JointRule {
    pub kind: JointKind,
    /// `None` for a joint without limits, whose angles count from wherever the clip has it.
    pub range: Option<JointRange>,
    /// How much it resists being moved, beside other joints.
    pub stiffness: f64,
    /// The axes at zero angles, in the parent's space, and the same axes in the joint's own.
    parent_axes: DQuat,
    own_axes: DQuat,
    /// Along X, for a prismatic joint: one metre in the parent's space.
    pub slide: DVec3,
    /// A knee or an elbow, which hinges about whichever axis the clip bends it about.
    pub is_limb_hinge: bool,
}

/// A joint in one pose.
#[derive(Clone, Copy, Debug)]
pub struct Articulation {
    pub before: DQuat,
    pub after: DQuat,
    pub angles: DVec3,
    /// Widened to hold `angles`, since the animation is never wrong.
    pub range: JointRange,
}

pub fn rotation_from_angles(angles: DVec3) -> DQuat {
    DQuat::from_scaled_axis(angles.with_y(0.0)) * DQuat::from_rotation_y(angles.y)
}

pub fn angles_from_rotation(rotation: DQuat) -> DVec3 {
    let DQuat { x, y, z, w } = if rotation.w < 0.0 { -rotation } else { rotation };
    let (upright, lying) = ((y * y + w * w).sqrt(), (x * x + z * z).sqrt());
    if upright < 1e-12 {
        return DVec3::new(x, 0.0, z) * std::f64::consts::PI;
    }
    let per_sine = if lying < 1e-12 { 2.0 } else { 2.0 * lying.atan2(upright) / lying };
    (DVec3::new(x * w + z * y, 0.0, z * w - x * y) * per_sine / upright).with_y(2.0 * y.atan2(w))
}

/// Y is `along`, and Z is as near `towards` as can be.
fn axes(along: DVec3, towards: DVec3) -> DQuat {
    let y = along.normalize_or(DVec3::Y);
    let z = towards.reject_from_normalized(y).try_normalize().unwrap_or_else(|| y.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(y.cross(z), y, z)).normalize()
}

impl JointRule {
    /// Directions are in model space at rest. At zero angles the bone runs along `neutral`, and a bend moves it `towards`.
    fn new(model: &Model, bones: &Bones, node: usize, [bone, neutral, towards]: [Vec3; 3]) -> Self {
        let entry = &model.skeleton.nodes()[node];
        let parent_from_model = inverse_or_identity(
            &entry.parent.map_or(model.basis.model_from_file(), |parent| bones.model_from_nodes[parent]),
        );
        let seen = |direction: Vec3| parent_from_model.transform_vector3(direction.normalize_or(Vec3::Y)).as_dvec3();
        let parent_axes = axes(seen(neutral), seen(towards));
        let at_rest = DQuat::from_rotation_arc(parent_axes * DVec3::Y, seen(bone).normalize_or(DVec3::Y)) * parent_axes;
        let own_axes = entry.rest.rotation.as_dquat().normalize().inverse() * at_rest;
        Self {
            kind: JointKind::Ball,
            range: None,
            stiffness: 1.0,
            parent_axes,
            own_axes,
            slide: seen(bone),
            is_limb_hinge: false,
        }
    }

    /// A ball joint whose angles count from the rest pose. `axis` is what it bends about or slides along, in model space.
    pub fn plain(model: &Model, bones: &Bones, node: usize, axis: Option<Vec3>) -> Self {
        let bone = bones.bone(node).normalize_or(Vec3::Y);
        let Some(axis) = axis.map(|axis| axis.normalize_or(Vec3::X)) else {
            return Self::new(model, bones, node, [bone, bone, if bone.z.abs() > 0.9 { Vec3::NEG_Y } else { Vec3::Z }]);
        };
        let square = bone.reject_from_normalized(axis).try_normalize().unwrap_or_else(|| axis.any_orthonormal_vector());
        Self {
            slide: Self::new(model, bones, node, [axis; 3]).slide,
            ..Self::new(model, bones, node, [square, square, axis.cross(square)])
        }
    }

    /// The joint as `rotation` has it.
    pub fn articulate(&self, rotation: Quat) -> Articulation {
        let rotation = rotation.as_dquat().normalize();
        let (posed, bone) = (rotation * self.own_axes, rotation * self.own_axes * DVec3::Y);
        let before = match (self.kind, self.range) {
            (JointKind::Pin, _) if self.is_limb_hinge => {
                let (upper, usual) = (self.parent_axes * DVec3::Y, self.parent_axes * DVec3::X);
                let (sine, own) = (upper.cross(bone).length() as f32, upper.cross(bone).normalize_or(usual));
                let trust = smoothstep(0.05, 0.3, sine) * smoothstep(0.0, 0.3, own.dot(usual) as f32);
                axes(upper, usual.lerp(own, trust.into()).cross(upper))
            }
            (JointKind::Ball, None) => posed,
            _ => self.parent_axes,
        };
        let (seen, range) = (before.inverse() * bone, self.range.unwrap_or(UNLIMITED));
        let (angles, range) = match self.kind {
            JointKind::Ball => (angles_from_rotation(before.inverse() * posed), range),
            JointKind::Pin => (DVec3::X * seen.z.atan2(seen.y), range.map(|end| DVec3::X * end.x)),
            JointKind::Prismatic | JointKind::Fixed => (DVec3::ZERO, [DVec3::ZERO; 2]),
        };
        let after = (before * rotation_from_angles(angles)).inverse() * rotation;
        Articulation { before, after, angles, range: [range[0].min(angles), range[1].max(angles)] }
    }
}

/// A rule for every node: human ones for a humanoid, and a ball without limits for any other joint.
pub fn default_rules(model: &Model, bones: &Bones, human: Option<&Humanoid>) -> Vec<JointRule> {
    let (skeleton, nodes) = (&model.skeleton, model.skeleton.nodes());
    let kind = |node: usize| if nodes[node].is_joint { JointKind::Ball } else { JointKind::Fixed };
    let mut rules: Vec<JointRule> = (0..nodes.len())
        .map(|node| JointRule { kind: kind(node), ..JointRule::plain(model, bones, node, None) })
        .collect();
    let Some(human) = human else { return rules };
    let places: Vec<Vec3> = bones.places();
    let facing = human.facing(&places);
    let (up, front) = (facing * Vec3::Y, facing * Vec3::Z);
    // Degrees of bend back and forward, then of twist and of side swing to either side.
    let rule = |node: usize, directions: [Vec3; 3], [back, forward, twist, side]: [f64; 4], stiffness: f64| JointRule {
        range: Some(
            [DVec3::new(-back, -twist, -side), DVec3::new(forward, twist, side)].map(|end| end.map(f64::to_radians)),
        ),
        stiffness,
        ..JointRule::new(model, bones, node, directions)
    };

    let carrier = human.carrier(skeleton, &places);
    for joint in
        [human.hips()].into_iter().chain(skeleton.ancestors(human.hips())).take_while(|&joint| joint != carrier)
    {
        rules[joint].kind = JointKind::Fixed;
    }
    let is_spine = |joint: &usize| {
        human.arms.iter().any(|arm| skeleton.is_within(arm.chain[0], *joint))
            || places[*joint].dot(up) < human.shoulder_center(&places).dot(up) - 0.05 * bones.size
    };
    let (spine, neck): (Vec<usize>, Vec<usize>) = human.trunk[1..].iter().copied().partition(is_spine);
    for (joints, whole, stiffness) in [(spine, [35.0, 80.0, 50.0, 40.0], 4.0), (neck, [60.0, 55.0, 80.0, 40.0], 1.0)] {
        for &joint in &joints {
            rules[joint] = rule(joint, [up, up, front], whole.map(|degrees| degrees / joints.len() as f64), stiffness);
        }
    }
    for (index, limb) in human.arms.iter().chain(&human.legs).enumerate() {
        let ([top, middle, end], is_arm, side) = (limb.chain, index < 2, if index % 2 == 0 { 1.0 } else { -1.0 });
        let (upper, lower, tip) = (places[middle] - places[top], places[end] - places[middle], bones.bone(end));
        // A bone that is split for twist moves as one.
        for piece in skeleton.ancestors(end).take_while(|&above| above != top) {
            rules[piece].kind = JointKind::Fixed;
        }
        let tip = if tip == Vec3::ZERO { if is_arm { lower } else { front } } else { tip };
        let [top_rule, end_rule] = match is_arm {
            true => [
                rule(top, [upper, facing * Vec3::new(0.8 * side, -0.35, 0.5), up], [100.0, 115.0, 110.0, 105.0], 1.0),
                rule(end, [tip, tip, -up], [70.0, 75.0, 100.0, 50.0], 1.0),
            ],
            false => [
                rule(top, [upper, facing * Vec3::new(0.2 * side, -0.7, 0.7), up], [75.0, 80.0, 45.0, 42.0], 1.0),
                rule(end, [tip, tip, up], [50.0, 35.0, 25.0, 30.0], 1.0),
            ],
        };
        let hinge = rule(middle, [lower, upper, if is_arm { front } else { -front }], [0.0, 150.0, 0.0, 0.0], 0.5);
        (rules[top], rules[middle], rules[end]) =
            (top_rule, JointRule { kind: JointKind::Pin, is_limb_hinge: true, ..hinge }, end_rule);
        if let Some(clavicle) = limb.clavicle {
            let bone = places[top] - places[clavicle];
            rules[clavicle] = rule(clavicle, [bone, bone, up], [10.0, 30.0, 5.0, 20.0], 5.0);
        }
        if let Some(toe) = limb.toe {
            rules[toe] =
                JointRule { kind: JointKind::Pin, ..rule(toe, [front, front, up], [30.0, 60.0, 0.0, 0.0], 3.0) };
        }
        for &finger in limb.fingers.iter().flatten() {
            let bone = bones.bone(finger);
            rules[finger] = rule(finger, [bone, bone, -up], [10.0, 80.0, 0.0, 10.0], 5.0);
        }
    }
    rules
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
