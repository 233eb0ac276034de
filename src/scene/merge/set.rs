//! Turns a dotted key and its value, as from `--set`, into a layer.

use super::key_type::KeyType;
use super::rules::{merge, merge_items, merge_tables};
use crate::base::diagnostic::Result;
use crate::scene::document::{Kind, Value};

/// Lays `value` over the key at `path`, as a scene file that held only that key would.
pub fn set<S: AsRef<str>>(document: &mut Value, path: &[S], value: Value) -> Result<()> {
    let layer = layer_at(path, value, Some(document), KeyType::scene())?;
    merge(document, layer, KeyType::scene())
}

/// Wraps `value` in a table for each step of `path`. `earlier` is the value that the result will be laid over.
fn layer_at<S: AsRef<str>>(path: &[S], value: Value, earlier: Option<&Value>, key_type: &KeyType) -> Result<Value> {
    let Some((key, rest)) = path.split_first() else {
        return Ok(if let KeyType::Clip(_) = key_type { clip_from_flag(value) } else { value });
    };
    let key = key.as_ref();
    let is_item = earlier.is_some_and(|earlier| matches!(earlier.kind, Kind::Array(_))) && key.parse::<usize>().is_ok();
    let inner_type = if is_item { key_type } else { key_type.key(key) };
    let inner = layer_at(rest, value, earlier.and_then(|earlier| earlier.get(key)), inner_type)?;
    let is_vector = matches!(inner.kind, Kind::Array(_));
    let layer = inner.under_key(key);
    let (KeyType::Keyed, Some(earlier)) = (key_type, earlier) else { return Ok(layer) };

    // A keyed value is replaced whole, so a change to one frame or component is made in a copy of it.
    let mut whole = earlier.clone();
    if is_item && !is_vector {
        merge_items(&mut whole, layer, &KeyType::Plain)?;
    } else {
        merge_tables(&mut whole, layer, key_type)?;
    }
    Ok(whole)
}

/// A clip's name may hold commas, so only brackets make the value of a flag a list of clips.
fn clip_from_flag(value: Value) -> Value {
    let Some(text) = &value.as_typed else { return value };
    if text.trim().starts_with('[') && text.trim().ends_with(']') {
        return match value.split_flag_list() {
            Some(clips) => Value::new(Kind::Array(clips), &value.origin),
            None => value,
        };
    }
    match value.kind {
        Kind::Bool(_) | Kind::Table(_) => value,
        _ => Value::text(text, &value.origin),
    }
}
