//! Finds what is physically wrong with a motion, and says it in an animator's words.

use super::balance::Balance;
use super::dynamics::Dynamics;
use super::flight::Flight;
use super::track::{PERSON_SIZE, runs};
use crate::base::diagnostic::Error;
use crate::base::time::FrameRange;
use glam::{Mat3A, Vec3};
use rayon::prelude::*;
use std::fmt;

/// A flight that falls with less than this share of gravity does not fall at all.
const MIN_GRAVITY_RATIO: f32 = 0.01;
/// Angular momentum is averaged over this many seconds to either side before it is judged, to even out noise.
const SPIN_WINDOW: f64 = 0.06;
/// A body has little inertia about its long axis, but the noise from its limbs is no smaller there. So the inertia
/// about any axis counts as at least this share of the inertia in a somersault.
const MIN_AXIS_INERTIA: f32 = 0.5;
/// A reversal must reach this share of the flight's strongest momentum in both directions. Less is only a wobble.
const MIN_REVERSAL_SHARE: f32 = 0.25;
/// A person falls forwards for about this long in each step, so only a longer lean is a fault.
const MAX_LEAN_SECONDS: f32 = 0.4;
/// A swinging foot skims the floor for less time than this.
const MIN_SLIDE_SECONDS: f32 = 0.2;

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
    /// `spin-reversal`: the body's spin changes direction in the air.
    SpinReversal,
    /// `spin-change`: the body gains or loses spin in the air.
    SpinChange,
    /// `off-balance`: the body's weight stays outside its feet.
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
        let (_, name) = Self::NAMES.iter().find(|(kind, _)| kind == self).ok_or(fmt::Error)?;
        f.write_str(name)
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    pub frames: FrameRange,
    pub message: String,
}

/// The keys of a scene's `[physics.thresholds]`, which docs/physics.md describes. Lengths are shares of the body's
/// size.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    pub floaty: f32,
    pub heavy: f32,
    pub off_arc: f32,
    pub spin_change: f32,
    pub least_spin: f32,
    pub off_balance: f32,
    pub foot_slide: f32,
    /// This one is in pixels at 1080p.
    pub strobe: f32,
}

impl Default for Thresholds {
    /// The defaults are wide enough for motion capture to pass, although its masses are only estimates.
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

/// The angular momentum on one frame of a flight.
#[derive(Clone, Copy)]
struct SpinSample {
    frame: i32,
    momentum: Vec3,
}

impl Dynamics {
    /// All findings, in order of time. `balance` gives the balance on a frame.
    pub fn findings(
        &self,
        gravity: f32,
        thresholds: &Thresholds,
        balance: &(dyn Fn(i32) -> Option<Balance> + Sync),
    ) -> Vec<Finding> {
        if self.is_in_place {
            return Vec::new();
        }
        let mut findings = Vec::new();
        for flight in self.flights.iter().filter(|flight| flight.can_be_judged()) {
            findings.extend(self.timing_finding(flight, gravity, thresholds));
            findings.extend(self.arc_finding(flight, thresholds));
            findings.extend(self.spin_finding(flight, thresholds));
        }
        findings.extend(self.balance_findings(thresholds, balance));
        findings.extend(self.slide_findings(thresholds));
        findings.sort_by_key(|finding| finding.frames.first);
        findings
    }

    fn timing_finding(&self, flight: &Flight, gravity: f32, thresholds: &Thresholds) -> Option<Finding> {
        let ratio = flight.gravity / gravity;
        let (kind, verdict) = if ratio < thresholds.floaty {
            (FindingKind::Floaty, "floats")
        } else if ratio > thresholds.heavy {
            (FindingKind::Heavy, "drops too hard")
        } else {
            return None;
        };
        if ratio < MIN_GRAVITY_RATIO {
            let message = "The body floats: its path does not bend downwards at all.".into();
            return Some(Finding { kind, frames: flight.frames, message });
        }
        let frames = (flight.frames.count() - 1) as f32;
        let true_frames = frames * flight.true_seconds(&self.track, gravity).iter().sum::<f32>() / flight.seconds;
        let size = self.track.size;
        let message = format!(
            "The body {verdict}: it falls at {:.1} m/s², not {gravity}. Gravity would fly this height in \
             {true_frames:.0} frames, not {frames}. It is {size:.2} m but moves like {:.2} m.",
            flight.gravity,
            size / ratio,
        );
        Some(Finding { kind, frames: flight.frames, message })
    }

    fn arc_finding(&self, flight: &Flight, thresholds: &Thresholds) -> Option<Finding> {
        let message = format!(
            "The centre of mass strays {:.1} cm from the nearest parabola; nothing can steer it in the air.",
            100.0 * flight.shape_error
        );
        let is_off_arc = flight.shape_error > thresholds.off_arc * self.track.size;
        is_off_arc.then_some(Finding { kind: FindingKind::OffArc, frames: flight.frames, message })
    }

    fn spin_finding(&self, flight: &Flight, thresholds: &Thresholds) -> Option<Finding> {
        let track = &self.track;
        let inertia = track.samples[flight.samples.start].inertia;
        // A spin cannot be seen if it is too slow to rotate the body by `least_spin` degrees over the flight.
        let min_rate = thresholds.least_spin.to_radians() / flight.seconds;
        let spin_at = |at: usize| SpinSample {
            frame: track.samples[at].frame,
            momentum: track.angular_momentum(at, flight.samples.clone(), SPIN_WINDOW),
        };
        let spins: Vec<SpinSample> = flight.samples.clone().map(spin_at).collect();
        let by_strength = |a: &&SpinSample, b: &&SpinSample| a.momentum.length().total_cmp(&b.momentum.length());
        let strongest = spins.iter().max_by(by_strength)?;
        let weakest = spins.iter().min_by(by_strength)?;

        if let Some([first, second]) = find_reversal(&spins, strongest.momentum, inertia, min_rate) {
            let message = format!(
                "The body spins one way on frame {first} and the other way on frame {second}. Swing other limbs \
                 against it, or keep it turning."
            );
            return Some(Finding { kind: FindingKind::SpinReversal, frames: flight.frames, message });
        }
        let (departure, mean) = flight.spin(track, SPIN_WINDOW);
        let min_momentum = min_rate * somersault_inertia(inertia);
        let has_changed = departure > (thresholds.spin_change * mean.length()).max(2.0 * min_momentum);
        let message = format!(
            "Angular momentum runs between {:.1} kg m²/s on frame {} and {:.1} on frame {}, and strays {departure:.1} \
             from its mean; in the air it cannot change.",
            weakest.momentum.length(),
            weakest.frame,
            strongest.momentum.length(),
            strongest.frame,
        );
        has_changed.then_some(Finding { kind: FindingKind::SpinChange, frames: flight.frames, message })
    }

    fn balance_findings(
        &self,
        thresholds: &Thresholds,
        balance: &(dyn Fn(i32) -> Option<Balance> + Sync),
    ) -> Vec<Finding> {
        let track = &self.track;
        // Leaning into a start or a turn is correct as long as the zero-moment point stays within the feet.
        let overhang = |balance: Balance| {
            Some(balance.overhang(balance.projection).min(balance.overhang(balance.zero_moment_point?)))
        };
        let overhangs: Vec<f32> =
            track.samples.par_iter().map(|sample| balance(sample.frame).and_then(overhang).unwrap_or(0.0)).collect();
        let max_seconds = MAX_LEAN_SECONDS * (track.size / PERSON_SIZE).sqrt();
        let mut findings = Vec::new();
        for lean in runs(overhangs.len(), |at| overhangs[at] > thresholds.off_balance * track.size) {
            if track.duration(&lean) > max_seconds {
                let centimetres = 100.0 * overhangs[lean.clone()].iter().copied().fold(0.0, f32::max);
                let message = format!(
                    "The weight stays up to {centimetres:.0} cm outside what the body stands on, and its motion does not \
                     make up for it, so it would topple."
                );
                findings.push(Finding { kind: FindingKind::OffBalance, frames: track.frames_of(&lean), message });
            }
        }
        findings
    }

    fn slide_findings(&self, thresholds: &Thresholds) -> Vec<Finding> {
        let track = &self.track;
        let mut findings = Vec::new();
        for slide in self.contacts.slides(track) {
            if track.duration(&slide.samples) >= MIN_SLIDE_SECONDS
                && slide.distance > thresholds.foot_slide * track.size
            {
                let subject = match track.feet.len() {
                    2 => ["The left foot", "The right foot"][slide.foot],
                    _ => "What the body stands on",
                };
                let message = format!("{subject} slides {:.0} cm over the ground.", 100.0 * slide.distance);
                findings.push(Finding {
                    kind: FindingKind::FootSlide,
                    frames: track.frames_of(&slide.samples),
                    message,
                });
            }
        }
        findings
    }
}

/// Half the tensor's trace. For a long body, that is its inertia about an axis across it.
fn somersault_inertia(inertia: Mat3A) -> f32 {
    inertia.diagonal().element_sum() / 2.0
}

/// Two frames, in order, on which the body clearly spins in opposite directions about one axis. `strongest` is the
/// largest momentum among `spins`, and `min_rate` is the slowest visible spin in radians a second.
fn find_reversal(spins: &[SpinSample], strongest: Vec3, inertia: Mat3A, min_rate: f32) -> Option<[i32; 2]> {
    let changes = spins.iter().map(|spin| strongest - spin.momentum);
    let largest_change = changes.max_by(|a, b| a.length().total_cmp(&b.length()))?;
    // The spin may reverse about its main axis, about an axis across a steady somersault, or about the vertical.
    for axis in [strongest, largest_change, Vec3::Y].map(Vec3::normalize_or_zero) {
        let by_component = |a: &&SpinSample, b: &&SpinSample| a.momentum.dot(axis).total_cmp(&b.momentum.dot(axis));
        let forward = spins.iter().max_by(by_component)?;
        let backward = spins.iter().min_by(by_component)?;
        let axis_inertia = axis.dot(inertia * axis).max(MIN_AXIS_INERTIA * somersault_inertia(inertia));
        let min_momentum = (min_rate * axis_inertia).max(MIN_REVERSAL_SHARE * strongest.length());
        if forward.momentum.dot(axis).min(-backward.momentum.dot(axis)) > min_momentum {
            return Some([forward.frame.min(backward.frame), forward.frame.max(backward.frame)]);
        }
    }
    None
}
