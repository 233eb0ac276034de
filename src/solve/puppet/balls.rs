//! The state of the balls, and the constraints that move them: springs, drags, joint limits, other limbs and the floor.

use super::forces::FloorPlane;
use super::reference::{ReferencePose, ReferenceSegment};
use super::rig::{PuppetRig, PuppetSegment, time_scale};
use super::rigid::{NEGLIGIBLE, RigidBody};
use crate::character::rigging::{angles_from_rotation, rotation_from_angles};
use glam::{DQuat, DVec3};
use std::f64::consts::{PI, TAU};

/// The share of an overlap between two limbs that one step removes. It is small, so that limbs collide softly.
const COLLISION_STIFFNESS: f64 = 0.02;
/// Two limbs collide at this share of the sum of their radii, since flesh gives way.
const COLLISION_RADIUS_SHARE: f64 = 0.85;
/// Limbs that the animation has closer than that may come this close, as a share of their distance in it.
const ANIMATED_DISTANCE_SHARE: f64 = 0.9;
/// The search for limbs that may collide has this margin, in body sizes, for changes of velocity.
const SEARCH_MARGIN: f64 = 0.005;
/// A limp joint has dry friction of this share of the torque that would hold its load level.
const JOINT_FRICTION: f64 = 0.025;
/// It also has viscous friction, which slows its rotation at this rate per second.
const JOINT_VISCOSITY: f64 = 3.0;
/// One correction rotates a segment by at most this many radians, since it is applied as a small-angle rotation.
const MAX_CORRECTION_ANGLE: f64 = 0.2;

/// The state of a simulation, in world space.
pub struct Balls<'a> {
    rig: &'a PuppetRig,
    pub reference: ReferencePose,
    pub positions: Vec<DVec3>,
    pub velocities: Vec<DVec3>,
    /// The positions at the start of the current step.
    pub previous_positions: Vec<DVec3>,
    /// Each segment at the end of the last step. Friction resists motion away from this.
    previous_segments: Vec<SegmentState>,
    collision_pairs: Vec<CollisionPair>,
}

#[derive(Clone, Copy)]
struct SegmentState {
    rotation: DQuat,
    center: DVec3,
    joint_rotation: DQuat,
}

/// Two segments that collide when their bones are nearer than `min_distance`.
#[derive(Clone, Copy)]
pub struct CollisionPair {
    segments: [usize; 2],
    min_distance: f64,
}

/// A sphere around a moving bone.
struct BoneBounds {
    center: DVec3,
    radius: f64,
    velocity: DVec3,
    /// The speed of the bone's ends relative to its middle.
    end_speed: f64,
}

impl<'a> Balls<'a> {
    pub fn new(rig: &'a PuppetRig, reference: ReferencePose, positions: Vec<DVec3>, velocities: Vec<DVec3>) -> Self {
        let mut balls = Self {
            rig,
            collision_pairs: collision_pairs(rig, &reference),
            reference,
            previous_positions: positions.clone(),
            positions,
            velocities,
            previous_segments: Vec::new(),
        };
        balls.remember_segments();
        balls
    }

    /// The body's size in metres of the world.
    pub fn size(&self) -> f64 {
        self.rig.size * self.reference.scale
    }

    /// A segment's rotation from the reference pose.
    pub fn rotation(&self, segment: usize) -> DQuat {
        self.reference.segments[segment].rotation(&self.positions, &self.rig.segments[segment].balls)
    }

    fn center(&self, segment: usize) -> DVec3 {
        let weighted =
            self.rig.segments[segment].balls.iter().map(|&ball| self.positions[ball] * self.rig.balls[ball].mass);
        weighted.sum::<DVec3>() / self.reference.segments[segment].mass
    }

    /// The rotation of a segment's joint in the joint's own axes, from the rotations of the parent and of the segment.
    pub fn joint_rotation(&self, segment: usize, parent_rotation: DQuat, rotation: DQuat) -> DQuat {
        let reference = &self.reference.segments[segment];
        (parent_rotation * reference.parent_axes).inverse() * rotation * reference.child_axes
    }

    /// Records where each segment is, for the next step's friction.
    pub fn remember_segments(&mut self) {
        self.previous_segments.clear();
        for (index, segment) in self.rig.segments.iter().enumerate() {
            let rotation = self.rotation(index);
            let joint_rotation = match segment.parent {
                Some(parent) => self.joint_rotation(index, self.previous_segments[parent].rotation, rotation),
                None => DQuat::IDENTITY,
            };
            self.previous_segments.push(SegmentState { rotation, center: self.center(index), joint_rotation });
        }
    }

    fn rigid_body(&self, segment: usize) -> RigidBody {
        RigidBody::new(&self.reference.segments[segment], self.rotation(segment), self.center(segment))
    }

    /// Moves a segment's balls rigidly, so that their momentum and angular momentum change exactly as the body's did.
    fn apply(&mut self, segment: usize, body: &RigidBody) {
        let spin = body.spin.clamp_length_max(MAX_CORRECTION_ANGLE);
        for &ball in &self.rig.segments[segment].balls {
            let arm = self.positions[ball] - body.center;
            self.positions[ball] += body.shift + spin.cross(arm);
        }
    }

    /// A node's offset from the centre of its segment, in the reference pose.
    fn reference_arm(&self, node: usize) -> DVec3 {
        let center = self.reference.segments[self.rig.owners[node]].center;
        self.reference.world_from_nodes[node].translation.as_dvec3() - center
    }

    pub fn node_position(&self, node: usize) -> DVec3 {
        let segment = self.rig.owners[node];
        self.center(segment) + self.rotation(segment) * self.reference_arm(node)
    }

    /// Moves a node towards `target`, as far as `max_impulse` allows.
    pub fn pull(&mut self, node: usize, target: DVec3, max_impulse: f64) {
        let segment = self.rig.owners[node];
        let mut body = self.rigid_body(segment);
        let arm = body.rotation * self.reference_arm(node);
        body.push(arm, target - body.center - arm, max_impulse);
        self.apply(segment, &body);
    }

    /// Makes one pass over the springs. Near the rest length, the stretch needs no square root (Jakobsen 2001).
    pub fn relax_springs(&mut self) {
        for (spring, rest) in self.rig.springs.iter().zip(&self.reference.squared_lengths) {
            let [a, b] = spring.balls;
            let span = self.positions[b] - self.positions[a];
            let stretch = (span.length_squared() - rest) / (span.length_squared() + rest + NEGLIGIBLE);
            self.positions[a] += span * spring.shares[0] * stretch;
            self.positions[b] -= span * spring.shares[1] * stretch;
        }
    }

    /// Applies each joint's friction and then its limits, as equal and opposite torques on its two segments.
    pub fn constrain_joints(&mut self, seconds: f64, gravity: f64) {
        let viscosity = JOINT_VISCOSITY * time_scale(self.size());
        for (index, segment) in self.rig.segments.iter().enumerate() {
            let Some(parent) = segment.parent else { continue };
            let reference = &self.reference.segments[index];
            let is_hinge = segment.hinge_ball.is_some();
            let mut parent_body = self.rigid_body(parent);
            let mut body = self.rigid_body(index);
            let axes = parent_body.rotation * reference.parent_axes;
            let rotation = self.joint_rotation(index, parent_body.rotation, body.rotation);

            // Rotates the joint towards `wanted`, and returns how far it got. `max_torque` takes the angle to go.
            let mut rotate_joint = |from: DQuat, wanted: DQuat, max_torque: &dyn Fn(f64) -> f64| {
                let change = wanted * from.inverse();
                let change = change.xyz() * 2.0 * change.w.signum();
                // The springs already hold a hinge to its axis.
                let change = if is_hinge { DVec3::X * change.x } else { change };
                let angle = change.length();
                if angle < NEGLIGIBLE {
                    return from;
                }
                let world_change = axes * change;
                let parent_spin = parent_body.inverse_inertia * world_change;
                let spin = body.inverse_inertia * world_change;
                let torque = (angle * angle / world_change.dot(parent_spin + spin)).min(max_torque(angle) / angle);
                parent_body.spin -= parent_spin * torque;
                body.spin += spin * torque;
                DQuat::from_vec4((axes.inverse() * (parent_spin + spin) * (torque / 2.0)).extend(1.0)) * from
            };
            let lever = segment.load_distance * self.reference.scale;
            let friction = |angle: f64| {
                segment.load_mass * lever * seconds * (JOINT_FRICTION * gravity * seconds + viscosity * lever * angle)
            };
            let rotation = rotate_joint(rotation, self.previous_segments[index].joint_rotation, &friction).normalize();

            let angles = if is_hinge { hinge_angles(reference, rotation) } else { angles_from_rotation(rotation) };
            let allowed = angles.clamp(reference.range[0], reference.range[1]);
            if allowed != angles {
                rotate_joint(rotation, rotation_from_angles(allowed), &|_| f64::MAX);
            }
            self.apply(parent, &parent_body);
            self.apply(index, &body);
        }
    }

    /// The pairs of segments that are near enough to collide within that many seconds.
    pub fn near_pairs(&self, seconds: f64) -> Vec<CollisionPair> {
        let margin = SEARCH_MARGIN * self.rig.size * self.reference.scale;
        let bounds_of = |segment: &PuppetSegment| {
            let [start, end] = bone_ends(segment, &self.positions);
            let [start_velocity, end_velocity] = bone_ends(segment, &self.velocities);
            BoneBounds {
                center: start.midpoint(end),
                radius: start.distance(end) / 2.0,
                velocity: start_velocity.midpoint(end_velocity),
                end_speed: start_velocity.distance(end_velocity) / 2.0,
            }
        };
        let bounds: Vec<BoneBounds> = self.rig.segments.iter().map(bounds_of).collect();
        let is_near = |pair: &CollisionPair| {
            let [a, b] = pair.segments.map(|segment| &bounds[segment]);
            let closing_speed = a.velocity.distance(b.velocity) + a.end_speed + b.end_speed;
            let reach = pair.min_distance + margin + seconds * closing_speed;
            a.center.distance_squared(b.center) < (reach + a.radius + b.radius).powi(2)
                && bone_gap(self.rig, &self.positions, pair.segments).1.length_squared() < reach * reach
        };
        self.collision_pairs.iter().copied().filter(is_near).collect()
    }

    /// Pushes overlapping limbs apart. Each bone is a soft capsule.
    pub fn collide_limbs(&mut self, pairs: &[CollisionPair]) {
        for &CollisionPair { segments, min_distance } in pairs {
            let ([s, t], gap) = bone_gap(self.rig, &self.positions, segments);
            if gap.length_squared() < min_distance * min_distance {
                let [a, b] = segments.map(|segment| &self.rig.segments[segment].balls);
                // Each end of the two bones, with the share of its motion that goes into the gap.
                let ends = [(a[0], 1.0 - s), (a[1], s), (b[0], t - 1.0), (b[1], -t)];
                let responses = ends.map(|(ball, share)| share / self.rig.balls[ball].mass);
                let inverse_mass: f64 = ends.iter().zip(responses).map(|((_, share), response)| share * response).sum();
                let impulse =
                    gap.normalize_or_zero() * COLLISION_STIFFNESS * (min_distance - gap.length()) / inverse_mass;
                for ((ball, _), response) in ends.into_iter().zip(responses) {
                    self.positions[ball] += impulse * response;
                }
            }
        }
    }

    /// Pushes each segment's contact points out of the floor, with Coulomb friction. Returns whether any touches it.
    pub fn collide_floor(&mut self, floor: FloorPlane, friction: f64) -> bool {
        let mut touches_floor = false;
        for index in 0..self.rig.segments.len() {
            let reference = &self.reference.segments[index];
            let center = self.center(index);
            if floor.height_of(center) > reference.bounding_radius {
                continue;
            }
            let rotation = self.rotation(index);
            let previous = self.previous_segments[index];
            let local_up = rotation.inverse() * floor.normal;
            let height = floor.height_of(center) + reference.allowed_penetration;
            let mut touching_body = None;
            for &point in reference.contact_points.iter().filter(|point| point.dot(local_up) + height < 0.0) {
                let body = touching_body.get_or_insert_with(|| RigidBody::new(reference, rotation, center));
                let arm = rotation * point;
                let depth = -(point.dot(local_up) + height + body.displacement(arm).dot(floor.normal));
                if depth > 0.0 {
                    let normal_impulse = body.push(arm, floor.normal * depth, f64::MAX);
                    let slip = center + arm + body.displacement(arm) - (previous.center + previous.rotation * point);
                    body.push(arm, -slip.reject_from_normalized(floor.normal), friction * normal_impulse);
                }
            }
            if let Some(body) = &touching_body {
                self.apply(index, body);
                touches_floor = true;
            }
        }
        touches_floor
    }
}

/// Every two segments that are not parent and child.
fn collision_pairs(rig: &PuppetRig, reference: &ReferencePose) -> Vec<CollisionPair> {
    let mut pairs = Vec::new();
    for (a, segment) in rig.segments.iter().enumerate() {
        for b in (0..a).filter(|&b| segment.parent != Some(b)) {
            let (_, gap) = bone_gap(rig, &reference.positions, [a, b]);
            let touching = COLLISION_RADIUS_SHARE * reference.scale * (segment.radius + rig.segments[b].radius);
            let min_distance = (ANIMATED_DISTANCE_SHARE * gap.length()).min(touching);
            pairs.push(CollisionPair { segments: [a, b], min_distance });
        }
    }
    pairs
}

/// A hinge's angles. Only the one about X differs from the reference pose.
fn hinge_angles(reference: &ReferenceSegment, rotation: DQuat) -> DVec3 {
    let angles = reference.angles.with_x(2.0 * (rotation.x / rotation.w).atan());
    let [low, high] = reference.range;
    // A knee that is folded past half a turn would otherwise read as bent backwards.
    let has_wrapped = angles.x < (low.x + high.x) / 2.0 - PI;
    if has_wrapped { angles + DVec3::X * TAU } else { angles }
}

/// Picks the values at the two ends of a segment's bone from one value for each ball.
fn bone_ends(segment: &PuppetSegment, values: &[DVec3]) -> [DVec3; 2] {
    [values[segment.balls[0]], values[segment.balls[1]]]
}

/// Where along two bones their closest points are, from 0 to 1, and the vector from the second point to the first.
fn bone_gap(rig: &PuppetRig, positions: &[DVec3], [a, b]: [usize; 2]) -> ([f64; 2], DVec3) {
    let a = bone_ends(&rig.segments[a], positions);
    let b = bone_ends(&rig.segments[b], positions);
    let [s, t] = closest_points(a, b);
    ([s, t], a[0].lerp(a[1], s) - b[0].lerp(b[1], t))
}

/// Where along two line segments their closest points are, from 0 to 1 (Ericson 2005, 5.1.9).
fn closest_points([a, b]: [DVec3; 2], [c, d]: [DVec3; 2]) -> [f64; 2] {
    // These keep the divisions finite for segments that have no length, or are parallel.
    const MIN_SQUARED_LENGTH: f64 = 1e-18;
    const MIN_SQUARED_SINE: f64 = 1e-6;
    let u = b - a;
    let v = d - c;
    let gap = a - c;
    let uu = u.length_squared().max(MIN_SQUARED_LENGTH);
    let vv = v.length_squared().max(MIN_SQUARED_LENGTH);
    let uv = u.dot(v);
    let denominator = (uu * vv - uv * uv).max(MIN_SQUARED_SINE * uu * vv);
    let s = ((uv * v.dot(gap) - vv * u.dot(gap)) / denominator).clamp(0.0, 1.0);
    let t = ((uv * s + v.dot(gap)) / vv).clamp(0.0, 1.0);
    [((uv * t - u.dot(gap)) / uu).clamp(0.0, 1.0), t]
}
