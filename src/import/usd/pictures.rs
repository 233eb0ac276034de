//! The pictures that `UsdUVTexture`s read: follows their asset paths, and gives them the `black` wrap mode.

use super::layer::Location;
use crate::base::diagnostic::Result;
use crate::import::texture::{FoundPicture, ImageSource, PictureFinder, Reference};
use crate::model::Deferred;
use crate::model::picture::Picture;
use glam::{Affine2, UVec2};
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct AssetPictures {
    /// Pictures by their resolved asset paths.
    found: HashMap<String, FoundPicture>,
    pub finder: PictureFinder,
}

impl AssetPictures {
    /// `layer` is where `asset` is written.
    pub fn find(&mut self, layer: &Location, asset: &str) -> FoundPicture {
        let key = layer.resolve(asset).map_or_else(|_| asset.to_owned(), |location| location.to_string());
        let resolve = |asset: &str| source(layer, asset).transpose();
        let reference = Reference { owners: &[&layer.file], paths: &[asset.to_owned()], tiles: &[], resolve: &resolve };
        self.found.entry(key).or_insert_with(|| self.finder.find(reference)).clone()
    }
}

/// Returns `None` if OpenUSD's own rules find nothing.
fn source(layer: &Location, asset: &str) -> Result<Option<ImageSource>> {
    let location = layer.resolve(asset)?;
    if !location.exists() {
        return Ok(None);
    }
    Ok(Some(if location.is_in_package() {
        ImageSource::Embedded(location.read()?)
    } else {
        ImageSource::file(location.file)
    }))
}

/// Adds a border of clear black pixels, so that clamping gives USD's `black` wrap mode on the chosen axes.
/// Also gives the transform from the old texture coordinates to the new.
pub fn with_black_border(picture: Deferred, size: [u32; 2], axes: [bool; 2]) -> (Deferred, Affine2) {
    let border = UVec2::from(axes.map(u32::from));
    let inner = UVec2::from(size);
    let size = inner + border * 2;
    let decode = move || {
        let mut pixels = vec![[0; 4]; size.element_product() as usize];
        for (y, row) in (border.y..).zip(picture.decode()?.pixels().chunks_exact(inner.x as usize)) {
            pixels[(y * size.x + border.x) as usize..][..row.len()].copy_from_slice(row);
        }
        Ok(Arc::new(Picture { width: size.x, height: size.y, pixels }))
    };
    let shrink =
        Affine2::from_scale_angle_translation(inner.as_vec2() / size.as_vec2(), 0.0, border.as_vec2() / size.as_vec2());
    (Deferred::new(move || Ok(size.into()), decode), shrink)
}
