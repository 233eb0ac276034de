//! Prints a scene as TOML, the way that people write one: short numbers, and each keyed value or clip on one line.
//!
//! The values come from the typed spec, so they are in their standard spelling. The written document decides the rest:
//! an empty table is printed if it was written, since `[camera]` or `puppet = {}` has a meaning by itself.

use super::document::{Kind, Value as Written};
use super::merge::KeyType;
use super::spec::ScenePath;
use crate::base::diagnostic::{Error, Result};
use crate::base::escape::shortest_float;
use serde_json::{Map, Value as Json};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Key, Table, Value};
use toml_writer::{ToTomlKey, ToTomlValue, TomlKeyBuilder, TomlStringBuilder};

/// Prints `spec`, whose type is `key_type`. `written` is the document that it was read from, if there is one.
/// `path_text` gives the text to print for each path.
pub fn print(
    spec: &impl serde::Serialize,
    key_type: &KeyType,
    written: Option<&Written>,
    path_text: &mut dyn FnMut(&ScenePath) -> Result<String>,
) -> Result<String> {
    let mut json = serde_json::to_value(spec).map_err(cannot_print)?;
    write_paths(&mut json, path_text)?;
    let entries = json.as_object().ok_or_else(|| cannot_print("it is not a table"))?;
    Ok(DocumentMut::from(table(entries, key_type, written)?).to_string())
}

fn write_paths(json: &mut Json, path_text: &mut dyn FnMut(&ScenePath) -> Result<String>) -> Result<()> {
    if let Some(path) = ScenePath::from_json(json) {
        *json = path_text(&path)?.into();
    }
    match json {
        Json::Array(items) => items.iter_mut().try_for_each(|item| write_paths(item, path_text)),
        Json::Object(entries) => entries.values_mut().try_for_each(|entry| write_paths(entry, path_text)),
        _ => Ok(()),
    }
}

fn cannot_print(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("the scene cannot be printed: {cause}"))
}

fn table(entries: &Map<String, Json>, key_type: &KeyType, written: Option<&Written>) -> Result<Table> {
    let mut printed = Table::new();
    for (name, json) in entries {
        let key_type = key_type.key(name);
        let written = written.and_then(|table| table.get(name));
        let item = match (json, key_type) {
            (Json::Null, _) => continue,
            (_, KeyType::Clip(_)) => Item::Value(clip(json, key_type, written)?),
            (_, KeyType::Keyed | KeyType::Plain) => Item::Value(inline(json, key_type, written)?),
            (Json::Object(entries), _) => Item::Table(table(entries, key_type, written)?),
            _ => Item::Value(inline(json, key_type, written)?),
        };
        if written.is_some() || !item.as_table_like().is_some_and(|table| table.is_empty()) {
            printed.insert_formatted(&key(name)?, item);
        }
    }
    // A table that holds only other tables needs no header of its own.
    printed.set_implicit(!printed.is_empty());
    Ok(printed)
}

/// A clip keeps the form in which it was written: in a view, a table changes the scene's clip, and a name or a list replaces it.
fn clip(json: &Json, key_type: &KeyType, written: Option<&Written>) -> Result<Value> {
    match written.map(|written| &written.kind) {
        Some(Kind::Array(_)) if !json.is_array() => inline(&Json::Array(vec![json.clone()]), key_type, written),
        Some(Kind::Table(_)) if json.is_string() => {
            Ok(InlineTable::from_iter([("name", inline(json, key_type, None)?)]).into())
        }
        _ => inline(json, key_type, written),
    }
}

fn inline(json: &Json, key_type: &KeyType, written: Option<&Written>) -> Result<Value> {
    Ok(match json {
        Json::Null => return Err(cannot_print("a number is not finite")),
        Json::Bool(flag) => Value::from(*flag),
        Json::Number(value) => number(value.as_f64().unwrap_or_default(), written),
        // The farm's job files rely on double quotes, and on each text staying on one line.
        Json::String(text) => TomlStringBuilder::new(text).as_basic().to_toml_value().parse().map_err(cannot_print)?,
        Json::Array(items) => {
            let mut printed = Array::new();
            for (index, item) in items.iter().enumerate() {
                printed.push(inline(item, key_type, written.and_then(|list| list.get(&index.to_string())))?);
            }
            printed.into()
        }
        Json::Object(entries) => table(entries, key_type, written)?.into_inline_table().into(),
    })
}

/// Most keys hold an `f32`, whose shortest form is the one that was typed. A key that holds an `f64` equals what was written.
fn number(value: f64, written: Option<&Written>) -> Value {
    let is_as_written = written.is_some_and(|written| matches!(written.kind, Kind::Number(exact) if exact == value));
    if value.fract() == 0.0 {
        Value::from(value as i64)
    } else if is_as_written {
        Value::from(value)
    } else {
        Value::from(shortest_float(value))
    }
}

fn key(name: &str) -> Result<Key> {
    let builder = TomlKeyBuilder::new(name);
    builder.as_unquoted().unwrap_or(builder.as_basic()).to_toml_key().parse().map_err(cannot_print)
}
