//! Where an asset path leads, by the rules of OpenUSD's default resolver.

use super::bytes::Bytes;
use crate::base::diagnostic::{Error, Result};
use std::fmt;
use std::path::{Component, Path, PathBuf};

/// A file, or a member of a `.usdz` package.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// The file on disk.
    pub file: PathBuf,
    /// The member of each nested package, outermost first.
    members: Vec<String>,
}

impl Location {
    pub fn new(file: &Path) -> Self {
        Self { file: file.to_owned(), members: Vec::new() }
    }

    /// Follows an asset path that is written in the layer at this location. The result may not exist.
    pub fn resolve(&self, asset: &str) -> Result<Self> {
        let asset = asset.split(":SDF_FORMAT_ARGS:").next().unwrap_or_default().replace('\\', "/");
        if has_uri_scheme(&asset) {
            let error = Error::input(format!("the asset path `{asset}` needs a studio's asset resolver"));
            return Err(error.help("flatten the stage with `usdcat --flatten` where that resolver is installed"));
        }
        let mut pieces =
            if asset.ends_with(']') { asset.trim_end_matches(']').split('[').collect() } else { vec![&*asset] };
        let outer = pieces.remove(0);
        let mut found = self.beside(outer);
        let is_search_path = !outer.starts_with("./") && !outer.starts_with("../");
        if is_search_path && !found.exists() {
            found = self.search(outer).unwrap_or(found);
        }
        found.members.extend(pieces.into_iter().map(str::to_owned));
        Ok(found)
    }

    fn beside(&self, asset: &str) -> Self {
        let join = |layer: &Path| normalize(&layer.parent().unwrap_or(layer).join(asset));
        let mut found = self.clone();
        match found.members.last_mut() {
            Some(member) if !asset.starts_with('/') => {
                *member = join(Path::new(member)).to_string_lossy().replace('\\', "/")
            }
            _ => found = Self::new(&join(&self.file)),
        }
        found
    }

    /// Looks at the top of the package, then along OpenUSD's search path.
    fn search(&self, asset: &str) -> Option<Self> {
        let mut places = Vec::new();
        if let Some((_, outer)) = self.members.split_last() {
            places.push(Self { file: self.file.clone(), members: outer.to_vec() }.member(asset));
        }
        if let Some(folders) = std::env::var_os("PXR_AR_DEFAULT_SEARCH_PATH") {
            places.extend(std::env::split_paths(&folders).map(|folder| Self::new(&folder.join(asset))));
        }
        places.into_iter().find(Self::exists)
    }

    pub fn member(mut self, name: &str) -> Self {
        self.members.push(name.to_owned());
        self
    }

    pub fn exists(&self) -> bool {
        self.file.is_file() && (self.members.is_empty() || self.open().is_ok())
    }

    pub fn is_in_package(&self) -> bool {
        !self.members.is_empty()
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        self.open()?.read_all()
    }

    pub(super) fn open(&self) -> Result<Bytes> {
        let mut bytes = Bytes::open(&self.file)?;
        for member in &self.members {
            bytes = bytes.member(member)?;
        }
        Ok(bytes)
    }

    /// The extension of the innermost name, in lower case.
    pub fn extension(&self) -> String {
        let name = self.members.last().map_or(self.file.as_path(), Path::new);
        name.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        for member in &self.members {
            write!(f, "[{member}")?;
        }
        f.write_str(&"]".repeat(self.members.len()))
    }
}

/// One letter before the colon is a Windows drive.
fn has_uri_scheme(asset: &str) -> bool {
    let is_scheme =
        |name: &str| name.len() > 1 && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-_.".contains(c));
    asset.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme))
}

/// Removes `.` and `..` without following links, as OpenUSD does.
fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}
