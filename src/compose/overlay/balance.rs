//! The support polygon, with the centre of mass's projection and the zero-moment point.

use super::{ANIMATED, PHYSICAL, Subject};
use crate::base::color::Color;
use crate::physics::Dynamics;
use crate::render::draw::{Canvas, Marker, Pen};
use glam::{Vec2, Vec3};

const SUPPORT: Color = Color::hex(0x7B_E08A);

pub fn draw(subject: &Subject, _: &Dynamics, canvas: &mut Canvas) {
    canvas.legend("▰ support", SUPPORT);
    canvas.legend("● under the centre of mass", ANIMATED);
    canvas.legend("◆ zero-moment point", PHYSICAL);
    let Some(balance) = subject.baked.balance(subject.shot, subject.shown.pose_frame) else { return };
    let placed =
        |point: Vec2| subject.shown.shown_from_posed.transform_point3(Vec3::new(point.x, balance.height, point.y));
    let outline: Vec<Vec3> = balance.polygon.iter().chain(&balance.polygon[..1]).copied().map(placed).collect();
    canvas.fill(Pen::new(SUPPORT.with_opacity(0.25), 0.0).when_hidden(0.3).plain(), &outline);
    canvas.path(Pen::new(SUPPORT, 2.5), &outline);
    canvas.markers(
        Pen::new(PHYSICAL, 0.0).when_hidden(0.8),
        Marker::Diamond,
        18.0,
        balance.zero_moment_point.map(placed),
    );
    canvas.markers(Pen::new(ANIMATED, 0.0).when_hidden(0.8), Marker::Disc, 13.0, [placed(balance.projection)]);
}
