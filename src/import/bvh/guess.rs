//! What BVH leaves unsaid: its unit, its up axis, and whether its first sample is motion at all.

use crate::base::math::{Aabb, Transform, arc, median};
use crate::character::anim::{Humanoid, Pose};
use crate::model::{Basis, Model, Skeleton};
use glam::Vec3;

/// Metres, centimetres, millimetres, inches, decimetres and feet.
const USUAL_UNITS: [f32; 6] = [1.0, 0.01, 0.001, 0.0254, 0.1, 0.3048];
/// The CMU database's: an inch over 0.45.
const CMU_UNIT: f32 = 0.056_444;
/// An adult's, in metres: hip to ankle, and the longest side of a skeleton.
const LEG_LENGTH: f32 = 0.85;
const STATURE: f32 = 1.7;

/// Converters put a T-pose in front of the capture. It shows as a jump far beyond any of the steps that follow.
pub fn starts_with_added_pose(motion: &[Vec<Transform>]) -> bool {
    let moving: Vec<&Vec<Transform>> = motion.iter().filter(|locals| locals.len() > 3).collect();
    let step = |frame: usize| {
        moving.iter().map(|locals| locals[frame].rotation.angle_between(locals[frame + 1].rotation)).sum::<f32>()
    };
    let frames = moving.first().map_or(0, |locals| locals.len());
    let usual = median((1..frames.saturating_sub(1).min(12)).map(step)).unwrap_or(f32::INFINITY);
    // It is also mostly at rest, which tells it from a first pose of stepped animation.
    let at_rest = moving.iter().filter(|locals| locals[0].rotation.angle_between(glam::Quat::IDENTITY) < 0.02).count();
    moving.len() > 4 && at_rest * 2 > moving.len() && step(0) > (5.0 * usual).max(1.5)
}

pub fn set_basis(model: &mut Model) {
    let clip = &model.clips[0];
    let samples = (0..=24).map(|sample| {
        Pose::of_clip(model, clip, clip.start + (clip.end - clip.start) * f64::from(sample) / 24.0)
            .node_positions(model)
    });
    let samples: Vec<Vec<Vec3>> = samples.collect();
    let rest = Pose::rest(model).node_positions(model);
    let human = Humanoid::recognise(&model.skeleton);
    let size = Aabb::of(rest.iter().copied()).size().max_element();

    let ideal = human.as_ref().map_or(STATURE / size, |human| LEG_LENGTH / human.leg_length(&rest));
    let is_cmu = model.skeleton.find("LHipJoint").is_some();
    let misfit = |unit: f32| (unit / ideal).ln().abs();
    let usual = USUAL_UNITS.into_iter().min_by(|a, b| misfit(*a).total_cmp(&misfit(*b))).unwrap_or(1.0);
    let unit = match () {
        () if !ideal.is_normal() => 1.0,
        () if is_cmu && misfit(CMU_UNIT) < 0.35 => CMU_UNIT,
        // An animal may be of any size, but a human who fits no unit is simply made an adult.
        () if human.is_some() && misfit(usual) > 0.3 => ideal,
        () => usual,
    };

    // A body is up along the axis that it stands along; whatever it does, it stays just above a floor at zero.
    let score = |axis: usize| {
        let lowest =
            median(samples.iter().map(|places| places.iter().map(|place| place[axis]).fold(f32::MAX, f32::min)))
                .unwrap_or(0.0);
        let is_floored =
            samples.iter().all(|places| places.iter().all(|place| place[axis] > -0.15 * size)) && lowest < 0.15 * size;
        let stands = |human: &Humanoid| {
            samples
                .iter()
                .map(|places| (human.yoke(places) - human.seat(places)).normalize_or_zero()[axis])
                .sum::<f32>()
                / samples.len() as f32
        };
        0.8 * f32::from(is_floored) + human.as_ref().map_or(0.0, stands) + if axis == 1 { 0.4 } else { 0.0 }
    };
    let up = if score(2) > score(1) { Vec3::Z } else { Vec3::Y };
    model.basis = Basis { unit, upright: arc(up, Vec3::Y), guessed: true };

    // Some files rest along one axis and move along another.
    if let Some(human) = human {
        let mut nodes = model.skeleton.nodes().to_vec();
        nodes[0].rest.rotation = arc(human.facing(&rest) * Vec3::Y, up) * nodes[0].rest.rotation;
        model.skeleton = Skeleton::from_ordered(nodes);
    }
}
