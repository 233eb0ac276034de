//! `builtin:ball` and `builtin:box`.

use super::lathe::{Ring, chequered, lathe};
use crate::color::Color;
use crate::math::Transform;
use crate::model::{Material, Mesh, Model, Node, Part, Skeleton, Vertices};
use glam::{Vec2, Vec3};
use std::f32::consts::PI;
use std::sync::Arc;

/// A football's, in metres.
const BALL_RADIUS: f32 = 0.11;

fn prop(name: &str, mesh: Mesh) -> Model {
    let skeleton = Skeleton::from_ordered(vec![Node::new(name, None, Transform::IDENTITY)]);
    Model { skeleton, parts: vec![Part::rigid(name, 0, Arc::new(mesh))], ..Model::default() }
}

/// Centred on its origin, so that keyed positions and spins are those of its centre.
pub fn ball() -> Model {
    const STEPS: u32 = 48;
    let ring = |step: u32| {
        let (sin, cos) = (PI * step as f32 / STEPS as f32).sin_cos();
        Ring {
            height: -BALL_RADIUS * cos,
            radii: Vec2::splat(if step.is_multiple_of(STEPS) { 0.0 } else { BALL_RADIUS * sin }),
        }
    };
    let material = chequered([4, 2], [Color::hex(0xE8_E4DA), Color::hex(0xD9_822B)]);
    prop("ball", lathe(&(0..=STEPS).map(ring).collect::<Vec<_>>(), 2 * STEPS, |point| point, material))
}

/// A 1 m cube that stands on its origin.
pub fn cube() -> Model {
    let corner = |bits: u32| Vec3::new((bits & 1) as f32 - 0.5, (bits >> 1 & 1) as f32, (bits >> 2) as f32 - 0.5);
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let mesh = Mesh {
        indices: faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect(),
        vertices: Arc::new(Vertices::new((0..8).map(corner).collect(), Vec::new())),
        material: Arc::new(Material::plain(Color::hex(0x8E_949C).linear())),
        ..Mesh::default()
    };
    prop("box", mesh)
}
