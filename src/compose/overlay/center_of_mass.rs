//! The `center_of_mass` overlay: the centre's marker, its path, and a plumb line to the floor.

use crate::compose::palette::{ANIMATED, YELLOW};
use crate::compose::subject::Subject;
use crate::physics::Dynamics;
use crate::render::draw::{Canvas, Marker, Pen};
use crate::scene::Overlay;
use glam::Vec3;

const CENTER: Pen = Pen::new(YELLOW, 2.5).when_hidden(0.75);
const PATH: Pen = Pen::new(ANIMATED, 2.0);
/// The radius of the circle on the floor, as a share of the subject's size.
const FLOOR_CIRCLE: f32 = 0.03;
/// The path shows this many seconds before and after the frame, so that a long take does not bury the picture.
pub const PATH_SECONDS: f64 = 1.5;

pub fn draw_marker(subject: &Subject, dynamics: &Dynamics, canvas: &mut Canvas) {
    let staging = &subject.shot.staging;
    let center = subject.center_of_mass(dynamics);
    let on_floor = subject.shot.ground_under(center);
    canvas.dashed(CENTER, center, on_floor);
    // The balance overlay has its own marker there.
    if !subject.overlays.contains(&Overlay::Balance) {
        let radius = FLOOR_CIRCLE * staging.subject_size;
        canvas.circle(CENTER.width(2.0), on_floor, [Vec3::X * radius, Vec3::Z * radius]);
    }
    canvas.markers(CENTER, Marker::Disc, 5.0, [on_floor]);
    canvas.markers(CENTER.when_hidden(0.95), Marker::Quartered, 24.0, [center]);
}

pub fn draw_path(subject: &Subject, dynamics: &Dynamics, canvas: &mut Canvas) {
    // A turntable holds one pose, so it has no path to show.
    if subject.shot.plan.turntable.is_some() {
        return;
    }
    let track = &dynamics.track;
    let [first, last] = track.around(track.sample_at(subject.shown.pose_frame), PATH_SECONDS);
    let knots: Vec<Vec3> = track.samples[first..=last].iter().map(|sample| sample.center).collect();
    canvas.knotted_path(PATH, Marker::Disc, 7.0, &knots);
}
