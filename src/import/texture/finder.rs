//! Turns the texture paths in a model into pictures, each of which is decoded only if it is used.

use super::channels::{Packing, PictureChannel};
use super::search::FileSearch;
use super::source::{ImageSource, left_out};
use super::udim::{self, Atlas, Tile};
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings, listed};
use crate::base::files::{self, Asset};
use crate::model::Deferred;
use glam::Affine2;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The extensions of ordinary pictures, in the order in which they stand in for another file. Lossless ones come first.
///
/// A `.tx` is not among them. It can be decoded, but its colours are often converted for a renderer.
const PICTURE_EXTENSIONS: [&str; 12] =
    ["png", "tif", "tiff", "tga", "exr", "bmp", "jpg", "jpeg", "webp", "dds", "ktx2", "hdr"];

/// How a model names a texture.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    /// The files that the paths may be relative to, the likeliest first.
    pub owners: &'a [&'a Path],
    /// One or more paths of the same picture. Messages quote the first.
    pub paths: &'a [String],
    /// The UDIM tiles that the mesh lies in. The list is empty if they are not known.
    pub tiles: &'a [Tile],
    /// Follows a path by the format's own rules, such as to an embedded picture. After `None`, the disk is searched.
    pub resolve: &'a dyn Fn(&str) -> Option<Result<ImageSource>>,
}

#[derive(Clone)]
pub struct FoundPicture {
    /// If the picture is missing or broken, this gives the warning when it is first used.
    pub picture: Deferred,
    pub exists: bool,
    /// For UDIM tiles, this maps texture coordinates to their atlas. V runs up in both.
    pub atlas_from_st: Option<Affine2>,
}

#[derive(Default)]
pub struct PictureFinder {
    search: FileSearch,
    /// All uses of a file share one fingerprint.
    by_file: HashMap<PathBuf, Asset>,
    packed: HashMap<Packing, Option<Deferred>>,
    files_read: Vec<Asset>,
    /// The names of the pictures that were read in place of a file of another type.
    stand_ins: Vec<String>,
    warnings: Vec<Warning>,
}

impl PictureFinder {
    pub fn find(&mut self, reference: Reference) -> FoundPicture {
        if let Some(tiled) = self.find_tiles(reference) {
            return tiled;
        }
        let missing =
            || Error::input("the file does not exist").help("put it beside the model, or in a `textures` folder there");
        let source = self.source(reference).unwrap_or_else(|| Err(missing()));
        let exists = source.is_ok();
        FoundPicture { picture: self.deferred(&reference.paths[0], source), exists, atlas_from_st: None }
    }

    /// Makes a picture that is decoded on first use. `name` is for its warning.
    pub fn deferred(&mut self, name: &str, source: Result<ImageSource>) -> Deferred {
        match source {
            // A file is listed for each use, so that the list says which use has which file.
            Ok(ImageSource::File(file)) => {
                let file = self.by_file.entry(file.path().to_owned()).or_insert(file).clone();
                self.files_read.push(file.clone());
                ImageSource::File(file).deferred(name)
            }
            Ok(embedded) => embedded.deferred(name),
            Err(error) => {
                self.files_read.push(Asset::missing(Path::new(name)));
                Deferred::unreadable(left_out(name, error))
            }
        }
    }

    /// Makes one picture of up to four channels, or `None` of none. With `is_color`, it is stored as sRGB.
    pub fn pack(&mut self, channels: [Option<PictureChannel>; 4], is_color: bool) -> Option<Deferred> {
        let packing = Packing::new(channels, is_color);
        self.packed.entry(packing.clone()).or_insert_with(|| packing.deferred()).clone()
    }

    /// Reports what was guessed or missed, and returns the files that the pictures are read from.
    pub fn finish(self, warnings: &mut Warnings) -> Vec<Asset> {
        for warning in self.warnings {
            warnings.push(warning);
        }
        if !self.stand_ins.is_empty() {
            let names = listed(&self.stand_ins);
            warnings.push(Warning::new(
                WarningKind::SubstitutedTexture,
                format!("these pictures stand in for textures of another file type: {names}"),
            ));
        }
        self.files_read
    }

    /// Returns `None` if the texture is not a set of UDIM tiles, or none of them exists.
    fn find_tiles(&mut self, reference: Reference) -> Option<FoundPicture> {
        let stored = reference.paths[0].clone();
        let mut named = None;
        if !udim::has_token(&stored) {
            // Maya writes the number of the first tile. But a mesh that does not lie in tile 1002 shows `skin.1002.png`
            // as an ordinary texture.
            let (_, tile) = udim::numbered(&stored)?;
            if reference.tiles.is_empty() || (tile != Tile::FIRST && !reference.tiles.contains(&tile)) {
                return None;
            }
            named = Some(tile);
        }
        let wanted = if reference.tiles.is_empty() { Tile::usual().collect() } else { reference.tiles.to_vec() };
        let mut found = Vec::new();
        let mut missing = Vec::new();
        for tile in wanted {
            let paths: Vec<_> = reference.paths.iter().map(|path| tile.path(path)).collect();
            match self.source(Reference { paths: &paths, ..reference }) {
                Some(Ok(source)) => found.push((tile, source)),
                _ => missing.push(tile.number()),
            }
        }
        // With no other tile, a number is just part of a name, and the texture repeats.
        if found.iter().all(|(tile, _)| Some(*tile) == named) {
            return None;
        }
        let mut covered: Vec<_> = found.iter().map(|(tile, _)| *tile).collect();
        if !reference.tiles.is_empty() && !missing.is_empty() {
            covered = reference.tiles.to_vec();
            let message = format!("the texture `{stored}` is black where it has no UDIM tile: {}", listed(&missing));
            self.warnings.push(Warning::new(WarningKind::MissingTexture, message));
        }
        let tiles = found.into_iter().map(|(tile, source)| (tile, self.deferred(&tile.path(&stored), Ok(source))));
        let atlas = Atlas::around(&covered);
        let picture = atlas.joined(tiles.collect());
        Some(FoundPicture { picture, exists: true, atlas_from_st: Some(atlas.placement()) })
    }

    /// Finds the named file. If it is missing or is not an ordinary picture, one of the same stem stands in for it.
    fn source(&mut self, reference: Reference) -> Option<Result<ImageSource>> {
        let named = self.named(reference);
        let extension = files::extension(Path::new(&reference.paths[0]));
        if named.is_some() && (extension.is_empty() || PICTURE_EXTENSIONS.contains(&extension.as_str())) {
            return named;
        }
        for extension in PICTURE_EXTENSIONS {
            let paths: Vec<_> = reference.paths.iter().map(|path| with_extension(path, extension)).collect();
            if let Some(Ok(source)) = self.named(Reference { paths: &paths, ..reference }) {
                let name = paths[0].rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
                if !self.stand_ins.contains(&name) {
                    self.stand_ins.push(name);
                }
                return Some(Ok(source));
            }
        }
        named
    }

    fn named(&mut self, reference: Reference) -> Option<Result<ImageSource>> {
        if let Some(resolved) = reference.paths.iter().find_map(|path| (reference.resolve)(path)) {
            return Some(resolved);
        }
        let mut places =
            reference.owners.iter().flat_map(|owner| reference.paths.iter().map(move |path| (owner, path)));
        places.find_map(|(owner, path)| self.search.locate(owner, path)).map(|file| Ok(ImageSource::file(file)))
    }
}

/// Replaces a stored path's extension. `skin.png.tx`, as texture converters name their output, gives `skin.png`.
fn with_extension(stored: &str, extension: &str) -> String {
    let stem = match stored.rsplit_once('.') {
        Some((stem, old)) if !old.contains(['/', '\\']) => stem,
        _ => stored,
    };
    if files::extension(Path::new(stem)) == extension { stem.to_owned() } else { format!("{stem}.{extension}") }
}
