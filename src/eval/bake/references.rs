//! Stands an object of known size, such as a person, next to each actor that asks for one.

use super::action::heading;
use crate::base::choice::name_of;
use crate::base::color::Color;
use crate::base::diagnostic::Result;
use crate::base::math::Aabb;
use crate::eval::motion::Motion;
use crate::import::builtin;
use crate::model::Material;
use crate::scene::{Actor, Plan, Reference, Role};
use glam::Vec3;
use std::sync::Arc;

/// A reference person is green, so that it is not taken for an actor.
const PERSON_COLOR: Color = Color::hex(0x8F_B59A);
/// The gap between a reference and its actor, as a share of the taller one's height.
const GAP: f32 = 0.1;

/// Appends the references to `motions`.
pub fn add(plan: &Plan, motions: &mut Vec<Motion>) -> Result<()> {
    let mut references = Vec::new();
    for motion in motions.iter().filter(|motion| motion.actor.role == Role::Cast) {
        let Some(kind) = motion.actor.reference else { continue };
        let mut reference = Motion::new(reference_actor(kind, &motion.actor)?, plan.rate, &[]);
        reference.offset = position_beside(plan, motion, reference.bounds(plan.frames.first).size());
        references.push(reference);
    }
    motions.extend(references);
    Ok(())
}

fn reference_actor(kind: Reference, beside: &Actor) -> Result<Actor> {
    let is_person = kind == Reference::Human;
    let model = if is_person { builtin::load("mannequin")? } else { builtin::load(&name_of(kind))? };
    Ok(Actor {
        role: Role::Reference,
        material: is_person.then(|| Arc::new(Material::plain(PERSON_COLOR.linear()))),
        ..Actor::still(name_of(kind), beside.place.key("reference"), Arc::new(model))
    })
}

/// A position on the floor for an object of `size`. It is behind where the actor starts, and so out of its way.
fn position_beside(plan: &Plan, motion: &Motion, size: Vec3) -> Vec3 {
    let bounds = motion.bounds(plan.frames.first);
    let bounds = if bounds.is_empty() { Aabb::of([Vec3::ZERO]) } else { bounds };
    let gap = GAP * size.y.max(bounds.size().y);
    let away = heading(plan, motion).map_or(Vec3::NEG_X, |heading| -heading);
    let position = bounds.center() + away * (gap + (size + bounds.size()).dot(away.abs()) / 2.0);
    position.with_y(plan.stage.floor_height.unwrap_or(0.0))
}
