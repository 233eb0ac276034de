//! A physical puppet after Ventrella's "Avatar Puppeteering" (2008): joints become balls on damped springs, forces move the
//! balls, and their places are turned back into rotations.
//!
//! Until gravity takes over, the puppet rides on its clip: each frame it takes up the clip's new pose, less whatever it has
//! been pulled out of the last one. From then on the pose of that frame is its reference.

mod balls;
mod frame;
mod reference;

pub use frame::{BallKind, Frame};

use crate::base::math::smoothstep;
use crate::base::time::FrameRange;
use crate::character::anim::Pose;
use crate::character::deform::Hull;
use crate::character::rigging::{JointRule, angles_from_rotation, rotation_from_angles};
use crate::model::Model;
use balls::Balls;
use glam::{Affine3A, DQuat, DVec3, Vec3};

/// The time step is the longest that divides a frame and is no longer than this.
const LONGEST_STEP: f64 = 1.0 / 480.0;
const SPRING_PASSES: usize = 3;
/// Limbs that may meet are looked for once in this many steps.
const STEPS_A_SEARCH: usize = 10;
/// Rates a second at which motion dies away: all of it without gravity, and what is left once the body has lain a second on the floor.
const WEIGHTLESS_DAMPING: f64 = 14.0;
const LYING_DAMPING: f64 = 8.0;
/// Seconds over which a drag takes up the gap between its joint and its path.
const GRAB: f64 = 0.3;
/// m/s². The most that a drag can give the whole body.
const STRONGEST_DRAG: f64 = 400.0;
/// m/s: of the whole body, and of a ball about it. Beyond these a step would tear it apart.
const FASTEST: [f64; 2] = [200.0, 25.0];
/// Radians, and radians a second. Limp knees and elbows do not stay locked.
const UNLOCKED: [f64; 2] = [0.25, 1.5];
/// Body sizes a second. Contacts never quite stop creeping, so a supported body that stays slower than this is put to
/// sleep: its time runs down to a stop between these seconds. One that has lain a while may be up to three times as fast.
const CREEPING: f64 = 0.06;
const DROWSY: [f32; 2] = [0.1, 0.5];
/// Half the density of air, in kg/m³, with a drag coefficient of 1.
const AIR: f64 = 0.6;

#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub point: DVec3,
    pub normal: DVec3,
}

impl Floor {
    fn height_of(self, point: DVec3) -> f64 {
        (point - self.point).dot(self.normal)
    }
}

/// All in the world.
pub struct Forces<'a> {
    /// The frame on which gravity takes over.
    pub ragdoll: Option<i32>,
    pub gravity: f64,
    pub floor: Floor,
    pub friction: f64,
    pub drags: Vec<Drag<'a>>,
    /// The air's velocity on a frame.
    pub wind: &'a dyn Fn(i32) -> Vec3,
    pub impulses: Vec<Impulse>,
}

pub struct Drag<'a> {
    pub node: usize,
    pub frames: FrameRange,
    /// Metres that it may pull the joint from where it was grabbed.
    pub leash: f64,
    /// From a frame, and the place where the joint was grabbed.
    pub target: Box<dyn Fn(i32, Vec3) -> Vec3 + 'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Impulse {
    pub frame: i32,
    /// `None` is the whole body.
    pub node: Option<usize>,
    /// N s.
    pub impulse: Vec3,
}

pub struct Puppet<'a> {
    pub model: &'a Model,
    pub frame: &'a Frame,
    pub rules: &'a [JointRule],
    pub hull: &'a Hull,
    pub kilograms: f64,
    /// A frame's pose, and where the model stands.
    pub clip: &'a dyn Fn(i32) -> (Pose, Affine3A),
}

/// A drag's joint and the segment that carries it, with where it is wanted at the start and at the end of a frame.
type Pull = (usize, usize, [DVec3; 2]);

/// How much faster than a person a body of this size falls over. The times and rates here are a person's.
fn pace(size: f64) -> f64 {
    (1.8 / size).sqrt()
}

/// For how many seconds the body has been lying, and for how many it has only crept.
#[derive(Default)]
struct Rest {
    lying: f32,
    creeping: f32,
}

/// What a frame is simulated under.
struct Spell<'a> {
    steps: usize,
    step: f64,
    is_limp: bool,
    wind: DVec3,
    damping: f64,
    pulls: &'a [Pull],
}

impl Puppet<'_> {
    /// Simulates from the first frame on, and hands over each frame's pose. Gives where each drag grabbed its joint.
    pub fn perform(
        &self,
        frames: FrameRange,
        fps: f64,
        forces: &Forces,
        mut posed: impl FnMut(i32, Pose),
    ) -> Vec<Vec3> {
        let ragdoll = forces.ragdoll.map_or(i32::MAX, |frame| frame.max(frames.first));
        let reference = self.reference((self.clip)(frames.first), forces.floor);
        let (places, count) = (reference.places.clone(), self.frame.balls.len());
        let mut balls = Balls::new(self.frame, reference, places, vec![DVec3::ZERO; count]);
        // For each drag: where it grabbed, how far that was from its path, and where it last wanted the joint.
        let mut grabs = vec![[DVec3::ZERO; 3]; forces.drags.len()];
        let mut rest = Rest::default();
        for number in frames.iter() {
            let joint_place = |balls: &Balls, node: usize| {
                balls.carried(self.frame.owners[node], balls.reference.world_from_nodes[node].translation.as_dvec3())
            };
            if number > frames.first {
                let is_limp = number > ragdoll;
                if !is_limp {
                    balls = self.follow_clip(balls, number, forces.floor);
                }
                let mut pulls: Vec<Pull> = Vec::new();
                for (drag, [grabbed, gap, last]) in forces
                    .drags
                    .iter()
                    .zip(&mut grabs)
                    .filter(|(drag, _)| drag.frames.contains(number) && number > drag.frames.first)
                {
                    let held = (f64::from(number - drag.frames.first.max(frames.first)) / fps) as f32;
                    let left = 1.0 - smoothstep(0.0, (GRAB.min((drag.frames.count() - 1) as f64 / fps)) as f32, held);
                    let wanted = (drag.target)(number, grabbed.as_vec3()).as_dvec3() + *gap * f64::from(left);
                    let wanted = *grabbed + (wanted - *grabbed).clamp_length_max(drag.leash);
                    let from = if is_limp { *last } else { joint_place(&balls, drag.node) };
                    pulls.push((drag.node, self.frame.owners[drag.node], [from, wanted]));
                    *last = wanted;
                }
                let (wind, size) = (
                    (forces.wind)(number).as_dvec3().clamp_length_max(FASTEST[0]),
                    self.frame.size * balls.reference.scale,
                );
                let is_stirred = !is_limp
                    || (forces.wind)(number) != (forces.wind)(number - 1)
                    || forces.impulses.iter().any(|impulse| impulse.frame == number - 1)
                    || pulls.iter().any(|pull| pull.2[0] != pull.2[1])
                    || forces.drags.iter().any(|drag| drag.frames.last == number - 1);
                if is_stirred {
                    rest = Rest::default();
                }
                let pace = pace(size);
                let (whole, before) = ((fps.recip() / LONGEST_STEP - 1e-6).ceil().max(1.0), balls.places.clone());
                let steps = (whole * f64::from(1.0 - smoothstep(DROWSY[0], DROWSY[1], rest.creeping))).round() as usize;
                // Only a body that has come down and nearly stopped is calmed, never one that falls or slides.
                let damping =
                    if is_limp { LYING_DAMPING * pace * f64::from(rest.lying.min(1.5)) } else { WEIGHTLESS_DAMPING };
                let touches = self.advance(
                    &mut balls,
                    forces,
                    &Spell { steps, step: (fps * whole).recip(), is_limp, wind, damping, pulls: &pulls },
                );
                if steps > 0 {
                    let (center, speed) =
                        (self.center(&before), |from: DVec3, to: DVec3| from.distance(to) * fps / size / pace);
                    let is_lying = touches
                        && forces.floor.height_of(center) < 0.3 * size
                        && speed(center, self.center(&balls.places)) < 0.15;
                    let is_creeping = (touches || !pulls.is_empty())
                        && before.iter().zip(&balls.places).all(|(from, to)| {
                            speed(*from, *to) < CREEPING * f64::from(1.0 + 2.0 * rest.lying.min(1.0))
                        });
                    let count = |seconds: f32, goes_on: bool| if goes_on { seconds + (pace / fps) as f32 } else { 0.0 };
                    rest = Rest { lying: count(rest.lying, is_lying), creeping: count(rest.creeping, is_creeping) };
                }
            }
            for (drag, grab) in
                forces.drags.iter().zip(&mut grabs).filter(|(drag, _)| drag.frames.first.max(frames.first) == number)
            {
                let place = joint_place(&balls, drag.node);
                *grab = [place, place - (drag.target)(number, place.as_vec3()).as_dvec3(), place];
            }
            if number == ragdoll {
                self.take_over(&mut balls, number, frames, (fps, forces.floor));
            }
            forces
                .impulses
                .iter()
                .filter(|impulse| impulse.frame == number)
                .for_each(|impulse| self.strike(&mut balls, impulse));
            let turns: Vec<DQuat> = (0..self.frame.segments.len()).map(|segment| balls.turn(segment)).collect();
            posed(number, self.read_pose(&balls.reference, &turns, balls.places[0], (self.clip)(number)));
        }
        grabs.into_iter().map(|grab| grab[0].as_vec3()).collect()
    }

    /// The mean of a value over the balls, by mass.
    fn center(&self, values: &[DVec3]) -> DVec3 {
        values.iter().zip(&self.frame.balls).map(|(value, ball)| *value * ball.mass).sum::<DVec3>()
            / self.frame.balls.iter().map(|ball| ball.mass).sum::<f64>()
    }

    fn follow_clip<'a>(&'a self, old: Balls<'a>, number: i32, floor: Floor) -> Balls<'a> {
        let (reference, mut turns) = (self.reference((self.clip)(number), floor), Vec::<DQuat>::new());
        for (index, (segment, body)) in self.frame.segments.iter().zip(&reference.bodies).enumerate() {
            turns.push(segment.parent.map_or(old.turn(index), |parent| {
                let pulled = angles_from_rotation(old.joint_rotation(index, [old.turn(parent), old.turn(index)]))
                    - old.reference.bodies[index].angles;
                (turns[parent]
                    * body.socket
                    * rotation_from_angles((body.angles + pulled).clamp(body.range[0], body.range[1]))
                    * body.plug.inverse())
                .normalize()
            }));
        }
        let places = self.assemble(&reference, &turns, old.places[0] + reference.places[0] - old.reference.places[0]);
        Balls::new(self.frame, reference, places, old.velocities)
    }

    /// Adds the clip's velocity, from the frames to either side on which it moves.
    fn take_over(&self, balls: &mut Balls, number: i32, frames: FrameRange, (fps, floor): (f64, Floor)) {
        let [before, now, after] = [(number - 1).max(frames.first), number, number + 1]
            .map(|frame| self.reference((self.clip)(frame), floor).places);
        let sides = f64::from(u8::from(before != now) + u8::from(after != now)).max(1.0);
        balls
            .velocities
            .iter_mut()
            .zip(before.iter().zip(&after))
            .for_each(|(velocity, (before, after))| *velocity += (*after - *before) * fps / sides);
    }

    fn strike(&self, balls: &mut Balls, &Impulse { node, impulse, .. }: &Impulse) {
        let all: Vec<usize> = (0..self.frame.balls.len()).collect();
        let struck = node.map_or(&all, |node| &self.frame.segments[self.frame.owners[node]].balls);
        let kilograms = self.kilograms * struck.iter().map(|&ball| self.frame.balls[ball].mass).sum::<f64>();
        struck.iter().for_each(|&ball| balls.velocities[ball] += impulse.as_dvec3() / kilograms);
    }

    /// For each kilogram.
    fn energy(&self, balls: &Balls, gravity: f64) -> f64 {
        let each = balls
            .places
            .iter()
            .zip(&balls.velocities)
            .map(|(place, velocity)| gravity * place.y + velocity.length_squared() / 2.0);
        each.zip(&self.frame.balls).map(|(energy, ball)| energy * ball.mass).sum()
    }

    /// Constraints that fight each other can add energy, which no limp body gains. In the air, only motion about the centre is slowed.
    fn shed_energy(&self, balls: &mut Balls, gravity: f64, most: f64, touches: bool) {
        let (excess, common) =
            (self.energy(balls, gravity) - most, if touches { DVec3::ZERO } else { self.center(&balls.velocities) });
        if excess > 0.0 {
            let kinetic: f64 = balls
                .velocities
                .iter()
                .zip(&self.frame.balls)
                .map(|(velocity, ball)| ball.mass * velocity.distance_squared(common) / 2.0)
                .sum();
            let kept = (1.0 - excess / kinetic.max(1e-30)).max(0.0).sqrt();
            balls.velocities.iter_mut().for_each(|velocity| *velocity = common.lerp(*velocity, kept));
        }
    }

    /// Gives whether the floor was touched.
    fn advance(
        &self,
        balls: &mut Balls,
        forces: &Forces,
        &Spell { steps, step, is_limp, wind, damping, pulls }: &Spell,
    ) -> bool {
        let size = self.frame.size * balls.reference.scale;
        let (fall, kept) = (DVec3::NEG_Y * forces.gravity * step * f64::from(is_limp), (-damping * step).exp());
        // About a fifth of its size squared faces the wind.
        let sail = if wind == DVec3::ZERO { 0.0 } else { AIR * 0.2 * size * size / self.kilograms };
        let (mut pairs, mut touches) = (Vec::new(), false);
        for index in 0..steps {
            let common = self.center(&balls.velocities);
            balls.earlier.clone_from(&balls.places);
            for (place, velocity) in balls.places.iter_mut().zip(&mut balls.velocities) {
                *velocity = common.clamp_length_max(FASTEST[0]) + (*velocity - common).clamp_length_max(FASTEST[1]);
                *velocity = (*velocity + fall).lerp(wind, (sail * velocity.distance(wind) * step).min(0.5)) * kept;
                *place += *velocity * step;
            }
            for (segment, body) in self.frame.segments.iter().zip(&mut balls.reference.bodies).filter(|_| is_limp) {
                body.sunk = (body.sunk - 0.1 * size * pace(size) * step).max(0.0);
                if self.rules[segment.node].is_limb_hinge && body.range[0].x < UNLOCKED[0].min(body.range[1].x) {
                    body.range[0].x = (body.range[0].x + UNLOCKED[1] * pace(size) * step).min(body.range[1].x);
                }
            }
            let energy = self.energy(balls, forces.gravity);
            if index % STEPS_A_SEARCH == 0 {
                pairs = balls.near_pairs(STEPS_A_SEARCH as f64 * step);
            }
            balls.part_limbs(&pairs);
            for pass in 0..SPRING_PASSES {
                if pass == 1 {
                    balls.restrain_joints(step, crate::physics::EARTH_GRAVITY.into());
                }
                balls.relax_springs();
                for &(node, segment, [from, to]) in pulls {
                    let point = balls.reference.world_from_nodes[node].translation.as_dvec3();
                    balls.pull(
                        segment,
                        point,
                        from.lerp(to, (index + 1) as f64 / steps as f64),
                        STRONGEST_DRAG * step * step / SPRING_PASSES as f64,
                    );
                }
            }
            touches |= balls.meet_floor(forces.floor, forces.friction);
            balls.settle();
            balls
                .velocities
                .iter_mut()
                .zip(balls.places.iter().zip(&balls.earlier))
                .for_each(|(velocity, (now, earlier))| *velocity = (*now - *earlier) / step);
            if is_limp && pulls.is_empty() {
                self.shed_energy(balls, forces.gravity, energy, touches);
            }
        }
        touches
    }
}
