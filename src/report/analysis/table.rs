//! The analysis as rows: a frame each for one shot, and an actor each across several.

use super::{Analysis, json};
use crate::base::escape::csv_text;
use crate::report::shorten_numbers;
use serde_json::{Value, json};
use std::io::{self, Write};

/// Columns whose value is a vector, and so spreads over three.
const VECTORS: [&str; 4] = ["center_of_mass", "linear_momentum", "angular_momentum", "zero_moment_point"];

/// One row for each actor in each shot, with an actor's shots together.
pub fn comparison(analysis: &Analysis) -> Vec<Value> {
    let mut actors: Vec<_> = analysis.actors().collect();
    actors.sort_by_key(|(_, actor)| actor.name());
    let rows = actors.into_iter().map(|(shot, actor)| {
        let (track, scale) = (&actor.dynamics.track, actor.scale());
        let mut kinds: Vec<String> = actor.findings.iter().map(|finding| finding.kind.to_string()).collect();
        kinds.sort();
        kinds.dedup();
        json!({
            "actor": actor.name(),
            "shot": shot.shot.plan.name,
            "mass_kg": track.mass,
            "size_m": track.size,
            "flights": actor.flights.len(),
            "gravity": scale.as_ref().map(|scale| scale.apparent_gravity),
            "reads_as_m": scale.map(|scale| scale.reads_as),
            "arc_error_m": actor.flights.iter().map(|flight| flight.arc_error(track, actor.gravity)).reduce(f32::max),
            "findings": kinds.join(" "),
        })
    });
    rows.collect()
}

impl Analysis<'_> {
    pub(crate) fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let [shot] = &self.shots[..] else { return write_rows(comparison(self).into_iter(), out) };
        let rows = shot.frames.as_slice().iter().flat_map(|&frame| shot.actors.iter().map(move |actor| (frame, actor)));
        let rows = rows.map(|(frame, actor)| {
            let mut row = json!({ "frame": frame, "actor": actor.name() });
            json::frame(shot, actor, frame)
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| row[key] = value.clone());
            let here = actor.findings.iter().filter(|finding| finding.frames.contains(frame));
            row["findings"] = here.map(|finding| finding.kind.to_string()).collect::<Vec<_>>().join(" ").into();
            row
        });
        write_rows(rows, out)
    }
}

fn write_rows(rows: impl Iterator<Item = Value>, out: &mut dyn Write) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    for (index, mut row) in rows.enumerate() {
        shorten_numbers(&mut row);
        let cells =
            row.as_object().into_iter().flatten().flat_map(|(key, value)| match VECTORS.contains(&key.as_str()) {
                true => {
                    ["x", "y", "z"].iter().enumerate().map(|(at, axis)| (format!("{key}_{axis}"), &value[at])).collect()
                }
                false => vec![(key.clone(), value)],
            });
        let (header, values): (Vec<String>, Vec<&Value>) = cells.unzip();
        if index == 0 {
            table.write_record(header)?;
        }
        table.write_record(values.into_iter().map(|value| match value {
            Value::Null => String::new(),
            Value::String(text) => csv_text(text),
            other => other.to_string(),
        }))?;
    }
    table.flush()
}
