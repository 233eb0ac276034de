//! The pictures that `UsdUVTexture`s read: finds them, joins UDIM tiles, and packs channels as our materials need them.

use super::layer::Location;
use crate::base::color::{linear_from_srgb, srgb_from_linear, to_byte};
use crate::base::diagnostic::{Error, Result, Warning};
use crate::import::texture::{self, ImageSource};
use crate::model::Deferred;
use crate::model::picture::Picture;
use glam::{Affine2, UVec2, Vec2};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

const UDIM: &str = "<UDIM>";
/// Tile 1001 is at the origin, and ten tiles make a row.
const FIRST_TILE: u32 = 1001;
const TILES_IN_ROW: u32 = 10;
/// OpenUSD looks for tiles up to 1100.
const MAX_TILES: u32 = 100;
/// Tiles are scaled down to keep an atlas within this many pixels a side, which every adapter accepts.
const MAX_ATLAS_SIDE: u32 = 8192;
/// Where an atlas has no tile.
const EMPTY_TILE: [u8; 4] = [0, 0, 0, 255];

#[derive(Default)]
pub struct PictureFinder {
    found: HashMap<String, FoundPicture>,
    pub files: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct FoundPicture {
    /// Equal for equal pictures.
    pub key: String,
    pub picture: Deferred,
    /// For UDIM tiles: from texture coordinates to those of their atlas. V runs up in both.
    pub atlas_from_st: Option<Affine2>,
}

impl PictureFinder {
    /// `layer` is where `asset` is written. A picture that is missing gives its warning when it is first used.
    pub fn find(&mut self, layer: &Location, asset: &str) -> FoundPicture {
        let key = layer.resolve(asset).map_or_else(|_| asset.to_owned(), |location| location.to_string());
        if let Some(found) = self.found.get(&key) {
            return found.clone();
        }
        let tiles = if asset.contains(UDIM) { self.tiles(layer, asset) } else { Vec::new() };
        let found = if tiles.is_empty() {
            let picture = texture::deferred(asset.to_owned(), source(layer, asset), &mut self.files);
            FoundPicture { key: key.clone(), picture, atlas_from_st: None }
        } else {
            atlas(key.clone(), tiles)
        };
        self.found.insert(key, found.clone());
        found
    }

    fn tiles(&mut self, layer: &Location, pattern: &str) -> Vec<(UVec2, Deferred)> {
        let mut tiles = Vec::new();
        for tile in 0..MAX_TILES {
            let asset = pattern.replace(UDIM, &(FIRST_TILE + tile).to_string());
            if layer.resolve(&asset).is_ok_and(|location| location.exists()) {
                let source = source(layer, &asset);
                tiles.push((
                    UVec2::new(tile % TILES_IN_ROW, tile / TILES_IN_ROW),
                    texture::deferred(asset, source, &mut self.files),
                ));
            }
        }
        tiles
    }
}

fn source(layer: &Location, asset: &str) -> Result<ImageSource> {
    let location = layer.resolve(asset)?;
    match location.exists() {
        true if location.is_in_package() => location.read().map(ImageSource::Embedded),
        true => Ok(ImageSource::File(location.file)),
        false => texture::locate(&layer.file, asset)
            .map(ImageSource::File)
            .ok_or_else(|| Error::input("the file does not exist")),
    }
}

fn atlas(key: String, tiles: Vec<(UVec2, Deferred)>) -> FoundPicture {
    let first = tiles.iter().fold(UVec2::MAX, |first, (tile, _)| first.min(*tile));
    let last = tiles.iter().fold(UVec2::ZERO, |last, (tile, _)| last.max(*tile));
    let grid = last - first + 1;
    let picture = Deferred::new(move || {
        let room = MAX_ATLAS_SIDE / grid;
        let mut pictures = Vec::new();
        for (tile, picture) in tiles {
            let picture = picture.get().map_err(Warning::clone)?;
            pictures.push((tile, picture.resized(UVec2::from(picture.size()).min(room).into())));
        }
        let cell = pictures.iter().fold(UVec2::ONE, |cell, (_, picture)| cell.max(picture.size().into()));
        let size = cell * grid;
        let mut pixels = vec![EMPTY_TILE; size.element_product() as usize];
        for (tile, picture) in pictures {
            let corner = UVec2::new(tile.x - first.x, last.y - tile.y) * cell;
            for (y, row) in (corner.y..).zip(picture.resized(cell.into()).pixels().chunks_exact(cell.x as usize)) {
                pixels[(y * size.x + corner.x) as usize..][..row.len()].copy_from_slice(row);
            }
        }
        Ok(Picture::from_rgba(size.x, size.y, pixels.as_flattened()))
    });
    let atlas_from_st = Affine2::from_scale(Vec2::ONE / grid.as_vec2()) * Affine2::from_translation(-first.as_vec2());
    FoundPicture { key, picture, atlas_from_st: Some(atlas_from_st) }
}

/// One channel of a picture, as a `UsdUVTexture` gives it: `linear value * scale + bias`.
#[derive(Clone)]
pub struct PictureChannel {
    pub source: FoundPicture,
    /// 0 to 3 for red, green, blue and alpha.
    pub component: usize,
    pub is_srgb: bool,
    pub scale: f32,
    pub bias: f32,
}

impl PictureChannel {
    /// The byte that each stored byte becomes.
    fn table(&self, to_srgb: bool) -> [u8; 256] {
        std::array::from_fn(|byte| {
            let stored = byte as f32 / 255.0;
            let linear = if self.is_srgb && self.component < 3 { linear_from_srgb(stored) } else { stored };
            let value = (linear * self.scale + self.bias).clamp(0.0, 1.0);
            to_byte(if to_srgb { srgb_from_linear(value) } else { value })
        })
    }
}

/// Makes one picture of up to four channels, of which at least one is given. The others are unused, or white.
pub fn pack(channels: [Option<PictureChannel>; 4], is_color: bool) -> Option<Deferred> {
    let tables: Vec<_> =
        (0..4).map(|slot| channels[slot].as_ref().map(|channel| channel.table(is_color && slot < 3))).collect();
    let first = channels.iter().flatten().next()?.source.clone();
    let is_as_stored = |slot: usize| match (&channels[slot], &tables[slot]) {
        (Some(channel), Some(table)) => {
            channel.source.key == first.key && channel.component == slot && table.iter().copied().eq(0..=255)
        }
        _ => slot == 3,
    };
    if (0..4).all(is_as_stored) {
        return Some(first.picture);
    }
    Some(Deferred::new(move || {
        let mut pictures: Vec<Option<Arc<Picture>>> = Vec::new();
        for channel in &channels {
            pictures.push(
                channel
                    .as_ref()
                    .map(|channel| channel.source.picture.get().cloned())
                    .transpose()
                    .map_err(Warning::clone)?,
            );
        }
        let size = pictures.iter().flatten().fold(UVec2::ONE, |size, picture| size.max(picture.size().into()));
        let mut pixels = vec![[255; 4]; size.element_product() as usize];
        for slot in 0..4 {
            let (Some(channel), Some(table), Some(picture)) = (&channels[slot], &tables[slot], &pictures[slot]) else {
                continue;
            };
            for (pixel, stored) in pixels.iter_mut().zip(picture.resized(size.into()).pixels()) {
                pixel[slot] = table[usize::from(stored[channel.component])];
            }
        }
        Ok(Picture::from_rgba(size.x, size.y, pixels.as_flattened()))
    }))
}

/// Adds a border of clear black pixels, so that clamping gives USD's `black` wrap mode on the chosen axes.
/// Also gives the transform from the old texture coordinates to the new.
pub fn with_black_border(picture: &Picture, axes: [bool; 2]) -> (Picture, Affine2) {
    let border = UVec2::from(axes.map(u32::from));
    let inner = UVec2::from(picture.size());
    let size = inner + border * 2;
    let mut pixels = vec![[0; 4]; size.element_product() as usize];
    for (y, row) in (border.y..).zip(picture.pixels().chunks_exact(inner.x as usize)) {
        pixels[(y * size.x + border.x) as usize..][..row.len()].copy_from_slice(row);
    }
    let shrink =
        Affine2::from_scale_angle_translation(inner.as_vec2() / size.as_vec2(), 0.0, border.as_vec2() / size.as_vec2());
    (Picture::from_rgba(size.x, size.y, pixels.as_flattened()), shrink)
}
