//! The meshes of a set in the world, for asking what stands in the way of a camera or a light.
//!
//! A shot asks about a few dozen rays, so each is tested against the meshes' boxes and then their triangles, and no
//! tree is built.

use crate::base::math::Aabb;
use crate::base::triangle_tree::Triangle;
use crate::eval::motion::Motion;
use crate::model::Mesh;
use crate::physics::Ground;
use crate::scene::{Actor, Plan};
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

/// The ground is the floor and the set. If the scene gives either, the props that never move belong to it too.
pub fn ground(plan: &Plan, motions: &[Motion]) -> Ground {
    let stage = &plan.stage;
    let is_given = stage.is_ground_given || plan.actors.iter().any(|actor| actor.set_parts.contains(&true));
    let is_fixture = |actor: &Actor| !actor.moves() && actor.model.skeleton.joints().next().is_none();
    let is_ground = |actor: &Actor, part: usize| actor.is_set_part(part) || (is_given && is_fixture(actor));
    let pieces = Scenery::new(motions, plan.frames.first, is_ground).pieces.into_iter();
    let meshes = pieces.map(|piece| (piece.mesh, piece.mesh_from_world.inverse())).collect();
    Ground::new(stage.floor_height.unwrap_or(0.0), stage.floor_tilt * Vec3::Y, meshes, stage.is_ground_given)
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
        triangles.any(|triangle| {
            let corners = triangle.map(|vertex| positions[vertex as usize].into());
            Triangle { corners, id: 0 }.crossing(start.into(), step.into()).is_some()
        })
    }
}

/// The slab test (Kay and Kajiya 1986), for the segment from `start` to `start + step`.
fn crosses_box(start: Vec3, step: Vec3, bounds: Aabb) -> bool {
    let low = (bounds.min - start) / step;
    let high = (bounds.max - start) / step;
    low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(1.0)
}
