//! The lights of one frame, in world space.

use super::environment::Environment;
use glam::Vec3;
use std::sync::Arc;

/// The shaders' uniforms have room for this many lamps.
pub const MAX_LAMPS: usize = 8;

#[derive(Clone, Debug)]
pub struct Lighting {
    /// The unit direction to the one light that casts shadows. It must be well above the horizon.
    pub to_key: Vec3,
    /// The subject's size in metres. The softness of shadows and the reach of ambient occlusion are in proportion to it.
    pub subject_size: f32,
    /// The fill and rim light follow the camera, and are then turned by this many radians about Y.
    pub turn: f32,
    /// If there are any, they replace the key, fill and rim light. `to_key` must lead to the first one.
    pub lamps: Vec<Lamp>,
    pub casts_shadows: bool,
    /// This lights the PBR shading model. `None` gives the built-in studio, with a key light.
    pub environment: Option<Arc<Environment>>,
    /// The environment is turned by this many radians about Y.
    pub environment_turn: f32,
    /// This multiplies the ambient light and the environment.
    pub ambient: f32,
    /// This multiplies all light. It is a factor, and not a number of stops.
    pub exposure: f32,
    /// If true, ambient occlusion is drawn.
    pub has_occlusion: bool,
}

impl Lighting {
    /// Gives the default key, fill and rim light.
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

/// A sun, a point light or a spot light.
#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    /// This is `None` for a sun.
    pub position: Option<Vec3>,
    /// The unit direction against the way that the lamp shines.
    pub back: Vec3,
    /// This is linear. At 1, a white surface that faces the lamp is white. For a lamp with a position, that holds at 1 m.
    pub color: Vec3,
    /// A spot light's whole cone angle, in radians.
    pub cone: Option<f32>,
}
