//! Finds the files that a model names, perhaps by paths from another machine.

use crate::base::files;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

/// The folders where exporters and Maya projects keep textures, relative to the model.
const TEXTURE_FOLDERS: [&str; 6] = ["textures", "images", "maps", "sourceimages", "../textures", "../sourceimages"];
/// No more than this many components at the end of a stored path are tried, which bounds the search.
const MAX_PATH_COMPONENTS: usize = 6;

/// Lists each folder once, since a set may name thousands of files on a slow network drive.
#[derive(Default)]
pub struct FileSearch {
    /// For each folder, its names by their `folded` form.
    listings: HashMap<PathBuf, HashMap<String, String>>,
}

impl FileSearch {
    /// Finds the file that `owner` names as `stored`.
    ///
    /// The path is tried as it is written. Then its leading folders are dropped one by one, and the rest is tried beside
    /// the owner and in the usual texture folders.
    pub fn locate(&mut self, owner: &Path, stored: &str) -> Option<PathBuf> {
        let folder = files::folder_of(owner);
        let stored = stored.replace('\\', "/");
        if !stored.starts_with("//") {
            let as_written = folder.join(&stored);
            if as_written.is_file() {
                return Some(as_written);
            }
            let start = if stored.starts_with('/') { Path::new("/") } else { folder };
            if let Some(found) = self.follow(start, stored.split('/')) {
                return Some(found);
            }
        }
        let embedded_folder = format!("{}.fbm", owner.file_stem()?.to_string_lossy());
        let components: Vec<&str> = stored.split('/').filter(|component| !component.is_empty()).collect();
        for skipped in components.len().saturating_sub(MAX_PATH_COMPONENTS)..components.len() {
            for subfolder in [".", &embedded_folder].into_iter().chain(TEXTURE_FOLDERS) {
                let relative = subfolder.split('/').chain(components[skipped..].iter().copied());
                if let Some(found) = self.follow(folder, relative) {
                    return Some(found);
                }
            }
        }
        None
    }

    /// Returns the file at the end of a relative path, whose names may be spelt differently on disk.
    fn follow<'a>(&mut self, start: &Path, components: impl Iterator<Item = &'a str>) -> Option<PathBuf> {
        let mut path = start.to_owned();
        for component in components.filter(|component| !matches!(*component, "" | ".")) {
            if component == ".." {
                path.push(component);
                continue;
            }
            let listing = self.listings.entry(path.clone()).or_insert_with(|| {
                files::names_in(&path).into_iter().rev().map(|name| (folded(&name), name)).collect()
            });
            let on_disk = listing.get(&folded(component))?;
            // A folder may hold two names that differ only in case.
            let is_exact = on_disk == component || path.join(component).exists();
            path.push(if is_exact { component } else { on_disk });
        }
        path.is_file().then_some(path)
    }
}

/// Windows and macOS ignore letter case, and macOS stores an accent apart from its letter.
fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}
