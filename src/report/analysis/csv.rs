//! The analysis as CSV. One shot gives a row for each frame and actor, and several give a row for each shot and actor.

use super::actor::AnalysedActor;
use super::json::{comparison_rows, frame_json};
use super::shots::{AnalysedShot, Analysis};
use crate::base::escape::csv_text;
use crate::report::document::{add_fields, shorten_numbers};
use serde_json::{Value, json};
use std::io::{self, Write};

/// These JSON fields are vectors, which take three columns each.
const VECTORS: [&str; 4] = ["center_of_mass", "linear_momentum", "angular_momentum", "zero_moment_point"];

impl Analysis<'_> {
    pub(crate) fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let [shot] = &self.shots[..] else { return write_rows(comparison_rows(self).into_iter(), out) };
        let frames = shot.frames.as_slice().iter();
        write_rows(frames.flat_map(|&frame| shot.actors.iter().map(move |actor| frame_row(shot, actor, frame))), out)
    }
}

fn frame_row(shot: &AnalysedShot, actor: &AnalysedActor, frame: i32) -> Value {
    let mut row = json!({ "frame": frame, "actor": actor.name() });
    add_fields(&mut row, frame_json(shot, actor, frame));
    let findings = actor.findings.iter().filter(|finding| finding.frames.contains(frame));
    let kinds: Vec<String> = findings.map(|finding| finding.kind.to_string()).collect();
    row["findings"] = kinds.join(" ").into();
    row
}

/// Each row is a JSON object, and all have the same keys.
fn write_rows(rows: impl Iterator<Item = Value>, out: &mut dyn Write) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    for (index, mut row) in rows.enumerate() {
        shorten_numbers(&mut row);
        let cells = cells(&row);
        if index == 0 {
            table.write_record(cells.iter().map(|(column, _)| column))?;
        }
        table.write_record(cells.iter().map(|(_, text)| text))?;
    }
    table.flush()
}

/// Gives the column's name and the text of each cell of a row.
fn cells(row: &Value) -> Vec<(String, String)> {
    let mut cells = Vec::new();
    let Value::Object(fields) = row else { return cells };
    for (key, value) in fields {
        if VECTORS.contains(&key.as_str()) {
            for (index, axis) in ["x", "y", "z"].into_iter().enumerate() {
                cells.push((format!("{key}_{axis}"), cell_text(&value[index])));
            }
        } else {
            cells.push((key.clone(), cell_text(value)));
        }
    }
    cells
}

fn cell_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => csv_text(text),
        other => other.to_string(),
    }
}
