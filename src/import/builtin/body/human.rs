//! Stretches the mannequin's body bone by bone onto another humanoid's rest pose, and binds it to that one's joints.

use crate::base::math::{arc, outer, smoothstep};
use crate::character::anim::{Humanoid, Pose, foot_alignment};
use crate::import::builtin::mannequin::{self, joints};
use crate::model::{Influence, Influences, Mesh, Model};
use glam::{Affine3A, Mat3A, Quat, Vec3};

/// The limits on scaling a foot's height, beyond which it no longer looks like a foot.
const MIN_FOOT_SCALE: f32 = 0.6;
const MAX_FOOT_SCALE: f32 = 1.3;
/// Weights blend over this share of the torso's length on each side of a spine joint.
const SPINE_BLEND: f32 = 0.16;
/// The clip is divided into this many steps to find the ankle's standing height.
const SAMPLE_STEPS: usize = 60;
/// The standing height is the one at this rank from the lowest, which skips brief dips through the floor.
const STANDING_RANK: usize = SAMPLE_STEPS / 6;
/// An ankle above this share of the leg's length is not standing on a floor at zero.
const MAX_ANKLE_HEIGHT: f32 = 0.2;

/// How the part of the body that belongs to one of the mannequin's joints is carried onto the target.
#[derive(Clone, Copy)]
struct JointFit {
    target_from_mannequin: Affine3A,
    /// The target's joint that moves this part, or `None` where its spine joints share the part.
    joint: Option<usize>,
}

/// Returns the fitted mesh and its weights. `rest` holds the position of each of the target's nodes in its rest pose.
pub fn fit(model: &Model, human: &Humanoid, rest: &[Vec3]) -> (Mesh, Influences) {
    let (mesh, mannequin_influences) = mannequin::body();
    let fits = fit_joints(model, human, rest);
    let hips = human.hip_center(rest);
    let shoulders = human.shoulder_center(rest);
    let levels = human.trunk_levels(rest);
    let spine = &human.trunk[..human.trunk.len() - usize::from(human.has_head)];
    let mut influences = Influences::with_capacity(mesh.vertices.positions.len());
    let mut positions = Vec::new();
    for (vertex, &original) in mesh.vertices.positions.iter().enumerate() {
        let mut position = Vec3::ZERO;
        let mut weights = Vec::new();
        let mut spine_weight = 0.0;
        for &Influence { joint, weight } in mannequin_influences.of(vertex) {
            let fit = fits[joint as usize];
            position += fit.target_from_mannequin.transform_point3(original) * weight;
            match fit.joint {
                Some(joint) => weights.push(Influence { joint: joint as u32, weight }),
                None => spine_weight += weight,
            }
        }
        // The target's spine may have any number of joints, so the spine's weight is divided among them by height.
        let level = (position - hips).dot(shoulders - hips) / hips.distance_squared(shoulders);
        for (index, &joint) in spine.iter().enumerate() {
            let is_last = index + 1 == spine.len();
            let above = if is_last { 0.0 } else { smoothstep(-SPINE_BLEND, SPINE_BLEND, level - levels[index + 1]) };
            weights.push(Influence { joint: joint as u32, weight: spine_weight * (1.0 - above) });
            spine_weight *= above;
        }
        influences.push(weights, 0);
        positions.push(position);
    }
    (Mesh::smooth(positions, mesh.indices, mesh.material), influences)
}

fn fit_joints(model: &Model, human: &Humanoid, rest: &[Vec3]) -> [JointFit; joints::JOINTS] {
    let mannequin = Model { skeleton: joints::skeleton(), ..Model::default() };
    let source = Pose::rest(&mannequin).node_positions(&mannequin);
    let source_hips = joints::HIP.with_x(0.0);
    let source_shoulders = joints::SHOULDER.with_x(0.0);
    let hips = human.hip_center(rest);
    let shoulders = human.shoulder_center(rest);
    let facing = human.facing(rest);
    // The thickness of every part scales with the height from the ankles to the shoulders.
    let girth = (human.leg_length(rest) + hips.distance(shoulders)) / (source_shoulders.y - joints::ANKLE.y);

    let spine_rotation = arc(facing * (source_shoulders - source_hips), shoulders - hips) * facing;
    let torso = bone_onto([source_hips, source_shoulders], [hips, shoulders], spine_rotation, girth);
    let mut fits = [JointFit { target_from_mannequin: torso, joint: None }; joints::JOINTS];
    let head = pinned(Mat3A::from_quat(facing) * girth, source_shoulders, shoulders);
    fits[joints::NECK].target_from_mannequin = head;
    fits[joints::HEAD] = JointFit { target_from_mannequin: head, joint: human.trunk.last().copied() };
    let foot_scale = standing_ankle_height(model, human)
        .map_or(1.0, |height| (height / girth / joints::ANKLE.y).clamp(MIN_FOOT_SCALE, MAX_FOOT_SCALE));
    for side in 0..2 {
        let [clavicle, arm @ ..] = joints::ARMS[side];
        let [leg @ .., ball] = joints::LEGS[side];
        for (chain, target) in [(arm, &human.arms[side].chain), (leg, &human.legs[side].chain)] {
            let mut rotation = facing;
            for bone in 0..2 {
                let from = [source[chain[bone]], source[chain[bone + 1]]];
                let to = [rest[target[bone]], rest[target[bone + 1]]];
                rotation = arc(rotation * (from[1] - from[0]), to[1] - to[0]) * rotation;
                let target_from_mannequin = bone_onto(from, to, rotation, girth);
                fits[chain[bone]] = JointFit { target_from_mannequin, joint: Some(target[bone]) };
            }
            // A hand continues the forearm, but a foot stays flat on the floor.
            let mut scale = Vec3::ONE;
            if chain == leg {
                rotation = foot_alignment(rotation, facing, Quat::IDENTITY);
                scale.y = foot_scale;
            }
            let matrix = Mat3A::from_quat(rotation) * Mat3A::from_diagonal(scale * girth);
            let target_from_mannequin = pinned(matrix, source[chain[2]], rest[target[2]]);
            fits[chain[2]] = JointFit { target_from_mannequin, joint: Some(target[2]) };
        }
        let foot = fits[leg[2]];
        fits[ball] = JointFit { joint: human.legs[side].toe.or(foot.joint), ..foot };
        fits[clavicle] = JointFit {
            target_from_mannequin: pinned(torso.matrix3, source[arm[0]], rest[human.arms[side].chain[0]]),
            joint: human.arms[side].clavicle,
        };
    }
    fits
}

/// Returns the transform that takes one bone onto another. It stretches the bone along itself, makes it `girth` times
/// as thick, and turns it by `rotation`.
fn bone_onto(from: [Vec3; 2], to: [Vec3; 2], rotation: Quat, girth: f32) -> Affine3A {
    let bone = from[1] - from[0];
    let along = bone.normalize();
    let stretch = Mat3A::IDENTITY * girth + outer(along, along) * (to[0].distance(to[1]) / bone.length() - girth);
    pinned(Mat3A::from_quat(rotation) * stretch, from[0], to[0])
}

/// Adds the translation that makes `matrix3` take the point `from` to `to`.
fn pinned(matrix3: Mat3A, from: Vec3, to: Vec3) -> Affine3A {
    Affine3A { matrix3, translation: (to - matrix3 * from).into() }
}

/// Measures the height of a planted ankle in the first clip. Skeletons put that joint anywhere from the sole to the shin.
fn standing_ankle_height(model: &Model, human: &Humanoid) -> Option<f32> {
    let clip = model.clips.first()?;
    let lower_ankle = |step: usize| {
        let time = clip.start + (clip.end - clip.start) * step as f64 / SAMPLE_STEPS as f64;
        let positions = Pose::of_clip(model, clip, time).node_positions(model);
        positions[human.legs[0].chain[2]].y.min(positions[human.legs[1].chain[2]].y) / human.leg_length(&positions)
    };
    let mut heights: Vec<f32> = (0..=SAMPLE_STEPS).map(lower_ankle).collect();
    heights.sort_by(f32::total_cmp);
    let height = heights[STANDING_RANK];
    let leg_length = human.leg_length(&Pose::rest(model).node_positions(model));
    (0.0..MAX_ANKLE_HEIGHT).contains(&height).then_some(height * leg_length)
}
