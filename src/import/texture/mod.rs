//! Finds and decodes the textures that models refer to. Every importer goes through `PictureFinder`.

mod channels;
mod finder;
mod search;
mod source;
mod udim;

pub use channels::{ALPHA, PictureChannel};
pub use finder::{FoundPicture, PictureFinder, Reference};
pub use search::FileSearch;
pub use source::ImageSource;
pub use udim::{Tile, may_be_tiled};

use crate::base::diagnostic::{Error, Result, Warnings};
use crate::base::files::Asset;
use crate::model::{Texture, Wrap};
use glam::{Affine2, Vec2};
use std::path::Path;

/// Reads a picture that a scene names as a texture, or its UDIM tiles. Adds their files to `files_read`.
pub fn load_texture(path: &Path, files_read: &mut Vec<Asset>, warnings: &mut Warnings) -> Result<Texture> {
    let stored = path.to_string_lossy().into_owned();
    if !udim::has_token(&stored) {
        let file = Asset::new(path);
        let source = ImageSource::File(file.clone());
        source.measure().map_err(|error| error.in_file(path))?;
        files_read.push(file);
        return Ok(Texture::repeating(source.deferred(&stored)));
    }
    let mut finder = PictureFinder::default();
    // A scene's paths are exact, so no other folder is searched.
    let resolve = |tile: &str| Path::new(tile).is_file().then(|| Ok(ImageSource::file(tile)));
    let found = finder.find(Reference { owners: &[], paths: &[stored], tiles: &[], resolve: &resolve });
    let atlas_from_st =
        found.atlas_from_st.ok_or_else(|| Error::input("none of the UDIM tiles exists").in_file(path))?;
    files_read.extend(finder.finish(warnings));
    let atlas = Texture {
        wrap: [Wrap::Clamp; 2],
        texture_from_uv: with_v_down(atlas_from_st),
        ..Texture::repeating(found.picture)
    };
    atlas.picture.size().map_err(Error::input)?;
    Ok(atlas)
}

/// Converts a texture's placement from a file in which V runs up, to our meshes in which it runs down.
pub fn with_v_down(picture_from_st: Affine2) -> Affine2 {
    let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
    flip * picture_from_st * flip
}
