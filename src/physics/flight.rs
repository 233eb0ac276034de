//! Flights: the path that was animated, against the one that gravity allows.

use super::track::BodyTrack;
use crate::base::time::FrameRange;
use glam::{DMat3, DVec3, Vec3};
use std::ops::Range;

/// Free fall from a point.
#[derive(Clone, Copy, Debug)]
pub struct Parabola {
    pub start: Vec3,
    pub velocity: Vec3,
    /// Downwards, in m/s².
    pub gravity: f32,
}

impl Parabola {
    /// The only one that joins two points in that time.
    pub fn through(start: Vec3, end: Vec3, seconds: f32, gravity: f32) -> Self {
        Self { start, velocity: (end - start) / seconds + Vec3::Y * gravity * seconds / 2.0, gravity }
    }

    pub fn at(&self, seconds: f32) -> Vec3 {
        self.start + (self.velocity - Vec3::Y * self.gravity * seconds / 2.0) * seconds
    }

    /// When it comes down to a height; `None` if it never reaches it.
    pub fn seconds_to_land(&self, height: f32) -> Option<f32> {
        let speed_there = (self.velocity.y.powi(2) + 2.0 * self.gravity * (self.start.y - height)).sqrt();
        Some((self.velocity.y + speed_there) / self.gravity).filter(|&seconds| seconds > 0.0)
    }
}

#[derive(Clone, Debug)]
pub struct Flight {
    pub samples: Range<usize>,
    /// The first and last frame in the air.
    pub frames: FrameRange,
    pub seconds: f32,
    /// The downward acceleration of the best-fitting parabola, in m/s².
    pub gravity: f32,
    /// The farthest that the centre of mass strays from that parabola: a fault of shape, whatever the timing.
    pub shape_error: f32,
}

impl Flight {
    /// `None` for under three samples, which any parabola fits.
    pub fn fit(track: &BodyTrack, samples: Range<usize>) -> Option<Self> {
        if samples.len() < 3 {
            return None;
        }
        let seconds = track.seconds_between(samples.start, samples.end - 1);
        let origin = track.samples[samples.start].center;
        // Time runs from -1 to 1, which keeps the normal equations well conditioned.
        let points = || {
            samples.clone().map(|at| {
                let time = f64::from(2.0 * track.seconds_between(samples.start, at) / seconds - 1.0);
                (DVec3::new(1.0, time, time * time), (track.samples[at].center - origin).as_dvec3())
            })
        };
        let outer = |a: DVec3, b: DVec3| DMat3::from_cols(a * b.x, a * b.y, a * b.z);
        let (normal, moments) = points().fold((DMat3::ZERO, DMat3::ZERO), |sums, (powers, place)| {
            (sums.0 + outer(powers, powers), sums.1 + outer(powers, place))
        });
        let height = normal.inverse() * moments.y_axis;
        // Over the ground the path is a straight line at an even speed.
        let straight = glam::DMat2::from_mat3(normal).inverse();
        let [x, z] = [moments.x_axis, moments.z_axis].map(|moments| (straight * moments.truncate()).extend(0.0));
        let shape_error = points()
            .map(|(powers, place)| place.distance(DVec3::new(x.dot(powers), height.dot(powers), z.dot(powers))))
            .fold(0.0, f64::max);
        let gravity = -8.0 * height.z as f32 / (seconds * seconds);
        Some(Self { frames: track.frames_of(&samples), samples, seconds, gravity, shape_error: shape_error as f32 })
    }

    /// In a shorter flight, a millimetre of error in the centre of mass outweighs gravity.
    pub fn can_be_judged(&self) -> bool {
        self.samples.len() >= 4 && self.seconds >= 0.2
    }

    /// The path through its two ends in its time.
    pub fn true_arc(&self, track: &BodyTrack, gravity: f32) -> Parabola {
        Parabola::through(
            track.samples[self.samples.start].center,
            track.samples[self.samples.end - 1].center,
            self.seconds,
            gravity,
        )
    }

    /// On each sample, where the centre of mass is and where it should be.
    pub fn knots(&self, track: &BodyTrack, gravity: f32) -> Vec<[Vec3; 2]> {
        let arc = self.true_arc(track, gravity);
        self.samples
            .clone()
            .map(|at| [track.samples[at].center, arc.at(track.seconds_between(self.samples.start, at))])
            .collect()
    }

    /// The farthest that the centre of mass is from the true arc, in metres.
    pub fn arc_error(&self, track: &BodyTrack, gravity: f32) -> f32 {
        self.knots(track, gravity).into_iter().map(|[animated, right]| animated.distance(right)).fold(0.0, f32::max)
    }

    /// The sample at which the centre of mass is highest.
    pub fn apex(&self, track: &BodyTrack) -> usize {
        self.samples
            .clone()
            .max_by(|&a, &b| track.samples[a].center.y.total_cmp(&track.samples[b].center.y))
            .unwrap_or(self.samples.start)
    }

    /// How long gravity takes over the rise to its apex, and over the fall from there.
    pub fn true_seconds(&self, track: &BodyTrack, gravity: f32) -> [f32; 2] {
        let (first, apex, last) = (self.samples.start, self.apex(track), self.samples.end - 1);
        let height = |at: usize| track.samples[at].center.y;
        // A flight that is cut off short of its apex is moving at its top, so it keeps its shape and scales its time.
        if (apex == first || apex == last) && self.gravity > 0.0 {
            return [[first, apex], [apex, last]]
                .map(|[from, to]| track.seconds_between(from, to) * (self.gravity / gravity).sqrt());
        }
        [first, last].map(|end| (2.0 * (height(apex) - height(end)) / gravity).sqrt())
    }

    /// The largest departure of angular momentum from its mean, with that mean. `reach` smooths it, in seconds.
    pub fn spin(&self, track: &BodyTrack, reach: f64) -> (f32, Vec3) {
        let mean = track.angular_momentum(self.samples.start, self.samples.clone(), f64::from(self.seconds) + 1.0);
        let departures =
            self.samples.clone().map(|at| track.angular_momentum(at, self.samples.clone(), reach).distance(mean));
        (departures.fold(0.0, f32::max), mean)
    }
}
