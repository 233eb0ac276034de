//! `builtin:arm`: a chequered arm along +X, weighted to show how skinning methods differ.

use super::bind::skinned_model;
use super::lathe::{Ring, chequered, lathe};
use super::timing::key_times;
use crate::base::color::Color;
use crate::base::math::{Transform, smoothstep};
use crate::base::time::Rate;
use crate::character::anim::{Ease, Keyed, Keys};
use crate::model::{Channel, Clip, Curve, Influence, Influences, Model, Node, Skeleton, Track};
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::PI;
use std::sync::Arc;

/// The distances of the joints and the two ends from the shoulder, in metres along the arm.
const ELBOW: f32 = 0.30;
const WRIST: f32 = 0.56;
const ENDS: [f32; 2] = [-0.06, 0.74];
const SHOULDER: Vec3 = Vec3::new(-0.34, 0.16, 0.0);
/// Each row is a distance along the arm in millimetres, and the half height and half depth there in metres.
const PROFILE: [(i32, [f32; 2]); 9] = [
    (0, [0.060, 0.058]),
    (70, [0.054, 0.052]),
    (160, [0.056, 0.050]),
    (290, [0.043, 0.044]),
    (370, [0.048, 0.046]),
    (550, [0.031, 0.025]),
    (620, [0.046, 0.019]),
    (680, [0.045, 0.015]),
    (740, [0.040, 0.012]),
];
const FRAMES: usize = 48;
/// The weights blend over this distance on each side of the elbow, in metres. A wide blend shows lost volume well.
const ELBOW_BLEND: f32 = 0.08;
/// The hand's weight rises along the whole forearm, so that a twist shows the candy-wrapper effect.
const HAND_BLEND: [f32; 2] = [ELBOW + 0.05, WRIST + 0.02];

pub fn model() -> Model {
    let joint = |name, parent, offset| Node::joint(name, parent, Transform::from_translation(offset));
    let skeleton = Skeleton::from_ordered(vec![
        joint("upperarm", None, SHOULDER),
        joint("forearm", Some(0), Vec3::X * ELBOW),
        joint("hand", Some(1), Vec3::X * (WRIST - ELBOW)),
    ]);
    let material = chequered([8, 20], [Color::hex(0xD8_CDBE), Color::hex(0xB0_A291)]);
    let mesh = lathe(&rings(), 48, |point| SHOULDER + Vec3::new(point.y, -point.x, point.z), material);
    let mut influences = Influences::with_capacity(mesh.vertices.positions.len());
    for position in &mesh.vertices.positions {
        let along = position.x - SHOULDER.x;
        let past_elbow = smoothstep(ELBOW - ELBOW_BLEND, ELBOW + ELBOW_BLEND, along);
        let to_hand = smoothstep(HAND_BLEND[0], HAND_BLEND[1], along);
        let weights = [1.0 - past_elbow, past_elbow * (1.0 - to_hand), past_elbow * to_hand];
        influences.push((0..).zip(weights).map(|(joint, weight)| Influence { joint, weight }), 0);
    }
    let clips = vec![there_and_back("bend", 1, Vec3::Z, 120.0), there_and_back("twist", 2, Vec3::X, 170.0)];
    Model { clips, rate: Some(Rate::FILM), ..skinned_model("arm", skeleton, mesh, influences) }
}

fn rings() -> Vec<Ring> {
    const STEPS: usize = 120;
    const CAP_LENGTH: f32 = 0.06;
    let profile =
        Keyed::Keys(Keys { keys: PROFILE.map(|(at, radii)| (at, Vec2::from(radii))).to_vec(), ease: Ease::Smooth });
    let ring = |step: usize| {
        // Cosine spacing puts more rings at the rounded ends.
        let even = step as f32 / STEPS as f32;
        let height = ENDS[0] + (ENDS[1] - ENDS[0]) * (0.5 - 0.5 * (PI * even).cos());
        let into_cap = (1.0 - (height - ENDS[0]).min(ENDS[1] - height) / CAP_LENGTH).clamp(0.0, 1.0);
        let rounding = if step.is_multiple_of(STEPS) { 0.0 } else { (1.0 - into_cap * into_cap).sqrt() };
        Ring { height, radii: profile.at(height * 1000.0) * rounding }
    };
    (0..=STEPS).map(ring).collect()
}

/// Makes a clip in which one joint turns to `degrees` on frame 25, and back again.
fn there_and_back(name: &str, joint: usize, axis: Vec3, degrees: f32) -> Arc<Clip> {
    let times = key_times(FRAMES);
    let turn = |key: usize| {
        let share = 0.5 - 0.5 * (2.0 * PI * key as f32 / (times.len() - 1) as f32).cos();
        Quat::from_axis_angle(axis, degrees.to_radians() * share)
    };
    let track = Track::Rotation(Curve::sampled(&times, (0..times.len()).map(turn)));
    Arc::new(Clip::new(name, vec![Channel { target: joint, track }]))
}
