//! A pose in an animator's terms, and how it becomes joint rotations. Angles are in degrees.

use super::figure::{BOUNDS, Figure};
use super::rig::{self, *};
use crate::character::anim::{Ease, Keyed, Keys};
use crate::model::{Channel, Clip, Curve, Skeleton, Track};
use glam::{Affine3A, Mat3, Quat, Vec3};
use std::sync::Arc;

pub const GRAVITY: f32 = 9.81;

#[derive(Clone, Copy, Default)]
pub struct Stance {
    pub pelvis: Vec3,
    /// Forward lean, turn to the left, and drop of the right hip.
    pub pitch: f32,
    pub yaw: f32,
    pub roll: f32,
    /// Over the whole spine: forward, and to the left.
    pub bend: f32,
    pub twist: f32,
    /// Chin down.
    pub nod: f32,
    pub arms: [Arm; 2],
    pub feet: [Foot; 2],
}

#[derive(Clone, Copy, Default)]
pub struct Arm {
    /// Forward from hanging straight down.
    pub swing: f32,
    /// Away from the body.
    pub out: f32,
    pub elbow: f32,
}

/// In the world.
#[derive(Clone, Copy, Default)]
pub struct Foot {
    pub ankle: Vec3,
    /// Heel up.
    pub pitch: f32,
    /// Toes bent back.
    pub toes: f32,
}

impl Foot {
    /// A foot whose ankle is at `(x, z)` when flat, rolled onto its ball or back onto its heel.
    pub fn planted(x: f32, z: f32, pitch: f32) -> Self {
        let pivot = (if pitch > 0.0 { BALL } else { HEEL } - ANKLE).with_x(0.0);
        Self { ankle: Vec3::new(x, ANKLE.y, z) + pivot - about_x(pitch) * pivot, pitch, toes: pitch.max(0.0) }
    }
}

pub fn about_x(degrees: f32) -> Quat {
    Quat::from_rotation_x(degrees.to_radians())
}

/// A smooth curve through keys, at rest on the first and last.
pub fn curve(keys: &[(f32, f32)], at: f32) -> f32 {
    const FINENESS: f32 = 10_000.0;
    let keys = keys.iter().map(|&(at, value)| ((at * FINENESS).round() as i32, value)).collect();
    Keyed::Keys(Keys { keys, ease: Ease::Smooth }).at(at * FINENESS)
}

/// A joint's share of the body's mass, its centre in the joint's space, and its inertia about X through that.
#[derive(Clone, Copy, Default)]
struct Segment {
    mass: f32,
    center: Vec3,
    inertia: f32,
}

pub struct Rig {
    skeleton: Skeleton,
    segments: [Segment; JOINTS],
}

impl Rig {
    pub fn new(figure: &Figure) -> Self {
        const STEP: f32 = 0.025;
        let counts = (BOUNDS.size() / STEP).as_uvec3();
        let cells = (0..counts.element_product())
            .map(|cell| glam::uvec3(cell % counts.x, cell / counts.x % counts.y, cell / (counts.x * counts.y)));
        // The figure is symmetric, so the left half is sampled and mirrored.
        let points = cells.map(|cell| BOUNDS.min + (cell.as_vec3() + 0.5) * STEP).filter(|point| point.x > 0.0);
        let mut segments = [Segment::default(); JOINTS];
        for left in points {
            let filled = (0.5 - figure.distance(left) / STEP).clamp(0.0, 1.0);
            for point in SIDES.map(|sign| on_side(left, sign)).into_iter().filter(|_| filled > 0.0) {
                for (segment, weight) in segments.iter_mut().zip(figure.weights(point)) {
                    segment.mass += weight * filled;
                    segment.center += point * weight * filled;
                    segment.inertia += point.with_x(0.0).length_squared() * weight * filled;
                }
            }
        }
        let mut rig = Self { skeleton: rig::skeleton(), segments };
        let total: f32 = segments.iter().map(|segment| segment.mass).sum();
        let rest = rig.world_from_joints(rig.skeleton.nodes()[PELVIS].rest.translation, &[Quat::IDENTITY; JOINTS]);
        for (segment, joint) in rig.segments.iter_mut().zip(rest) {
            let center = segment.center / segment.mass;
            let inertia = (segment.inertia - segment.mass * center.with_x(0.0).length_squared()) / total;
            *segment = Segment { mass: segment.mass / total, center: center - Vec3::from(joint.translation), inertia };
        }
        rig
    }

    fn world_from_joints(&self, pelvis: Vec3, turns: &[Quat; JOINTS]) -> [Affine3A; JOINTS] {
        let mut world = [Affine3A::IDENTITY; JOINTS];
        for (joint, node) in self.skeleton.nodes().iter().enumerate() {
            let local = |offset| Affine3A::from_rotation_translation(turns[joint], offset);
            world[joint] = node.parent.map_or(local(pelvis), |parent| world[parent] * local(node.rest.translation));
        }
        world
    }

    /// Each joint's rotation relative to its parent.
    fn turns(&self, stance: &Stance) -> [Quat; JOINTS] {
        let (about_y, about_z) = (
            |angle: f32| Quat::from_rotation_y(angle.to_radians()),
            |angle: f32| Quat::from_rotation_z(angle.to_radians()),
        );
        let mut turns = [Quat::IDENTITY; JOINTS];
        let pelvis = about_y(stance.yaw) * about_x(stance.pitch) * about_z(stance.roll);
        turns[PELVIS] = pelvis;
        for joint in SPINE {
            turns[joint] = about_y(stance.twist / 3.0) * about_x(stance.bend / 3.0) * about_z(-stance.roll / 2.6);
        }
        // The head keeps looking where the body is going.
        for joint in [NECK, HEAD] {
            turns[joint] = about_y(-(stance.yaw + stance.twist) / 2.0) * about_x(stance.nod / 2.0);
        }
        for (side, sign) in SIDES.into_iter().enumerate() {
            let ([clavicle, upper, lower, hand], arm) = (ARMS[side], stance.arms[side]);
            let shrug = 24.0 * crate::base::math::smoothstep(50.0, 175.0, arm.swing) - 3.0;
            turns[clavicle] = about_z(shrug * sign);
            turns[upper] = turns[clavicle].inverse() * about_x(-arm.swing) * about_z((arm.out - 45.0) * sign);
            turns[lower] = Quat::from_axis_angle(on_side(ARM_DIRECTION, sign).cross(Vec3::Z), arm.elbow.to_radians());
            turns[hand] = about_z(-8.0 * sign);

            let ([thigh, calf, foot, ball], goal) = (LEGS[side], stance.feet[side]);
            let offset = |joint: usize| self.skeleton.nodes()[joint].rest.translation;
            let hip = stance.pelvis + pelvis * offset(thigh);
            let (upper_length, lower_length) = (offset(calf).length(), offset(foot).length());
            let line = (goal.ankle - hip).normalize();
            let reach = hip.distance(goal.ankle).min(0.9995 * (upper_length + lower_length));
            let along = (reach * reach + upper_length * upper_length - lower_length * lower_length) / (2.0 * reach);
            let knee =
                line * along + line.cross(Vec3::X).normalize() * (upper_length * upper_length - along * along).sqrt();
            let thigh_world = bone_frame(knee) * bone_frame(offset(calf)).inverse();
            let calf_world = bone_frame(line * reach - knee) * bone_frame(offset(foot)).inverse();
            turns[thigh] = pelvis.inverse() * thigh_world;
            turns[calf] = thigh_world.inverse() * calf_world;
            turns[foot] = calf_world.inverse() * about_x(goal.pitch);
            turns[ball] = about_x(-goal.toes);
        }
        turns
    }

    /// Each segment's centre, and the direction of its own Y.
    fn placed_segments(&self, stance: &Stance) -> [(Vec3, Vec3); JOINTS] {
        let world = self.world_from_joints(stance.pelvis, &self.turns(stance));
        std::array::from_fn(|joint| {
            (world[joint].transform_point3(self.segments[joint].center), world[joint].y_axis.into())
        })
    }

    pub fn center_of_mass(&self, stance: &Stance) -> Vec3 {
        self.placed_segments(stance)
            .iter()
            .zip(&self.segments)
            .map(|((center, _), segment)| *center * segment.mass)
            .sum()
    }

    /// Moves the pelvis, the feet staying put, until the centre of mass is at `center`.
    pub fn balanced(&self, mut stance: Stance, center: Vec3) -> Stance {
        stance.pelvis = center;
        for _ in 0..10 {
            stance.pelvis += center - self.center_of_mass(&stance);
        }
        stance
    }

    /// About X through the centre of mass, for unit mass: the inertia, and the angular momentum times the
    /// time taken in going from one stance to the next.
    pub fn spin(&self, from: &Stance, to: &Stance) -> (f32, f32) {
        let centers = [from, to].map(|stance| self.center_of_mass(stance));
        let moves = self.placed_segments(from).into_iter().zip(self.placed_segments(to));
        moves.zip(&self.segments).fold((0.0, 0.0), |(inertia, swept), ((before, after), segment)| {
            let (arm, next_arm) = ((before.0 - centers[0]).with_x(0.0), (after.0 - centers[1]).with_x(0.0));
            (
                inertia + segment.mass * arm.length_squared() + segment.inertia,
                swept + segment.mass * arm.cross(next_arm).x + segment.inertia * before.1.cross(after.1).x,
            )
        })
    }

    /// One stance for each key of `key_times`.
    pub fn clip(&self, name: &str, stances: &[Stance]) -> Arc<Clip> {
        let times = crate::import::builtin::key_times((stances.len() - 1) / crate::import::builtin::KEYS_PER_FRAME);
        let turns: Vec<[Quat; JOINTS]> = stances.iter().map(|stance| self.turns(stance)).collect();
        let rotation = |target| Channel {
            target,
            track: Track::Rotation(Curve::sampled(&times, turns.iter().map(|turns| turns[target]))),
        };
        let travel = Channel {
            target: PELVIS,
            track: Track::Translation(Curve::sampled(&times, stances.iter().map(|stance| stance.pelvis))),
        };
        Arc::new(Clip::new(name, (0..JOINTS).map(rotation).chain([travel]).collect()))
    }
}

/// A frame with Y along a leg's bone and X along the knee's hinge.
fn bone_frame(bone: Vec3) -> Quat {
    let along = bone.normalize();
    let hinge = Vec3::X.reject_from_normalized(along).normalize();
    Quat::from_mat3(&Mat3::from_cols(hinge, along, hinge.cross(along)))
}
