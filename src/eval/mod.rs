//! A plan is baked once over its whole shot. After that a frame is a pure function of its number.

mod action;
mod camera;
mod correct;
mod frame;
mod framing;
mod holds;
mod motion;
mod physics;
mod posing;
mod skin;
mod stage;
mod sticking;
mod tracking;

pub use frame::Frame;
pub(crate) use frame::{ActorFrame, Evaluator, Figure};
pub(crate) use motion::{Motion, Posed};
pub(crate) use posing::Mark;
pub(crate) use skin::Skin;
pub(crate) use stage::Staging;

use crate::base::diagnostic::{Error, Result, Warning, Warnings};
use crate::base::time::{FrameRange, FrameSet, Rate};
use crate::character::anim::PoseFrames;
use crate::physics::{Balance, Dynamics, Masses};
use crate::scene::{Plan, Scene, Stick, View};
use action::Action;
use camera::Cameras;
use physics::Scales;
use std::sync::{Arc, OnceLock};

/// A scene that has been checked, loaded and baked. Nothing in it can fail because of input any more.
#[derive(Debug)]
pub struct Shot {
    pub(crate) plan: Plan,
    pub(crate) actors: Vec<BakedActor>,
    pub(crate) staging: Staging,
    pub(crate) cameras: Cameras,
    scales: Arc<Scales>,
    pub(crate) views: Vec<View<Shot>>,
    pub(crate) loading_seconds: f64,
    warnings: Warnings,
}

#[derive(Debug)]
pub(crate) struct BakedActor {
    pub motion: Motion,
    dynamics: OnceLock<Result<Dynamics>>,
    skin: OnceLock<Skin>,
    pub poses: PoseFrames,
    /// Where `Stick::Auto` sticks.
    strobing_holds: Vec<FrameRange>,
}

impl Shot {
    /// Checks the scene, loads its files, and works out whatever needs the whole shot, such as framing.
    pub fn new(scene: &Scene) -> Result<Self> {
        let (started, mut warnings) = (std::time::Instant::now(), Warnings::default());
        let (plan, views) = scene.check(&mut warnings)?;
        let scales = Arc::new(Scales::default());
        let main = Staged::new(plan, &scales, &mut warnings)?;
        let views = views.into_iter().map(|View { name, label, content }| {
            // A retime may have lengthened the shot.
            let content = Staged::new(Plan { frames: main.plan.frames, ..content }, &scales, &mut warnings)?;
            Ok(View { name, label, content })
        });
        let views = views.collect::<Result<Vec<_>>>()?;
        // All views are framed on the same action, so that they share a camera unless they ask for another.
        let motions: Vec<&Motion> =
            main.motions.iter().chain(views.iter().flat_map(|view| &view.content.motions)).collect();
        let action = Action::sample(&main.plan, &motions);
        let shot = main.bake(&action, &scales, &mut warnings)?;
        let views = views.into_iter().map(|View { name, label, content }| {
            Ok(View { name, label, content: content.bake(&action, &scales, &mut warnings)? })
        });
        let views = views.collect::<Result<_>>()?;
        Ok(Self { views, warnings, loading_seconds: started.elapsed().as_secs_f64(), ..shot })
    }

    /// One of the scene's views, as a shot of its own over the same frames. `None` for an unknown name.
    pub fn view(&self, name: &str) -> Option<&Self> {
        self.views.iter().find(|view| view.name == name).map(|view| &view.content)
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

/// A plan with its motions, before anything has been fitted to the action.
struct Staged {
    plan: Plan,
    motions: Vec<Motion>,
    /// What its cameras were fitted to already, for a screen drag.
    own_action: Option<Action>,
}

impl Staged {
    fn new(mut plan: Plan, scales: &Scales, warnings: &mut Warnings) -> Result<Self> {
        let mut motions = Vec::new();
        for actor in &plan.actors {
            motions.push(Motion::new(actor.clone(), plan.rate, &motions));
        }
        action::require_finite(&plan, &motions)?;
        let own_action = posing::solve(&mut plan, &mut motions, scales, warnings)?;
        if let Some(repeat) = plan.turntable.as_ref().and_then(|turntable| turntable.animation) {
            motions = motions.into_iter().map(|motion| motion.looped(repeat)).collect();
        }
        action::require_finite(&plan, &motions)?;
        correct::apply(&mut plan, &mut motions, scales, warnings)?;
        correct::add_references(&plan, &mut motions)?;
        Ok(Self { plan, motions, own_action })
    }

    fn bake(self, action: &Action, scales: &Arc<Scales>, warnings: &mut Warnings) -> Result<Shot> {
        let Self { plan, motions, own_action } = self;
        let action = own_action.as_ref().unwrap_or(action);
        let cameras = Cameras::bake(&plan, &motions, scales, action)?;
        let staging = Staging::bake(&plan, action, &cameras, warnings);
        let baked = |motion: Motion| BakedActor {
            poses: holds::bake(&plan, &cameras, &motion),
            motion,
            strobing_holds: Vec::new(),
            dynamics: OnceLock::new(),
            skin: OnceLock::new(),
        };
        let actors = motions.into_iter().map(baked).collect();
        let mut shot = Shot {
            actors,
            views: Vec::new(),
            loading_seconds: 0.0,
            plan,
            staging,
            cameras,
            scales: scales.clone(),
            warnings: Warnings::default(),
        };
        for index in 0..shot.actors.len() {
            if shot.actors[index].motion.actor.holds.stick == Stick::Auto {
                shot.actors[index].strobing_holds = shot.actors[index].strobing(&shot, false);
            }
        }
        for baked in shot.cast() {
            let actor = &baked.motion.actor;
            let is_graphed = !shot.plan.physics.graphs.is_empty() && actor.moves();
            if is_graphed || actor.captured_at.is_some() || actor.overlays.iter().any(|overlay| overlay.needs_masses())
            {
                baked.vet_dynamics(&shot, warnings);
            }
        }
        Ok(shot)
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
