//! The copy of a cut that a farm job holds: the edit, and a printed scene for each shot.

use super::listing::Listing;
use super::source::{NamedSource, Source};
use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::files;
use crate::base::path_tokens::PathTokens;
use crate::base::pattern::Pattern;
use crate::base::time::Rate;
use crate::scene::{Scene, ScenePath};
use crate::timeline::Edit;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;

/// A cut while it is in memory. Its paths are printed last, since a scheduler may map them.
pub struct JobFile {
    pub(super) listing: Listing,
    /// For each source that is rendered, its scene without its models.
    pub(super) scenes: Vec<Option<Scene>>,
    pub(super) edit: Edit,
    pub(super) sequence: Scene,
    pub(super) rate: Rate,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    sweatbox_cut: u32,
    rate: String,
    sequence: String,
    is_conformed: bool,
    sources: Vec<(String, StoredSource)>,
    clip_sources: Vec<Option<usize>>,
    edit: Edit,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredSource {
    Scene(String),
    Pictures(String),
    Sound(String),
    Placeholder,
}

impl JobFile {
    pub const NAME: &str = "cut.json";

    pub(super) fn has_extension(path: &Path) -> bool {
        files::extension(path) == "json"
    }

    /// `path_text` writes each path as a scene would hold it.
    pub fn print(&self, path_text: &mut dyn FnMut(&ScenePath) -> Result<String>) -> Result<String> {
        let path_of =
            |pattern: &Pattern| ScenePath { folder: PathBuf::new(), text: Pattern::escape(&pattern.to_string()) };
        let mut sources = Vec::new();
        for (named, scene) in self.listing.sources.iter().zip(&self.scenes) {
            let stored = match (&named.source, scene) {
                (_, Some(scene)) => StoredSource::Scene(scene.to_toml_with(path_text)?),
                (Source::Pictures(pattern), _) => StoredSource::Pictures(path_text(&path_of(pattern))?),
                (Source::Sound(path), _) => StoredSource::Sound(path_text(&path_of(&Pattern::file(path)))?),
                _ => StoredSource::Placeholder,
            };
            sources.push((named.name.clone(), stored));
        }
        let stored = Stored {
            sweatbox_cut: VERSION,
            rate: self.rate.to_string(),
            sequence: self.sequence.to_toml_with(path_text)?,
            is_conformed: self.listing.is_conformed,
            sources,
            clip_sources: self.listing.clip_sources.clone(),
            edit: self.edit.clone(),
        };
        Ok(format!("{:#}\n", serde_json::json!(stored)))
    }

    pub(super) fn read(path: &Path) -> Result<(Listing, Edit, Scene, Rate)> {
        let parse = || {
            let stored: Stored = serde_json::from_slice(&files::read_bytes(path)?)
                .map_err(|error| Error::input(format!("this is not the cut of a farm job: {error}")))?;
            ensure!(
                stored.sweatbox_cut == VERSION,
                "this sweatbox reads version {VERSION} cuts, not {}",
                stored.sweatbox_cut
            );
            let is_whole = stored.edit.is_consistent()
                && stored.clip_sources.len() == stored.edit.clips.len()
                && stored.clip_sources.iter().flatten().all(|&source| source < stored.sources.len());
            ensure!(is_whole, "the cut's clips do not match its sources");
            let pattern =
                |text: &str| Pattern::of_input(Path::new(""), &ScenePath::parse(text)?.text, &PathTokens::default());
            let mut sources = Vec::new();
            for (name, source) in stored.sources {
                let source = match source {
                    StoredSource::Scene(text) => Source::PrintedScene(text),
                    StoredSource::Pictures(text) => Source::Pictures(pattern(&text)?),
                    StoredSource::Sound(text) => Source::Sound(pattern(&text)?.path(0)),
                    StoredSource::Placeholder => Source::Placeholder,
                };
                sources.push(NamedSource { name, source });
            }
            let listing = Listing { sources, clip_sources: stored.clip_sources, is_conformed: stored.is_conformed };
            Ok((listing, stored.edit, Scene::sequence_from_toml(&stored.sequence)?, stored.rate.parse()?))
        };
        parse().map_err(|error: Error| error.in_file(path))
    }
}
