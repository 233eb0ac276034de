//! A mesh's connectivity, after welding the vertices that were split for normals or UVs.

use crate::base::math::Aabb;
use glam::{DVec3, Vec3};
use std::collections::{BTreeMap, HashMap};

/// The two sides of a seam often differ by a rounding error, so vertices are welded if they fall in one cell of a
/// grid. This is the cell's side, as a share of the mesh's size.
const WELD_CELL: f32 = 1e-5;
/// The grid is shifted by this share of a cell, so that round coordinates such as 0 do not lie on a cell's border.
const GRID_SHIFT: f32 = 0.31;

/// The edges around one hole, each in the direction in which its triangle runs.
pub type Hole = Vec<[u32; 2]>;

/// Triangles and edges refer only to welded vertices.
#[derive(Clone, Debug)]
pub struct Surface {
    /// For each vertex, the first vertex that has the same position.
    pub welded: Vec<u32>,
    /// Triangles that welding collapses to a line are left out.
    pub triangles: Vec<[u32; 3]>,
    /// Each edge is listed once.
    pub edges: Vec<[u32; 2]>,
    /// The edges around holes, each in the direction in which its triangle runs.
    pub boundary: Vec<[u32; 2]>,
}

impl Surface {
    pub fn new(positions: &[Vec3], triangles: impl Iterator<Item = [u32; 3]>) -> Self {
        let welded = weld(positions);
        let triangles: Vec<[u32; 3]> = triangles
            .map(|triangle| triangle.map(|vertex| welded[vertex as usize]))
            .filter(|[a, b, c]| a != b && b != c && c != a)
            .collect();

        // A half-edge counts +1 or -1 by its direction. On a closed surface, the counts of each edge cancel.
        let half_edges = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut half_edges: Vec<([u32; 2], i32)> =
            half_edges.map(|[from, to]| if from < to { ([from, to], 1) } else { ([to, from], -1) }).collect();
        half_edges.sort_unstable();
        let mut edges = Vec::new();
        let mut boundary = Vec::new();
        for shared in half_edges.chunk_by(|a, b| a.0 == b.0) {
            let [low, high] = shared[0].0;
            edges.push([low, high]);
            let excess: i32 = shared.iter().map(|(_, count)| count).sum();
            let open_edge = if excess > 0 { [low, high] } else { [high, low] };
            boundary.extend(std::iter::repeat_n(open_edge, excess.unsigned_abs() as usize));
        }
        Self { welded, triangles, edges, boundary }
    }

    /// Groups the boundary's edges into holes, by union-find.
    pub fn holes(&self) -> Vec<Hole> {
        let mut parents: Vec<u32> = (0..self.welded.len() as u32).collect();
        for &[from, to] in &self.boundary {
            let root = find_root(&mut parents, from);
            parents[root as usize] = find_root(&mut parents, to);
        }
        let mut holes = BTreeMap::<u32, Hole>::new();
        for &edge in &self.boundary {
            holes.entry(find_root(&mut parents, edge[0])).or_default().push(edge);
        }
        holes.into_values().collect()
    }

    /// The enclosed volume, as a sum of signed tetrahedra. Each hole is capped by a triangle fan from its middle.
    /// Where layers of the mesh overlap, the space is counted once for each layer.
    pub fn volume(&self, positions: &[Vec3], holes: &[Hole]) -> f64 {
        let apex = positions.first().copied().unwrap_or_default();
        let from_apex = |vertex: u32| (positions[vertex as usize] - apex).as_dvec3();
        let under_triangle = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(from_apex);
            a.dot(b.cross(c))
        };
        let under_cap = |hole: &Hole| {
            let middle = hole.iter().map(|edge| from_apex(edge[0])).sum::<DVec3>() / hole.len() as f64;
            hole.iter().map(|&[from, to]| middle.dot(from_apex(to).cross(from_apex(from)))).sum::<f64>()
        };
        let triangles: f64 = self.triangles.iter().map(under_triangle).sum();
        let caps: f64 = holes.iter().map(under_cap).sum();
        (triangles + caps).abs() / 6.0
    }
}

fn weld(positions: &[Vec3]) -> Vec<u32> {
    let cell_size = WELD_CELL * Aabb::of(positions.iter().copied()).size().max_element().max(1e-20);
    let cells = positions.iter().map(|&position| (position / cell_size + GRID_SHIFT).floor().as_i64vec3());
    let mut first_in_cell = HashMap::new();
    cells.zip(0..).map(|(cell, vertex)| *first_in_cell.entry(cell).or_insert(vertex)).collect()
}

/// The "find" of union-find, with path halving.
fn find_root(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        parents[vertex as usize] = parents[parents[vertex as usize] as usize];
        vertex = parents[vertex as usize];
    }
    vertex
}
