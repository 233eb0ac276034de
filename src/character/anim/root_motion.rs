//! Finds the joint that carries a body around, and the motion over the ground that it makes.

use crate::base::math::{Aabb, rotation_of};
use crate::model::{Clip, Model, Track};
use glam::{Affine3A, DAffine3, Quat, Vec3};

/// Hips sway by less than this angle in a straight walk, so a smaller change of heading is not a turn.
const MIN_TURN: f32 = 20.0 * std::f32::consts::PI / 180.0;
/// Below this cosine of half its tilt, a body has tipped over by more than about 90°, and its heading means nothing.
const MIN_UPRIGHTNESS: f32 = 0.7;
/// A translation that changes by less than this share of its rest length is constant, apart from rounding.
const MIN_TRAVEL: f32 = 1e-4;
/// The hips may have this many joints fewer under them than the root has. A stretchy limb has far fewer.
const MAX_JOINTS_ABOVE_HIPS: usize = 2;
/// The count of cycles is capped here, so that an endless loop at an absurd frame stays finite.
const MAX_CYCLES: u64 = 1 << 24;

/// The lowest node that the clips translate and that still has most of the skeleton under it. That is the hips, even
/// if the rig has a root above them.
pub fn find_carrier<'a>(model: &Model, clips: impl Iterator<Item = &'a Clip>) -> Option<usize> {
    let nodes = model.skeleton.nodes();
    // A node's load is the number of joints under it. For a model without joints, it is the number of parts.
    let mut loads: Vec<usize> = nodes.iter().map(|node| usize::from(node.is_joint)).collect();
    if !nodes.iter().any(|node| node.is_joint) {
        for part in &model.parts {
            loads[part.node] += 1;
        }
    }
    let total: usize = loads.iter().sum();
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            loads[parent] += loads[index];
        }
    }

    let mut moving = Vec::new();
    for channel in clips.flat_map(|clip| &clip.channels) {
        if let Track::Translation(curve) = &channel.track
            && Aabb::of(curve.values()).size().length() > MIN_TRAVEL * nodes[channel.target].rest.translation.length()
        {
            moving.push(channel.target);
        }
    }
    let root = moving.iter().copied().filter(|&node| loads[node] * 2 > total).min()?;
    let carries_body =
        |&node: &usize| model.skeleton.is_within(node, root) && loads[node] + MAX_JOINTS_ABOVE_HIPS >= loads[root];
    moving.into_iter().filter(carries_body).max()
}

/// The motion over the ground that takes the carrier from one matrix to another: a turn about Y and a translation.
/// A change of height of up to `min_climb` metres is ignored.
pub fn ground_motion(from: &Affine3A, to: &Affine3A, min_climb: f32) -> Affine3A {
    let change = rotation_of(&to.matrix3) * rotation_of(&from.matrix3).inverse();
    let heading = 2.0 * (change.y * change.w.signum()).atan2(change.w.abs());
    let is_turn = heading.abs() > MIN_TURN && change.y.hypot(change.w) > MIN_UPRIGHTNESS;
    let turn = if is_turn { Quat::from_rotation_y(heading) } else { Quat::IDENTITY };
    let mut translation = Vec3::from(to.translation - turn * from.translation);
    if translation.y.abs() <= min_climb {
        translation.y = 0.0;
    }
    Affine3A::from_rotation_translation(turn, translation)
}

/// A motion applied `count` times, by repeated squaring. A negative count applies its inverse.
pub fn repeated(motion: Affine3A, count: i64) -> Affine3A {
    let mut square = if count < 0 { motion.inverse() } else { motion }.as_daffine3();
    let mut result = DAffine3::IDENTITY;
    let mut remaining = count.unsigned_abs().min(MAX_CYCLES);
    while remaining > 0 {
        if remaining & 1 == 1 {
            result *= square;
        }
        square = square * square;
        remaining >>= 1;
    }
    result.as_affine3a()
}
