//! What is under a point: the stage's floor, its slope, or a set's mesh.

use crate::base::math::Aabb;
use crate::base::triangle_tree::{Triangle, TriangleTree};
use crate::model::Mesh;
use glam::{Affine3A, Vec3, Vec3A, Vec3Swizzles};
use std::sync::{Arc, OnceLock};

/// A face whose normal rises by less than this sine is a wall or a riser.
const MAX_WALL_TILT: f32 = 0.5;

pub struct Ground {
    /// The floor's height at the origin.
    floor_height: f32,
    floor_normal: Vec3,
    /// Each mesh has its matrix to the world.
    meshes: Vec<(Arc<Mesh>, Affine3A)>,
    /// This is built on first use, since most renders never ask.
    tree: OnceLock<TriangleTree>,
    /// If false, the floor is only a backdrop, and a body may go under it.
    has_solid_floor: bool,
}

impl Ground {
    /// Each of `meshes` must have triangles.
    pub fn new(
        floor_height: f32,
        floor_normal: Vec3,
        meshes: Vec<(Arc<Mesh>, Affine3A)>,
        has_solid_floor: bool,
    ) -> Self {
        Self { floor_height, floor_normal, meshes, tree: OnceLock::new(), has_solid_floor }
    }

    /// Whether the scene says where the ground is.
    pub fn is_given(&self) -> bool {
        self.has_solid_floor || !self.meshes.is_empty()
    }

    /// Whether it is more than a level floor.
    pub fn is_shaped(&self) -> bool {
        self.floor_normal != Vec3::Y || !self.meshes.is_empty()
    }

    /// The height of the first surface under a point. Where a set has none there, the floor continues it.
    pub fn height_under(&self, point: Vec3) -> f32 {
        let on_set = self.tree().and_then(|tree| {
            let drop = (point.y - tree.bounds().min.y).max(0.0) + 1.0;
            tree.first_crossing(point.into(), Vec3A::NEG_Y * drop).map(|(along, _)| point.y - along * drop)
        });
        on_set.unwrap_or_else(|| self.floor_height - point.xz().dot(self.floor_normal.xz()) / self.floor_normal.y)
    }

    /// How deep a solid part of a body reaches into the ground, in metres. `points` are its outline, and `inside`
    /// is a point of the body that is taken to be in the open. No mesh needs to be closed, or to face the right way.
    pub fn depth_of(&self, points: &[Vec3], inside: Vec3) -> f32 {
        let under_floor = |point: &Vec3| (Vec3::Y * self.floor_height - *point).dot(self.floor_normal);
        let in_floor = if self.has_solid_floor { points.iter().map(under_floor).fold(0.0, f32::max) } else { 0.0 };
        let bounds = Aabb::of(points.iter().copied()).with(inside);
        let Some(tree) = self.tree().filter(|tree| tree.may_touch(bounds)) else { return in_floor };
        let depth = |&point: &Vec3| {
            let step = Vec3A::from(point - inside);
            let (along, triangle) = tree.first_crossing(inside.into(), step)?;
            let to_plane = (1.0 - along) * step.dot(triangle.area_vector().normalize_or_zero()).abs();
            // A point just behind a step's edge is nearer to its way out than to the plane that it crossed.
            let to_top = tree.first_crossing(point.into(), Vec3A::Y * to_plane).map_or(1.0, |(along, _)| along);
            let is_riser = triangle.area_vector().normalize_or_zero().y.abs() < MAX_WALL_TILT;
            Some(if is_riser { to_plane * to_top } else { to_plane })
        };
        points.iter().filter_map(depth).fold(in_floor, f32::max)
    }

    /// Builds the tree now. Call this before asking from several threads, since building runs on the same threads.
    pub fn prepare(&self) {
        self.tree();
    }

    fn tree(&self) -> Option<&TriangleTree> {
        if self.meshes.is_empty() {
            return None;
        }
        if let Some(tree) = self.tree.get() {
            return Some(tree);
        }
        let mut triangles = Vec::new();
        for (mesh, world_from_mesh) in &self.meshes {
            let place =
                |vertex: u32| world_from_mesh.transform_point3a(mesh.vertices.positions[vertex as usize].into());
            triangles.extend(mesh.triangles().iter().map(|triangle| Triangle { corners: triangle.map(place), id: 0 }));
        }
        let tree = TriangleTree::new(triangles);
        Some(self.tree.get_or_init(|| tree))
    }
}

impl Default for Ground {
    fn default() -> Self {
        Self::new(0.0, Vec3::Y, Vec::new(), false)
    }
}

impl std::fmt::Debug for Ground {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Ground({} meshes)", self.meshes.len())
    }
}
