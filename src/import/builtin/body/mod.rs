//! A body for a skeleton that has no mesh, so that motion capture renders and has plausible masses at once.

mod bones;
mod human;

use crate::character::anim::{Humanoid, Pose};
use crate::model::Model;

/// The mannequin, fitted to a humanoid's bones; for any other skeleton, a rounded rod on each bone.
pub fn add_body(model: &mut Model) {
    let places = Pose::rest(model).node_positions(model);
    let human = Humanoid::recognise(&model.skeleton)
        .filter(|human| human.leg_length(&places).min(human.seat(&places).distance(human.yoke(&places))) > 1e-6);
    let body = match human {
        Some(human) => Some(human::fit(model, &human, &places)),
        None => bones::rods(model, &places),
    };
    if let Some((mesh, influences)) = body {
        super::bind_at_rest(model, "body", mesh, influences);
    }
}
