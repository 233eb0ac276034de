//! Finds the feet that slide while they bear weight, and the stretches in which they do so on purpose, as on a treadmill.
//!
//! Friction holds only what is pressed against the ground. A foot that skims or drags while another part stands is
//! therefore no slide, unless the body leans on it. A foot is judged by its spot that moves least, so it may roll and pivot.
//!
//! In the constants, lengths are in body sizes, speeds are in body sizes a second, and times are in seconds.

use super::contact::Contacts;
use super::flight::Flight;
use super::track::{BodyTrack, LOW_PART_HEIGHT, runs};
use glam::{Vec2, Vec3Swizzles};
use std::ops::Range;

/// A part within this height of the body's lowest point is on the ground.
const DOWN_HEIGHT: f32 = 0.012;
/// A slower creep is noise.
const MIN_SLIDE_SPEED: f32 = 0.06;
/// A part that rises or falls faster than this is landing or lifting off.
const MAX_VERTICAL_SPEED: f32 = 0.15;
/// A part stands in for a sliding foot if it moves at under this share of its speed.
const STANDING_SPEED_SHARE: f32 = 0.5;
/// Beside a part that stands, a foot still bears weight if the centre of mass is this share of the way towards it.
const MIN_WEIGHT_SHARE: f32 = 0.45;
/// A foot that passes the standing one faster than this is swinging.
const MAX_SHARED_SLIDE_SPEED: f32 = 0.35;

/// On a treadmill, a foot slides this many times as far as the body travels.
const TREADMILL_SLIDE_RATIO: f32 = 3.0;
/// Each of its steps slides at least this far, and all together this far, or half of that if the feet take turns.
const MIN_TREADMILL_STEP: f32 = 0.03;
const MIN_TREADMILL_SLIDE: f32 = 0.15;
/// One of its steps follows the last within this time. That is longer than a flight in a run.
const MAX_TREADMILL_GAP: f32 = 0.5;

/// What counts as sliding on the ground.
#[derive(Clone, Copy)]
struct Rules {
    /// A foot may rise or fall by this share of its slide.
    max_steepness: f32,
    /// A still part this far above the lowest point may stand on something, such as a step.
    max_planted_height: f32,
}

const SLIDE: Rules = Rules { max_steepness: 0.0, max_planted_height: LOW_PART_HEIGHT };
/// In a cartoon run, a foot only grazes the ground. In any cycle, a cape or low hips are still, and stand on nothing.
const TREADMILL_STEP: Rules = Rules { max_steepness: 0.5, max_planted_height: 0.0 };

/// A run of samples in which a foot bears weight and moves over the ground.
#[derive(Debug)]
pub struct FootSlide {
    pub foot: usize,
    /// The hull group that slides first.
    pub group: usize,
    pub samples: Range<usize>,
    /// How far the foot gets from where it started, in metres.
    pub distance: f32,
    /// The direction in which it slides.
    direction: Vec2,
    /// Whether no other part stands for most of the time.
    is_only_support: bool,
}

#[derive(Clone, Copy)]
struct Slip {
    group: usize,
    velocity: Vec2,
    is_only_support: bool,
}

pub fn find_slides(track: &BodyTrack, contacts: &Contacts, flights: &[Flight]) -> Vec<FootSlide> {
    slides_by(SLIDE, track, contacts, flights)
}

fn slides_by(rules: Rules, track: &BodyTrack, contacts: &Contacts, flights: &[Flight]) -> Vec<FootSlide> {
    let mut is_flying = vec![false; track.samples.len()];
    for flight in flights {
        is_flying[flight.samples.clone()].fill(true);
    }
    let mut slides = Vec::new();
    for (foot, groups) in track.feet.iter().enumerate() {
        let slip = |at: usize| if is_flying[at] { None } else { slip_of(track, contacts, groups, at, rules) };
        let slips: Vec<Option<Slip>> = (0..track.samples.len()).map(slip).collect();
        for samples in runs(slips.len(), |at| slips[at].is_some()) {
            let own: Vec<Slip> = slips[samples.clone()].iter().flatten().copied().collect();
            let mut moved = Vec2::ZERO;
            let mut distance = 0.0_f32;
            for (at, slip) in samples.clone().zip(&own) {
                moved += slip.velocity * track.duration(&(at..at + 1));
                distance = distance.max(moved.length());
            }
            let is_only_support = 2 * own.iter().filter(|slip| slip.is_only_support).count() > own.len();
            slides.push(FootSlide {
                foot,
                group: own[0].group,
                samples,
                distance,
                direction: moved.normalize_or_zero(),
                is_only_support,
            });
        }
    }
    slides.sort_by_key(|slide| slide.samples.start);
    slides
}

/// Gives how a foot slips at a sample, if it bears weight and does.
fn slip_of(track: &BodyTrack, contacts: &Contacts, foot: &[usize], at: usize, rules: Rules) -> Option<Slip> {
    let sample = &track.samples[at];
    let size = track.size;
    let is_down = |&group: &usize| {
        let height = sample.soles[group].height - sample.lowest;
        height < DOWN_HEIGHT * size
            || (height < rules.max_planted_height * size && contacts.planted(at).contains(&group))
    };
    let slowest = |groups: &mut dyn Iterator<Item = usize>| {
        let moving = groups.filter(is_down).map(|group| (group, track.slip_velocity(at, group)));
        moving.min_by(|a, b| a.1.length().total_cmp(&b.1.length()))
    };
    let (group, velocity) = slowest(&mut foot.iter().copied())?;
    let speed = velocity.length();
    if speed < MIN_SLIDE_SPEED * size
        || track.climb_speed(at, group).abs() > (MAX_VERTICAL_SPEED * size).max(rules.max_steepness * speed)
    {
        return None;
    }
    let others = slowest(&mut (0..sample.soles.len()).filter(|other| !foot.contains(other)));
    let Some((standing, _)) = others.filter(|(_, other)| other.length() < STANDING_SPEED_SHARE * speed) else {
        return Some(Slip { group, velocity, is_only_support: true });
    };
    let [from, to] = [standing, group].map(|group| sample.soles[group].middle.xz());
    let weight_share = (sample.center.xz() - from).dot(to - from) / from.distance_squared(to);
    let is_leant_on = weight_share >= MIN_WEIGHT_SHARE && speed < MAX_SHARED_SLIDE_SPEED * size;
    is_leant_on.then_some(Slip { group, velocity, is_only_support: false })
}

/// Gives the runs of samples in which step after step slides away under a body that stays in place.
pub fn treadmill_stretches(track: &BodyTrack, contacts: &Contacts, flights: &[Flight]) -> Vec<Range<usize>> {
    let slides = slides_by(TREADMILL_STEP, track, contacts, flights);
    let is_step = |slide: &&FootSlide| {
        // The travel is summed as the slide is, so that a step of one sample has some. A sway to the side is no travel.
        let moved = |at: usize| track.velocity(at).xz() * track.duration(&(at..at + 1));
        let travel = slide.samples.clone().map(moved).sum::<Vec2>().dot(slide.direction).abs();
        let min_distance = (MIN_TREADMILL_STEP * track.size).max(TREADMILL_SLIDE_RATIO * travel);
        slide.is_only_support && slide.distance > min_distance
    };
    let steps: Vec<&FootSlide> = slides.iter().filter(is_step).collect();
    let is_near = |from: usize, to: usize| track.seconds_between(from, to) <= MAX_TREADMILL_GAP;
    let last = track.samples.len() - 1;
    let mut stretches = Vec::new();
    for steps in steps.chunk_by(|before, next| is_near(before.samples.end - 1, next.samples.start)) {
        let takes_turns = steps.iter().any(|step| step.foot != steps[0].foot);
        let min_slide = if takes_turns { MIN_TREADMILL_SLIDE / 2.0 } else { MIN_TREADMILL_SLIDE };
        if steps.iter().map(|step| step.distance).sum::<f32>() < min_slide * track.size {
            continue;
        }
        let start = steps[0].samples.start;
        let end = steps.iter().map(|step| step.samples.end).max().unwrap_or(start);
        // A shot may cut into a cycle, or out of it, between two steps.
        stretches.push(if is_near(0, start) { 0 } else { start }..if is_near(end - 1, last) { last + 1 } else { end });
    }
    stretches
}
