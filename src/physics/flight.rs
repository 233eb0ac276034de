//! A body's time in the air: the path that was animated, and the path that gravity allows.

use super::track::BodyTrack;
use crate::base::time::FrameRange;
use glam::{DMat2, DMat3, DVec3, Vec3};
use std::ops::Range;

/// Standard gravity to three figures, in m/s².
pub const EARTH_GRAVITY: f32 = 9.81;
/// In a shorter flight, a millimetre of error in the centre of mass outweighs the effect of gravity.
const MIN_JUDGED_SECONDS: f32 = 0.2;
/// Any three samples lie on some parabola, so it takes a fourth to show a fault.
const MIN_JUDGED_SAMPLES: usize = 4;

/// Free fall from a point.
#[derive(Clone, Copy, Debug)]
pub struct Parabola {
    pub start: Vec3,
    pub velocity: Vec3,
    /// The downward acceleration, in m/s².
    pub gravity: f32,
}

impl Parabola {
    /// The one parabola that goes from `start` to `end` in the given time.
    pub fn through(start: Vec3, end: Vec3, seconds: f32, gravity: f32) -> Self {
        Self { start, velocity: (end - start) / seconds + Vec3::Y * gravity * seconds / 2.0, gravity }
    }

    pub fn at(&self, seconds: f32) -> Vec3 {
        self.start + (self.velocity - Vec3::Y * self.gravity * seconds / 2.0) * seconds
    }

    /// The time at which the parabola comes down to a height. Gives `None` if it never reaches that height.
    pub fn seconds_to_land(&self, height: f32) -> Option<f32> {
        let speed_there = (self.velocity.y.powi(2) + 2.0 * self.gravity * (self.start.y - height)).sqrt();
        Some((self.velocity.y + speed_there) / self.gravity).filter(|&seconds| seconds > 0.0)
    }
}

#[derive(Clone, Debug)]
pub struct Flight {
    /// The flight's samples in the body's track.
    pub samples: Range<usize>,
    /// The first and last frame in the air.
    pub frames: FrameRange,
    pub seconds: f32,
    /// The downward acceleration of the best-fitting parabola, in m/s².
    pub gravity: f32,
    /// The largest distance of the centre of mass from that parabola, in metres. It does not depend on the timing.
    pub shape_error: f32,
}

impl Flight {
    /// Fits a parabola by least squares. Gives `None` for fewer than three samples, which do not define one.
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
        let mut normal = DMat3::ZERO;
        let mut moments = DMat3::ZERO;
        for (powers, position) in points() {
            normal += outer(powers, powers);
            moments += outer(powers, position);
        }
        let height = normal.inverse() * moments.y_axis;
        // Horizontally, the path is a straight line at a constant speed.
        let straight = DMat2::from_mat3(normal).inverse();
        let [x, z] = [moments.x_axis, moments.z_axis].map(|moments| (straight * moments.truncate()).extend(0.0));
        let shape_error = points()
            .map(|(powers, position)| position.distance(DVec3::new(x.dot(powers), height.dot(powers), z.dot(powers))))
            .fold(0.0, f64::max);
        // The fitted time is 2 t / seconds, and the height falls by gravity × t² / 2.
        let gravity = -8.0 * height.z as f32 / (seconds * seconds);
        Some(Self { frames: track.frames_of(&samples), samples, seconds, gravity, shape_error: shape_error as f32 })
    }

    pub fn can_be_judged(&self) -> bool {
        self.samples.len() >= MIN_JUDGED_SAMPLES && self.seconds >= MIN_JUDGED_SECONDS
    }

    /// The physical path between the flight's two ends, in the flight's own time.
    pub fn true_arc(&self, track: &BodyTrack, gravity: f32) -> Parabola {
        Parabola::through(
            track.samples[self.samples.start].center,
            track.samples[self.samples.end - 1].center,
            self.seconds,
            gravity,
        )
    }

    /// For each sample, where the centre of mass is and where it should be.
    pub fn knots(&self, track: &BodyTrack, gravity: f32) -> Vec<[Vec3; 2]> {
        let arc = self.true_arc(track, gravity);
        self.samples
            .clone()
            .map(|at| [track.samples[at].center, arc.at(track.seconds_between(self.samples.start, at))])
            .collect()
    }

    /// The largest distance of the centre of mass from the true arc, in metres.
    pub fn arc_error(&self, track: &BodyTrack, gravity: f32) -> f32 {
        self.knots(track, gravity)
            .into_iter()
            .map(|[animated, physical]| animated.distance(physical))
            .fold(0.0, f32::max)
    }

    /// The sample at which the centre of mass is highest.
    pub fn apex(&self, track: &BodyTrack) -> usize {
        self.samples
            .clone()
            .max_by(|&a, &b| track.samples[a].center.y.total_cmp(&track.samples[b].center.y))
            .unwrap_or(self.samples.start)
    }

    /// How many seconds the rise to the apex and the fall from it would take under this gravity.
    pub fn true_seconds(&self, track: &BodyTrack, gravity: f32) -> [f32; 2] {
        let first = self.samples.start;
        let apex = self.apex(track);
        let last = self.samples.end - 1;
        let height = |at: usize| track.samples[at].center.y;
        // A flight that is cut off before its apex is still moving at its top. It keeps its shape, and its time is
        // scaled.
        if (apex == first || apex == last) && self.gravity > 0.0 {
            return [[first, apex], [apex, last]]
                .map(|[from, to]| track.seconds_between(from, to) * (self.gravity / gravity).sqrt());
        }
        [first, last].map(|end| (2.0 * (height(apex) - height(end)) / gravity).sqrt())
    }

    /// The largest difference of angular momentum from its mean, and that mean. Momentum is first averaged over
    /// `window` seconds to either side.
    pub fn spin(&self, track: &BodyTrack, window: f64) -> (f32, Vec3) {
        let whole_flight = f64::from(self.seconds) + 1.0;
        let mean = track.angular_momentum(self.samples.start, self.samples.clone(), whole_flight);
        let departures =
            self.samples.clone().map(|at| track.angular_momentum(at, self.samples.clone(), window).distance(mean));
        (departures.fold(0.0, f32::max), mean)
    }
}
