//! Runs the physics analysis on an actor's motion, and warns of results that point to a wrong unit or frame rate.

use super::masses::MassCache;
use super::units;
use crate::base::diagnostic::{Result, WarningKind, Warnings, listed};
use crate::base::time::{FrameRange, FrameSet};
use crate::eval::motion::Motion;
use crate::physics::{Dynamics, TrackedBody};
use crate::scene::{Actor, Plan};

/// A clip that ends within this share of a frame from one ends on it.
const MIN_OVERSHOOT: f64 = 0.02;
/// A parabola needs this many poses.
const MIN_FLIGHT_POSES: usize = 3;
/// A flight shows its gravity reliably if it has this many poses, and rises by this share of the body's size.
const MIN_RELIABLE_POSES: usize = 6;
const MIN_RELIABLE_RISE: f32 = 0.08;
/// If a capture's gravity is off by more than this factor, its stated frame rate is wrong.
const MAX_GRAVITY_RATIO: f32 = 2.0;

/// Computes contacts, flights and momentum over the plan's frames. If `flights` are given, none are detected.
pub fn analyse(
    plan: &Plan,
    motion: &Motion,
    mass_cache: &MassCache,
    flights: Option<&[FrameRange]>,
) -> Result<Dynamics> {
    let masses = mass_cache.loaded(plan, motion)?;
    let place = |frame: i32| {
        let posed = motion.posed(frame.into());
        (posed.world_from_nodes(), posed.shown)
    };
    let body = TrackedBody {
        frames: &sampled_frames(plan, motion),
        ground: &plan.ground,
        rate: plan.rate,
        hull: &motion.hull,
        feet: feet(motion),
        size: motion.size(plan.frames.first),
        place: &place,
        loads: &|frame| masses.carried(frame),
    };
    let floor = plan.stage.floor_height.unwrap_or(0.0);
    let dynamics = Dynamics::new(&body, masses.own.clone(), floor, flights);
    if flights.is_some() || motion.actor.attachment.is_none() {
        return Ok(dynamics);
    }
    // A prop in a hand touches no ground, but it flies only once it is let go.
    let airborne = dynamics.flights.iter().flat_map(|flight| flight.frames.iter());
    let free = FrameSet::collect(airborne.filter(|&frame| motion.actor.carrier_on(frame).is_none()));
    let flights: Vec<FrameRange> = free.iter().flat_map(FrameSet::runs).collect();
    Ok(Dynamics::new(&body, masses.own.clone(), floor, Some(&flights)))
}

/// A clip may end between the last two frames. The last then shows a short step, which would read as a sudden stop.
fn sampled_frames(plan: &Plan, motion: &Motion) -> Vec<i32> {
    let mut frames = motion.unheld_frames(plan.frames);
    let playback = &motion.actor.playback;
    let clip_end = playback.span().map_or(f64::MAX, |[_, end]| end * plan.rate.fps());
    let overshoot = motion.unwarped(plan.frames.last.into()) - clip_end;
    let is_cut_short = (MIN_OVERSHOOT..1.0 - MIN_OVERSHOOT).contains(&overshoot) && !playback.loops_for_ever();
    if is_cut_short && frames.len() > 1 && frames.last() == Some(&plan.frames.last) {
        frames.pop();
    }
    frames
}

/// The hull groups of each foot. Another creature's whole body is one foot. A prop has none, so it may slide or roll.
fn feet(motion: &Motion) -> Vec<Vec<usize>> {
    let skeleton = &motion.actor.model.skeleton;
    let groups = &motion.hull.groups;
    let groups_under =
        |ankle: usize| (0..groups.len()).filter(|&group| skeleton.is_within(groups[group].node, ankle)).collect();
    match &motion.humanoid {
        Some(human) => human.legs.iter().map(|leg| groups_under(leg.chain[2])).collect(),
        None if skeleton.joints().next().is_some() || motion.actor.model.caches().next().is_some() => {
            vec![(0..groups.len()).collect()]
        }
        None => Vec::new(),
    }
}

pub fn warn_if_implausible(plan: &Plan, motion: &Motion, dynamics: &Dynamics, warnings: &mut Warnings) {
    warn_of_wrong_unit(&motion.actor, dynamics, warnings);
    warn_of_several_characters(&motion.actor, warnings);
    warn_of_short_flights(motion, dynamics, warnings);
    warn_of_wrong_rate(&motion.actor, dynamics, plan.physics.gravity, warnings);
}

fn warn_of_wrong_unit(actor: &Actor, dynamics: &Dynamics, warnings: &mut Warnings) {
    if actor.moves() {
        units::warn_if_doubtful(actor, dynamics.track.size, Some(dynamics.track.mass), warnings);
    }
}

/// A published shot may hold several characters, whose common centre of mass means little.
fn warn_of_several_characters(actor: &Actor, warnings: &mut Warnings) {
    let skeleton = &actor.model.skeleton;
    let roots = skeleton.joints().filter(|&joint| skeleton.parent_joint(joint).is_none());
    let mut paths: Vec<&str> = roots.filter_map(|root| actor.model.path(skeleton.nodes()[root].parent?)).collect();
    paths.dedup();
    if paths.len() > 1 {
        let message = format!("`{}` has {} skeletons, which are weighed as one body", actor.name, paths.len());
        let help = format!("give each character its own actor, with a `prim` above one of {}", listed(&paths));
        warnings.push(actor.place.warning(WarningKind::WeighedTogether, message).help(help));
    }
}

fn warn_of_short_flights(motion: &Motion, dynamics: &Dynamics, warnings: &mut Warnings) {
    let key = motion.actor.place.key("flights");
    for &range in motion.flights.as_deref().unwrap_or_default() {
        if dynamics.track.samples_within(range).len() < MIN_FLIGHT_POSES {
            let message = format!(
                "the flight {range} of `{}` is too short to fit: it has under {MIN_FLIGHT_POSES} poses in the shot",
                motion.actor.name
            );
            warnings.push(key.warning(WarningKind::ShortFlight, message).help(format!("change `{}`", key.name())));
        }
    }
}

fn warn_of_wrong_rate(actor: &Actor, dynamics: &Dynamics, gravity: f32, warnings: &mut Warnings) {
    let Some(stated) = actor.capture_rate else { return };
    let Some(implied) = gravity_of_highest_flight(dynamics) else { return };
    let ratio = implied / gravity;
    if ratio.max(ratio.recip()) > MAX_GRAVITY_RATIO {
        let Actor { place, name, .. } = actor;
        let message =
            format!("at its stated {stated} fps, the capture of `{name}` implies gravity of {implied:.0} m/s²");
        let right_fps = stated.fps() / f64::from(ratio).sqrt();
        let help = format!("about {right_fps:.0} fps would be right: set `{}`", place.key("fps").name());
        warnings.push(place.warning(WarningKind::ImplausibleRate, message).help(help));
    }
}

/// The highest flight is the one that noise affects least. Returns `None` if no flight is reliable.
fn gravity_of_highest_flight(dynamics: &Dynamics) -> Option<f32> {
    let flights = dynamics.flights.iter().filter(|flight| flight.samples.len() >= MIN_RELIABLE_POSES);
    // A flight of t seconds rises by g t² / 8.
    let rises = flights.map(|flight| (flight.gravity * flight.seconds.powi(2) / 8.0, flight.gravity));
    let reliable = rises.filter(|&(rise, _)| rise > MIN_RELIABLE_RISE * dynamics.track.size);
    reliable.max_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, gravity)| gravity)
}
