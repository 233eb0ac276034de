//! Curves over a shot, for graphs and reports.

use super::dynamics::Dynamics;
use super::flight::Flight;
use glam::Vec3;

/// A graph of a constant value is given this much range, so that it can be scaled.
const MIN_RANGE: f32 = 1e-3;

/// A graph plots one figure through the shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Graph {
    /// This plots the height of the centre of mass.
    Height,
    /// This plots the speed of the centre of mass.
    Speed,
    /// This plots the upward speed of the centre of mass. In flight it should fall in a straight line.
    VerticalSpeed,
    /// This plots the size of the angular momentum about the centre of mass.
    AngularMomentum,
}

pub struct Series {
    pub title: &'static str,
    pub unit: &'static str,
    /// The animation's curve, as frames with their values. It is never empty.
    pub animated: Vec<(i32, f32)>,
    /// For each flight, the curve that physics demands.
    pub physical: Vec<Vec<(i32, f32)>>,
    /// The minimum and the maximum of all values and zero. The two are never equal.
    pub range: [f32; 2],
}

impl Dynamics {
    pub fn series(&self, graph: Graph, gravity: f32) -> Series {
        let (title, unit) = match graph {
            Graph::Height => ("height", "m"),
            Graph::Speed => ("speed", "m/s"),
            Graph::VerticalSpeed => ("vertical speed", "m/s"),
            Graph::AngularMomentum => ("angular momentum", "kg m²/s"),
        };
        let mut animated = Vec::new();
        for (at, sample) in self.track.samples.iter().enumerate() {
            animated
                .push((sample.frame, self.graph_value(graph, sample.center, self.track.velocity(at), sample.frame)));
        }
        let mut physical = Vec::new();
        if !self.is_in_place() {
            physical.extend(self.flights.iter().map(|flight| self.physical_curve(graph, flight, gravity)));
        }
        let values = || animated.iter().chain(physical.iter().flatten()).map(|&(_, value)| value);
        let min = values().fold(0.0, f32::min);
        let max = values().fold(0.0, f32::max).max(min + MIN_RANGE);
        Series { title, unit, animated, physical, range: [min, max] }
    }

    /// In free flight, the centre of mass follows a parabola and the angular momentum stays as it was at take-off.
    fn physical_curve(&self, graph: Graph, flight: &Flight, gravity: f32) -> Vec<(i32, f32)> {
        let arc = flight.true_arc(&self.track, gravity);
        let point = |at: usize| {
            let seconds = self.track.seconds_between(flight.samples.start, at);
            let velocity = arc.velocity - Vec3::Y * gravity * seconds;
            (self.track.samples[at].frame, self.graph_value(graph, arc.at(seconds), velocity, flight.frames.first))
        };
        flight.samples.clone().map(point).collect()
    }

    /// The graph's value for a body with this centre and velocity, and with the angular momentum of `spin_frame`.
    fn graph_value(&self, graph: Graph, center: Vec3, velocity: Vec3, spin_frame: i32) -> f32 {
        match graph {
            Graph::Height => center.y,
            Graph::Speed => velocity.length(),
            Graph::VerticalSpeed => velocity.y,
            Graph::AngularMomentum => self.angular_momentum(spin_frame).length(),
        }
    }
}
