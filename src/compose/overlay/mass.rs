//! The centre of mass with its path, and inertia ellipsoids.

use super::{ANIMATED, Subject};
use crate::base::color::Color;
use crate::base::math::principal_axes;
use crate::physics::Dynamics;
use crate::render::draw::{Canvas, Marker, Pen};
use crate::scene::Overlay;
use glam::Vec3;

const CENTER: Pen = Pen::new(Color::hex(0xFF_D23F), 2.5).when_hidden(0.75);
const ELLIPSOID: Pen = Pen::new(Color::hex(0xC9_A0FF), 1.8).when_hidden(0.8);
/// The path shows this many seconds to either side, so that a long take does not bury the picture.
pub const PATH_REACH: f64 = 1.5;

pub fn draw_center(subject: &Subject, dynamics: &Dynamics, canvas: &mut Canvas) {
    let center = subject.center_of_mass(dynamics);
    let foot = center.with_y(subject.shot.staging.floor_height);
    let radius = 0.03 * subject.shot.staging.subject_size;
    canvas.dashed(CENTER, center, foot);
    if !subject.overlays.contains(&Overlay::Balance) {
        canvas.circle(CENTER.width(2.0), foot, [Vec3::X * radius, Vec3::Z * radius]);
    }
    canvas.markers(CENTER, Marker::Disc, 5.0, [foot]);
    canvas.markers(CENTER.when_hidden(0.95), Marker::Quartered, 24.0, [center]);
}

pub fn draw_path(subject: &Subject, dynamics: &Dynamics, canvas: &mut Canvas) {
    // A turntable holds one pose, so there is no path to show.
    if subject.shot.plan.turntable.is_none() {
        let track = &dynamics.track;
        let [first, last] = track.around(track.sample_at(subject.shown.pose_frame), PATH_REACH);
        let knots: Vec<Vec3> = track.samples[first..=last].iter().map(|sample| sample.center).collect();
        canvas.knotted_path(Pen::new(ANIMATED, 2.0), Marker::Disc, 7.0, &knots);
    }
}

/// A solid ellipsoid of half-axis a has a mean r² of a²/5 along it.
pub fn draw_inertia(subject: &Subject, dynamics: &Dynamics, canvas: &mut Canvas) {
    let nodes: Vec<_> = subject
        .shown
        .deformed
        .posed
        .model_from_nodes
        .iter()
        .map(|matrix| subject.shown.world_from_model() * *matrix)
        .collect();
    let joints = dynamics.masses.by_joint(&subject.shown.model.skeleton);
    // Fingers would be a tangle.
    for (_, masses) in joints.iter().filter(|(_, masses)| masses.mass() > 0.002 * dynamics.track.mass) {
        let center = masses.center(&nodes);
        let (spreads, axes) = principal_axes(&(masses.correlation([&nodes; 2], [center; 2]) * masses.mass().recip()));
        let radii = [0, 1, 2].map(|axis| Vec3::from(axes.col(axis)) * (5.0 * spreads[axis].max(0.0)).sqrt());
        (0..3).for_each(|axis| canvas.circle(ELLIPSOID, center, [radii[axis], radii[(axis + 1) % 3]]));
    }
    canvas.legend("○ inertia ellipsoids", ELLIPSOID.color);
}
