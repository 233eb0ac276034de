//! The folders that a job reads and writes in, as variables that a scheduler can map to a node's own paths.

use crate::base::diagnostic::Result;
use crate::base::pattern::Pattern;
use crate::scene::ScenePath;
use std::path::{Path, PathBuf};

/// Each folder is absolute, and is written as in a pattern.
pub struct MappedFolders(Vec<PathBuf>);

impl MappedFolders {
    /// Takes the folder of each path, so that a rule for any folder above it applies.
    /// While there are more than `limit`, the two that are closest are replaced by the folder that holds both.
    pub fn new(paths: &[ScenePath], limit: usize) -> Result<Self> {
        let mut folders = Vec::new();
        for path in paths.iter().filter(|path| !path.is_built_in()) {
            let pattern = path.absolute_pattern()?;
            let is_fixed = |folder: &&Path| !Pattern::has_tokens(&folder.to_string_lossy());
            folders.extend(Path::new(&pattern).ancestors().skip(1).find(is_fixed).map(Path::to_owned));
        }
        loop {
            folders.sort();
            folders.dedup();
            let shared = folders.windows(2).map(|pair| common_folder(&pair[0], &pair[1]));
            match shared.enumerate().max_by_key(|(_, folder)| folder.components().count()) {
                Some((index, folder)) if folders.len() > limit => drop(folders.splice(index..index + 2, [folder])),
                _ => return Ok(Self(folders)),
            }
        }
    }

    /// Each variable's name, with the folder that it stands for.
    pub fn variables(&self) -> impl Iterator<Item = (String, String)> {
        self.0.iter().enumerate().map(|(index, folder)| (name(index), Pattern::unescape(&folder.to_string_lossy())))
    }

    /// Writes a path as a command's argument.
    pub fn argument(&self, path: &ScenePath) -> Result<String> {
        let (variable, rest) = self.split(path)?;
        Ok(variable + &rest)
    }

    /// Writes a path as a scene holds it.
    pub fn in_scene(&self, path: &ScenePath) -> Result<String> {
        let (variable, rest) = self.split(path)?;
        Ok(variable + &ScenePath::escape_pattern(&rest))
    }

    /// Gives the variable of the nearest folder that holds a path, and the rest of the path as a pattern.
    fn split(&self, path: &ScenePath) -> Result<(String, String)> {
        let pattern = path.absolute_pattern()?;
        // In sorted order, a folder comes after those that hold it.
        for (index, folder) in self.0.iter().enumerate().rev() {
            if let Ok(rest) = Path::new(&pattern).strip_prefix(folder) {
                return Ok((format!("${{{}}}/", name(index)), rest.to_string_lossy().into_owned()));
            }
        }
        Ok((String::new(), pattern))
    }
}

fn name(index: usize) -> String {
    format!("Folder{}", index + 1)
}

fn common_folder(a: &Path, b: &Path) -> PathBuf {
    a.ancestors().find(|folder| b.starts_with(folder)).unwrap_or(Path::new("")).to_owned()
}
