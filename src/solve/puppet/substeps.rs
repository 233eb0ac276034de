//! The time steps within one frame, by position-based dynamics (Müller et al. 2007). In each, the balls move freely,
//! the constraints correct their positions, and their velocities are taken from how far they went. Many small steps
//! converge better than a few large ones with more iterations (Macklin et al. 2019).

use super::balls::Balls;
use super::forces::Forces;
use super::reference::Puppet;
use super::rig::time_scale;
use super::rigid::NEGLIGIBLE;
use crate::physics::EARTH_GRAVITY;
use glam::DVec3;

/// The passes over the springs in each step. Joint limits come before the second, so that springs correct them.
const SPRING_PASSES: usize = 3;
/// The search for limbs that may collide is costly, so it runs once in this many steps.
const STEPS_PER_SEARCH: usize = 10;
/// The largest acceleration that a drag can give the whole body, in m/s². A stronger one would stretch it.
const MAX_DRAG_ACCELERATION: f64 = 400.0;
/// The largest speed of the whole body, and of a ball relative to it, in m/s. Faster, one step would tear it apart.
const MAX_BODY_SPEED: f64 = 200.0;
const MAX_RELATIVE_SPEED: f64 = 25.0;
/// A limp knee or elbow does not stay locked. Its lower limit rises to this many radians, at this many a second.
const UNLOCKED_BEND: f64 = 0.25;
const UNLOCKING_SPEED: f64 = 1.5;
/// A ragdoll that starts in the floor is lifted out at this many body sizes a second, so that it does not jump.
const DEPENETRATION_SPEED: f64 = 0.1;
/// Half the density of air, in kg/m³. The drag coefficient is taken as 1.
const HALF_AIR_DENSITY: f64 = 0.6;
/// The area that faces the wind, as a share of the square of the body's size.
const FRONTAL_AREA: f64 = 0.2;
/// One step takes a ball's velocity at most this share of the way to the wind's, which keeps a gale stable.
const MAX_WIND_BLEND: f64 = 0.5;

/// A drag during one frame. Its target moves in a straight line between two points of the world.
pub struct Pull {
    pub node: usize,
    pub from: DVec3,
    pub to: DVec3,
}

/// How one frame is simulated.
pub struct Substeps<'a> {
    pub count: usize,
    /// The length of each step.
    pub seconds: f64,
    pub is_ragdoll: bool,
    /// The air's velocity, in m/s.
    pub wind: DVec3,
    /// The rate per second at which all velocity decays.
    pub damping: f64,
    pub pulls: &'a [Pull],
}

impl Puppet<'_> {
    /// Runs one frame's steps. Returns whether the body touched the floor.
    pub(super) fn run_substeps(&self, balls: &mut Balls, forces: &Forces, steps: &Substeps) -> bool {
        let seconds = steps.seconds;
        let free_motion = FreeMotion::new(steps, forces.gravity, balls.size(), self.kilograms);
        let mut near_pairs = Vec::new();
        let mut touches_floor = false;
        for step in 0..steps.count {
            free_motion.integrate(balls, self.rig.mean(&balls.velocities));
            if steps.is_ragdoll {
                self.loosen_reference(balls, seconds);
            }
            let energy = self.energy(balls, forces.gravity);
            if step % STEPS_PER_SEARCH == 0 {
                near_pairs = balls.near_pairs(STEPS_PER_SEARCH as f64 * seconds);
            }
            balls.collide_limbs(&near_pairs);
            solve_constraints(balls, steps, (step + 1) as f64 / steps.count as f64);
            touches_floor |= balls.collide_floor(forces.floor, forces.friction);
            balls.remember_segments();
            let moves = balls.positions.iter().zip(&balls.previous_positions);
            for (velocity, (position, previous)) in balls.velocities.iter_mut().zip(moves) {
                *velocity = (*position - *previous) / seconds;
            }
            if steps.is_ragdoll && steps.pulls.is_empty() {
                self.limit_energy(balls, forces.gravity, energy, touches_floor);
            }
        }
        touches_floor
    }

    /// Gradually lifts a ragdoll out of the floor, and unlocks its knees and elbows.
    fn loosen_reference(&self, balls: &mut Balls, seconds: f64) {
        let size = balls.size();
        let lift = DEPENETRATION_SPEED * size * time_scale(size) * seconds;
        let bend = UNLOCKING_SPEED * time_scale(size) * seconds;
        for (segment, reference) in self.rig.segments.iter().zip(&mut balls.reference.segments) {
            reference.allowed_penetration = (reference.allowed_penetration - lift).max(0.0);
            let [low, high] = &mut reference.range;
            if self.rules[segment.node].is_limb_hinge && low.x < UNLOCKED_BEND.min(high.x) {
                low.x = (low.x + bend).min(high.x);
            }
        }
    }

    /// The potential and kinetic energy, in joules for each kilogram.
    fn energy(&self, balls: &Balls, gravity: f64) -> f64 {
        let states = balls.positions.iter().zip(&balls.velocities);
        let energies = states.map(|(position, velocity)| gravity * position.y + velocity.length_squared() / 2.0);
        energies.zip(&self.rig.balls).map(|(energy, ball)| energy * ball.mass).sum()
    }

    /// Slows the balls to `max_energy`, since conflicting constraints can add energy that a real body would not gain.
    /// In the air only motion relative to the centre of mass is slowed, so that momentum is kept.
    fn limit_energy(&self, balls: &mut Balls, gravity: f64, max_energy: f64, touches_floor: bool) {
        let excess = self.energy(balls, gravity) - max_energy;
        if excess > 0.0 {
            let kept_velocity = if touches_floor { DVec3::ZERO } else { self.rig.mean(&balls.velocities) };
            let moving = balls.velocities.iter().zip(&self.rig.balls);
            let kinetic: f64 =
                moving.map(|(velocity, ball)| ball.mass * velocity.distance_squared(kept_velocity) / 2.0).sum();
            let factor = (1.0 - excess / kinetic.max(NEGLIGIBLE)).max(0.0).sqrt();
            for velocity in &mut balls.velocities {
                *velocity = kept_velocity.lerp(*velocity, factor);
            }
        }
    }
}

/// Solves springs, joints and drags for the step that ends at `progress`, from 0 to 1, through the frame.
fn solve_constraints(balls: &mut Balls, steps: &Substeps, progress: f64) {
    let max_impulse = MAX_DRAG_ACCELERATION * steps.seconds * steps.seconds / SPRING_PASSES as f64;
    for pass in 0..SPRING_PASSES {
        if pass == 1 {
            balls.constrain_joints(steps.seconds, EARTH_GRAVITY.into());
        }
        balls.relax_springs();
        for pull in steps.pulls {
            balls.pull(pull.node, pull.from.lerp(pull.to, progress), max_impulse);
        }
    }
}

/// What gravity, wind and damping do in one step.
struct FreeMotion {
    seconds: f64,
    /// The velocity that gravity adds.
    fall: DVec3,
    wind: DVec3,
    /// The air's acceleration of a ball, divided by the square of their relative speed.
    air_drag: f64,
    /// The share of a velocity that is left after damping.
    decay: f64,
}

impl FreeMotion {
    fn new(steps: &Substeps, gravity: f64, size: f64, kilograms: f64) -> Self {
        let wind = steps.wind.clamp_length_max(MAX_BODY_SPEED);
        Self {
            seconds: steps.seconds,
            fall: DVec3::NEG_Y * gravity * steps.seconds * f64::from(steps.is_ragdoll),
            wind,
            // Still air does not resist, so that a fall is an exact parabola.
            air_drag: if wind == DVec3::ZERO { 0.0 } else { HALF_AIR_DENSITY * FRONTAL_AREA * size * size / kilograms },
            decay: (-steps.damping * steps.seconds).exp(),
        }
    }

    /// Takes one semi-implicit Euler step. `body_velocity` is the velocity of the centre of mass.
    fn integrate(&self, balls: &mut Balls, body_velocity: DVec3) {
        balls.previous_positions.clone_from(&balls.positions);
        for (position, velocity) in balls.positions.iter_mut().zip(&mut balls.velocities) {
            let relative = (*velocity - body_velocity).clamp_length_max(MAX_RELATIVE_SPEED);
            let limited = body_velocity.clamp_length_max(MAX_BODY_SPEED) + relative;
            let wind_blend = (self.air_drag * limited.distance(self.wind) * self.seconds).min(MAX_WIND_BLEND);
            *velocity = (limited + self.fall).lerp(self.wind, wind_blend) * self.decay;
            *position += *velocity * self.seconds;
        }
    }
}
