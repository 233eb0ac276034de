//! The analysis as a page: findings, thumbnails, plots and flights.

use super::{AnalysedActor, AnalysedShot, Analysis, table};
use crate::base::escape::figure;
use crate::model::picture::Picture;
use crate::physics::Graph;
use crate::report::page::{Figure, Page};
use serde_json::Value;
use std::io;

const MOST_THUMBNAILS: usize = 12;

/// A frame that is worth showing.
pub struct Thumbnail {
    pub frame: i32,
    caption: String,
}

impl AnalysedShot<'_> {
    /// The middle of each finding, then of each flight; failing those, three frames across the shot.
    pub fn thumbnails(&self) -> Vec<Thumbnail> {
        let findings = self.actors.iter().flat_map(|actor| {
            actor.findings.iter().map(move |finding| (finding.frames, format!("{}: {}", actor.name(), finding.kind)))
        });
        let flights = self.actors.iter().flat_map(|actor| {
            actor.flights.iter().map(move |flight| (flight.frames, format!("{} in flight", actor.name())))
        });
        let mut thumbnails: Vec<Thumbnail> = Vec::new();
        for (range, caption) in findings.chain(flights) {
            let frame = range.first.midpoint(range.last);
            if thumbnails.len() < MOST_THUMBNAILS && thumbnails.iter().all(|shown| shown.frame != frame) {
                thumbnails.push(Thumbnail { frame, caption: format!("Frame {frame}, {caption}") });
            }
        }
        if thumbnails.is_empty() {
            thumbnails.extend(
                self.shot
                    .plan
                    .frames
                    .sample(3)
                    .into_iter()
                    .map(|frame| Thumbnail { frame, caption: format!("Frame {frame}") }),
            );
        }
        thumbnails.sort_by_key(|thumbnail| thumbnail.frame);
        thumbnails
    }
}

impl Analysis<'_> {
    /// `pictures` holds each shot's thumbnails.
    pub(crate) fn html(&self, pictures: &[Vec<(Picture, Thumbnail)>]) -> io::Result<String> {
        let names: Vec<&str> = self.shots.iter().map(|shot| shot.shot.plan.name.as_str()).collect();
        let mut page = Page::new(&format!("Physics of {}", names.join(", ")));
        if self.shots.len() > 1 {
            let cell = |value: &Value| match value {
                Value::String(text) => text.clone(),
                Value::Number(number) if number.is_f64() => figure(number.as_f64().unwrap_or(0.0) as f32),
                Value::Null => "–".into(),
                other => other.to_string(),
            };
            let header = [
                "Actor",
                "Shot",
                "Mass, kg",
                "Size, m",
                "Flights",
                "Gravity, m/s²",
                "Moves like, m",
                "Arc error, m",
                "Findings",
            ];
            page.table(
                &header,
                table::comparison(self)
                    .iter()
                    .map(|row| row.as_object().into_iter().flatten().map(|(_, value)| cell(value)).collect()),
            );
        }
        for (shot, pictures) in self.shots.iter().zip(pictures) {
            let plan = &shot.shot.plan;
            page.text("h2", &format!("{}: frames {} at {} fps", plan.name, plan.frames, plan.rate));
            let figures =
                pictures.iter().map(|(picture, thumbnail)| Ok((Figure::picture(picture)?, thumbnail.caption.clone())));
            page.figures(figures.collect::<io::Result<Vec<_>>>()?);
            shot.actors.iter().for_each(|actor| describe(&mut page, shot, actor));
            for (view, actor, finding) in shot.view_findings() {
                page.text(
                    "p",
                    &format!(
                        "In the view {view}, {actor} has {} on frames {}. {}",
                        finding.kind, finding.frames, finding.message
                    ),
                );
            }
        }
        Ok(page.finish())
    }
}

fn describe(page: &mut Page, shot: &AnalysedShot, actor: &AnalysedActor) {
    let (dynamics, track) = (actor.dynamics, &actor.dynamics.track);
    page.text(
        "h3",
        &format!(
            "{}: {} m, {} kg, {} m³",
            actor.name(),
            figure(track.size),
            figure(track.mass),
            figure(dynamics.masses.volume())
        ),
    );
    if !actor.baked.motion.actor.moves() && actor.findings.is_empty() {
        return page.text("p", "It does not move.");
    }
    match &actor.findings[..] {
        [] if dynamics.is_in_place => page.text("p", "This is an in-place cycle, so its forces are not judged."),
        [] => page.text("p", "Nothing was found."),
        findings => page.table(
            &["Frames", "Finding", ""],
            findings
                .iter()
                .map(|finding| vec![finding.frames.to_string(), finding.kind.to_string(), finding.message.clone()]),
        ),
    }
    actor.scale_note().into_iter().for_each(|note| page.text("p", &note));

    page.text("p", "Solid blue is the animation, and dashed red is what physics demands. Flights are shaded.");
    let (frames, bands) = (
        shot.shot.plan.frames,
        dynamics.flights.iter().map(|flight| [flight.frames.first, flight.frames.last]).collect::<Vec<_>>(),
    );
    page.figures([Graph::Height, Graph::VerticalSpeed, Graph::AngularMomentum].map(|graph| {
        let series = dynamics.series(graph, actor.gravity);
        let lines: Vec<_> = series
            .physical
            .iter()
            .map(|stretch| ("right", &stretch[..]))
            .chain([("animated", &series.animated[..])])
            .collect();
        (
            Figure::plot([frames.first, frames.last], series.range, &bands, &lines),
            format!("{}, {}", series.title, series.unit),
        )
    }));
    if !actor.flights.is_empty() {
        let row = |flight: &&crate::physics::Flight| {
            let values = [
                flight.seconds,
                flight.true_seconds(track, actor.gravity).iter().sum(),
                flight.gravity,
                100.0 * flight.arc_error(track, actor.gravity),
            ];
            [flight.frames.to_string()].into_iter().chain(values.map(|value| format!("{value:.2}"))).collect()
        };
        page.table(
            &["Flight", "Lasts, s", "Should last, s", "Gravity, m/s²", "Off the true arc, cm"],
            actor.flights.iter().map(row),
        );
    }
}
