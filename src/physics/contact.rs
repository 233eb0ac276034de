//! Finds when a body is supported from its motion alone, so that floors and platforms need not be modelled.
//!
//! Three things show a support: a part that is planted, a lowest point that stays level, and a bounce. The apex of a
//! jump is also still and level, but the body reaches it from below and leaves it downwards. Each support is then
//! extended over the neighbouring samples that stay at its height. The samples that are left are flight.
//!
//! In the constants, lengths are in body sizes, speeds are in body sizes a second, and times are in seconds.

use super::flight::{EARTH_GRAVITY, Flight};
use super::track::{ACCELERATION_WINDOW, BodyTrack, LOW_PART_HEIGHT, PERSON_SIZE, VELOCITY_WINDOW, runs};
use glam::Vec3;
use std::ops::Range;

/// A part that is this near a support touches it. For a person, that is 2 cm.
pub const TOUCH_DISTANCE: f32 = 0.012;
// The next four are multiples of the touch distance.
/// A height this near the floor, or near the lowest height in the shot, is the ground.
const GROUND_TOUCHES: f32 = 2.0;
/// Toes dig into the ground as they push off, so a part may sink farther below a support than it may rise above it.
const SINK_TOUCHES: f32 = 2.0;
/// A planted knee or hand may be this far above the support, as on a low step, and still carry weight.
const PLANTED_TOUCHES: f32 = 2.5;
/// A smaller change of height is noise, and makes neither an apex nor a bounce.
const NOISE_TOUCHES: f32 = 0.25;

/// A part that moves more slowly than this is still.
const STILL_SPEED: f32 = 0.15;
/// A low part is planted if it is still for `MIN_PLANT_SECONDS`. A higher
/// part must be still for `MIN_GRIP_SECONDS`, as a hand on a bar is.
const MIN_PLANT_SECONDS: f32 = 0.07;
const MIN_GRIP_SECONDS: f32 = 0.45;
/// A body that stays level on the ground for this long is supported even if no part is still, as when it skates.
const MIN_GLIDE_SECONDS: f32 = 0.12;
/// Even in a cartoon, a person's apex does not hang for longer than this.
const MAX_HANG_SECONDS: f32 = 0.75;
/// To tell an apex from a support, the height is compared with that this long before and after.
const APEX_WINDOW: f64 = 0.1;
/// At the start or the end of a shot, one side is not seen. A pause there can be an apex only if it is shorter than
/// this.
const MAX_CUT_APEX_SECONDS: f32 = 0.2;
/// A bounce is the lowest sample within this time to either side.
const BOUNCE_WINDOW: f64 = 0.06;
/// A support is extended by at most this many samples to each side, which keeps the work linear in the shot's length.
const MAX_EXTENSION: usize = 64;

/// A shorter gap between two supports is only the change from one foot to the other.
const MIN_FLIGHT_SECONDS: f32 = 0.07;
/// A flight rises this far above its lower end, which tells it from a shuffle or from noise.
const MIN_CLEARANCE: f32 = 0.024;
/// Feet this near the ground may be on it, as in noisy motion capture or on tiptoe. The centre of mass then decides.
pub const NEAR_GROUND: f32 = 0.075;
/// Near the ground, a body is supported if it accelerates upwards by this share of Earth's gravity.
const MIN_PUSH: f32 = 0.2;
/// Near the ground, a body is in flight only if it falls with this share of Earth's gravity.
const MIN_FALL: f32 = 0.55;
/// A body that falls with this share of Earth's gravity puts no weight on anything.
const WEIGHTLESS_FALL: f32 = 0.9;

#[derive(Debug)]
pub struct Contacts {
    /// For each sample, the height of the support. It is `None` while the body is in the air.
    levels: Vec<Option<f32>>,
    /// For each sample, the hull groups that are planted.
    planted: Vec<Vec<usize>>,
}

/// The state of `Contacts::find`. Each `mark` method adds one kind of support.
struct SupportFinder<'a> {
    track: &'a BodyTrack,
    /// The floor's height, the lowest height in the shot, and the touch distance, all in metres.
    floor: f32,
    deepest: f32,
    touch: f32,
    contacts: Contacts,
}

impl SupportFinder<'_> {
    fn is_ground(&self, height: f32) -> bool {
        let margin = GROUND_TOUCHES * self.touch;
        (height - self.floor).abs() < margin || height < self.deepest + margin
    }

    fn is_too_long_for_apex(&self, run: &Range<usize>) -> bool {
        let max_seconds = MAX_HANG_SECONDS * (self.track.size / PERSON_SIZE).sqrt().max(1.0);
        run.len() == self.track.samples.len() || self.track.duration(run) > max_seconds
    }

    /// Whether a height that is steady during `run` is reached from below and left downwards.
    fn is_apex(&self, run: &Range<usize>, height: impl Fn(usize) -> f32) -> bool {
        let falls_away = |end: usize, outside: usize| {
            if end == outside {
                self.track.duration(run) < MAX_CUT_APEX_SECONDS
            } else {
                height(outside) < height(end) - NOISE_TOUCHES * self.touch
            }
        };
        let [before, _] = self.track.around(run.start, APEX_WINDOW);
        let [_, after] = self.track.around(run.end - 1, APEX_WINDOW);
        falls_away(run.start, before) && falls_away(run.end - 1, after) && !self.is_too_long_for_apex(run)
    }

    /// Marks the runs in which one hull group is still and carries weight.
    fn mark_planted(&mut self, group: usize) {
        let track = self.track;
        let height = |at: usize| track.samples[at].soles[group].height;
        let is_still =
            |at: usize| height(at).is_finite() && track.sole_velocity(at, group).length() < STILL_SPEED * track.size;
        for run in runs(track.samples.len(), is_still) {
            let middle = run.start.midpoint(run.end);
            let seconds = track.duration(&run);
            let is_low = height(middle) < track.samples[middle].lowest + LOW_PART_HEIGHT * track.size;
            let min_seconds = if is_low { MIN_PLANT_SECONDS } else { MIN_GRIP_SECONDS };
            // A foot can pause in mid-air while the leg is drawn up, but the body does not accelerate upwards then.
            let carries_weight = self.is_ground(height(middle))
                || seconds >= MIN_GRIP_SECONDS
                || run.clone().any(|at| track.acceleration(at).y > 0.0);
            if seconds >= min_seconds && carries_weight && !self.is_apex(&run, height) {
                for planted in &mut self.contacts.planted[run.clone()] {
                    planted.push(group);
                }
                self.add_support(run, height);
            }
        }
    }

    /// Marks the runs in which the body's lowest point stays level.
    fn mark_level_runs(&mut self) {
        let track = self.track;
        let lowest = |at: usize| track.samples[at].lowest;
        let is_level = |at: usize| {
            let [before, after] = track.around(at, VELOCITY_WINDOW);
            (lowest(after) - lowest(before)).abs() <= STILL_SPEED * track.size * track.seconds_between(before, after)
        };
        for run in runs(track.samples.len(), is_level) {
            let glides = track.duration(&run) >= MIN_GLIDE_SECONDS && self.is_ground(lowest(run.start));
            if glides || self.is_too_long_for_apex(&run) {
                self.add_support(run, lowest);
            }
        }
    }

    /// Marks each sample at which the lowest point dips to the ground, or at which the centre of mass rebounds.
    fn mark_bounces(&mut self) {
        let track = self.track;
        let lowest = |at: usize| track.samples[at].lowest;
        let center_height = |at: usize| track.samples[at].center.y;
        for at in 1..track.samples.len().saturating_sub(1) {
            let [before, after] = track.around(at, BOUNCE_WINDOW);
            let is_dip = (before..=after).all(|other| lowest(other) >= lowest(at));
            let rebounds =
                center_height(at) < center_height(before).min(center_height(after)) - NOISE_TOUCHES * self.touch;
            if is_dip && (self.is_ground(lowest(at)) || rebounds) {
                self.add_support(at..at + 1, lowest);
            }
        }
    }

    /// Marks each sample at which the body is near the floor and accelerates upwards.
    fn mark_pushes(&mut self) {
        let track = self.track;
        let is_near_floor = |at: usize| (track.samples[at].lowest - self.floor).abs() < NEAR_GROUND * track.size;
        for at in 0..track.samples.len() {
            // Acceleration near a take-off or a landing is ignored, because the window spreads that push into the
            // flight.
            let [before, after] = track.around(at, ACCELERATION_WINDOW);
            if (before..=after).all(is_near_floor) && track.acceleration(at).y > MIN_PUSH * EARTH_GRAVITY {
                self.contacts.levels[at].get_or_insert(track.samples[at].lowest);
            }
        }
    }

    /// A shot may start or end with the feet on the floor, and leave them no time to be planted.
    fn mark_shot_ends(&mut self) {
        let track = self.track;
        if track.feet.is_empty() {
            return;
        }
        let lowest = |at: usize| track.samples[at].lowest;
        for at in [0, track.samples.len() - 1] {
            if (lowest(at) - self.floor).abs() < self.touch {
                self.add_support(at..at + 1, lowest);
            }
        }
    }

    /// Marks a run as supported, together with the samples beside it whose `height` stays at the run's level.
    fn add_support(&mut self, run: Range<usize>, height: impl Fn(usize) -> f32) {
        let stays_at =
            |level: f32, at: usize| (level - SINK_TOUCHES * self.touch..level + self.touch).contains(&height(at));
        let earlier = (0..run.start).rev().take_while(|&at| stays_at(height(run.start), at));
        let later = (run.end..self.track.samples.len()).take_while(|&at| stays_at(height(run.end - 1), at));
        let first = earlier.take(MAX_EXTENSION).last().unwrap_or(run.start);
        let last = later.take(MAX_EXTENSION).last().unwrap_or(run.end - 1);
        for at in first..=last {
            let level = &mut self.contacts.levels[at];
            *level = Some(level.map_or(height(at), |level| level.min(height(at))));
        }
    }
}

impl Contacts {
    /// `floor` is the floor's height in metres.
    pub fn find(track: &BodyTrack, floor: f32) -> Self {
        let count = track.samples.len();
        let mut finder = SupportFinder {
            track,
            floor,
            deepest: track.samples.iter().map(|sample| sample.lowest).fold(f32::MAX, f32::min),
            touch: TOUCH_DISTANCE * track.size,
            contacts: Self { levels: vec![None; count], planted: vec![Vec::new(); count] },
        };
        for group in 0..track.samples[0].soles.len() {
            finder.mark_planted(group);
        }
        finder.mark_level_runs();
        finder.mark_bounces();
        finder.mark_pushes();
        finder.mark_shot_ends();
        finder.contacts
    }

    pub fn remove_support(&mut self, samples: Range<usize>) {
        self.levels[samples].fill(None);
    }

    pub fn is_supported(&self, at: usize) -> bool {
        self.levels[at].is_some()
    }

    /// The hull groups that are still, and carry weight.
    pub fn planted(&self, at: usize) -> &[usize] {
        &self.planted[at]
    }

    /// The unsupported runs that are long enough and high enough to be flights.
    pub fn flights(&self, track: &BodyTrack, floor: f32) -> Vec<Range<usize>> {
        let mut flights = runs(self.levels.len(), |at| !self.is_supported(at));
        flights.retain(|run| track.duration(run) >= MIN_FLIGHT_SECONDS && leaves_ground(track, run, floor));
        let hops = low_hops(track, &flights);
        flights.extend(hops);
        flights.sort_by_key(|run| run.start);
        flights
    }

    /// The height of the support, and the hull groups that touch it. Gives `None` if the body stands on nothing.
    pub fn touching(&self, track: &BodyTrack, at: usize) -> Option<(f32, Vec<usize>)> {
        let sample = &track.samples[at];
        let touch = TOUCH_DISTANCE * track.size;
        // A body that hangs from a bar is supported, but it stands on nothing.
        let level = self.levels[at].filter(|&level| level < sample.lowest + LOW_PART_HEIGHT * track.size)?;
        let touches = |group: &usize| {
            let touches = if self.planted[at].contains(group) { PLANTED_TOUCHES } else { 1.0 };
            sample.soles[*group].height < level + touches * touch
        };
        Some((level, (0..sample.soles.len()).filter(touches).collect()))
    }

    /// The height of the ground under the feet. It is never far above the body's lowest point, even if a hand holds a
    /// bar.
    fn foot_level(&self, track: &BodyTrack, at: usize) -> Option<f32> {
        Some(self.levels[at]?.min(track.samples[at].lowest + TOUCH_DISTANCE * track.size))
    }

    /// Each run in which a foot is on the ground, as a list of frames with how far the foot has slid by then.
    pub fn foot_contacts(&self, track: &BodyTrack, foot: usize) -> Vec<Vec<(i32, Vec3)>> {
        // This is the smallest horizontal move among the parts that are down both at a sample and at the next one.
        let step = |at: usize| {
            let max_height = self.foot_level(track, at)? + TOUCH_DISTANCE * track.size;
            let soles = track.feet[foot].iter().map(|&group| track.samples[at].soles[group]);
            let staying_down = soles.filter(|sole| sole.height.max(sole.height + sole.step.y) < max_height);
            staying_down.map(|sole| sole.step.with_y(0.0)).min_by(|a, b| a.length().total_cmp(&b.length()))
        };
        let mut contacts = Vec::new();
        for run in runs(self.levels.len(), |at| step(at).is_some()) {
            let mut contact = Vec::new();
            let mut slid = Vec3::ZERO;
            for at in run.start..=run.end.min(self.levels.len() - 1) {
                contact.push((track.samples[at].frame, slid));
                slid += step(at).unwrap_or_default();
            }
            contacts.push(contact);
        }
        contacts
    }
}

/// Finds the jumps in which a pointed toe stays near the ground. Between two pushes, the feet are lifted, and the body
/// is weightless both as it rises and as it drops. On tiptoe, it would carry its weight.
fn low_hops(track: &BodyTrack, flights: &[Range<usize>]) -> Vec<Range<usize>> {
    let falls: Vec<f32> = (0..track.samples.len()).map(|at| -track.acceleration(at).y / EARTH_GRAVITY).collect();
    let foot_height = |at: usize| {
        let middle = |foot: &Vec<usize>| {
            foot.iter().map(|&group| track.samples[at].soles[group].middle.y).sum::<f32>() / foot.len() as f32
        };
        track.feet.iter().map(middle).fold(f32::INFINITY, f32::min)
    };
    let hop = |between_pushes: Range<usize>| {
        let [before, _] = track.around(between_pushes.start, APEX_WINDOW);
        let standing = (before..=between_pushes.start).map(foot_height).fold(f32::INFINITY, f32::min);
        let is_aloft = |&at: &usize| falls[at] > MIN_FALL && foot_height(at) > standing + MIN_CLEARANCE * track.size;
        let first = between_pushes.clone().find(is_aloft)?;
        let last = between_pushes.rev().find(is_aloft)?;
        let is_weightless = |at: usize| {
            let [before, after] = track.around(at, APEX_WINDOW);
            falls[before..=after].iter().any(|&fall| fall > WEIGHTLESS_FALL)
        };
        let is_jump = track.velocity(first).y > 0.0 && track.velocity(last).y < 0.0;
        (is_jump && is_weightless(first) && is_weightless(last)).then_some(first..last + 1)
    };
    let is_new = |run: &Range<usize>| flights.iter().all(|flight| flight.end <= run.start || flight.start >= run.end);
    runs(falls.len(), |at| falls[at] > -MIN_PUSH).into_iter().filter(is_new).filter_map(hop).collect()
}

/// Whether the body clearly leaves the ground during an unsupported run.
fn leaves_ground(track: &BodyTrack, run: &Range<usize>, floor: f32) -> bool {
    let before = &track.samples[run.start.saturating_sub(1)];
    let after = &track.samples[run.end.min(track.samples.len() - 1)];
    let lower_end = before.lowest.min(after.lowest);
    let highest = track.samples[run.clone()].iter().map(|sample| sample.lowest).fold(f32::MIN, f32::max);
    // Feet that sink a little into the floor have not left the ground until they rise above the floor.
    let ground = if lower_end > floor - NEAR_GROUND * track.size { lower_end.max(floor) } else { lower_end };
    let falls = || Flight::fit(track, run.clone()).is_some_and(|flight| flight.gravity > MIN_FALL * EARTH_GRAVITY);
    highest > lower_end + MIN_CLEARANCE * track.size && (highest > ground + NEAR_GROUND * track.size || falls())
}
