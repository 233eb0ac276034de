//! What is physically wrong with a motion, in an animator's words.

use super::contact::runs;
use super::{Balance, Dynamics, Flight};
use crate::base::diagnostic::Error;
use crate::base::time::FrameRange;
use rayon::prelude::*;
use std::fmt;

/// A kind of fault that analysis reports. It parses from, and displays as, its name in reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FindingKind {
    /// `floaty`: a flight falls too slowly.
    Floaty,
    /// `heavy`: a flight falls too fast.
    Heavy,
    /// `off-arc`: a flight is not a parabola.
    OffArc,
    /// `spin-reversal`: the body's spin turns round in the air.
    SpinReversal,
    /// `spin-change`: it gains or loses spin in the air.
    SpinChange,
    /// `off-balance`: its weight stays outside its feet.
    OffBalance,
    /// `foot-slide`: a foot that bears weight slips.
    FootSlide,
    /// `strobe`: a held pose slips back on screen under a moving camera.
    Strobe,
    /// `unreached`: a handle misses its target.
    Unreached,
}

impl FindingKind {
    const NAMES: [(Self, &str); 9] = [
        (Self::Floaty, "floaty"),
        (Self::Heavy, "heavy"),
        (Self::OffArc, "off-arc"),
        (Self::SpinReversal, "spin-reversal"),
        (Self::SpinChange, "spin-change"),
        (Self::OffBalance, "off-balance"),
        (Self::FootSlide, "foot-slide"),
        (Self::Strobe, "strobe"),
        (Self::Unreached, "unreached"),
    ];
}

impl std::str::FromStr for FindingKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let plain = text.trim().to_lowercase().replace('_', "-");
        let found = Self::NAMES.iter().find(|(_, name)| *name == plain).map(|(kind, _)| *kind);
        found.ok_or_else(|| Error::unknown("finding", text, Self::NAMES.map(|(_, name)| name)))
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Self::NAMES.iter().filter(|(kind, _)| kind == self).try_for_each(|(_, name)| f.write_str(name))
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    pub frames: FrameRange,
    pub message: String,
}

/// `[physics.thresholds]` documents these. Lengths are shares of the body's size.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    pub floaty: f32,
    pub heavy: f32,
    pub off_arc: f32,
    pub spin_change: f32,
    pub least_spin: f32,
    pub off_balance: f32,
    pub foot_slide: f32,
    /// Pixels at 1080p.
    pub strobe: f32,
}

impl Default for Thresholds {
    /// Wide enough that captured people, with their soft flesh and estimated masses, pass.
    fn default() -> Self {
        Self {
            floaty: 0.75,
            heavy: 1.33,
            off_arc: 0.02,
            spin_change: 0.35,
            least_spin: 25.0,
            off_balance: 0.08,
            foot_slide: 0.05,
            strobe: 2.0,
        }
    }
}

/// Seconds to either side over which spin is averaged before it is judged.
const SPIN_REACH: f64 = 0.06;
/// A person falls forwards for about this long in each step, so only a longer lean is a fault.
const LONGEST_LEAN: f32 = 0.4;
/// A swinging foot skims the floor for less than this.
const SHORTEST_SLIDE: f32 = 0.2;

impl Dynamics {
    /// In order of time. `balance` gives a frame's balance.
    pub fn findings(
        &self,
        gravity: f32,
        limits: &Thresholds,
        balance: &(dyn Fn(i32) -> Option<Balance> + Sync),
    ) -> Vec<Finding> {
        if self.is_in_place {
            return Vec::new();
        }
        let mut findings = Vec::new();
        for flight in self.flights.iter().filter(|flight| flight.can_be_judged()) {
            let faults = [
                self.timing_fault(flight, gravity, limits),
                self.arc_fault(flight, limits),
                self.spin_fault(flight, limits),
            ];
            findings.extend(faults.into_iter().flatten().map(|(kind, message)| Finding {
                kind,
                frames: flight.frames,
                message,
            }));
        }
        findings.extend(self.balance_faults(limits, balance));
        findings.extend(self.slide_faults(limits));
        findings.sort_by_key(|finding| finding.frames.first);
        findings
    }

    fn timing_fault(&self, flight: &Flight, gravity: f32, limits: &Thresholds) -> Option<(FindingKind, String)> {
        let ratio = flight.gravity / gravity;
        let (kind, verdict) = match ratio {
            _ if ratio < limits.floaty => (FindingKind::Floaty, "floats"),
            _ if ratio > limits.heavy => (FindingKind::Heavy, "drops too hard"),
            _ => return None,
        };
        if ratio < 0.01 {
            return Some((kind, "The body floats: its path does not bend downwards at all.".into()));
        }
        let frames = (flight.frames.count() - 1) as f32;
        let right_frames = frames * flight.true_seconds(&self.track, gravity).iter().sum::<f32>() / flight.seconds;
        let size = self.track.size;
        let message = format!(
            "The body {verdict}: it falls at {:.1} m/s², not {gravity}. Gravity would fly this height in {right_frames:.0} frames, not {frames}. \
             It is {size:.2} m but moves like {:.2} m.",
            flight.gravity,
            size / ratio,
        );
        Some((kind, message))
    }

    fn arc_fault(&self, flight: &Flight, limits: &Thresholds) -> Option<(FindingKind, String)> {
        let message = format!(
            "The centre of mass strays {:.1} cm from the nearest parabola; nothing can steer it in the air.",
            100.0 * flight.shape_error
        );
        (flight.shape_error > limits.off_arc * self.track.size).then_some((FindingKind::OffArc, message))
    }

    fn spin_fault(&self, flight: &Flight, limits: &Thresholds) -> Option<(FindingKind, String)> {
        let track = &self.track;
        // The momentum that would turn the body by `least_spin` degrees over the flight; less cannot be seen.
        let inertia = track.samples[flight.samples.start].inertia;
        let (spread, least_rate) =
            (inertia.diagonal().element_sum() / 2.0, limits.least_spin.to_radians() / flight.seconds);
        let least = least_rate * spread;
        // A body turns easily about its long axis, but the noise in its limbs is no smaller there.
        let least_about = |axis: glam::Vec3| least_rate * axis.dot(inertia * axis).max(0.5 * spread);
        let spins: Vec<_> = flight
            .samples
            .clone()
            .map(|at| (track.samples[at].frame, track.angular_momentum(at, flight.samples.clone(), SPIN_REACH)))
            .collect();
        let by_strength = |a: &(i32, glam::Vec3), b: &(i32, glam::Vec3)| a.1.length().total_cmp(&b.1.length());
        let (strongest, weakest) =
            (spins.iter().copied().max_by(by_strength)?, spins.iter().copied().min_by(by_strength)?);
        // The axis that turns round may be the main one, lie across a steady somersault, or be the vertical.
        let farthest =
            spins.iter().map(|spin| strongest.1 - spin.1).max_by(|a, b| a.length().total_cmp(&b.length()))?;
        let reversal =
            [strongest.1, farthest, glam::Vec3::Y].map(glam::Vec3::normalize_or_zero).into_iter().find_map(|axis| {
                let along = |a: &&(i32, glam::Vec3), b: &&(i32, glam::Vec3)| a.1.dot(axis).total_cmp(&b.1.dot(axis));
                let (with, against) = (spins.iter().max_by(along)?, spins.iter().min_by(along)?);
                (with.1.dot(axis).min(-against.1.dot(axis)) > least_about(axis).max(0.25 * strongest.1.length()))
                    .then_some((with.0.min(against.0), with.0.max(against.0)))
            });
        if let Some((first, second)) = reversal {
            let message = format!(
                "The body spins one way on frame {first} and the other way on frame {second}. Swing other limbs against it, or keep it turning."
            );
            return Some((FindingKind::SpinReversal, message));
        }
        let (departure, mean) = flight.spin(track, SPIN_REACH);
        let message = format!(
            "Angular momentum runs between {:.1} kg m²/s on frame {} and {:.1} on frame {}, and strays {departure:.1} from its mean; in the air it cannot change.",
            weakest.1.length(),
            weakest.0,
            strongest.1.length(),
            strongest.0,
        );
        (departure > (limits.spin_change * mean.length()).max(2.0 * least))
            .then_some((FindingKind::SpinChange, message))
    }

    fn balance_faults(&self, limits: &Thresholds, balance: &(dyn Fn(i32) -> Option<Balance> + Sync)) -> Vec<Finding> {
        let track = &self.track;
        // Leaning into a start or a turn is right as long as the zero-moment point stays within the feet.
        let overhang = |balance: Balance| {
            Some(balance.overhang(balance.projection).min(balance.overhang(balance.zero_moment_point?)))
        };
        let overhangs: Vec<f32> =
            track.samples.par_iter().map(|sample| balance(sample.frame).and_then(overhang).unwrap_or(0.0)).collect();
        let leans = runs(overhangs.len(), |at| overhangs[at] > limits.off_balance * track.size);
        let fault = |run: std::ops::Range<usize>| {
            let most = 100.0 * overhangs[run.clone()].iter().copied().fold(0.0, f32::max);
            let message = format!(
                "The weight stays up to {most:.0} cm outside what the body stands on, and its motion does not make up for it, so it would topple."
            );
            Finding { kind: FindingKind::OffBalance, frames: track.frames_of(&run), message }
        };
        leans
            .into_iter()
            .filter(|run| track.duration(run) > LONGEST_LEAN * (track.size / 1.8).sqrt())
            .map(fault)
            .collect()
    }

    fn slide_faults(&self, limits: &Thresholds) -> Vec<Finding> {
        let track = &self.track;
        let slides = self.contacts.slides(track).into_iter();
        let faults = slides
            .filter(|(_, run, moved)| track.duration(run) >= SHORTEST_SLIDE && *moved > limits.foot_slide * track.size);
        let fault = |(foot, run, moved): (usize, _, f32)| {
            let which = if track.feet.len() == 2 {
                ["The left foot", "The right foot"][foot]
            } else {
                "What the body stands on"
            };
            Finding {
                kind: FindingKind::FootSlide,
                frames: track.frames_of(&run),
                message: format!("{which} slides {:.0} cm over the ground.", 100.0 * moved),
            }
        };
        faults.map(fault).collect()
    }
}
