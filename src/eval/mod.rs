//! A plan is baked once over its whole shot. After that a frame is a pure function of its number.

mod action;
mod camera;
mod correct;
mod frame;
mod framing;
mod holds;
mod motion;
mod physics;
mod stage;

pub use frame::Frame;
pub(crate) use frame::{ActorFrame, Evaluator};
pub(crate) use motion::{Motion, Posed};
pub(crate) use stage::Staging;

use crate::anim::PoseFrames;
use crate::diagnostic::{Error, Result, Warning, Warnings};
use crate::physics::{Balance, Dynamics, Masses};
use crate::scene::{Plan, Scene};
use crate::time::{FrameSet, Rate};
use action::Action;
use camera::Cameras;
use physics::Scales;
use std::sync::OnceLock;

/// A scene that has been checked, loaded and baked. Nothing in it can fail because of input any more.
#[derive(Debug)]
pub struct Shot {
    pub(crate) plan: Plan,
    pub(crate) actors: Vec<BakedActor>,
    pub(crate) staging: Staging,
    pub(crate) cameras: Cameras,
    turn_center: glam::Vec3,
    scales: Scales,
    warnings: Warnings,
}

#[derive(Debug)]
pub(crate) struct BakedActor {
    pub motion: Motion,
    dynamics: OnceLock<Result<Dynamics>>,
    pub poses: PoseFrames,
}

impl Shot {
    /// Checks the scene, loads its files, and works out whatever needs the whole shot, such as framing.
    pub fn new(scene: &Scene) -> Result<Self> {
        let mut warnings = Warnings::default();
        let mut plan = scene.check(&mut warnings)?;
        let (scales, mut motions) = (Scales::default(), Vec::new());
        for actor in &plan.actors {
            motions.push(Motion::new(actor.clone(), plan.rate, &motions));
        }
        action::require_finite(&plan, &motions)?;
        correct::apply(&mut plan, &mut motions, &scales, &mut warnings)?;
        correct::add_references(&plan, &mut motions)?;
        let action = Action::sample(&plan, &motions);
        let cameras = Cameras::bake(&plan, &action)?;
        let staging = Staging::bake(&plan, &action, &cameras, &mut warnings);
        let actors = motions.into_iter().map(|motion| BakedActor {
            poses: holds::bake(&plan, &motion.actor),
            motion,
            dynamics: OnceLock::new(),
        });
        let shot = Self {
            actors: actors.collect(),
            turn_center: action.turn_center,
            plan,
            staging,
            cameras,
            scales,
            warnings: Warnings::default(),
        };
        for baked in shot.cast() {
            let actor = &baked.motion.actor;
            let is_graphed = !shot.plan.physics.graphs.is_empty() && actor.moves();
            if is_graphed || actor.captured_at.is_some() || actor.overlays.iter().any(|overlay| overlay.needs_masses())
            {
                baked.vet_dynamics(&shot, &mut warnings);
            }
        }
        Ok(Self { warnings, ..shot })
    }

    /// The scene's own actors, without ghosts and references. They come first.
    pub(crate) fn cast(&self) -> &[BakedActor] {
        &self.actors[..self.plan.actors.len()]
    }

    /// What was guessed, ignored or repaired.
    pub fn warnings(&self) -> &[Warning] {
        self.warnings.as_slice()
    }

    /// All of the shot's frames.
    pub fn frames(&self) -> FrameSet {
        self.plan.frames.into()
    }

    /// The frame rate.
    pub fn rate(&self) -> Rate {
        self.plan.rate
    }

    /// The picture's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.plan.size
    }

    /// Evaluates one frame. A frame outside the shot is an error.
    pub fn frame(&self, number: i32) -> Result<Frame> {
        self.require_frames(&[number])?;
        Ok(Evaluator::new(self).frame(number))
    }

    pub(crate) fn require_frames(&self, frames: &[i32]) -> Result<()> {
        let shot = self.plan.frames;
        let Some(outside) = frames.iter().find(|&&frame| !shot.contains(frame)) else { return Ok(()) };
        Err(Error::input(format!("frame {outside} is outside the shot, which is {shot}"))
            .help("--frames only picks among the shot's frames; `shot.frames` changes the shot"))
    }
}

impl BakedActor {
    /// Worked out on first use. A model without a volume has none.
    pub fn dynamics(&self, shot: &Shot) -> Result<&Dynamics, &Error> {
        self.dynamics
            .get_or_init(|| physics::dynamics(&shot.plan, &self.motion, &shot.scales, self.motion.flights.as_deref()))
            .as_ref()
    }

    pub fn masses(&self, shot: &Shot) -> Result<Masses> {
        shot.scales.weigh(&shot.plan, &self.motion.actor)
    }

    pub fn balance(&self, shot: &Shot, frame: i32) -> Option<Balance> {
        let dynamics = self.dynamics(shot).ok().filter(|dynamics| dynamics.is_supported(frame))?;
        dynamics.balance(
            frame,
            &self.motion.hull,
            &self.motion.posed(frame.into()).world_from_nodes(),
            shot.plan.physics.gravity,
        )
    }

    /// Works out the dynamics, and says what is missing or doubtful about them.
    pub fn vet_dynamics(&self, shot: &Shot, warnings: &mut Warnings) {
        match self.dynamics(shot) {
            Ok(dynamics) => physics::warn_of_doubts(&shot.plan, &self.motion, dynamics, warnings),
            Err(error) => warnings.push(error.clone().into()),
        }
    }
}
