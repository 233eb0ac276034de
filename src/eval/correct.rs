//! Applies the corrections that a scene asks for, to the actor or to a ghost of it, and stands references beside actors.

use super::Motion;
use super::physics::{Scales, dynamics};
use crate::base::choice::name_of;
use crate::base::color::Color;
use crate::base::diagnostic::{Result, Warnings};
use crate::base::math::Aabb;
use crate::base::time::FrameRange;
use crate::import::builtin;
use crate::model::{Alpha, Material};
use crate::physics::{Corrections, TimeWarp};
use crate::scene::{Actor, Correction, PathCorrection, Plan, Reference, Role};
use glam::Vec3;
use std::sync::Arc;

const GHOST: Color = Color([0xFF, 0x5A, 0x4A, 0x8C]);
const REFERENCE: Color = Color::hex(0x8F_B59A);

/// Corrects the motions, and adds ghosts after them. A shot that takes its length from its clips follows a retime.
pub fn apply(plan: &mut Plan, motions: &mut Vec<Motion>, scales: &Scales, warnings: &mut Warnings) -> Result<()> {
    let (mut ghosts, mut lasts) = (Vec::new(), Vec::new());
    for motion in motions.iter_mut().filter(|motion| motion.actor.moves()) {
        let Some(correction) = motion.actor.correction else {
            lasts.push(plan.frames.last);
            continue;
        };
        let (mut corrected, frames) = correct(plan, motion, correction, scales, warnings)?;
        lasts.push(frames.last);
        if correction.is_ghost {
            lasts.push(plan.frames.last);
            corrected.offset = correction.ghost_offset.unwrap_or_else(|| beside(plan, motion));
            let material = Material { alpha: Alpha::Blend, ..Material::plain(GHOST.linear()) };
            let name = format!("{} corrected", motion.actor.name);
            corrected.actor = Actor {
                name,
                role: Role::Ghost,
                material: Some(Arc::new(material)),
                overlays: Vec::new(),
                look: Default::default(),
                ..corrected.actor
            };
            ghosts.push(corrected);
        } else {
            *motion = corrected;
        }
    }
    if !plan.frames_are_given {
        plan.frames.last = lasts.into_iter().max().unwrap_or(plan.frames.last);
    }
    motions.extend(ghosts);
    Ok(())
}

/// The corrected motion, and the frames that the shot's motion then takes.
fn correct(
    plan: &Plan,
    original: &Motion,
    correction: Correction,
    scales: &Scales,
    warnings: &mut Warnings,
) -> Result<(Motion, FrameRange)> {
    let (mut motion, mut plan) = (original.clone(), plan.clone());
    let (gravity, place) = (plan.physics.gravity, original.actor.place.key("correct"));
    let mut found = dynamics(&plan, &motion, scales, motion.flights.as_deref())?;
    if found.flights.is_empty() || found.is_in_place && motion.flights.is_none() {
        let reason = if found.flights.is_empty() { "has no flight" } else { "is an in-place cycle" };
        let warning = place.warning(format!("`{}` {reason}, so nothing is corrected", motion.actor.name));
        warnings.push(warning.help(format!("flights can be given in `{}`", motion.actor.place.key("flights").name())));
        return Ok((motion, plan.frames));
    }
    // A correction may move a body into or off the ground, so the flights stay the ones found now.
    let mut flights: Vec<FrameRange> = found.flights.iter().map(|flight| flight.frames).collect();
    for is_tempo in [true, false] {
        let warp = match is_tempo {
            true if correction.tempo => {
                let apparent = found
                    .apparent_gravity()
                    .ok_or_else(|| place.key("tempo").error("no flight is long enough to show the motion's scale"))?;
                TimeWarp::uniform(plan.frames, f64::from(apparent / gravity).powf(0.5 * f64::from(correction.strength)))
            }
            false if correction.path == Some(PathCorrection::Retime) => {
                TimeWarp::of_flights(&found, gravity, plan.rate.fps(), correction.strength)
            }
            _ => continue,
        };
        let warped = |range: FrameRange| {
            FrameRange::new(warp.warped(range.first), warp.warped(range.last)).map_err(|error| place.locate(error))
        };
        flights = flights.into_iter().map(warped).collect::<Result<_>>()?;
        plan.frames = warped(plan.frames)?;
        motion.warps.push(warp);
        found = dynamics(&plan, &motion, scales, Some(&flights))?;
    }
    let strength = |is_on: bool| f32::from(is_on) * correction.strength;
    motion.corrections =
        Corrections::new(&found, gravity, strength(correction.path.is_some()), strength(correction.spin));
    motion.flights = Some(flights);
    Ok((motion, plan.frames))
}

/// The direction in which an actor travels over the ground, if it goes anywhere.
fn heading(plan: &Plan, motion: &Motion) -> Option<Vec3> {
    let [start, end] = [plan.frames.first, plan.frames.last]
        .map(|frame| Aabb::of(motion.outline(&motion.posed(frame.into()))).center());
    Some((end - start).with_y(0.0))
        .filter(|travel| travel.length() > 0.35 * motion.size(plan.frames.first))
        .map(Vec3::normalize)
}

/// Clear of the actor, and square to its travel, so that the two can be compared along the way.
fn beside(plan: &Plan, motion: &Motion) -> Vec3 {
    heading(plan, motion).map_or(Vec3::X, |heading| Vec3::Y.cross(heading)) * 0.55 * motion.size(plan.frames.first)
}

/// Stands something of known size next to each actor that asks for it, where that actor starts.
pub fn add_references(plan: &Plan, motions: &mut Vec<Motion>) -> Result<()> {
    let mut references = Vec::new();
    for motion in motions.iter().filter(|motion| motion.actor.role == Role::Cast) {
        let Some(kind) = motion.actor.reference else { continue };
        let model =
            Arc::new(builtin::load(&if kind == Reference::Human { "mannequin".into() } else { name_of(kind) })?);
        let material = (kind == Reference::Human).then(|| Arc::new(Material::plain(REFERENCE.linear())));
        let actor = Actor {
            role: Role::Reference,
            material,
            ..Actor::still(name_of(kind), motion.actor.place.key("reference"), model)
        };
        let mut reference = Motion::new(actor, plan.rate, &[]);
        let [own, theirs] =
            [&reference, motion].map(|motion| Aabb::of(motion.outline(&motion.posed(plan.frames.first.into()))));
        let theirs = if theirs.is_empty() { Aabb::of([Vec3::ZERO]) } else { theirs };
        let gap = 0.1 * own.size().y.max(theirs.size().y);
        // Behind where it starts, and so out of its way.
        let away = heading(plan, motion).map_or(Vec3::NEG_X, |heading| -heading);
        let clear = theirs.center() + away * (gap + (own.size() + theirs.size()).dot(away.abs()) / 2.0);
        reference.offset = clear.with_y(plan.stage.floor_height.unwrap_or(0.0));
        references.push(reference);
    }
    motions.extend(references);
    Ok(())
}
