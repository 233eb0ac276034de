//! The `ballistic` overlay, which compares each flight with its true arc, and the scene's planned arcs.

use super::center_of_mass::PATH_SECONDS;
use crate::base::color::Color;
use crate::compose::palette::{ANIMATED, PHYSICAL, TEXT};
use crate::compose::subject::Subject;
use crate::physics::{Dynamics, Flight};
use crate::render::draw::{Canvas, Marker, Pen};
use crate::scene::PlannedArc;
use glam::{Vec2, Vec3};

const ANIMATED_ARC: Pen = Pen::new(ANIMATED, 3.0).when_hidden(0.7);
const TRUE_ARC: Pen = Pen::new(PHYSICAL, 3.0).when_hidden(0.7);
const LINK: Pen = Pen::new(Color([0xEC, 0xEE, 0xF0, 0xB0]), 1.4).plain();
/// An arc is steep if it crosses less of the picture than this, in body sizes. The body then covers its top.
const MAX_STEEP_WIDTH: f32 = 0.4;
/// The label of a steep arc is moved this far to the side, in body sizes, to clear the body.
const STEEP_LABEL_OFFSET: f32 = 0.18;

pub fn draw_flights(subject: &Subject, dynamics: &Dynamics, canvas: &mut Canvas) {
    let plan = &subject.shot.plan;
    let is_turntable = plan.turntable.is_some();
    let has_flights = !dynamics.flights.is_empty() && !dynamics.is_in_place();
    if !has_flights {
        if !is_turntable {
            let reason = if dynamics.is_in_place() { "in place, " } else { "" };
            canvas.legend(format!("{}{reason}no flights", subject.label_prefix()), TEXT);
        }
        return;
    }
    if !is_turntable {
        let now = dynamics.track.sample_at(subject.shown.pose_frame);
        let [first, last] = dynamics.track.around(now, PATH_SECONDS);
        let is_near = |flight: &&Flight| {
            flight.samples.end > first && flight.samples.start <= last && !dynamics.is_in_place_during(&flight.samples)
        };
        for flight in dynamics.flights.iter().filter(is_near) {
            draw_flight(subject, flight, dynamics, now, canvas);
        }
    }
    canvas.legend("● animated", ANIMATED);
    canvas.legend(format!("◆ under gravity of {} m/s²", plan.physics.gravity), PHYSICAL);
}

/// `now` is the index of the displayed sample.
fn draw_flight(subject: &Subject, flight: &Flight, dynamics: &Dynamics, now: usize, canvas: &mut Canvas) {
    let knots = flight.knots(&dynamics.track, subject.shot.plan.physics.gravity);
    let (animated, physical): (Vec<Vec3>, Vec<Vec3>) = knots.iter().map(|&[a, b]| (a, b)).unzip();
    // Knots of the same frame are linked. That shows faults of timing, which the two paths alone would hide.
    canvas.segments(LINK, knots);
    canvas.knotted_path(TRUE_ARC, Marker::Diamond, 13.0, &physical);
    canvas.knotted_path(ANIMATED_ARC, Marker::Disc, 9.0, &animated);
    if flight.samples.contains(&now) {
        canvas.markers(TRUE_ARC.when_hidden(0.9), Marker::Ring, 30.0, [physical[now - flight.samples.start]]);
    }
    if !flight.can_be_judged() {
        return;
    }

    let text = format!("{}falls at {:.1} m/s²", subject.label_prefix(), flight.gravity);
    let top = highest(animated.iter().chain(&physical));
    let right = canvas.view.forward().cross(Vec3::Y).normalize_or(Vec3::X);
    let width = (animated[animated.len() - 1] - animated[0]).dot(right).abs();
    let size = dynamics.track.size;
    if width < MAX_STEEP_WIDTH * size {
        canvas.callout(text, ANIMATED, top + right * STEEP_LABEL_OFFSET * size, Vec2::X);
    } else {
        canvas.callout(text, ANIMATED, top, Vec2::NEG_Y);
    }
}

pub fn draw_planned(arcs: &[PlannedArc], canvas: &mut Canvas) {
    for arc in arcs {
        canvas.knotted_path(Pen::new(PHYSICAL, 2.5), Marker::Diamond, 11.0, &arc.knots);
        let text = format!("{} frames · {:.2} s · {:.1} m/s", arc.knots.len() - 1, arc.seconds, arc.speed);
        canvas.callout(text, TEXT, label_point(arc), Vec2::NEG_Y);
    }
    for arc in arcs {
        canvas.markers(Pen::new(TEXT, 2.5), Marker::Ring, 20.0, ends(arc));
    }
}

/// Gives the apex, or the middle of a flat arc. Flat arcs peak near an end, where their labels would pile up.
fn label_point(arc: &PlannedArc) -> Vec3 {
    let [start, end] = ends(arc);
    let apex = highest(&arc.knots);
    let rise = apex.y - start.y.max(end.y);
    if rise > (start.y - end.y).abs() / 2.0 { apex } else { arc.knots[arc.knots.len() / 2] }
}

fn ends(arc: &PlannedArc) -> [Vec3; 2] {
    [arc.knots[0], arc.knots[arc.knots.len() - 1]]
}

fn highest<'a>(points: impl IntoIterator<Item = &'a Vec3>) -> Vec3 {
    points.into_iter().copied().max_by(|a, b| a.y.total_cmp(&b.y)).unwrap_or_default()
}
