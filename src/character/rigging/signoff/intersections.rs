//! Finds skin that passes through other skin, and did not at rest.
//!
//! That happens in two ways. A lower layer pokes through the garment above it, because their weights differ. Or a pose
//! drives one part of the body into another. The crease inside a bent joint is neither, and rigid pieces are left out.

use super::posed_skin::PosedSkin;
use crate::base::triangle_tree::TriangleTree;
use crate::character::rigging::flesh::Flesh;
use crate::character::rigging::skin_graph::SkinGraph;
use crate::character::rigging::weights::Weights;
use glam::Vec3;
use rayon::prelude::*;

/// A garment lies between these shares of the model's size above the skin that it covers.
const COVER_DISTANCES: [f32; 2] = [1e-4, 0.025];
/// Two layers face the same way while the cosine between their normals is above this.
const MIN_LAYER_COSINE: f32 = 0.5;
/// Skin is looked at along its normal, and from four sides at this tangent.
const SIGHT_SLANT: f32 = 1.5;
/// Other skin hides it from up to this share of the model's size away.
const SIGHT_DISTANCE: f32 = 0.12;
/// Parts of the body collide only if they are this share of the model's size apart at rest. Nearer skin makes creases.
const MIN_COLLISION_DISTANCE: f32 = 0.2;
/// Flesh gives way by this share of the model's size where a limb presses on it, so only deeper skin counts.
const CONTACT_DEPTH: f32 = 0.015;
/// Collisions are looked for at about this many points, and then followed from those that have one.
const COLLISION_SAMPLES: usize = 1500;
/// The winding number is taken this share of the model's size above a point, to be clear of its own surface.
const PROBE_HEIGHT: f32 = 0.002;
/// It rises by 1 inside another closed surface, and by less inside an open one.
const MIN_WINDING_RISE: f32 = 0.7;

/// A point that has another layer just above it.
struct CoveredPoint {
    point: usize,
    /// The point of the upper layer that is nearest at rest, and that layer's weights right above the point.
    cover: usize,
    cover_weights: Weights,
    /// How far the point seems to be above the upper layer at rest, because that layer is curved.
    rest_height: f32,
}

pub struct Intersections<'a> {
    graph: &'a SkinGraph,
    flesh: &'a Flesh,
    rest_tree: TriangleTree,
    covered: Vec<CoveredPoint>,
}

impl<'a> Intersections<'a> {
    /// Gives `None` for a skin without triangles.
    pub fn new(graph: &'a SkinGraph, flesh: &'a Flesh, weights: &[Weights]) -> Option<Self> {
        let positions = graph.positions();
        let mut found = Self { graph, flesh, rest_tree: graph.tree(&positions)?, covered: Vec::new() };
        let covered = (0..positions.len()).into_par_iter().filter_map(|point| found.cover(point, &positions, weights));
        found.covered = covered.collect();
        Some(found)
    }

    fn cover(&self, index: usize, positions: &[Vec3], weights: &[Weights]) -> Option<CoveredPoint> {
        let graph = self.graph;
        let point = &graph.points[index];
        // The next finger also lies just above the skin and faces its way, but it is on another bone.
        let is_layer = |&corner: &usize| {
            let other = &graph.points[corner];
            let is_same_limb = self.are_neighbours(self.flesh.homes[index].joint, self.flesh.homes[corner].joint);
            corner != index
                && !other.is_rigid_piece
                && is_same_limb
                && other.normal.dot(point.normal) > MIN_LAYER_COSINE
        };
        if point.is_rigid_piece {
            return None;
        }
        let [near, far] = COVER_DISTANCES.map(|share| share * graph.size);
        let accepts = |id: u32| graph.triangles[id as usize].iter().all(is_layer);
        let hit = self.rest_tree.cast(point.position + near * point.normal, point.normal, far, accepts)?;
        let corners = graph.triangles[hit.id as usize];
        let cover = self.descend(positions, corners[hit.barycentric.max_position()], point.position);
        Some(CoveredPoint {
            point: index,
            cover,
            cover_weights: Weights::on_triangle(weights, corners, hit.barycentric),
            rest_height: (point.position - positions[cover]).dot(graph.points[cover].normal).max(0.0),
        })
    }

    fn are_neighbours(&self, a: usize, b: usize) -> bool {
        a == b || self.graph.skeleton.parent_joint(a.max(b)) == Some(a.min(b))
    }

    /// Walks over the skin from the point `start` to where it is nearest to `target`.
    fn descend(&self, positions: &[Vec3], start: usize, target: Vec3) -> usize {
        let distance = |point: usize| positions[point].distance_squared(target);
        let mut point = start;
        loop {
            let nearer = self.graph.around(point).filter(|&next| distance(next) < distance(point));
            let Some(next) = nearer.min_by(|&a, &b| distance(a).total_cmp(&distance(b))) else { return point };
            point = next;
        }
    }

    /// For each point, how far it has come out through the layer above it, in metres. Up to `floor`, it is only a bound.
    pub fn pokes(&self, skin: &PosedSkin, floor: f32) -> Vec<f32> {
        let points = &self.graph.points;
        let mut errors = vec![0.0; points.len()];
        for &CoveredPoint { point, cover, ref cover_weights, rest_height } in &self.covered {
            // Layers with the same weights fold together in a crease, so no more than their difference counts.
            let morph_of = |point: usize| skin.unposed[point] - points[point].position;
            let carried = |weights: &Weights| weights.carry(&skin.changes, points[point].position);
            let mismatch = carried(&points[point].weights).distance(carried(cover_weights))
                + morph_of(point).distance(morph_of(cover));
            if mismatch < COVER_DISTANCES[0] * self.graph.size {
                continue;
            }
            let above = self.descend(&skin.positions, cover, skin.positions[point]);
            if !points[above].is_on_border && skin.normals[above].dot(skin.normals[point]) > MIN_LAYER_COSINE {
                let height = (skin.positions[point] - skin.positions[above]).dot(skin.normals[above]);
                errors[point] = mismatch.min(height - rest_height);
            }
        }
        if errors.iter().any(|&error| error > floor)
            && let Some(tree) = self.graph.tree(&skin.positions)
        {
            for (point, error) in errors.iter_mut().enumerate().filter(|(_, error)| **error > floor) {
                *error = error.min(self.height_in_the_open(skin, &tree, point, *error));
            }
        }
        errors
    }

    /// How far a point is above a layer that faces its way. It is 0 if the point has only slid out past that layer's
    /// edge, or if other skin hides it.
    fn height_in_the_open(&self, skin: &PosedSkin, tree: &TriangleTree, point: usize, expected: f32) -> f32 {
        let (position, normal) = (skin.positions[point], skin.normals[point]);
        let corners = |id: u32| self.graph.triangles[id as usize];
        let is_other = |id: u32| !corners(id).contains(&point);
        let (across, along) = normal.any_orthonormal_pair();
        let is_hidden = [Vec3::ZERO, across, -across, along, -along].into_iter().all(|aside| {
            let sight = (normal + SIGHT_SLANT * aside).normalize_or_zero();
            tree.cast(position, sight, SIGHT_DISTANCE * self.graph.size, is_other).is_some()
        });
        let is_layer =
            |id: u32| is_other(id) && corners(id).iter().all(|&corner| skin.normals[corner].dot(normal) > 0.0);
        let below = tree.cast(position, -normal, 2.0 * expected, is_layer);
        below.filter(|_| !is_hidden).map_or(0.0, |hit| hit.distance)
    }

    /// For each point, how deep it is in another part of the body, in metres.
    pub fn collisions(&self, skin: &PosedSkin) -> Vec<f32> {
        let count = skin.positions.len();
        let mut depths = vec![0.0; count];
        let Some(tree) = self.graph.tree(&skin.positions) else { return depths };
        let mut is_visited = vec![false; count];
        let mut stack: Vec<usize> = (0..count).step_by(count.div_ceil(COLLISION_SAMPLES)).collect();
        while let Some(point) = stack.pop() {
            if !std::mem::replace(&mut is_visited[point], true)
                && let Some(depth) = self.depth(skin, &tree, point)
            {
                depths[point] = depth - CONTACT_DEPTH * self.graph.size;
                stack.extend(&self.graph.points[point].neighbours);
            }
        }
        depths
    }

    fn depth(&self, skin: &PosedSkin, tree: &TriangleTree, index: usize) -> Option<f32> {
        let graph = self.graph;
        let point = &graph.points[index];
        let height = PROBE_HEIGHT * graph.size;
        let winding = tree.winding_number((skin.positions[index] + height * skin.normals[index]).into());
        let rest_winding = || self.rest_tree.winding_number((point.position + height * point.normal).into());
        if point.is_rigid_piece || winding < MIN_WINDING_RISE || winding - rest_winding() < MIN_WINDING_RISE {
            return None;
        }
        let min_distance = MIN_COLLISION_DISTANCE * graph.size;
        let corner_of = |id: u32| graph.triangles[id as usize][0];
        let is_other_limb =
            |id: u32| !self.are_neighbours(point.weights.heaviest(), graph.points[corner_of(id)].weights.heaviest());
        let hit = tree.nearest_where(skin.positions[index], min_distance / 2.0, is_other_limb)?;
        let other = corner_of(hit.id);
        let is_behind = (skin.positions[index] - skin.positions[other]).dot(skin.normals[other]) < 0.0;
        let is_crease = graph.distance(index, other) < min_distance;
        (is_behind && !is_crease && !graph.points[other].is_rigid_piece).then_some(hit.distance)
    }
}
