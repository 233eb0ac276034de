//! Lays a view over its scene.

use super::key_type::KeyType;
use super::rules::merge;
use super::set::set;
use crate::base::diagnostic::Result;
use crate::scene::document::{Kind, Value};

/// The scene that the view `name` shows. It has no views of its own.
pub fn apply_view(document: &Value, name: &str) -> Result<Value> {
    let mut scene = document.clone();
    let Some(mut view) = scene.remove(&["view", name]).filter(Value::is_table) else { return Ok(scene) };
    scene.remove(&["view"]);
    for key in ["label", "measured", "movie", "offset"] {
        view.remove(&[key]);
    }
    if let Some(camera) = view.remove(&["camera"]) {
        apply_camera(&mut scene, camera)?;
    }
    merge(&mut scene, view, KeyType::scene())?;
    Ok(scene)
}

/// A view's camera is used for the whole shot, unless it only asks to see the scene's cameras from outside.
fn apply_camera(scene: &mut Value, camera: Value) -> Result<()> {
    let is_witness = camera.keys().eq(["witness"]);
    if let Some(cameras) = scene.get("cameras").cloned()
        && is_witness
    {
        for name in cameras.keys() {
            set(scene, &["cameras", name], camera.clone())?;
        }
        if scene.get("camera").is_none() {
            return Ok(());
        }
    }
    if !is_witness {
        scene.remove(&["shot", "cuts"]);
    }
    // A front, side or top view frames the action itself, wherever the scene's camera stands.
    if camera.get("orthographic").is_some() {
        scene.remove(&["camera"]);
    }
    set(scene, &["camera"], camera)
}

/// Makes each view readable by itself. A view may change a part of one of the scene's values, such as the `ease` of a
/// keyed value or one item of a list. That part is replaced by the whole changed value.
pub fn complete_views(document: &Value) -> Result<Value> {
    let mut completed = document.clone();
    let Some(Value { kind: Kind::Table(views), .. }) = completed.entry_mut("view") else { return Ok(completed) };
    for (name, view) in views {
        complete(view, &apply_view(document, name)?, KeyType::scene());
    }
    Ok(completed)
}

fn complete(layer: &mut Value, merged: &Value, key_type: &KeyType) {
    let Kind::Table(entries) = &mut layer.kind else { return };
    if matches!(key_type, KeyType::Keyed) || matches!(merged.kind, Kind::Array(_)) {
        *layer = merged.clone();
        return;
    }
    for (key, value) in entries {
        if let Some(merged) = merged.get(key) {
            complete(value, merged, key_type.key(key));
        }
    }
}
