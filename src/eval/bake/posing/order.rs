//! Solves the actors in order of dependence, and refuses a cycle.

use super::context::SolveContext;
use super::{ik, puppet};
use crate::base::diagnostic::{Error, Result, Warnings};
use crate::base::time::FrameRange;
use crate::eval::bake::action::Action;
use crate::eval::bake::camera::Cameras;
use crate::eval::bake::masses::MassCache;
use crate::eval::bake::stage::default_floor_height;
use crate::eval::motion::Motion;
use crate::scene::{Anchor, Camera, Place, Plan, Point, Tracking};
use std::sync::Arc;

/// Bakes the handles and the puppet of every actor into `motions`.
///
/// A screen drag needs the cameras, so they are then fitted to the action as it is before the drag. That action is
/// returned, and the final cameras must be fitted to it too.
pub fn solve(
    plan: &mut Plan,
    motions: &mut [Motion],
    mass_cache: &MassCache,
    warnings: &mut Warnings,
) -> Result<Option<Action>> {
    let mut unsolved: Vec<usize> = (0..motions.len()).filter(|&index| motions[index].actor.posing.is_some()).collect();
    let mut framed_action = None;
    let mut cameras = None;
    while !unsolved.is_empty() {
        let index = next_actor(motions, &unsolved).ok_or_else(|| cycle_error(plan, motions, &unsolved))?;
        if cameras.is_none() && has_screen_drag(&motions[index]) {
            require_independent_cameras(plan, motions, &unsolved)?;
            let action = Action::sample(plan, motions.iter());
            cameras = Some(Cameras::bake(plan, motions, mass_cache, &action)?);
            framed_action = Some(action);
        }
        solve_actor(plan, motions, index, cameras.as_ref(), mass_cache, warnings)?;
        unsolved.retain(|&other| other != index);
    }
    Ok(framed_action)
}

fn solve_actor(
    plan: &mut Plan,
    motions: &mut [Motion],
    index: usize,
    cameras: Option<&Cameras>,
    mass_cache: &MassCache,
    warnings: &mut Warnings,
) -> Result<()> {
    let Some(posing) = motions[index].actor.posing.clone() else { return Ok(()) };
    let frames = frames_to_solve(plan, &motions[index])?;
    if !posing.handles.is_empty() {
        let context = SolveContext { plan, motions, mass_cache, frames };
        let baked = ik::bake(&context, &motions[index], &posing, warnings)?;
        motions[index].ik = Some(Arc::new(baked));
    }
    if let Some(settings) = &posing.puppet {
        // The puppet collides with the floor, so the floor's height must be fixed first.
        if plan.stage.floor_height.is_none() {
            let action = Action::sample(plan, motions.iter());
            plan.stage.floor_height = Some(default_floor_height(plan, &action, warnings));
        }
        let context = SolveContext { plan, motions, mass_cache, frames };
        let baked = puppet::bake(&context, &motions[index], &posing.rules, settings, cameras, warnings)?;
        motions[index].puppet = Some(Arc::new(baked));
    }
    Ok(())
}

/// An actor that waits for no other. One with a screen drag comes as late as it can, since it fixes the cameras.
fn next_actor(motions: &[Motion], unsolved: &[usize]) -> Option<usize> {
    let ready = unsolved.iter().copied().filter(|&index| unsolved_dependency(motions, unsolved, index).is_none());
    ready.min_by_key(|&index| has_screen_drag(&motions[index]))
}

/// Another unsolved actor that the actor at `index` reaches for, with the place in the scene that says so.
fn unsolved_dependency<'a>(motions: &'a [Motion], unsolved: &[usize], index: usize) -> Option<(usize, &'a Place)> {
    motions[index].actor.posing.as_ref()?.points().find_map(|(place, point)| match point {
        Point::Of(Anchor { actor, .. }, _) if *actor != index && unsolved.contains(actor) => Some((*actor, place)),
        _ => None,
    })
}

/// The error for when every unsolved actor waits for another.
fn cycle_error(plan: &Plan, motions: &[Motion], unsolved: &[usize]) -> Error {
    let dependency = |index: usize| unsolved_dependency(motions, unsolved, index).unwrap_or((index, &plan.place));
    // After as many steps as there are actors, a walk along the dependencies is inside a cycle.
    let mut index = unsolved[0];
    for _ in unsolved {
        (index, _) = dependency(index);
    }
    let (other, place) = dependency(index);
    let [name, other_name] = [index, other].map(|index| &motions[index].actor.name);
    place
        .error(format!("`{name}` reaches for `{other_name}`, which in turn depends on it"))
        .help("give one of them a point in the world as its target")
}

fn has_screen_drag(motion: &Motion) -> bool {
    motion.actor.posing.as_ref().is_some_and(|posing| posing.drags().iter().any(|drag| drag.screen.is_some()))
}

/// Fails if a camera follows or aims at an actor that has not been solved yet.
fn require_independent_cameras(plan: &Plan, motions: &[Motion], unsolved: &[usize]) -> Result<()> {
    for camera in &plan.cameras {
        if let Some(actor) = followed_actors(camera).find(|actor| unsolved.contains(actor)) {
            let name = &motions[actor].actor.name;
            let message =
                format!("the camera follows `{name}`, but a `screen` drag makes that motion depend on the camera");
            let help = "give the camera a path of its own, or drag to a `target` in the world";
            return Err(camera.place.error(message).help(help));
        }
    }
    Ok(())
}

fn followed_actors(camera: &Camera) -> impl Iterator<Item = usize> {
    let tracked = camera.tracking.map(|tracking| match tracking {
        Tracking::Follow(Anchor { actor, .. }) | Tracking::Focus(actor, _) | Tracking::RangeOfMotion(actor) => actor,
    });
    [tracked, camera.aim.map(|anchor| anchor.actor)].into_iter().flatten()
}

/// These are the shot's frames. A turntable shows frames of the actor's own animation, which is solved from its start.
fn frames_to_solve(plan: &Plan, motion: &Motion) -> Result<FrameRange> {
    let Some(turntable) = &plan.turntable else { return Ok(plan.frames) };
    let [mut first, last] = match turntable.animation {
        Some(repeat) => repeat.span,
        None => [f64::from(turntable.pose.unwrap_or(1)); 2],
    };
    if let Some([start_seconds, _]) = motion.actor.playback.span() {
        first = first.min(start_seconds * plan.rate.fps());
    }
    let first = motion.actor.keyed_frames().map(f64::from).fold(first, f64::min);
    FrameRange::new(first.floor() as i64, last.ceil() as i64).map_err(|error| plan.place.key("turntable").locate(error))
}
