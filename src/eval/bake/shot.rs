//! A baked shot and its actors.

use super::camera::Cameras;
use super::dynamics;
use super::masses::MassCache;
use super::skin::SkinAnalysis;
use super::stage::Staging;
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings};
use crate::base::time::{FrameRange, FrameSet, Rate};
use crate::character::anim::PoseFrames;
use crate::character::deform::Envelope;
use crate::eval::motion::Motion;
use crate::eval::mount::Grip;
use crate::eval::solved::Contacts;
use crate::physics::{Balance, Dynamics, Finding, Masses};
use crate::scene::{Plan, Shading, View};
use std::sync::{Arc, OnceLock};

/// A scene that has been checked, loaded and baked. Bad input cannot make any of its frames fail.
#[derive(Debug)]
pub struct Shot {
    pub(crate) plan: Plan,
    /// The scene's own actors, and after them the ghosts and references.
    pub(crate) actors: Vec<BakedActor>,
    pub(crate) staging: Staging,
    pub(crate) cameras: Cameras,
    pub(crate) views: Vec<View<Shot>>,
    pub(crate) loading_seconds: f64,
    pub(super) mass_cache: Arc<MassCache>,
    pub(super) warnings: Warnings,
}

#[derive(Clone, Debug)]
pub struct BakedActor {
    pub motion: Motion,
    pub poses: PoseFrames,
    /// The frames on which `Stick::Auto` sticks the actor to the camera.
    pub(super) auto_stick_frames: Vec<FrameRange>,
    /// This is `None` if the handles' targets are on screen where they were before holds.
    pub(super) contacts: Option<Contacts>,
    /// For each of the motion's rides, the grip that leaves no jump on screen.
    pub(super) shown_grips: Vec<Grip>,
    /// The copies for a shot's renditions share these four, so each is computed once.
    dynamics: Arc<OnceLock<Result<Dynamics>>>,
    pub(super) findings: Arc<OnceLock<Vec<Finding>>>,
    skin: Arc<OnceLock<SkinAnalysis>>,
    envelope: Arc<OnceLock<Option<Envelope>>>,
}

impl Shot {
    /// One of the scene's views, as a shot of its own over the same frames. Returns `None` for an unknown name.
    pub fn view(&self, name: &str) -> Option<&Self> {
        self.views.iter().find(|view| view.name == name).map(|view| &view.content)
    }

    /// The scene's own actors, without ghosts and references.
    pub(crate) fn cast(&self) -> &[BakedActor] {
        &self.actors[..self.plan.actors.len()]
    }

    /// The scene's own actors, without its sets.
    pub(crate) fn performers(&self) -> impl Iterator<Item = &BakedActor> {
        self.cast().iter().filter(|baked| !baked.motion.actor.is_set())
    }

    /// The point of the ground that is under a point.
    pub(crate) fn ground_under(&self, point: glam::Vec3) -> glam::Vec3 {
        let ground = &self.plan.ground;
        point.with_y(if ground.is_shaped() { ground.height_under(point) } else { self.staging.floor_height })
    }

    /// Fails if a geometry cache could not be read, at any time so far. Call it before handing on any result.
    pub(crate) fn check_caches(&self) -> Result<()> {
        let mut caches = self.plan.actors.iter().flat_map(|actor| actor.model.caches());
        caches.try_for_each(|cache| cache.check())?;
        self.views.iter().try_for_each(|view| view.content.check_caches())
    }

    /// What was guessed, ignored or repaired while the shot was loaded, unless the scene's `[warnings]` silences it.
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

    /// Fails if any of `frames` is outside the shot.
    pub(crate) fn require_frames(&self, frames: &[i32]) -> Result<()> {
        let shot = self.plan.frames;
        let Some(outside) = frames.iter().find(|&&frame| !shot.contains(frame)) else { return Ok(()) };
        Err(Error::input(format!("frame {outside} is outside the shot, which is {shot}"))
            .help("--frames selects from the shot's frames; set `shot.frames` to change the shot"))
    }
}

impl BakedActor {
    pub(super) fn new(motion: Motion, poses: PoseFrames) -> Self {
        Self {
            shown_grips: motion.rides.iter().map(|ride| ride.grip).collect(),
            motion,
            poses,
            auto_stick_frames: Vec::new(),
            contacts: None,
            dynamics: Arc::default(),
            findings: Arc::default(),
            skin: Arc::default(),
            envelope: Arc::default(),
        }
    }

    /// The dynamics are computed on first use. It is an error if the model has no volume.
    pub fn dynamics(&self, shot: &Shot) -> Result<&Dynamics, &Error> {
        let analyse = || dynamics::analyse(&shot.plan, &self.motion, &shot.mass_cache, self.motion.flights.as_deref());
        self.dynamics.get_or_init(analyse).as_ref()
    }

    /// Computes the dynamics, and warns if that fails or if they look wrong.
    pub fn check_dynamics(&self, shot: &Shot, warnings: &mut Warnings) {
        match self.dynamics(shot) {
            Ok(dynamics) => dynamics::warn_if_implausible(&shot.plan, &self.motion, dynamics, warnings),
            Err(error) => warnings.push(Warning::of_error(WarningKind::NoMass, error.clone())),
        }
    }

    pub fn masses(&self, shot: &Shot) -> Result<Masses> {
        shot.mass_cache.masses(&shot.plan, &self.motion.actor)
    }

    /// The actor's balance on a frame. It is `None` if the actor is in the air or has no dynamics.
    pub fn balance(&self, shot: &Shot, frame: i32) -> Option<Balance> {
        let dynamics = self.dynamics(shot).ok().filter(|dynamics| dynamics.is_supported(frame))?;
        let world_from_nodes = self.motion.posed(frame.into()).world_from_nodes();
        dynamics.balance(frame, &self.motion.hull, &world_from_nodes, &shot.plan.ground, shot.plan.physics.gravity)
    }

    /// The analysis is computed on first use. It is `None` for an actor that has neither a heat map nor a section.
    pub fn skin(&self, shot: &Shot) -> Option<&SkinAnalysis> {
        let look = &self.motion.actor.look;
        let is_analysed = look.shading != Shading::Material || look.section.is_some();
        is_analysed.then(|| self.skin.get_or_init(|| SkinAnalysis::new(&shot.plan, &self.motion)))
    }

    pub fn envelope(&self) -> Option<&Envelope> {
        let rigging = &self.motion.actor.rigging;
        self.envelope.get_or_init(|| Envelope::new(rigging.cage(), &rigging.deformer)).as_ref()
    }
}
