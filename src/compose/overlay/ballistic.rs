//! Flights against their true arcs, and planning arcs.

use super::mass::PATH_REACH;
use super::{ANIMATED, PHYSICAL, Subject, TEXT};
use crate::base::color::Color;
use crate::physics::Dynamics;
use crate::render::draw::{Canvas, Marker, Pen};
use crate::scene::PlannedArc;
use glam::{Vec2, Vec3};

const JOINING: Pen = Pen::new(Color([0xEC, 0xEE, 0xF0, 0xB0]), 1.4).plain();

/// Knots of the same frame are joined, which shows faults of timing that the two paths alone would hide.
pub fn draw_flights(subject: &Subject, dynamics: &Dynamics, canvas: &mut Canvas) {
    let (track, plan) = (&dynamics.track, &subject.shot.plan);
    let now = track.sample_at(subject.shown.pose_frame);
    let [first, last] = track.around(now, PATH_REACH);
    let near = dynamics.flights.iter().filter(|flight| {
        flight.samples.end > first && flight.samples.start <= last && !dynamics.is_in_place && plan.turntable.is_none()
    });
    for flight in near {
        let knots = flight.knots(track, plan.physics.gravity);
        let [animated, right]: [Vec<Vec3>; 2] = [0, 1].map(|which| knots.iter().map(|pair| pair[which]).collect());
        canvas.segments(JOINING, knots.iter().copied());
        canvas.knotted_path(Pen::new(PHYSICAL, 3.0).when_hidden(0.7), Marker::Diamond, 13.0, &right);
        canvas.knotted_path(Pen::new(ANIMATED, 3.0).when_hidden(0.7), Marker::Disc, 9.0, &animated);
        if flight.samples.contains(&now) {
            canvas.markers(
                Pen::new(PHYSICAL, 3.0).when_hidden(0.9),
                Marker::Ring,
                30.0,
                [right[now - flight.samples.start]],
            );
        }
        if flight.can_be_judged() {
            let top = [&animated, &right]
                .into_iter()
                .flatten()
                .copied()
                .max_by(|a, b| a.y.total_cmp(&b.y))
                .unwrap_or_default();
            // Over a steep arc the label would lie on the body throughout.
            let across = canvas.view.forward().cross(Vec3::Y).normalize_or(Vec3::X);
            let is_steep = (animated[animated.len() - 1] - animated[0]).dot(across).abs() < 0.4 * track.size;
            let (at, side) = if is_steep { (top + across * 0.18 * track.size, Vec2::X) } else { (top, Vec2::NEG_Y) };
            canvas.callout(format!("falls at {:.1} m/s²", flight.gravity), ANIMATED, at, side);
        }
    }
    if !dynamics.flights.is_empty() && !dynamics.is_in_place {
        canvas.legend("● animated", ANIMATED);
        canvas.legend(format!("◆ under gravity of {} m/s²", plan.physics.gravity), PHYSICAL);
    } else if plan.turntable.is_none() {
        canvas.legend(if dynamics.is_in_place { "in place: no flights" } else { "no flights" }, TEXT);
    }
}

pub fn draw_planned(arcs: &[PlannedArc], canvas: &mut Canvas) {
    for arc in arcs {
        canvas.knotted_path(Pen::new(PHYSICAL, 2.5), Marker::Diamond, 11.0, &arc.knots);
        // A flat arc's apex is at one end, where a family's labels would pile up.
        let (middle, ends) = (arc.knots[arc.knots.len() / 2], [arc.knots[0], arc.knots[arc.knots.len() - 1]]);
        let apex = arc.knots.iter().copied().max_by(|a, b| a.y.total_cmp(&b.y)).unwrap_or(middle);
        let top = if apex.y - ends[0].y.max(ends[1].y) > (ends[0].y - ends[1].y).abs() / 2.0 { apex } else { middle };
        let text = format!("{} frames · {:.2} s · {:.1} m/s", arc.knots.len() - 1, arc.seconds, arc.speed);
        canvas.callout(text, TEXT, top, Vec2::NEG_Y);
    }
    for arc in arcs {
        canvas.markers(Pen::new(TEXT, 2.5), Marker::Ring, 20.0, [arc.knots[0], arc.knots[arc.knots.len() - 1]]);
    }
}
