//! What may show of one mesh in one target. Many threads add to it at once.

use super::samples::TILE;
use crate::render::layout::PixelRect;
use glam::{UVec2, Vec2};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// A mesh gets a scissor if that keeps it off this many pixels of its box. Its instances then need separate draw calls.
const MIN_SCISSORED_PIXELS: f32 = 16_384.0;

#[derive(Default)]
pub struct VisiblePart {
    /// This has one bit for each triangle.
    triangles: Vec<AtomicU64>,
    /// The first column and row of the tiles in which they may show, and those after the last.
    first_tile: [AtomicU32; 2],
    end_tile: [AtomicU32; 2],
    target_size: UVec2,
    /// The number of the target's pixels that the mesh's box covers.
    box_pixels: f32,
}

impl VisiblePart {
    /// `corners` are those of the mesh's box, in pixels.
    pub(super) fn empty(triangle_count: usize, corners: [Vec2; 2], target_size: UVec2) -> Self {
        let [min, max] = corners.map(|corner| corner.clamp(Vec2::ZERO, target_size.as_vec2()));
        Self {
            triangles: std::iter::repeat_with(AtomicU64::default).take(triangle_count.div_ceil(64)).collect(),
            first_tile: [u32::MAX; 2].map(AtomicU32::new),
            end_tile: Default::default(),
            target_size,
            box_pixels: (max - min).element_product(),
        }
    }

    /// Adds a triangle that may show in some columns of one row of tiles.
    pub(super) fn insert(&self, triangle: u32, columns: &Range<usize>, row: usize) {
        self.triangles[triangle as usize / 64].fetch_or(1 << (triangle % 64), Relaxed);
        for (axis, [first, end]) in [[columns.start, columns.end], [row, row + 1]].into_iter().enumerate() {
            // These seldom change, and reading them is far cheaper than writing.
            if self.first_tile[axis].load(Relaxed) > first as u32 {
                self.first_tile[axis].fetch_min(first as u32, Relaxed);
            }
            if self.end_tile[axis].load(Relaxed) < end as u32 {
                self.end_tile[axis].fetch_max(end as u32, Relaxed);
            }
        }
    }

    pub fn contains(&self, triangle: u32) -> bool {
        self.triangles.get(triangle as usize / 64).is_some_and(|word| word.load(Relaxed) >> (triangle % 64) & 1 == 1)
    }

    pub fn count(&self) -> usize {
        self.triangles.iter().map(|word| word.load(Relaxed).count_ones() as usize).sum()
    }

    /// Gives the triangles in the mesh's own order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        (0..).step_by(64).zip(&self.triangles).flat_map(|(first, word): (u32, _)| {
            let without_lowest = |bits: &u64| Some(bits & bits.wrapping_sub(1));
            let remaining = std::iter::successors(Some(word.load(Relaxed)), without_lowest);
            remaining.take_while(|&bits| bits != 0).map(move |bits| first + bits.trailing_zeros())
        })
    }

    /// Gives the rectangle in which the mesh may show, if much of it is hidden. With multisampling, lavapipe shades even the
    /// hidden pixels of a triangle, such as all of a wall that is seen through a door.
    pub fn scissor(&self) -> Option<PixelRect> {
        let pixel_at = |tile: &[AtomicU32; 2]| {
            let tile = UVec2::from(tile.each_ref().map(|index| index.load(Relaxed)));
            tile.saturating_mul(UVec2::splat(TILE)).min(self.target_size)
        };
        let corner = pixel_at(&self.first_tile);
        let size = pixel_at(&self.end_tile).saturating_sub(corner);
        let saved_pixels = self.box_pixels - size.as_vec2().element_product();
        (saved_pixels >= MIN_SCISSORED_PIXELS).then_some(PixelRect { corner, size })
    }
}
