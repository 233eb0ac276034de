//! Generates a body for a skeleton that has no mesh, so that motion capture can be rendered and given masses.

mod bones;
mod human;

use super::bind::bind_at_rest;
use crate::character::anim::{Humanoid, Pose};
use crate::model::Model;

/// The mannequin cannot be fitted to legs or a torso shorter than this, in metres.
const MIN_LENGTH: f32 = 1e-6;

/// Adds the mannequin, fitted to the bones, if the skeleton is a humanoid. Otherwise adds a rounded rod on each bone.
pub fn add_body(model: &mut Model) {
    let rest = Pose::rest(model).node_positions(model);
    let has_size = |human: &Humanoid| {
        let torso_length = human.hip_center(&rest).distance(human.shoulder_center(&rest));
        human.leg_length(&rest).min(torso_length) > MIN_LENGTH
    };
    let body = match Humanoid::recognise(&model.skeleton).filter(has_size) {
        Some(human) => Some(human::fit(model, &human, &rest)),
        None => bones::rods(model, &rest),
    };
    if let Some((mesh, influences)) = body {
        bind_at_rest(model, "body", mesh, influences);
    }
}
