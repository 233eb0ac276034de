//! A pose of the mannequin in an animator's controls. Angles are in degrees, and positions are in metres in the world.

use super::joints::{ANKLE, BALL, HEEL};
use crate::character::anim::{Ease, Keyed, Keys};
use glam::{Quat, Vec3};

/// In metres per second squared.
pub const GRAVITY: f32 = 9.81;

#[derive(Clone, Copy, Default)]
pub struct Stance {
    pub pelvis: Vec3,
    /// How far the pelvis leans forward.
    pub pitch: f32,
    /// How far the pelvis turns to the left.
    pub yaw: f32,
    /// How far the right hip drops.
    pub roll: f32,
    /// How far the whole spine bends forward.
    pub bend: f32,
    /// How far the whole spine twists to the left.
    pub twist: f32,
    /// How far the chin drops.
    pub nod: f32,
    pub arms: [ArmControls; 2],
    pub feet: [FootControls; 2],
}

#[derive(Clone, Copy, Default)]
pub struct ArmControls {
    /// How far the arm swings forward from hanging straight down.
    pub swing: f32,
    /// How far the arm is raised sideways, away from the body.
    pub out: f32,
    pub elbow: f32,
}

#[derive(Clone, Copy, Default)]
pub struct FootControls {
    pub ankle: Vec3,
    /// How far the heel is raised.
    pub pitch: f32,
    /// How far the toes are bent back.
    pub toes: f32,
}

impl FootControls {
    /// Makes a planted foot whose ankle is at `(x, z)` when flat. A positive pitch rolls it onto its ball, and a
    /// negative one onto its heel.
    pub fn planted(x: f32, z: f32, pitch: f32) -> Self {
        let pivot = (if pitch > 0.0 { BALL } else { HEEL } - ANKLE).with_x(0.0);
        Self { ankle: Vec3::new(x, ANKLE.y, z) + pivot - about_x(pitch) * pivot, pitch, toes: pitch.max(0.0) }
    }
}

pub fn about_x(degrees: f32) -> Quat {
    Quat::from_rotation_x(degrees.to_radians())
}

/// Samples a smooth curve through `(time, value)` keys. Its tangents are flat at the first and last key.
pub fn curve(keys: &[(f32, f32)], at: f32) -> f32 {
    // `Keys` takes whole frames, so the times are scaled up to whole ticks.
    const TICKS_PER_UNIT: f32 = 10_000.0;
    let keys = keys.iter().map(|&(at, value)| ((at * TICKS_PER_UNIT).round() as i32, value)).collect();
    Keyed::Keys(Keys { keys, ease: Ease::Smooth }).at(at * TICKS_PER_UNIT)
}
