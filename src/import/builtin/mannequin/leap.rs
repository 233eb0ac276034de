//! The jump and the backflip. Times are in frames, lengths in metres and angles in degrees.
//!
//! The poses follow the centre of mass, which dips, flies along a parabola, and dips again on landing. In the air, the
//! body turns at the rate that conserves its angular momentum.

use super::joints::{ANKLE, SIDES};
use super::poser::{Poser, Spin};
use super::stance::{ArmControls, FootControls, GRAVITY, Stance, about_x, curve};
use crate::base::math::{hermite_ease, hermite_tangents};
use crate::import::builtin::timing::{FPS, KEYS_PER_FRAME};
use crate::model::Clip;
use glam::{Vec3, vec3};
use std::sync::Arc;

const FRAMES: usize = 56;
/// The centre of mass of the standing body, relative to the feet.
const STANDING: Vec3 = vec3(0.0, 0.985, 0.025);
/// How far each ankle is to the side of the body.
const FOOT_WIDTH: f32 = 0.11;

/// Each key is a frame and an angle.
type AngleKeys = &'static [(f32, f32)];

struct Leap {
    take_off: f32,
    landing: f32,
    /// How far the feet move along Z.
    distance: f32,
    /// The centre of mass at the bottom of the crouch, at take-off, at landing, and at the bottom of the dip after
    /// landing. Each is relative to where the feet then stand.
    centers: [Vec3; 4],
    /// The pelvis's pitch before take-off, and after landing.
    lean: [AngleKeys; 2],
    /// The whole turns that the pitch gains in the air, in degrees.
    somersault: f32,
    /// The ankles' position in the middle of the flight, relative to the pelvis.
    tuck: Vec3,
    /// The shares of the flight at which the tuck is reached and at which it ends.
    tuck_timing: [f32; 2],
    /// These animate the controls of the same names in `Stance` and `ArmControls`.
    bend: AngleKeys,
    nod: AngleKeys,
    swing: AngleKeys,
    elbow: AngleKeys,
}

pub fn jump(poser: &Poser) -> Arc<Clip> {
    let leap = Leap {
        take_off: 20.0,
        landing: 33.0,
        distance: 1.5,
        centers: [vec3(0.0, 0.72, 0.11), vec3(0.0, 1.085, 0.38), vec3(0.0, 0.93, -0.2), vec3(0.0, 0.68, 0.05)],
        lean: [&[(2.0, 0.0), (13.0, 42.0), (20.0, 17.0)], &[(33.0, 14.0), (39.0, 36.0), (54.0, 0.0)]],
        somersault: 0.0,
        tuck: vec3(0.0, -0.53, 0.13),
        tuck_timing: [0.52, 0.6],
        bend: &[(2.0, 0.0), (13.0, 22.0), (21.0, -6.0), (30.0, 20.0), (34.0, 16.0), (40.0, 24.0), (55.0, 0.0)],
        nod: &[(2.0, 0.0), (13.0, -34.0), (21.0, -10.0), (32.0, -6.0), (40.0, -24.0), (56.0, 0.0)],
        swing: &[(0.0, 0.0), (4.0, 14.0), (12.0, -52.0), (21.5, 140.0), (33.0, 35.0), (40.0, 72.0), (55.0, 0.0)],
        elbow: &[(0.0, 12.0), (5.0, 24.0), (12.0, 8.0), (20.0, 38.0), (30.0, 22.0), (41.0, 42.0), (56.0, 12.0)],
    };
    poser.clip("jump", &leap.stances(poser))
}

pub fn backflip(poser: &Poser) -> Arc<Clip> {
    let leap = Leap {
        take_off: 19.0,
        landing: 36.0,
        distance: -0.42,
        centers: [vec3(0.0, 0.72, 0.04), vec3(0.0, 1.175, 0.02), vec3(0.0, 0.88, 0.12), vec3(0.0, 0.66, 0.05)],
        lean: [
            &[(2.0, 0.0), (13.0, 36.0), (19.0, -12.0), (23.0, -70.0)],
            &[(31.0, 110.0), (36.0, 50.0), (42.0, 32.0), (55.0, 0.0)],
        ],
        somersault: -360.0,
        tuck: vec3(0.0, -0.24, 0.26),
        tuck_timing: [0.38, 0.62],
        bend: &[
            (2.0, 0.0),
            (12.0, 18.0),
            (19.5, -20.0),
            (26.0, 42.0),
            (30.0, 44.0),
            (37.0, 24.0),
            (42.0, 20.0),
            (56.0, 0.0),
        ],
        nod: &[(2.0, 0.0), (12.0, -30.0), (20.0, -14.0), (27.0, 16.0), (36.0, -24.0), (44.0, -20.0), (56.0, 0.0)],
        swing: &[
            (0.0, 0.0),
            (4.0, 16.0),
            (11.5, -55.0),
            (19.0, 158.0),
            (26.0, 48.0),
            (31.0, 44.0),
            (41.0, 78.0),
            (56.0, 0.0),
        ],
        elbow: &[
            (0.0, 12.0),
            (5.0, 24.0),
            (12.0, 8.0),
            (20.0, 20.0),
            (26.0, 58.0),
            (31.0, 55.0),
            (38.0, 26.0),
            (56.0, 12.0),
        ],
    };
    poser.clip("backflip", &leap.stances(poser))
}

impl Leap {
    fn center(&self, frame: f32) -> Vec3 {
        let gravity = Vec3::NEG_Y * GRAVITY / (FPS * FPS);
        let moved = Vec3::Z * self.distance;
        let launch = self.centers[1];
        let touchdown = self.centers[2] + moved;
        let airtime = self.landing - self.take_off;
        let velocity = (touchdown - launch) / airtime - gravity * airtime / 2.0;
        // Each key is a frame, a position and a velocity. The cubic between take-off and landing is exactly the
        // parabola.
        let keys = [
            (2.0, STANDING, Vec3::ZERO),
            (self.take_off - 6.0, self.centers[0], velocity.with_y(0.0) * 0.3),
            (self.take_off, launch, velocity),
            (self.landing, touchdown, velocity + gravity * airtime),
            (self.landing + 4.5, self.centers[3] + moved, velocity.with_y(0.0) * 0.1),
            (FRAMES as f32 - 1.0, STANDING + moved, Vec3::ZERO),
        ];
        let next = keys.partition_point(|key| key.0 < frame).clamp(1, keys.len() - 1);
        let (start, from, from_velocity) = keys[next - 1];
        let (end, to, to_velocity) = keys[next];
        let span = end - start;
        let t = ((frame - start) / span).clamp(0.0, 1.0);
        from.lerp(to, hermite_ease(t)) + hermite_tangents([from_velocity, to_velocity], t) * t * (1.0 - t) * span
    }

    fn upper_body(&self, frame: f32) -> Stance {
        let swing = curve(self.swing, frame);
        // The arms move out from 9 to 18 degrees as they swing, to clear the legs.
        let arm =
            ArmControls { swing, out: 9.0 + 9.0 * (swing.abs() / 50.0).min(1.0), elbow: curve(self.elbow, frame) };
        Stance { bend: curve(self.bend, frame), nod: curve(self.nod, frame), arms: [arm; 2], ..Stance::default() }
    }

    fn grounded(&self, poser: &Poser, frame: f32) -> Stance {
        let has_landed = frame >= self.landing;
        // The heels rise before take-off. The body lands on its toes, and then the heels come down.
        let heel_keys = if has_landed {
            [(self.landing - 2.0, 30.0), (self.landing + 2.0, 0.0)]
        } else {
            [(self.take_off - 4.5, 0.0), (self.take_off + 1.5, 58.0)]
        };
        let ankle_z = if has_landed { self.distance } else { 0.0 } + ANKLE.z;
        let feet = SIDES.map(|sign| FootControls::planted(FOOT_WIDTH * sign, ankle_z, curve(&heel_keys, frame)));
        poser.balanced(
            Stance { pitch: curve(self.lean[usize::from(has_landed)], frame), feet, ..self.upper_body(frame) },
            self.center(frame),
        )
    }

    /// Returns the pose in the air, with the pelvis upright at the origin. `ends` are the stances at take-off and
    /// landing.
    fn airborne(&self, frame: f32, ends: &[Stance; 2]) -> Stance {
        let share = (frame - self.take_off) / (self.landing - self.take_off);
        let [drawn_up, let_down] = self.tuck_timing;
        let ease = |start: f32, middle: f32, end: f32| {
            curve(&[(0.0, start), (drawn_up, middle), (let_down, middle), (1.0, end)], share)
        };
        let [start, end] = ends.map(|stance| {
            let foot = stance.feet[0];
            FootControls {
                ankle: about_x(-stance.pitch) * (foot.ankle - stance.pelvis),
                pitch: foot.pitch - stance.pitch,
                ..foot
            }
        });
        let ankle = |x: f32| {
            vec3(x, ease(start.ankle.y, self.tuck.y, end.ankle.y), ease(start.ankle.z, self.tuck.z, end.ankle.z))
        };
        let foot = |sign: f32| FootControls {
            ankle: ankle(FOOT_WIDTH * sign),
            pitch: ease(start.pitch, 20.0, end.pitch),
            toes: ease(start.toes, 0.0, end.toes),
        };
        Stance { feet: SIDES.map(foot), ..self.upper_body(frame) }
    }

    fn stances(&self, poser: &Poser) -> Vec<Stance> {
        let frame_of = |key: usize| key as f32 / KEYS_PER_FRAME as f32;
        let [first, last] = [self.take_off, self.landing].map(|frame| frame as usize * KEYS_PER_FRAME);
        let ends = [self.take_off, self.landing].map(|frame| self.grounded(poser, frame));
        let shapes: Vec<Stance> = (first..=last).map(|key| self.airborne(frame_of(key), &ends)).collect();

        // Each step turns the body by (momentum - swept) / inertia. The momentum is solved for so that the body lands
        // at its keyed pitch.
        let spins: Vec<Spin> = shapes.windows(2).map(|pair| poser.spin(&pair[0], &pair[1])).collect();
        let total_turn = (ends[1].pitch + self.somersault - ends[0].pitch).to_radians();
        let momentum = (total_turn + spins.iter().map(|spin| spin.swept / spin.inertia).sum::<f32>())
            / spins.iter().map(|spin| spin.inertia.recip()).sum::<f32>();
        let mut pitch = ends[0].pitch;
        let flight = (first..).zip(&shapes).zip(spins).map(|((key, shape), Spin { inertia, swept })| {
            let pelvis = self.center(frame_of(key)) - about_x(pitch) * poser.center_of_mass(shape);
            let feet = shape.feet.map(|foot| FootControls {
                ankle: pelvis + about_x(pitch) * foot.ankle,
                pitch: foot.pitch + pitch,
                ..foot
            });
            let stance = Stance { pelvis, pitch, feet, ..*shape };
            pitch += ((momentum - swept) / inertia).to_degrees();
            stance
        });
        let grounded = |key| self.grounded(poser, frame_of(key));
        (0..first).map(grounded).chain(flight).chain((last..=FRAMES * KEYS_PER_FRAME).map(grounded)).collect()
    }
}
