//! A plan is baked once over its whole shot. After that a frame is a pure function of its number.

mod action;
mod camera;
mod frame;
mod framing;
mod holds;
mod motion;
mod stage;

pub use frame::Frame;
pub(crate) use frame::{ActorFrame, Evaluator};
pub(crate) use motion::{Motion, Posed};
pub(crate) use stage::Staging;

use crate::anim::PoseFrames;
use crate::diagnostic::{Error, Result, Warning, Warnings};
use crate::physics::Masses;
use crate::scene::{Overlay, Plan, Scene};
use crate::time::{FrameSet, Rate};
use action::Action;
use camera::Cameras;
use std::sync::Arc;

/// A scene that has been checked, loaded and baked. Nothing in it can fail because of input any more.
#[derive(Debug)]
pub struct Shot {
    pub(crate) plan: Plan,
    pub(crate) actors: Vec<BakedActor>,
    pub(crate) staging: Staging,
    pub(crate) cameras: Cameras,
    turn_center: glam::Vec3,
    warnings: Warnings,
}

#[derive(Debug)]
pub(crate) struct BakedActor {
    pub motion: Motion,
    /// Only where an overlay asks for them, and the model has a volume.
    pub masses: Option<Arc<Masses>>,
    pub poses: PoseFrames,
}

impl Shot {
    /// Checks the scene, loads its files, and works out whatever needs the whole shot, such as framing.
    pub fn new(scene: &Scene) -> Result<Self> {
        let mut warnings = Warnings::default();
        let plan = scene.check(&mut warnings)?;
        let masses = measure_masses(&plan, &mut warnings);
        let motions = Motion::of_all(&plan);
        let action = Action::sample(&plan, &motions)?;
        let cameras = Cameras::bake(&plan, &action)?;
        let staging = Staging::bake(&plan, &action, &cameras, &mut warnings);
        let actors = motions.into_iter().zip(masses).map(|(motion, masses)| BakedActor {
            poses: holds::bake(&plan, &motion.actor),
            motion,
            masses,
        });
        Ok(Self { actors: actors.collect(), turn_center: action.turn_center, plan, staging, cameras, warnings })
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

fn measure_masses(plan: &Plan, warnings: &mut Warnings) -> Vec<Option<Arc<Masses>>> {
    let mut measured: Vec<Option<Arc<Masses>>> = Vec::new();
    for actor in &plan.actors {
        let is_wanted = actor.overlays.contains(&Overlay::CenterOfMass);
        let shared = plan
            .actors
            .iter()
            .zip(&measured)
            .find_map(|(other, masses)| masses.clone().filter(|_| Arc::ptr_eq(&other.model, &actor.model)));
        let masses =
            is_wanted.then(|| shared.or_else(|| Masses::measure(&actor.model, |_| true).map(Arc::new))).flatten();
        if is_wanted && masses.is_none() {
            let overlay = actor.place.key("overlay");
            let message =
                format!("the meshes of `{}` enclose no volume, so it has no centre of mass to draw", actor.name);
            warnings.push(overlay.warning(message).help(format!("use a solid model, or change `{}`", overlay.name())));
        }
        measured.push(masses);
    }
    measured
}
