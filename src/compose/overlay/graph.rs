//! The strip of curves under the picture.

use super::{ANIMATED, PHYSICAL, TEXT, figure};
use crate::base::color::Color;
use crate::base::time::FrameRange;
use crate::eval::Shot;
use crate::physics::Series;
use crate::render::draw::{Canvas, LabelStyle, Marker, Pen};
use glam::{Vec2, Vec3};

const DIM: Color = Color::hex(0x9A_9FA6);
/// A curve keeps this many points at most: more than the strip has pixels for.
const MOST_POINTS: usize = 600;

/// The curves of a shot, worked out once.
pub struct Graphs {
    frames: FrameRange,
    plots: Vec<(String, Series)>,
    flights: Vec<Vec<FrameRange>>,
}

impl Graphs {
    pub const BACKGROUND: Color = Color::hex(0x1F_2125);

    /// For the actors that have physics overlays, or else for all that move.
    pub fn new(shot: &Shot) -> Self {
        let plan = &shot.plan;
        let is_overlaid = |actor: &crate::scene::Actor| actor.overlays.iter().any(|overlay| overlay.needs_masses());
        let any_overlaid = plan.actors.iter().any(is_overlaid);
        let chosen = shot
            .cast()
            .iter()
            .filter(|baked| if any_overlaid { is_overlaid(&baked.motion.actor) } else { baked.motion.actor.moves() });
        let chosen: Vec<_> = chosen
            .filter(|_| !plan.physics.graphs.is_empty())
            .filter_map(|baked| Some((&baked.motion.actor.name, baked.dynamics(shot).ok()?)))
            .take(4)
            .collect();
        let mut graphs = Self { frames: plan.frames, plots: Vec::new(), flights: Vec::new() };
        for ((name, dynamics), &graph) in
            chosen.iter().flat_map(|actor| plan.physics.graphs.iter().map(move |graph| (actor, graph)))
        {
            let series = dynamics.series(graph, plan.physics.gravity);
            graphs.plots.push((
                if chosen.len() > 1 { format!("{name}: {}", series.title) } else { series.title.into() },
                series,
            ));
            graphs.flights.push(dynamics.flights.iter().map(|flight| flight.frames).collect());
        }
        graphs
    }

    pub fn draw(&self, frame: i32, canvas: &mut Canvas) {
        let (scale, width) = (canvas.scale, canvas.size.x / self.plots.len().max(1) as f32);
        for (index, ((title, series), flights)) in self.plots.iter().zip(&self.flights).enumerate() {
            let low = Vec2::new(index as f32 * width + 78.0 * scale, canvas.size.y - 30.0 * scale);
            let high = Vec2::new((index + 1) as f32 * width - 26.0 * scale, 42.0 * scale);
            let [least, most] = series.range;
            let place = |frame: i32, value: f32| {
                let share = Vec2::new(
                    self.frames.index(frame) as f32 / (self.frames.count() - 1).max(1) as f32,
                    ((value - least) / (most - least)).clamp(0.0, 1.0),
                );
                (low + (high - low) * share).extend(0.0)
            };
            let (first, last) = (self.frames.first, self.frames.last);
            for flight in flights {
                let corners = [(flight.first, least), (flight.last, least), (flight.last, most), (flight.first, most)];
                canvas.fill(
                    Pen::new(Color::hex(0x33_373E), 1.0).plain(),
                    &corners.map(|(frame, value)| place(frame, value)),
                );
            }
            canvas.path(Pen::new(DIM, 1.2).plain(), &[place(first, most), place(first, least), place(last, least)]);
            let thinned = |points: &[(i32, f32)]| {
                points
                    .iter()
                    .step_by(points.len().div_ceil(MOST_POINTS))
                    .map(|&(frame, value)| place(frame, value))
                    .collect::<Vec<Vec3>>()
            };
            series.physical.iter().for_each(|stretch| canvas.path(Pen::new(PHYSICAL, 4.5).plain(), &thinned(stretch)));
            canvas.path(Pen::new(ANIMATED, 2.2).plain(), &thinned(&series.animated));

            let now = series.animated[series.animated.partition_point(|point| point.0 <= frame).saturating_sub(1)].1;
            canvas.path(Pen::new(TEXT, 1.5).plain(), &[place(frame, least), place(frame, most)]);
            canvas.markers(Pen::new(TEXT, 0.0), Marker::Disc, 9.0, [place(frame, now)]);
            let notes = [
                (
                    format!("{title}  {} {}", figure(now), series.unit),
                    TEXT,
                    Vec2::new(low.x, high.y),
                    Vec2::new(0.0, 1.15),
                    20.0,
                ),
                (figure(most), DIM, Vec2::new(low.x, high.y), Vec2::new(1.0, 0.3), 17.0),
                (figure(least), DIM, low, Vec2::new(1.0, 0.7), 17.0),
                (first.to_string(), DIM, low, Vec2::new(0.2, 0.0), 17.0),
                (last.to_string(), DIM, Vec2::new(high.x, low.y), Vec2::new(0.8, 0.0), 17.0),
            ];
            notes.into_iter().for_each(|(text, color, at, anchor, size)| {
                canvas.label(text, color, at, anchor, size, LabelStyle::Bare)
            });
        }
    }
}
