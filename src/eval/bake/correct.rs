//! Applies the physical corrections that a scene asks for, to the actor itself or to a ghost beside it.

use super::action::heading;
use super::masses::MassCache;
use super::{attach, dynamics};
use crate::base::color::Color;
use crate::base::diagnostic::{Result, WarningKind, Warnings};
use crate::base::time::FrameRange;
use crate::eval::motion::Motion;
use crate::model::{Alpha, Material};
use crate::physics::{Corrections, Dynamics, TimeWarp};
use crate::scene::{Actor, Correction, PathCorrection, Plan, Role};
use glam::Vec3;
use std::sync::Arc;

/// A ghost is translucent red, the colour of what is physically right.
const GHOST_COLOR: Color = Color([0xFF, 0x5A, 0x4A, 0x8C]);
/// A ghost stands this many body sizes to the side, so that the two do not overlap.
const GHOST_DISTANCE: f32 = 0.55;

/// Corrects the motions, and appends the ghosts. A shot that takes its length from its clips follows a retime.
pub fn apply(
    plan: &mut Plan,
    motions: &mut Vec<Motion>,
    mass_cache: &MassCache,
    warnings: &mut Warnings,
) -> Result<()> {
    let mut ghosts = Vec::new();
    let mut last_frames = Vec::new();
    for index in plan.order.clone() {
        let motion = &motions[index];
        let Some(correction) = motion.actor.correction.filter(|_| motion.actor.moves()) else {
            // What is only carried lasts as long as its carrier does.
            if motion.actor.moves_itself() {
                last_frames.push(plan.frames.last);
            }
            continue;
        };
        let (corrected, frames) = correct(plan, motion, correction, mass_cache, warnings)?;
        last_frames.push(frames.last);
        if correction.is_ghost {
            last_frames.push(plan.frames.last);
            let offset = correction.ghost_offset.unwrap_or_else(|| default_ghost_offset(plan, motion));
            ghosts.push(into_ghost(corrected, offset));
        } else {
            motions[index] = corrected;
            attach::link(plan, motions);
        }
    }
    if !plan.frames_are_given {
        plan.frames.last = last_frames.into_iter().max().unwrap_or(plan.frames.last);
    }
    motions.extend(ghosts);
    Ok(())
}

fn into_ghost(mut motion: Motion, offset: Vec3) -> Motion {
    motion.offset = offset;
    motion.actor = Actor {
        name: format!("{} corrected", motion.actor.name),
        role: Role::Ghost,
        material: Some(Arc::new(Material { alpha: Alpha::Blend, ..Material::plain(GHOST_COLOR.linear()) })),
        overlays: Vec::new(),
        look: Default::default(),
        ..motion.actor
    };
    motion
}

/// The offset is at right angles to the actor's travel, so that the two can be compared along the way.
fn default_ghost_offset(plan: &Plan, motion: &Motion) -> Vec3 {
    let side = heading(plan, motion).map_or(Vec3::X, |heading| Vec3::Y.cross(heading));
    side * GHOST_DISTANCE * motion.size(plan.frames.first)
}

/// Returns the corrected motion, and the shot's frames as its retimes change them.
fn correct(
    plan: &Plan,
    motion: &Motion,
    correction: Correction,
    mass_cache: &MassCache,
    warnings: &mut Warnings,
) -> Result<(Motion, FrameRange)> {
    let Actor { name, place, .. } = &motion.actor;
    let dynamics = dynamics::analyse(plan, motion, mass_cache, motion.flights.as_deref())?;
    if dynamics.flights.is_empty() || (dynamics.is_in_place() && motion.flights.is_none()) {
        let reason = if dynamics.flights.is_empty() { "has no flight" } else { "is an in-place cycle" };
        let warning = place
            .key("correct")
            .warning(WarningKind::NothingCorrected, format!("`{name}` {reason}, so nothing is corrected"));
        warnings.push(warning.help(format!("flights can be given in `{}`", place.key("flights").name())));
        return Ok((motion.clone(), plan.frames));
    }
    let gravity = plan.physics.gravity;
    let strength = correction.strength;
    // A correction may move the body into or off the ground, so the flights are not detected again.
    let flights = dynamics.flights.iter().map(|flight| flight.frames).collect();
    let mut retimed = Retimed { plan: plan.clone(), motion: motion.clone(), flights, dynamics };
    if correction.tempo {
        let apparent = retimed.dynamics.apparent_gravity().ok_or_else(|| {
            place.key("correct").key("tempo").error("no flight is long enough to show the motion's scale")
        })?;
        // The time of a fall goes with the inverse square root of gravity.
        let factor = f64::from(apparent / gravity).powf(0.5 * f64::from(strength));
        retimed.warp(TimeWarp::uniform(plan.frames, factor), mass_cache)?;
    }
    if correction.path == Some(PathCorrection::Retime) {
        retimed.warp(TimeWarp::of_flights(&retimed.dynamics, gravity, plan.rate.fps(), strength), mass_cache)?;
    }
    let Retimed { plan, mut motion, flights, dynamics } = retimed;
    let path_strength = if correction.path.is_some() { strength } else { 0.0 };
    let spin_strength = if correction.spin { strength } else { 0.0 };
    motion.corrections = Corrections::new(&dynamics, gravity, path_strength, spin_strength);
    motion.flights = Some(flights);
    Ok((motion, plan.frames))
}

/// A motion with everything that changes when it is retimed.
struct Retimed {
    plan: Plan,
    motion: Motion,
    flights: Vec<FrameRange>,
    dynamics: Dynamics,
}

impl Retimed {
    fn warp(&mut self, warp: TimeWarp, mass_cache: &MassCache) -> Result<()> {
        let place = self.motion.actor.place.key("correct");
        for range in self.flights.iter_mut().chain([&mut self.plan.frames]) {
            let warped = FrameRange::new(warp.warped(range.first), warp.warped(range.last));
            *range = warped.map_err(|error| place.locate(error))?;
        }
        self.motion.warps.push(warp);
        self.dynamics = dynamics::analyse(&self.plan, &self.motion, mass_cache, Some(&self.flights))?;
        Ok(())
    }
}
