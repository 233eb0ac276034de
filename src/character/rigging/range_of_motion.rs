//! A generated clip that bends and then twists each main joint in turn, so that a rig with no animation can be tested.

use super::Bones;
use crate::base::math::{inverse_or_identity, smoothstep};
use crate::character::anim::Humanoid;
use crate::model::{Channel, Clip, Curve, Model, Track};
use glam::{Quat, Vec3};
use std::sync::Arc;

/// For each of a joint's two moves: there, a short hold, and back.
const MOVE_SECONDS: f64 = 1.0;
const KEYS_A_MOVE: usize = 48;
/// A rig that is not a humanoid is tested at this many joints, those with the most skin.
const MOST_JOINTS: usize = 12;

#[derive(Clone, Debug)]
pub struct RangeOfMotion {
    /// Starts at 0 seconds.
    pub clip: Arc<Clip>,
    pub stages: Vec<JointTest>,
}

/// One joint's turn. Directions are in model space.
#[derive(Clone, Debug)]
pub struct JointTest {
    pub joint: usize,
    /// From the joint to a camera that sees the bend well.
    pub to_camera: Vec3,
    hinge: Vec3,
    bone: Vec3,
    /// Degrees of bend and of twist.
    angles: [f32; 2],
}

impl RangeOfMotion {
    /// Tests `joints`, or with none given the main ones. `None` if there is nothing to test.
    pub fn new(model: &Model, joints: &[usize]) -> Option<Self> {
        let bones = Bones::new(model);
        let places: Vec<Vec3> = bones.places();
        let human = Humanoid::recognise(&model.skeleton);
        let facing = human.as_ref().map_or(Quat::IDENTITY, |human| human.facing(&places));
        // Each joint with the way that its bone swings, in the body's axes, and its angles.
        let mut usual: Vec<(usize, Vec3, [f32; 2])> = Vec::new();
        if let Some(human) = &human {
            let arm = [(Vec3::Z, [80.0, 80.0]), (Vec3::Z, [125.0, 90.0]), (Vec3::NEG_Y, [60.0, 120.0])];
            let leg = [(Vec3::Z, [95.0, 50.0]), (Vec3::NEG_Z, [125.0, 30.0]), (Vec3::Y, [30.0, 35.0])];
            for (limb, moves) in
                human.arms.iter().map(|limb| (limb, arm)).chain(human.legs.iter().map(|limb| (limb, leg)))
            {
                usual.extend(
                    limb.chain.into_iter().zip(moves).map(|(joint, (towards, angles))| (joint, towards, angles)),
                );
            }
            usual.extend(
                human
                    .trunk
                    .get(1..)
                    .and_then(|above| above.get(above.len() / 4))
                    .map(|&waist| (waist, Vec3::Z, [45.0, 50.0])),
            );
            usual.extend(human.trunk.last().filter(|_| human.has_head).map(|&head| (head, Vec3::Z, [35.0, 70.0])));
        }
        let joints = match joints {
            [] if human.is_some() => usual.iter().map(|entry| entry.0).collect(),
            [] => fleshiest_joints(model),
            given => given.to_vec(),
        };
        let stage = |joint: usize| {
            let (towards, angles) = usual
                .iter()
                .find(|entry| entry.0 == joint)
                .map_or((Vec3::Y, [90.0, 120.0]), |entry| (entry.1, entry.2));
            let bone = bones.bone(joint).normalize_or(Vec3::Y);
            let hinge = [towards, Vec3::NEG_X, Vec3::Z]
                .into_iter()
                .map(|towards| bone.cross(facing * towards))
                .find(|hinge| hinge.length() > 0.3)
                .unwrap_or(Vec3::Z)
                .normalize();
            // Partly along the hinge, from above or from the joint's own side of the body.
            let outward = facing * Vec3::new((facing.inverse() * places[joint]).x.signum(), 1.5, 0.5);
            let to_camera = hinge * hinge.dot(outward).signum() * 0.8
                + facing * Vec3::new(0.0, 0.1, 0.65)
                + outward.with_y(0.0) * 0.15;
            JointTest { joint, to_camera: to_camera.normalize_or(Vec3::Z), hinge, bone, angles }
        };
        let mut stages: Vec<JointTest> = Vec::new();
        for joint in joints {
            stages.extend(stages.iter().all(|stage| stage.joint != joint).then(|| stage(joint)));
        }
        let channels = stages.iter().enumerate().map(|(index, stage)| stage.channel(model, &bones, index)).collect();
        (!stages.is_empty()).then(|| Self { clip: Arc::new(Clip::new("range of motion", channels)), stages })
    }

    /// The stage at some seconds into the clip, and whether it is twisting by then.
    pub fn stage_at(&self, seconds: f64) -> (&JointTest, bool) {
        let moves = ((seconds / MOVE_SECONDS) as usize).min(2 * self.stages.len() - 1);
        (&self.stages[moves / 2], moves % 2 == 1)
    }
}

impl JointTest {
    fn channel(&self, model: &Model, bones: &Bones, index: usize) -> Channel {
        let times = (0..=2 * KEYS_A_MOVE)
            .map(|key| (2.0 * index as f64 + key as f64 / KEYS_A_MOVE as f64) * MOVE_SECONDS)
            .collect();
        let joint_from_model = inverse_or_identity(&bones.model_from_nodes[self.joint]).matrix3;
        // An axis of rotation flips under a mirror.
        let axes = [self.hinge, self.bone]
            .map(|axis| (joint_from_model * axis).normalize_or(Vec3::X) * joint_from_model.determinant().signum());
        let turn = |key: usize| {
            let (which, phase) = (key / KEYS_A_MOVE % 2, (key % KEYS_A_MOVE) as f32 / KEYS_A_MOVE as f32);
            let amount = smoothstep(0.0, 0.42, phase) * smoothstep(1.0, 0.58, phase);
            model.skeleton.nodes()[self.joint].rest.rotation
                * Quat::from_axis_angle(axes[which], self.angles[which].to_radians() * amount)
        };
        Channel { target: self.joint, track: Track::Rotation(Curve::sampled(&times, (0..=2 * KEYS_A_MOVE).map(turn))) }
    }
}

/// In the skeleton's order.
fn fleshiest_joints(model: &Model) -> Vec<usize> {
    let mut flesh = vec![0.0; model.skeleton.nodes().len()];
    for (part, (skin, influences)) in model.parts.iter().filter_map(|part| Some((part, part.skinned()?))) {
        (0..part.mesh.vertices.positions.len())
            .flat_map(|vertex| influences.of(vertex))
            .for_each(|influence| flesh[skin.joints[influence.joint as usize]] += influence.weight);
    }
    let mut joints: Vec<usize> = model
        .skeleton
        .joints()
        .filter(|&joint| flesh[joint] > 0.0 && model.skeleton.ancestors(joint).any(|above| flesh[above] > 0.0))
        .collect();
    joints.sort_by(|&a, &b| f32::total_cmp(&flesh[b], &flesh[a]));
    joints.truncate(MOST_JOINTS);
    joints.sort_unstable();
    joints
}
