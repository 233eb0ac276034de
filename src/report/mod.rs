//! What a model holds and what a shot will do, for people and for programs.

mod analysis;
mod comparison;
mod inspect;
mod page;
mod summary;

pub use analysis::Analysis;
pub use comparison::Comparison;

use crate::base::escape::shortest_float;
use serde_json::{Value, json};
use std::fmt;

/// A report. It displays as text for people, and has the same facts as JSON.
#[derive(Clone, Debug)]
pub struct Report {
    lines: Vec<String>,
    json: Value,
}

impl Report {
    pub(crate) fn new(lines: Vec<String>, fields: Value) -> Self {
        let mut json = json!({ "version": 1 });
        for (key, value) in fields.as_object().into_iter().flatten() {
            json[key] = value.clone();
        }
        shorten_numbers(&mut json);
        Self { lines, json }
    }

    /// A JSON object with `"version": 1`, in SI units.
    pub fn to_json(&self) -> String {
        format!("{:#}", self.json)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{}", crate::base::diagnostic::printable(line).trim_end()))
    }
}

/// An f32 widened to f64 prints as 0.10000000149; its own shortest form is 0.1.
fn shorten_numbers(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => *value = number.as_f64().map(shortest_float).into(),
        Value::Array(items) => items.iter_mut().for_each(shorten_numbers),
        Value::Object(fields) => fields.values_mut().for_each(shorten_numbers),
        _ => {}
    }
}

pub(crate) fn measurements(measurements: &[(String, f32)]) -> String {
    measurements.iter().map(|(name, metres)| format!("{name} {metres:.3} m")).collect::<Vec<_>>().join(", ")
}

fn shape_json(shape: &crate::scene::Shape) -> Value {
    let measurements: serde_json::Map<String, Value> =
        shape.measurements.iter().map(|(name, metres)| (name.clone(), json!(metres))).collect();
    json!({ "coefficients": shape.coefficients, "measurements_m": measurements })
}

/// Rows as indented, aligned columns.
fn columns(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    rows.iter().map(|row| row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}")).collect()).collect()
}
