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

/// Names the move that a range of motion is making.
pub fn draw_tested_move(subject: &Subject, canvas: &mut Canvas) {
    let Some(made) = subject.baked.motion.tested_move(subject.number) else { return };
    let angle = if made.degrees > 0.0 { format!(" {:.0}°", made.degrees) } else { String::new() };
    canvas.legend(format!("{}{angle}", made.name), TEXT);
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
