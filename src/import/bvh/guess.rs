//! Guesses what a BVH file does not state: its unit, its up axis, and whether its first frame is an added T-pose.

use crate::base::math::{Aabb, Transform, arc, median};
use crate::character::anim::{Humanoid, Pose};
use crate::model::{Basis, Model, Skeleton};
use glam::{Quat, Vec3};

/// Metres, centimetres, millimetres, inches, decimetres and feet.
const COMMON_UNITS: [f32; 6] = [1.0, 0.01, 0.001, 0.0254, 0.1, 0.3048];
/// The unit of the CMU motion capture database, which is an inch divided by 0.45.
const CMU_UNIT: f32 = 0.056_444;
/// An adult's length from hip to ankle, in metres.
const LEG_LENGTH: f32 = 0.85;
/// The longest side of any other skeleton is expected to be about an adult's height, in metres.
const STATURE: f32 = 1.7;
/// A unit suits a human if the logarithm of its size error is below this, which allows legs of 0.63 to 1.15 m.
const MAX_SIZE_ERROR: f32 = 0.3;
/// CMU's unit is allowed a larger error, since a joint's name already points to it.
const MAX_CMU_SIZE_ERROR: f32 = 0.35;

/// The clip is divided into this many steps to find the up axis.
const SAMPLE_STEPS: u32 = 24;
/// A joint is at the floor when it is within this share of the skeleton's size from zero.
const FLOOR_MARGIN: f32 = 0.15;
/// The score of an axis for having a floor at zero. A humanoid's spine scores up to 1, and so counts for more.
const FLOOR_SCORE: f32 = 0.8;
/// A body on the floor is on average at least this share of its size above it, even when it lies down. A body that
/// stands at the origin of another axis is not.
const MIN_MEAN_HEIGHT: f32 = 0.025;
/// The score of the axis along which a humanoid's rest pose stands. Converters do not always turn that pose.
const REST_SCORE: f32 = 0.4;
/// Most files have Y up, so Z must score this much more to be chosen.
const Y_UP_BIAS: f32 = 0.4;

/// Shorter clips and smaller skeletons have too little motion to tell a T-pose from.
const MIN_FRAMES: usize = 4;
const MIN_MOVING_JOINTS: usize = 5;
/// The first step is compared with the median of the steps up to this frame.
const COMPARED_FRAMES: usize = 12;
/// The step out of an added pose is this many times larger than the steps after it.
const MIN_JUMP_RATIO: f32 = 5.0;
/// It is also larger than this, in radians summed over the joints, so that a start from stillness does not count.
const MIN_JUMP: f32 = 1.5;
/// A joint is at rest when it has turned by less than this, in radians (about one degree).
const REST_TOLERANCE: f32 = 0.02;

/// Whether a converter has put a T-pose before the capture. It shows as a jump far larger than the steps that follow.
///
/// `motion` holds each joint's local transform on each frame.
pub fn starts_with_added_pose(motion: &[Vec<Transform>]) -> bool {
    let moving: Vec<&Vec<Transform>> = motion.iter().filter(|locals| locals.len() >= MIN_FRAMES).collect();
    if moving.len() < MIN_MOVING_JOINTS {
        return false;
    }
    let step = |frame: usize| {
        moving.iter().map(|locals| locals[frame].rotation.angle_between(locals[frame + 1].rotation)).sum::<f32>()
    };
    let last_frame = moving[0].len() - 1;
    let typical_step = median((1..last_frame.min(COMPARED_FRAMES)).map(step)).unwrap_or(f32::INFINITY);
    // Most of a T-pose's joints are at rest, which tells it from the first pose of stepped animation.
    let at_rest =
        moving.iter().filter(|locals| locals[0].rotation.angle_between(Quat::IDENTITY) < REST_TOLERANCE).count();
    at_rest * 2 > moving.len() && step(0) > (MIN_JUMP_RATIO * typical_step).max(MIN_JUMP)
}

/// Sets the unit and the up axis of a model that has one clip.
pub fn set_basis(model: &mut Model) {
    let rest = Pose::rest(model).node_positions(model);
    let human = Humanoid::recognise(&model.skeleton);
    let size = Aabb::of(rest.iter().copied()).size().max_element();
    let unit = guess_unit(&model.skeleton, human.as_ref(), &rest, size);
    let up = guess_up(model, human.as_ref(), &rest, size);
    model.basis = Basis { unit, upright: arc(up, Vec3::Y), guessed: true };

    // In some files the rest pose stands along a different axis than the motion does.
    if let Some(human) = human {
        let mut nodes = model.skeleton.nodes().to_vec();
        nodes[0].rest.rotation = arc(human.facing(&rest) * Vec3::Y, up) * nodes[0].rest.rotation;
        model.skeleton = Skeleton::from_ordered(nodes);
    }
}

/// Returns the unit that brings the skeleton closest to an adult's size. `size` is its longest side at rest.
fn guess_unit(skeleton: &Skeleton, human: Option<&Humanoid>, rest: &[Vec3], size: f32) -> f32 {
    let ideal = human.map_or(STATURE / size, |human| LEG_LENGTH / human.leg_length(rest));
    if !ideal.is_normal() {
        return 1.0;
    }
    let size_error = |unit: f32| (unit / ideal).ln().abs();
    let is_cmu = skeleton.find("LHipJoint").is_some();
    if is_cmu && size_error(CMU_UNIT) < MAX_CMU_SIZE_ERROR {
        return CMU_UNIT;
    }
    let nearest = COMMON_UNITS.into_iter().min_by(|a, b| size_error(*a).total_cmp(&size_error(*b))).unwrap_or(1.0);
    // An animal may be of any size, but a human who fits no common unit is scaled to an adult.
    if human.is_some() && size_error(nearest) > MAX_SIZE_ERROR { ideal } else { nearest }
}

/// Chooses between Y and Z, by which way the spine points and by which axis has a floor at zero.
fn guess_up(model: &Model, human: Option<&Humanoid>, rest: &[Vec3], size: f32) -> Vec3 {
    let clip = &model.clips[0];
    let sample = |step: u32| {
        let time = clip.start + (clip.end - clip.start) * f64::from(step) / f64::from(SAMPLE_STEPS);
        Pose::of_clip(model, clip, time).node_positions(model)
    };
    let poses: Vec<Vec<Vec3>> = (0..=SAMPLE_STEPS).map(sample).collect();
    let score = |axis: usize| {
        let floor = FLOOR_SCORE * f32::from(has_floor_at_zero(&poses, axis, size));
        let Some(human) = human else { return floor };
        floor + mean_spine_direction(&poses, human)[axis] + REST_SCORE * (human.facing(rest) * Vec3::Y)[axis].max(0.0)
    };
    if score(2) > score(1) + Y_UP_BIAS { Vec3::Z } else { Vec3::Y }
}

/// Whether no joint ever goes below zero along `axis`, the lowest joint is usually near zero, and the body is above it.
fn has_floor_at_zero(poses: &[Vec<Vec3>], axis: usize, size: f32) -> bool {
    let margin = FLOOR_MARGIN * size;
    let height_sum: f32 = poses.iter().flatten().map(|position| position[axis]).sum();
    let mean_height = height_sum / (poses.len() * poses[0].len()) as f32;
    let lowest = |positions: &Vec<Vec3>| positions.iter().map(|position| position[axis]).fold(f32::MAX, f32::min);
    let stays_above = poses.iter().flatten().all(|position| position[axis] > -margin);
    stays_above && mean_height > MIN_MEAN_HEIGHT * size && median(poses.iter().map(lowest)).unwrap_or(0.0) < margin
}

fn mean_spine_direction(poses: &[Vec<Vec3>], human: &Humanoid) -> Vec3 {
    let direction =
        |positions: &Vec<Vec3>| (human.shoulder_center(positions) - human.hip_center(positions)).normalize_or_zero();
    poses.iter().map(direction).sum::<Vec3>() / poses.len() as f32
}
