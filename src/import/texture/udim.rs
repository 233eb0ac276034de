//! UDIM textures, which have one picture for each unit square of UV space. The pictures are joined into one atlas.

use crate::base::diagnostic::Warning;
use crate::base::limits;
use crate::model::Deferred;
use crate::model::picture::Picture;
use glam::{Affine2, UVec2, Vec2};
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

/// Tile 1001 is at the origin, and ten tiles make a row.
const NUMBERS: RangeInclusive<u32> = 1001..=1999;
const TILES_IN_ROW: u32 = 10;
/// OpenUSD looks for tiles up to 1100.
const USUAL_TILES: u32 = 100;
/// Tiles are scaled down to keep an atlas within this many pixels, which is 128 MiB.
const MAX_ATLAS_PIXELS: f32 = 8192.0 * 4096.0;
/// The colour where an atlas has no tile.
const EMPTY: [u8; 4] = [0, 0, 0, 255];

/// A unit square of UV space, by its UDIM number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tile(u32);

impl Tile {
    pub(super) const FIRST: Self = Self(*NUMBERS.start());

    /// Returns the tile that holds a point, with V running up. UDIM has no tiles below zero or beyond ten in U.
    pub fn at(st: Vec2) -> Option<Self> {
        let cell = st.as_uvec2();
        let number = cell.y.checked_mul(TILES_IN_ROW)?.checked_add(cell.x)?.checked_add(Self::FIRST.0)?;
        (st.min_element() >= 0.0 && cell.x < TILES_IN_ROW && NUMBERS.contains(&number)).then_some(Self(number))
    }

    /// The tiles to look for when a mesh's UVs are not known.
    pub(super) fn usual() -> impl Iterator<Item = Self> {
        (0..USUAL_TILES).map(|index| Self(Self::FIRST.0 + index))
    }

    pub(super) fn number(self) -> String {
        self.0.to_string()
    }

    fn cell(self) -> UVec2 {
        let index = self.0 - Self::FIRST.0;
        UVec2::new(index % TILES_IN_ROW, index / TILES_IN_ROW)
    }

    /// Returns this tile's path, from one that holds a token or the number of another tile.
    pub(super) fn path(self, stored: &str) -> String {
        let mut path = self.replace_tokens(stored);
        if path == stored
            && let Some((digits, _)) = numbered(stored)
        {
            path.replace_range(digits, &self.number());
        }
        path
    }

    fn replace_tokens(self, stored: &str) -> String {
        let UVec2 { x: u, y: v } = self.cell();
        let from_one = format!("u{}_v{}", u + 1, v + 1);
        let tokens = [
            // Maya, Arnold and USD; Houdini; Mari; RenderMan.
            ("<udim>", self.number()),
            ("%(udim)d", self.number()),
            ("$udim", self.number()),
            ("_mapid_", self.number()),
            // Blender and V-Ray; Arnold.
            ("<uvtile>", from_one.clone()),
            ("<tile>", format!("_{from_one}")),
        ];
        let mut path = stored.to_owned();
        for (token, text) in tokens {
            while let Some(start) = path.to_ascii_lowercase().find(token) {
                path.replace_range(start..start + token.len(), &text);
            }
        }
        // Maya counts from zero in lower case, as ZBrush does, and from one in upper case, as Mudbox does.
        let axes = [("<u>", u), ("<v>", v), ("<U>", u + 1), ("<V>", v + 1)];
        axes.into_iter().fold(path, |path, (token, index)| path.replace(token, &index.to_string()))
    }
}

pub(super) fn has_token(stored: &str) -> bool {
    Tile::FIRST.replace_tokens(stored) != stored
}

/// Finds the last number in a path's file name that could be a tile's.
pub(super) fn numbered(stored: &str) -> Option<(Range<usize>, Tile)> {
    let name = stored.rsplit(['/', '\\']).next()?;
    let mut end = stored.len();
    for piece in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).rev() {
        let span = end - piece.len()..end;
        end = span.start;
        if let Ok(number) = stored[span.clone()].parse()
            && piece.len() == 4
            && NUMBERS.contains(&number)
        {
            return Some((span, Tile(number)));
        }
    }
    None
}

/// Whether a path holds a token or a tile's number, so that it is worth finding which tiles a mesh uses.
pub fn may_be_tiled(stored: &str) -> bool {
    has_token(stored) || numbered(stored).is_some()
}

/// The rectangle of tiles that an atlas covers.
#[derive(Clone, Copy)]
pub(super) struct Atlas {
    first: UVec2,
    last: UVec2,
}

impl Atlas {
    /// `tiles` must not be empty.
    pub fn around(tiles: &[Tile]) -> Self {
        let cells = || tiles.iter().map(|tile| tile.cell());
        Self { first: cells().fold(UVec2::MAX, UVec2::min), last: cells().fold(UVec2::ZERO, UVec2::max) }
    }

    fn grid(self) -> UVec2 {
        self.last - self.first + 1
    }

    /// Maps texture coordinates to the atlas. V runs up in both.
    pub fn placement(self) -> Affine2 {
        Affine2::from_scale(self.grid().as_vec2().recip()) * Affine2::from_translation(-self.first.as_vec2())
    }

    pub fn joined(self, tiles: Vec<(Tile, Deferred)>) -> Deferred {
        let to_measure = tiles.clone();
        let measure = move || Ok((self.cell_size(&to_measure)? * self.grid()).into());
        Deferred::new(measure, move || self.join(&tiles).map(Arc::new))
    }

    /// Each tile is scaled to this many pixels.
    fn cell_size(self, tiles: &[(Tile, Deferred)]) -> Result<UVec2, Warning> {
        let grid = self.grid();
        let side_by_area = (MAX_ATLAS_PIXELS / grid.element_product() as f32).sqrt() as u32;
        let max_side = side_by_area.min(limits::TEXTURE_SIDE.max as u32 / grid.max_element());
        let mut cell = UVec2::ONE;
        for (_, picture) in tiles {
            cell = cell.max(picture.size().map_err(Warning::clone)?.into());
        }
        Ok(cell.min(UVec2::splat(max_side)))
    }

    /// Only one tile is held at its full size at a time.
    fn join(self, tiles: &[(Tile, Deferred)]) -> Result<Picture, Warning> {
        let cell = self.cell_size(tiles)?;
        let size = cell * self.grid();
        let mut pixels = vec![EMPTY; size.element_product() as usize];
        for (tile, picture) in tiles {
            let picture = picture.decode()?;
            let corner = UVec2::new(tile.cell().x - self.first.x, self.last.y - tile.cell().y) * cell;
            for (y, row) in (corner.y..).zip(picture.resized(cell.into()).pixels().chunks_exact(cell.x as usize)) {
                pixels[(y * size.x + corner.x) as usize..][..row.len()].copy_from_slice(row);
            }
        }
        Ok(Picture { width: size.x, height: size.y, pixels })
    }
}
