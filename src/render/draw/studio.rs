//! The built-in environment: a grey cyclorama with five softboxes, for a camera on +Z.

use crate::base::math::smoothstep;
use glam::{Quat, Vec2, Vec3A};

struct Softbox {
    /// These two are in degrees.
    azimuth: f32,
    elevation: f32,
    /// Half the width and half the height, at a distance of 1 m.
    half_size: [f32; 2],
    /// This is linear.
    radiance: [f32; 3],
}

/// These are the key, the fill, two rim strips and a top light.
const SOFTBOXES: [Softbox; 5] = [
    Softbox { azimuth: -42.0, elevation: 30.0, half_size: [0.36, 0.36], radiance: [3.6, 3.5, 3.3] },
    Softbox { azimuth: 52.0, elevation: 12.0, half_size: [0.34, 0.48], radiance: [2.0, 2.06, 2.2] },
    Softbox { azimuth: 138.0, elevation: 24.0, half_size: [0.13, 0.55], radiance: [7.0, 7.2, 7.7] },
    Softbox { azimuth: -128.0, elevation: 18.0, half_size: [0.11, 0.55], radiance: [4.6, 4.6, 4.6] },
    Softbox { azimuth: 180.0, elevation: 80.0, half_size: [0.45, 0.3], radiance: [2.0, 2.0, 2.0] },
];
/// A softbox's edge fades between these multiples of its half size, so that its reflection does not alias.
const EDGE_FADE: [f32; 2] = [0.9, 1.05];
/// The middle of an edge is this much dimmer than the centre, as a real diffuser's is.
const EDGE_DIMMING: f32 = 0.12;

/// The cyclorama's radiance straight down.
const NADIR_RADIANCE: f32 = 0.2;
/// Each row is a range of a direction's Y, and the change of radiance over it. They are the floor, the horizon and the wall.
const CYCLORAMA_GRADIENTS: [([f32; 2], f32); 3] = [([-0.9, -0.05], 0.1), ([-0.05, 0.0], -0.08), ([0.0, 0.6], 0.14)];

/// Gives the linear radiance that comes from a unit direction.
pub fn studio_radiance(direction: Vec3A) -> Vec3A {
    let mut cyclorama = NADIR_RADIANCE;
    for ([start, end], change) in CYCLORAMA_GRADIENTS {
        cyclorama += change * smoothstep(start, end, direction.y);
    }
    SOFTBOXES.iter().map(|softbox| softbox.radiance_from(direction)).sum::<Vec3A>() + cyclorama
}

impl Softbox {
    fn radiance_from(&self, direction: Vec3A) -> Vec3A {
        /// A direction that points away from the softbox then lands far outside it.
        const MIN_DEPTH: f32 = 1e-6;
        /// This is the squared offset of a corner.
        const MAX_OFFSET_SQUARED: f32 = 2.0;
        let turned = Quat::from_rotation_y(-self.azimuth.to_radians()) * direction;
        let local = Quat::from_rotation_x(self.elevation.to_radians()) * turned;
        let offset = local.truncate().abs() / local.z.max(MIN_DEPTH) / Vec2::from(self.half_size);
        let coverage = 1.0 - smoothstep(EDGE_FADE[0], EDGE_FADE[1], offset.max_element());
        let falloff = 1.0 - EDGE_DIMMING * offset.length_squared().min(MAX_OFFSET_SQUARED);
        Vec3A::from(self.radiance) * coverage * falloff
    }
}
