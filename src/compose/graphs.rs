//! The strip of physics graphs under the picture.

use super::palette::{ANIMATED, PHYSICAL, TEXT};
use crate::base::color::Color;
use crate::base::escape::figure;
use crate::base::time::FrameRange;
use crate::eval::Shot;
use crate::physics::{Dynamics, Graph, Series};
use crate::render::draw::{Canvas, LabelStyle, Marker, Pen};
use crate::scene::Actor;
use glam::{Vec2, Vec3};

/// With more actors than this, the plots would be too narrow to read.
const MAX_ACTORS: usize = 4;
/// A longer curve is thinned to this many points, which is finer than the eye can see in a plot.
const MAX_POINTS: usize = 600;

const DIM: Color = Color::hex(0x9A_9FA6);
const FLIGHT: Pen = Pen::new(Color::hex(0x33_373E), 1.0).plain();
const AXES: Pen = Pen::new(DIM, 1.2).plain();
/// The physical curve is the wider one, so that it still shows where the animated curve lies on it.
const PHYSICAL_CURVE: Pen = Pen::new(PHYSICAL, 4.5).plain();
const ANIMATED_CURVE: Pen = Pen::new(ANIMATED, 2.2).plain();
const PLAYHEAD: Pen = Pen::new(TEXT, 1.5).plain();

// These are in pixels of a 1080p picture. The margins hold a plot's labels.
const LEFT_MARGIN: f32 = 78.0;
const RIGHT_MARGIN: f32 = 26.0;
const TOP_MARGIN: f32 = 42.0;
const BOTTOM_MARGIN: f32 = 30.0;
const TITLE_SIZE: f32 = 20.0;
const TITLE_INSET: f32 = 10.0;
const TICK_SIZE: f32 = 17.0;

/// The curves of a shot. They are computed once, and drawn on every frame.
pub struct Graphs {
    plots: Vec<Plot>,
}

/// One quantity of one actor, over the whole shot.
struct Plot {
    title: String,
    series: Series,
    frames: FrameRange,
    flights: Vec<FrameRange>,
}

impl Graphs {
    pub const BACKGROUND: Color = Color::hex(0x1F_2125);

    pub fn new(shot: &Shot) -> Self {
        let physics = &shot.plan.physics;
        let mut plots = Vec::new();
        // Dynamics are computed on first use, so a shot without graphs must not ask for them.
        let actors = if physics.graphs.is_empty() { Vec::new() } else { plotted_actors(shot) };
        for &(name, dynamics) in &actors {
            for &graph in &physics.graphs {
                let series = dynamics.series(graph, physics.gravity);
                // Several actors leave less room, so the legend's shorter word is used.
                let short_title = if graph == Graph::AngularMomentum { "spin" } else { series.title };
                let is_alone = shot.performers().nth(1).is_none();
                let title = if is_alone { series.title.into() } else { format!("{name}: {short_title}") };
                let flights = dynamics.flights.iter().map(|flight| flight.frames).collect();
                plots.push(Plot { title, series, frames: shot.plan.frames, flights });
            }
        }
        Self { plots }
    }

    /// Draws the plots side by side on a flat canvas, each with a playhead at `frame`.
    pub fn draw(&self, frame: i32, canvas: &mut Canvas) {
        let scale = canvas.scale;
        let width = canvas.size.x / self.plots.len().max(1) as f32;
        for (index, plot) in self.plots.iter().enumerate() {
            let bottom_left =
                Vec2::new(index as f32 * width + LEFT_MARGIN * scale, canvas.size.y - BOTTOM_MARGIN * scale);
            let top_right = Vec2::new((index + 1) as f32 * width - RIGHT_MARGIN * scale, TOP_MARGIN * scale);
            plot.draw_curves(frame, bottom_left, top_right, canvas);
            plot.draw_labels(frame, bottom_left, top_right, canvas);
        }
    }
}

/// Chooses the actors that have physics overlays. If none has, it chooses those that move.
fn plotted_actors(shot: &Shot) -> Vec<(&str, &Dynamics)> {
    let has_physics = |actor: &Actor| actor.overlays.iter().any(|overlay| overlay.needs_masses());
    let any_has_physics = shot.plan.actors.iter().any(has_physics);
    let is_plotted = |actor: &Actor| if any_has_physics { has_physics(actor) } else { actor.moves() };
    shot.performers()
        .filter(|baked| is_plotted(&baked.motion.actor))
        .filter_map(|baked| Some((baked.motion.actor.name.as_str(), baked.dynamics(shot).ok()?)))
        .take(MAX_ACTORS)
        .collect()
}

impl Plot {
    /// The animated value of the last sample at or before `frame`.
    fn value_at(&self, frame: i32) -> f32 {
        let points = &self.series.animated;
        let (_, value) = points[points.partition_point(|&(sampled, _)| sampled <= frame).saturating_sub(1)];
        value
    }

    fn draw_curves(&self, frame: i32, bottom_left: Vec2, top_right: Vec2, canvas: &mut Canvas) {
        let [min, max] = self.series.range;
        let place = |frame: i32, value: f32| {
            let across = self.frames.index(frame) as f32 / (self.frames.count() - 1).max(1) as f32;
            let up = ((value - min) / (max - min)).clamp(0.0, 1.0);
            (bottom_left + (top_right - bottom_left) * Vec2::new(across, up)).extend(0.0)
        };
        let thinned = |points: &[(i32, f32)]| -> Vec<Vec3> {
            let step = points.len().div_ceil(MAX_POINTS);
            points.iter().step_by(step).map(|&(frame, value)| place(frame, value)).collect()
        };

        for &FrameRange { first, last } in &self.flights {
            canvas.fill(FLIGHT, &[place(first, min), place(last, min), place(last, max), place(first, max)]);
        }
        let FrameRange { first, last } = self.frames;
        canvas.path(AXES, &[place(first, max), place(first, min), place(last, min)]);
        for points in &self.series.physical {
            canvas.path(PHYSICAL_CURVE, &thinned(points));
        }
        canvas.path(ANIMATED_CURVE, &thinned(&self.series.animated));
        canvas.path(PLAYHEAD, &[place(frame, min), place(frame, max)]);
        canvas.markers(Pen::new(TEXT, 0.0), Marker::Disc, 9.0, [place(frame, self.value_at(frame))]);
    }

    fn draw_labels(&self, frame: i32, bottom_left: Vec2, top_right: Vec2, canvas: &mut Canvas) {
        let top_left = bottom_left.with_y(top_right.y);
        let bottom_right = bottom_left.with_x(top_right.x);
        let title = format!("{}  {} {}", self.title, figure(self.value_at(frame)), self.series.unit);
        // The title may also use the margins, which the ticks leave free at its height.
        let start = top_left - Vec2::X * (LEFT_MARGIN - TITLE_INSET) * canvas.scale;
        canvas.label(title, TEXT, start, Vec2::new(0.0, 1.25), TITLE_SIZE, LabelStyle::Bare).max_width =
            Some(top_right.x + (RIGHT_MARGIN - TITLE_INSET) * canvas.scale - start.x);

        // Each tick has its text, its corner of the plot, and the anchor that keeps it outside the plot.
        let [min, max] = self.series.range;
        let ticks = [
            (figure(max), top_left, Vec2::new(1.0, 0.3)),
            (figure(min), bottom_left, Vec2::new(1.0, 0.7)),
            (self.frames.first.to_string(), bottom_left, Vec2::new(0.2, 0.0)),
            (self.frames.last.to_string(), bottom_right, Vec2::new(0.8, 0.0)),
        ];
        for (text, at, anchor) in ticks {
            canvas.label(text, DIM, at, anchor, TICK_SIZE, LabelStyle::Bare);
        }
    }
}
