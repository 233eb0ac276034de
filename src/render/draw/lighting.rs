//! The lights of one frame.

use super::Environment;
use glam::Vec3;
use std::sync::Arc;

pub const MOST_LAMPS: usize = 8;

#[derive(Clone, Debug)]
pub struct Lighting {
    /// Towards the one light that casts shadows. Unit, and well above the horizon.
    pub to_key: Vec3,
    /// Metres. Shadows soften in proportion to it.
    pub subject_size: f32,
    /// Radians about Y by which fill and rim have turned away from their places beside the camera.
    pub turn: f32,
    /// In place of key, fill and rim. The first is the one that `to_key` leads to.
    pub lamps: Vec<Lamp>,
    pub casts_shadows: bool,
    /// What lights a physical finish. `None` is the studio, which has a key light beside it.
    pub environment: Option<Arc<Environment>>,
    /// Radians about Y.
    pub environment_turn: f32,
    /// Factors on the light from all round, and on all light.
    pub ambient: f32,
    pub exposure: f32,
    pub has_occlusion: bool,
}

impl Lighting {
    pub fn plain(to_key: Vec3, subject_size: f32) -> Self {
        Self {
            to_key,
            subject_size,
            turn: 0.0,
            lamps: Vec::new(),
            casts_shadows: true,
            environment: None,
            environment_turn: 0.0,
            ambient: 1.0,
            exposure: 1.0,
            has_occlusion: false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    /// `None` for a sun.
    pub position: Option<Vec3>,
    /// Unit, and against the way that it shines.
    pub back: Vec3,
    /// Linear. At 1, a white surface that faces it is white; for a lamp with a position, one that is 1 m away.
    pub color: Vec3,
    /// A spot's whole angle in radians.
    pub cone: Option<f32>,
}
