//! Bakes inverse kinematics and puppets, each actor after those that it reaches for.

mod feet;
mod performance;
mod reaching;

pub use performance::Performance;
pub use reaching::{Mark, Reaching};

use super::Motion;
use super::action::Action;
use super::camera::Cameras;
use super::physics::Scales;
use crate::base::diagnostic::{Result, Warnings};
use crate::base::math::rotation_of;
use crate::base::time::FrameRange;
use crate::character::anim::Pose;
use crate::scene::{Anchor, Camera, Plan, Point, Tracking};
use glam::Vec3;
use std::sync::Arc;

/// What a solve reads.
struct Setting<'a> {
    plan: &'a Plan,
    motions: &'a [Motion],
    scales: &'a Scales,
    frames: FrameRange,
}

impl Setting<'_> {
    fn point(&self, point: &Point, frame: i32) -> Vec3 {
        let (anchor, offset) = match point {
            Point::Keyed(keyed) => return keyed.at(frame),
            Point::Of(anchor, offset) => (anchor, *offset),
        };
        let (model, posed) = (&self.motions[anchor.actor].actor.model, self.motions[anchor.actor].posed(frame.into()));
        let Some(node) = anchor.node else {
            return Vec3::from(posed.world_from_model.translation)
                + rotation_of(&posed.world_from_model.matrix3) * offset;
        };
        let [now, rest] =
            [posed.world_from_model * posed.model_from_nodes[node], Pose::rest(model).model_from_nodes(model)[node]]
                .map(|matrix| rotation_of(&matrix.matrix3));
        posed.node_position(node) + now * rest.inverse() * offset
    }
}

fn has_screen_drag(motion: &Motion) -> bool {
    motion.actor.posing.iter().flat_map(|posing| posing.drags()).any(|drag| drag.screen.is_some())
}

/// The other actors that one reaches for.
fn needs(motions: &[Motion], index: usize) -> impl Iterator<Item = (usize, &crate::scene::Place)> {
    let points = motions[index].actor.posing.iter().flat_map(|posing| posing.points());
    points.filter_map(move |(place, point)| {
        if let Point::Of(anchor, _) = point {
            Some((anchor.actor, place)).filter(|other| other.0 != index)
        } else {
            None
        }
    })
}

fn followed_actors(camera: &Camera) -> impl Iterator<Item = usize> {
    let tracked = camera.tracking.map(
        |(Tracking::Follow(Anchor { actor, .. }) | Tracking::Focus(actor, _) | Tracking::RangeOfMotion(actor))| actor,
    );
    tracked.into_iter().chain(camera.aim.map(|anchor| anchor.actor))
}

/// A screen drag needs the cameras first. They then keep to the action as it was before it, which this gives.
pub fn solve(
    plan: &mut Plan,
    motions: &mut [Motion],
    scales: &Scales,
    warnings: &mut Warnings,
) -> Result<Option<Action>> {
    let mut waiting: Vec<usize> = (0..motions.len()).filter(|&index| motions[index].actor.posing.is_some()).collect();
    let mut staged: Option<(Action, Cameras)> = None;
    while let Some(&first) = waiting.first() {
        let is_ready = |index: &usize| needs(motions, *index).all(|(other, _)| !waiting.contains(&other));
        let Some(index) =
            waiting.iter().copied().filter(is_ready).min_by_key(|&index| has_screen_drag(&motions[index]))
        else {
            let next = |index: usize| needs(motions, index).find(|(other, _)| waiting.contains(other));
            let looping = waiting.iter().fold(first, |index, _| next(index).map_or(index, |other| other.0));
            let (other, place) = next(looping).unwrap_or((looping, &plan.place));
            let message = format!(
                "`{}` reaches for `{}`, which in turn depends on it",
                motions[looping].actor.name, motions[other].actor.name
            );
            return Err(place.error(message).help("give one of them a point in the world as its target"));
        };
        if staged.is_none() && has_screen_drag(&motions[index]) {
            if let Some((camera, actor)) = plan
                .cameras
                .iter()
                .find_map(|camera| Some((camera, followed_actors(camera).find(|actor| waiting.contains(actor))?)))
            {
                let error = camera.place.error(format!(
                    "the camera follows `{}`, whose motion depends on a `screen` drag under it",
                    motions[actor].actor.name
                ));
                return Err(error.help("place the camera by itself, or drag to a `target` in the world"));
            }
            let action = Action::sample(plan, &motions.iter().collect::<Vec<_>>());
            let cameras = Cameras::bake(plan, motions, scales, &action)?;
            staged = Some((action, cameras));
        }
        waiting.retain(|&other| other != index);
        let (frames, Some(posing)) = (frames_to_solve(plan, &motions[index])?, motions[index].actor.posing.clone())
        else {
            continue;
        };
        if !posing.handles.is_empty() {
            motions[index].reaching = Some(Arc::new(Reaching::bake(
                &Setting { plan, motions, scales, frames },
                &motions[index],
                &posing,
                warnings,
            )?));
        }
        if let Some(puppet) = &posing.puppet {
            if plan.stage.floor_height.is_none() {
                plan.stage.floor_height = Some(super::stage::automatic_height(
                    plan,
                    &Action::sample(plan, &motions.iter().collect::<Vec<_>>()),
                    warnings,
                ));
            }
            let (setting, cameras) =
                (Setting { plan, motions, scales, frames }, staged.as_ref().map(|staged| &staged.1));
            motions[index].performance = Some(Arc::new(Performance::bake(
                &setting,
                &motions[index],
                (&posing.rules, puppet),
                cameras,
                warnings,
            )?));
        }
    }
    Ok(staged.map(|staged| staged.0))
}

/// The shot's, but a turntable shows frames of the actor's own time.
fn frames_to_solve(plan: &Plan, motion: &Motion) -> Result<FrameRange> {
    let Some(turntable) = &plan.turntable else { return Ok(plan.frames) };
    let [first, last] = turntable.animation.map_or([f64::from(turntable.pose.unwrap_or(1)); 2], |repeat| repeat.span);
    let start = motion
        .actor
        .playback
        .span()
        .map(|span| span[0] * plan.rate.fps())
        .into_iter()
        .chain(motion.actor.keyed_frames().map(f64::from))
        .fold(first, f64::min);
    FrameRange::new(start.floor() as i64, last.ceil() as i64).map_err(|error| plan.place.key("turntable").locate(error))
}
