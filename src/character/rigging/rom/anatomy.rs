//! Parts of a body, and their moves in anatomical terms. Directions are unit vectors in model space, at rest.

use crate::base::math::arc;
use glam::{Quat, Vec3};

/// The endings of a left and a right part's names, and of a move that is made on each side.
pub const SIDE_SUFFIXES: [&str; 2] = ["_l", "_r"];
/// A bone cannot swing towards a direction that it nearly has already. The sine between the two must be above this.
const MIN_SWING_SINE: f32 = 0.3;

/// These are in degrees. A negative angle is extension, adduction or outward rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Angles {
    pub flexion: f32,
    /// For a part in the middle of the body, this bends it to the left.
    pub abduction: f32,
    /// This turns a limb inwards about its bone, and a part in the middle to the left.
    pub rotation: f32,
}

pub const fn flexion(flexion: f32) -> Angles {
    Angles { flexion, abduction: 0.0, rotation: 0.0 }
}

pub const fn abduction(abduction: f32) -> Angles {
    Angles { flexion: 0.0, abduction, rotation: 0.0 }
}

pub const fn rotation(rotation: f32) -> Angles {
    Angles { flexion: 0.0, abduction: 0.0, rotation }
}

impl Angles {
    /// The size of the swing or of the rotation, whichever is larger.
    pub fn size(self) -> f32 {
        self.flexion.hypot(self.abduction).max(self.rotation.abs())
    }

    pub fn mirrored(self) -> Self {
        Self { abduction: -self.abduction, rotation: -self.rotation, ..self }
    }
}

/// A move by the names of its parts, which fits any version of a rig.
#[derive(Clone, Debug)]
pub struct MoveRecipe {
    pub name: String,
    /// If true, the move is made on the left and then on the right. Otherwise both sides move together.
    pub is_one_sided: bool,
    /// Whether it is one of ours, as it was suggested.
    pub is_built_in: bool,
    /// Each name is a body part's or a joint's.
    pub parts: Vec<(String, Angles)>,
}

impl MoveRecipe {
    pub fn built_in(name: impl Into<String>, is_one_sided: bool, parts: &[(&str, Angles)]) -> Self {
        let parts = parts.iter().map(|&(part, angles)| (part.to_owned(), angles)).collect();
        Self { name: name.into(), is_one_sided, is_built_in: true, parts }
    }
}

/// One joint, or a chain of joints that share a move.
#[derive(Clone, Debug)]
pub struct BodyPart {
    pub name: &'static str,
    /// This is 0 for the left, 1 for the right, and `None` in the middle.
    pub side: Option<usize>,
    pub joints: Vec<AnatomicalJoint>,
    /// The flexion and the rotation with which one of its joints is tested alone. A part that cannot rotate has 0.
    pub test_degrees: [f32; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct AnatomicalJoint {
    pub node: usize,
    pub bone: Vec3,
    /// The bone's direction at zero angles, in a body that stands with its arms down. If `None`, angles start at rest.
    pub neutral: Option<Vec3>,
    /// The directions in which flexion and abduction move the bone.
    pub forward: Vec3,
    pub outward: Vec3,
    /// This is -1 on the right side, where a rotation runs the other way round the bone.
    pub handedness: f32,
    /// The joint's share of its part's angles.
    pub share: f32,
}

impl AnatomicalJoint {
    pub fn new(node: usize, bone: Vec3, [forward, outward]: [Vec3; 2], side: Option<usize>) -> Self {
        let handedness = if side == Some(1) { -1.0 } else { 1.0 };
        Self { node, bone: bone.normalize_or(Vec3::Y), neutral: None, forward, outward, handedness, share: 1.0 }
    }

    pub fn flexion_axis(&self) -> Vec3 {
        self.axis_towards(self.forward)
    }

    fn axis_towards(&self, direction: Vec3) -> Vec3 {
        let from = self.neutral.unwrap_or(self.bone);
        let axes = [direction, Vec3::NEG_X, Vec3::Z].map(|towards| from.cross(towards));
        axes.into_iter().find(|axis| axis.length() > MIN_SWING_SINE).unwrap_or(Vec3::Z).normalize()
    }

    /// The turn in model space. A clavicle may have `carried` the bone a part of the way already.
    pub fn turn(&self, angles: Angles, carried: Quat) -> Quat {
        let degrees = self.flexion_axis() * angles.flexion + self.axis_towards(self.outward) * angles.abduction;
        let mut swing = Quat::from_scaled_axis(degrees * self.share.to_radians());
        if let Some(neutral) = self.neutral
            && degrees != Vec3::ZERO
        {
            swing = arc(self.bone, carried.inverse() * swing * neutral);
        }
        swing * Quat::from_axis_angle(self.bone, self.handedness * self.share * angles.rotation.to_radians())
    }
}
