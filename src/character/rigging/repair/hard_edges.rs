//! Finds the joints across which the skin has no blending, and blends them.
//!
//! Only edges are judged. A plate of armour is a shell of its own, so no edge leads from it to another joint's skin.

use crate::character::rigging::flesh::Flesh;
use crate::character::rigging::skin_graph::SkinGraph;
use crate::character::rigging::weights::Weights;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

/// An edge is hard if neither end has more than this of the other's heaviest joint, and their weights differ by this much.
const MAX_SHARED_WEIGHT: f32 = 0.05;
const MIN_HARD_JUMP: f32 = 0.6;
/// A border between two joints' skins is hard if it has this many hard edges, and they are this share of its edges.
const MIN_HARD_EDGES: usize = 4;
const MIN_HARD_SHARE: f32 = 0.7;
/// On a mesh whose edges are longer than this many limb radii, one edge is as wide as a good blend.
const MAX_HARD_EDGE_RADII: f32 = 0.9;
/// A blend reaches this many limb radii to each side of the border, and its standard deviation is this many.
const BLEND_REACH: f32 = 1.2;
const BLEND_SIGMA: f32 = 0.5;
/// A pass mixes each point half and half with its neighbours, which adds this many squared edge lengths of variance.
const VARIANCE_PER_PASS: f32 = 0.25;
/// The least blends a coarse mesh visibly, and the most bounds the work on a dense one.
const PASSES: [f32; 2] = [2.0, 120.0];

/// For each joint that has a hard border with the skin above it, the points along that border, in rising order.
pub fn hard_borders(graph: &SkinGraph, flesh: &Flesh, weights: &[Weights]) -> BTreeMap<usize, Vec<usize>> {
    let mut borders: BTreeMap<usize, Vec<[usize; 2]>> = BTreeMap::new();
    for &edge in &graph.edges {
        let [a, b] = edge.map(|point| weights[point].heaviest());
        if a != b {
            // Parents come first in a skeleton, so the later joint is the one that bends this edge.
            borders.entry(a.max(b)).or_default().push(edge);
        }
    }
    let is_hard = |edge: &[usize; 2]| {
        let [a, b] = edge.map(|point| &weights[point]);
        a.of(b.heaviest()).max(b.of(a.heaviest())) <= MAX_SHARED_WEIGHT && a.distance(b) >= MIN_HARD_JUMP
    };
    let mut hard_borders: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (joint, edges) in borders {
        for ring in graph.clusters(edges.iter().flatten().copied()) {
            let of_ring = || edges.iter().filter(|edge| ring.binary_search(&edge[0]).is_ok());
            let hard: Vec<[usize; 2]> = of_ring().copied().filter(is_hard).collect();
            let length: f32 = hard.iter().map(|&[a, b]| graph.distance(a, b)).sum();
            let radius = flesh.radii[joint].max(flesh.radii[graph.skeleton.parent_joint(joint).unwrap_or(joint)]);
            let is_narrow = length < MAX_HARD_EDGE_RADII * radius * hard.len() as f32;
            if is_narrow
                && hard.len() >= MIN_HARD_EDGES
                && hard.len() as f32 >= MIN_HARD_SHARE * of_ring().count() as f32
            {
                hard_borders.entry(joint).or_default().extend(hard.as_flattened());
            }
        }
    }
    for points in hard_borders.values_mut() {
        points.sort_unstable();
        points.dedup();
    }
    hard_borders
}

/// A point whose weights were blended.
pub struct BlendedPoint {
    pub point: usize,
    /// The joint of the nearest hard border.
    pub joint: usize,
    pub weights: Weights,
}

/// Blends the weights across `borders`, as `hard_borders` gives them, over about the width of each limb.
pub fn smoothed(
    graph: &SkinGraph,
    flesh: &Flesh,
    weights: &[Weights],
    borders: &BTreeMap<usize, Vec<usize>>,
) -> Vec<BlendedPoint> {
    let mut blends = BTreeMap::new();
    for (&joint, points) in borders {
        blends.insert(joint, Blend::new(graph, flesh.radii[joint], points));
    }
    let region = nearest_borders(graph, borders, &blends);
    let mut weights = weights.to_vec();
    for pass in 0..blends.values().map(|blend| blend.passes).max().unwrap_or(0) {
        let relaxed = |point: usize| {
            let neighbours = &graph.points[point].neighbours;
            let others = neighbours.iter().map(|&next| (&weights[next], 1.0));
            Weights::mix(others.chain([(&weights[point], neighbours.len() as f32)]))
        };
        let active = region.iter().filter(|(_, joint)| pass < blends[joint].passes);
        let changes: Vec<_> = active.map(|(&point, _)| (point, relaxed(point))).collect();
        for (point, changed) in changes {
            weights[point] = changed;
        }
    }
    region.into_iter().map(|(point, joint)| BlendedPoint { point, joint, weights: weights[point].clone() }).collect()
}

/// How one border is blended.
struct Blend {
    /// The distance along the skin that changes, in metres.
    reach: f32,
    passes: usize,
}

impl Blend {
    fn new(graph: &SkinGraph, radius: f32, border: &[usize]) -> Self {
        // A point of a regular mesh has about the area of a square on its edge.
        let edge_squared = border.iter().map(|&point| graph.points[point].area).sum::<f32>() / border.len() as f32;
        let passes = (BLEND_SIGMA * radius).powi(2) / (VARIANCE_PER_PASS * edge_squared).max(f32::MIN_POSITIVE);
        Self { reach: BLEND_REACH * radius, passes: passes.clamp(PASSES[0], PASSES[1]) as usize }
    }
}

/// For each point within reach of a border, the joint of the nearest one. This is Dijkstra's search from all of them.
fn nearest_borders(
    graph: &SkinGraph,
    borders: &BTreeMap<usize, Vec<usize>>,
    blends: &BTreeMap<usize, Blend>,
) -> BTreeMap<usize, usize> {
    let mut queue = BinaryHeap::new();
    for (&joint, points) in borders {
        queue.extend(points.iter().map(|&point| (Reverse(0), point, joint)));
    }
    let mut region = BTreeMap::new();
    while let Some((Reverse(bits), point, joint)) = queue.pop() {
        if region.contains_key(&point) {
            continue;
        }
        region.insert(point, joint);
        for &next in &graph.points[point].neighbours {
            let distance = f32::from_bits(bits) + graph.distance(point, next);
            if distance <= blends[&joint].reach {
                queue.push((Reverse(distance.to_bits()), next, joint));
            }
        }
    }
    region
}
