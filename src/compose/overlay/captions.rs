//! Short texts that say what an actor is or does.

use crate::base::math::Aabb;
use crate::compose::onion_skins;
use crate::compose::palette::{PHYSICAL, TEXT};
use crate::compose::subject::Subject;
use crate::render::draw::Canvas;
use crate::scene::Role;
use glam::Vec2;

pub fn draw_onion_legend(_: &Subject, canvas: &mut Canvas) {
    canvas.legend("■ before", onion_skins::BEFORE);
    canvas.legend("■ after", onion_skins::AFTER);
}

/// Names the joint that a range-of-motion test is moving.
pub fn draw_tested_joint(subject: &Subject, canvas: &mut Canvas) {
    let Some((test, is_twisting)) = subject.baked.motion.tested_joint(subject.number) else { return };
    let joint = &subject.actor().model.skeleton.nodes()[test.joint].name;
    let movement = if is_twisting { "twist" } else { "bend" };
    canvas.legend(format!("{joint}: {movement}"), TEXT);
}

/// Explains a ghost in the legend, and gives the heights of a scale reference and of the actor beside it.
pub fn draw_role(subject: &Subject, canvas: &mut Canvas) {
    let actor = subject.actor();
    if actor.role == Role::Ghost {
        canvas.legend("■ corrected", PHYSICAL);
    } else if actor.role == Role::Reference || actor.reference.is_some() {
        draw_height(subject, canvas);
    }
}

fn draw_height(subject: &Subject, canvas: &mut Canvas) {
    let motion = &subject.baked.motion;
    let bounds = Aabb::of(motion.outline(&subject.shown.deformed.posed));
    let is_reference = motion.actor.role == Role::Reference;
    let height = if is_reference { bounds.size().y } else { motion.size(subject.shot.plan.frames.first) };
    let top = subject.shown.shown_from_posed.transform_point3(bounds.center().with_y(bounds.max.y));
    canvas.callout(format!("{} {height:.2} m", motion.actor.name), TEXT, top, Vec2::NEG_Y);
}
