//! `include`: lays a scene over other scene files, such as a studio's shared settings.

use super::key_type::KeyType;
use super::rules::merge;
use crate::base::diagnostic::Result;
use crate::base::{files, limits};
use crate::scene::document::{Kind, Place, Value, from_value};
use crate::scene::spec::{List, ScenePath, items, require_version};
use std::path::{Path, PathBuf};

#[derive(serde::Deserialize)]
struct Includes {
    include: Option<List<ScenePath>>,
}

/// Lays `document` over the files that it includes, and adds those files to `files_read`.
/// `chain` holds the files whose includes led here, so that a cycle is found.
pub fn resolve_includes(document: &mut Value, chain: &[&Path], files_read: &mut Vec<PathBuf>) -> Result<()> {
    if document.get("include").is_none() {
        return Ok(());
    }
    let includes: Includes = from_value(document)?;
    let place = Place::root(document).key("include");
    document.remove(&["include"]);
    let mut merged = Value::new(Kind::Table(Vec::new()), &document.origin);
    for path in items(&includes.include) {
        let layer = read_included(&path.resolve(), &place, chain, files_read)?;
        merge(&mut merged, layer, KeyType::scene())?;
    }
    merge(&mut merged, document.clone(), KeyType::scene())?;
    *document = merged;
    Ok(())
}

/// Reads one included file, with its own includes. `place` is the key that names it.
fn read_included(path: &Path, place: &Place, chain: &[&Path], files_read: &mut Vec<PathBuf>) -> Result<Value> {
    let bytes = files::read_within(path, limits::SCENE_BYTES).map_err(|error| place.locate(error))?;
    let is_cycle = chain.iter().any(|earlier| earlier.canonicalize().ok() == path.canonicalize().ok());
    let chain = [chain, &[path]].concat();
    if is_cycle {
        let steps: Vec<String> = chain.iter().map(|file| file.display().to_string()).collect();
        return Err(place.error(format!("the includes form a cycle: {}", steps.join(" -> "))));
    }
    files_read.push(path.to_owned());
    limits::INCLUDES.check(files_read.len()).map_err(|error| place.locate(error))?;
    let mut layer = Value::from_file(path, bytes).map_err(|error| error.in_file(path))?;
    require_version(&layer)?;
    resolve_includes(&mut layer, &chain, files_read)?;
    Ok(layer)
}
