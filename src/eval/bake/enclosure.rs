//! Finds the walls and ceilings that would keep the key light from the action.
//!
//! Most lights cast shadows along parallel rays from far away, so a room would be in its own shadow. Its shell therefore casts
//! none, as if the light hung inside it. Furniture and pillars still cast theirs.

use super::action::Action;
use super::scenery::{Piece, Scenery};
use crate::base::math::Aabb;
use crate::eval::motion::Motion;
use crate::render::draw::Lighting;
use crate::scene::{Actor, Plan};
use glam::{Vec3, Vec3Swizzles};
use std::collections::HashSet;

/// The light is looked for from this many places along each actor's path.
const PROBES_PER_ACTOR: usize = 5;
/// Only this many actors are asked, since a crowd stands in one room.
const MAX_PROBED_ACTORS: usize = 8;
/// A piece that is narrower than this share of its height is a pillar.
const MAX_PILLAR_WIDTH: f32 = 0.3;
/// A piece that rises less than this share of the subject's size above the feet is the floor.
const MAX_FLOOR_RISE: f32 = 0.02;

/// Returns the index of the actor and of the part for each piece that must not cast a shadow.
pub fn find(
    plan: &Plan,
    motions: &[Motion],
    action: &Action,
    camera: Vec3,
    lighting: &Lighting,
) -> HashSet<[usize; 2]> {
    let lamp = lighting.lamps.first().map(|lamp| lamp.position);
    // A sun that the scene asks for is outside, and shines only through the windows.
    if lamp == Some(None) {
        return HashSet::new();
    }
    let lamp = lamp.flatten();
    let has_set = plan.actors.iter().any(|actor| actor.set_parts.contains(&true));
    // A set without characters is all the action there is, so the camera tells whether the shot is indoors.
    let is_scenery = |actor: &Actor, part: usize| if has_set { actor.is_set_part(part) } else { !actor.moves() };
    let scenery = Scenery::new(motions, plan.frames.first, is_scenery);
    let probes = if has_set { probes(action) } else { vec![camera] };
    let whole = scenery.bounds();
    if whole.is_empty() || probes.is_empty() {
        return HashSet::new();
    }
    let is_closed = |from: Vec3, towards: Vec3| scenery.blocks(from, from + towards * whole.size().length());
    let is_shadowed = |&probe: &Vec3| is_closed(probe, lighting.to_key);
    let is_indoors = match lamp {
        Some(lamp) => is_closed(lamp, lighting.to_key),
        // Under the open sky, an actor may walk through the shadow of a house, as long as it comes out again.
        None => probes.iter().any(|&probe| is_closed(probe, Vec3::Y)) || probes.iter().all(is_shadowed),
    };
    if !is_indoors {
        return HashSet::new();
    }
    let inside = if has_set { action.bounds } else { Aabb::of([camera]) };
    let headroom = lamp.map_or(inside.max.y, |lamp| lamp.y.min(inside.max.y));
    let floor_top = if has_set { inside.min.y + MAX_FLOOR_RISE * action.subject_size } else { f32::MIN };
    let is_before_lamp = |piece: &Piece| lamp.is_some_and(|lamp| piece.blocks(inside.center(), lamp));
    // The floor would only spread the shadow map thinly.
    let is_left_out = |piece: &&Piece| {
        piece.bounds.max.y < floor_top || (is_shell(piece.bounds, headroom, whole) && !is_before_lamp(piece))
    };
    scenery.pieces.iter().filter(is_left_out).map(|piece| [piece.actor, piece.part]).collect()
}

/// The middle of each actor, at a few places along its path.
fn probes(action: &Action) -> Vec<Vec3> {
    let paths = action.actor_bounds.iter().take(MAX_PROBED_ACTORS);
    let sampled = paths.flat_map(|path| path.iter().step_by(path.len().div_ceil(PROBES_PER_ACTOR)));
    sampled.filter(|bounds| !bounds.is_empty()).map(Aabb::center).collect()
}

/// Whether a piece hangs above the actors' heads or is a wall. An actor may jump higher than the ceiling, so the upper
/// half of the set counts as above them too.
fn is_shell(piece: Aabb, headroom: f32, set: Aabb) -> bool {
    let overhead = headroom.min(set.center().y);
    let is_pillar = piece.size().xz().max_element() < MAX_PILLAR_WIDTH * piece.size().y;
    piece.min.y > overhead || (piece.max.y > overhead && !is_pillar)
}
