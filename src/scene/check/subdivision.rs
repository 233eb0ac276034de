//! Checks an actor's `subdivide`, and gives the actor its subdivided meshes.

use super::context::Context;
use crate::base::diagnostic::{Result, WarningKind};
use crate::scene::plan::Actor;
use crate::scene::spec::{ActorSpec, Shading};
use std::sync::Arc;

/// One quad gives a million faces at this level.
const MAX_LEVELS: u32 = 10;

/// This comes after the actor's other checks, which are about the file's own meshes.
pub fn apply(spec: &ActorSpec, mut actor: Actor, context: &mut Context) -> Result<Actor> {
    let Some(levels @ 1..) = spec.subdivide else { return Ok(actor) };
    let place = actor.place.key("subdivide");
    place.require_within(levels, 0..=MAX_LEVELS, "the number of levels")?;
    if actor.look.shading == Shading::Influences {
        context.warnings.push(
            place.warning(WarningKind::UnusedKey, "this is ignored, since \"influences\" counts joints on the cage"),
        );
        return Ok(actor);
    }
    let subdivide = |cage: &_| context.library.subdivider.subdivide(cage, levels).map_err(|error| place.locate(error));
    for rigging in std::iter::once(&mut actor.rigging).chain(&mut actor.look.other_methods) {
        let smooth = subdivide(&rigging.model)?;
        Arc::make_mut(rigging).set_subdivision(smooth);
    }
    let smooth = subdivide(&actor.model)?;
    Ok(Actor { model: smooth.model, cage: Some(smooth.cage), ..actor })
}
