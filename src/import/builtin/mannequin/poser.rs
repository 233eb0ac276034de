//! Turns a stance into joint rotations, with two-bone inverse kinematics for the legs.
//! It also measures the stance's centre of mass and spin.

use super::field::{BOUNDS, BodyField};
use super::joints::{self, *};
use super::stance::{ArmControls, Stance, about_x};
use crate::base::math::smoothstep;
use crate::import::builtin::timing::{KEYS_PER_FRAME, key_times};
use crate::model::{Channel, Clip, Curve, Skeleton, Track};
use glam::{Affine3A, Mat3, Quat, Vec3};
use std::sync::Arc;

/// The side in metres of the voxels that the masses are summed over. It is about half a wrist.
const VOXEL: f32 = 0.025;
/// Each spine joint undoes the pelvis's roll divided by this. The three overshoot, so the shoulders tilt against the hips.
const COUNTER_ROLL_DIVISOR: f32 = 2.6;
/// The clavicle rises by this many degrees while the arm swings through `SHRUG_SWING`, as a raised arm lifts the shoulder.
const SHRUG: f32 = 24.0;
const SHRUG_SWING: [f32; 2] = [50.0, 175.0];
/// A relaxed clavicle drops, and a relaxed wrist bends inwards, by this many degrees.
const CLAVICLE_DROP: f32 = 3.0;
const WRIST_BEND: f32 = 8.0;
/// In the A-pose, the arms are this many degrees out from the body.
const REST_ARM_ANGLE: f32 = 45.0;
/// A leg reaches no more than this share of its length, so that the knee always has a direction to bend in.
const MAX_REACH: f32 = 0.9995;
/// Each iteration removes most of the error in the centre of mass, so ten leave none that shows.
const BALANCE_ITERATIONS: usize = 10;

/// The part of the body that one joint moves.
#[derive(Clone, Copy, Default)]
struct JointMass {
    /// Its share of the body's mass.
    mass: f32,
    /// Its centre of mass, in the joint's space.
    center: Vec3,
    /// Its moment of inertia about X through that centre.
    inertia: f32,
}

/// Rotation about X through the centre of mass, for a body of unit mass.
#[derive(Clone, Copy)]
pub struct Spin {
    pub inertia: f32,
    /// The angular momentum of the step from one stance to the next, times the step's duration.
    pub swept: f32,
}

pub struct Poser {
    skeleton: Skeleton,
    masses: [JointMass; JOINTS],
}

impl Poser {
    pub fn new(field: &BodyField) -> Self {
        let mut poser = Self { skeleton: joints::skeleton(), masses: sum_voxels(field) };
        let total: f32 = poser.masses.iter().map(|sums| sums.mass).sum();
        let rest = poser.world_from_joints(poser.offset(PELVIS), &[Quat::IDENTITY; JOINTS]);
        for (sums, joint) in poser.masses.iter_mut().zip(rest) {
            let center = sums.center / sums.mass;
            // The parallel axis theorem moves the inertia from the origin to the centre.
            let inertia = (sums.inertia - sums.mass * center.with_x(0.0).length_squared()) / total;
            *sums = JointMass { mass: sums.mass / total, center: center - Vec3::from(joint.translation), inertia };
        }
        poser
    }

    /// Returns a joint's position relative to its parent.
    fn offset(&self, joint: usize) -> Vec3 {
        self.skeleton.nodes()[joint].rest.translation
    }

    fn world_from_joints(&self, pelvis: Vec3, rotations: &[Quat; JOINTS]) -> [Affine3A; JOINTS] {
        let mut world = [Affine3A::IDENTITY; JOINTS];
        for (joint, node) in self.skeleton.nodes().iter().enumerate() {
            let local = |offset| Affine3A::from_rotation_translation(rotations[joint], offset);
            world[joint] = node.parent.map_or(local(pelvis), |parent| world[parent] * local(node.rest.translation));
        }
        world
    }

    /// Returns each joint's rotation relative to its parent.
    fn rotations(&self, stance: &Stance) -> [Quat; JOINTS] {
        let mut rotations = [Quat::IDENTITY; JOINTS];
        rotations[PELVIS] = about_y(stance.yaw) * about_x(stance.pitch) * about_z(stance.roll);
        for joint in SPINE {
            rotations[joint] =
                about_y(stance.twist / 3.0) * about_x(stance.bend / 3.0) * about_z(-stance.roll / COUNTER_ROLL_DIVISOR);
        }
        // The head keeps looking where the body is going.
        for joint in [NECK, HEAD] {
            rotations[joint] = about_y(-(stance.yaw + stance.twist) / 2.0) * about_x(stance.nod / 2.0);
        }
        for side in 0..2 {
            pose_arm(stance.arms[side], side, &mut rotations);
            self.pose_leg(stance, side, &mut rotations);
        }
        rotations
    }

    /// Solves one leg by the law of cosines, with the knee pointing forward. The pelvis's rotation must be set already.
    fn pose_leg(&self, stance: &Stance, side: usize, rotations: &mut [Quat; JOINTS]) {
        let [thigh, calf, foot, ball] = LEGS[side];
        let goal = stance.feet[side];
        let pelvis = rotations[PELVIS];
        let hip = stance.pelvis + pelvis * self.offset(thigh);
        let upper_length = self.offset(calf).length();
        let lower_length = self.offset(foot).length();
        let line = (goal.ankle - hip).normalize();
        let reach = hip.distance(goal.ankle).min(MAX_REACH * (upper_length + lower_length));
        let along = (reach * reach + upper_length * upper_length - lower_length * lower_length) / (2.0 * reach);
        let knee =
            line * along + line.cross(Vec3::X).normalize() * (upper_length * upper_length - along * along).sqrt();
        let thigh_world = bone_frame(knee) * bone_frame(self.offset(calf)).inverse();
        let calf_world = bone_frame(line * reach - knee) * bone_frame(self.offset(foot)).inverse();
        rotations[thigh] = pelvis.inverse() * thigh_world;
        rotations[calf] = thigh_world.inverse() * calf_world;
        rotations[foot] = calf_world.inverse() * about_x(goal.pitch);
        rotations[ball] = about_x(-goal.toes);
    }

    /// Returns each joint's centre of mass and its own Y axis, in the world.
    fn placed_masses(&self, stance: &Stance) -> [(Vec3, Vec3); JOINTS] {
        let world = self.world_from_joints(stance.pelvis, &self.rotations(stance));
        std::array::from_fn(|joint| {
            (world[joint].transform_point3(self.masses[joint].center), world[joint].y_axis.into())
        })
    }

    pub fn center_of_mass(&self, stance: &Stance) -> Vec3 {
        self.placed_masses(stance).iter().zip(&self.masses).map(|((center, _), part)| *center * part.mass).sum()
    }

    /// Moves the pelvis until the centre of mass is at `center`. The feet stay where they are.
    pub fn balanced(&self, mut stance: Stance, center: Vec3) -> Stance {
        stance.pelvis = center;
        for _ in 0..BALANCE_ITERATIONS {
            stance.pelvis += center - self.center_of_mass(&stance);
        }
        stance
    }

    pub fn spin(&self, from: &Stance, to: &Stance) -> Spin {
        let centers = [from, to].map(|stance| self.center_of_mass(stance));
        let moves = self.placed_masses(from).into_iter().zip(self.placed_masses(to));
        let mut spin = Spin { inertia: 0.0, swept: 0.0 };
        for (((center, axis), (next_center, next_axis)), part) in moves.zip(&self.masses) {
            let lever = (center - centers[0]).with_x(0.0);
            let next_lever = (next_center - centers[1]).with_x(0.0);
            spin.inertia = spin.inertia + part.mass * lever.length_squared() + part.inertia;
            spin.swept = spin.swept + part.mass * lever.cross(next_lever).x + part.inertia * axis.cross(next_axis).x;
        }
        spin
    }

    /// Makes a clip from one stance for each key of `key_times`.
    pub fn clip(&self, name: &str, stances: &[Stance]) -> Arc<Clip> {
        let times = key_times((stances.len() - 1) / KEYS_PER_FRAME);
        let rotations: Vec<[Quat; JOINTS]> = stances.iter().map(|stance| self.rotations(stance)).collect();
        let rotation = |target| Channel {
            target,
            track: Track::Rotation(Curve::sampled(&times, rotations.iter().map(|rotations| rotations[target]))),
        };
        let travel = Channel {
            target: PELVIS,
            track: Track::Translation(Curve::sampled(&times, stances.iter().map(|stance| stance.pelvis))),
        };
        Arc::new(Clip::new(name, (0..JOINTS).map(rotation).chain([travel]).collect()))
    }
}

/// Sums each joint's volume, and its first and second moments about the origin.
fn sum_voxels(field: &BodyField) -> [JointMass; JOINTS] {
    let counts = (BOUNDS.size() / VOXEL).as_uvec3();
    let cells = (0..counts.element_product())
        .map(|cell| glam::uvec3(cell % counts.x, cell / counts.x % counts.y, cell / (counts.x * counts.y)));
    // The body is symmetric, so only the left half is sampled, and then mirrored.
    let points = cells.map(|cell| BOUNDS.min + (cell.as_vec3() + 0.5) * VOXEL).filter(|point| point.x > 0.0);
    let mut masses = [JointMass::default(); JOINTS];
    for left in points {
        let filled = (0.5 - field.distance(left) / VOXEL).clamp(0.0, 1.0);
        if filled > 0.0 {
            for point in SIDES.map(|sign| on_side(left, sign)) {
                for (sums, weight) in masses.iter_mut().zip(field.weights(point)) {
                    sums.mass += weight * filled;
                    sums.center += point * weight * filled;
                    sums.inertia += point.with_x(0.0).length_squared() * weight * filled;
                }
            }
        }
    }
    masses
}

fn pose_arm(arm: ArmControls, side: usize, rotations: &mut [Quat; JOINTS]) {
    let [clavicle, upper, lower, hand] = ARMS[side];
    let sign = SIDES[side];
    let shrug = SHRUG * smoothstep(SHRUG_SWING[0], SHRUG_SWING[1], arm.swing) - CLAVICLE_DROP;
    rotations[clavicle] = about_z(shrug * sign);
    rotations[upper] = rotations[clavicle].inverse() * about_x(-arm.swing) * about_z((arm.out - REST_ARM_ANGLE) * sign);
    rotations[lower] = Quat::from_axis_angle(on_side(ARM_DIRECTION, sign).cross(Vec3::Z), arm.elbow.to_radians());
    rotations[hand] = about_z(-WRIST_BEND * sign);
}

fn about_y(degrees: f32) -> Quat {
    Quat::from_rotation_y(degrees.to_radians())
}

fn about_z(degrees: f32) -> Quat {
    Quat::from_rotation_z(degrees.to_radians())
}

/// Returns the orientation with Y along a leg's bone and X along the knee's hinge.
fn bone_frame(bone: Vec3) -> Quat {
    let along = bone.normalize();
    let hinge = Vec3::X.reject_from_normalized(along).normalize();
    Quat::from_mat3(&Mat3::from_cols(hinge, along, hinge.cross(along)))
}
