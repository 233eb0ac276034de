//! What a cut does with scenes: it makes one for the whole sequence, and hands models on from shot to shot.

use super::description::Scene;
use super::document::{Kind, Origin, Value};
use super::library::Library;
use super::merge;
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::import::{self, builtin};
use std::path::Path;

/// The keys that say how pictures are delivered. The others say what one shot shows.
const DELIVERY_KEYS: [&[&str]; 8] = [
    &["output"],
    &["burn_in"],
    &["slate"],
    &["contact_sheet", "columns"],
    &["variables"],
    &["warnings"],
    &["shot", "artist"],
    &["shot", "date"],
];
/// These keys lie within `DELIVERY_KEYS`, but are about one shot.
const SHOT_KEYS: [&[&str]; 4] =
    [&["output", "path"], &["output", "enabled"], &["output", "overlay"], &["slate", "frame"]];

impl Scene {
    /// Whether `path` names a scene or a model, and not finished pictures.
    pub(crate) fn can_open(path: &Path) -> bool {
        let extension = files::extension(path);
        let is_model = import::EXTENSIONS.contains(&extension.as_str());
        is_model || matches!(extension.as_str(), "toml" | "txt") || path.to_string_lossy().starts_with(builtin::PREFIX)
    }

    /// A scene for a whole sequence, with this scene's settings for movies, burn-ins and the slate, and no actors.
    pub(crate) fn for_sequence(&self) -> Result<Self> {
        let mut sequence = Self::from_toml("", "")?;
        sequence.is_sequence = true;
        sequence.document = Value::new(Kind::Table(Vec::new()), &self.document.origin);
        for path in DELIVERY_KEYS {
            if let Some(value) = self.document.find(path) {
                merge::set(&mut sequence.document, path, value.clone())?;
            }
        }
        for path in SHOT_KEYS {
            sequence.document.remove(path);
        }
        Ok(sequence)
    }

    /// Sets a key to plain text. Messages about it name `flag`.
    pub(crate) fn set_text(&mut self, flag: &str, path: &[&str], text: &str) -> Result<()> {
        merge::set(&mut self.document, path, Value::text(text, &Origin::flag(flag)))
    }

    /// Takes the `audio` table of another scene.
    pub(crate) fn copy_audio(&mut self, other: &Self) -> Result<()> {
        other.document.get("audio").map_or(Ok(()), |audio| merge::set(&mut self.document, &["audio"], audio.clone()))
    }

    /// Reads a printed copy of a sequence's scene.
    pub(crate) fn sequence_from_toml(text: &str) -> Result<Self> {
        let mut sequence = Self::from_toml(text, "")?;
        sequence.is_sequence = true;
        Ok(sequence)
    }

    pub(crate) fn has_key(&self, path: &[&str]) -> bool {
        self.document.find(path).is_some()
    }

    /// Takes over the models of an earlier scene that this one's actors use too, so that they are not loaded again.
    pub(crate) fn adopt_models(&self, earlier: Library) {
        // A fault in the keys is reported when the scene is checked.
        let Ok(spec) = self.spec() else { return };
        let wanted: Vec<_> =
            spec.actor.iter().filter_map(|(_, actor)| Some((actor.model.as_ref()?, actor.selection()))).collect();
        self.library.adopt(earlier, &wanted);
    }

    pub(crate) fn into_models(self) -> Library {
        self.library
    }
}
