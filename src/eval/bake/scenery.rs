//! The meshes of a set in the world, for asking what stands in the way of a camera or a light.
//!
//! A shot asks about a few dozen rays, so each is tested against the meshes' boxes and then their triangles, and no
//! tree is built.

use crate::base::math::Aabb;
use crate::eval::motion::Motion;
use crate::model::Mesh;
use crate::scene::Actor;
use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

/// One thread tests at least this many triangles.
const TRIANGLES_PER_TASK: usize = 16_384;

#[derive(Debug, Default)]
pub struct Scenery {
    pub pieces: Vec<Piece>,
}

/// One part of an actor's model.
#[derive(Debug)]
pub struct Piece {
    pub actor: usize,
    pub part: usize,
    /// These are in the world.
    pub bounds: Aabb,
    mesh: Arc<Mesh>,
    mesh_from_world: Affine3A,
}

impl Scenery {
    /// The parts that `is_wanted` picks, as they stand on a frame.
    pub fn new(motions: &[Motion], frame: i32, is_wanted: impl Fn(&Actor, usize) -> bool) -> Self {
        let mut pieces = Vec::new();
        for (actor, motion) in motions.iter().enumerate() {
            let mut posed = None;
            for (index, part) in motion.actor.model.parts.iter().enumerate() {
                if !is_wanted(&motion.actor, index) || part.mesh.triangles().is_empty() {
                    continue;
                }
                let posed = posed.get_or_insert_with(|| motion.posed(frame.into()));
                let world_from_mesh = posed.world_from_node(part.node) * part.node_from_mesh;
                let mesh_from_world = world_from_mesh.inverse();
                if posed.shown[part.node] && mesh_from_world.is_finite() {
                    let corners = part.mesh.vertices.bounds.corners();
                    let bounds = Aabb::of(corners.map(|corner| world_from_mesh.transform_point3(corner)));
                    pieces.push(Piece { actor, part: index, bounds, mesh: part.mesh.clone(), mesh_from_world });
                }
            }
        }
        Self { pieces }
    }

    pub fn bounds(&self) -> Aabb {
        self.pieces.iter().map(|piece| piece.bounds).fold(Aabb::EMPTY, Aabb::union)
    }

    /// Whether any triangle lies between two points.
    pub fn blocks(&self, from: Vec3, to: Vec3) -> bool {
        self.pieces.iter().any(|piece| piece.blocks(from, to))
    }
}

impl Piece {
    pub fn blocks(&self, from: Vec3, to: Vec3) -> bool {
        if !crosses_box(from, to - from, self.bounds) {
            return false;
        }
        let start = self.mesh_from_world.transform_point3(from);
        let step = self.mesh_from_world.transform_vector3(to - from);
        let positions = &self.mesh.vertices.positions;
        let triangles = self.mesh.triangles().par_iter().with_min_len(TRIANGLES_PER_TASK);
        triangles.any(|triangle| crosses_triangle(start, step, triangle.map(|vertex| positions[vertex as usize])))
    }
}

/// The slab test (Kay and Kajiya 1986), for the segment from `start` to `start + step`.
fn crosses_box(start: Vec3, step: Vec3, bounds: Aabb) -> bool {
    let low = (bounds.min - start) / step;
    let high = (bounds.max - start) / step;
    low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(1.0)
}

/// Möller and Trumbore 1997, for the same segment. A parallel one gives no finite result, and misses.
fn crosses_triangle(start: Vec3, step: Vec3, [a, b, c]: [Vec3; 3]) -> bool {
    let across = step.cross(c - a);
    let scale = (b - a).dot(across).recip();
    let up = (start - a).cross(b - a);
    let u = (start - a).dot(across) * scale;
    let v = step.dot(up) * scale;
    let along = (c - a).dot(up) * scale;
    u >= 0.0 && v >= 0.0 && u + v <= 1.0 && (0.0..=1.0).contains(&along)
}
