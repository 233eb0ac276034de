//! The mannequin's skeleton. Positions are of the left side, in metres in model space.
//!
//! In the rest pose, every joint's axes are the world's.

use crate::base::math::Transform;
use crate::model::{Node, Skeleton};
use glam::Vec3;

pub const JOINTS: usize = 22;
pub const PELVIS: usize = 0;
pub const SPINE: [usize; 3] = [1, 2, 3];
pub const NECK: usize = 4;
pub const HEAD: usize = 5;
/// The left arm's joints, then the right's: clavicle, upper arm, lower arm, hand.
pub const ARMS: [[usize; 4]; 2] = [[6, 7, 8, 9], [10, 11, 12, 13]];
/// The left leg's joints, then the right's: thigh, calf, foot, ball.
pub const LEGS: [[usize; 4]; 2] = [[14, 15, 16, 17], [18, 19, 20, 21]];
/// The sign of X on the left and right.
pub const SIDES: [f32; 2] = [1.0, -1.0];

/// The left arm's direction at rest, which is 45 degrees down.
pub const ARM_DIRECTION: Vec3 = Vec3::new(std::f32::consts::FRAC_1_SQRT_2, -std::f32::consts::FRAC_1_SQRT_2, 0.0);
pub const SHOULDER: Vec3 = Vec3::new(0.178, 1.435, -0.015);
pub const UPPER_ARM_LENGTH: f32 = 0.295;
pub const LOWER_ARM_LENGTH: f32 = 0.255;
pub const HIP: Vec3 = Vec3::new(0.09, 0.93, 0.0);
pub const KNEE: Vec3 = Vec3::new(0.104, 0.505, 0.0);
pub const ANKLE: Vec3 = Vec3::new(0.118, 0.08, -0.02);
pub const BALL: Vec3 = Vec3::new(0.122, 0.024, 0.115);
/// The point where the heel meets the floor.
pub const HEEL: Vec3 = Vec3::new(0.118, 0.0, -0.06);

/// Returns each joint's name, parent and position in model space.
fn joints() -> Vec<(String, Option<usize>, Vec3)> {
    // Each row is a name, and the joint's Y and Z.
    let trunk = [
        ("pelvis", 0.97, 0.0),
        ("spine_01", 1.06, -0.01),
        ("spine_02", 1.18, -0.015),
        ("spine_03", 1.31, -0.02),
        ("neck_01", 1.5, -0.025),
        ("head", 1.605, -0.005),
    ];
    let mut joints: Vec<_> = trunk
        .iter()
        .enumerate()
        .map(|(index, &(name, y, z))| (name.to_owned(), index.checked_sub(1), Vec3::new(0.0, y, z)))
        .collect();
    let elbow = SHOULDER + ARM_DIRECTION * UPPER_ARM_LENGTH;
    let arm = [
        ("clavicle", Vec3::new(0.025, 1.445, 0.0)),
        ("upperarm", SHOULDER),
        ("lowerarm", elbow),
        ("hand", elbow + ARM_DIRECTION * LOWER_ARM_LENGTH),
    ];
    let leg = [("thigh", HIP), ("calf", KNEE), ("foot", ANKLE), ("ball", BALL)];
    for (limb, root) in [(arm, SPINE[2]), (leg, PELVIS)] {
        for (suffix, sign) in ["l", "r"].into_iter().zip(SIDES) {
            for (step, (name, position)) in limb.into_iter().enumerate() {
                let parent = if step == 0 { root } else { joints.len() - 1 };
                joints.push((format!("{name}_{suffix}"), Some(parent), on_side(position, sign)));
            }
        }
    }
    joints
}

/// Mirrors a point on the left to the side whose X has `sign`.
pub fn on_side(left: Vec3, sign: f32) -> Vec3 {
    left.with_x(left.x * sign)
}

pub fn skeleton() -> Skeleton {
    let joints = joints();
    let node = |(name, parent, position): &(String, Option<usize>, Vec3)| {
        Node::joint(
            name,
            *parent,
            Transform::from_translation(*position - parent.map_or(Vec3::ZERO, |parent| joints[parent].2)),
        )
    };
    Skeleton::from_ordered(joints.iter().map(node).collect())
}
