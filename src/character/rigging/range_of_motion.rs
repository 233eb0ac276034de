//! Generates a range-of-motion clip, which bends and then twists each main joint in turn. It tests a rig that has no
//! animation of its own.

use super::bones::Bones;
use crate::base::math::{inverse_or_identity, smoothstep};
use crate::character::anim::Humanoid;
use crate::model::{Channel, Clip, Curve, Model, Track};
use glam::{Quat, Vec3};
use std::sync::Arc;

/// Each joint makes two moves, a bend and a twist. A move goes out, holds briefly and comes back in this time.
const MOVE_SECONDS: f64 = 1.0;
const KEYS_PER_MOVE: usize = 48;
/// A move holds its extreme pose between these shares of its time, long enough for the eye to judge it.
const HOLD_START: f32 = 0.42;
const HOLD_END: f32 = 0.58;
/// A rig that is not a humanoid is tested at this many joints, which keeps the clip short.
const MAX_JOINTS: usize = 12;
/// A bone cannot swing towards a direction that it nearly has already. The sine between the two must be above this.
const MIN_SWING_SINE: f32 = 0.3;

/// The camera's direction is the sum of three terms. It looks mostly along the bend's axis, where a bend shows best.
const CAMERA_ALONG_HINGE: f32 = 0.8;
/// It leans to the front and a little above, in the body's axes.
const CAMERA_IN_FRONT: Vec3 = Vec3::new(0.0, 0.1, 0.65);
/// It leans to the joint's own side, so that the trunk does not hide the joint.
const CAMERA_OUTWARD: f32 = 0.15;
/// Of the two ends of the bend's axis, the camera takes the one nearer to this direction, for a joint on the left.
const PREFERRED_SIDE: Vec3 = Vec3::new(1.0, 1.5, 0.5);

/// How one joint is tested.
#[derive(Clone, Copy)]
struct TestMoves {
    /// The direction towards which the bone swings, in the body's axes: X is left, Y is up and Z is front.
    towards: Vec3,
    /// The angles of the bend and of the twist.
    degrees: [f32; 2],
}

const fn moves(towards: Vec3, bend: f32, twist: f32) -> TestMoves {
    TestMoves { towards, degrees: [bend, twist] }
}

/// The shoulder, the elbow and the wrist.
const ARM: [TestMoves; 3] = [moves(Vec3::Z, 80.0, 80.0), moves(Vec3::Z, 125.0, 90.0), moves(Vec3::NEG_Y, 60.0, 120.0)];
/// The hip, the knee and the ankle.
const LEG: [TestMoves; 3] = [moves(Vec3::Z, 95.0, 50.0), moves(Vec3::NEG_Z, 125.0, 30.0), moves(Vec3::Y, 30.0, 35.0)];
const WAIST: TestMoves = moves(Vec3::Z, 45.0, 50.0);
const HEAD: TestMoves = moves(Vec3::Z, 35.0, 70.0);
const ANY_OTHER_JOINT: TestMoves = moves(Vec3::Y, 90.0, 120.0);

#[derive(Clone, Debug)]
pub struct RangeOfMotion {
    /// The clip starts at 0 seconds.
    pub clip: Arc<Clip>,
    /// The joints' tests, in the order in which they play.
    pub stages: Vec<JointTest>,
}

/// One joint's bend and twist. All directions are unit vectors in model space.
#[derive(Clone, Debug)]
pub struct JointTest {
    pub joint: usize,
    /// The direction from the joint to a camera that sees the bend well.
    pub to_camera: Vec3,
    /// The axes of the bend and of the twist.
    axes: [Vec3; 2],
    /// The angles of the bend and of the twist.
    degrees: [f32; 2],
}

impl RangeOfMotion {
    /// Tests `joints`, or the main joints if that list is empty. Gives `None` if there is nothing to test.
    pub fn new(model: &Model, joints: &[usize]) -> Option<Self> {
        let bones = Bones::new(model);
        let human = Humanoid::recognise(&model.skeleton);
        let facing = human.as_ref().map_or(Quat::IDENTITY, |human| human.facing(&bones.places()));
        let known_moves = human.as_ref().map(humanoid_moves).unwrap_or_default();
        let joints = match joints {
            [] if human.is_some() => known_moves.iter().map(|&(joint, _)| joint).collect(),
            [] => joints_with_most_skin(model),
            given => given.to_vec(),
        };
        let mut tests: Vec<JointTest> = Vec::new();
        for joint in joints {
            if tests.iter().all(|test| test.joint != joint) {
                let known = known_moves.iter().find(|(known, _)| *known == joint);
                let moves = known.map_or(ANY_OTHER_JOINT, |&(_, moves)| moves);
                tests.push(JointTest::new(&bones, facing, joint, moves));
            }
        }
        if tests.is_empty() {
            return None;
        }
        let channels = tests.iter().enumerate().map(|(index, test)| test.channel(model, &bones, index)).collect();
        Some(Self { clip: Arc::new(Clip::new("range of motion", channels)), stages: tests })
    }

    /// The test that plays at a time in the clip, and whether it has gone on from the bend to the twist.
    pub fn stage_at(&self, seconds: f64) -> (&JointTest, bool) {
        let finished_moves = ((seconds / MOVE_SECONDS) as usize).min(2 * self.stages.len() - 1);
        (&self.stages[finished_moves / 2], finished_moves % 2 == 1)
    }
}

impl JointTest {
    /// `facing` rotates the body's axes into model space.
    fn new(bones: &Bones, facing: Quat, joint: usize, moves: TestMoves) -> Self {
        let bone = bones.bone(joint).normalize_or(Vec3::Y);
        let hinges = [moves.towards, Vec3::NEG_X, Vec3::Z].map(|towards| bone.cross(facing * towards));
        let hinge = hinges.into_iter().find(|hinge| hinge.length() > MIN_SWING_SINE).unwrap_or(Vec3::Z).normalize();

        let position = Vec3::from(bones.model_from_nodes[joint].translation);
        let side = (facing.inverse() * position).x.signum();
        let outward = facing * PREFERRED_SIDE.with_x(side);
        let to_camera = hinge * hinge.dot(outward).signum() * CAMERA_ALONG_HINGE
            + facing * CAMERA_IN_FRONT
            + outward.with_y(0.0) * CAMERA_OUTWARD;
        Self { joint, to_camera: to_camera.normalize_or(Vec3::Z), axes: [hinge, bone], degrees: moves.degrees }
    }

    /// The joint's rotation keys. `index` is the test's place in the clip.
    fn channel(&self, model: &Model, bones: &Bones, index: usize) -> Channel {
        let keys = 0..=2 * KEYS_PER_MOVE;
        let seconds = |key: usize| (2.0 * index as f64 + key as f64 / KEYS_PER_MOVE as f64) * MOVE_SECONDS;
        let times = keys.clone().map(seconds).collect();
        let joint_from_model = inverse_or_identity(&bones.model_from_nodes[self.joint]).matrix3;
        // An axis of rotation flips under a mirror.
        let handedness = joint_from_model.determinant().signum();
        let axes = self.axes.map(|axis| (joint_from_model * axis).normalize_or(Vec3::X) * handedness);
        let rest = model.skeleton.nodes()[self.joint].rest.rotation;
        let rotation = |key: usize| {
            let which_move = key / KEYS_PER_MOVE % 2;
            let phase = (key % KEYS_PER_MOVE) as f32 / KEYS_PER_MOVE as f32;
            let amount = smoothstep(0.0, HOLD_START, phase) * smoothstep(1.0, HOLD_END, phase);
            rest * Quat::from_axis_angle(axes[which_move], self.degrees[which_move].to_radians() * amount)
        };
        Channel { target: self.joint, track: Track::Rotation(Curve::sampled(&times, keys.map(rotation))) }
    }
}

/// A humanoid's main joints, each with its moves.
fn humanoid_moves(human: &Humanoid) -> Vec<(usize, TestMoves)> {
    let mut moves = Vec::new();
    for arm in &human.arms {
        moves.extend(arm.chain.into_iter().zip(ARM));
    }
    for leg in &human.legs {
        moves.extend(leg.chain.into_iter().zip(LEG));
    }
    // The waist is a quarter of the way up the joints above the hips.
    let above_hips = &human.trunk[1..];
    if let Some(&waist) = above_hips.get(above_hips.len() / 4) {
        moves.push((waist, WAIST));
    }
    if let Some(head) = human.head() {
        moves.push((head, HEAD));
    }
    moves
}

/// The joints that have the largest sums of weights, in the skeleton's order. A joint with no skinned joint above it is
/// left out, because it only moves the skin rigidly.
fn joints_with_most_skin(model: &Model) -> Vec<usize> {
    let skeleton = &model.skeleton;
    let mut weight_sums = vec![0.0_f32; skeleton.nodes().len()];
    for part in &model.parts {
        let Some((skin, influences)) = part.skinned() else { continue };
        for influence in (0..part.mesh.vertices.positions.len()).flat_map(|vertex| influences.of(vertex)) {
            weight_sums[skeleton.principal(skin.joints[influence.joint as usize])] += influence.weight;
        }
    }
    let has_skin = |joint: usize| weight_sums[joint] > 0.0;
    let mut joints: Vec<usize> =
        skeleton.joints().filter(|&joint| has_skin(joint) && skeleton.ancestors(joint).any(has_skin)).collect();
    joints.sort_by(|&a, &b| weight_sums[b].total_cmp(&weight_sums[a]));
    joints.truncate(MAX_JOINTS);
    joints.sort_unstable();
    joints
}
