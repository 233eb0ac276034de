//! A humanoid's parts, and the moves that a rigger keys to test them. The angles are within a healthy adult's range.

use super::anatomy::{AnatomicalJoint, Angles, BodyPart, MoveRecipe, abduction, flexion, rotation};
use crate::character::anim::{Humanoid, Limb};
use crate::character::rigging::bones::Bones;
use crate::character::rigging::joint_limits::spine_and_neck;
use crate::model::Model;
use glam::Vec3;

/// A limb that rests with a larger bend than this sine shows the plane of its hinge.
const MIN_REST_BEND_SINE: f32 = 0.26;
/// In a fist, each joint of a finger takes this share of the angle, from the knuckle outwards.
const FINGER_SHARES: [f32; 3] = [1.0, 1.15, 0.75];

pub fn recipes() -> Vec<MoveRecipe> {
    let both = |name, parts: &[(&str, Angles)]| MoveRecipe::built_in(name, false, parts);
    let each = |name, parts: &[(&str, Angles)]| MoveRecipe::built_in(name, true, parts);
    let across = Angles { flexion: 72.0, abduction: -40.0, rotation: 0.0 };
    vec![
        both("arms_overhead", &[("clavicle", abduction(25.0)), ("shoulder", abduction(155.0))]),
        both("arms_down", &[("clavicle", abduction(-8.0)), ("shoulder", abduction(14.0))]),
        each("arm_across_chest", &[("clavicle", flexion(20.0)), ("shoulder", across)]),
        each("shoulder_rotation", &[("shoulder", rotation(-70.0))]),
        each("elbow_flexion", &[("elbow", flexion(125.0))]),
        // From a palm that faces down, the forearm can turn through half a circle.
        each("wrist_rotation", &[("wrist", rotation(-120.0))]),
        each("wrist_flexion", &[("wrist", flexion(60.0))]),
        each("wrist_extension", &[("wrist", flexion(-50.0))]),
        each("fist", &[("fingers", flexion(72.0)), ("thumb", flexion(25.0))]),
        each("hip_flexion", &[("hip", flexion(90.0))]),
        each("leg_to_side", &[("hip", abduction(45.0))]),
        each("hip_rotation", &[("hip", rotation(-40.0))]),
        each("knee_flexion", &[("knee", flexion(125.0))]),
        // The leg is lifted, so that the toes stay above the floor.
        each("ankle_extension", &[("ankle", flexion(-35.0)), ("hip", flexion(25.0))]),
        both(
            "squat",
            &[
                ("knee", flexion(115.0)),
                ("hip", Angles { flexion: 88.0, abduction: 12.0, rotation: 0.0 }),
                ("ankle", flexion(27.0)),
                ("spine", flexion(30.0)),
            ],
        ),
        both("spine_flexion", &[("spine", flexion(60.0))]),
        both("spine_extension", &[("spine", flexion(-25.0))]),
        each("spine_side_bend", &[("spine", abduction(30.0))]),
        each("spine_rotation", &[("spine", rotation(45.0))]),
        both("neck_flexion", &[("neck", flexion(45.0))]),
        both("neck_extension", &[("neck", flexion(-45.0))]),
        each("neck_side_bend", &[("neck", abduction(35.0))]),
        each("neck_rotation", &[("neck", rotation(70.0))]),
    ]
}

pub fn parts(model: &Model, bones: &Bones, human: &Humanoid) -> Vec<BodyPart> {
    let places = bones.places();
    let [left, up, front] = Vec3::AXES.map(|axis| human.facing(&places) * axis);
    let (spine, neck) = spine_and_neck(model, bones, human);
    let mut parts = Vec::new();
    for (name, nodes) in [("spine", spine), ("neck", neck)] {
        let share = (nodes.len() as f32).recip();
        let joint = |&node: &usize| AnatomicalJoint { share, ..AnatomicalJoint::new(node, up, [front, left], None) };
        parts.push(BodyPart {
            name,
            side: None,
            joints: nodes.iter().map(joint).collect(),
            test_degrees: [35.0, 45.0],
        });
    }
    for (side, outward) in [left, -left].into_iter().enumerate() {
        let mut half = HalfBody { bones, places: &places, side, outward, up, front, parts: &mut parts };
        half.add_arm(&human.arms[side]);
        half.add_leg(&human.legs[side]);
    }
    parts
}

/// One side of the body, while its parts are listed.
struct HalfBody<'a> {
    bones: &'a Bones,
    places: &'a [Vec3],
    side: usize,
    outward: Vec3,
    up: Vec3,
    front: Vec3,
    parts: &'a mut Vec<BodyPart>,
}

impl HalfBody<'_> {
    fn add_arm(&mut self, arm: &Limb) {
        let [shoulder, elbow, wrist] = arm.chain;
        let clavicle = arm.clavicle.map(|node| self.joint(node, self.between(node, shoulder), [self.front, self.up]));
        self.add("clavicle", clavicle, [20.0, 0.0]);
        self.add("shoulder", [self.ball(shoulder, elbow)], [90.0, -70.0]);
        self.add("elbow", [self.hinge(arm, self.front)], [125.0, -80.0]);

        let hand = self.bones.bone(wrist).normalize_or(self.between(elbow, wrist));
        let (palm, thumb_side) = self.palm_and_thumb_side(arm, self.between(elbow, wrist));
        self.add("wrist", [self.joint(wrist, hand, [palm, thumb_side])], [60.0, -120.0]);
        let bone = |node: usize| self.bones.bone(node).normalize_or(hand);
        let across_palm = (palm - thumb_side).normalize_or(palm);
        let thumb: Vec<_> =
            arm.fingers[0].iter().map(|&node| self.joint(node, bone(node), [across_palm, palm])).collect();
        let fingers = arm.fingers[1..].iter().flat_map(|finger| finger.iter().zip(FINGER_SHARES));
        let fingers: Vec<_> = fingers
            .map(|(&node, share)| AnatomicalJoint { share, ..self.joint(node, bone(node), [palm, thumb_side]) })
            .collect();
        self.add("thumb", thumb, [45.0, 0.0]);
        self.add("fingers", fingers, [80.0, 0.0]);
    }

    fn add_leg(&mut self, leg: &Limb) {
        let [hip, knee, ankle] = leg.chain;
        self.add("hip", [self.ball(hip, knee)], [90.0, -40.0]);
        self.add("knee", [self.hinge(leg, -self.front)], [125.0, 20.0]);
        self.add("ankle", [self.joint(ankle, self.front, [self.up, self.outward])], [-35.0, 25.0]);
        self.add("toes", leg.toe.map(|toe| self.joint(toe, self.front, [-self.up, self.outward])), [-45.0, 0.0]);
    }

    /// The directions out of the palm, and from the little finger to the thumb. Without two fingers to tell by, the
    /// palm faces down or towards the thigh.
    fn palm_and_thumb_side(&self, arm: &Limb, forearm: Vec3) -> (Vec3, Vec3) {
        let handedness = if self.side == 0 { 1.0 } else { -1.0 };
        let knuckles: Vec<usize> = arm.fingers[1..].iter().filter_map(|finger| finger.first().copied()).collect();
        let usual = (-self.up - self.outward).reject_from_normalized(forearm).normalize_or(-self.up);
        let palm = match knuckles[..] {
            [index, .., little] => (forearm.cross(self.between(little, index)) * handedness).normalize_or(usual),
            _ => usual,
        };
        (palm, palm.cross(forearm) * handedness)
    }

    fn ball(&self, node: usize, child: usize) -> AnatomicalJoint {
        let joint = self.joint(node, self.between(node, child), [self.front, self.outward]);
        AnatomicalJoint { neutral: Some(-self.up), ..joint }
    }

    /// An elbow or a knee. It bends on in the plane that it rests in, if that is roughly `towards` the usual side.
    fn hinge(&self, limb: &Limb, towards: Vec3) -> AnatomicalJoint {
        let [top, middle, end] = limb.chain;
        let upper = self.between(top, middle);
        let lower = self.between(middle, end);
        let bend = lower.reject_from_normalized(upper);
        let forward =
            if bend.length() > MIN_REST_BEND_SINE && bend.dot(towards) > 0.0 { bend.normalize() } else { towards };
        AnatomicalJoint { neutral: Some(upper), ..self.joint(middle, lower, [forward, upper.cross(forward)]) }
    }

    fn joint(&self, node: usize, bone: Vec3, directions: [Vec3; 2]) -> AnatomicalJoint {
        AnatomicalJoint::new(node, bone, directions, Some(self.side))
    }

    fn between(&self, from: usize, to: usize) -> Vec3 {
        (self.places[to] - self.places[from]).normalize_or(self.outward)
    }

    fn add(&mut self, name: &'static str, joints: impl IntoIterator<Item = AnatomicalJoint>, test_degrees: [f32; 2]) {
        self.parts.push(BodyPart { name, side: Some(self.side), joints: Vec::from_iter(joints), test_degrees });
    }
}
