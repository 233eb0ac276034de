//! Runs the steps that bake a scene into a shot.

use super::action::{self, Action};
use super::camera::Cameras;
use super::masses::MassCache;
use super::posing::Solved;
use super::shot::{BakedActor, Shot};
use super::stage::Staging;
use super::{attach, correct, holds, posing, references, scenery, sets, units};
use crate::base::diagnostic::{Error, Result, Warnings};
use crate::character::rigging::Correspondence;
use crate::eval::motion::{Motion, OtherVersion};
use crate::scene::{Actor, Plan, Scene, Stick, View};
use std::sync::Arc;
use std::time::Instant;

impl Shot {
    /// Checks the scene, loads its files, and computes whatever needs the whole shot, such as framing.
    pub fn new(scene: &Scene) -> Result<Self> {
        let started = Instant::now();
        let mut warnings = Warnings::default();
        let mass_cache = Arc::new(MassCache::default());
        let (plan, views) = scene.check(&mut warnings)?;

        let main = AnimatedPlan::new(plan, &mass_cache, &mut warnings)?;
        let mut views = map_views(views, |plan| {
            // A retime may have lengthened the shot.
            AnimatedPlan::new(Plan { frames: main.plan.frames, ..plan }, &mass_cache, &mut warnings)
        })?;

        link_versions(&mut views)?;

        // All views are framed on the same action, so that they share a camera unless they ask for another.
        let view_motions = views.iter().flat_map(|view| &view.content.motions);
        let action = Action::sample(&main.plan, main.motions.iter().chain(view_motions));
        let mut shot = main.into_shot(&action, &mass_cache, &mut warnings)?;
        shot.views = map_views(views, |view| view.into_shot(&action, &mass_cache, &mut warnings))?;
        shot.check_caches()?;
        shot.warnings = warnings.at_levels(&shot.plan.warning_levels)?;
        shot.loading_seconds = started.elapsed().as_secs_f64();
        Ok(shot)
    }
}

fn map_views<A, B>(views: Vec<View<A>>, mut map: impl FnMut(A) -> Result<B>) -> Result<Vec<View<B>>> {
    views.into_iter().map(|view| view.try_map(&mut map)).collect()
}

/// Gives each actor that has `against_view` its version from that view.
fn link_versions(views: &mut [View<AnimatedPlan>]) -> Result<()> {
    for index in 0..views.len() {
        for own in 0..views[index].content.plan.actors.len() {
            let actor = views[index].content.motions[own].actor.clone();
            let Some(name) = &actor.look.against_view else { continue };
            let place = actor.place.key("against_view");
            let known = || views.iter().map(|view| &view.name);
            let view = views.iter().find(|view| view.name == *name);
            let view = view.ok_or_else(|| place.locate(Error::unknown("view", name, known())))?;
            let other = view.content.motions.iter().find(|motion| motion.actor.name == actor.name);
            let other = other.ok_or_else(|| place.error(format!("the view `{name}` has no actor `{}`", actor.name)))?;
            let correspondence = Correspondence::new(&actor.model, &other.actor.model);
            let version = OtherVersion { motion: other.clone(), correspondence };
            views[index].content.motions[own].other_version = Some(Arc::new(version));
        }
    }
    Ok(())
}

/// A plan with its actors' final motions, before the cameras and the stage are fitted to them.
struct AnimatedPlan {
    plan: Plan,
    motions: Vec<Motion>,
    solved: Solved,
}

impl AnimatedPlan {
    fn new(mut plan: Plan, mass_cache: &MassCache, warnings: &mut Warnings) -> Result<Self> {
        let mut motions = Vec::new();
        for actor in &plan.actors {
            motions.push(Motion::new(actor.clone(), plan.rate, &motions));
        }
        attach::link(&plan, &mut motions);
        action::require_finite(&plan, &motions)?;
        sets::mark(&mut plan, &mut motions);
        plan.ground = Arc::new(scenery::ground(&plan, &motions));
        if plan.ground.is_shaped() {
            for arc in &mut plan.arcs {
                arc.end_on(&plan.ground, plan.rate);
            }
        }
        let solved = posing::solve(&mut plan, &mut motions, mass_cache, warnings)?;
        if let Some(repeat) = plan.turntable.as_ref().and_then(|turntable| turntable.animation) {
            motions = motions.into_iter().map(|motion| motion.looped(repeat)).collect();
            attach::link(&plan, &mut motions);
        }
        action::require_finite(&plan, &motions)?;
        correct::apply(&mut plan, &mut motions, mass_cache, warnings)?;
        references::add(&plan, &mut motions)?;
        Ok(Self { plan, motions, solved })
    }

    fn into_shot(self, action: &Action, mass_cache: &Arc<MassCache>, warnings: &mut Warnings) -> Result<Shot> {
        let Self { plan, motions, solved } = self;
        let action = solved.framed_action.as_ref().unwrap_or(action);
        let cameras = Cameras::bake(&plan, &motions, mass_cache, action)?;
        let staging = Staging::bake(&plan, &motions, action, &cameras, warnings);
        units::check_ruler(&plan, &motions, warnings);
        let poses = holds::pose_frames(&plan, &cameras, &motions);
        let actors = motions.into_iter().zip(poses).map(|(motion, poses)| BakedActor::new(motion, poses));
        let mut shot = Shot {
            actors: actors.collect(),
            plan,
            staging,
            cameras,
            views: Vec::new(),
            loading_seconds: 0.0,
            mass_cache: mass_cache.clone(),
            warnings: Warnings::default(),
        };
        for index in 0..shot.actors.len() {
            if shot.actors[index].motion.actor.holds.stick == Stick::Auto {
                shot.actors[index].auto_stick_frames = shot.actors[index].strobing(&shot, false);
            }
        }
        posing::keep_contacts(&mut shot, &solved, warnings);
        for baked in shot.cast() {
            posing::warn_of_misses(baked, warnings);
            attach::warn_if_left_behind(&shot.plan, &baked.motion, warnings);
        }
        for baked in shot.performers().filter(|baked| needs_dynamics(&shot.plan, &baked.motion.actor)) {
            baked.check_dynamics(&shot, warnings);
        }
        Ok(shot)
    }
}

/// Whether a graph or an overlay shows the actor's dynamics, or its capture rate is to be checked against gravity.
fn needs_dynamics(plan: &Plan, actor: &Actor) -> bool {
    let is_graphed = !plan.physics.graphs.is_empty() && actor.moves();
    is_graphed || actor.capture_rate.is_some() || actor.overlays.iter().any(|overlay| overlay.needs_masses())
}
