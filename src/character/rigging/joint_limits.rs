//! The default rule for each joint: a person's range of motion for a humanoid, and no limits for any other rig.

use super::articulation::{JointKind, JointRule, RestDirections};
use super::bones::Bones;
use crate::character::anim::{Humanoid, Limb};
use crate::model::Model;
use glam::{DVec3, Quat, Vec3};

/// How far a joint may rotate from its neutral direction.
#[derive(Clone, Copy)]
struct HumanLimits {
    /// The degrees of bend back, of bend forward, of twist to either side, and of swing to either side.
    degrees: [f64; 4],
    /// See `JointRule::stiffness`.
    stiffness: f64,
}

/// The spine's and the neck's angles are totals, which are divided evenly among their joints.
const SPINE: HumanLimits = HumanLimits { degrees: [35.0, 80.0, 50.0, 40.0], stiffness: 4.0 };
const NECK: HumanLimits = HumanLimits { degrees: [60.0, 55.0, 80.0, 40.0], stiffness: 1.0 };
const CLAVICLE: HumanLimits = HumanLimits { degrees: [10.0, 30.0, 5.0, 20.0], stiffness: 5.0 };
const SHOULDER: HumanLimits = HumanLimits { degrees: [100.0, 115.0, 110.0, 105.0], stiffness: 1.0 };
const ELBOW_OR_KNEE: HumanLimits = HumanLimits { degrees: [0.0, 150.0, 0.0, 0.0], stiffness: 0.5 };
const WRIST: HumanLimits = HumanLimits { degrees: [70.0, 75.0, 100.0, 50.0], stiffness: 1.0 };
const FINGER: HumanLimits = HumanLimits { degrees: [10.0, 80.0, 0.0, 10.0], stiffness: 5.0 };
const HIP: HumanLimits = HumanLimits { degrees: [75.0, 80.0, 45.0, 42.0], stiffness: 1.0 };
const ANKLE: HumanLimits = HumanLimits { degrees: [50.0, 35.0, 25.0, 30.0], stiffness: 1.0 };
const TOE: HumanLimits = HumanLimits { degrees: [30.0, 60.0, 0.0, 0.0], stiffness: 3.0 };

/// The left upper arm and the left thigh point this way in the middle of their ranges. X is left, Y up and Z front.
const NEUTRAL_UPPER_ARM: Vec3 = Vec3::new(0.8, -0.35, 0.5);
const NEUTRAL_THIGH: Vec3 = Vec3::new(0.2, -0.7, 0.7);
/// These mirror a direction from the left side to the left and to the right.
const SIDES: [Vec3; 2] = [Vec3::ONE, Vec3::new(-1.0, 1.0, 1.0)];
/// The neck may start this far below the shoulder joints, as a share of the model's size.
const NECK_MARGIN: f32 = 0.05;

/// Gives a rule for every node. Joints that are not part of a humanoid are ball joints without limits.
pub fn default_rules(model: &Model, bones: &Bones, human: Option<&Humanoid>) -> Vec<JointRule> {
    let mut rules = Vec::new();
    for (index, node) in model.skeleton.nodes().iter().enumerate() {
        let mut rule = JointRule::plain(model, bones, index, None);
        if !node.is_joint {
            rule.kind = JointKind::Fixed;
        }
        rules.push(rule);
    }
    let Some(human) = human else { return rules };

    let positions = bones.places();
    let facing = human.facing(&positions);
    let mut body = HumanRules { model, bones, positions, facing, up: facing * Vec3::Y, front: facing * Vec3::Z, rules };
    body.limit_trunk(human);
    for (arm, side) in human.arms.iter().zip(SIDES) {
        body.limit_arm(arm, side);
    }
    for (leg, side) in human.legs.iter().zip(SIDES) {
        body.limit_leg(leg, side);
    }
    body.rules
}

/// Splits the trunk above the hips into the joints of the spine, and those of the neck and the head.
pub fn spine_and_neck(model: &Model, bones: &Bones, human: &Humanoid) -> (Vec<usize>, Vec<usize>) {
    let positions = bones.places();
    let up = human.facing(&positions) * Vec3::Y;
    let neck_height = human.shoulder_center(&positions).dot(up) - NECK_MARGIN * bones.size;
    let is_spine = |&joint: &usize| {
        let carries_arm = human.arms.iter().any(|arm| model.skeleton.is_within(arm.chain[0], joint));
        carries_arm || positions[joint].dot(up) < neck_height
    };
    human.trunk[1..].iter().copied().partition(is_spine)
}

/// The rules of a humanoid while they are being set. Positions and directions are in model space, at rest.
struct HumanRules<'a> {
    model: &'a Model,
    bones: &'a Bones,
    positions: Vec<Vec3>,
    facing: Quat,
    up: Vec3,
    front: Vec3,
    rules: Vec<JointRule>,
}

impl HumanRules<'_> {
    /// Makes a node a ball joint with limits. The directions are those of `RestDirections`, in its order.
    fn limit(&mut self, node: usize, [bone, neutral, towards]: [Vec3; 3], limits: HumanLimits) {
        let [back, forward, twist, swing] = limits.degrees.map(f64::to_radians);
        let mut rule = JointRule::new(self.model, self.bones, node, RestDirections { bone, neutral, towards });
        rule.range = Some([DVec3::new(-back, -twist, -swing), DVec3::new(forward, twist, swing)]);
        rule.stiffness = limits.stiffness;
        self.rules[node] = rule;
    }

    fn limit_trunk(&mut self, human: &Humanoid) {
        let skeleton = &self.model.skeleton;
        // The hips move rigidly with the joint that carries the body.
        let carrier = human.carrier(skeleton, &self.positions);
        let upwards = [human.hips()].into_iter().chain(skeleton.ancestors(human.hips()));
        for joint in upwards.take_while(|&joint| joint != carrier) {
            self.rules[joint].kind = JointKind::Fixed;
        }

        let (spine, neck) = spine_and_neck(self.model, self.bones, human);
        for (joints, total) in [(spine, SPINE), (neck, NECK)] {
            let degrees = total.degrees.map(|degrees| degrees / joints.len() as f64);
            for joint in joints {
                self.limit(joint, [self.up, self.up, self.front], HumanLimits { degrees, ..total });
            }
        }
    }

    fn limit_arm(&mut self, arm: &Limb, side: Vec3) {
        let [shoulder, elbow, wrist] = arm.chain;
        self.limit_hinge(arm, self.front);
        let neutral = self.facing * (NEUTRAL_UPPER_ARM * side);
        self.limit(shoulder, [self.between(shoulder, elbow), neutral, self.up], SHOULDER);
        let hand = self.bone_or(wrist, self.between(elbow, wrist));
        self.limit(wrist, [hand, hand, -self.up], WRIST);
        if let Some(clavicle) = arm.clavicle {
            let bone = self.between(clavicle, shoulder);
            self.limit(clavicle, [bone, bone, self.up], CLAVICLE);
        }
        for &finger in arm.fingers.iter().flatten() {
            let bone = self.bones.bone(finger);
            self.limit(finger, [bone, bone, -self.up], FINGER);
        }
    }

    fn limit_leg(&mut self, leg: &Limb, side: Vec3) {
        let [hip, knee, ankle] = leg.chain;
        self.limit_hinge(leg, -self.front);
        let neutral = self.facing * (NEUTRAL_THIGH * side);
        self.limit(hip, [self.between(hip, knee), neutral, self.up], HIP);
        let foot = self.bone_or(ankle, self.front);
        self.limit(ankle, [foot, foot, self.up], ANKLE);
        if let Some(toe) = leg.toe {
            self.limit(toe, [self.front, self.front, self.up], TOE);
            self.rules[toe].kind = JointKind::Pin;
        }
    }

    /// Makes the elbow or the knee a hinge, which bends the lower bone `towards` a direction.
    fn limit_hinge(&mut self, limb: &Limb, towards: Vec3) {
        let [top, middle, end] = limb.chain;
        // A bone that is split into twist joints moves as one piece.
        for piece in self.model.skeleton.ancestors(end).take_while(|&above| above != top) {
            self.rules[piece].kind = JointKind::Fixed;
        }
        self.limit(middle, [self.between(middle, end), self.between(top, middle), towards], ELBOW_OR_KNEE);
        self.rules[middle].kind = JointKind::Pin;
        self.rules[middle].is_limb_hinge = true;
    }

    fn between(&self, from: usize, to: usize) -> Vec3 {
        self.positions[to] - self.positions[from]
    }

    fn bone_or(&self, joint: usize, fallback: Vec3) -> Vec3 {
        let bone = self.bones.bone(joint);
        if bone == Vec3::ZERO { fallback } else { bone }
    }
}
