//! The rigid built-ins: a ball, a box, a staff, a room, and a door and a car that show scale.
//! Lengths are in metres.

use super::lathe::{Ring, chequered, lathe};
use crate::base::color::Color;
use crate::base::math::{Aabb, Transform};
use crate::model::{Material, Mesh, Model, Node, Part, Skeleton, Vertices};
use glam::{Vec2, Vec3};
use std::f32::consts::PI;
use std::sync::Arc;

/// The radius of a football.
const BALL_RADIUS: f32 = 0.11;

fn prop(name: &str, meshes: impl IntoIterator<Item = Mesh>) -> Model {
    let skeleton = Skeleton::from_ordered(vec![Node::new(name, None, Transform::IDENTITY)]);
    Model {
        skeleton,
        parts: meshes.into_iter().map(|mesh| Part::rigid(name, 0, Arc::new(mesh))).collect(),
        ..Model::default()
    }
}

fn paint(rgb: u32) -> Arc<Material> {
    Arc::new(Material::plain(Color::hex(rgb).linear()))
}

/// Makes a box between two corners. Its top is inset by `taper` along X and Z.
fn block(min: [f32; 3], max: [f32; 3], taper: [f32; 2], rgb: u32) -> Mesh {
    let bounds = Aabb { min: min.into(), max: max.into() };
    let tapered = |corner: Vec3| {
        let is_top = corner.y == bounds.max.y;
        let inset = (corner - bounds.center()).signum() * Vec3::new(taper[0], 0.0, taper[1]);
        if is_top { corner - inset } else { corner }
    };
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    Mesh {
        indices: faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect(),
        vertices: Arc::new(Vertices::new(bounds.corners().map(tapered).collect(), Vec::new())),
        material: paint(rgb),
        diagonals: [0b010, 0b100].repeat(faces.len()),
        ..Mesh::default()
    }
}

fn sphere_of(radius: f32, material: Arc<Material>) -> Mesh {
    const STEPS: u32 = 48;
    let ring = |step: u32| {
        let (sin, cos) = (PI * step as f32 / STEPS as f32).sin_cos();
        Ring { height: -radius * cos, radii: Vec2::splat(if step.is_multiple_of(STEPS) { 0.0 } else { radius * sin }) }
    };
    lathe(&(0..=STEPS).map(ring).collect::<Vec<_>>(), 2 * STEPS, |point| point, material)
}

/// Makes a sphere of radius 1.
pub fn sphere(material: Arc<Material>) -> Mesh {
    sphere_of(1.0, material)
}

/// The ball is centred on its origin, so that keyed positions and spins are those of its centre.
pub fn ball() -> Model {
    prop("ball", [sphere_of(BALL_RADIUS, chequered([4, 2], [Color::hex(0xE8_E4DA), Color::hex(0xD9_822B)]))])
}

/// A 1 m cube that stands on its origin.
pub fn cube() -> Model {
    prop("box", [block([-0.5, 0.0, -0.5], [0.5, 1.0, 0.5], [0.0; 2], 0x8E_949C)])
}

/// The door is 2.1 m high with its frame, and faces +Z.
pub fn door() -> Model {
    // Each row has two opposite corners and a colour. The rows are the frame (3), the leaf, its panels (2) and the
    // handle.
    let blocks = [
        ([-0.5, 0.0, -0.06], [-0.42, 2.1, 0.06], 0xE0_DCD2),
        ([0.42, 0.0, -0.06], [0.5, 2.1, 0.06], 0xE0_DCD2),
        ([-0.42, 2.02, -0.06], [0.42, 2.1, 0.06], 0xE0_DCD2),
        ([-0.42, 0.0, -0.02], [0.42, 2.02, 0.02], 0x9A_6B43),
        ([-0.3, 0.2, -0.03], [0.3, 0.85, 0.03], 0x87_5B37),
        ([-0.3, 1.15, -0.03], [0.3, 1.85, 0.03], 0x87_5B37),
        ([0.24, 0.99, -0.07], [0.38, 1.02, 0.07], 0xD8_D8D8),
    ];
    prop("door", blocks.map(|(min, max, rgb)| block(min, max, [0.0; 2], rgb)))
}

/// The car is 4.4 m long and 1.45 m high, and faces +Z.
pub fn car() -> Model {
    let body = [
        block([-0.88, 0.22, -2.2], [0.88, 0.88, 2.2], [0.03, 0.08], 0x5B_8FB9),
        block([-0.83, 0.88, -1.65], [0.83, 1.39, 1.05], [0.14, 0.52], 0x2A_3440),
        block([-0.7, 1.39, -1.15], [0.7, 1.45, 0.55], [0.04, 0.06], 0x5B_8FB9),
    ];
    // Each pair is a distance along the axle and the radius there.
    let tyre = [(-0.11, 0.0), (-0.11, 0.28), (-0.08, 0.33), (0.08, 0.33), (0.11, 0.28), (0.11, 0.0)]
        .map(|(height, radius)| Ring { height, radii: Vec2::splat(radius) });
    let wheel = |(x, z): (f32, f32)| {
        lathe(&tyre, 24, |point| Vec3::new(x + point.y, 0.33 - point.x, z + point.z), paint(0x22_2326))
    };
    prop("car", body.into_iter().chain([(-0.8, -1.35), (0.8, -1.35), (-0.8, 1.4), (0.8, 1.4)].map(wheel)))
}

/// The staff is 1.5 m long and upright, with its origin in the middle, where a hand holds it.
pub fn staff() -> Model {
    // Each pair is a height and the radius there.
    let profile = [(-0.75, 0.0), (-0.75, 0.016), (0.66, 0.018), (0.69, 0.034), (0.73, 0.034), (0.75, 0.0)];
    let rings = profile.map(|(height, radius)| Ring { height, radii: Vec2::splat(radius) });
    prop("staff", [lathe(&rings, 16, |point| point, paint(0xC8_9B3C))])
}

/// The room is closed, 9 m square and 3.2 m high, with the top of its floor at the origin.
pub fn room() -> Model {
    const WALL: u32 = 0xB9_BDC2;
    const WOOD: u32 = 0x8F_6B4A;
    let pieces = [
        ("floor", [-4.6, -0.1, -4.6], [4.6, 0.0, 4.6], 0x86_807A),
        ("ceiling", [-4.6, 3.2, -4.6], [4.6, 3.3, 4.6], 0xF0_F0F0),
        ("wall_back", [-4.6, 0.0, -4.6], [4.6, 3.2, -4.5], WALL),
        ("wall_front", [-4.6, 0.0, 4.5], [4.6, 3.2, 4.6], WALL),
        ("wall_left", [-4.6, 0.0, -4.5], [-4.5, 3.2, 4.5], WALL),
        ("wall_right", [4.5, 0.0, -4.5], [4.6, 3.2, 4.5], WALL),
        ("pillar", [2.0, 0.0, -2.4], [2.4, 3.2, -2.0], 0xD2_CEC6),
        ("table", [2.0, 0.71, 0.4], [2.8, 0.76, 2.0], WOOD),
        ("table", [2.1, 0.0, 0.5], [2.7, 0.71, 0.56], WOOD),
        ("table", [2.1, 0.0, 1.84], [2.7, 0.71, 1.9], WOOD),
    ];
    let parts = pieces.map(|(name, min, max, rgb)| Part::rigid(name, 0, Arc::new(block(min, max, [0.0; 2], rgb))));
    Model { parts: parts.into(), ..prop("room", []) }
}
