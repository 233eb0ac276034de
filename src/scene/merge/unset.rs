//! `unset`: finds the keys that a layer removes from the earlier ones.

use super::key_type::KeyType;
use crate::base::diagnostic::{Error, Result, WarningKind, Warnings};
use crate::scene::document::{Kind, Place, Value, join_key, split_key};

/// The steps to the dotted `key` in `earlier`. `place` is the `unset` that names it.
///
/// A misspelt key or name is an error. A real key that is not set only warns, so that a show can drop a key without
/// stopping every shot that unsets it.
pub fn find_key(earlier: &Value, key: &str, place: &Place, warnings: &mut Warnings) -> Result<Option<Vec<String>>> {
    let path = split_key(key).map_err(|error| place.locate(error))?;
    let mut value = Some(earlier);
    let mut key_type = KeyType::scene();
    for (depth, step) in path.iter().enumerate() {
        if let Some(Value { kind: Kind::Array(_), .. }) = value {
            let message = format!("`{}` is a list, which can only be unset whole", join_key(&path[..depth]));
            return Err(place.error(message));
        }
        let declared: Vec<&str> = key_type.fields().iter().map(|field| field.name.as_str()).collect();
        let inner = value.and_then(|table| table.get(step));
        if inner.is_none() && !declared.contains(&step.as_str()) {
            let known = if declared.is_empty() { value.into_iter().flat_map(Value::keys).collect() } else { declared };
            return Err(place.locate(Error::unknown("key", step, known).context(format!("in `{key}`"))));
        }
        value = inner;
        key_type = key_type.key(step);
    }
    if value.is_none() {
        warnings.push(
            place.warning(WarningKind::NothingRemoved, format!("no earlier layer sets `{key}`, so nothing is unset")),
        );
        return Ok(None);
    }
    Ok(Some(path))
}
