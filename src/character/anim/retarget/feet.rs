//! Puts a humanoid's feet where the clip's are, at its own scale, with its soles on the floor.

use super::pairing::Pairing;
use crate::base::math::{arc, median, rotation_of, turn_about};
use crate::character::anim::{Humanoid, Pose};
use crate::character::deform::Hull;
use glam::{Affine3A, Vec3};
use rayon::prelude::*;

/// In leg lengths: a foot this near its lowest in the clip is down, and a clip whose lowest is within
/// `ON_FLOOR` of zero was made on the floor.
const DOWN: f32 = 0.03;
const ON_FLOOR: f32 = 0.2;

pub struct Feet<'a> {
    pairing: &'a Pairing<'a>,
    theirs: &'a Humanoid,
    ours: &'a Humanoid,
    /// For each foot, its outermost points with the nodes that carry them.
    soles: [Vec<(usize, Vec3)>; 2],
}

impl<'a> Feet<'a> {
    /// `None` unless both are humanoids, and different ones.
    pub fn new(pairing: &'a Pairing) -> Option<Self> {
        let (theirs, ours) =
            pairing.source.humanoid.as_ref().zip(pairing.target.humanoid.as_ref()).filter(|_| !pairing.is_same_rig)?;
        let model = pairing.target.model;
        let hull = Hull::new(model, &vec![[0.0; 2]; model.morphs.len()]);
        let soles = ours.legs.each_ref().map(|leg| {
            let groups = hull.groups.iter().filter(|group| model.skeleton.is_within(group.node, leg.chain[2]));
            groups
                .flat_map(|group| group.points.iter().map(|&point| (group.node, point)))
                .chain([(leg.chain[2], Vec3::ZERO)])
                .collect()
        });
        Some(Self { pairing, theirs, ours, soles })
    }

    /// `moves` holds the source's node matrices for each pose.
    pub fn place(&self, poses: &mut [Pose], moves: &[Vec<Affine3A>]) {
        let (model, scale) = (self.pairing.target.model, self.pairing.scale);
        let their_leg = self.theirs.leg_length(&self.pairing.source.places);
        let their_height = |moved: &[Affine3A], side: usize| {
            let leg = &self.theirs.legs[side];
            [leg.chain[2]].into_iter().chain(leg.toe).map(|joint| moved[joint].translation.y).fold(f32::MAX, f32::min)
        };
        // A low quantile, since capture has frames that dip through the floor.
        let mut lows: Vec<f32> = moves.iter().map(|moved| their_height(moved, 0).min(their_height(moved, 1))).collect();
        lows.sort_by(f32::total_cmp);
        let lowest = lows[lows.len() / 10];

        // For each foot: where its ankle should be, and how high its sole then is.
        let wanted = |(pose, moved): (&Pose, &Vec<Affine3A>)| {
            let matrices = pose.model_from_nodes(model);
            [0, 1].map(|side| {
                let (ours, theirs) = (self.ours.legs[side].chain, self.theirs.legs[side].chain);
                let reach = (moved[theirs[2]].translation - moved[theirs[0]].translation) * scale;
                let ankle =
                    Vec3::from(matrices[ours[0]].translation + reach).with_y(moved[theirs[2]].translation.y * scale);
                let sole = self.soles[side]
                    .iter()
                    .map(|&(node, point)| matrices[node].transform_point3(point).y)
                    .fold(f32::MAX, f32::min);
                (ankle, sole + ankle.y - matrices[ours[2]].translation.y)
            })
        };
        let goals: Vec<[(Vec3, f32); 2]> = poses.par_iter().zip(moves).map(wanted).collect();
        let down = goals.iter().zip(moves).flat_map(|(goals, moved)| {
            (0..2).filter(|&side| their_height(moved, side) < lowest + DOWN * their_leg).map(|side| goals[side].1)
        });
        let hover = median(down).filter(|_| lowest.abs() < ON_FLOOR * their_leg);

        let carrier = self.ours.carrier(&model.skeleton, &self.pairing.target.places);
        let is_anchored = |node: usize| self.pairing.pairs[node].as_ref().is_some_and(|pair| pair.anchor.is_some());
        let detached =
            (0..self.pairing.pairs.len()).filter(|&node| is_anchored(node) && !model.skeleton.is_within(node, carrier));
        let (body, lowered): (Vec<usize>, _) =
            ([carrier].into_iter().chain(detached).collect(), Vec3::NEG_Y * hover.unwrap_or(0.0));
        poses.par_iter_mut().zip(&goals).for_each(|(pose, goals)| {
            body.iter().for_each(|&node| pose.move_node(model, node, &Affine3A::from_translation(lowered)));
            for (leg, &(ankle, sole)) in self.ours.legs.iter().zip(goals) {
                // A longer foot would dig its toes in as the heel rises.
                let lift = hover.map_or(0.0, |hover| (hover - sole).clamp(0.0, 0.1 * their_leg * scale));
                reach(pose, model, leg.chain, ankle + lowered + Vec3::Y * lift);
            }
        });
    }
}

/// Two-bone inverse kinematics in the plane that the knee already bends in. The foot keeps its orientation.
fn reach(pose: &mut Pose, model: &crate::model::Model, chain: [usize; 3], goal: Vec3) {
    let matrices = pose.model_from_nodes(model);
    let [hip, knee, ankle] = chain.map(|joint| Vec3::from(matrices[joint].translation));
    let (upper, lower) = (hip.distance(knee), knee.distance(ankle));
    let Some(line) = (goal - hip).try_normalize() else { return };
    // A straight leg has no plane to bend in, and is only swung.
    let bend = (knee - hip).reject_from(ankle - hip);
    let bend =
        Some(bend).filter(|bend| bend.length() > 0.01 * upper).map(|bend| arc(ankle - hip, line) * bend.normalize());
    // Easing into the full length keeps the knee from snapping straight.
    let (now, room) = (hip.distance(ankle), (upper + lower - hip.distance(ankle)).max(1e-9));
    let wanted = hip.distance(goal).max((upper - lower).abs() * 1.01);
    let span = if wanted > now { now + room * ((wanted - now) / room).tanh() } else { wanted };
    let along = (span * span + upper * upper - lower * lower) / (2.0 * span);
    let new_knee =
        hip + bend.map_or(line * upper, |bend| line * along + bend * (upper * upper - along * along).max(0.0).sqrt());

    let thigh_turn = arc(knee - hip, new_knee - hip);
    let shin_turn = arc(thigh_turn * (ankle - knee), if bend.is_some() { hip + line * span - new_knee } else { line });
    pose.move_node(model, chain[0], &turn_about(hip, thigh_turn));
    pose.move_node(model, chain[1], &turn_about(new_knee, shin_turn));
    let foot = pose.model_from_nodes(model)[chain[2]];
    pose.move_node(
        model,
        chain[2],
        &turn_about(
            foot.translation.into(),
            rotation_of(&matrices[chain[2]].matrix3) * rotation_of(&foot.matrix3).inverse(),
        ),
    );
}
