//! Ties attached actors to their carriers, and finds the grip that each hand-over leaves.

use super::action::MIN_TRAVEL;
use crate::base::diagnostic::{WarningKind, Warnings};
use crate::eval::motion::{Carrier, Load, Motion, Ride};
use crate::eval::mount::{Grip, Mount};
use crate::scene::{Anchor, Plan};
use glam::Affine3A;
use std::sync::Arc;

/// Gives each attached actor its carriers as they move now, and each carrier its loads. Call it after a motion changes.
pub fn link(plan: &Plan, motions: &mut [Motion]) {
    // A carrier is copied without its loads, or each copy would keep the ones before it alive.
    for &index in &plan.order {
        motions[index].loads.clear();
        motions[index].rides = rides(&motions[index], motions);
    }
    for &index in plan.order.iter().rev().filter(|&&index| plan.actors[index].mass_options.counts_with_carrier) {
        let motion = Arc::new(motions[index].clone());
        for carrier in plan.order.iter().copied().filter(|&other| motion.actor.carriers().any(|own| own == other)) {
            motions[carrier].loads.push(Load { carrier, motion: motion.clone() });
        }
    }
}

/// One ride for each span of the actor's attachment. `cast` holds its carriers.
pub fn rides(motion: &Motion, cast: &[Motion]) -> Vec<Ride> {
    let Some(attachment) = &motion.actor.attachment else { return Vec::new() };
    let carrier = |anchor: Anchor| {
        let motion = &cast[anchor.actor];
        Carrier { anchor, mount: Mount::new(&motion.actor.model, anchor.node), motion: Arc::new(motion.clone()) }
    };
    let spans = attachment.spans.iter();
    let rides: Vec<Ride> =
        spans.map(|span| Ride { carrier: span.carrier.map(carrier), grip: Grip::default() }).collect();
    let grips = grips(motion, |span, frame| rides[span].world_from_mount(frame.into()));
    rides.into_iter().zip(grips).map(|(ride, grip)| Ride { grip, ..ride }).collect()
}

/// The grip of each span. `world_from_mount` takes the index of a span, and a frame.
pub fn grips(motion: &Motion, world_from_mount: impl Fn(usize, i32) -> Affine3A) -> Vec<Grip> {
    let Some(attachment) = &motion.actor.attachment else { return Vec::new() };
    let mut grips = vec![Grip::default()];
    for (before, frame) in attachment.hand_overs().enumerate() {
        let keyed = motion.keyed_offset(frame.into());
        let in_world = world_from_mount(before, frame) * grips[before].apply(keyed);
        grips.push(Grip::between(keyed, &(world_from_mount(before + 1, frame).inverse() * in_world)));
    }
    grips
}

/// A character's clip moves its joints and not its origin, so what rides the origin stays behind.
pub fn warn_if_left_behind(plan: &Plan, motion: &Motion, warnings: &mut Warnings) {
    let carriers = motion.rides.iter().filter_map(|ride| ride.carrier.as_ref());
    for carrier in carriers.filter(|carrier| carrier.anchor.node.is_none()) {
        let body = &carrier.motion;
        let [start, end] = [plan.frames.first, plan.frames.last].map(|frame| {
            let posed = body.posed(frame.into());
            carrier.world_from_mount(&posed).inverse().transform_point3(body.anchor(&posed))
        });
        if start.distance(end) <= MIN_TRAVEL * body.size(plan.frames.first) {
            continue;
        }
        let name = &body.actor.name;
        let message = format!("`{}` rides the origin of `{name}`, whose clip travels away from it", motion.actor.name);
        let nodes = body.actor.model.skeleton.nodes();
        let joint = body.humanoid.as_ref().map_or("JOINT", |human| nodes[human.hips()].name.as_str());
        warnings.push(
            motion
                .actor
                .place
                .key("attach")
                .warning(WarningKind::LooseAttachment, message)
                .help(format!("attach it to \"{name}.{joint}\"")),
        );
    }
}
