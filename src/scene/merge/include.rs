//! `include`: lays a scene over other scene files, such as a studio's shared settings.

use super::key_type::KeyType;
use super::removal::Removal;
use super::rules::merge;
use super::unset::find_key;
use crate::base::diagnostic::{Result, Warnings};
use crate::base::{files, limits};
use crate::scene::document::{Kind, Place, Value, from_value};
use crate::scene::spec::{List, ScenePath, items, require_version};
use std::path::{Path, PathBuf};

/// The keys that say how a layer is laid over the earlier ones. They are not part of the merged scene.
#[derive(serde::Deserialize)]
struct LayerKeys {
    include: Option<List<ScenePath>>,
    unset: Option<List<String>>,
}

/// What is known of a scene's layers once they are merged.
#[derive(Clone, Debug, Default)]
pub struct Layers {
    /// The files that were included.
    pub files: Vec<PathBuf>,
    /// The keys that `unset` removed.
    pub removals: Vec<Removal>,
    pub warnings: Warnings,
}

impl Layers {
    /// Lays `document` over the files that it includes. `source` is its own file.
    pub fn resolve_includes(&mut self, document: &mut Value, source: Option<&Path>) -> Result<()> {
        if document.get("include").is_some() || document.get("unset").is_some() {
            let mut merged = Value::new(Kind::Table(Vec::new()), &document.origin);
            self.lay_over(&mut merged, document.clone(), source.as_slice())?;
            *document = merged;
        }
        Ok(())
    }

    /// Lays the includes of `layer` over `earlier`, then removes the keys that it unsets, and then lays its own keys over.
    /// `chain` holds the files whose includes led here, so that a cycle is found.
    pub fn lay_over(&mut self, earlier: &mut Value, mut layer: Value, chain: &[&Path]) -> Result<()> {
        let keys: LayerKeys = from_value(&layer)?;
        let root = Place::root(&layer);
        layer.remove(&["include"]);
        for path in items(&keys.include).iter().map(ScenePath::resolve) {
            let included = self.read_included(&path, &root.key("include"), chain)?;
            self.lay_over(earlier, included, &[chain, &[&path]].concat())?;
        }
        if let Some(list) = layer.remove(&["unset"]) {
            // Each key is looked for before any is removed, so that a list may hold both a table and one of its keys.
            let before = earlier.clone();
            for key in items(&keys.unset) {
                if let Some(path) = find_key(&before, key, &root.key("unset"), &mut self.warnings)? {
                    earlier.remove(&path);
                    self.removals.push(Removal { path, origin: list.origin.clone() });
                }
            }
        }
        merge(earlier, layer, KeyType::scene())
    }

    /// Reads one included file. `place` is the key that names it.
    fn read_included(&mut self, path: &Path, place: &Place, chain: &[&Path]) -> Result<Value> {
        let bytes = files::read_within(path, limits::SCENE_BYTES).map_err(|error| place.locate(error))?;
        if chain.iter().any(|earlier| earlier.canonicalize().ok() == path.canonicalize().ok()) {
            let steps: Vec<String> = chain.iter().chain([&path]).map(|file| file.display().to_string()).collect();
            return Err(place.error(format!("the includes form a cycle: {}", steps.join(" -> "))));
        }
        self.files.push(path.to_owned());
        limits::INCLUDES.check(self.files.len()).map_err(|error| place.locate(error))?;
        let layer = Value::from_file(path, bytes).map_err(|error| error.in_file(path))?;
        require_version(&layer)?;
        Ok(layer)
    }
}
