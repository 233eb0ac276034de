//! When a body is held up, found from its motion alone, so that platforms and floors need no modelling.
//!
//! Three things show a support: a part that is planted; the body's underside staying level; and a bounce.
//! The top of a jump is still and level too, but it is reached from below and left downwards. Each
//! support then spreads over the neighbouring samples that stay at its height. What is left is flight.

use super::track::{BodyTrack, Sample};
use super::{EARTH_GRAVITY, Flight};

use std::ops::Range;

// Lengths are in body sizes, speeds in body sizes a second, and times in seconds.
/// Within this of a support, a part touches it.
pub const TOUCH: f32 = 0.012;
const STILL: f32 = 0.15;
/// A part this far above the body's lowest point is a support only if it stays put for `GRIP`, as a hand on a bar does.
const LOW: f32 = 0.25;
const PLANT: f32 = 0.07;
const GRIP: f32 = 0.45;
const GLIDE: f32 = 0.12;
/// No apex hangs for longer than this at a person's size.
const LONGEST_HANG: f32 = 0.75;
const SHORTEST_FLIGHT: f32 = 0.07;
/// A flight clears its lower end by this, which tells it from a shuffle or from noise.
const CLEARANCE: f32 = 0.024;
/// Feet this near the ground may be on it, in a capture whose feet wobble or on tiptoe in a turn. There the
/// centre of mass decides: it must not be pushed up, and it must fall with this share of Earth's gravity.
const DOUBTFUL: f32 = 0.075;
const SURELY_FALLING: f32 = 0.55;

#[derive(Debug)]
pub struct Contacts {
    /// For each sample, the height of what it stands on; `None` in the air.
    levels: Vec<Option<f32>>,
    /// For each sample, the hull groups that are planted.
    planted: Vec<Vec<usize>>,
}

/// The longest runs of samples for which something holds.
pub fn runs(count: usize, holds: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in (0..count).filter(|&at| holds(at)) {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

impl BodyTrack {
    /// A run lasts from half way to the sample before it until half way to the one after.
    pub(super) fn duration(&self, run: &Range<usize>) -> f32 {
        f32::midpoint(
            self.seconds_between(run.start, run.end - 1),
            self.seconds_between(run.start.saturating_sub(1), run.end.min(self.samples.len() - 1)),
        )
    }

    fn outlasts_any_hang(&self, run: &Range<usize>) -> bool {
        run.len() == self.samples.len() || self.duration(run) > LONGEST_HANG * (self.size / 1.8).sqrt().max(1.0)
    }

    /// Whether a height that is steady over `run` is reached from below and left downwards.
    fn is_apex(&self, run: &Range<usize>, height: impl Fn(usize) -> f32) -> bool {
        let (first, last) = (run.start, run.end - 1);
        let falls_away = |edge: usize, outside: usize| {
            if edge == outside {
                self.duration(run) < 0.2
            } else {
                height(outside) < height(edge) - 0.25 * TOUCH * self.size
            }
        };
        falls_away(first, self.around(first, 0.1)[0])
            && falls_away(last, self.around(last, 0.1)[1])
            && !self.outlasts_any_hang(run)
    }
}

impl Contacts {
    pub fn find(track: &BodyTrack, floor: f32) -> Self {
        let (samples, size) = (&track.samples, track.size);
        let (count, touch) = (samples.len(), TOUCH * size);
        let mut contacts = Self { levels: vec![None; count], planted: vec![Vec::new(); count] };
        let deepest = samples.iter().map(|sample| sample.lowest).fold(f32::MAX, f32::min);
        let is_ground = |height: f32| (height - floor).abs() < 2.0 * touch || height < deepest + 2.0 * touch;

        for group in 0..samples[0].soles.len() {
            let height = |at: usize| samples[at].soles[group].height;
            for run in
                runs(count, |at| height(at).is_finite() && track.sole_velocity(at, group).length() < STILL * size)
            {
                let middle = run.start.midpoint(run.end);
                let is_low = height(middle) < samples[middle].lowest + LOW * size;
                // A foot can pause in mid-air as the leg is drawn up, but then the body is not slowing its fall.
                let bears_weight = is_ground(height(middle))
                    || track.duration(&run) >= GRIP
                    || run.clone().any(|at| track.acceleration(at).y > 0.0);
                if track.duration(&run) >= if is_low { PLANT } else { GRIP }
                    && bears_weight
                    && !track.is_apex(&run, height)
                {
                    run.clone().for_each(|at| contacts.planted[at].push(group));
                    contacts.spread(run, touch, height);
                }
            }
        }

        let lowest = |at: usize| samples[at].lowest;
        let is_level = |at: usize| {
            let [before, after] = track.around(at, 0.025);
            (lowest(after) - lowest(before)).abs() <= STILL * size * track.seconds_between(before, after)
        };
        for run in runs(count, is_level) {
            if track.outlasts_any_hang(&run) || track.duration(&run) >= GLIDE && is_ground(lowest(run.start)) {
                contacts.spread(run, touch, lowest);
            }
        }
        for at in 1..count.saturating_sub(1) {
            let [before, after] = track.around(at, 0.06);
            let is_dip = (before..=after).all(|other| lowest(other) >= lowest(at));
            let rebounds = samples[at].center.y < samples[before].center.y.min(samples[after].center.y) - 0.25 * touch;
            if is_dip && (is_ground(lowest(at)) || rebounds) {
                contacts.spread(at..at + 1, touch, lowest);
            }
        }
        for at in (0..count).filter(|&at| {
            (lowest(at) - floor).abs() < DOUBTFUL * size && track.acceleration(at).y > 0.2 * EARTH_GRAVITY
        }) {
            // Within reach of a take-off or landing, the push is only that one's, smeared.
            let [before, after] = track.around(at, 0.07);
            if (before..=after).all(|other| (lowest(other) - floor).abs() < DOUBTFUL * size) {
                contacts.levels[at].get_or_insert(lowest(at));
            }
        }
        // A shot may start or end on the floor, with no time to stand there.
        for at in [0, count - 1].into_iter().filter(|&at| (lowest(at) - floor).abs() < touch && !track.feet.is_empty())
        {
            contacts.spread(at..at + 1, touch, lowest);
        }
        contacts
    }

    /// Marks a run as supported, with the samples beside it whose `height` stays at its level. Toes dig in
    /// as they push off, so there is more room below than above.
    fn spread(&mut self, run: Range<usize>, touch: f32, height: impl Fn(usize) -> f32) {
        let stays = |edge: usize| {
            let (level, height) = (height(edge), &height);
            move |at: &usize| (level - 2.0 * touch..level + touch).contains(&height(*at))
        };
        let before = (0..run.start).rev().take_while(stays(run.start)).take(64).last().unwrap_or(run.start);
        let after = (run.end..self.levels.len()).take_while(stays(run.end - 1)).take(64).last().unwrap_or(run.end - 1);
        for at in before..=after {
            self.levels[at] = Some(self.levels[at].map_or(height(at), |level| level.min(height(at))));
        }
    }

    /// Takes all support from under a flight.
    pub fn lift(&mut self, flight: Range<usize>) {
        self.levels[flight].fill(None);
    }

    pub fn is_supported(&self, at: usize) -> bool {
        self.levels[at].is_some()
    }

    pub fn flights(&self, track: &BodyTrack, floor: f32) -> Vec<Range<usize>> {
        let clears = |run: &Range<usize>| {
            let ends = [run.start.saturating_sub(1), run.end.min(self.levels.len() - 1)];
            let lower_end = ends.map(|at| track.samples[at].lowest).into_iter().fold(f32::MAX, f32::min);
            let highest = track.samples[run.clone()].iter().map(|sample| sample.lowest).fold(f32::MIN, f32::max);
            let ground = if lower_end > floor - DOUBTFUL * track.size { lower_end.max(floor) } else { lower_end };
            let falls = || {
                Flight::fit(track, run.clone()).is_some_and(|flight| flight.gravity > SURELY_FALLING * EARTH_GRAVITY)
            };
            highest > lower_end + CLEARANCE * track.size && (highest > ground + DOUBTFUL * track.size || falls())
        };
        let mut flights = runs(self.levels.len(), |at| !self.is_supported(at));
        flights.retain(|run| track.duration(run) >= SHORTEST_FLIGHT && clears(run));
        flights
    }

    /// The height of the support, and the hull groups that touch it.
    pub fn touching(&self, track: &BodyTrack, at: usize) -> Option<(f32, Vec<usize>)> {
        let (sample, touch) = (&track.samples[at], TOUCH * track.size);
        // Legs that dangle from a bar stand on nothing, and a planted knee or hand may be on a step.
        let level = self.levels[at].filter(|&level| level < sample.lowest + LOW * track.size)?;
        let touches = |group: &usize| {
            let height = sample.soles[*group].height;
            height < level + touch || self.planted[at].contains(group) && height < level + 2.5 * touch
        };
        Some((level, (0..sample.soles.len()).filter(touches).collect()))
    }

    /// For each foot, the runs in which it bears on the ground and moves over it, each with the length of its path.
    pub fn slides(&self, track: &BodyTrack) -> Vec<(usize, Range<usize>, f32)> {
        let mut slides = Vec::new();
        for (foot, groups) in track.feet.iter().enumerate() {
            // The stillest part that is down: a foot that rolls or pivots has one that stays.
            let slip = |at: usize| {
                let level = self.levels[at]?.min(track.samples[at].lowest + TOUCH * track.size);
                let down = groups
                    .iter()
                    .filter(|&&group| track.samples[at].soles[group].height < level + 0.4 * TOUCH * track.size);
                down.map(|&group| track.sole_velocity(at, group).with_y(0.0))
                    .min_by(|a, b| a.length().total_cmp(&b.length()))
            };
            for run in runs(self.levels.len(), |at| {
                slip(at).is_some_and(|velocity| velocity.length() > 0.5 * STILL * track.size)
            }) {
                let moved =
                    run.clone().map(|at| slip(at).unwrap_or_default().length() * track.duration(&(at..at + 1))).sum();
                slides.push((foot, run, moved));
            }
        }
        slides
    }

    /// The runs in which a foot is down, as each sample's frame with how far the foot has slid by then.
    pub fn foot_contacts(&self, track: &BodyTrack, foot: usize) -> Vec<Vec<(i32, glam::Vec3)>> {
        let step = |at: usize| {
            let (sample, level) = (
                &track.samples[at],
                self.levels[at]?.min(track.samples[at].lowest + TOUCH * track.size) + TOUCH * track.size,
            );
            let stays_down = track.feet[foot]
                .iter()
                .map(|&group| sample.soles[group])
                .filter(|sole| sole.height.max(sole.height + sole.step.y) < level);
            stays_down.map(|sole| sole.step.with_y(0.0)).min_by(|a, b| a.length().total_cmp(&b.length()))
        };
        let slid = |run: Range<usize>| {
            let samples = (run.start..=run.end.min(self.levels.len() - 1))
                .map(|at| (track.samples[at].frame, step(at).unwrap_or_default()));
            samples
                .scan(glam::Vec3::ZERO, |sum, (frame, step)| Some((frame, std::mem::replace(sum, *sum + step))))
                .collect()
        };
        runs(self.levels.len(), |at| step(at).is_some()).into_iter().map(slid).collect()
    }

    /// Whether the feet keep sliding, and none ever stands, under a body that stays where it is.
    pub fn is_treadmill(&self, track: &BodyTrack) -> bool {
        let ground_covered =
            crate::base::math::Aabb::of(track.samples.iter().map(|sample| sample.center.with_y(0.0))).size().length();
        let gross: f32 = self.slides(track).iter().map(|slide| slide.2).sum();
        // Without known feet every part counts as one, and a torso that keeps still stands on nothing.
        let has_stood = |foot: &Vec<usize>| {
            let stands = |(groups, sample): &(&Vec<usize>, &Sample)| {
                groups.iter().any(|&group| {
                    foot.contains(&group) && sample.soles[group].height < sample.lowest + DOUBTFUL * track.size
                })
            };
            self.planted.iter().zip(&track.samples).filter(stands).count() * 3 > self.planted.len()
        };
        gross > (0.15 * track.size).max(3.0 * ground_covered) && !track.feet.iter().any(has_stood)
    }
}
