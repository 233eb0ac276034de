//! A mesh's connectivity, with the vertices that were split for normals or UVs joined again.

use glam::Vec3;
use std::collections::HashMap;

#[derive(Clone, Debug)]
pub struct Surface {
    /// For each vertex, the first one that stands in the same place.
    pub welded: Vec<u32>,
    /// Of welded vertices, without those that collapse to a line.
    pub triangles: Vec<[u32; 3]>,
    /// Each once.
    pub edges: Vec<[u32; 2]>,
    /// The edges round holes, in the direction that their triangle runs them.
    pub boundary: Vec<[u32; 2]>,
}

impl Surface {
    pub fn new(positions: &[Vec3], triangles: impl Iterator<Item = [u32; 3]>) -> Self {
        // Seams are often a rounding apart, so places are compared on a fine grid.
        let cell = 1e-5 * crate::base::math::Aabb::of(positions.iter().copied()).size().max_element().max(1e-20);
        let mut firsts = HashMap::new();
        let welded: Vec<u32> = positions
            .iter()
            .zip(0..)
            .map(|(&position, vertex)| *firsts.entry((position / cell + 0.31).floor().as_i64vec3()).or_insert(vertex))
            .collect();
        let triangles: Vec<[u32; 3]> = triangles
            .map(|triangle| triangle.map(|vertex| welded[vertex as usize]))
            .filter(|[a, b, c]| a != b && b != c && c != a)
            .collect();

        let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut sides: Vec<([u32; 2], i32)> =
            sides.map(|[from, to]| if from < to { ([from, to], 1) } else { ([to, from], -1) }).collect();
        sides.sort_unstable();
        let (mut edges, mut boundary) = (Vec::new(), Vec::new());
        for shared in sides.chunk_by(|a, b| a.0 == b.0) {
            let ([low, high], excess) = (shared[0].0, shared.iter().map(|side| side.1).sum::<i32>());
            edges.push([low, high]);
            boundary.extend(std::iter::repeat_n(
                if excess > 0 { [low, high] } else { [high, low] },
                excess.unsigned_abs() as usize,
            ));
        }
        Self { welded, triangles, edges, boundary }
    }

    /// Six times the volume under the triangles from `apex`.
    fn cone(positions: &[Vec3], triangles: impl Iterator<Item = [u32; 3]>, apex: Vec3) -> f64 {
        let cones = triangles.map(|triangle| triangle.map(|vertex| (positions[vertex as usize] - apex).as_dvec3()));
        cones.map(|[a, b, c]| a.dot(b.cross(c))).sum()
    }

    /// The boundary's edges, hole by hole.
    pub fn holes(&self) -> Vec<Vec<[u32; 2]>> {
        let mut leaders: Vec<u32> = (0..self.welded.len() as u32).collect();
        fn leader(leaders: &mut [u32], mut vertex: u32) -> u32 {
            while leaders[vertex as usize] != vertex {
                leaders[vertex as usize] = leaders[leaders[vertex as usize] as usize];
                vertex = leaders[vertex as usize];
            }
            vertex
        }
        for &[from, to] in &self.boundary {
            let joined = leader(&mut leaders, from);
            leaders[joined as usize] = leader(&mut leaders, to);
        }
        let mut holes = std::collections::BTreeMap::<u32, Vec<[u32; 2]>>::new();
        self.boundary.iter().for_each(|&edge| holes.entry(leader(&mut leaders, edge[0])).or_default().push(edge));
        holes.into_values().collect()
    }

    /// The enclosed volume, with each of `holes` capped by a fan from its middle. Where layers overlap, each counts.
    pub fn volume(&self, positions: &[Vec3], holes: &[Vec<[u32; 2]>]) -> f64 {
        let apex = positions.first().copied().unwrap_or_default();
        let cap = |hole: &Vec<[u32; 2]>| {
            let place = |vertex: u32| (positions[vertex as usize] - apex).as_dvec3();
            let middle = hole.iter().map(|edge| place(edge[0])).sum::<glam::DVec3>() / hole.len() as f64;
            hole.iter().map(|&[from, to]| middle.dot(place(to).cross(place(from)))).sum::<f64>()
        };
        (Self::cone(positions, self.triangles.iter().copied(), apex) + holes.iter().map(cap).sum::<f64>()).abs() / 6.0
    }
}
