//! The `balance` overlay: the support polygon, the point under the centre of mass, and the zero-moment point.

use crate::compose::palette::{GREEN, PHYSICAL, YELLOW};
use crate::compose::subject::Subject;
use crate::physics::Dynamics;
use crate::render::draw::{Canvas, Marker, Pen};
use glam::{Vec2, Vec3};

const SUPPORT: Pen = Pen::new(GREEN, 2.5);
const ZERO_MOMENT_POINT: Pen = Pen::new(PHYSICAL, 0.0).when_hidden(0.8);
/// This is where the yellow plumb line of `center_of_mass` ends.
const PROJECTION: Pen = Pen::new(YELLOW, 0.0).when_hidden(0.8);
/// On a slope or a stair, the marks lie on ground that is up to this many body sizes above the lowest contact.
const MAX_STEP_HEIGHT: f32 = 0.2;

pub fn draw(subject: &Subject, dynamics: &Dynamics, canvas: &mut Canvas) {
    canvas.legend("▰ support", SUPPORT.color);
    canvas.legend("● under the centre of mass", PROJECTION.color);
    canvas.legend("▲ zero-moment point", ZERO_MOMENT_POINT.color);
    let Some(balance) = subject.baked.balance(subject.shot, subject.shown.pose_frame) else { return };
    let shot = subject.shot;
    let place = |point: Vec2| {
        let mut point = Vec3::new(point.x, balance.height, point.y);
        if shot.plan.ground.is_shaped() {
            point = shot.ground_under(point + Vec3::Y * MAX_STEP_HEIGHT * dynamics.track.size);
        }
        subject.shown.shown_from_posed.transform_point3(point)
    };

    let mut outline: Vec<Vec3> = balance.polygon.iter().copied().map(place).collect();
    outline.push(outline[0]);
    canvas.fill(Pen::new(SUPPORT.color.with_opacity(0.25), 0.0).when_hidden(0.3).plain(), &outline);
    canvas.path(SUPPORT, &outline);
    if let Some(point) = balance.zero_moment_point {
        canvas.triangle(ZERO_MOMENT_POINT, 24.0, place(point));
    }
    canvas.markers(PROJECTION, Marker::Disc, 13.0, [place(balance.projection)]);
}
