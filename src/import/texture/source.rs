//! Decodes a texture from a file, or from bytes that a model holds.

use crate::base::diagnostic::{Error, Result, Warning, WarningKind, ensure};
use crate::base::files::Asset;
use crate::base::limits;
use crate::model::picture::Picture;
use std::path::Path;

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

/// Where a texture's encoded bytes are.
pub enum ImageSource {
    Embedded(Vec<u8>),
    File(Asset),
}

impl ImageSource {
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self::File(Asset::new(path.as_ref()))
    }

    pub(super) fn decode(&self) -> Result<Picture> {
        match self {
            Self::Embedded(bytes) => decode(bytes),
            Self::File(file) => decode(&file.read()?),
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
