//! The one merge: what a later value does to an earlier one, for each type of key.

use super::key_type::{Field, KeyType};
use crate::base::diagnostic::{Error, Result};
use crate::base::time::FrameRange;
use crate::scene::document::{Kind, Value};

/// Lays `later` over `earlier`. Values are not checked here: that happens when the merged scene is read.
pub fn merge(earlier: &mut Value, later: Value, key_type: &KeyType) -> Result<()> {
    match key_type {
        // A wrong value in place of a table stays, so that it is reported and not covered up.
        KeyType::Table(_) | KeyType::Named(_) | KeyType::Ranges if !earlier.is_table() => Ok(()),
        KeyType::Switch(_) | KeyType::Clip(_) if later.as_bool() == Some(true) && is_switch(&later, key_type) => {
            switch_on(earlier, later, key_type);
            Ok(())
        }
        KeyType::Keyed if later.keys().eq(["ease"]) => merge_tables(earlier, later, key_type),
        KeyType::Keyed => {
            *earlier = later;
            Ok(())
        }
        _ if is_list(earlier) && has_only_indices(&later) => merge_items(earlier, later, key_type),
        KeyType::Clip(_) if later.is_table() => merge_clip(earlier, later, key_type),
        KeyType::Plain => {
            *earlier = later;
            Ok(())
        }
        _ => merge_tables(earlier, later, key_type),
    }
}

fn is_list(value: &Value) -> bool {
    matches!(value.kind, Kind::Array(_))
}

fn has_only_indices(value: &Value) -> bool {
    !value.entries().is_empty() && value.keys().all(|key| key.parse::<usize>().is_ok())
}

/// Whether the value only switches its key on or off. For a clip, a word such as `on` is a name.
fn is_switch(value: &Value, key_type: &KeyType) -> bool {
    match key_type {
        KeyType::Clip(_) => matches!(value.kind, Kind::Bool(_)),
        _ => value.as_bool().is_some(),
    }
}

/// `true` keeps the settings that are there.
fn switch_on(earlier: &mut Value, later: Value, key_type: &KeyType) {
    if is_switch(earlier, key_type) {
        *earlier = later;
    }
}

/// Merges two tables key by key. If either value is not a table, the later replaces the earlier.
pub fn merge_tables(earlier: &mut Value, later: Value, key_type: &KeyType) -> Result<()> {
    if !earlier.is_table() || !later.is_table() {
        *earlier = later;
        return Ok(());
    }
    for key in displaced_keys(earlier, &later, key_type) {
        earlier.remove(&[&key]);
    }
    earlier.as_typed = None;
    let (Kind::Table(entries), Kind::Table(later_entries)) = (&mut earlier.kind, later.kind) else { return Ok(()) };
    for (key, value) in later_entries {
        match entries.iter_mut().find(|(name, _)| *name == key) {
            Some((_, entry)) => merge(entry, value, key_type.key(&key))?,
            None => entries.push((key, value)),
        }
    }
    Ok(())
}

/// Merges a table of `index = value` into the items of a list.
pub fn merge_items(list: &mut Value, later: Value, key_type: &KeyType) -> Result<()> {
    list.as_typed = None;
    let (Kind::Array(items), Kind::Table(entries)) = (&mut list.kind, later.kind) else { return Ok(()) };
    let count = items.len();
    for (key, value) in entries {
        let Some(item) = key.parse::<usize>().ok().and_then(|index| items.get_mut(index)) else {
            let message = format!("the list from {} has {count} items, and no item `{key}`", list.origin.place);
            return Err(Error::input(message)
                .help("items count from 0; or set the whole list")
                .at(&value.origin.place));
        };
        merge(item, value, key_type)?;
    }
    Ok(())
}

/// Merges a clip's table into the earlier clip, in whichever form that was written.
fn merge_clip(earlier: &mut Value, later: Value, key_type: &KeyType) -> Result<()> {
    let names_a_clip = later.get("name").is_some() || later.get("file").is_some();
    match &mut earlier.kind {
        Kind::Text(_) | Kind::Number(_) => *earlier = earlier.clone().under_key("name"),
        Kind::Array(clips) if clips.len() == 1 => return merge(&mut clips[0], later, key_type),
        Kind::Array(_) if later.entries().is_empty() => return Ok(()),
        Kind::Array(clips) if clips.len() > 1 && !names_a_clip => {
            let key = later.keys().next().unwrap_or_default();
            let message = format!(
                "`clip` is a list of {} at {}, so it is not clear which clip `{key}` is for",
                clips.len(),
                earlier.origin.place
            );
            let help = format!("give the clip's index, as in `clip.0.{key}`, or set the whole list");
            return Err(Error::input(message).help(help).at(&later.origin.place));
        }
        _ => {}
    }
    merge_tables(earlier, later, key_type)
}

/// The keys of `earlier` that must go, because they cannot be used together with a key of `later`.
fn displaced_keys(earlier: &Value, later: &Value, key_type: &KeyType) -> Vec<String> {
    let claims: Vec<&str> =
        later.entries().iter().filter(|(_, value)| !is_off(value)).map(|(key, _)| key.as_str()).collect();
    let left_over = || earlier.keys().filter(|key| later.get(key).is_none());
    let mut displaced: Vec<String> = left_over()
        .filter(|key| claims.iter().any(|claim| are_rivals(key, claim, key_type)))
        .map(str::to_owned)
        .collect();

    // A key that only refines a displaced one goes with it, as `auto_pixels` goes with `auto`.
    let remains = |key: &String| later.get(key).is_some() || earlier.get(key).is_some() && !displaced.contains(key);
    let is_orphaned =
        |field: &&Field| field.needs.iter().any(|key| displaced.contains(key)) && !field.needs.iter().any(remains);
    let orphans = key_type.fields().iter().filter(is_orphaned).filter(|field| later.get(&field.name).is_none());
    let orphans: Vec<String> = orphans.map(|field| field.name.clone()).collect();
    displaced.extend(orphans);
    displaced
}

/// Whether the value asks for nothing, as `detect = false`, `stick = "none"` and `ranges = {}` do.
fn is_off(value: &Value) -> bool {
    match &value.kind {
        Kind::Table(entries) => entries.is_empty(),
        Kind::Text(text) if text.trim().eq_ignore_ascii_case("none") => true,
        _ => value.as_bool() == Some(false),
    }
}

fn are_rivals(first: &str, second: &str, table: &KeyType) -> bool {
    if let KeyType::Ranges = table {
        let (Ok(first), Ok(second)) = (first.parse::<FrameRange>(), second.parse::<FrameRange>()) else { return false };
        return first.overlaps(second);
    }
    let declares = |key: &str, other: &str| {
        table.fields().iter().any(|field| field.name == key && field.rivals.iter().any(|rival| rival == other))
    };
    declares(first, second) || declares(second, first)
}
