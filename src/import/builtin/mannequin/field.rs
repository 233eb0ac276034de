//! The mannequin's shape as a signed distance field, and each joint's weight at any point.
//!
//! The numbers in this file are the body's proportions, in metres.

use super::joints::*;
use crate::base::math::{Aabb, smoothstep};
use crate::character::anim::{Ease, Keyed, Keys};
use glam::{Vec3, vec3};

/// A box round the body, with a margin for meshing.
pub const BOUNDS: Aabb = Aabb { min: vec3(-0.75, -0.03, -0.17), max: vec3(0.75, 1.82, 0.23) };

/// One ellipse of a loft. The columns are its Y, its centre's X, its half width, its front Z and its back Z.
type CrossSection = [f32; 5];

enum Solid {
    /// A smooth loft of ellipses along Y. It holds a centre and radii for every `LOFT_STEP`, and the heights of the
    /// rounded caps that close its bottom and top.
    Loft(Vec<[Vec3; 2]>, [f32; 2]),
    /// A tapered capsule, given by the centre and radius of each end.
    Capsule(Vec3, f32, Vec3, f32),
}

/// The spacing of a loft's table. It is far finer than the mesh, so linear interpolation does not show.
const LOFT_STEP: f32 = 0.002;
/// Lengths are kept above this, since the distance divides by them and they are zero on a loft's axis.
const MIN_LENGTH: f32 = 1e-6;
/// The radii of the fillets where the parts of the body meet, and round the soles.
const SHOULDER_FILLET: f32 = 0.03;
const HIP_FILLET: f32 = 0.04;
const ANKLE_FILLET: f32 = 0.03;
const SOLE_FILLET: f32 = 0.008;

impl Solid {
    fn loft(sections: &[CrossSection], caps: [f32; 2]) -> Self {
        let steps = |section: &CrossSection| ((section[0] - sections[0][0]) / LOFT_STEP).round() as i32;
        let column = |index: usize| {
            Keyed::Keys(Keys {
                keys: sections.iter().map(|section| (steps(section), section[index])).collect(),
                ease: Ease::Smooth,
            })
        };
        let columns = [1, 2, 3, 4].map(column);
        let row = |step: i32| {
            let [x, half_width, front, back] = columns.each_ref().map(|column| column.at(step));
            [
                vec3(x, sections[0][0] + step as f32 * LOFT_STEP, f32::midpoint(front, back)),
                vec3(half_width, 0.0, (front - back) / 2.0),
            ]
        };
        Self::Loft((0..=steps(&sections[sections.len() - 1])).map(row).collect(), caps)
    }

    fn distance(&self, point: Vec3) -> f32 {
        match self {
            Self::Loft(rows, caps) => {
                // The position stays just short of the last row, so that there is always a next row to blend with.
                let along = ((point.y - rows[0][0].y) / LOFT_STEP).clamp(0.0, rows.len() as f32 - 1.001);
                let [center, radii] =
                    [0, 1].map(|part| rows[along as usize][part].lerp(rows[along as usize + 1][part], along.fract()));
                let radii = radii.with_y(caps[usize::from(point.y > center.y)]);
                // An ellipsoid's implicit function divided by its gradient is the distance, to first order.
                let scaled = (point - center) / radii;
                let level = scaled.length().max(MIN_LENGTH);
                ((level - 1.0) * level / (scaled / radii).length().max(MIN_LENGTH)).max(-radii.max_element())
            }
            &Self::Capsule(from, from_radius, to, to_radius) => {
                let along = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
                point.distance(from.lerp(to, along)) - (from_radius + (to_radius - from_radius) * along)
            }
        }
    }
}

const TORSO: [CrossSection; 8] = [
    [0.92, 0.0, 0.122, 0.082, -0.108],
    [0.96, 0.0, 0.138, 0.089, -0.112],
    [1.03, 0.0, 0.144, 0.097, -0.096],
    [1.11, 0.0, 0.134, 0.100, -0.082],
    [1.20, 0.0, 0.143, 0.107, -0.091],
    [1.30, 0.0, 0.158, 0.118, -0.107],
    [1.33, 0.0, 0.164, 0.121, -0.112],
    [1.36, 0.0, 0.166, 0.120, -0.114],
];
const SKULL: [CrossSection; 4] = [
    [1.622, 0.0, 0.065, 0.097, -0.034],
    [1.642, 0.0, 0.068, 0.097, -0.056],
    [1.67, 0.0, 0.074, 0.097, -0.085],
    [1.696, 0.0, 0.076, 0.097, -0.092],
];
/// The arm from the shoulder to the fingertips, in the space of `to_arm_space`.
const ARM: [CrossSection; 11] = [
    [0.02, 0.0, 0.052, 0.058, -0.058],
    [0.07, 0.002, 0.052, 0.058, -0.058],
    [0.13, 0.0, 0.046, 0.051, -0.052],
    [0.19, 0.0, 0.041, 0.049, -0.046],
    [0.284, 0.0, 0.036, 0.037, -0.039],
    [0.35, 0.0, 0.037, 0.043, -0.040],
    [0.43, 0.0, 0.030, 0.035, -0.034],
    [0.54, 0.0, 0.020, 0.026, -0.026],
    [0.60, 0.0, 0.020, 0.040, -0.040],
    [0.65, -0.003, 0.018, 0.042, -0.042],
    [0.69, -0.011, 0.016, 0.038, -0.036],
];
const LEG: [CrossSection; 10] = [
    [0.09, 0.118, 0.029, 0.016, -0.054],
    [0.15, 0.116, 0.029, 0.014, -0.050],
    [0.27, 0.112, 0.043, 0.026, -0.068],
    [0.37, 0.109, 0.053, 0.040, -0.076],
    [0.46, 0.105, 0.049, 0.048, -0.055],
    [0.51, 0.104, 0.050, 0.056, -0.049],
    [0.58, 0.102, 0.057, 0.066, -0.052],
    [0.72, 0.098, 0.073, 0.086, -0.070],
    [0.84, 0.092, 0.078, 0.086, -0.088],
    [0.91, 0.085, 0.078, 0.078, -0.104],
];
/// The foot from the heel to the toes. It lies along Y, with its top towards -Z.
const FOOT: [CrossSection; 5] = [
    [-0.04, 0.118, 0.034, 0.012, -0.07],
    [0.0, 0.118, 0.036, 0.014, -0.092],
    [0.06, 0.12, 0.041, 0.014, -0.064],
    [0.116, 0.122, 0.046, 0.014, -0.044],
    [0.14, 0.121, 0.045, 0.012, -0.038],
];

/// The cubic smooth minimum (Quilez), which rounds the join where two distances lie within `fillet` of each other.
fn smooth_min(a: f32, b: f32, fillet: f32) -> f32 {
    let overlap = (1.0 - (a - b).abs() / fillet).max(0.0);
    a.min(b) - overlap.powi(3) * fillet / 6.0
}

/// A smooth union of solids. Each comes with the fillet that joins it to those before it.
struct SolidUnion(Vec<(Solid, f32)>);

impl SolidUnion {
    fn distance(&self, point: Vec3) -> f32 {
        self.0.iter().fold(f32::MAX, |distance, (solid, fillet)| smooth_min(distance, solid.distance(point), *fillet))
    }
}

pub struct BodyField {
    trunk: SolidUnion,
    /// The left arm, in the space of `to_arm_space`.
    arm: SolidUnion,
    leg: Solid,
    foot: Solid,
}

impl BodyField {
    pub fn new() -> Self {
        use Solid::Capsule;
        let trapezius = |sign: f32| {
            (Capsule(vec3(0.025 * sign, 1.462, -0.03), 0.046, vec3(0.165 * sign, 1.425, -0.016), 0.046), 0.07)
        };
        // The solids are the torso, the two trapezius muscles, the neck, the skull and the nose.
        let trunk = vec![
            (Solid::loft(&TORSO, [0.08, 0.125]), 0.01),
            trapezius(1.0),
            trapezius(-1.0),
            (Capsule(vec3(0.0, 1.48, -0.02), 0.058, vec3(0.0, 1.62, -0.008), 0.052), 0.04),
            (Solid::loft(&SKULL, [0.068, 0.084]), 0.02),
            (Capsule(vec3(0.0, 1.684, 0.082), 0.009, vec3(0.0, 1.646, 0.092), 0.012), 0.035),
        ];
        let wrist = UPPER_ARM_LENGTH + LOWER_ARM_LENGTH;
        let thumb = Capsule(vec3(-0.005, wrist + 0.032, 0.02), 0.018, vec3(-0.02, wrist + 0.088, 0.064), 0.0148);
        let arm = vec![(Solid::loft(&ARM, [0.055, 0.042]), 0.01), (thumb, 0.02)];
        Self {
            trunk: SolidUnion(trunk),
            arm: SolidUnion(arm),
            leg: Solid::loft(&LEG, [0.05, 0.13]),
            foot: Solid::loft(&FOOT, [0.036, 0.05]),
        }
    }

    /// Returns the distances to the trunk, the nearer arm and the nearer leg. The legs never merge with each other.
    fn distances(&self, point: Vec3) -> [f32; 3] {
        const FAR: f32 = 0.14;
        let left = point.with_x(point.x.abs());
        // Outside a box round each part, its exact distance does not matter. Most points are near only one of the
        // three.
        let trunk = if point.y > 0.68 && left.x < 0.36 { self.trunk.distance(point) } else { FAR };
        let arm = if point.y > 0.78 { self.arm.distance(to_arm_space(left)) } else { FAR };
        let foot = if point.y < 0.25 { self.foot.distance(vec3(left.x, left.z, -left.y)) } else { 1.0 };
        let leg =
            if point.y < 1.18 && left.x < 0.33 { smooth_min(self.leg.distance(left), foot, ANKLE_FILLET) } else { FAR };
        [trunk, arm, leg]
    }

    pub fn distance(&self, point: Vec3) -> f32 {
        let [trunk, arm, leg] = self.distances(point);
        let body = smooth_min(smooth_min(trunk, arm, SHOULDER_FILLET), leg, HIP_FILLET);
        // The floor cuts the soles flat.
        -smooth_min(-body, point.y, SOLE_FILLET)
    }

    /// Returns each joint's weight at a point. The weights sum to 1.
    pub fn weights(&self, point: Vec3) -> [f32; JOINTS] {
        let [trunk, arm, leg] = self.distances(point);
        let side = usize::from(point.x < 0.0);
        let along_arm = to_arm_space(point.with_x(point.x.abs())).y;
        // This rises from 0 to 1 as `value` passes `joint`, over `reach` on each side.
        let past = |value: f32, joint: f32, reach: f32| smoothstep(joint - reach, joint + reach, value);
        let in_arm = past(trunk.min(leg) - arm, -0.004, 0.022) * past(along_arm, -0.015, 0.04);
        // The hip folds along the groin, which runs up and outwards.
        let groin = 0.86 + 0.65 * point.x.abs();
        let in_leg = if leg < arm {
            past(groin - point.y, 0.0, 0.06) * smoothstep(0.0, 0.03, point.x.abs() + (trunk - leg).max(0.0))
        } else {
            0.0
        };
        let in_clavicle = past(point.x.abs(), 0.11, 0.06) * past(point.y, 1.37, 0.07);

        let mut weights = [0.0; JOINTS];
        // This divides `share` along a chain of joints. `passed` says how far the point is past each joint after the
        // first.
        let mut chain = |share: f32, joints: &[usize], passed: &[f32]| {
            let mut left_over = share;
            for (&joint, onward) in joints.iter().zip(passed.iter().chain(&[0.0])) {
                weights[joint] += left_over * (1.0 - onward);
                left_over *= onward;
            }
        };
        let in_trunk = (1.0 - in_arm) * (1.0 - in_leg);
        // The jaw hangs below the neck's joint, so the border between them is tilted.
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

/// Takes a point on the left side to a space at the shoulder. X points out of the back of the hand, Y along the arm,
/// and Z forward.
fn to_arm_space(left: Vec3) -> Vec3 {
    let offset = left - SHOULDER;
    vec3(offset.dot(Vec3::Z.cross(ARM_DIRECTION)), offset.dot(ARM_DIRECTION), offset.z)
}
