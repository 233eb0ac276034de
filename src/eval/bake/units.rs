//! Warns of an actor whose size suggests that its file is in another unit.

use crate::base::diagnostic::{WarningKind, Warnings};
use crate::eval::motion::Motion;
use crate::scene::{Actor, Plan};
use std::ops::Range;

/// A character whose size is outside these metres was probably saved in another unit.
const LIKELY_SIZES: Range<f32> = 0.025..50.0;

/// A ruler prints a length, so it is checked unless the scene has chosen the actor's unit or scale.
pub fn check_ruler(plan: &Plan, motions: &[Motion], warnings: &mut Warnings) {
    if !plan.turntable.as_ref().is_some_and(|turntable| turntable.has_ruler) {
        return;
    }
    let sized = motions[..plan.actors.len()].iter().map(|motion| (&motion.actor, motion.size(plan.frames.first)));
    // The ruler measures the whole turntable, so a small prop beside a character does not matter.
    let Some((actor, size)) = sized.max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
    if size > 0.0 && !actor.place.key("unit").is_set() && !actor.place.key("scale").is_set() {
        warn_if_doubtful(actor, size, None, warnings);
    }
}

/// `size` is in metres, and `mass` in kilograms.
pub fn warn_if_doubtful(actor: &Actor, size: f32, mass: Option<f32>, warnings: &mut Warnings) {
    if LIKELY_SIZES.contains(&size) {
        return;
    }
    let Actor { place, name, model, .. } = actor;
    // The usual mistake is between metres and centimetres.
    let likely_unit = model.basis.unit * if size > 1.0 { 0.01 } else { 100.0 };
    let weight = mass.map_or(String::new(), |mass| format!(" and weighs {mass:.3e} kg"));
    let message = format!("`{name}` is {size:.3} m across{weight}, so its file may be in another unit");
    let help = format!("if so, set `{}`, perhaps to {likely_unit}", place.key("unit").name());
    warnings.push(place.warning(WarningKind::ImplausibleSize, message).help(help));
}
