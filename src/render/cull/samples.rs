//! Where a target's samples lie, and how the culler groups them.

use super::lanes::LANES;
use glam::{UVec2, Vec2, Vec4, vec4};

/// A tile is this many pixels wide and high. One row of tiles is a band, which one thread works on.
pub const TILE: u32 = 16;

/// A block is a small rectangle of pixels that has one sample for each lane.
#[derive(Clone, Copy)]
pub struct SampleBlock {
    /// The base-2 logarithms of the block's width and height in pixels.
    pub shift: UVec2,
    /// The samples' offsets from the block's top left corner, in pixels.
    pub x: [f32; LANES],
    pub y: [f32; LANES],
    /// The offsets of one pixel's samples. With one sample, it is repeated.
    pub in_pixel: [Vec4; 2],
}

impl SampleBlock {
    pub const ONE_SAMPLE: Self = Self {
        shift: UVec2::new(2, 1),
        x: [0.5, 1.5, 2.5, 3.5, 0.5, 1.5, 2.5, 3.5],
        y: [0.5, 0.5, 0.5, 0.5, 1.5, 1.5, 1.5, 1.5],
        in_pixel: [Vec4::splat(0.5); 2],
    };
    /// These are Vulkan's standard sample locations.
    pub const FOUR_SAMPLES: Self = Self {
        shift: UVec2::new(1, 0),
        x: [0.375, 0.875, 0.125, 0.625, 1.375, 1.875, 1.125, 1.625],
        y: [0.125, 0.375, 0.625, 0.875, 0.125, 0.375, 0.625, 0.875],
        in_pixel: [vec4(0.375, 0.875, 0.125, 0.625), vec4(0.125, 0.375, 0.625, 0.875)],
    };

    pub fn blocks_per_tile(&self) -> UVec2 {
        UVec2::splat(TILE) >> self.shift
    }
}

/// One value for each tile of a target, row by row.
#[derive(Clone)]
pub struct Tiles<T> {
    pub count: UVec2,
    pub values: Vec<T>,
}

impl<T: Clone> Tiles<T> {
    pub fn filled(size: UVec2, value: T) -> Self {
        let count = size.map(|side| side.div_ceil(TILE));
        Self { count, values: vec![value; count.element_product() as usize] }
    }

    pub fn rows(&self) -> impl Iterator<Item = &[T]> {
        self.values.chunks(self.count.x as usize)
    }

    /// Gives the index ranges in `values` of the tiles that a rectangle of pixels touches, one for each row.
    #[inline(always)]
    pub fn touched(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = std::ops::Range<usize>> + use<T> {
        let first = (min / TILE as f32).as_uvec2().min(self.count);
        let end = (max / TILE as f32 + 1.0).as_uvec2().min(self.count).max(first);
        let width = self.count.x;
        (first.y..end.y).map(move |row| (row * width + first.x) as usize..(row * width + end.x) as usize)
    }
}

impl Tiles<f32> {
    /// With the depth behind which nothing shows in each tile, tells whether a rectangle of pixels is hidden at `depth`.
    #[inline(always)]
    pub fn hides(&self, min: Vec2, max: Vec2, depth: f32) -> bool {
        self.touched(min, max).all(|row| self.values[row].iter().all(|&farthest| farthest > depth))
    }
}
