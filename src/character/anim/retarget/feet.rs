//! Puts the target's feet where the source's are, at the target's own scale and with its soles on the floor.
//!
//! A `source_pose` holds each of the source's node matrices in model space. A `side` is 0 for left and 1 for right.

use super::pairing::Pairing;
use crate::base::math::{arc, median, rotation_of, turn_about};
use crate::character::anim::{Humanoid, Pose};
use crate::character::deform::Hull;
use crate::model::Model;
use glam::{Affine3A, Vec3};
use rayon::prelude::*;

// The next three are in leg lengths.
/// A foot is on the ground if it is this near the feet's lowest height in the clip.
const FOOT_DOWN_HEIGHT: f32 = 0.03;
/// A clip was made on the floor if the feet's lowest height is this near zero. The joints are a little above the soles.
const MAX_FLOOR_OFFSET: f32 = 0.2;
/// A foot is lifted by at most this much to keep its toes out of the floor.
const MAX_LIFT: f32 = 0.1;
/// A knee that is off the line from hip to ankle by less than this share of the thigh has no plane to bend in.
const MIN_KNEE_BEND: f32 = 0.01;
/// The ankle stays this many times as far from the hip as in a fully folded leg, where the solution is undefined.
const FOLD_MARGIN: f32 = 1.01;

pub struct FootPlacer<'a> {
    pairing: &'a Pairing<'a>,
    source: &'a Humanoid,
    target: &'a Humanoid,
    /// For each of the target's feet, its outermost points, each with the node in whose space it is.
    soles: [Vec<(usize, Vec3)>; 2],
}

/// Where one foot should be in one pose, before the body is lowered to the floor.
#[derive(Clone, Copy)]
struct FootGoal {
    ankle: Vec3,
    sole_height: f32,
}

impl<'a> FootPlacer<'a> {
    /// Gives `None` unless the source and the target are two different humanoids.
    pub fn new(pairing: &'a Pairing) -> Option<Self> {
        if pairing.is_same_rig {
            return None;
        }
        let source = pairing.source.humanoid.as_ref()?;
        let target = pairing.target.humanoid.as_ref()?;
        let model = pairing.target.model;
        let hull = Hull::new(model, &vec![[0.0; 2]; model.morphs.len()]);
        let soles = target.legs.each_ref().map(|leg| {
            let ankle = leg.chain[2];
            let groups = hull.groups.iter().filter(|group| model.skeleton.is_within(group.node, ankle));
            let points = groups.flat_map(|group| group.points.iter().map(|&point| (group.node, point)));
            points.chain([(ankle, Vec3::ZERO)]).collect()
        });
        Some(Self { pairing, source, target, soles })
    }

    pub fn place(&self, poses: &mut [Pose], source_poses: &[Vec<Affine3A>]) {
        let model = self.pairing.target.model;
        let goals: Vec<[FootGoal; 2]> =
            poses.par_iter().zip(source_poses).map(|(pose, source_pose)| self.goals(pose, source_pose)).collect();
        let hover = self.hover_height(&goals, source_poses);
        let lowering = Vec3::NEG_Y * hover.unwrap_or(0.0);
        let max_lift = MAX_LIFT * self.source_leg_length() * self.pairing.scale;
        let body_roots = self.body_roots();
        poses.par_iter_mut().zip(&goals).for_each(|(pose, goals)| {
            for &node in &body_roots {
                pose.move_node(model, node, &Affine3A::from_translation(lowering));
            }
            for (leg, goal) in self.target.legs.iter().zip(goals) {
                // A foot that is longer than the source's would push its toes into the floor as the heel rises.
                let lift = hover.map_or(0.0, |hover| (hover - goal.sole_height).clamp(0.0, max_lift));
                two_bone_ik(pose, model, leg.chain, goal.ankle + lowering + Vec3::Y * lift);
            }
        });
    }

    fn source_leg_length(&self) -> f32 {
        self.source.leg_length(&self.pairing.source.positions)
    }

    /// The height of the source's ankle or toe joint, whichever is lower.
    fn source_foot_height(&self, source_pose: &[Affine3A], side: usize) -> f32 {
        let leg = &self.source.legs[side];
        let height = |joint: usize| source_pose[joint].translation.y;
        height(leg.chain[2]).min(leg.toe.map_or(f32::MAX, height))
    }

    /// Each ankle has the source's horizontal offset from its hip and the source's height, both scaled.
    fn goals(&self, pose: &Pose, source_pose: &[Affine3A]) -> [FootGoal; 2] {
        let matrices = pose.model_from_nodes(self.pairing.target.model);
        let scale = self.pairing.scale;
        [0, 1].map(|side| {
            let [hip, _, foot] = self.target.legs[side].chain.map(|joint| matrices[joint].translation);
            let [source_hip, _, source_foot] = self.source.legs[side].chain.map(|joint| source_pose[joint].translation);
            let ankle = Vec3::from(hip + (source_foot - source_hip) * scale).with_y(source_foot.y * scale);
            let heights = self.soles[side].iter().map(|&(node, point)| matrices[node].transform_point3(point).y);
            FootGoal { ankle, sole_height: heights.fold(f32::MAX, f32::min) + ankle.y - foot.y }
        })
    }

    /// How far above the floor the soles typically are while the feet are down. Gives `None` for a clip that was not
    /// made on the floor.
    fn hover_height(&self, goals: &[[FootGoal; 2]], source_poses: &[Vec<Affine3A>]) -> Option<f32> {
        let lower_foot = |pose: &Vec<Affine3A>| self.source_foot_height(pose, 0).min(self.source_foot_height(pose, 1));
        let mut heights: Vec<f32> = source_poses.iter().map(lower_foot).collect();
        heights.sort_by(f32::total_cmp);
        // The tenth percentile is used, because motion capture has frames that dip through the floor.
        let lowest = heights[heights.len() / 10];
        let leg_length = self.source_leg_length();
        if lowest.abs() >= MAX_FLOOR_OFFSET * leg_length {
            return None;
        }
        let mut sole_heights = Vec::new();
        for (goals, source_pose) in goals.iter().zip(source_poses) {
            for (side, goal) in goals.iter().enumerate() {
                if self.source_foot_height(source_pose, side) < lowest + FOOT_DOWN_HEIGHT * leg_length {
                    sole_heights.push(goal.sole_height);
                }
            }
        }
        median(sole_heights)
    }

    /// The joints that must be moved to move the whole body: the carrier, and any limbs that are not parented under it.
    fn body_roots(&self) -> Vec<usize> {
        let skeleton = &self.pairing.target.model.skeleton;
        let carrier = self.target.carrier(skeleton, &self.pairing.target.positions);
        let mut roots = vec![carrier];
        for (node, driver) in self.pairing.drivers.iter().enumerate() {
            if driver.as_ref().is_some_and(|driver| driver.anchor.is_some()) && !skeleton.is_within(node, carrier) {
                roots.push(node);
            }
        }
        roots
    }
}

/// Moves a leg's ankle to `goal`, in the plane in which the knee already bends. The foot keeps its orientation.
fn two_bone_ik(pose: &mut Pose, model: &Model, chain: [usize; 3], goal: Vec3) {
    let matrices = pose.model_from_nodes(model);
    let [hip, knee, ankle] = chain.map(|joint| Vec3::from(matrices[joint].translation));
    let thigh = hip.distance(knee);
    let shin = knee.distance(ankle);
    let Some(to_goal) = (goal - hip).try_normalize() else { return };

    let bend = (knee - hip).reject_from(ankle - hip);
    let (new_knee, shin_direction) = if bend.length() > MIN_KNEE_BEND * thigh {
        let wanted = hip.distance(goal).max((thigh - shin).abs() * FOLD_MARGIN);
        let span = soft_extension(hip.distance(ankle), wanted, thigh + shin);
        // By the law of cosines, the knee is this far along the line to the goal, and this far out from it.
        let along = (span * span + thigh * thigh - shin * shin) / (2.0 * span);
        let out = (thigh * thigh - along * along).max(0.0).sqrt();
        let pole = arc(ankle - hip, to_goal) * bend.normalize();
        let new_knee = hip + (to_goal * along + pole * out);
        (new_knee, hip + to_goal * span - new_knee)
    } else {
        // A straight leg is only aimed at the goal.
        (hip + to_goal * thigh, to_goal)
    };

    let thigh_rotation = arc(knee - hip, new_knee - hip);
    let shin_rotation = arc(thigh_rotation * (ankle - knee), shin_direction);
    pose.move_node(model, chain[0], &turn_about(hip, thigh_rotation));
    pose.move_node(model, chain[1], &turn_about(new_knee, shin_rotation));
    let foot = pose.model_from_nodes(model)[chain[2]];
    let foot_rotation = rotation_of(&matrices[chain[2]].matrix3) * rotation_of(&foot.matrix3).inverse();
    pose.move_node(model, chain[2], &turn_about(foot.translation.into(), foot_rotation));
}

/// Soft IK: a leg approaches its full length gradually, so that the knee does not snap straight.
fn soft_extension(current: f32, wanted: f32, full_length: f32) -> f32 {
    if wanted <= current {
        return wanted;
    }
    let room = (full_length - current).max(1e-9);
    current + room * ((wanted - current) / room).tanh()
}
