//! Finding and decoding the pictures that models name.

use crate::base::diagnostic::{Error, Result, Warning, ensure};
use crate::base::{files, limits};
use crate::model::Deferred;
use crate::model::picture::Picture;
use std::path::{Path, PathBuf};

const KTX2_SIGNATURE: &[u8] = b"\xABKTX 20\xBB";

/// Decodes by content, since names and media types are often wrong.
fn decode(bytes: &[u8]) -> Result<Picture> {
    if !bytes.starts_with(KTX2_SIGNATURE) {
        return Picture::decode(bytes);
    }
    let unreadable = |error| Error::input(format!("the KTX2 picture cannot be decoded: {error:?}"));
    let transcoder = basisu::Transcoder::new(bytes).map_err(unreadable)?;
    let (width, height) = transcoder.base_dimensions();
    limits::TEXTURE_SIDE.check(width.max(height))?;
    let rgba = transcoder.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE).map_err(unreadable)?;
    ensure!(
        !rgba.is_empty() && rgba.len() == width as usize * height as usize * 4,
        "the KTX2 picture is not of its stated size"
    );
    Ok(Picture::from_rgba(width, height, &rgba))
}

/// A picture as a model holds or names it.
pub enum Stored {
    Embedded(Vec<u8>),
    File(PathBuf),
}

impl Stored {
    /// Notes a file among those that the model reads.
    pub fn noted(self, files_read: &mut Vec<PathBuf>) -> Self {
        if let Self::File(path) = &self {
            files_read.push(path.clone());
        }
        self
    }

    pub fn decode(&self) -> Result<Picture> {
        match self {
            Self::Embedded(bytes) => decode(bytes),
            Self::File(path) => decode(&files::read_bytes(path)?),
        }
    }
}

/// What is wrong with the picture is told only if it comes to be used.
pub fn deferred(name: String, stored: Result<Stored>) -> Deferred {
    Deferred::new(move || stored.and_then(|stored| stored.decode()).map_err(|error| missing(&name, error)))
}

pub fn missing(name: &str, error: Error) -> Warning {
    Warning::from(error.without_place().context(format!("the texture `{name}` is left out")))
}

/// Finds a file that a model in `folder` names, perhaps by a path from another machine: as it is
/// written, then by ever shorter tails of that path, beside the model and in the usual texture folders.
pub fn locate(model: &Path, stored: &str) -> Option<PathBuf> {
    let folder = files::folder_of(model);
    let stored = stored.replace('\\', "/");
    let as_written = folder.join(&stored);
    if as_written.is_file() && !stored.starts_with("//") {
        return Some(as_written);
    }
    let embedded_folder = format!("{}.fbm", model.file_stem()?.to_string_lossy());
    let homes = [".", &embedded_folder, "textures", "images", "maps", "sourceimages", "../textures", "../sourceimages"];
    let steps: Vec<&str> = stored.split('/').filter(|step| !step.is_empty()).collect();
    let tails = (steps.len().saturating_sub(6)..steps.len()).map(|skipped| &steps[skipped..]);
    tails.flat_map(|tail| homes.map(|home| (home, tail))).find_map(|(home, tail)| {
        let found = home.split('/').chain(tail.iter().copied()).try_fold(folder.to_owned(), step_ignoring_case)?;
        found.is_file().then_some(found)
    })
}

/// Files from Windows and macOS often differ in case from the names stored for them.
fn step_ignoring_case(folder: PathBuf, step: &str) -> Option<PathBuf> {
    if step == "." {
        return Some(folder);
    }
    let exact = folder.join(step);
    if exact.exists() {
        return Some(exact);
    }
    let step = step.to_lowercase();
    files::names_in(&folder).into_iter().find(|name| name.to_lowercase() == step).map(|name| folder.join(name))
}
