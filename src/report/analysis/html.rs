//! The analysis as an HTML page, with thumbnails, findings, plots and flights.

use super::actor::AnalysedActor;
use super::json::comparison_rows;
use super::shots::{AnalysedShot, Analysis, ViewFinding};
use crate::base::escape::figure;
use crate::base::time::FrameRange;
use crate::model::picture::Picture;
use crate::physics::{Flight, Graph};
use crate::report::page;
use crate::report::plot::SvgPlot;
use maud::{Markup, html};
use serde_json::Value;
use std::io;

/// Each thumbnail has to be rendered, and this many fill four rows of the page.
const MAX_THUMBNAILS: usize = 12;
/// Findings get this many. With more of them, a shot needs work before it needs pictures.
const MAX_FINDING_THUMBNAILS: usize = 60;
/// A shot with no findings and no flights gets one row of evenly spaced thumbnails.
const DEFAULT_THUMBNAILS: usize = 3;

/// The heading and the JSON field of each column in the table that compares shots.
const COMPARISON_COLUMNS: [(&str, &str); 9] = [
    ("Actor", "actor"),
    ("Shot", "shot"),
    ("Mass, kg", "mass_kg"),
    ("Size, m", "size_m"),
    ("Flights", "flights"),
    ("Gravity, m/s²", "gravity"),
    ("Moves like, m", "reads_as_m"),
    ("Arc error, m", "arc_error_m"),
    ("Findings", "findings"),
];

/// A frame that the page shows.
pub struct Thumbnail {
    pub frame: i32,
    caption: String,
}

impl AnalysedShot<'_> {
    /// Chooses the middle frame of each finding, and then of each flight. They are given in the order of their frames.
    pub fn thumbnails(&self) -> Vec<Thumbnail> {
        let findings = self.actors.iter().flat_map(|actor| {
            actor.findings.iter().map(move |finding| (finding.frames, format!("{}: {}", actor.name(), finding.kind)))
        });
        let flights = self.actors.iter().flat_map(|actor| {
            actor.flights.iter().map(move |flight| (flight.frames, format!("{} in flight", actor.name())))
        });
        let mut thumbnails: Vec<Thumbnail> = Vec::new();
        let findings = findings.map(|finding| (finding, MAX_FINDING_THUMBNAILS));
        for ((range, caption), limit) in findings.chain(flights.map(|flight| (flight, MAX_THUMBNAILS))) {
            let frame = range.middle();
            if let Some(chosen) = thumbnails.iter_mut().find(|chosen| chosen.frame == frame) {
                chosen.caption += &format!(", {caption}");
            } else if thumbnails.len() < limit {
                thumbnails.push(Thumbnail { frame, caption: format!("Frame {frame}, {caption}") });
            }
        }
        if thumbnails.is_empty() {
            for frame in self.shot.plan.frames.sample(DEFAULT_THUMBNAILS) {
                thumbnails.push(Thumbnail { frame, caption: format!("Frame {frame}") });
            }
        }
        thumbnails.sort_by_key(|thumbnail| thumbnail.frame);
        thumbnails
    }
}

impl Analysis<'_> {
    /// `pictures` holds the rendered thumbnails of each shot.
    pub(crate) fn html(&self, pictures: &[Vec<(Picture, Thumbnail)>]) -> io::Result<String> {
        let names: Vec<&str> = self.shots.iter().map(|shot| shot.shot.plan.name.as_str()).collect();
        let body = html! {
            p { (self.verdict_line()) }
            @for (_, message) in &self.failed_inputs {
                p { (message) }
            }
            @if self.shots.len() > 1 {
                (comparison_table(self))
            }
            @for (shot, pictures) in self.shots.iter().zip(pictures) {
                (shot_section(shot, pictures)?)
            }
        };
        Ok(page::document(&format!("Physics of {}", names.join(", ")), body))
    }
}

fn comparison_table(analysis: &Analysis) -> Markup {
    let cell = |value: &Value| match value {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => figure(number.as_f64().unwrap_or(0.0) as f32),
        Value::Null => "–".into(),
        other => other.to_string(),
    };
    let row = |fields: Value| COMPARISON_COLUMNS.map(|(_, key)| cell(&fields[key])).to_vec();
    page::table(&COMPARISON_COLUMNS.map(|(heading, _)| heading), comparison_rows(analysis).into_iter().map(row))
}

fn shot_section(shot: &AnalysedShot, pictures: &[(Picture, Thumbnail)]) -> io::Result<Markup> {
    let plan = &shot.shot.plan;
    let mut thumbnails = Vec::new();
    for (picture, thumbnail) in pictures {
        thumbnails.push((page::picture(picture)?, thumbnail.caption.clone()));
    }
    Ok(html! {
        h2 { (plan.name) ": frames " (plan.frames) " at " (plan.rate) " fps" }
        (page::figures(thumbnails))
        @for actor in &shot.actors {
            (actor_section(actor, plan.frames))
        }
        @for ViewFinding { view, actor, finding } in shot.view_findings() {
            p { "In the view " (view) ", " (actor) " has " (finding.kind) " on frames " (finding.frames) ". " (finding.message) }
        }
    })
}

fn actor_section(actor: &AnalysedActor, frames: FrameRange) -> Markup {
    let dynamics = actor.dynamics;
    let [size, mass, volume] = [dynamics.track.size, dynamics.track.mass, dynamics.masses.volume()].map(figure);
    html! {
        h3 { (actor.name()) ": " (size) " m, " (mass) " kg, " (volume) " m³" }
        @if !actor.baked.motion.actor.moves() && actor.findings.is_empty() {
            p { "It does not move." }
        } @else {
            (findings(actor))
            (plots(actor, frames))
            @if !actor.flights.is_empty() {
                (flight_table(actor))
            }
        }
    }
}

fn findings(actor: &AnalysedActor) -> Markup {
    html! {
        @if !actor.findings.is_empty() {
            (page::table(&["Frames", "Finding", "Severity", ""], actor.finding_rows()))
        } @else if actor.dynamics.is_in_place() {
            p { "This is an in-place cycle, so its forces are not judged." }
        } @else {
            p { "Nothing was found." }
        }
        @if let Some(note) = actor.scale_note() {
            p { (note) }
        }
    }
}

fn plots(actor: &AnalysedActor, frames: FrameRange) -> Markup {
    let flights: Vec<FrameRange> = actor.dynamics.flights.iter().map(|flight| flight.frames).collect();
    let plots = [Graph::Height, Graph::VerticalSpeed, Graph::AngularMomentum].map(|graph| {
        let series = actor.dynamics.series(graph, actor.gravity);
        let plot = SvgPlot {
            frames,
            range: series.range,
            animated: &series.animated,
            physical: &series.physical,
            flights: &flights,
        };
        (plot.markup(), format!("{}, {}", series.title, series.unit))
    });
    html! {
        p { "Solid blue is the animation, and dashed red is what physics demands. Flights are shaded." }
        (page::figures(plots))
    }
}

fn flight_table(actor: &AnalysedActor) -> Markup {
    let track = &actor.dynamics.track;
    let row = |flight: &&Flight| {
        vec![
            flight.frames.to_string(),
            format!("{:.2}", flight.seconds),
            format!("{:.2}", flight.true_seconds(track, actor.gravity).iter().sum::<f32>()),
            format!("{:.2}", flight.gravity),
            format!("{:.2}", 100.0 * flight.arc_error(track, actor.gravity)),
        ]
    };
    let header = ["Flight", "Lasts, s", "Should last, s", "Gravity, m/s²", "Off the true arc, cm"];
    page::table(&header, actor.flights.iter().map(row))
}
