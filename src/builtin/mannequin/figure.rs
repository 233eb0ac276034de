//! The mannequin's shape as a signed distance, and which joints own each point of it.

use super::rig::*;
use crate::math::{Aabb, smoothstep};
use glam::{Vec3, vec3};

pub const BOUNDS: Aabb = Aabb { min: vec3(-0.75, -0.03, -0.17), max: vec3(0.75, 1.82, 0.23) };

enum Solid {
    /// A centre and three radii.
    Ellipsoid(Vec3, Vec3),
    /// A ball that slides from one centre and radius to another.
    Taper(Vec3, f32, Vec3, f32),
}

impl Solid {
    fn distance(&self, point: Vec3) -> f32 {
        match *self {
            Self::Ellipsoid(center, radii) => {
                // The implicit function over its gradient: a distance to first order.
                let scaled = (point - center) / radii;
                let level = scaled.length().max(1e-6);
                (level - 1.0) * level / (scaled / radii).length().max(1e-6)
            }
            Self::Taper(from, from_radius, to, to_radius) => {
                let along = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
                point.distance(from.lerp(to, along)) - (from_radius + (to_radius - from_radius) * along)
            }
        }
    }
}

/// The lesser distance, rounded where the two lie within `fillet` of each other.
fn merge(a: f32, b: f32, fillet: f32) -> f32 {
    let overlap = (1.0 - (a - b).abs() / fillet).max(0.0);
    a.min(b) - overlap.powi(3) * fillet / 6.0
}

/// Solids, each with the fillet that joins it to those before it.
struct Limb(Vec<(Solid, f32)>);

impl Limb {
    fn distance(&self, point: Vec3) -> f32 {
        self.0.iter().fold(f32::MAX, |distance, (solid, fillet)| merge(distance, solid.distance(point), *fillet))
    }
}

pub struct Figure {
    trunk: Limb,
    /// In a frame at the shoulder: X along the arm, Y out of the back of the hand, Z forward.
    arm: Limb,
    leg: Limb,
}

impl Figure {
    pub fn new() -> Self {
        use Solid::{Ellipsoid, Taper};
        let mut trunk = vec![
            (Ellipsoid(vec3(0.0, 0.965, -0.002), vec3(0.142, 0.115, 0.095)), 0.01),
            (Ellipsoid(vec3(0.0, 1.10, 0.008), vec3(0.122, 0.17, 0.088)), 0.06),
            (Ellipsoid(vec3(0.0, 1.305, -0.002), vec3(0.148, 0.175, 0.106)), 0.07),
        ];
        for sign in SIDES {
            trunk.extend([
                (Ellipsoid(vec3(0.062 * sign, 0.925, -0.042), vec3(0.082, 0.092, 0.078)), 0.04),
                (Ellipsoid(vec3(0.066 * sign, 1.352, 0.05), vec3(0.084, 0.064, 0.054)), 0.04),
                (Taper(vec3(0.03 * sign, 1.45, -0.034), 0.052, vec3(0.155 * sign, 1.43, -0.018), 0.04), 0.06),
                (Taper(vec3(0.07 * sign, 1.2, -0.022), 0.04, vec3(0.11 * sign, 1.37, -0.04), 0.052), 0.05),
            ]);
        }
        trunk.extend([
            (Taper(vec3(0.0, 1.48, -0.022), 0.051, vec3(0.0, 1.61, -0.004), 0.046), 0.045),
            (Ellipsoid(vec3(0.0, 1.69, 0.002), vec3(0.075, 0.09, 0.096)), 0.025),
            (Taper(vec3(0.0, 1.655, 0.032), 0.061, vec3(0.0, 1.585, 0.06), 0.029), 0.03),
            (Taper(vec3(0.0, 1.68, 0.086), 0.007, vec3(0.0, 1.642, 0.099), 0.01), 0.03),
        ]);
        let (elbow, wrist) = (UPPER_ARM_LENGTH, UPPER_ARM_LENGTH + LOWER_ARM_LENGTH);
        let arm = vec![
            (Ellipsoid(vec3(0.035, 0.006, 0.0), vec3(0.085, 0.05, 0.054)), 0.01),
            (Taper(vec3(0.04, 0.0, 0.0), 0.043, vec3(elbow, 0.0, 0.0), 0.034), 0.025),
            (Ellipsoid(vec3(0.165, 0.0, 0.002), vec3(0.11, 0.04, 0.048)), 0.02),
            (Taper(vec3(elbow + 0.06, 0.0, 0.0), 0.039, vec3(wrist, 0.0, 0.0), 0.023), 0.025),
            (Ellipsoid(vec3(wrist + 0.058, 0.0, 0.0), vec3(0.062, 0.019, 0.042)), 0.02),
            (Ellipsoid(vec3(wrist + 0.122, -0.008, -0.001), vec3(0.062, 0.0155, 0.038)), 0.02),
            (Taper(vec3(wrist + 0.03, -0.006, 0.022), 0.017, vec3(wrist + 0.088, -0.022, 0.064), 0.0125), 0.015),
        ];
        let leg = vec![
            (Taper(vec3(0.092, 0.905, 0.0), 0.077, KNEE + Vec3::Y * 0.02, 0.048), 0.01),
            (Ellipsoid(vec3(0.101, 0.745, 0.01), vec3(0.072, 0.19, 0.079)), 0.025),
            (Taper(KNEE, 0.046, ANKLE + Vec3::Y * 0.02, 0.028), 0.02),
            (Ellipsoid(vec3(0.109, 0.365, -0.022), vec3(0.051, 0.125, 0.055)), 0.03),
            (Taper(vec3(0.118, 0.028, -0.042), 0.034, vec3(0.122, 0.014, 0.1), 0.032), 0.04),
            (Taper(vec3(0.118, 0.07, -0.005), 0.029, vec3(0.12, 0.024, 0.1), 0.021), 0.025),
            (Ellipsoid(vec3(0.122, 0.012, 0.122), vec3(0.046, 0.026, 0.066)), 0.02),
        ];
        Self { trunk: Limb(trunk), arm: Limb(arm), leg: Limb(leg) }
    }

    /// To the trunk, the nearer arm and the nearer leg. The legs never merge with each other.
    fn distances(&self, point: Vec3) -> [f32; 3] {
        let left = point.with_x(point.x.abs());
        // Far from a limb any large distance will do, and most points are far from two of the three.
        let trunk = if point.y > 0.68 && left.x < 0.36 { self.trunk.distance(point) } else { 0.14 };
        let arm = if point.y > 0.78 { self.arm.distance(arm_frame(left)) } else { 0.14 };
        let leg = if point.y < 1.14 && left.x < 0.33 { self.leg.distance(left) } else { 0.14 };
        [trunk, arm, leg]
    }

    pub fn distance(&self, point: Vec3) -> f32 {
        let [trunk, arm, leg] = self.distances(point);
        let body = merge(merge(trunk, arm, 0.03), leg, 0.035);
        // The floor cuts the soles flat.
        -merge(-body, point.y, 0.008)
    }

    /// Each joint's share of a point, summing to 1.
    pub fn weights(&self, point: Vec3) -> [f32; JOINTS] {
        let [trunk, arm, leg] = self.distances(point);
        let side = usize::from(point.x < 0.0);
        let along_arm = arm_frame(point.with_x(point.x.abs())).x;
        let past = |value: f32, joint: f32, reach: f32| smoothstep(joint - reach, joint + reach, value);
        let in_arm = past(trunk - arm, 0.0, 0.02) * past(along_arm, -0.005, 0.04);
        // The hip folds along the groin, which runs up and outwards.
        let groin = 0.86 + 0.65 * point.x.abs();
        let in_leg = if leg < arm {
            past(groin - point.y, 0.0, 0.06) * smoothstep(0.0, 0.03, point.x.abs() + (trunk - leg).max(0.0))
        } else {
            0.0
        };
        let in_clavicle = past(point.x.abs(), 0.11, 0.06) * past(point.y, 1.37, 0.07);

        let mut weights = [0.0; JOINTS];
        let mut chain = |share: f32, joints: &[usize], passed: &[f32]| {
            let mut left_over = share;
            for (&joint, onward) in joints.iter().zip(passed.iter().chain(&[0.0])) {
                weights[joint] += left_over * (1.0 - onward);
                left_over *= onward;
            }
        };
        let in_trunk = (1.0 - in_arm) * (1.0 - in_leg);
        // The jaw hangs below the neck's joint, so the border leans.
        let up_neck = point.y + 0.55 * point.z;
        let up_spine = [
            past(point.y, 1.06, 0.07),
            past(point.y, 1.18, 0.07),
            past(point.y, 1.29, 0.07),
            past(up_neck, 1.505, 0.025),
            past(up_neck, 1.575, 0.015),
        ];
        chain(in_trunk * (1.0 - in_clavicle), &[PELVIS, SPINE[0], SPINE[1], SPINE[2], NECK, HEAD], &up_spine);
        chain(in_trunk * in_clavicle, &[ARMS[side][0], NECK, HEAD], &up_spine[3..]);
        chain(
            in_arm,
            &ARMS[side][1..],
            &[past(along_arm, UPPER_ARM_LENGTH, 0.025), past(along_arm, UPPER_ARM_LENGTH + LOWER_ARM_LENGTH, 0.015)],
        );
        chain(
            (1.0 - in_arm) * in_leg,
            &LEGS[side],
            &[past(-point.y, -KNEE.y, 0.035), past(-point.y, -ANKLE.y - 0.015, 0.015), past(point.z, BALL.z, 0.01)],
        );
        weights
    }
}

fn arm_frame(left: Vec3) -> Vec3 {
    let offset = left - SHOULDER;
    vec3(offset.dot(ARM_DIRECTION), offset.dot(Vec3::Z.cross(ARM_DIRECTION)), offset.z)
}
