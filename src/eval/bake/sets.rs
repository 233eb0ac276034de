//! Tells a shot's set from its characters and props, so that only those are framed and weighed.

use crate::base::math::{Aabb, median};
use crate::eval::motion::{Motion, Posed};
use crate::model::Part;
use crate::scene::Plan;
use glam::Vec3Swizzles;
use std::sync::Arc;

/// A set is over this many times the size of the action, or of the largest character that it surrounds.
pub const MIN_SET_RATIO: f32 = 2.5;
/// The actors are measured on this many frames.
const SAMPLES: usize = 7;

/// One actor, divided into the parts that may belong to a set and those that act.
struct Candidate {
    /// For each part, whether it may belong to a set.
    is_still: Vec<bool>,
    still_bounds: Aabb,
    /// The bounds of the other parts, on each sampled frame.
    acting_bounds: Vec<Aabb>,
}

/// Fills in each actor's `set_parts`. A turntable and a size reference show everything, so they have no set.
pub fn mark(plan: &mut Plan, motions: &mut [Motion]) {
    let may_guess = plan.turntable.is_none() && plan.actors.iter().all(|actor| actor.reference.is_none());
    let frames = plan.frames.sample(SAMPLES);
    let candidates: Vec<Candidate> = motions.iter().map(|motion| Candidate::new(motion, &frames)).collect();
    let action = candidates.iter().flat_map(|actor| &actor.acting_bounds).copied().fold(Aabb::EMPTY, Aabb::union);
    let character_size = candidates.iter().filter_map(Candidate::acting_size).fold(0.0, f32::max);
    for ((actor, motion), candidate) in plan.actors.iter_mut().zip(motions).zip(candidates) {
        let is_guessed = may_guess && character_size > 0.0 && candidate.is_set(action, character_size);
        if !actor.declared_set.unwrap_or(is_guessed) {
            continue;
        }
        actor.set_parts = candidate.is_still;
        motion.actor.set_parts = actor.set_parts.clone();
        if !actor.is_set() {
            leave_out_set(motion);
            actor.mass_options = motion.actor.mass_options.clone();
        }
    }
}

impl Candidate {
    fn new(motion: &Motion, frames: &[i32]) -> Self {
        let poses: Vec<Posed> = frames.iter().map(|&frame| motion.posed(frame.into())).collect();
        let is_still = still_parts(motion, &poses);
        let is_still_node = nodes_of(motion, &is_still);
        let bounds = |posed: &Posed, wants_still: bool| {
            let shown: Vec<bool> =
                posed.shown.iter().zip(&is_still_node).map(|(&shown, &still)| shown && still == wants_still).collect();
            Aabb::of(motion.hull.points(&posed.world_from_nodes(), &shown))
        };
        let acting_bounds = poses.iter().map(|posed| bounds(posed, false)).collect();
        Self { still_bounds: bounds(&poses[0], true), acting_bounds, is_still }
    }

    fn acting_size(&self) -> Option<f32> {
        median(self.acting_bounds.iter().filter(|bounds| !bounds.is_empty()).map(|bounds| bounds.size().max_element()))
    }

    fn is_set(&self, action: Aabb, character_size: f32) -> bool {
        let still = self.still_bounds;
        let center = action.center().xz();
        let is_around = center.cmpge(still.min.xz()).all() && center.cmple(still.max.xz()).all();
        let surrounds = is_around && still.size().xz().max_element() >= action.size().xz().max_element();
        let dwarfs_action = still.size().length() > MIN_SET_RATIO * action.size().length();
        let dwarfs_characters = still.size().xz().min_element() > MIN_SET_RATIO * character_size;
        !still.is_empty() && (dwarfs_action || (surrounds && dwarfs_characters))
    }
}

/// Returns, for each part, whether it may belong to a set. Only a published shot holds its characters and its set in
/// one file. In any other, the parts that stand still belong to the thing that moves, like a windmill's tower.
fn still_parts(motion: &Motion, poses: &[Posed]) -> Vec<bool> {
    let actor = &motion.actor;
    let model = &actor.model;
    let all = |value: bool| vec![value; model.parts.len()];
    if let Some(is_set) = actor.declared_set {
        return all(is_set);
    }
    if actor.attachment.is_some() || actor.posing.is_some() || (model.publish.is_none() && actor.moves()) {
        return all(false);
    }
    let is_character = |part: &Part| {
        part.carriers().is_some()
            || model.skeleton.nodes()[part.node].is_joint
            || model.skeleton.parent_joint(part.node).is_some()
    };
    let stands = |part: &Part| {
        let first = poses[0].world_from_node(part.node);
        poses.iter().all(|posed| posed.world_from_node(part.node) == first)
    };
    let is_still: Vec<bool> = model.parts.iter().map(|part| !is_character(part) && stands(part)).collect();
    let is_shot = model.publish.is_some() && model.parts.iter().any(is_character);
    if is_shot || !is_still.contains(&false) { is_still } else { all(false) }
}

/// Returns, for each node, whether it holds one of the marked parts.
fn nodes_of(motion: &Motion, is_marked: &[bool]) -> Vec<bool> {
    let model = &motion.actor.model;
    let mut nodes = vec![false; model.skeleton.nodes().len()];
    for (part, &is_marked) in model.parts.iter().zip(is_marked) {
        nodes[part.node] |= is_marked;
    }
    nodes
}

/// Takes the set out of the outline and the masses of an actor that also holds characters.
fn leave_out_set(motion: &mut Motion) {
    let is_set_node = nodes_of(motion, &motion.actor.set_parts);
    Arc::make_mut(&mut motion.hull).groups.retain(|group| !is_set_node[group.shown_with]);
    let actor = &mut motion.actor;
    let set_parts = actor.set_parts.iter().enumerate().filter(|(_, is_set)| **is_set);
    actor.mass_options.excluded.extend(set_parts.map(|(part, _)| part));
}
