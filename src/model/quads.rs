//! Finds the quads that a mesh of triangles was cut from.
//!
//! Exporters write the two halves of each quad one after the other, and always in the same way. Where a file shows
//! such a pattern, it gives the quads exactly. Otherwise pairs that are nearly rectangles are joined first, and the
//! quads then spread outwards from those, which keeps their rows in line.
//!
//! A corner is an index into `Mesh::indices`, and also stands for the edge opposite to it.

use super::mesh::Mesh;
use glam::Vec3;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::ops::Range;

// A quad's skew is how far its four angles are from right angles, on average. All limits here are in degrees.
/// Modelled quads have a mean skew of 6 to 11, and a pair of equilateral triangles has 30. A mesh whose pairs have more
/// than this was made of triangles, and stays as it is.
const MAX_MEAN_SKEW: f32 = 18.0;
/// A pattern in the file's order is trusted if it pairs this share of the triangles, with a mean skew under the limit.
const MIN_ORDERED_SHARE: f32 = 0.65;
const MAX_ORDERED_SKEW: f32 = 25.0;
/// A pair's cost is its skew, plus this share of the angle at which it is folded.
const FOLD_WEIGHT: f32 = 0.5;
/// The highest cost of a quad that stands alone, and of one that continues another.
const MAX_SEED_COST: f32 = 20.0;
const MAX_GROWN_COST: f32 = 60.0;
/// The same for the triangles that the file's order leaves over, since most of those were modelled as triangles.
const MAX_LEFTOVER_COST: f32 = 30.0;
/// A triangle that has only one partner left goes before others, as if it cost this share.
const LAST_PARTNER_FACTOR: f32 = 0.3;

/// Returns what `Mesh::diagonals` would hold if the file had kept its quads.
pub fn find_diagonals(mesh: &Mesh) -> Vec<u8> {
    let mut pairs = Pairs { mesh, twins: twin_corners(mesh), diagonals: vec![0; mesh.triangles().len()] };
    if let Some(corners) = pairs.ordered_diagonals() {
        for corner in corners {
            pairs.join(corner);
        }
        pairs.join_by_shape(MAX_LEFTOVER_COST);
    } else {
        let joined = pairs.join_by_shape(MAX_GROWN_COST);
        if pairs.mean_skew(&joined) > MAX_MEAN_SKEW {
            pairs.diagonals.fill(0);
        }
    }
    pairs.diagonals
}

fn next(corner: usize) -> usize {
    corner - corner % 3 + (corner + 1) % 3
}

fn previous(corner: usize) -> usize {
    next(next(corner))
}

/// For each corner, the corner across its edge. Vertices that only their normals keep apart count as one.
fn twin_corners(mesh: &Mesh) -> Vec<Option<usize>> {
    let mut twins = vec![None; 3 * mesh.triangles().len()];
    link_edges(&mut twins, |corner| mesh.indices[corner]);
    let mut first_alike = HashMap::new();
    link_edges(&mut twins, |corner| {
        let vertex = mesh.indices[corner];
        let position = mesh.vertices.positions[vertex as usize];
        let uv = mesh.uvs.get(vertex as usize).copied().unwrap_or_default();
        // Adding zero turns -0 into 0.
        let key = [position.x, position.y, position.z, uv.x, uv.y].map(|number| (number + 0.0).to_bits());
        *first_alike.entry(key).or_insert(vertex)
    });
    twins
}

/// Links the corners without a twin whose edges run between the same two points, in opposite directions.
fn link_edges(twins: &mut [Option<usize>], mut point_at: impl FnMut(usize) -> u32) {
    let mut open: HashMap<[u32; 2], usize> = HashMap::new();
    for corner in 0..twins.len() {
        if twins[corner].is_some() {
            continue;
        }
        let [from, to] = [next(corner), previous(corner)].map(&mut point_at);
        match open.remove(&[to, from]) {
            Some(twin) if twin / 3 != corner / 3 => {
                twins[corner] = Some(twin);
                twins[twin] = Some(corner);
            }
            _ => {
                open.insert([from, to], corner);
            }
        }
    }
}

struct Pairs<'a> {
    mesh: &'a Mesh,
    twins: Vec<Option<usize>>,
    diagonals: Vec<u8>,
}

impl Pairs<'_> {
    fn corners(&self) -> Range<usize> {
        0..self.twins.len()
    }

    /// The corner across this one's edge, if neither triangle is part of a quad yet.
    fn free_twin(&self, corner: usize) -> Option<usize> {
        self.twins[corner].filter(|twin| self.diagonals[corner / 3] == 0 && self.diagonals[twin / 3] == 0)
    }

    /// Makes a corner's edge the diagonal of a quad, if both triangles are free. Returns the corner across it.
    fn join(&mut self, corner: usize) -> Option<usize> {
        let twin = self.free_twin(corner)?;
        for corner in [corner, twin] {
            self.diagonals[corner / 3] = 1 << (corner % 3);
        }
        Some(twin)
    }

    /// The two sides that meet at a corner.
    fn sides(&self, corner: usize) -> [Vec3; 2] {
        let position = |corner: usize| self.mesh.vertices.positions[self.mesh.indices[corner] as usize];
        [next(corner), previous(corner)].map(|other| position(other) - position(corner))
    }

    fn skew(&self, corner: usize, twin: usize) -> f32 {
        let angle = |corner: usize| degrees_between(self.sides(corner));
        let angles = [
            angle(corner),
            angle(twin),
            angle(next(corner)) + angle(previous(twin)),
            angle(previous(corner)) + angle(next(twin)),
        ];
        angles.iter().map(|angle| (angle - 90.0).abs()).sum::<f32>() / 4.0
    }

    fn mean_skew(&self, corners: &[usize]) -> f32 {
        let skews = corners.iter().filter_map(|&corner| Some(f64::from(self.skew(corner, self.twins[corner]?))));
        (skews.sum::<f64>() / corners.len().max(1) as f64) as f32
    }

    /// Returns `None` unless the two triangles at a corner's edge are free, and cost less than `max_cost` as a quad.
    fn cost(&self, corner: usize, max_cost: f32) -> Option<f32> {
        let twin = self.free_twin(corner)?;
        let normals = [corner, twin].map(|corner| self.sides(corner)).map(|[a, b]| a.cross(b));
        let cost = self.skew(corner, twin) + FOLD_WEIGHT * degrees_between(normals);
        (cost < max_cost).then_some(cost)
    }

    /// The diagonals that follow the exporter's pattern, the best shapes first. It is `None` if there is no pattern.
    fn ordered_diagonals(&self) -> Option<Vec<usize>> {
        // A pattern says which edge of a triangle meets which edge of the next.
        let mut patterns: [Vec<usize>; 9] = Default::default();
        for corner in self.corners() {
            if let Some(twin) = self.twins[corner].filter(|twin| twin / 3 == corner / 3 + 1) {
                patterns[corner % 3 * 3 + twin % 3].push(corner);
            }
        }
        let min_pairs = MIN_ORDERED_SHARE * self.diagonals.len() as f32 / 2.0;
        let common = patterns.into_iter().filter(|corners| corners.len() as f32 >= min_pairs);
        // In a strip of quads, the edges between the quads make a pattern too.
        let (skew, mut corners) =
            common.map(|corners| (self.mean_skew(&corners), corners)).min_by(|a, b| a.0.total_cmp(&b.0))?;
        corners.sort_by_cached_key(|&corner| self.mean_skew(&[corner]).to_bits());
        (skew < MAX_ORDERED_SKEW).then_some(corners)
    }

    /// Joins the free triangles, and returns a corner for each new diagonal.
    fn join_by_shape(&mut self, max_cost: f32) -> Vec<usize> {
        // The bits of a number that is not negative are in the order of its value.
        let seed = |corner: usize| Some((self.cost(corner, MAX_SEED_COST)?.to_bits(), corner));
        let mut seeds: Vec<_> =
            self.corners().filter(|&corner| Some(corner) < self.twins[corner]).filter_map(seed).collect();
        seeds.sort_unstable();
        let mut joined = Vec::new();
        for seed in seeds {
            let mut front = BinaryHeap::from([Reverse(seed)]);
            while let Some(Reverse((_, corner))) = front.pop() {
                let Some(twin) = self.join(corner) else { continue };
                joined.push(corner);
                let sides = [next(corner), previous(corner), next(twin), previous(twin)];
                for neighbour in sides.into_iter().filter_map(|side| self.twins[side]) {
                    let options = [next(neighbour), previous(neighbour)];
                    let options = options.map(|option| Some((self.cost(option, max_cost)?, option)));
                    let factor = if options.contains(&None) { LAST_PARTNER_FACTOR } else { 1.0 };
                    let options = options.into_iter().flatten();
                    front.extend(options.map(|(cost, option)| Reverse(((cost * factor).to_bits(), option))));
                }
            }
        }
        joined
    }
}

/// This is 0 if either vector is zero.
fn degrees_between([a, b]: [Vec3; 2]) -> f32 {
    let [a, b] = [a, b].map(|vector| vector.as_dvec3());
    a.cross(b).length().atan2(a.dot(b)).to_degrees() as f32
}
