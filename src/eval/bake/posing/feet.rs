//! The targets of the handles that depend on ground contact: pinned feet, and balance over the feet.

use super::context::SolveContext;
use crate::base::diagnostic::{Result, WarningKind, Warnings};
use crate::base::math::smoothstep;
use crate::eval::bake::masses::LoadedMasses;
use crate::eval::bake::{dynamics, tracking};
use crate::eval::motion::Motion;
use crate::physics::{Dynamics, convex_hull, nearest_in_polygon};
use crate::scene::{Place, Plan};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

/// A lifted foot blends back to the clip over this many seconds, which is less than one step of a walk.
const RELEASE_SECONDS: f32 = 0.3;
/// A shift of weight is smoothed over this many seconds, since the support changes at once when a foot lifts.
const WEIGHT_SHIFT_SECONDS: f32 = 0.12;
/// The centre of mass is kept inside the support polygon shrunk to this share, so that the pose looks stable.
const SAFE_SUPPORT_SHARE: f32 = 0.5;
/// A point of a foot supports the body if it is within this many body sizes of the lowest one.
const SOLE_THICKNESS: f32 = 0.015;

/// The dynamics over the frames that are solved, which under a turntable are not the shot's.
fn analyse(context: &SolveContext, motion: &Motion) -> Result<Dynamics> {
    let plan = Plan { frames: context.frames, ..context.plan.clone() };
    dynamics::analyse(&plan, motion, context.mass_cache, motion.flights.as_deref())
}

/// For each foot and frame, the translation that cancels its sliding. A foot can still roll and pivot.
pub fn pin_offsets(
    context: &SolveContext,
    motion: &Motion,
    place: &Place,
    warnings: &mut Warnings,
) -> Result<[Vec<Vec3>; 2]> {
    let dynamics = analyse(context, motion)?;
    let frames = context.frames;
    if dynamics.is_in_place() {
        let name = &motion.actor.name;
        let message = format!("`{name}` is an in-place cycle, whose feet must slide, so they are not pinned");
        warnings.push(place.warning(WarningKind::UnpinnedFeet, message));
        return Ok([0, 1].map(|_| vec![Vec3::ZERO; frames.count()]));
    }
    let release_frames = RELEASE_SECONDS * context.plan.rate.fps() as f32;
    Ok([0, 1].map(|foot| {
        let planted = planted_offsets(&dynamics, foot, frames.first);
        frames.iter().map(|frame| blended_offset(&planted, frame, release_frames)).collect()
    }))
}

/// The frames on which a foot is planted, in order, each with the translation that cancels its sliding.
fn planted_offsets(dynamics: &Dynamics, foot: usize, first_frame: i32) -> Vec<(i32, Vec3)> {
    let mut offsets = Vec::new();
    for contact in dynamics.foot_contacts(foot) {
        // A foot is pinned where it is in the middle of its contact, or where it starts if it is down from the start.
        let (contact_start, _) = contact[0];
        let (_, pinned) = contact[if contact_start == first_frame { 0 } else { contact.len() / 2 }];
        offsets.extend(contact.into_iter().map(|(frame, slid)| (frame, pinned - slid)));
    }
    offsets
}

/// The offset on any frame. In the air, the last contact's offset fades out and the next one's fades in.
fn blended_offset(planted: &[(i32, Vec3)], frame: i32, release_frames: f32) -> Vec3 {
    let next = planted.partition_point(|&(planted_frame, _)| planted_frame <= frame);
    let before = planted[..next].last();
    let after = planted.get(next);
    let fade_frames = match (before, after) {
        (Some((lifted, _)), Some((landed, _))) => release_frames.min((landed - lifted) as f32),
        _ => release_frames,
    };
    let faded = |&(planted_frame, offset): &(i32, Vec3)| {
        offset * (1.0 - smoothstep(0.0, fade_frames, planted_frame.abs_diff(frame) as f32))
    };
    [before, after].into_iter().flatten().map(faded).sum()
}

/// For each frame, where the centre of mass must be for the actor to stand. In the air it is not moved.
pub fn balanced_centers(context: &SolveContext, motion: &Motion, masses: &LoadedMasses) -> Result<Vec<Vec3>> {
    let dynamics = analyse(context, motion)?;
    let size = motion.size(context.frames.first);
    let mut centers = Vec::new();
    let mut shifts = Vec::new();
    for frame in context.frames.iter() {
        let world_from_nodes = motion.posed(frame.into()).world_from_nodes();
        let center = masses.on(frame).center(&world_from_nodes);
        let support = support_polygon(motion, &world_from_nodes, size);
        let is_standing = !support.is_empty() && dynamics.is_supported(frame);
        centers.push(center);
        shifts.push(if is_standing { shift_into(&support, center) } else { Vec3::ZERO });
    }
    let shifts = tracking::smoothed(context.plan, &shifts, WEIGHT_SHIFT_SECONDS);
    Ok(centers.into_iter().zip(shifts).map(|(center, shift)| center + shift).collect())
}

/// The convex hull of the lowest points of the feet, seen from above. Any part of another creature counts as a foot.
fn support_polygon(motion: &Motion, world_from_nodes: &[Affine3A], size: f32) -> Vec<Vec2> {
    let skeleton = &motion.actor.model.skeleton;
    let is_foot = |node: usize| {
        motion.humanoid.as_ref().is_none_or(|human| human.legs.iter().any(|leg| skeleton.is_within(node, leg.chain[2])))
    };
    let feet = motion.hull.groups.iter().filter(|group| is_foot(group.node));
    let points =
        feet.flat_map(|group| group.points.iter().map(|&point| world_from_nodes[group.node].transform_point3(point)));
    let lowest = points.clone().map(|point| point.y).fold(f32::MAX, f32::min);
    let soles = points.filter(|point| point.y < lowest + SOLE_THICKNESS * size);
    convex_hull(soles.map(|point| point.xz()).collect())
}

/// The shortest horizontal move that brings `center` over the safe part of `support`.
fn shift_into(support: &[Vec2], center: Vec3) -> Vec3 {
    let middle = support.iter().sum::<Vec2>() / support.len() as f32;
    let safe: Vec<Vec2> = support.iter().map(|corner| middle.lerp(*corner, SAFE_SUPPORT_SHARE)).collect();
    let shift = nearest_in_polygon(&safe, center.xz()) - center.xz();
    Vec3::new(shift.x, 0.0, shift.y)
}
