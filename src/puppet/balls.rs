//! One time step. Balls fly freely, are then moved to satisfy springs, limits and contacts, and take their velocity from
//! how far they went (Müller et al. 2007). Many small steps of one pass each converge better than few large ones (Macklin et al. 2019).

use super::Floor;
use super::frame::Frame;
use super::reference::Reference;
use crate::rigging::{angles_from_rotation, rotation_from_angles};
use glam::{DMat3, DQuat, DVec3};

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
    /// How far a point at `arm` from the centre has been moved so far.
    fn moved(&self, arm: DVec3) -> DVec3 {
        self.shift + self.spin.cross(arm)
    }

    /// Moves that point by `change`, with a push of at most `most`. Gives the push.
    fn push(&mut self, arm: DVec3, change: DVec3, most: f64) -> f64 {
        let Some(direction) = change.try_normalize() else { return 0.0 };
        let spin = self.inverse_inertia * arm.cross(direction);
        let push = (change.length() / (self.inverse_mass + spin.dot(arm.cross(direction)))).min(most);
        (self.shift, self.spin) = (self.shift + direction * push * self.inverse_mass, self.spin + spin * push);
        push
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

    fn gap(&self, places: &[DVec3], pair: [usize; 2]) -> ([f64; 2], DVec3) {
        let [ours, theirs] = pair.map(|segment| [0, 1].map(|end| places[self.frame.segments[segment].balls[end]]));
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
        let (body, turn) = (&self.reference.bodies[segment], self.turn(segment));
        let axes = DMat3::from_quat(turn);
        Rigid {
            turn,
            center: self.center(segment),
            inverse_mass: body.mass.recip(),
            inverse_inertia: axes * body.inverse_inertia * axes.transpose(),
            shift: DVec3::ZERO,
            spin: DVec3::ZERO,
        }
    }

    /// Each ball takes its part of a rigid motion, so momentum and angular momentum are exactly those of the pushes.
    fn apply(&mut self, segment: usize, rigid: &Rigid) {
        let shrink = (0.2 / rigid.spin.length()).min(1.0);
        for &ball in &self.frame.segments[segment].balls {
            let arm = self.places[ball] - rigid.center;
            self.places[ball] += rigid.shift + rigid.spin.cross(arm) * shrink;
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

    pub fn relax_springs(&mut self) {
        for (spring, length) in self.frame.springs.iter().zip(&self.reference.lengths) {
            let [a, b] = spring.balls;
            let (span, [mass_a, mass_b]) =
                (self.places[b] - self.places[a], spring.balls.map(|ball| self.frame.balls[ball].mass));
            let slack = span * ((1.0 - length / span.length().max(1e-12)) / (mass_a + mass_b));
            self.places[a] += slack * mass_b;
            self.places[b] -= slack * mass_a;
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
                let Some(axis) = (socket * change).try_normalize() else { return from };
                let spins = [&above, &own].map(|rigid| rigid.inverse_inertia * axis);
                let torque = (change.length() / axis.dot(spins[0] + spins[1])).min(most(change.length()));
                (above.spin, own.spin) = (above.spin - spins[0] * torque, own.spin + spins[1] * torque);
                (DQuat::from_vec4((socket.inverse() * (spins[0] + spins[1]) * torque / 2.0).extend(1.0)) * from)
                    .normalize()
            };
            let resistance =
                |angle: f64| mass * reach * seconds * (JOINT_FRICTION * gravity * seconds + viscosity * reach * angle);
            let now = twist_to(now, self.settled[index].2, &resistance);
            let angles = angles_from_rotation(now);
            // A knee that is folded past half a turn is not bent backwards.
            let angles = if segment.hinge_ball.is_some()
                && angles.x < (body.range[0].x + body.range[1].x) / 2.0 - std::f64::consts::PI
            {
                angles + DVec3::X * std::f64::consts::TAU
            } else {
                angles
            };
            let allowed = angles.clamp(body.range[0], body.range[1]);
            if allowed != angles {
                twist_to(now, rotation_from_angles(allowed), &|_| f64::MAX);
            }
            self.apply(parent, &above);
            self.apply(index, &own);
        }
    }

    /// The pairs that are near enough to meet within `margin`.
    pub fn near_pairs(&self, margin: f64) -> Vec<([usize; 2], f64)> {
        self.pairs
            .iter()
            .copied()
            .filter(|&(pair, least)| self.gap(&self.places, pair).1.length() < least + margin)
            .collect()
    }

    /// Each bone is a row of soft balls.
    pub fn part_limbs(&mut self, pairs: &[([usize; 2], f64)]) {
        for &(pair, least) in pairs {
            let ([s, t], gap) = self.gap(&self.places, pair);
            if gap.length() < least {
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
            let body = &self.reference.bodies[index];
            if floor.height_of(self.center(index)) > body.reach {
                continue;
            }
            let (mut rigid, (turn_before, center_before, _)) = (self.rigid(index), self.settled[index]);
            let (up, height) = (rigid.turn.inverse() * floor.normal, floor.height_of(rigid.center) + body.sunk);
            for &pad in body.pads.iter().filter(|pad| pad.dot(up) + height < 0.0) {
                let arm = rigid.turn * pad;
                let depth = -(pad.dot(up) + height + rigid.moved(arm).dot(floor.normal));
                if depth > 0.0 {
                    let pressure = rigid.push(arm, floor.normal * depth, f64::MAX);
                    let slid = rigid.center + arm + rigid.moved(arm) - (center_before + turn_before * pad);
                    rigid.push(arm, -slid.reject_from_normalized(floor.normal), friction * pressure);
                    touches = true;
                }
            }
            self.apply(index, &rigid);
        }
        touches
    }
}
