//! Finds how far the camera sees, from the few meshes whose triangles are large. That is cheap enough for any adapter.

use super::culler::{Culler, Target};
use super::samples::{TILE, Tiles};
use super::setup::Faces;
use crate::model::Alpha;
use crate::render::draw::{DrawList, MeshDraw};
use crate::render::layout::{RasterView, Sight};
use glam::UVec2;

/// The walls are drawn this many times smaller than the picture. Their four samples still meet each of its rows and columns.
const REDUCTION: u32 = 4;
/// A mesh counts as a wall if its width squared, for each of its triangles, is this share of its distance squared.
const MIN_TRIANGLE_SIZE: f32 = 1e-3;
/// It must also be this share of its distance wide, and have at most this many triangles.
const MIN_WIDTH: f32 = 0.1;
const MAX_TRIANGLES: usize = 2000;
/// A surface may be this share farther away than the depth buffer says.
const DISTANCE_MARGIN: f32 = 0.02;

pub fn sight(culler: &mut Culler, list: &DrawList) -> Sight {
    let is_wall = |mesh: &MeshDraw| is_wall(list, mesh);
    if !list.meshes.iter().any(is_wall) {
        return Sight::unlimited();
    }
    let size = UVec2::from(list.size).map(|side| side.div_ceil(REDUCTION));
    let (view, depth_range) = RasterView::of_camera(list, size);
    let open_tiles = Tiles::filled(size, true);
    let target = Target {
        view: &view,
        is_multisampled: true,
        faces: Faces::ForCamera,
        closes_seams: true,
        needs_depths: true,
        draws: &is_wall,
        open_tiles,
    };
    let Tiles { count, values } = culler.cull(list, &target).farthest;
    let distance = |depth: f32| {
        let distance = depth_range.distance(depth);
        if depth > 0.0 { distance + DISTANCE_MARGIN * distance.abs() } else { f32::INFINITY }
    };
    Sight { count, cell_size: TILE as f32 / size.as_vec2(), distances: values.into_iter().map(distance).collect() }
}

fn is_wall(list: &DrawList, mesh: &MeshDraw) -> bool {
    let triangles = mesh.mesh.triangles().len();
    if mesh.material.alpha != Alpha::Opaque || triangles > MAX_TRIANGLES {
        return false;
    }
    let bounds = mesh.vertices.bounds;
    let width = mesh.world_from_vertices.transform_vector3(bounds.size()).length();
    let distance = list.view.position().distance(mesh.world_from_vertices.transform_point3(bounds.center()));
    let is_faded =
        mesh.sinks_into_floor && list.floor.is_some_and(|floor| mesh.corners().any(|corner| corner.y < floor.height));
    width >= MIN_WIDTH * distance
        && width * width >= MIN_TRIANGLE_SIZE * triangles as f32 * distance * distance
        && !is_faded
}
