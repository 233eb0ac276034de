//! Keeps a stuck pose on the floor of a set.
//!
//! Sticking moves a pose with the camera, which can drag its feet under the floor or lift them off it. The pose is
//! therefore scaled about the camera until it is back at its own height. Every point keeps its pixel, but the feet and
//! their shadow now meet the floor, and walls and pillars still hide the actor. Only pictures get this.

use crate::eval::{Frame, Shot};
use crate::model::CameraView;
use glam::{Affine3A, Vec3};

/// A camera near the floor would need a large change of distance, which would take the actor past its neighbours.
const MIN_SCALE: f32 = 0.4;
const MAX_SCALE: f32 = 1.25;
/// An orthographic camera must look down by this sine at least, for the same reason.
const MIN_DOWNWARD: f32 = 0.05;

/// Returns the frame with its stuck actors put back on the ground. It is `None` if nothing has to change.
pub fn grounded(shot: &Shot, frame: &Frame) -> Option<Frame> {
    let has_set = shot.plan.actors.iter().any(|actor| actor.set_parts.contains(&true));
    if !has_set || !frame.actors.iter().any(|actor| actor.is_stuck) {
        return None;
    }
    let mut grounded = frame.clone();
    for (index, actor) in grounded.actors.iter_mut().enumerate().filter(|(_, actor)| actor.is_stuck) {
        let bearer = bearer(shot, frame, index);
        let shown = &frame.actors[bearer];
        let outline = shot.actors[bearer].motion.outline(&shown.deformed.posed);
        let own_height = outline.iter().map(|point| point.y).fold(f32::MAX, f32::min);
        let shown_heights = outline.iter().map(|&point| shown.shown_from_posed.transform_point3(point).y);
        let correction = along_lines_of_sight(&frame.view, shown_heights.fold(f32::MAX, f32::min), own_height);
        actor.shown_from_posed = correction * actor.shown_from_posed;
    }
    Some(grounded)
}

/// The actor that stands on the ground for this one: its carrier's carrier, or the leader of its holds.
fn bearer(shot: &Shot, frame: &Frame, index: usize) -> usize {
    let actor = &shot.actors[index].motion.actor;
    let pose_frame = f64::from(frame.actors[index].pose_frame);
    let carrier = actor.attachment.as_ref().and_then(|attached| attached.spans[attached.span_at(pose_frame)].carrier);
    match carrier.map(|carrier| carrier.actor).or(actor.holds.leader()) {
        Some(other) => bearer(shot, frame, other),
        None => index,
    }
}

/// The move that takes the height `from` to the height `to`, and leaves the picture as it is.
fn along_lines_of_sight(view: &CameraView, from: f32, to: f32) -> Affine3A {
    let camera = view.position();
    if view.projection.orthographic {
        let downward = -view.forward().y;
        let distance = if downward > MIN_DOWNWARD { (from - to) / downward } else { 0.0 };
        return Affine3A::from_translation(view.forward() * distance);
    }
    if camera.y <= from.max(to) {
        return Affine3A::IDENTITY;
    }
    let scale = ((camera.y - to) / (camera.y - from)).clamp(MIN_SCALE, MAX_SCALE);
    Affine3A::from_translation(camera * (1.0 - scale)) * Affine3A::from_scale(Vec3::splat(scale))
}
