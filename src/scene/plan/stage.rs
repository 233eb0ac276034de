//! The checked stage, lights and turntable.

use crate::base::color::Color;
use crate::base::math::turn_about;
use crate::base::time::FrameRange;
use crate::character::anim::Keyed;
use crate::render::draw::Environment;
use crate::scene::spec::{LightKind, Look, Turn};
use glam::{Affine3A, Quat, Vec3};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Stage {
    pub look: Look,
    /// If `None`, the look decides.
    pub has_floor: Option<bool>,
    /// If `None`, the floor is at 0, or under the actors if they are all below 0.
    pub floor_height: Option<f32>,
    /// Whether the scene gives the floor's height or slope, and so makes it the ground.
    pub is_ground_given: bool,
    /// The rotation from a level floor to the sloped one.
    pub floor_tilt: Quat,
    pub has_grid: bool,
    pub background: Color,
    /// The background of the "silhouette" look.
    pub light_background: Color,
    pub environment: Option<Arc<Environment>>,
    /// The environment's rotation about Y, in radians.
    pub environment_turn: f32,
    /// A linear factor on all light.
    pub exposure: f32,
    /// A linear factor on the ambient light.
    pub ambient: f32,
    /// Whether ambient occlusion is on. If `None`, the look decides.
    pub has_occlusion: Option<bool>,
    pub occlusion_strength: f32,
    /// In metres. If `None`, it follows the subject's size.
    pub occlusion_radius: Option<f32>,
    /// Those that the scene asks to cast shadows come first.
    pub lights: Vec<Light>,
}

/// Angles are in degrees.
#[derive(Clone, Debug)]
pub struct Light {
    pub kind: LightKind,
    pub position: Option<Keyed<Vec3>>,
    pub target: Keyed<Vec3>,
    pub azimuth: Keyed<f32>,
    pub elevation: Keyed<f32>,
    /// The colour is in linear light.
    pub color: Vec3,
    pub intensity: Keyed<f32>,
    pub cone: f32,
    /// If `None`, the quality and the light's place in the list decide.
    pub casts_shadow: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Turntable {
    /// The frames of all turns together.
    pub frames: FrameRange,
    pub turn: Turn,
    /// The look of each pass. There is at least one.
    pub passes: Vec<Look>,
    /// The frame whose pose is held. It is `None` if the clips play.
    pub pose: Option<i32>,
    pub animation: Option<Loop>,
    pub has_balls: bool,
    pub has_ruler: bool,
    pub has_counts: bool,
}

/// A turntable's look at one time, and the angles of the model and the lights in radians.
pub struct TurnMoment {
    /// The index of the pass.
    pub pass: usize,
    pub look: Look,
    pub model: f32,
    pub lights: f32,
}

impl Turntable {
    pub fn turns(&self) -> usize {
        self.passes.len() * if self.turn == Turn::Both { 2 } else { 1 }
    }

    /// The number of frames in one turn.
    pub fn length(&self) -> f64 {
        self.frames.count() as f64 / self.turns() as f64
    }

    /// A turn reaches 360 degrees one frame after its last, so that a looping movie repeats no frame.
    pub fn moment(&self, frame: f64) -> TurnMoment {
        let turned = ((frame - f64::from(self.frames.first)) / self.length()).rem_euclid(self.turns() as f64);
        let index = turned as usize % self.turns();
        let angle = (turned.fract() * std::f64::consts::TAU) as f32;
        let lights_turn = self.turn == Turn::Lights || self.turn == Turn::Both && index % 2 == 1;
        let (model, lights) = if lights_turn { (0.0, angle) } else { (angle, 0.0) };
        let pass = index * self.passes.len() / self.turns();
        TurnMoment { pass, look: self.passes[pass], model, lights }
    }

    /// The model's rotation about the vertical line through `center`.
    pub fn rotation(&self, center: Vec3, frame: f64) -> Affine3A {
        turn_about(center, Quat::from_rotation_y(self.moment(frame).model))
    }
}

/// Clips that repeat while a turntable turns.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    /// The frames on which the clips start and end, before they are looped.
    pub span: [f64; 2],
    /// The frame on which the first cycle starts.
    pub start: f64,
    /// The number of frames that each cycle takes.
    pub period: f64,
}

impl Loop {
    /// How far through its cycle a frame is, from 0 up to 1.
    pub fn phase(&self, frame: f64) -> f64 {
        /// Keeps rounding from putting the first frame of a cycle at the end of the cycle before.
        const NUDGE: f64 = 1e-9;
        ((frame - self.start) / self.period + NUDGE).rem_euclid(1.0)
    }

    /// The frame of the clips that shows on a frame of the shot.
    pub fn clip_frame(&self, frame: f64) -> f64 {
        self.span[0] + (self.span[1] - self.span[0]) * self.phase(frame)
    }
}
