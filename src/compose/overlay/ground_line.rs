//! The floor as a line, for an orthographic camera that sees it edge-on.

use crate::base::color::Color;
use crate::eval::Shot;
use crate::render::draw::{Canvas, Pen};
use glam::Vec3;

const LINE: Pen = Pen::new(Color::hex(0x8A_8F97), 2.0).plain();
/// The sine of the largest angle to the floor that counts as edge-on. The floor is then about a pixel high.
const MAX_SINE: f32 = 1e-3;

pub fn draw(shot: &Shot, frame: i32, canvas: &mut Canvas) {
    let Some(floor) = shot.staging.floor(&shot.plan, frame) else { return };
    let view = canvas.view;
    let up = shot.plan.stage.floor_tilt * Vec3::Y;
    if view.projection.orthographic && view.forward().dot(up).abs() < MAX_SINE {
        let under_camera = view.position() - up * (view.position() - Vec3::Y * floor.height).dot(up);
        let across = view.forward().cross(up) * 2.0 * view.projection.half_extent.length();
        canvas.segments(LINE, [[under_camera - across, under_camera + across]]);
    }
}
