//! Solves the handles and puppets of all actors, on the motion before corrections and holds.

use super::context::SolveContext;
use super::ik::ActorHandles;
use super::order::{self, has_screen_drag};
use super::puppet;
use super::targets::{self, Targets};
use crate::base::diagnostic::{Result, Warnings};
use crate::base::time::FrameRange;
use crate::eval::bake::action::Action;
use crate::eval::bake::attach;
use crate::eval::bake::camera::Cameras;
use crate::eval::bake::masses::MassCache;
use crate::eval::bake::stage::default_floor_height;
use crate::eval::motion::Motion;
use crate::scene::{Anchor, Camera, Plan, Tracking};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What later steps need of the solve.
#[derive(Default)]
pub struct Solved {
    /// A screen drag needs the cameras, so they are then fitted to the action as it is before the drag. This is that
    /// action, and the final cameras must be fitted to it too.
    pub framed_action: Option<Action>,
    /// The actors that have handles, in the order in which they were solved.
    pub(super) actors: Vec<SolvedActor>,
}

pub struct SolvedActor {
    pub index: usize,
    pub handles: ActorHandles,
    /// The targets that the handles were last solved for.
    pub targets: Targets,
}

/// Bakes the handles and the puppet of every actor into `motions`.
pub fn solve(
    plan: &mut Plan,
    motions: &mut [Motion],
    mass_cache: &MassCache,
    warnings: &mut Warnings,
) -> Result<Solved> {
    let batches = order::batches(plan)?;
    let mut solved = Solved::default();
    let mut cameras = None;
    for (at, batch) in batches.iter().enumerate() {
        if cameras.is_none() && batch.iter().any(|&index| has_screen_drag(&plan.actors[index])) {
            require_independent_cameras(plan, &batches[at..].concat())?;
            let action = Action::sample(plan, motions.iter());
            cameras = Some(Cameras::bake(plan, motions, mass_cache, &action)?);
            solved.framed_action = Some(action);
        }
        solved.actors.extend(solve_handles(plan, motions, batch, mass_cache, warnings)?);
        for &index in batch {
            simulate_puppet(plan, motions, index, cameras.as_ref(), mass_cache, warnings)?;
        }
    }
    Ok(solved)
}

/// A solve may move its own targets, as when an actor looks at its hand. So it is repeated until they stay in place.
fn solve_handles(
    plan: &Plan,
    motions: &mut [Motion],
    batch: &[usize],
    mass_cache: &MassCache,
    warnings: &mut Warnings,
) -> Result<Vec<SolvedActor>> {
    let mut solved = BTreeMap::<usize, SolvedActor>::new();
    for rounds_left in (0..targets::max_rounds(plan)).rev() {
        let mut has_changed = false;
        for &index in batch {
            let posing = plan.actors[index].posing.as_ref().filter(|posing| !posing.handles.is_empty());
            let Some(posing) = posing else { continue };
            let mut unsolved = motions[index].clone();
            unsolved.ik = None;
            let frames = frames_to_solve(plan, &unsolved)?;
            let targets = Targets::read(&*motions, index, &unsolved, &posing.handles, frames);
            if let Some(before) = solved.get(&index) {
                if targets.is_like(&before.targets) {
                    continue;
                }
                if rounds_left == 0 {
                    targets.warn_if_unsettled(&before.targets, &posing.handles, warnings);
                }
            }
            let context = SolveContext { plan, motions, mass_cache, frames };
            let handles = ActorHandles::new(&context, unsolved, posing.clone(), &targets, warnings)?;
            motions[index].ik = Some(Arc::new(handles.solve(&targets)));
            attach::link(plan, motions);
            solved.insert(index, SolvedActor { index, handles, targets });
            has_changed = true;
        }
        if !has_changed {
            break;
        }
    }
    Ok(solved.into_values().collect())
}

fn simulate_puppet(
    plan: &mut Plan,
    motions: &mut [Motion],
    index: usize,
    cameras: Option<&Cameras>,
    mass_cache: &MassCache,
    warnings: &mut Warnings,
) -> Result<()> {
    let Some(posing) = motions[index].actor.posing.clone() else { return Ok(()) };
    let Some(settings) = &posing.puppet else { return Ok(()) };
    // The puppet collides with the floor, so the floor's height must be fixed first.
    if plan.stage.floor_height.is_none() {
        let action = Action::sample(plan, motions.iter());
        plan.stage.floor_height = Some(default_floor_height(plan, &action, warnings));
    }
    let frames = frames_to_solve(plan, &motions[index])?;
    let context = SolveContext { plan, motions, mass_cache, frames };
    let baked = puppet::bake(&context, &motions[index], &posing.rules, settings, cameras, warnings)?;
    motions[index].puppet = Some(Arc::new(baked));
    attach::link(plan, motions);
    Ok(())
}

/// Fails if a camera follows or aims at an actor that has not been solved yet, or at one that rides such an actor.
fn require_independent_cameras(plan: &Plan, unsolved: &[usize]) -> Result<()> {
    for camera in &plan.cameras {
        let mut followed = followed_actors(camera).flat_map(|actor| order::with_carriers(&plan.actors, actor));
        if let Some(actor) = followed.find(|actor| unsolved.contains(actor)) {
            let name = &plan.actors[actor].name;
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
    let carriers = camera.source.iter().flat_map(|source| source.carrier.carriers());
    [tracked, camera.aim.map(|anchor| anchor.actor)].into_iter().flatten().chain(carriers)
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
