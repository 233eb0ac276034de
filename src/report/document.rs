//! The `Report` type, and the helpers that format its text and its JSON.

use crate::base::diagnostic::printable;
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
    /// `fields` is a JSON object.
    pub(crate) fn new(lines: Vec<String>, mut fields: Value) -> Self {
        shorten_numbers(&mut fields);
        Self::exact(lines, fields)
    }

    /// As `new`, for numbers that did not come from an `f32`, and so keep all their digits.
    pub(super) fn exact(lines: Vec<String>, fields: Value) -> Self {
        let mut json = json!({ "version": 1 });
        add_fields(&mut json, fields);
        Self { lines, json }
    }

    /// A JSON object with `"version": 1`, in SI units.
    pub fn to_json(&self) -> String {
        format!("{:#}", self.json)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{}", printable(line).trim_end()))
    }
}

/// Adds the fields of one JSON object to another.
pub fn add_fields(object: &mut Value, fields: Value) {
    if let (Value::Object(object), Value::Object(fields)) = (object, fields) {
        object.extend(fields);
    }
}

/// Gives each number that came from an `f32` its shortest form. Otherwise 0.1 would print as 0.10000000149.
pub fn shorten_numbers(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => *value = number.as_f64().map(shortest_float).into(),
        Value::Array(items) => items.iter_mut().for_each(shorten_numbers),
        Value::Object(fields) => fields.values_mut().for_each(shorten_numbers),
        _ => {}
    }
}

/// Formats rows as indented lines whose columns are aligned.
pub fn columns(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let column_count = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<usize> = (0..column_count).map(width).collect();
    rows.iter().map(|row| row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}")).collect()).collect()
}
