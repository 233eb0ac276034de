//! Curves over a shot, for graphs and reports.

use super::Dynamics;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Graph {
    /// Of the centre of mass.
    Height,
    /// Of the centre of mass.
    Speed,
    /// Upwards. In flight it should fall in a straight line.
    VerticalSpeed,
    /// Its size, about the centre of mass.
    AngularMomentum,
}

pub struct Series {
    pub title: &'static str,
    pub unit: &'static str,
    /// `(frame, value)`; never empty.
    pub animated: Vec<(i32, f32)>,
    /// What physics demands, through each flight.
    pub physical: Vec<Vec<(i32, f32)>>,
    /// The least and most of all values; never equal.
    pub range: [f32; 2],
}

impl Dynamics {
    pub fn series(&self, graph: Graph, gravity: f32) -> Series {
        let track = &self.track;
        let (title, unit) = match graph {
            Graph::Height => ("height", "m"),
            Graph::Speed => ("speed", "m/s"),
            Graph::VerticalSpeed => ("vertical speed", "m/s"),
            Graph::AngularMomentum => ("angular momentum", "kg m²/s"),
        };
        // From a place, a velocity, and the frame whose spin counts.
        let value = |center: glam::Vec3, velocity: glam::Vec3, spin_frame: i32| match graph {
            Graph::Height => center.y,
            Graph::Speed => velocity.length(),
            Graph::VerticalSpeed => velocity.y,
            Graph::AngularMomentum => self.angular_momentum(spin_frame).length(),
        };
        let animated: Vec<(i32, f32)> = track
            .samples
            .iter()
            .enumerate()
            .map(|(at, sample)| (sample.frame, value(sample.center, track.velocity(at), sample.frame)))
            .collect();
        let right = self.flights.iter().filter(|_| !self.is_in_place).map(|flight| {
            let arc = flight.true_arc(track, gravity);
            let point = |at: usize| {
                let seconds = track.seconds_between(flight.samples.start, at);
                (
                    track.samples[at].frame,
                    value(arc.at(seconds), arc.velocity - glam::Vec3::Y * gravity * seconds, flight.frames.first),
                )
            };
            flight.samples.clone().map(point).collect::<Vec<_>>()
        });
        let right: Vec<_> = right.collect();
        let [least, most] = animated
            .iter()
            .chain(right.iter().flatten())
            .fold([0.0_f32; 2], |[least, most], point| [least.min(point.1), most.max(point.1)]);
        Series { title, unit, animated, physical: right, range: [least, most.max(least + 1e-3)] }
    }
}
