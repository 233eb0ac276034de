//! Treats a segment as one rigid body while position corrections on it are added up (Müller et al. 2020).

use super::reference::ReferenceSegment;
use glam::{DMat3, DQuat, DVec3};

/// A correction smaller than this, in metres or radians, is skipped, since its direction is undefined.
pub const NEGLIGIBLE: f64 = 1e-30;

/// An impulse here is a mass times a displacement, and an `arm` is a point's offset from `center`, in the world.
pub struct RigidBody {
    /// The rotation from the reference pose.
    pub rotation: DQuat,
    pub center: DVec3,
    inverse_mass: f64,
    pub inverse_inertia: DMat3,
    /// The translation that the corrections so far add up to.
    pub shift: DVec3,
    /// The rotation that they add up to, as an axis times an angle.
    pub spin: DVec3,
}

impl RigidBody {
    pub fn new(reference: &ReferenceSegment, rotation: DQuat, center: DVec3) -> Self {
        let axes = DMat3::from_quat(rotation);
        Self {
            rotation,
            center,
            inverse_mass: reference.mass.recip(),
            inverse_inertia: axes * reference.inverse_inertia * axes.transpose(),
            shift: DVec3::ZERO,
            spin: DVec3::ZERO,
        }
    }

    /// How far the corrections so far have moved the point at `arm`.
    pub fn displacement(&self, arm: DVec3) -> DVec3 {
        self.shift + self.spin.cross(arm)
    }

    /// Moves the point at `arm` by `change`, or as far as `max_impulse` allows. Returns the impulse that was used.
    pub fn push(&mut self, arm: DVec3, change: DVec3, max_impulse: f64) -> f64 {
        let length = change.length();
        if length < NEGLIGIBLE {
            return 0.0;
        }
        let lever = arm.cross(change);
        let spin = self.inverse_inertia * lever;
        let effective_mass = length * length / (self.inverse_mass * length * length + spin.dot(lever));
        let mass = effective_mass.min(max_impulse / length);
        self.shift += change * (mass * self.inverse_mass);
        self.spin += spin * mass;
        mass * length
    }
}
