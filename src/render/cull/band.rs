//! A depth buffer for one band of a target, with the rasteriser that fills and tests it (Pineda 1988).
//!
//! For each sample it holds a depth that the device's own is sure to reach. Depth is reversed, so greater is nearer.

use super::lanes::{LANES, Lanes, Portable};
use super::samples::{SampleBlock, TILE};
use super::setup::{Candidate, Kind, SLIVER_DEPTH};
use glam::{UVec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use std::ops::Range;

/// Nothing shows at a sample that has this depth.
const CLOSED: f32 = f32::MAX;
/// A cell is this many pixels wide and high.
const CELL: u32 = 4;
/// A triangle that is wider than this many blocks is scanned only between its edges.
const MAX_SCANNED_BLOCKS: u32 = 4;
/// This many samples on edges can wait for the triangle on the other side.
const EDGE_SAMPLE_SLOTS: usize = 4093;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Block([f32; LANES]);

/// A sample that is too near an edge to say which side covers it. Once a triangle on each side has been drawn, one of
/// them is sure to. Without this, hidden triangles would show through every seam of a mesh.
#[derive(Clone, Copy, Default)]
struct EdgeSample {
    /// This stands for the edge and its direction. The other direction has the negative.
    edge: u64,
    sample: u32,
    depth: f32,
}

#[derive(Default)]
pub struct Band {
    blocks: Vec<Block>,
    blocks_per_row: u32,
    closes_seams: bool,
    /// The band's first and last pixel.
    first: UVec2,
    last: UVec2,
    edge_samples: Vec<EdgeSample>,
    /// Row by row, the depth behind which nothing shows in each cell (Greene, Kass and Miller 1993).
    cells: Vec<f32>,
    survivors: Vec<Survivor>,
}

/// A candidate that was not hidden at the time when it was drawn.
pub struct Survivor {
    pub candidate: Candidate,
    /// It is hidden outside these columns of tiles.
    pub columns: Range<usize>,
}

impl Band {
    /// Empties the band, but keeps its memory.
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.edge_samples.clear();
        self.survivors.clear();
    }

    pub fn is_started(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// Makes an empty band ready for drawing. Nothing shows in a tile that is not open, nor beyond the target's edges.
    pub fn start(&mut self, samples: &SampleBlock, size: UVec2, index: u32, open_tiles: &[bool], closes_seams: bool) {
        self.closes_seams = closes_seams;
        let per_tile = samples.blocks_per_tile();
        self.blocks_per_row = open_tiles.len() as u32 * per_tile.x;
        self.first = UVec2::new(0, index * TILE);
        self.last = size.min(UVec2::new(size.x, self.first.y + TILE)) - 1;
        self.edge_samples.resize(EDGE_SAMPLE_SLOTS, EdgeSample::default());
        for row in 0..per_tile.y {
            let is_inside = self.first.y + (row << samples.shift.y) <= self.last.y;
            for run in open_tiles.chunk_by(|a, b| a == b) {
                let depth = if run[0] && is_inside { 0.0 } else { CLOSED };
                self.blocks.extend(std::iter::repeat_n(Block([depth; LANES]), run.len() * per_tile.x as usize));
            }
            let row_start = (row * self.blocks_per_row) as usize;
            self.blocks[row_start + (self.last.x >> samples.shift.x) as usize + 1..].fill(Block([CLOSED; LANES]));
        }
    }

    /// Draws lists of candidates into the depth buffer, and keeps those that are not hidden yet.
    pub fn draw(&mut self, samples: &SampleBlock, lists: &[&[Candidate]]) {
        #[cfg(target_arch = "x86_64")]
        if super::lanes::Avx2::is_supported() {
            // SAFETY: the CPU has just been asked for these instructions.
            return unsafe { self.draw_avx2(samples, lists) };
        }
        self.draw_with::<Portable>(samples, lists);
    }

    /// Visits the candidates that may show, now that all have been drawn.
    pub fn for_each_visible(&mut self, samples: &SampleBlock, visit: &mut dyn FnMut(&Survivor)) {
        #[cfg(target_arch = "x86_64")]
        if super::lanes::Avx2::is_supported() {
            // SAFETY: the CPU has just been asked for these instructions.
            return unsafe { self.for_each_visible_avx2(samples, visit) };
        }
        self.for_each_visible_with::<Portable>(samples, visit);
    }

    /// After `draw`, gives each tile the depth behind which nothing shows in it.
    pub fn measure_tiles(&self, farthest: &mut [f32]) {
        const CELLS_ALONG: usize = (TILE / CELL) as usize;
        farthest.fill(CLOSED);
        for row in self.cells.chunks(self.cells.len() / CELLS_ALONG) {
            for (farthest, cells) in farthest.iter_mut().zip(row.as_chunks::<CELLS_ALONG>().0) {
                *farthest = cells.iter().copied().fold(*farthest, f32::min);
            }
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma")]
    fn draw_avx2(&mut self, samples: &SampleBlock, lists: &[&[Candidate]]) {
        self.draw_with::<super::lanes::Avx2>(samples, lists);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma")]
    fn for_each_visible_avx2(&mut self, samples: &SampleBlock, visit: &mut dyn FnMut(&Survivor)) {
        self.for_each_visible_with::<super::lanes::Avx2>(samples, visit);
    }

    #[inline(always)]
    fn draw_with<L: Lanes>(&mut self, samples: &SampleBlock, lists: &[&[Candidate]]) {
        for &candidates in lists {
            for candidate in candidates {
                // A triangle that hides nothing is tested once, at the end.
                let blocks = if candidate.kind == Kind::Solid {
                    self.scan::<L, true>(samples, candidate)
                } else {
                    let [first, last] = self.pixels_of(candidate).map(|pixel| pixel.x >> samples.shift.x);
                    first..last + 1
                };
                if !blocks.is_empty() {
                    let tile_of = |block: u32| ((block << samples.shift.x) / TILE) as usize;
                    let columns = tile_of(blocks.start)..tile_of(blocks.end - 1) + 1;
                    self.survivors.push(Survivor { candidate: *candidate, columns });
                }
            }
        }
        self.measure_cells::<L>(samples);
    }

    #[inline(always)]
    fn for_each_visible_with<L: Lanes>(&mut self, samples: &SampleBlock, visit: &mut dyn FnMut(&Survivor)) {
        let survivors = std::mem::take(&mut self.survivors);
        for survivor in &survivors {
            let candidate = &survivor.candidate;
            if !self.cells_hide(candidate) && !self.scan::<L, false>(samples, candidate).is_empty() {
                visit(survivor);
            }
        }
        self.survivors = survivors;
    }

    #[inline(always)]
    fn measure_cells<L: Lanes>(&mut self, samples: &SampleBlock) {
        let UVec2 { x: width, y: height } = UVec2::splat(CELL) >> samples.shift;
        self.cells.clear();
        for rows in self.blocks.chunks((height * self.blocks_per_row) as usize) {
            for left in (0..self.blocks_per_row).step_by(width as usize) {
                let mut least = L::splat(CLOSED);
                for row in 0..height {
                    for block in &rows[(row * self.blocks_per_row + left) as usize..][..width as usize] {
                        least = least.min(L::load(&block.0));
                    }
                }
                self.cells.push(least.least());
            }
        }
    }

    #[inline(always)]
    fn cells_hide(&self, candidate: &Candidate) -> bool {
        let [first, last] = self.pixels_of(candidate).map(|pixel| pixel / CELL);
        let width = self.cells.len() / (TILE / CELL) as usize;
        let nearest = candidate.nearest();
        (first.y..last.y + 1).all(|row| {
            let start = (row - self.first.y / CELL) as usize * width;
            (first.x..last.x + 1).all(|column| self.cells[start + column as usize] > nearest)
        })
    }

    /// Gives the first and the last pixel of the band that a triangle may touch.
    #[inline(always)]
    fn pixels_of(&self, candidate: &Candidate) -> [UVec2; 2] {
        let [a, b, c] = candidate.corners.map(Vec3::truncate);
        let first = (a.min(b).min(c) - candidate.margin).as_uvec2().max(self.first);
        [first, (a.max(b).max(c) + candidate.margin).as_uvec2().min(self.last)]
    }

    /// Gives the columns of blocks in which a triangle may show. If it `WRITES`, it raises the depth where it is sure to cover
    /// a sample. If not, it stops at the first such column.
    #[inline(always)]
    fn scan<L: Lanes, const WRITES: bool>(&mut self, samples: &SampleBlock, candidate: &Candidate) -> Range<u32> {
        let a = candidate.corners[0];
        let margin = candidate.margin;
        let [first, last] = self.pixels_of(candidate).map(|pixel| pixel >> samples.shift);
        let planes = Planes::new(candidate);
        let block_size = (UVec2::ONE << samples.shift).as_vec2();
        let across = planes.across.to_array().map(L::splat);
        let [outer, inner] = [L::splat(-margin), L::splat(if self.closes_seams { -margin } else { margin })];
        let [nearer, farther] = [L::splat(planes.depth_margin), L::splat(-planes.depth_margin)];
        let mut shown_start = u32::MAX;
        let mut shown_end = 0;
        for row in first.y..last.y + 1 {
            let top = row as f32 * block_size.y - a.y;
            let mut columns = first.x..last.x + 1;
            if columns.len() as u32 > MAX_SCANNED_BLOCKS {
                let [left, right] = planes.span(top, top + block_size.y, margin);
                columns.start = columns.start.max((left + a.x) as u32 >> samples.shift.x);
                columns.end = columns.end.min(((right + a.x) as u32 >> samples.shift.x) + 1);
            }
            let y = L::load(&samples.y).add(L::splat(top));
            let at_row = [
                y.mul_add(L::splat(planes.down.x), L::splat(planes.at_origin.x)),
                y.mul_add(L::splat(planes.down.y), L::splat(planes.at_origin.y)),
                y.mul_add(L::splat(planes.down.z), L::splat(planes.at_origin.z)),
                y.mul_add(L::splat(planes.down.w), L::splat(planes.at_origin.w)),
            ];
            let row_start = (row - (self.first.y >> samples.shift.y)) * self.blocks_per_row;
            for column in columns {
                let x = L::load(&samples.x).add(L::splat(column as f32 * block_size.x - a.x));
                let edges =
                    [x.mul_add(across[0], at_row[0]), x.mul_add(across[1], at_row[1]), x.mul_add(across[2], at_row[2])];
                let depth = x.mul_add(across[3], at_row[3]);
                let inside = edges[0].min(edges[1]).min(edges[2]);
                let index = row_start + column;
                let block = &mut self.blocks[index as usize];
                let stored = L::load(&block.0);
                let showing = inside.at_least(outer) & depth.add(nearer).at_least(stored);
                if !WRITES {
                    if showing != 0 {
                        return column..column + 1;
                    }
                    continue;
                }
                shown_start = shown_start.min(if showing != 0 { column } else { u32::MAX });
                shown_end = shown_end.max(if showing != 0 { column + 1 } else { 0 });
                let sure_depth = depth.add(farther);
                block.0 = stored.raise_where(inside, inner, sure_depth).to_array();
                if showing & !inside.at_least(inner) != 0 {
                    let sure = [edges[0].at_least(inner), edges[1].at_least(inner), edges[2].at_least(inner)];
                    self.pair_edge_samples(candidate, index, showing, sure, &sure_depth.to_array());
                }
            }
        }
        shown_start..shown_end
    }

    /// `sure` has, for each edge, a bit for each lane that is surely inside it.
    #[cold]
    fn pair_edge_samples(
        &mut self,
        candidate: &Candidate,
        block: u32,
        showing: u32,
        sure: [u32; 3],
        depths: &[f32; LANES],
    ) {
        for edge in 0..3 {
            let next = (edge + 1) % 3;
            let mut lanes = showing & !sure[edge] & sure[next] & sure[(edge + 2) % 3];
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                let [from, to] = [edge, next].map(|corner| fingerprint(candidate.corners[corner], candidate.mesh));
                let own = EdgeSample {
                    edge: from.wrapping_sub(to),
                    sample: block * LANES as u32 + lane as u32,
                    depth: depths[lane],
                };
                let other = std::mem::replace(&mut self.edge_samples[own.sample as usize % EDGE_SAMPLE_SLOTS], own);
                if other.sample == own.sample && other.edge == own.edge.wrapping_neg() {
                    let stored = &mut self.blocks[block as usize].0[lane];
                    *stored = stored.max(own.depth.min(other.depth));
                }
            }
        }
    }
}

/// Copies of one vertex, as on a seam of the UVs, have the same fingerprint.
fn fingerprint(corner: Vec3, mesh: u32) -> u64 {
    let [x, y, z] = corner.to_array().map(f32::to_bits);
    xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&[x, y, z, mesh]))
}

/// Four linear functions of a pixel's offset from a triangle's first corner. X, Y and Z are how far it is inside each
/// edge, in the units of `Candidate::margin`, and W is the depth.
struct Planes {
    across: Vec4,
    down: Vec4,
    at_origin: Vec4,
    depth_margin: f32,
}

impl Planes {
    #[inline(always)]
    fn new(candidate: &Candidate) -> Self {
        let [a, b, c] = candidate.corners;
        let to_b = b - a;
        let to_c = c - a;
        let normal = to_b.cross(to_c);
        let is_sliver = candidate.kind == Kind::Sliver;
        let slope = if is_sliver { glam::Vec2::ZERO } else { normal.xy() * (-1.0 / normal.z) };
        let across = Vec4::new(-to_b.y, to_b.y - to_c.y, to_c.y, 0.0);
        let down = Vec4::new(to_b.x, to_c.x - to_b.x, -to_c.x, 0.0);
        let scale = (across.abs() + down.abs()).max(Vec4::splat(f32::MIN_POSITIVE)).recip();
        Self {
            across: (across * scale).with_w(slope.x),
            down: (down * scale).with_w(slope.y),
            at_origin: Vec4::new(0.0, normal.z * scale.y, 0.0, if is_sliver { SLIVER_DEPTH } else { a.z }),
            depth_margin: candidate.depth_margin + 2.0 * candidate.margin * slope.abs().element_sum(),
        }
    }

    /// Gives the least and the greatest X at which the triangle may lie, between two values of Y.
    #[inline(always)]
    fn span(&self, top: f32, bottom: f32, margin: f32) -> [f32; 2] {
        let at_x_zero = (self.down * top).max(self.down * bottom) + self.at_origin;
        let crossings = (-2.0 * margin - at_x_zero) / self.across;
        let left = Vec4::select(self.across.cmpgt(Vec4::ZERO), crossings, Vec4::MIN).xyz().max_element();
        let right = Vec4::select(self.across.cmplt(Vec4::ZERO), crossings, Vec4::MAX).xyz().min_element();
        [left, right.min(u16::MAX.into())]
    }
}
