//! Finds the inside of any set of triangles, as thin rods.
//!
//! Real meshes are open, layered and overlapping, so a sum of tetrahedra counts some space twice and misses other
//! space. Here a grid of parallel rays is cut wherever a ray crosses a triangle, and the winding number says which
//! pieces are inside. The result is exact along the rays, and a jittered sample across them.

use crate::base::triangle_tree::TriangleTree;
use glam::{DVec2, Vec2, Vec3, Vec3A};
use rayon::prelude::*;

/// About this many rays pass through the body's silhouette. Volumes of simple solids then come out within 0.3%.
const RAYS: f32 = 6000.0;
/// These bound the work for a model that is very sparse or very deep.
const MAX_RAYS_ACROSS: f32 = 512.0;
const MAX_STEPS_ALONG: f32 = 256.0;
/// Rays are handled in square tiles with this side, so that empty space is skipped in bulk.
const TILE_SIDE: usize = 4;
/// The length of the longest rod, in ray spacings. A rod takes the skin weights of its centre, so it must be short.
const ROD_SPACINGS: f32 = 3.0;
/// The longest step between two probes of the winding number, in ray spacings.
const PROBE_SPACINGS: f32 = 8.0;
/// A point is inside if its winding number is above one half. Probes are far apart, so they must clear that by a
/// margin.
const INSIDE: f32 = 0.5;
const SURELY_INSIDE: f32 = 0.75;
const SURELY_OUTSIDE: f32 = 0.25;
/// A model whose thinnest side is below this share of its longest is flat.
const MIN_THICKNESS: f32 = 1e-6;
/// A ray that passes this near a triangle, in barycentric coordinates, crosses it. So an edge counts for both of its
/// triangles. An extra crossing only cuts a rod in two, but a missed one would join inside and outside.
const EDGE_TOLERANCE: f32 = 1e-4;
/// Crossings that are closer than this many ray spacings are the same crossing.
const MIN_PIECE_SPACINGS: f32 = 1e-3;
/// The step of the R2 low-discrepancy sequence (Roberts 2018).
const R2_STEP: DVec2 = DVec2::new(0.754_877_666_246_693, 0.569_840_290_998_053);

/// A straight piece of the inside.
pub struct Rod {
    pub center: Vec3,
    /// The vector from one end to the other.
    pub span: Vec3,
    pub volume: f32,
}

/// Parallel rays through a model's bounding box, one in each cell of a grid.
struct RayGrid<'a> {
    tree: &'a TriangleTree,
    /// The two axes across the rays, then the axis along them.
    axes: [usize; 3],
    origin: Vec2,
    spacing: Vec2,
    /// The number of columns and of rows.
    counts: [usize; 2],
    /// The depths at which the rays enter and leave the box.
    ends: [f32; 2],
}

pub fn rods(tree: &TriangleTree) -> Vec<Rod> {
    let Some(grid) = RayGrid::through(tree) else { return Vec::new() };
    let crossings = grid.crossings();
    let [columns, rows] = grid.counts.map(|count| count.div_ceil(TILE_SIDE));
    let corner_of = |tile: usize| [tile % columns * TILE_SIDE, tile / columns * TILE_SIDE];
    (0..columns * rows).into_par_iter().flat_map_iter(|tile| grid.tile_rods(corner_of(tile), &crossings)).collect()
}

impl<'a> RayGrid<'a> {
    /// Gives `None` for a flat model.
    fn through(tree: &'a TriangleTree) -> Option<Self> {
        let bounds = tree.bounds();
        let size = bounds.size();
        // The rays run along the axis from which the most surface is seen.
        let projected_areas: Vec3A = tree.triangles().iter().map(|triangle| triangle.area_vector().abs()).sum();
        let along = projected_areas.max_position();
        let axes = [(along + 1) % 3, (along + 2) % 3, along];
        let across = Vec2::new(size[axes[0]], size[axes[1]]);
        // A closed surface covers its silhouette twice: with its front and with its back.
        let silhouette_area = (projected_areas[along] / 2.0).min(across.element_product());
        if size.min_element() <= MIN_THICKNESS * size.max_element() || !silhouette_area.is_normal() {
            return None;
        }
        let wanted_spacing = (silhouette_area / RAYS).sqrt();
        let counts = (across / wanted_spacing).ceil().clamp(Vec2::ONE, Vec2::splat(MAX_RAYS_ACROSS));
        Some(Self {
            tree,
            axes,
            origin: Vec2::new(bounds.min[axes[0]], bounds.min[axes[1]]),
            spacing: across / counts,
            counts: counts.to_array().map(|count| count as usize),
            ends: [bounds.min[along], bounds.max[along]],
        })
    }

    fn index(&self, [column, row]: [usize; 2]) -> usize {
        row * self.counts[0] + column
    }

    /// Where a cell's ray runs. It is jittered within the cell, so that flat sides do not alias.
    fn ray(&self, cell: [usize; 2]) -> Vec2 {
        let jitter = (R2_STEP * self.index(cell) as f64 + 0.5).fract().as_vec2();
        self.origin + (Vec2::new(cell[0] as f32, cell[1] as f32) + jitter) * self.spacing
    }

    fn point(&self, ray: Vec2, depth: f32) -> Vec3 {
        Vec3::AXES[self.axes[0]] * ray.x + Vec3::AXES[self.axes[1]] * ray.y + Vec3::AXES[self.axes[2]] * depth
    }

    /// The sign is dropped, because a surface that faces inwards still encloses its volume.
    fn winding(&self, ray: Vec2, depth: f32) -> f32 {
        self.tree.winding_number(self.point(ray, depth).into()).abs()
    }

    /// Splits a range of depths into equal steps of at most `spacings` ray spacings, and gives the middle of each.
    fn steps(&self, [from, to]: [f32; 2], spacings: f32) -> impl ExactSizeIterator<Item = f32> + use<> {
        let steps = ((to - from) / (spacings * self.spacing.max_element())).ceil().clamp(1.0, MAX_STEPS_ALONG);
        (0..steps as usize).map(move |step| from + (to - from) * (step as f32 + 0.5) / steps)
    }

    /// For each ray, the sorted depths at which it crosses a triangle.
    fn crossings(&self) -> Vec<Vec<f32>> {
        let mut crossings = vec![Vec::new(); self.counts[0] * self.counts[1]];
        let cell_of = |point: Vec2| ((point - self.origin) / self.spacing).as_usizevec2();
        for triangle in self.tree.triangles() {
            let [a, b, c] = triangle.corners.map(|corner| Vec2::new(corner[self.axes[0]], corner[self.axes[1]]));
            let depths = Vec3::from(triangle.corners.map(|corner| corner[self.axes[2]]));
            let low = cell_of(a.min(b).min(c));
            let high = cell_of(a.max(b).max(c));
            for row in low.y..=high.y.min(self.counts[1] - 1) {
                for column in low.x..=high.x.min(self.counts[0] - 1) {
                    let ray = self.ray([column, row]);
                    let areas = Vec3::new(
                        (b - ray).perp_dot(c - ray),
                        (c - ray).perp_dot(a - ray),
                        (a - ray).perp_dot(b - ray),
                    );
                    let barycentric = areas / areas.element_sum();
                    if barycentric.is_finite() && barycentric.min_element() >= -EDGE_TOLERANCE {
                        let depth = barycentric.dot(depths).clamp(self.ends[0], self.ends[1]);
                        crossings[self.index([column, row])].push(depth);
                    }
                }
            }
        }
        for depths in &mut crossings {
            depths.sort_by(f32::total_cmp);
        }
        crossings
    }

    /// The rods of the tile whose first cell is `corner`.
    fn tile_rods(&self, corner: [usize; 2], crossings: &[Vec<f32>]) -> Vec<Rod> {
        let cells: Vec<[usize; 2]> = (0..TILE_SIDE * TILE_SIDE)
            .map(|at| [corner[0] + at % TILE_SIDE, corner[1] + at / TILE_SIDE])
            .filter(|cell| cell[0] < self.counts[0] && cell[1] < self.counts[1])
            .collect();
        // A ray that crosses nothing can still be inside an open tube or cup. One ray tests that for the whole tile.
        let middle = self.ray(cells[cells.len() / 2]);
        let may_be_inside =
            self.steps(self.ends, PROBE_SPACINGS).any(|depth| self.winding(middle, depth) > SURELY_OUTSIDE);
        let mut rods = Vec::new();
        for cell in cells {
            let crossings = &crossings[self.index(cell)];
            if may_be_inside || !crossings.is_empty() {
                self.add_ray(self.ray(cell), crossings, &mut rods);
            }
        }
        rods
    }

    /// Adds the parts of one ray that are inside.
    fn add_ray(&self, ray: Vec2, crossings: &[f32], rods: &mut Vec<Rod>) {
        let mut from = self.ends[0];
        for &to in crossings.iter().chain(&self.ends[1..]) {
            if to - from >= MIN_PIECE_SPACINGS * self.spacing.min_element() {
                self.add_piece(ray, [from, to], rods);
            }
            from = to;
        }
    }

    /// Adds what is inside of the piece of a ray between two crossings.
    fn add_piece(&self, ray: Vec2, range: [f32; 2], rods: &mut Vec<Rod>) {
        let mut min_winding = f32::INFINITY;
        let mut max_winding = 0.0_f32;
        for depth in self.steps(range, PROBE_SPACINGS) {
            let winding = self.winding(ray, depth);
            min_winding = min_winding.min(winding);
            max_winding = max_winding.max(winding);
        }
        if max_winding <= SURELY_OUTSIDE {
            return;
        }
        // Near a hole, the winding number passes one half between crossings. There, short rods are tested one by one.
        let is_all_inside = min_winding > SURELY_INSIDE;
        let depths = self.steps(range, if is_all_inside { ROD_SPACINGS } else { 1.0 });
        let length = (range[1] - range[0]) / depths.len() as f32;
        let span = Vec3::AXES[self.axes[2]] * length;
        let volume = length * self.spacing.element_product();
        for depth in depths {
            if is_all_inside || self.winding(ray, depth) > INSIDE {
                rods.push(Rod { center: self.point(ray, depth), span, volume });
            }
        }
    }
}
