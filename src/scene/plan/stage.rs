use crate::base::color::Color;
use crate::base::time::FrameRange;
use crate::character::anim::Keyed;
use crate::render::draw::Environment;
use crate::scene::{LightKind, Look, Turn};
use glam::Vec3;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Stage {
    pub look: Look,
    /// `None` leaves it to the look.
    pub has_floor: Option<bool>,
    /// `None` is zero, or under the actors if they are not built on zero.
    pub floor_height: Option<f32>,
    /// From level to the floor's slope.
    pub floor_tilt: glam::Quat,
    pub has_grid: bool,
    pub background: Color,
    /// Behind silhouettes.
    pub light_background: Color,
    pub environment: Option<Arc<Environment>>,
    /// Radians about Y.
    pub environment_turn: f32,
    /// Factors on all light, and on the light from all round.
    pub exposure: f32,
    pub ambient: f32,
    /// `None` leaves it to the look.
    pub has_occlusion: Option<bool>,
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
    /// Linear.
    pub color: Vec3,
    pub intensity: Keyed<f32>,
    pub cone: f32,
}

#[derive(Clone, Debug)]
pub struct Turntable {
    /// All of its turns together.
    pub frames: FrameRange,
    pub turn: Turn,
    /// Never empty.
    pub passes: Vec<Look>,
    /// The frame whose pose is held; `None` if the clips play.
    pub pose: Option<i32>,
    pub animation: Option<Loop>,
    pub has_balls: bool,
    pub has_ruler: bool,
    pub has_counts: bool,
}

/// Where a turntable stands. Angles are in radians.
pub struct TurnMoment {
    pub look: Look,
    pub model: f32,
    pub lights: f32,
}

impl Turntable {
    pub fn turns(&self) -> usize {
        self.passes.len() * if self.turn == Turn::Both { 2 } else { 1 }
    }

    /// Frames in one turn.
    pub fn length(&self) -> f64 {
        self.frames.count() as f64 / self.turns() as f64
    }

    /// A turn comes full circle one frame after its last.
    pub fn moment(&self, frame: f64) -> TurnMoment {
        let turned = ((frame - f64::from(self.frames.first)) / self.length()).rem_euclid(self.turns() as f64);
        let (index, angle) = (turned as usize % self.turns(), (turned.fract() * std::f64::consts::TAU) as f32);
        let is_of_lights = self.turn == Turn::Lights || self.turn == Turn::Both && index % 2 == 1;
        let (model, lights) = if is_of_lights { (0.0, angle) } else { (angle, 0.0) };
        TurnMoment { look: self.passes[index * self.passes.len() / self.turns()], model, lights }
    }
}

/// Clips that repeat while a turntable turns.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    /// The frames on which the clips start and end by themselves.
    pub span: [f64; 2],
    /// The frame on which the first cycle starts, and the frames that each takes.
    pub start: f64,
    pub period: f64,
}

impl Loop {
    /// How far through its cycle a frame is, from 0 up to 1.
    pub fn phase(&self, frame: f64) -> f64 {
        ((frame - self.start) / self.period + 1e-9).rem_euclid(1.0)
    }

    pub fn clip_frame(&self, frame: f64) -> f64 {
        self.span[0] + (self.span[1] - self.span[0]) * self.phase(frame)
    }
}
