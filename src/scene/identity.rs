//! The keys of a scene that affect its frames, as text. A resume record holds a hash of it.

use super::plan::Plan;
use super::spec::{ScenePath, SceneSpec};
use crate::base::choice::name_of;
use serde_json::Value;

/// Leaves out the keys that only affect movies and sheets. The contents of files are hashed separately.
pub fn of(mut spec: SceneSpec, plan: &Plan) -> String {
    (spec.output, spec.outputs, spec.contact_sheet, spec.audio, spec.slate) = Default::default();
    spec.shot.fps = None;
    if plan.dailies.burn_in.is_some() {
        spec.shot.name = Some(plan.name.clone());
    } else {
        spec.shot.name = None;
        (spec.shot.artist, spec.shot.date, spec.shot.version, spec.shot.timecode, spec.variables) = Default::default();
    }
    let mut keys = serde_json::to_value(&spec).unwrap_or_default();
    simplify(&mut keys);
    let [width, height] = plan.size;
    format!("{keys} {width}x{height} {} {}", name_of(plan.quality), plan.rate)
}

/// Keeps only the file name of each path, so that a project can be moved or mounted elsewhere.
/// Keys that are not set are dropped, so that a build with more keys gives the same text.
fn simplify(value: &mut Value) {
    if let Some(path) = ScenePath::from_json(value) {
        *value = path.text.rsplit('/').next().into();
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(simplify),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(simplify);
        }
        _ => {}
    }
}
