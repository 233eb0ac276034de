//! Runs a puppet frame by frame: it follows the clip, takes drags and impulses, becomes a ragdoll, and comes to rest.

use super::balls::Balls;
use super::forces::{Forces, Impulse};
use super::reference::Puppet;
use super::rig::time_scale;
use super::substeps::{Pull, Substeps};
use crate::base::math::smoothstep;
use crate::base::time::FrameRange;
use crate::character::anim::Pose;
use crate::character::rigging::{angles_from_rotation, rotation_from_angles};
use glam::{DQuat, DVec3, Vec3};

/// A frame is divided into equal steps of at most this many seconds, which keeps the springs stiff.
const MAX_STEP_SECONDS: f64 = 1.0 / 480.0;
/// Keeps rounding from adding a step when a frame is a whole number of steps.
const STEP_COUNT_TOLERANCE: f64 = 1e-6;
/// A drag closes the gap between its joint and its path over this many seconds, so that the joint does not jump.
const GRAB_SECONDS: f64 = 0.3;
/// The rate per second at which velocity decays before the ragdoll frame, so that a released puppet stops at once.
const WEIGHTLESS_DAMPING: f64 = 14.0;
/// A ragdoll's damping grows by this much for each second that it has been lying, up to `MAX_LYING_SECONDS`.
const LYING_DAMPING: f64 = 8.0;
const MAX_LYING_SECONDS: f32 = 1.5;
/// A body on the floor is lying if its centre is lower than this, in body sizes, and slower than this, in body sizes a
/// second. A body that falls or slides is therefore never damped.
const MAX_LYING_HEIGHT: f64 = 0.3;
const MAX_LYING_SPEED: f64 = 0.15;
/// Contacts never stop creeping, so a supported body is put to sleep if all its balls stay slower than this, in body
/// sizes a second.
const SLEEP_SPEED: f64 = 0.06;
/// After a second of lying, the speed that counts as creeping is higher by this many times `SLEEP_SPEED`.
const LYING_SLEEP_BOOST: f32 = 2.0;
/// Between these many seconds of creeping, the simulation's time slows to a stop.
const SLEEP_START: f32 = 0.1;
const SLEEP_END: f32 = 0.5;

impl Puppet<'_> {
    /// Simulates `frames` in order, and passes each frame's pose to `on_pose`. Returns where each drag grabbed.
    pub fn simulate(
        &self,
        frames: FrameRange,
        fps: f64,
        forces: &Forces,
        mut on_pose: impl FnMut(i32, Pose),
    ) -> Vec<Vec3> {
        let ragdoll_frame = forces.ragdoll.map_or(i32::MAX, |frame| frame.max(frames.first));
        let mut simulation = Simulation::new(self, forces, frames.first, fps);
        for frame in frames.iter() {
            if frame > frames.first {
                simulation.advance_to(frame, frame > ragdoll_frame);
            }
            simulation.start_drags(frame);
            if frame == ragdoll_frame {
                simulation.inherit_clip_velocity(frame);
            }
            for impulse in forces.impulses.iter().filter(|impulse| impulse.frame == frame) {
                simulation.apply_impulse(impulse);
            }
            on_pose(frame, simulation.pose(frame));
        }
        simulation.grabs.iter().map(|grab| grab.position.as_vec3()).collect()
    }
}

struct Simulation<'a> {
    puppet: &'a Puppet<'a>,
    forces: &'a Forces<'a>,
    first_frame: i32,
    fps: f64,
    balls: Balls<'a>,
    /// The state of each drag.
    grabs: Vec<Grab>,
    /// How long the body has been lying, and how long it has only crept. Both are scaled to a person's size.
    lying_seconds: f32,
    creeping_seconds: f32,
}

#[derive(Clone, Copy, Default)]
struct Grab {
    /// Where the joint was when it was grabbed.
    position: DVec3,
    /// The offset of that position from the drag's path.
    gap: DVec3,
    /// Where the drag pulled the joint to on the last frame.
    last_target: DVec3,
}

impl<'a> Simulation<'a> {
    fn new(puppet: &'a Puppet<'a>, forces: &'a Forces<'a>, first_frame: i32, fps: f64) -> Self {
        let reference = puppet.reference_pose(first_frame, forces.floor);
        let positions = reference.positions.clone();
        let velocities = vec![DVec3::ZERO; positions.len()];
        Self {
            puppet,
            forces,
            first_frame,
            fps,
            balls: Balls::new(puppet.rig, reference, positions, velocities),
            grabs: vec![Grab::default(); forces.drags.len()],
            lying_seconds: 0.0,
            creeping_seconds: 0.0,
        }
    }

    /// Simulates the time from the frame before to `frame`.
    fn advance_to(&mut self, frame: i32, is_ragdoll: bool) {
        if !is_ragdoll {
            self.follow_clip(frame);
        }
        let pulls = self.pulls(frame, is_ragdoll);
        if !is_ragdoll || self.forces_change(frame, &pulls) {
            self.lying_seconds = 0.0;
            self.creeping_seconds = 0.0;
        }
        let steps_per_frame = (self.fps.recip() / MAX_STEP_SECONDS - STEP_COUNT_TOLERANCE).ceil().max(1.0);
        let awake = f64::from(1.0 - smoothstep(SLEEP_START, SLEEP_END, self.creeping_seconds));
        let damping = if is_ragdoll {
            LYING_DAMPING * time_scale(self.balls.size()) * f64::from(self.lying_seconds.min(MAX_LYING_SECONDS))
        } else {
            WEIGHTLESS_DAMPING
        };
        let steps = Substeps {
            count: (steps_per_frame * awake).round() as usize,
            seconds: (self.fps * steps_per_frame).recip(),
            is_ragdoll,
            wind: (self.forces.wind)(frame).as_dvec3(),
            damping,
            pulls: &pulls,
        };
        if steps.count > 0 {
            let positions_before = self.balls.positions.clone();
            let touches_floor = self.puppet.run_substeps(&mut self.balls, self.forces, &steps);
            self.update_sleep(&positions_before, touches_floor, !pulls.is_empty());
        }
    }

    /// Makes the clip's pose on `frame` the reference. Each joint keeps its offset from the last reference.
    fn follow_clip(&mut self, frame: i32) {
        let old = &self.balls;
        let reference = self.puppet.reference_pose(frame, self.forces.floor);
        let mut rotations: Vec<DQuat> = Vec::new();
        for (index, (segment, new)) in self.puppet.rig.segments.iter().zip(&reference.segments).enumerate() {
            let Some(parent) = segment.parent else {
                rotations.push(old.rotation(index));
                continue;
            };
            let old_angles = angles_from_rotation(old.joint_rotation(index, old.rotation(parent), old.rotation(index)));
            let offset = old_angles - old.reference.segments[index].angles;
            let angles = (new.angles + offset).clamp(new.range[0], new.range[1]);
            let rotation =
                rotations[parent] * new.parent_axes * rotation_from_angles(angles) * new.child_axes.inverse();
            rotations.push(rotation.normalize());
        }
        let root_position = old.positions[0] + reference.positions[0] - old.reference.positions[0];
        let positions = self.puppet.assemble(&reference, &rotations, root_position);
        let velocities = std::mem::take(&mut self.balls.velocities);
        self.balls = Balls::new(self.puppet.rig, reference, positions, velocities);
    }

    /// Grabs the joints of the drags that start on `frame`.
    fn start_drags(&mut self, frame: i32) {
        for (drag, grab) in self.forces.drags.iter().zip(&mut self.grabs) {
            if drag.frames.first.max(self.first_frame) == frame {
                let position = self.balls.node_position(drag.node);
                let gap = position - (drag.target)(frame, position.as_vec3()).as_dvec3();
                *grab = Grab { position, gap, last_target: position };
            }
        }
    }

    /// Moves the target of each active drag on to `frame`.
    fn pulls(&mut self, frame: i32, is_ragdoll: bool) -> Vec<Pull> {
        let mut pulls = Vec::new();
        for (drag, grab) in self.forces.drags.iter().zip(&mut self.grabs) {
            if frame <= drag.frames.first || frame > drag.frames.last {
                continue;
            }
            let held_seconds = f64::from(frame - drag.frames.first.max(self.first_frame)) / self.fps;
            let closing_seconds = GRAB_SECONDS.min((drag.frames.count() - 1) as f64 / self.fps);
            let gap_left = f64::from(1.0 - smoothstep(0.0, closing_seconds as f32, held_seconds as f32));
            let wanted = (drag.target)(frame, grab.position.as_vec3()).as_dvec3() + grab.gap * gap_left;
            let to = grab.position + (wanted - grab.position).clamp_length_max(drag.leash);
            // Before the ragdoll frame, the clip has just moved the joint away from the last target.
            let from = if is_ragdoll { grab.last_target } else { self.balls.node_position(drag.node) };
            pulls.push(Pull { node: drag.node, from, to });
            grab.last_target = to;
        }
        pulls
    }

    /// Whether anything happens since the frame before that must wake the body.
    fn forces_change(&self, frame: i32, pulls: &[Pull]) -> bool {
        let forces = self.forces;
        (forces.wind)(frame) != (forces.wind)(frame - 1)
            || forces.impulses.iter().any(|impulse| impulse.frame == frame - 1)
            || pulls.iter().any(|pull| pull.from != pull.to)
            || forces.drags.iter().any(|drag| drag.frames.last == frame - 1)
    }

    /// Counts the time for which the body has been lying and creeping, after a frame's steps.
    fn update_sleep(&mut self, positions_before: &[DVec3], touches_floor: bool, is_dragged: bool) {
        let size = self.balls.size();
        let time_scale = time_scale(size);
        let speed = |from: DVec3, to: DVec3| from.distance(to) * self.fps / size / time_scale;
        let center_before = self.puppet.rig.mean(positions_before);
        let is_lying = touches_floor
            && self.forces.floor.height_of(center_before) < MAX_LYING_HEIGHT * size
            && speed(center_before, self.puppet.rig.mean(&self.balls.positions)) < MAX_LYING_SPEED;

        let sleep_speed = SLEEP_SPEED * f64::from(1.0 + LYING_SLEEP_BOOST * self.lying_seconds.min(1.0));
        let is_slow =
            positions_before.iter().zip(&self.balls.positions).all(|(from, to)| speed(*from, *to) < sleep_speed);
        let is_creeping = (touches_floor || is_dragged) && is_slow;

        let frame_seconds = (time_scale / self.fps) as f32;
        self.lying_seconds = if is_lying { self.lying_seconds + frame_seconds } else { 0.0 };
        self.creeping_seconds = if is_creeping { self.creeping_seconds + frame_seconds } else { 0.0 };
    }

    /// Adds the clip's velocity, by a central difference. At the start or end of the clip's motion it is one-sided.
    fn inherit_clip_velocity(&mut self, frame: i32) {
        let [before, now, after] = [(frame - 1).max(self.first_frame), frame, frame + 1]
            .map(|frame| self.puppet.reference_pose(frame, self.forces.floor).positions);
        let frames_apart = if before != now && after != now { 2.0 } else { 1.0 };
        for (velocity, (before, after)) in self.balls.velocities.iter_mut().zip(before.iter().zip(&after)) {
            *velocity += (*after - *before) * self.fps / frames_apart;
        }
    }

    fn apply_impulse(&mut self, impulse: &Impulse) {
        let rig = self.puppet.rig;
        let pushed: Vec<usize> = match impulse.node {
            Some(node) => rig.segments[rig.owners[node]].balls.clone(),
            None => (0..rig.balls.len()).collect(),
        };
        let kilograms = self.puppet.kilograms * pushed.iter().map(|&ball| rig.balls[ball].mass).sum::<f64>();
        for ball in pushed {
            self.balls.velocities[ball] += impulse.impulse.as_dvec3() / kilograms;
        }
    }

    fn pose(&self, frame: i32) -> Pose {
        let segments = 0..self.puppet.rig.segments.len();
        let rotations: Vec<DQuat> = segments.map(|segment| self.balls.rotation(segment)).collect();
        self.puppet.read_pose(frame, &self.balls.reference, &rotations, self.balls.positions[0])
    }
}
