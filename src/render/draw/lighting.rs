//! The lights of one frame, in world space.

use super::environment::Environment;
use glam::Vec3;
use std::sync::Arc;

/// The shaders' uniforms have room for this many lamps.
pub const MAX_LAMPS: usize = 8;
/// A spot light starts to fade at this fraction of its whole cone angle from its axis, and is dark at one half.
const SPOT_INNER_FRACTION: f32 = 0.4;
/// The cosines of a very narrow cone are kept this far apart, because `smoothstep` needs two different edges.
const MIN_SPOT_FADE: f32 = 1e-6;
/// These cosines are below that of any direction, so a lamp without a cone shines everywhere.
const NO_CONE: [f32; 2] = [-2.0, -3.0];

#[derive(Clone, Debug)]
pub struct Lighting {
    /// The unit direction to the key light.
    pub to_key: Vec3,
    /// The subject's size in metres. The softness of shadows is in proportion to it.
    pub subject_size: f32,
    /// The fill and rim light follow the camera, and are then turned by this many radians about Y.
    pub turn: f32,
    /// If there are any, they replace the key, fill and rim light.
    pub lamps: Vec<Lamp>,
    /// If false, no light casts shadows.
    pub casts_shadows: bool,
    /// This lights the PBR shading model. `None` gives the built-in studio, with a key light.
    pub environment: Option<Arc<Environment>>,
    /// The environment is turned by this many radians about Y.
    pub environment_turn: f32,
    /// This multiplies the ambient light and the environment.
    pub ambient: f32,
    /// This multiplies all light. It is a factor, and not a number of stops.
    pub exposure: f32,
    pub occlusion: Option<AmbientOcclusion>,
}

#[derive(Clone, Copy, Debug)]
pub struct AmbientOcclusion {
    /// This is an exponent on the light that is left, so 2 darkens a crease twice as many stops.
    pub strength: f32,
    /// Surfaces occlude one another within this many metres.
    pub radius: f32,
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
            occlusion: None,
        }
    }
}

/// A sun, a point light or a spot light.
#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    /// This is `None` for a sun.
    pub position: Option<Vec3>,
    /// The unit direction against the way that the lamp shines. A point light casts its shadows along it.
    pub back: Vec3,
    /// This is linear. At 1, a white surface that faces the lamp is white. For a lamp with a position, that holds at 1 m.
    pub color: Vec3,
    /// A spot light's whole cone angle, in radians.
    pub cone: Option<f32>,
    pub casts_shadow: bool,
}

impl Lamp {
    /// Gives the cosines between which the light fades out, the inner one first.
    pub fn cone_cosines(&self) -> [f32; 2] {
        self.cone.map_or(NO_CONE, |cone| [(SPOT_INNER_FRACTION * cone).cos() + MIN_SPOT_FADE, (0.5 * cone).cos()])
    }
}
