//! What a body weighs, and what its motion implies.

mod balance;
mod contact;
mod correction;
mod density;
mod findings;
mod flight;
mod mass;
mod series;
mod solid;
mod track;
mod triangle_tree;

pub use balance::Balance;
pub use correction::{Corrections, TimeWarp};
pub use density::Densities;
pub use findings::{Finding, FindingKind, Thresholds};
pub use flight::{Flight, Parabola};
pub use mass::Masses;
pub use series::{Graph, Series};
pub use track::{BodyTrack, TrackedBody};

use crate::base::time::FrameRange;
use contact::Contacts;
use std::sync::Arc;

/// Standard gravity to three figures, in m/s².
pub const EARTH_GRAVITY: f32 = 9.81;

/// One actor's motion over a shot, as physics sees it.
#[derive(Debug)]
pub struct Dynamics {
    /// At the actor's scale.
    pub masses: Arc<Masses>,
    pub track: BodyTrack,
    contacts: Contacts,
    pub flights: Vec<Flight>,
    /// Its feet run backwards under a body that stays put, so forces cannot be judged.
    pub is_in_place: bool,
    pub peaks: Peaks,
}

/// The shot's largest values, which set the scale of arrows. Both are above zero.
#[derive(Debug)]
pub struct Peaks {
    pub speed: f32,
    pub spin: f32,
}

impl Dynamics {
    /// `flights` replaces the ones that would be found. Those with under three samples are dropped.
    pub fn new(body: &TrackedBody, masses: Arc<Masses>, floor: f32, flights: Option<&[FrameRange]>) -> Self {
        let track = BodyTrack::new(body, &masses);
        let mut contacts = Contacts::find(&track, floor);
        let spans = match flights {
            Some(ranges) => ranges.iter().map(|&range| track.samples_within(range)).collect(),
            None => contacts.flights(&track, floor),
        };
        spans.iter().for_each(|span| contacts.lift(span.clone()));
        let flights = spans.into_iter().filter_map(|span| Flight::fit(&track, span)).collect();
        // The floors keep a body that barely moves from getting full-length arrows of noise.
        let all = || 0..track.samples.len();
        let peaks = Peaks {
            speed: all().map(|at| track.velocity(at).length()).fold(0.5 * track.size, f32::max),
            spin: all()
                .map(|at| track.angular_momentum(at, all(), track::VELOCITY_REACH).length())
                .fold(track.samples[0].inertia.diagonal().element_sum(), f32::max),
        };
        Self { peaks, is_in_place: contacts.is_treadmill(&track), masses, track, contacts, flights }
    }

    pub fn flight_at(&self, frame: i32) -> Option<&Flight> {
        self.flights.iter().find(|flight| flight.frames.contains(frame))
    }

    pub fn foot_contacts(&self, foot: usize) -> Vec<Vec<(i32, glam::Vec3)>> {
        self.contacts.foot_contacts(&self.track, foot)
    }

    pub fn is_supported(&self, frame: i32) -> bool {
        self.contacts.is_supported(self.track.sample_at(frame))
    }

    /// In kg m²/s about the centre of mass. In a flight it reads nothing from outside that flight.
    pub fn angular_momentum(&self, frame: i32) -> glam::Vec3 {
        let within = self.flight_at(frame).map_or(0..self.track.samples.len(), |flight| flight.samples.clone());
        self.track.angular_momentum(self.track.sample_at(frame), within, track::VELOCITY_REACH)
    }

    /// The median over the flights that are long enough to judge.
    pub fn apparent_gravity(&self) -> Option<f32> {
        let judged = self.flights.iter().filter(|flight| flight.can_be_judged() && !self.is_in_place);
        crate::base::math::median(judged.map(|flight| flight.gravity)).filter(|&gravity| gravity > 0.01)
    }
}
