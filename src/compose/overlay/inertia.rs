//! The `inertia` overlay: for each joint, the solid ellipsoid that has the same inertia.

use crate::base::color::Color;
use crate::base::math::principal_axes;
use crate::compose::subject::Subject;
use crate::physics::Dynamics;
use crate::render::draw::{Canvas, Pen};
use glam::Vec3;

const ELLIPSOID: Pen = Pen::new(Color::hex(0xC9_A0FF), 1.8).when_hidden(0.8);
/// A joint with a smaller share of the body's mass is left out, since the fingers' ellipsoids would be a tangle.
const MIN_MASS_SHARE: f32 = 0.002;

pub fn draw(subject: &Subject, dynamics: &Dynamics, canvas: &mut Canvas) {
    let world_from_model = subject.shown.world_from_model();
    let model_from_nodes = &subject.shown.deformed.posed.model_from_nodes;
    let nodes: Vec<_> = model_from_nodes.iter().map(|&matrix| world_from_model * matrix).collect();
    let joints = dynamics.masses_on(subject.shown.pose_frame).by_joint(&subject.shown.model.skeleton);
    for (_, masses) in joints.iter().filter(|(_, masses)| masses.mass() > MIN_MASS_SHARE * dynamics.track.mass) {
        let center = masses.center(&nodes);
        let covariance = masses.correlation([&nodes; 2], [center; 2]) * masses.mass().recip();
        let (variances, axes) = principal_axes(&covariance);
        // Along a semi-axis of length a, the mass of a solid ellipsoid has a variance of a² / 5.
        let radii = [0, 1, 2].map(|axis| Vec3::from(axes.col(axis)) * (5.0 * variances[axis].max(0.0)).sqrt());
        for axis in 0..3 {
            canvas.circle(ELLIPSOID, center, [radii[axis], radii[(axis + 1) % 3]]);
        }
    }
    canvas.legend("○ inertia ellipsoids", ELLIPSOID.color);
}
