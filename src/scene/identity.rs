//! The keys of a scene that affect its frames, as text. `--resume` hashes it to find stale frames.

use super::plan::Plan;
use super::spec::SceneSpec;
use serde_json::Value;
use std::path::Path;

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
    drop_folders(&mut keys);
    format!("{keys} {:?} {:?} {}", plan.size, plan.quality, plan.rate)
}

/// Keeps only the file name of each path, so that a project can be moved or mounted elsewhere.
fn drop_folders(value: &mut Value) {
    const PATH_KEYS: [&str; 8] = ["mesh", "track", "model", "file", "path", "environment", "font", "logo"];
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_folders),
        Value::Object(fields) => {
            for (key, field) in fields {
                match field.as_str().map(Path::new) {
                    Some(path) if path.is_absolute() && PATH_KEYS.contains(&key.as_str()) => {
                        *field = path.file_name().unwrap_or_default().to_string_lossy().into();
                    }
                    _ => drop_folders(field),
                }
            }
        }
        _ => {}
    }
}
