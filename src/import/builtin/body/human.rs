//! The mannequin's body, stretched bone by bone onto another humanoid's rest pose and bound to its joints.

use crate::base::math::{arc, outer, smoothstep};
use crate::character::anim::{Humanoid, Pose, foot_alignment};
use crate::import::builtin::mannequin::{self, rig};
use crate::model::{Influence, Influences, Mesh, Model};
use glam::{Affine3A, Mat3A, Quat, Vec3};

/// Takes a bone onto another: turned by `turn`, stretched along itself, and `girth` times as thick.
fn bone_onto(ours: [Vec3; 2], theirs: [Vec3; 2], turn: Quat, girth: f32) -> Affine3A {
    let (bone, along) = (ours[1] - ours[0], (ours[1] - ours[0]).normalize());
    let stretch =
        Mat3A::IDENTITY * girth + outer(along, along) * (theirs[0].distance(theirs[1]) / bone.length() - girth);
    pinned(Mat3A::from_quat(turn) * stretch, ours[0], theirs[0])
}

fn pinned(matrix3: Mat3A, from: Vec3, to: Vec3) -> Affine3A {
    Affine3A { matrix3, translation: (to - matrix3 * from).into() }
}

pub fn fit(model: &Model, human: &Humanoid, places: &[Vec3]) -> (Mesh, Influences) {
    let (mesh, weights) = mannequin::body();
    let own = Model { skeleton: rig::skeleton(), ..Model::default() };
    let own = Pose::rest(&own).node_positions(&own);
    let (own_seat, own_yoke) = (rig::HIP.with_x(0.0), rig::SHOULDER.with_x(0.0));
    let (seat, yoke, facing) = (human.seat(places), human.yoke(places), human.facing(places));
    let own_height = own_yoke.y - rig::ANKLE.y;
    let girth = (human.leg_length(places) + seat.distance(yoke)) / own_height;

    // For each of the mannequin's joints: where its flesh goes, and the joint that then moves it (`None` for the spine).
    let spine_turn = arc(facing * (own_yoke - own_seat), yoke - seat) * facing;
    let mut fits = [(bone_onto([own_seat, own_yoke], [seat, yoke], spine_turn, girth), None); rig::JOINTS];
    let upright = Mat3A::from_quat(facing) * girth;
    fits[rig::NECK].0 = pinned(upright, own_yoke, yoke);
    fits[rig::HEAD] = (fits[rig::NECK].0, human.trunk.last().copied());
    let ankle_height =
        standing_ankle_height(model, human).map_or(1.0, |height| (height / girth / rig::ANKLE.y).clamp(0.6, 1.3));
    for side in 0..2 {
        let [clavicle, arm @ ..] = rig::ARMS[side];
        let [leg @ .., ball] = rig::LEGS[side];
        for (ours, limb) in [(arm, &human.arms[side]), (leg, &human.legs[side])] {
            let mut turn = facing;
            for step in 0..2 {
                let (from, to) =
                    ([own[ours[step]], own[ours[step + 1]]], [places[limb.chain[step]], places[limb.chain[step + 1]]]);
                turn = arc(turn * (from[1] - from[0]), to[1] - to[0]) * turn;
                fits[ours[step]] = (bone_onto(from, to, turn, girth), Some(limb.chain[step]));
            }
            let (turn, height) =
                if ours == leg { (foot_alignment(turn, facing, Quat::IDENTITY), ankle_height) } else { (turn, 1.0) };
            let matrix = Mat3A::from_quat(turn) * Mat3A::from_diagonal(Vec3::new(1.0, height, 1.0) * girth);
            fits[ours[2]] = (pinned(matrix, own[ours[2]], places[limb.chain[2]]), Some(limb.chain[2]));
        }
        fits[ball] = (fits[leg[2]].0, human.legs[side].toe.or(fits[leg[2]].1));
        fits[clavicle] = (
            pinned(fits[rig::PELVIS].0.matrix3, own[arm[0]], places[human.arms[side].chain[0]]),
            human.arms[side].clavicle,
        );
    }

    let levels = human.trunk_levels(places);
    let spine = &human.trunk[..human.trunk.len() - usize::from(human.has_head)];
    let mut influences = Influences::with_capacity(mesh.vertices.positions.len());
    let mut positions = Vec::new();
    for (vertex, &rest) in mesh.vertices.positions.iter().enumerate() {
        let ours = weights.of(vertex).iter().map(|influence| (fits[influence.joint as usize], influence.weight));
        let position: Vec3 = ours.clone().map(|((fit, _), weight)| fit.transform_point3(rest) * weight).sum();
        let mut theirs: Vec<(usize, f32)> =
            ours.clone().filter_map(|((_, joint), weight)| Some((joint?, weight))).collect();
        // The spine's share is dealt out by height, among however many joints this spine has.
        let mut left_over: f32 = ours.filter(|((_, joint), _)| joint.is_none()).map(|(_, weight)| weight).sum();
        let level = (position - seat).dot(yoke - seat) / seat.distance_squared(yoke);
        for (at, &joint) in spine.iter().enumerate() {
            let onward = if at + 1 < spine.len() { smoothstep(-0.16, 0.16, level - levels[at + 1]) } else { 0.0 };
            theirs.push((joint, left_over * (1.0 - onward)));
            left_over *= onward;
        }
        influences.push(theirs.into_iter().map(|(joint, weight)| Influence { joint: joint as u32, weight }), 0);
        positions.push(position);
    }
    (Mesh::smooth(positions, mesh.indices, mesh.material), influences)
}

/// How high the lower ankle usually is when it is down. Skeletons put it anywhere from the sole to the shin.
fn standing_ankle_height(model: &Model, human: &Humanoid) -> Option<f32> {
    const SAMPLES: usize = 60;
    let clip = model.clips.first()?;
    let lower_ankle = |sample: usize| {
        let places = Pose::of_clip(model, clip, clip.start + (clip.end - clip.start) * sample as f64 / SAMPLES as f64)
            .node_positions(model);
        places[human.legs[0].chain[2]].y.min(places[human.legs[1].chain[2]].y) / human.leg_length(&places)
    };
    let mut heights: Vec<f32> = (0..=SAMPLES).map(lower_ankle).collect();
    heights.sort_by(f32::total_cmp);
    let leg_length = human.leg_length(&Pose::rest(model).node_positions(model));
    Some(heights[SAMPLES / 6]).filter(|height| (0.0..0.2).contains(height)).map(|height| height * leg_length)
}
