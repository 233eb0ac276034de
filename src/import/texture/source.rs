//! Decodes a texture from a file, or from bytes that a model holds.

use crate::base::diagnostic::{Error, Result, Warning, WarningKind, ensure};
use crate::base::files::Asset;
use crate::base::limits;
use crate::model::picture::Picture;
use crate::model::{Deferred, WeakDeferred};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

const KTX2_SIGNATURE: &[u8] = b"\xABKTX 20\xBB";

/// The picture of each file that some model uses, by its real path. All models then share one copy on the device.
static BY_FILE: Mutex<BTreeMap<PathBuf, (Asset, WeakDeferred)>> = Mutex::new(BTreeMap::new());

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
    File(Asset),
}

impl ImageSource {
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self::File(Asset::new(path.as_ref()))
    }

    pub(super) fn measure(&self) -> Result<[u32; 2]> {
        let bytes = self.bytes()?;
        if bytes.starts_with(KTX2_SIGNATURE) {
            decode(&bytes).map(|picture| picture.size())
        } else {
            Picture::measure(&bytes)
        }
    }

    /// `name` is for its warning.
    pub(super) fn deferred(self, name: &str) -> Deferred {
        let Self::File(file) = &self else { return self.unshared(name) };
        let real_path = file.path().canonicalize().unwrap_or_else(|_| file.path().to_owned());
        let file = file.clone();
        let mut by_file = BY_FILE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((known, picture)) = by_file.get(&real_path)
            && known.has_version_of(&file)
            && let Some(picture) = picture.upgrade()
        {
            return picture;
        }
        let picture = self.unshared(name);
        by_file.insert(real_path, (file, picture.downgrade()));
        picture
    }

    fn unshared(self, name: &str) -> Deferred {
        let to_measure = Arc::new((self, name.to_owned()));
        let to_decode = to_measure.clone();
        Deferred::new(
            move || to_measure.0.measure().map_err(|error| left_out(&to_measure.1, error)),
            move || {
                let (source, name) = &*to_decode;
                let fault = |error: Error| error.without_place().context(format!("the texture `{name}`"));
                let decoded = source.bytes().and_then(|bytes| decode(&bytes));
                decoded.map(Arc::new).map_err(|error| Warning::of_error(WarningKind::MissingTexture, fault(error)))
            },
        )
    }

    fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Embedded(bytes) => Ok(bytes.into()),
            Self::File(file) => file.read_again().map(Cow::from),
        }
    }
}

/// Makes the warning for a texture that cannot be read.
pub(super) fn left_out(name: &str, error: Error) -> Warning {
    Warning::of_error(
        WarningKind::MissingTexture,
        error.without_place().context(format!("the texture `{name}` is left out")),
    )
}
