//! One actor's motion over a shot: its masses, its path, its contacts and its flights.

use super::contact::Contacts;
use super::flight::Flight;
use super::mass::Masses;
use super::slides::{FootSlide, find_slides, treadmill_stretches};
use super::track::{BodyTrack, TrackedBody, VELOCITY_WINDOW};
use crate::base::math::median;
use crate::base::time::FrameRange;
use glam::Vec3;
use std::ops::Range;
use std::sync::Arc;

/// The peak speed is at least this many body sizes a second, so that noise in a still body does not get long arrows.
const MIN_PEAK_SPEED: f32 = 0.5;
/// A shot that is in place for this share of its length is an in-place cycle.
const MIN_IN_PLACE_SHARE: f32 = 0.9;
/// A path that bends down by less than this, in m/s², shows no gravity at all.
const MIN_APPARENT_GRAVITY: f32 = 0.01;

#[derive(Debug)]
pub struct Dynamics {
    /// The masses include the actor's scale, but not what it carries.
    pub masses: Arc<Masses>,
    pub track: BodyTrack,
    pub(super) contacts: Contacts,
    pub flights: Vec<Flight>,
    pub(super) slides: Vec<FootSlide>,
    /// The runs of samples in which the feet run backwards under a body that stays in place, as on a treadmill. Forces
    /// cannot be judged there.
    in_place: Vec<Range<usize>>,
    /// The height in the soles' terms at which a body stands on the ground.
    pub(super) floor: f32,
    pub peaks: Peaks,
}

/// The shot's largest values, which set the scale of arrows. Both are above zero.
#[derive(Debug)]
pub struct Peaks {
    /// The speed of the centre of mass, in m/s.
    pub speed: f32,
    /// The size of the angular momentum, in kg m²/s.
    pub spin: f32,
}

impl Peaks {
    fn of(track: &BodyTrack) -> Self {
        let all = || 0..track.samples.len();
        let speeds = all().map(|at| track.velocity(at).length());
        let spins = all().map(|at| track.angular_momentum(at, all(), VELOCITY_WINDOW).length());
        // This is the momentum of about 3 radians a second. It serves the same purpose as `MIN_PEAK_SPEED`.
        let min_spin = track.samples[0].inertia.diagonal().element_sum();
        Self { speed: speeds.fold(MIN_PEAK_SPEED * track.size, f32::max), spin: spins.fold(min_spin, f32::max) }
    }
}

impl Dynamics {
    /// `floor` is the floor's height. If `flights` is given, it replaces the flights that would be detected.
    /// A flight of fewer than three samples is dropped.
    pub fn new(body: &TrackedBody, masses: Arc<Masses>, floor: f32, flights: Option<&[FrameRange]>) -> Self {
        let track = BodyTrack::new(body, &masses);
        let floor = if body.ground.is_shaped() { 0.0 } else { floor };
        let mut contacts = Contacts::find(&track, floor);
        let spans = match flights {
            Some(ranges) => ranges.iter().map(|&range| track.samples_within(range)).collect(),
            None => contacts.flights(&track, floor),
        };
        for span in &spans {
            contacts.remove_support(span.clone());
        }
        let flights: Vec<Flight> = spans.into_iter().filter_map(|span| Flight::fit(&track, span)).collect();
        let slides = find_slides(&track, &contacts, &flights);
        let in_place = treadmill_stretches(&track, &contacts, &flights);
        Self { peaks: Peaks::of(&track), masses, track, contacts, flights, slides, in_place, floor }
    }

    /// Whether the whole motion is an in-place cycle.
    pub fn is_in_place(&self) -> bool {
        self.in_place.iter().map(Range::len).sum::<usize>() as f32
            >= MIN_IN_PLACE_SHARE * self.track.samples.len() as f32
    }

    /// Whether the middle of a run of samples lies in an in-place cycle.
    pub fn is_in_place_during(&self, samples: &Range<usize>) -> bool {
        self.in_place.iter().any(|stretch| stretch.contains(&samples.start.midpoint(samples.end)))
    }

    /// The flights that are long enough to judge, and are no part of an in-place cycle.
    pub fn judged_flights(&self) -> impl Iterator<Item = &Flight> {
        self.flights.iter().filter(|flight| flight.can_be_judged() && !self.is_in_place_during(&flight.samples))
    }

    /// The masses on a frame, with what the actor carries then.
    pub fn masses_on(&self, frame: i32) -> Masses {
        self.masses.with(&self.track.samples[self.track.sample_at(frame)].loads)
    }

    /// The linear momentum, in kg m/s.
    pub fn linear_momentum(&self, frame: i32) -> Vec3 {
        let at = self.track.sample_at(frame);
        self.track.velocity(at) * self.track.samples[at].mass
    }

    pub fn flight_at(&self, frame: i32) -> Option<&Flight> {
        self.flights.iter().find(|flight| flight.frames.contains(frame))
    }

    /// Each stretch in which a foot is on the ground, as a list of frames with how far the foot has slid by then.
    pub fn foot_contacts(&self, foot: usize) -> Vec<Vec<(i32, Vec3)>> {
        self.contacts.foot_contacts(&self.track, foot)
    }

    pub fn is_supported(&self, frame: i32) -> bool {
        self.contacts.is_supported(self.track.sample_at(frame))
    }

    /// The angular momentum about the centre of mass, in kg m²/s. During a flight, only that flight's samples are read.
    pub fn angular_momentum(&self, frame: i32) -> Vec3 {
        let within = self.flight_at(frame).map_or(0..self.track.samples.len(), |flight| flight.samples.clone());
        self.track.angular_momentum(self.track.sample_at(frame), within, VELOCITY_WINDOW)
    }

    /// The gravity that the animation shows, in m/s²: the median over the flights that are long enough to judge.
    pub fn apparent_gravity(&self) -> Option<f32> {
        median(self.judged_flights().map(|flight| flight.gravity)).filter(|&gravity| gravity > MIN_APPARENT_GRAVITY)
    }
}
