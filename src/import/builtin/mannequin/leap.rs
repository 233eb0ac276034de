//! The jump and the backflip. The centre of mass leads: it dips, is thrown along a true parabola, and is
//! caught. In the air the body turns at whatever rate keeps its angular momentum. Times are in frames.

use super::rig::SIDES;
use super::stance::{Arm, Foot, GRAVITY, Rig, Stance, about_x, curve};
use crate::base::math::hermite;
use crate::import::builtin::KEYS_PER_FRAME;
use crate::model::Clip;
use glam::{Vec3, vec3};
use std::sync::Arc;

const FRAMES: usize = 56;
const STANDING: Vec3 = vec3(0.0, 0.985, 0.025);
const FOOT_WIDTH: f32 = 0.11;

type Keys = &'static [(f32, f32)];

struct Leap {
    take_off: f32,
    landing: f32,
    /// How far the feet move along Z.
    distance: f32,
    /// The centre of mass at the bottom of the crouch, at take-off, at landing and at the bottom of the
    /// catch, relative to the feet of that moment.
    centers: [Vec3; 4],
    /// The pelvis's pitch before take-off and after landing, and whole turns between them.
    lean: [Keys; 2],
    somersault: f32,
    /// The ankles at mid-flight, relative to the pelvis, with the shares of the flight over which they are there.
    tuck: (Vec3, [f32; 2]),
    bend: Keys,
    nod: Keys,
    swing: Keys,
    elbow: Keys,
}

pub fn jump(rig: &Rig) -> Arc<Clip> {
    let leap = Leap {
        take_off: 20.0,
        landing: 33.0,
        distance: 1.5,
        centers: [vec3(0.0, 0.72, 0.11), vec3(0.0, 1.085, 0.38), vec3(0.0, 0.93, -0.2), vec3(0.0, 0.68, 0.05)],
        lean: [&[(2.0, 0.0), (13.0, 42.0), (20.0, 17.0)], &[(33.0, 14.0), (39.0, 36.0), (54.0, 0.0)]],
        somersault: 0.0,
        tuck: (vec3(0.0, -0.53, 0.13), [0.52, 0.6]),
        bend: &[(2.0, 0.0), (13.0, 22.0), (21.0, -6.0), (30.0, 20.0), (34.0, 16.0), (40.0, 24.0), (55.0, 0.0)],
        nod: &[(2.0, 0.0), (13.0, -34.0), (21.0, -10.0), (32.0, -6.0), (40.0, -24.0), (56.0, 0.0)],
        swing: &[(0.0, 0.0), (4.0, 14.0), (12.0, -52.0), (21.5, 140.0), (33.0, 35.0), (40.0, 72.0), (55.0, 0.0)],
        elbow: &[(0.0, 12.0), (5.0, 24.0), (12.0, 8.0), (20.0, 38.0), (30.0, 22.0), (41.0, 42.0), (56.0, 12.0)],
    };
    rig.clip("jump", &leap.stances(rig))
}

pub fn backflip(rig: &Rig) -> Arc<Clip> {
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
        tuck: (vec3(0.0, -0.24, 0.26), [0.38, 0.62]),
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
    rig.clip("backflip", &leap.stances(rig))
}

impl Leap {
    fn center(&self, frame: f32) -> Vec3 {
        let gravity = Vec3::NEG_Y * GRAVITY / (24.0 * 24.0);
        let moved = Vec3::Z * self.distance;
        let (launch, touch, airtime) = (self.centers[1], self.centers[2] + moved, self.landing - self.take_off);
        let velocity = (touch - launch) / airtime - gravity * airtime / 2.0;
        let keys = [
            (2.0, STANDING, Vec3::ZERO),
            (self.take_off - 6.0, self.centers[0], velocity.with_y(0.0) * 0.3),
            (self.take_off, launch, velocity),
            (self.landing, touch, velocity + gravity * airtime),
            (self.landing + 4.5, self.centers[3] + moved, velocity.with_y(0.0) * 0.1),
            (FRAMES as f32 - 1.0, STANDING + moved, Vec3::ZERO),
        ];
        let next = keys.partition_point(|key| key.0 < frame).clamp(1, keys.len() - 1);
        let (from, to) = (keys[next - 1], keys[next]);
        let span = to.0 - from.0;
        hermite([from.1, to.1], [from.2 * span, to.2 * span], ((frame - from.0) / span).clamp(0.0, 1.0))
    }

    fn upper_body(&self, frame: f32) -> Stance {
        let swing = curve(self.swing, frame);
        let arm = Arm { swing, out: 9.0 + 9.0 * (swing.abs() / 50.0).min(1.0), elbow: curve(self.elbow, frame) };
        Stance { bend: curve(self.bend, frame), nod: curve(self.nod, frame), arms: [arm; 2], ..Stance::default() }
    }

    fn grounded(&self, rig: &Rig, frame: f32) -> Stance {
        let has_landed = frame >= self.landing;
        let heel = match has_landed {
            true => curve(&[(self.landing - 2.0, 30.0), (self.landing + 2.0, 0.0)], frame),
            false => curve(&[(self.take_off - 4.5, 0.0), (self.take_off + 1.5, 58.0)], frame),
        };
        let feet = SIDES
            .map(|sign| Foot::planted(FOOT_WIDTH * sign, if has_landed { self.distance } else { 0.0 } - 0.02, heel));
        rig.balanced(
            Stance { pitch: curve(self.lean[usize::from(has_landed)], frame), feet, ..self.upper_body(frame) },
            self.center(frame),
        )
    }

    /// The shape in the air, with the pelvis upright at the origin.
    fn airborne(&self, frame: f32, ends: &[Stance; 2]) -> Stance {
        let share = (frame - self.take_off) / (self.landing - self.take_off);
        let (tucked, [drawn_up, let_down]) = self.tuck;
        let ease = |start: f32, middle: f32, end: f32| {
            curve(&[(0.0, start), (drawn_up, middle), (let_down, middle), (1.0, end)], share)
        };
        let [start, end] = ends.map(|stance| {
            let foot = stance.feet[0];
            Foot {
                ankle: about_x(-stance.pitch) * (foot.ankle - stance.pelvis),
                pitch: foot.pitch - stance.pitch,
                ..foot
            }
        });
        let ankle =
            |x: f32| vec3(x, ease(start.ankle.y, tucked.y, end.ankle.y), ease(start.ankle.z, tucked.z, end.ankle.z));
        let foot = |sign: f32| Foot {
            ankle: ankle(FOOT_WIDTH * sign),
            pitch: ease(start.pitch, 20.0, end.pitch),
            toes: ease(start.toes, 0.0, end.toes),
        };
        Stance { feet: SIDES.map(foot), ..self.upper_body(frame) }
    }

    fn stances(&self, rig: &Rig) -> Vec<Stance> {
        let frame_of = |key: usize| key as f32 / KEYS_PER_FRAME as f32;
        let [first, last] = [self.take_off, self.landing].map(|frame| frame as usize * KEYS_PER_FRAME);
        let ends = [self.take_off, self.landing].map(|frame| self.grounded(rig, frame));
        let shapes: Vec<Stance> = (first..=last).map(|key| self.airborne(frame_of(key), &ends)).collect();

        // Each step turns by (L - the limbs' own share) / inertia; L is whatever lands the body as keyed.
        let spins: Vec<(f32, f32)> = shapes.windows(2).map(|pair| rig.spin(&pair[0], &pair[1])).collect();
        let total_turn = (ends[1].pitch + self.somersault - ends[0].pitch).to_radians();
        let momentum = (total_turn + spins.iter().map(|(inertia, swept)| swept / inertia).sum::<f32>())
            / spins.iter().map(|(inertia, _)| inertia.recip()).sum::<f32>();
        let mut pitch = ends[0].pitch;
        let flight = (first..).zip(&shapes).zip(spins).map(|((key, shape), (inertia, swept))| {
            let pelvis = self.center(frame_of(key)) - about_x(pitch) * rig.center_of_mass(shape);
            let feet = shape.feet.map(|foot| Foot {
                ankle: pelvis + about_x(pitch) * foot.ankle,
                pitch: foot.pitch + pitch,
                ..foot
            });
            let stance = Stance { pelvis, pitch, feet, ..*shape };
            pitch += ((momentum - swept) / inertia).to_degrees();
            stance
        });
        let grounded = |key| self.grounded(rig, frame_of(key));
        (0..first).map(grounded).chain(flight).chain((last..=FRAMES * KEYS_PER_FRAME).map(grounded)).collect()
    }
}
