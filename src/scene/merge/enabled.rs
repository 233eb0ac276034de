//! `enabled = false`: drops an actor, light, camera, view or output, once all layers are merged.

use super::removal::Removal;
use crate::base::diagnostic::{Error, Result, WarningKind, Warnings};
use crate::scene::document::{Place, Value};

/// The tables whose named entries can be dropped, each with the word for one entry.
const NAMED_TABLES: [(&str, &str); 5] =
    [("actor", "actor"), ("light", "light"), ("cameras", "camera"), ("view", "view"), ("outputs", "output")];

/// The scene without its disabled tables and without the key `enabled`, and what was removed from it.
/// The tables inside a view keep the key, until the view is laid over its scene.
pub fn drop_disabled(document: &Value) -> (Value, Vec<Removal>) {
    let mut scene = document.clone();
    let mut removals = Vec::new();
    let named = NAMED_TABLES.iter().flat_map(|&(table, _)| names(document, table).map(move |name| vec![table, name]));
    for mut path in named.chain([vec!["camera"], vec!["output"]]) {
        let key = [&path[..], &["enabled"]].concat();
        // Any other value stays, and is refused when the keys are read.
        let Some((switch, Some(is_enabled))) = document.find(&key).map(|switch| (switch, switch.as_bool())) else {
            continue;
        };
        scene.remove(&key);
        if is_enabled {
            continue;
        }
        match path[..] {
            // The other outputs still take their settings from this one.
            ["output"] => path.push("path"),
            ["actor", actor] => drop_from_views(&mut scene, document, actor),
            _ => {}
        }
        scene.remove(&path);
        removals.push(Removal { path: path.into_iter().map(String::from).collect(), origin: switch.origin.clone() });
    }
    (scene, removals)
}

/// What a view says of a dropped actor goes too. A view that enables it is left, to be refused: it cannot add an actor.
fn drop_from_views(scene: &mut Value, document: &Value, actor: &str) {
    for view in names(document, "view") {
        if document.find(&["view", view, "actor", actor, "enabled"]).and_then(Value::as_bool) != Some(true) {
            scene.remove(&["view", view, "actor", actor]);
        }
    }
}

/// Reports each table that holds only `enabled = false` and lies over no earlier one, since its name is likely misspelt.
pub fn check_disabled(document: &Value, warnings: &mut Warnings) -> Result<()> {
    for (table, kind) in NAMED_TABLES {
        for (name, entry) in document.get(table).map_or(&[][..], Value::entries) {
            let [(key, switch)] = entry.entries() else { continue };
            if key != "enabled" || switch.as_bool() != Some(false) || !switch.origin.is_same_layer(&entry.origin) {
                continue;
            }
            let place = Place::root(document).key(table).key(name);
            // An actor needs a model and an output a path. The others may be empty tables that are meant.
            if matches!(table, "actor" | "outputs") {
                return Err(place.locate(Error::unknown(
                    kind,
                    name,
                    names(document, table).filter(|other| other != name),
                )));
            }
            warnings.push(place.warning(
                WarningKind::NothingRemoved,
                format!("no earlier layer has the {kind} `{name}`, so nothing is dropped"),
            ));
        }
    }
    Ok(())
}

fn names<'a>(document: &'a Value, table: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    document.get(table).into_iter().flat_map(Value::keys)
}
