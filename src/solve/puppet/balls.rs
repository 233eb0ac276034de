//! One time step. Balls fly freely, are then moved to satisfy springs, limits and contacts, and take their velocity from
//! how far they went (Müller et al. 2007). Many small steps of one pass each converge better than few large ones (Macklin et al. 2019).

use super::Floor;
use super::frame::{Frame, Segment};
use super::reference::{Body, Reference};
use crate::character::rigging::{angles_from_rotation, rotation_from_angles};
use glam::{DMat3, DQuat, DVec3};
use std::f64::consts::{PI, TAU};

/// The share of an overlap between two limbs that a step removes.
const SOFTNESS: f64 = 0.02;
/// A limp joint still resists turning: with this share of the torque that would hold its load level, and as syrup would, at this rate a second.
const JOINT_FRICTION: f64 = 0.025;
const JOINT_VISCOSITY: f64 = 3.0;

pub struct Balls<'a> {
    pub frame: &'a Frame,
    pub reference: Reference,
    pub places: Vec<DVec3>,
    pub velocities: Vec<DVec3>,
    pub earlier: Vec<DVec3>,
    /// For each segment, at the end of the last step: its turn and centre, and its joint's rotation.
    settled: Vec<(DQuat, DVec3, DQuat)>,
    /// Segments that may meet, with the least distance between their bones.
    pairs: Vec<([usize; 2], f64)>,
}

/// A segment taken as a rigid body, while pushes on it are gathered.
struct Rigid {
    turn: DQuat,
    center: DVec3,
    inverse_mass: f64,
    inverse_inertia: DMat3,
    shift: DVec3,
    spin: DVec3,
}

impl Rigid {
    fn new(body: &Body, turn: DQuat, center: DVec3) -> Self {
        let axes = DMat3::from_quat(turn);
        let inverse_inertia = axes * body.inverse_inertia * axes.transpose();
        Self { turn, center, inverse_mass: body.mass.recip(), inverse_inertia, shift: DVec3::ZERO, spin: DVec3::ZERO }
    }

    /// How far a point at `arm` from the centre has been moved so far.
    fn moved(&self, arm: DVec3) -> DVec3 {
        self.shift + self.spin.cross(arm)
    }

    /// Moves that point by `change`, with a push of at most `most`. Gives the push.
    fn push(&mut self, arm: DVec3, change: DVec3, most: f64) -> f64 {
        let (length, lever) = (change.length(), arm.cross(change));
        if length < 1e-30 {
            return 0.0;
        }
        let spin = self.inverse_inertia * lever;
        let share = (length * length / (self.inverse_mass * length * length + spin.dot(lever))).min(most / length);
        (self.shift, self.spin) = (self.shift + change * (share * self.inverse_mass), self.spin + spin * share);
        share * length
    }
}

/// The shares along two line segments of their nearest points (Ericson 2005, 5.1.9).
fn nearest([a, b]: [DVec3; 2], [c, d]: [DVec3; 2]) -> [f64; 2] {
    let (u, v, gap) = (b - a, d - c, a - c);
    let (uu, vv, uv) = (u.length_squared().max(1e-18), v.length_squared().max(1e-18), u.dot(v));
    let first = ((uv * v.dot(gap) - vv * u.dot(gap)) / (uu * vv - uv * uv).max(1e-6 * uu * vv)).clamp(0.0, 1.0);
    let second = ((uv * first + v.dot(gap)) / vv).clamp(0.0, 1.0);
    [((uv * second - u.dot(gap)) / uu).clamp(0.0, 1.0), second]
}

impl<'a> Balls<'a> {
    pub fn new(frame: &'a Frame, reference: Reference, places: Vec<DVec3>, velocities: Vec<DVec3>) -> Self {
        let mut balls = Self {
            frame,
            reference,
            earlier: places.clone(),
            places,
            velocities,
            settled: Vec::new(),
            pairs: Vec::new(),
        };
        let segments = &frame.segments;
        for pair in (0..segments.len())
            .flat_map(|a| (0..a).map(move |b| [a, b]))
            .filter(|&[a, b]| segments[a].parent != Some(b))
        {
            // Limbs that the animation has overlapping may stay so.
            let (_, apart) = balls.gap(&balls.reference.places, pair);
            balls.pairs.push((
                pair,
                (0.9 * apart.length())
                    .min(0.85 * balls.reference.scale * (segments[pair[0]].radius + segments[pair[1]].radius)),
            ));
        }
        balls.settle();
        balls
    }

    fn gap(&self, places: &[DVec3], [ours, theirs]: [usize; 2]) -> ([f64; 2], DVec3) {
        let bone = |balls: &[usize]| [places[balls[0]], places[balls[1]]];
        let (ours, theirs) = (bone(&self.frame.segments[ours].balls), bone(&self.frame.segments[theirs].balls));
        let shares = nearest(ours, theirs);
        (shares, ours[0].lerp(ours[1], shares[0]) - theirs[0].lerp(theirs[1], shares[1]))
    }

    pub fn turn(&self, segment: usize) -> DQuat {
        self.reference.bodies[segment].turn(&self.places, &self.frame.segments[segment].balls)
    }

    fn center(&self, segment: usize) -> DVec3 {
        self.frame.segments[segment]
            .balls
            .iter()
            .map(|&ball| self.places[ball] * self.frame.balls[ball].mass)
            .sum::<DVec3>()
            / self.reference.bodies[segment].mass
    }

    /// A segment's joint, between its socket and its plug.
    pub fn joint_rotation(&self, segment: usize, [parent, own]: [DQuat; 2]) -> DQuat {
        let body = &self.reference.bodies[segment];
        (parent * body.socket).inverse() * own * body.plug
    }

    /// Notes where everything ended up, which the next step's friction holds it to.
    pub fn settle(&mut self) {
        self.settled.clear();
        for (index, segment) in self.frame.segments.iter().enumerate() {
            let turn = self.turn(index);
            let joint = segment
                .parent
                .map_or(DQuat::IDENTITY, |parent| self.joint_rotation(index, [self.settled[parent].0, turn]));
            self.settled.push((turn, self.center(index), joint));
        }
    }

    fn rigid(&self, segment: usize) -> Rigid {
        Rigid::new(&self.reference.bodies[segment], self.turn(segment), self.center(segment))
    }

    /// Each ball takes its part of a rigid motion, so momentum and angular momentum are exactly those of the pushes.
    fn apply(&mut self, segment: usize, rigid: &Rigid) {
        let spin = rigid.spin.clamp_length_max(0.2);
        for &ball in &self.frame.segments[segment].balls {
            let arm = self.places[ball] - rigid.center;
            self.places[ball] += rigid.shift + spin.cross(arm);
        }
    }

    /// Where a point of the reference pose is now, carried by a segment.
    pub fn carried(&self, segment: usize, point: DVec3) -> DVec3 {
        self.center(segment) + self.turn(segment) * (point - self.reference.bodies[segment].center)
    }

    /// Moves a point that a segment carries towards `target`, with a push of at most `most`.
    pub fn pull(&mut self, segment: usize, point: DVec3, target: DVec3, most: f64) {
        let mut rigid = self.rigid(segment);
        let arm = rigid.turn * (point - self.reference.bodies[segment].center);
        let change = target - rigid.center - arm;
        rigid.push(arm, change, most);
        self.apply(segment, &rigid);
    }

    /// Near its rest length, the slack needs no square root (Jakobsen 2001).
    pub fn relax_springs(&mut self) {
        for (spring, rest) in self.frame.springs.iter().zip(&self.reference.squared_lengths) {
            let ([a, b], span) = (spring.balls, self.places[spring.balls[1]] - self.places[spring.balls[0]]);
            let slack = (span.length_squared() - rest) / (span.length_squared() + rest + 1e-30);
            self.places[a] += span * spring.shares[0] * slack;
            self.places[b] -= span * spring.shares[1] * slack;
        }
    }

    /// Joint friction, then limits, as equal and opposite torques on the two segments.
    pub fn restrain_joints(&mut self, seconds: f64, gravity: f64) {
        let viscosity = JOINT_VISCOSITY * super::pace(self.frame.size * self.reference.scale);
        for (index, segment) in self.frame.segments.iter().enumerate() {
            let Some(parent) = segment.parent else { continue };
            let (mut above, mut own, body) = (self.rigid(parent), self.rigid(index), &self.reference.bodies[index]);
            let (socket, now) = (above.turn * body.socket, self.joint_rotation(index, [above.turn, own.turn]));
            let (mass, reach) = (segment.load.0, segment.load.1 * self.reference.scale);
            let mut twist_to = |from: DQuat, wanted: DQuat, most: &dyn Fn(f64) -> f64| {
                let change = wanted * from.inverse();
                let change = change.xyz() * 2.0 * change.w.signum();
                // The springs already hold a hinge to its axis.
                let change = if segment.hinge_ball.is_some() { DVec3::X * change.x } else { change };
                let (angle, along) = (change.length(), socket * change);
                if angle < 1e-30 {
                    return from;
                }
                let spins = [above.inverse_inertia * along, own.inverse_inertia * along];
                let torque = (angle * angle / along.dot(spins[0] + spins[1])).min(most(angle) / angle);
                (above.spin, own.spin) = (above.spin - spins[0] * torque, own.spin + spins[1] * torque);
                DQuat::from_vec4((socket.inverse() * (spins[0] + spins[1]) * (torque / 2.0)).extend(1.0)) * from
            };
            let resistance =
                |angle: f64| mass * reach * seconds * (JOINT_FRICTION * gravity * seconds + viscosity * reach * angle);
            let now = twist_to(now, self.settled[index].2, &resistance).normalize();
            let [low, high] = body.range;
            let angles = match segment.hinge_ball {
                Some(_) => body.angles.with_x(2.0 * (now.x / now.w).atan()),
                None => angles_from_rotation(now),
            };
            // A knee that is folded past half a turn is not bent backwards.
            let is_folded = segment.hinge_ball.is_some() && angles.x < (low.x + high.x) / 2.0 - PI;
            let angles = if is_folded { angles + DVec3::X * TAU } else { angles };
            let allowed = angles.clamp(low, high);
            if allowed != angles {
                twist_to(now, rotation_from_angles(allowed), &|_| f64::MAX);
            }
            self.apply(parent, &above);
            self.apply(index, &own);
        }
    }

    /// The pairs that are near enough to meet within that many seconds.
    pub fn near_pairs(&self, seconds: f64) -> Vec<([usize; 2], f64)> {
        let slop = 0.005 * self.frame.size * self.reference.scale;
        // Each bone's middle and its velocity, then how far its ends lie from those.
        let bone = |segment: &Segment| {
            let ends = |values: &[DVec3]| (values[segment.balls[0]], values[segment.balls[1]]);
            let ((from, to), (one, other)) = (ends(&self.places), ends(&self.velocities));
            (from.midpoint(to), one.midpoint(other), from.distance(to) / 2.0, one.distance(other) / 2.0)
        };
        let bones: Vec<_> = self.frame.segments.iter().map(bone).collect();
        let is_near = |&([a, b], least): &([usize; 2], f64)| {
            let (ours, theirs) = (bones[a], bones[b]);
            let reach = least + slop + seconds * (ours.1.distance(theirs.1) + ours.3 + theirs.3);
            ours.0.distance_squared(theirs.0) < (reach + ours.2 + theirs.2).powi(2)
                && self.gap(&self.places, [a, b]).1.length_squared() < reach * reach
        };
        self.pairs.iter().copied().filter(is_near).collect()
    }

    /// Each bone is a row of soft balls.
    pub fn part_limbs(&mut self, pairs: &[([usize; 2], f64)]) {
        for &(pair, least) in pairs {
            let ([s, t], gap) = self.gap(&self.places, pair);
            if gap.length_squared() < least * least {
                let ends = pair.map(|segment| &self.frame.segments[segment].balls);
                let balls = [(ends[0][0], 1.0 - s), (ends[0][1], s), (ends[1][0], t - 1.0), (ends[1][1], -t)]
                    .map(|(ball, share)| (ball, share, share / self.frame.balls[ball].mass));
                let push = gap.normalize_or_zero() * SOFTNESS * (least - gap.length())
                    / balls.iter().map(|ball| ball.1 * ball.2).sum::<f64>();
                balls.iter().for_each(|&(ball, _, yielding)| self.places[ball] += push * yielding);
            }
        }
    }

    /// The floor meets each segment's own outline, with Coulomb's friction. Gives whether anything touches it.
    pub fn meet_floor(&mut self, floor: Floor, friction: f64) -> bool {
        let mut touches = false;
        for index in 0..self.frame.segments.len() {
            let (body, center) = (&self.reference.bodies[index], self.center(index));
            if floor.height_of(center) > body.reach {
                continue;
            }
            let (turn, (turn_before, center_before, _)) = (self.turn(index), self.settled[index]);
            let (up, height) = (turn.inverse() * floor.normal, floor.height_of(center) + body.sunk);
            let mut touched = None;
            for &pad in body.pads.iter().filter(|pad| pad.dot(up) + height < 0.0) {
                let (rigid, arm) = (touched.get_or_insert_with(|| Rigid::new(body, turn, center)), turn * pad);
                let depth = -(pad.dot(up) + height + rigid.moved(arm).dot(floor.normal));
                if depth > 0.0 {
                    let pressure = rigid.push(arm, floor.normal * depth, f64::MAX);
                    let slid = center + arm + rigid.moved(arm) - (center_before + turn_before * pad);
                    rigid.push(arm, -slid.reject_from_normalized(floor.normal), friction * pressure);
                }
            }
            touches |= touched.is_some();
            touched.iter().for_each(|rigid| self.apply(index, rigid));
        }
        touches
    }
}
