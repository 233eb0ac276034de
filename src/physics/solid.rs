//! The inside of any heap of triangles, as thin rods.
//!
//! Real meshes are open, layered and overlapping, so summed tetrahedra count some space twice and some
//! not at all. Here parallel lines are cut where they cross a triangle, and the winding number says which
//! pieces are inside. Along the lines the result is exact; across them it is a jittered sample.

use super::triangle_tree::TriangleTree;
use glam::{Vec2, Vec3, Vec3A};
use rayon::prelude::*;

/// Lines through the body's outline. Volumes of simple solids come out within 0.3%.
const LINES: f32 = 6000.0;
const MOST_LINES_ACROSS: f32 = 512.0;
/// Lines are handled in square tiles of this side, so that empty space is dismissed in bulk.
const TILE: usize = 4;
/// The longest rod, and the longest step between probes, in line spacings.
const ROD_SPACINGS: f32 = 3.0;
const PROBE_SPACINGS: f32 = 8.0;

/// A straight piece of the inside.
pub struct Rod {
    pub center: Vec3,
    /// From one end to the other.
    pub span: Vec3,
    pub volume: f32,
}

struct Lines<'a> {
    tree: &'a TriangleTree,
    /// Two axes across the lines, and the one along them.
    axes: [usize; 3],
    origin: Vec2,
    spacing: Vec2,
    counts: [usize; 2],
    ends: [f32; 2],
}

pub fn rods(tree: &TriangleTree) -> Vec<Rod> {
    let Some(lines) = Lines::through(tree) else { return Vec::new() };
    let crossings = lines.crossings();
    let tiles = lines.counts.map(|count| count.div_ceil(TILE));
    let tile_rods = |tile: usize| {
        let corner = [tile % tiles[0] * TILE, tile / tiles[0] * TILE];
        let cells = (0..TILE * TILE).map(|at| [corner[0] + at % TILE, corner[1] + at / TILE]);
        let cells: Vec<[usize; 2]> =
            cells.filter(|cell| cell[0] < lines.counts[0] && cell[1] < lines.counts[1]).collect();
        // A line that crosses nothing is inside only where it runs through an open tube or cup.
        let middle = lines.place(cells[cells.len() / 2]);
        let is_sheltered = lines.probes(lines.ends, PROBE_SPACINGS).any(|depth| lines.winding(middle, depth) > 0.25);
        let mut rods = Vec::new();
        for cell in cells {
            let crossed = &crossings[cell[1] * lines.counts[0] + cell[0]];
            if is_sheltered || !crossed.is_empty() {
                lines.cut(lines.place(cell), crossed, &mut rods);
            }
        }
        rods
    };
    (0..tiles[0] * tiles[1]).into_par_iter().flat_map_iter(tile_rods).collect()
}

impl<'a> Lines<'a> {
    /// `None` for something flat.
    fn through(tree: &'a TriangleTree) -> Option<Self> {
        let bounds = tree.bounds();
        let size = bounds.size();
        // Lines run along the axis that sees the most surface.
        let facing: Vec3A = tree.triangles().iter().map(|triangle| triangle.area_vector().abs()).sum();
        let along = facing.max_position();
        let axes = [(along + 1) % 3, (along + 2) % 3, along];
        let across = Vec2::new(size[axes[0]], size[axes[1]]);
        let outline = (facing[along] / 2.0).min(across.element_product());
        if size.min_element() <= 1e-6 * size.max_element() || !outline.is_normal() {
            return None;
        }
        let counts = (across / (outline / LINES).sqrt()).ceil().clamp(Vec2::ONE, Vec2::splat(MOST_LINES_ACROSS));
        let origin = Vec2::new(bounds.min[axes[0]], bounds.min[axes[1]]);
        Some(Self {
            tree,
            axes,
            origin,
            spacing: across / counts,
            counts: counts.to_array().map(|count| count as usize),
            ends: [bounds.min[along], bounds.max[along]],
        })
    }

    /// Where a cell's line runs. The R2 sequence (Roberts 2018) jitters it, so that flat sides do not alias.
    fn place(&self, cell: [usize; 2]) -> Vec2 {
        let index = (cell[1] * self.counts[0] + cell[0]) as f64;
        let jitter = (glam::dvec2(0.754_877_666_246_693, 0.569_840_290_998_053) * index + 0.5).fract().as_vec2();
        self.origin + (Vec2::new(cell[0] as f32, cell[1] as f32) + jitter) * self.spacing
    }

    fn point(&self, place: Vec2, depth: f32) -> Vec3 {
        Vec3::AXES[self.axes[0]] * place.x + Vec3::AXES[self.axes[1]] * place.y + Vec3::AXES[self.axes[2]] * depth
    }

    /// A surface that faces inwards still encloses its volume.
    fn winding(&self, place: Vec2, depth: f32) -> f32 {
        self.tree.winding_number(self.point(place, depth).into()).abs()
    }

    /// The middles of equal steps between two depths, each at most `spacings` long, within a bound on their number.
    fn probes(&self, [from, to]: [f32; 2], spacings: f32) -> impl ExactSizeIterator<Item = f32> + use<> {
        let steps = ((to - from) / (spacings * self.spacing.max_element())).ceil().clamp(1.0, 256.0);
        (0..steps as usize).map(move |step| from + (to - from) * (step as f32 + 0.5) / steps)
    }

    /// For each line, the rising depths at which it crosses a triangle.
    fn crossings(&self) -> Vec<Vec<f32>> {
        let mut crossings = vec![Vec::new(); self.counts[0] * self.counts[1]];
        for triangle in self.tree.triangles() {
            let [a, b, c] = triangle.corners.map(|corner| Vec2::new(corner[self.axes[0]], corner[self.axes[1]]));
            let depths = Vec3::from(triangle.corners.map(|corner| corner[self.axes[2]]));
            let [low, high] =
                [a.min(b).min(c), a.max(b).max(c)].map(|corner| ((corner - self.origin) / self.spacing).as_usizevec2());
            for row in low.y..=high.y.min(self.counts[1] - 1) {
                for column in low.x..=high.x.min(self.counts[0] - 1) {
                    let place = self.place([column, row]);
                    let areas = Vec3::new(
                        (b - place).perp_dot(c - place),
                        (c - place).perp_dot(a - place),
                        (a - place).perp_dot(b - place),
                    );
                    let shares = areas / areas.element_sum();
                    // A crossing too many only cuts a rod in two, so edges count for both of their triangles.
                    if shares.is_finite() && shares.min_element() >= -1e-4 {
                        crossings[row * self.counts[0] + column]
                            .push(shares.dot(depths).clamp(self.ends[0], self.ends[1]));
                    }
                }
            }
        }
        crossings.iter_mut().for_each(|depths| depths.sort_by(f32::total_cmp));
        crossings
    }

    fn cut(&self, place: Vec2, crossings: &[f32], rods: &mut Vec<Rod>) {
        let mut add = |range: [f32; 2], spacings: f32, keep: &dyn Fn(f32) -> bool| {
            let depths = self.probes(range, spacings);
            let length = (range[1] - range[0]) / depths.len() as f32;
            let rod = |depth| Rod {
                center: self.point(place, depth),
                span: Vec3::AXES[self.axes[2]] * length,
                volume: length * self.spacing.element_product(),
            };
            rods.extend(depths.filter(|&depth| keep(depth)).map(rod));
        };
        let mut from = self.ends[0];
        for &to in crossings.iter().chain(&self.ends[1..]) {
            let range = [std::mem::replace(&mut from, to), to];
            if range[1] - range[0] < 1e-3 * self.spacing.min_element() {
                continue;
            }
            let windings = self.probes(range, PROBE_SPACINGS).map(|depth| self.winding(place, depth));
            let (least, most) = windings
                .fold((f32::INFINITY, 0.0_f32), |(least, most), winding| (least.min(winding), most.max(winding)));
            // Near a hole the winding number passes one half between crossings, and a closer look is needed.
            if least > 0.75 {
                add(range, ROD_SPACINGS, &|_| true);
            } else if most > 0.25 {
                add(range, 1.0, &|depth| self.winding(place, depth) > 0.5);
            }
        }
    }
}
