//! The centre of mass.

use super::Subject;
use crate::color::Color;
use crate::draw::{Canvas, Marker, Pen};
use glam::Vec3;

const CENTER: Pen = Pen::new(Color::hex(0xFF_D23F), 2.5).when_hidden(0.75);

pub fn draw_center(subject: &Subject, canvas: &mut Canvas) {
    let Some(masses) = &subject.baked.masses else { return };
    let center =
        subject.shown.world_from_model().transform_point3(masses.center(&subject.shown.figure.posed.model_from_nodes));
    let foot = center.with_y(subject.shot.staging.floor_height);
    let radius = 0.03 * subject.shot.staging.lighting.subject_size;
    canvas.dashed(CENTER, center, foot);
    canvas.circle(CENTER.width(2.0), foot, [Vec3::X * radius, Vec3::Z * radius]);
    canvas.markers(CENTER, Marker::Disc, 5.0, [foot]);
    canvas.markers(CENTER.when_hidden(0.95), Marker::Quartered, 24.0, [center]);
}
