//! `include`: a studio's shared settings, laid under a scene's own.

use super::document::Value;
use super::spec::{self, List, ScenePath, items};
use crate::base::diagnostic::Result;
use crate::base::{files, limits};
use std::path::{Path, PathBuf};

#[derive(serde::Deserialize)]
struct Includes {
    include: Option<List<ScenePath>>,
}

pub fn parse(path: &Path, bytes: Vec<u8>) -> Result<Value> {
    limits::SCENE_BYTES.check(bytes.len())?;
    Value::parse(&files::decode_text(bytes)?, &path.display().to_string(), path.parent().unwrap_or(Path::new("")))
}

/// Merges what `document` includes into it, and adds those files to `read`. `chain` is the files that led here.
pub fn resolve(document: &mut Value, chain: &[&Path], read: &mut Vec<PathBuf>) -> Result<()> {
    if document.get("include").is_none() {
        return Ok(());
    }
    let (includes, place) = (super::deserialize::from_value::<Includes>(document)?, document.place().key("include"));
    document.remove(&["include"]);
    let mut layers = Vec::new();
    for path in items(&includes.include).iter().map(ScenePath::resolve) {
        let bytes = files::read_within(&path, limits::SCENE_BYTES).map_err(|error| place.locate(error))?;
        let is_cycle = chain.iter().any(|earlier| earlier.canonicalize().ok() == path.canonicalize().ok());
        let chain = [chain, &[&path]].concat();
        let steps: Vec<String> = chain.iter().map(|file| file.display().to_string()).collect();
        place.require(!is_cycle, format!("the includes form a cycle: {}", steps.join(" -> ")))?;
        read.push(path.clone());
        limits::INCLUDES.check(read.len()).map_err(|error| place.locate(error))?;
        let mut layer = parse(&path, bytes).map_err(|error| error.in_file(&path))?;
        spec::require_version(&layer)?;
        resolve(&mut layer, &chain, read)?;
        layers.push(layer);
    }
    let origin = document.origin.clone();
    for mut under in layers.into_iter().rev() {
        std::mem::swap(document, &mut under);
        document.merge(under);
    }
    document.origin = origin;
    Ok(())
}
