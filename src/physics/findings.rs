//! Finds what is wrong with the forces on a body, and says it in an animator's words.

use super::balance::Balance;
use super::contact::NEAR_GROUND;
use super::dynamics::Dynamics;
use super::finding::{Finding, FindingKind, Thresholds};
use super::flight::Flight;
use super::track::{PERSON_SIZE, runs};
use crate::base::math::median;
use glam::{Mat3A, Vec3};
use rayon::prelude::*;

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
/// A body that seems to stand in the air for less time than this may be at the top of a jump.
const MIN_HOVER_SECONDS: f32 = 0.2;

/// The angular momentum on one frame of a flight.
#[derive(Clone, Copy)]
struct SpinSample {
    frame: i32,
    momentum: Vec3,
}

impl Dynamics {
    /// `balance` gives the balance on a frame.
    pub fn findings(
        &self,
        is_ground_given: bool,
        gravity: f32,
        thresholds: &Thresholds,
        balance: &(dyn Fn(i32) -> Option<Balance> + Sync),
    ) -> Vec<Finding> {
        let hovering = self.hovering_findings(is_ground_given, thresholds);
        let mut findings = Vec::new();
        for flight in self.judged_flights() {
            findings.extend(self.timing_finding(flight, gravity, thresholds));
            findings.extend(self.arc_finding(flight, thresholds));
            findings.extend(self.spin_finding(flight, thresholds));
        }
        // A body that hovers has no ground to topple or to slide on.
        let is_grounded =
            |finding: &Finding| hovering.iter().all(|hover| !hover.frames.contains(finding.frames.middle()));
        findings.extend(self.balance_findings(thresholds, balance).into_iter().filter(is_grounded));
        findings.extend(self.slide_findings(thresholds).into_iter().filter(is_grounded));
        findings.extend(hovering);
        findings
    }

    fn timing_finding(&self, flight: &Flight, gravity: f32, thresholds: &Thresholds) -> Option<Finding> {
        let ratio = flight.gravity / gravity;
        let (kind, verdict, limit) = if ratio < thresholds.floaty {
            (FindingKind::Floaty, "floats", thresholds.floaty)
        } else if ratio > thresholds.heavy {
            (FindingKind::Heavy, "drops too hard", thresholds.heavy)
        } else {
            return None;
        };
        if ratio < MIN_GRAVITY_RATIO {
            let message = "The body floats: its path does not bend downwards at all.".into();
            return Some(Finding::new(kind, flight.frames, [flight.gravity, limit * gravity], message));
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
        Some(Finding::new(kind, flight.frames, [flight.gravity, limit * gravity], message))
    }

    fn arc_finding(&self, flight: &Flight, thresholds: &Thresholds) -> Option<Finding> {
        let message = format!(
            "The centre of mass strays {:.1} cm from the nearest parabola; nothing can steer it in the air.",
            100.0 * flight.shape_error
        );
        let limit = thresholds.off_arc * self.track.size;
        (flight.shape_error > limit)
            .then(|| Finding::new(FindingKind::OffArc, flight.frames, [flight.shape_error, limit], message))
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

        let min_momentum = min_rate * somersault_inertia(inertia);
        if let Some([first, second]) = find_reversal(&spins, strongest.momentum, inertia, min_rate) {
            let message = format!(
                "The body spins one way on frame {first} and the other way on frame {second}. Swing other limbs \
                 against it, or keep it turning."
            );
            let figures = [strongest.momentum.length(), MIN_AXIS_INERTIA * min_momentum];
            return Some(Finding::new(FindingKind::SpinReversal, flight.frames, figures, message));
        }
        let (departure, mean) = flight.spin(track, SPIN_WINDOW);
        let limit = (thresholds.spin_change * mean.length()).max(2.0 * min_momentum);
        let message = format!(
            "Angular momentum runs between {:.1} kg m²/s on frame {} and {:.1} on frame {}, and strays {departure:.1} \
             from its mean; in the air it cannot change.",
            weakest.momentum.length(),
            weakest.frame,
            strongest.momentum.length(),
            strongest.frame,
        );
        (departure > limit).then(|| Finding::new(FindingKind::SpinChange, flight.frames, [departure, limit], message))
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
            if track.duration(&lean) > max_seconds && !self.is_in_place_during(&lean) {
                let farthest = overhangs[lean.clone()].iter().copied().fold(0.0, f32::max);
                let centimetres = 100.0 * farthest;
                let message = format!(
                    "The weight stays up to {centimetres:.0} cm outside what the body stands on, and its motion does not \
                     make up for it, so it would topple."
                );
                findings.push(Finding::new(
                    FindingKind::OffBalance,
                    track.frames_of(&lean),
                    [farthest, thresholds.off_balance * track.size],
                    message,
                ));
            }
        }
        findings
    }

    fn slide_findings(&self, thresholds: &Thresholds) -> Vec<Finding> {
        let track = &self.track;
        let mut findings = Vec::new();
        let limit = thresholds.foot_slide * track.size;
        for slide in self.slides.iter().filter(|slide| !self.is_in_place_during(&slide.samples)) {
            if track.duration(&slide.samples) >= MIN_SLIDE_SECONDS && slide.distance > limit {
                let subject = match track.feet.len() {
                    2 => ["The left foot", "The right foot"][slide.foot],
                    _ => "What the body stands on",
                };
                let message = format!("{subject} slides {:.0} cm over the ground.", 100.0 * slide.distance);
                let frames = track.frames_of(&slide.samples);
                findings.push(
                    Finding::new(FindingKind::FootSlide, frames, [slide.distance, limit], message)
                        .in_group(slide.group),
                );
            }
        }
        findings
    }

    /// Without a given ground, a body may stand on something that is not modelled. It then hovers only if nothing of it
    /// ever comes to rest up there.
    fn hovering_findings(&self, is_ground_given: bool, thresholds: &Thresholds) -> Vec<Finding> {
        let track = &self.track;
        let lowest = |at: usize| track.samples[at].lowest;
        let count = track.samples.len();
        let deepest = (0..count).map(lowest).fold(f32::MAX, f32::min);
        let ground = if is_ground_given { self.floor } else { deepest };
        let limit =
            if is_ground_given { thresholds.hovering } else { thresholds.hovering.max(NEAR_GROUND) } * track.size;
        let mut findings = Vec::new();
        for above in runs(count, |at| lowest(at) - ground > limit) {
            let held: Vec<usize> = above.clone().filter(|&at| self.contacts.is_supported(at)).collect();
            let seconds: f32 = held.iter().map(|&at| track.duration(&(at..at + 1))).sum();
            let may_stand = !is_ground_given && above.clone().any(|at| !self.contacts.planted(at).is_empty());
            if seconds < MIN_HOVER_SECONDS * (track.size / PERSON_SIZE).sqrt() || may_stand {
                continue;
            }
            let Some(height) = median(held.iter().map(|&at| lowest(at) - ground)) else { continue };
            let message = format!("The body stays {:.0} cm above the ground, and nothing holds it up.", 100.0 * height);
            let frames = track.frames_of(&(held[0]..held[held.len() - 1] + 1));
            findings.push(Finding::new(FindingKind::Hovering, frames, [height, limit], message));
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
