//! The keys of a scene that affect its frames, as text. A resume record holds a hash of it.

use super::plan::Plan;
use super::spec::{BurnInSpec, ScenePath, SceneSpec};
use crate::base::choice::name_of;
use crate::base::path_tokens::PathTokens;
use serde_json::Value;

/// Leaves out the keys that only affect movies and sheets, and those in which outputs can differ.
/// The contents of files are hashed separately.
pub fn of(mut spec: SceneSpec, plan: &Plan) -> String {
    (spec.output, spec.outputs, spec.contact_sheet, spec.audio, spec.slate, spec.burn_in) = Default::default();
    (spec.shot.name, spec.shot.fps, spec.warnings) = Default::default();
    (spec.shot.artist, spec.shot.date, spec.shot.version, spec.shot.timecode, spec.variables) = Default::default();
    let mut keys = serde_json::to_value(&spec).unwrap_or_default();
    simplify(&mut keys);
    // The scene's size counts for every output, because the cameras are framed for it.
    let [width, height] = plan.size;
    let framing = if plan.burn_ins_change_framing() { format!(" in {}", plan.framed_area()) } else { String::new() };
    format!("{keys} {width}x{height} {} {}{framing}", name_of(plan.quality), plan.rate)
}

/// The keys of a burn-in, with the keys of the scene that only burn-ins show.
pub fn of_burn_in(spec: &BurnInSpec, scene: &SceneSpec, tokens: &PathTokens) -> String {
    let mut keys = serde_json::json!([spec, scene.shot.timecode, tokens.0]);
    simplify(&mut keys);
    keys.to_string()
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
