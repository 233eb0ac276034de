//! What of a scene bears on its frames, so that `--resume` can tell a stale one.

use super::Plan;
use super::spec::SceneSpec;
use serde_json::Value;

/// Files count by their contents, which are hashed apart.
pub fn of(mut spec: SceneSpec, plan: &Plan) -> String {
    (spec.output, spec.outputs, spec.contact_sheet, spec.audio, spec.slate) = Default::default();
    (spec.shot.name, spec.shot.fps) = (plan.dailies.burn_in.as_ref().map(|_| plan.name.clone()), None);
    if plan.dailies.burn_in.is_none() {
        (spec.shot.artist, spec.shot.date, spec.shot.version, spec.shot.timecode, spec.variables) = Default::default();
    }
    let mut keys = serde_json::to_value(&spec).unwrap_or_default();
    drop_folders(&mut keys);
    format!("{keys} {:?} {:?} {}", plan.size, plan.quality, plan.rate)
}

fn drop_folders(value: &mut Value) {
    const PATH_KEYS: [&str; 8] = ["mesh", "track", "model", "file", "path", "environment", "font", "logo"];
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_folders),
        Value::Object(fields) => {
            for (key, field) in fields {
                match field
                    .as_str()
                    .map(std::path::Path::new)
                    .filter(|path| path.is_absolute() && PATH_KEYS.contains(&key.as_str()))
                {
                    Some(path) => *field = path.file_name().unwrap_or_default().to_string_lossy().into(),
                    None => drop_folders(field),
                }
            }
        }
        _ => {}
    }
}
