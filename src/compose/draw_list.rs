//! Builds the draw list of one panel: its stage, meshes and overlays.

use super::subject::Subject;
use super::{grounding, meshes, overlay};
use crate::base::math::turn_about;
use crate::eval::{Frame, Shot};
use crate::render::draw::{Canvas, DrawList, MeshDraw};
use crate::scene::{Look, Overlay};
use glam::{Quat, Vec3};

/// Up to this many meshes keep their order, so that instances are drawn together. With more, sorting by depth saves more.
const MAX_UNSORTED_MESHES: usize = 16;

/// `forced` replaces the overlays of the actors that move. The canvas's shapes move to the list, and its labels stay.
pub fn draw_list(
    shot: &Shot,
    frame: &Frame,
    size: [u32; 2],
    forced: Option<&[Overlay]>,
    canvas: &mut Canvas,
) -> DrawList {
    let plan = &shot.plan;
    let grounded = grounding::grounded(shot, frame);
    let frame = grounded.as_ref().unwrap_or(frame);
    let subjects = Subject::all(shot, frame, forced);
    let mut meshes: Vec<MeshDraw> = subjects.iter().flat_map(meshes::actor_meshes).collect();
    if meshes.len() > MAX_UNSORTED_MESHES {
        // Near meshes are drawn first, so that what they hide is never shaded.
        let depth = |mesh: &MeshDraw| frame.view.depth(mesh.world_from_vertices.translation.into());
        meshes.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
    }
    overlay::draw(shot, frame, &subjects, forced.is_some(), canvas);

    let is_silhouette = plan.look_at(frame.number) == Look::Silhouette;
    let mut list = DrawList {
        size,
        view: frame.view,
        background: if is_silhouette { plan.stage.light_background } else { plan.stage.background },
        floor: shot.staging.floor(plan, frame.number),
        lighting: shot.staging.lighting(plan, frame.number),
        quality: plan.quality,
        meshes,
        shapes: std::mem::take(&mut canvas.shapes),
    };
    // The renderer's floor is always level, so a slope is drawn by tilting everything else the other way.
    if plan.stage.floor_tilt != Quat::IDENTITY {
        list.move_world(turn_about(Vec3::Y * shot.staging.floor_height, plan.stage.floor_tilt.inverse()));
    }
    list
}
