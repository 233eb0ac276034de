//! The walk and the run, which travel along +Z and loop.
//!
//! Time is given as a phase, in cycles from the left foot's strike. The numbers in `walk` and `run` are the animation
//! itself, in metres and degrees.

use super::joints::SIDES;
use super::poser::Poser;
use super::stance::{ArmControls, FootControls, GRAVITY, Stance, curve};
use crate::import::builtin::timing::{FPS, KEYS_PER_FRAME};
use crate::model::Clip;
use glam::Vec3;
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

const CYCLES: usize = 2;
/// A key this much of a cycle before toe-off carries the ankle's speed from the stance into the swing.
const TOE_OFF_LEAD: f32 = 0.04;
/// The toes straighten over this much of a cycle after toe-off.
const TOE_RELAX: f32 = 0.14;

/// How the feet move through one cycle.
struct Footwork {
    /// The distance that one cycle travels.
    stride: f32,
    /// The share of the cycle for which a foot is on the ground.
    duty_factor: f32,
    /// How far ahead of the body the ankle lands.
    reach: f32,
    /// How far to the side of the body the ankle lands.
    width: f32,
    /// The foot's pitch by phase, over the whole cycle.
    pitch: &'static [(f32, f32)],
    /// Keys of the swinging ankle. Each has a phase, a distance ahead of the body, and a height.
    swing: &'static [(f32, f32, f32)],
}

impl Footwork {
    fn feet(&self, cycles: f32) -> [FootControls; 2] {
        [0, 1].map(|side| {
            let phase = (cycles + 0.5 * side as f32).fract();
            let strike = (cycles - phase) * self.stride;
            let planted = |phase: f32, ahead: f32| {
                FootControls::planted(self.width * SIDES[side], strike + self.reach + ahead, curve(self.pitch, phase))
            };
            if phase <= self.duty_factor {
                return planted(phase, 0.0);
            }
            let leaving = planted(self.duty_factor, 0.0);
            let landing = planted(1.0, self.stride);
            let stance =
                [self.duty_factor - TOE_OFF_LEAD, self.duty_factor].map(|phase| (phase, planted(phase, 0.0).ankle));
            let swing = self
                .swing
                .iter()
                .map(|&(phase, ahead, height)| (phase, Vec3::new(0.0, height, strike + phase * self.stride + ahead)));
            let keys: Vec<_> = stance.into_iter().chain(swing).chain([(1.0, landing.ankle)]).collect();
            let along = |axis: usize| {
                curve(&keys.iter().map(|(phase, ankle)| (*phase, ankle[axis])).collect::<Vec<_>>(), phase)
            };
            let toes = curve(&[(self.duty_factor, leaving.toes), (self.duty_factor + TOE_RELAX, 0.0)], phase);
            FootControls {
                ankle: Vec3::new(leaving.ankle.x, along(1), along(2)),
                pitch: curve(self.pitch, phase),
                toes,
            }
        })
    }
}

fn cycle(poser: &Poser, name: &str, frames_per_cycle: usize, stance: impl Fn(f32) -> Stance) -> Arc<Clip> {
    let stances: Vec<_> = (0..=CYCLES * frames_per_cycle * KEYS_PER_FRAME)
        .map(|key| stance(key as f32 / (frames_per_cycle * KEYS_PER_FRAME) as f32))
        .collect();
    poser.clip(name, &stances)
}

pub fn walk(poser: &Poser) -> Arc<Clip> {
    let footwork = Footwork {
        stride: 1.25,
        duty_factor: 0.61,
        reach: 0.26,
        width: 0.075,
        pitch: &[
            (0.0, -18.0),
            (0.11, 0.0),
            (0.3, 0.0),
            (0.5, 20.0),
            (0.61, 52.0),
            (0.66, 57.0),
            (0.81, 8.0),
            (1.0, -18.0),
        ],
        swing: &[(0.69, -0.28, 0.235), (0.8, -0.01, 0.155), (0.92, 0.25, 0.11)],
    };
    cycle(poser, "walk", 24, |cycles| {
        let wave = |lag: f32| (TAU * (cycles - lag)).cos();
        let bob = (2.0 * TAU * (cycles - 0.28)).cos();
        Stance {
            pelvis: Vec3::new(0.018 * wave(0.28), 0.947 + 0.012 * bob, cycles * footwork.stride),
            pitch: 3.0,
            yaw: -5.0 * wave(0.0),
            roll: 2.5 * wave(0.17),
            bend: 1.0 - 0.7 * bob,
            twist: 10.0 * wave(0.02),
            nod: -2.0 + 0.7 * bob,
            arms: SIDES.map(|sign| ArmControls {
                swing: -3.0 - 17.0 * sign * wave(0.02),
                out: 9.0,
                elbow: 22.0 - 12.0 * sign * wave(0.08),
            }),
            feet: footwork.feet(cycles),
        }
    })
}

pub fn run(poser: &Poser) -> Arc<Clip> {
    const FRAMES_PER_CYCLE: usize = 16;
    let footwork = Footwork {
        stride: 2.3,
        duty_factor: 0.29,
        reach: 0.19,
        width: 0.06,
        pitch: &[
            (0.0, -4.0),
            (0.04, 0.0),
            (0.11, 0.0),
            (0.29, 52.0),
            (0.5, 108.0),
            (0.7, 50.0),
            (0.88, 2.0),
            (1.0, -4.0),
        ],
        swing: &[(0.41, -0.52, 0.36), (0.55, -0.38, 0.5), (0.7, -0.04, 0.38), (0.86, 0.29, 0.2)],
    };
    let seconds_per_cycle = FRAMES_PER_CYCLE as f32 / FPS;
    let stance_time = footwork.duty_factor * seconds_per_cycle;
    let flight_time = (0.5 - footwork.duty_factor) * seconds_per_cycle;
    let launch_speed = GRAVITY * flight_time / 2.0;
    cycle(poser, "run", FRAMES_PER_CYCLE, |cycles| {
        let wave = |lag: f32| (TAU * (cycles - lag)).cos();
        // The leg is a spring on the ground, and between steps the body is in free fall.
        let since_strike = cycles % 0.5 * seconds_per_cycle;
        let airborne = since_strike - stance_time;
        let rise = if airborne < 0.0 {
            -launch_speed * stance_time / PI * (PI * since_strike / stance_time).sin()
        } else {
            airborne * (launch_speed - GRAVITY * airborne / 2.0)
        };
        let stance = Stance {
            pitch: 9.0,
            yaw: -7.0 * wave(-0.12),
            roll: 3.0 * wave(0.13),
            bend: 4.0 - 40.0 * rise,
            twist: 20.0 * wave(-0.12),
            nod: -9.0 + 40.0 * rise,
            arms: SIDES.map(|sign| ArmControls {
                swing: -8.0 - 38.0 * sign * wave(-0.12),
                out: 13.0,
                elbow: 88.0 - 16.0 * sign * wave(-0.08),
            }),
            feet: footwork.feet(cycles),
            ..Stance::default()
        };
        poser.balanced(stance, Vec3::new(0.0, 1.005 + rise, cycles * footwork.stride + 0.02))
    })
}
