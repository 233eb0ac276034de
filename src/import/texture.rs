//! Finds and decodes the texture files that models refer to.

use crate::base::diagnostic::{Error, Result, Warning, ensure};
use crate::base::{files, limits};
use crate::model::Deferred;
use crate::model::picture::Picture;
use std::path::{Path, PathBuf};

const KTX2_SIGNATURE: &[u8] = b"\xABKTX 20\xBB";
/// The folders where exporters and Maya projects keep textures, relative to the model.
const TEXTURE_FOLDERS: [&str; 6] = ["textures", "images", "maps", "sourceimages", "../textures", "../sourceimages"];
/// No more than this many components at the end of a stored path are tried, which bounds the search.
const MAX_PATH_COMPONENTS: usize = 6;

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

/// Where a texture's encoded bytes are.
pub enum ImageSource {
    Embedded(Vec<u8>),
    File(PathBuf),
}

impl ImageSource {
    /// Returns the path of the file, unless the picture is embedded in the model.
    fn file(&self) -> Option<PathBuf> {
        match self {
            Self::Embedded(_) => None,
            Self::File(path) => Some(path.clone()),
        }
    }

    fn decode(&self) -> Result<Picture> {
        match self {
            Self::Embedded(bytes) => decode(bytes),
            Self::File(path) => decode(&files::read_bytes(path)?),
        }
    }
}

/// Makes a picture that is decoded on first use, and adds its file to `files_read`.
///
/// An error becomes a warning, which is shown only if the picture is used.
pub fn deferred(name: String, source: Result<ImageSource>, files_read: &mut Vec<PathBuf>) -> Deferred {
    files_read.extend(source.as_ref().ok().and_then(ImageSource::file));
    Deferred::new(move || source.and_then(|source| source.decode()).map_err(|error| left_out(&name, error)))
}

/// Reads a picture that a scene names as a texture.
pub fn load_texture(path: &Path) -> Result<Picture> {
    ImageSource::File(path.to_owned()).decode().map_err(|error| error.in_file(path))
}

fn left_out(name: &str, error: Error) -> Warning {
    Warning::from(error.without_place().context(format!("the texture `{name}` is left out")))
}

/// Finds a file that `model` refers to, perhaps by a path from another machine.
///
/// The path is tried as it is written. Then its leading folders are dropped one by one, and the rest is tried beside
/// the model and in the usual texture folders.
pub fn locate(model: &Path, stored: &str) -> Option<PathBuf> {
    let folder = files::folder_of(model);
    let stored = stored.replace('\\', "/");
    let as_written = folder.join(&stored);
    if as_written.is_file() && !stored.starts_with("//") {
        return Some(as_written);
    }
    let embedded_folder = format!("{}.fbm", model.file_stem()?.to_string_lossy());
    let components: Vec<&str> = stored.split('/').filter(|component| !component.is_empty()).collect();
    for skipped in components.len().saturating_sub(MAX_PATH_COMPONENTS)..components.len() {
        for subfolder in [".", &embedded_folder].into_iter().chain(TEXTURE_FOLDERS) {
            let mut relative = subfolder.split('/').chain(components[skipped..].iter().copied());
            if let Some(found) = relative.try_fold(folder.to_owned(), join_ignoring_case)
                && found.is_file()
            {
                return Some(found);
            }
        }
    }
    None
}

/// Finds an entry of a folder in any letter case. Paths that were stored on Windows or macOS often have the wrong case.
fn join_ignoring_case(folder: PathBuf, component: &str) -> Option<PathBuf> {
    if component == "." {
        return Some(folder);
    }
    let exact = folder.join(component);
    if exact.exists() {
        return Some(exact);
    }
    let component = component.to_lowercase();
    files::names_in(&folder).into_iter().find(|name| name.to_lowercase() == component).map(|name| folder.join(name))
}
