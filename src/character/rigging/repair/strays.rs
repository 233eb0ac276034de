//! Finds stray influences: islands of a joint's weight that are cut off from the skin round its bone.
//!
//! Distance alone cannot tell. A cape hangs far from its joint, and one thigh lies close to the other. But weights that
//! were meant spread from the bone without a gap.

use crate::character::rigging::flesh::{FLOOR_MARGIN, Flesh, is_under_skin};
use crate::character::rigging::skin_graph::SkinGraph;
use rayon::prelude::*;
use std::collections::{BTreeMap, BinaryHeap};

/// A lighter influence is only rounding.
const MIN_WEIGHT: f32 = 0.001;
/// A point is on a joint's own skin if that bone is at most this many times as far as the nearest one.
const OWN_SKIN_RATIO: f32 = 1.5;
/// A weight is cut off if every path to it from the joint's own skin drops below this share of it.
const MIN_SUPPORT: f32 = 0.2;
/// An island near its bone is stray only if it is this heavy, and one edge at its rim drops by this share of that.
/// Lighter ones come from capping influences, and soft ones are painted on cloth on purpose.
const MIN_NEAR_WEIGHT: f32 = 0.15;
const MIN_RIM_DROP: f32 = 0.5;

/// A bone is far from a point beyond a multiple of the distance to the point's own bone, plus a share of the model's size.
struct Reach {
    ratio: f32,
    margin: f32,
}

/// An island that is this far from its bone is stray at any weight.
const ISLAND: Reach = Reach { ratio: 2.0, margin: 0.04 };
/// A whole shell cannot tear, and may be a prop, so it has to be farther.
const SHELL: Reach = Reach { ratio: 3.0, margin: 0.08 };
/// A minor influence from this far is stray even without a gap, as after a flood fill.
const FLOOD: Reach = Reach { ratio: 3.0, margin: 0.2 };

/// For each joint that has stray weights, the points that have them, in rising order.
pub fn find_strays(graph: &SkinGraph, flesh: &Flesh) -> BTreeMap<usize, Vec<usize>> {
    let mut moved: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, point) in graph.points.iter().enumerate().filter(|(_, point)| !point.is_unweighted) {
        for (joint, _) in point.weights.iter().filter(|&(_, weight)| weight >= MIN_WEIGHT) {
            moved.entry(joint).or_default().push(index);
        }
    }
    let strays =
        moved.into_par_iter().map(|(joint, points)| (joint, JointSkin { graph, flesh, joint, points }.strays()));
    strays.filter(|(_, points)| !points.is_empty()).collect()
}

/// The points that one joint moves.
struct JointSkin<'a> {
    graph: &'a SkinGraph,
    flesh: &'a Flesh,
    joint: usize,
    points: Vec<usize>,
}

impl JointSkin<'_> {
    fn strays(&self) -> Vec<usize> {
        let own: Vec<usize> = self.points.iter().copied().filter(|&point| self.is_own_skin(point)).collect();
        let support = self.support(&own);
        let cut_off = self.points.iter().copied().filter(|&point| support[point] < MIN_SUPPORT * self.weight(point));
        let islands = self.graph.clusters(cut_off).into_iter();
        let mut strays: Vec<usize> =
            islands.filter(|island| self.is_stray(island, !own.is_empty())).flatten().collect();
        strays.extend(self.points.iter().filter(|&&point| self.is_flooded(point)));
        strays.sort_unstable();
        strays.dedup();
        strays
    }

    fn weight(&self, point: usize) -> f32 {
        self.graph.points[point].weights.of(self.joint)
    }

    fn is_own_skin(&self, index: usize) -> bool {
        let point = &self.graph.points[index];
        let home = self.flesh.homes[index];
        let offset = self.flesh.offset(self.joint, point.position);
        let is_near = is_under_skin(point, offset) && offset.length() <= OWN_SKIN_RATIO * home.distance;
        !self.flesh.is_floor_root[self.joint] && (home.joint == self.joint || is_near)
    }

    fn is_beyond(&self, point: usize, reach: &Reach) -> bool {
        let distance = self.flesh.offset(self.joint, self.graph.points[point].position).length();
        distance > reach.ratio * self.flesh.homes[point].distance + reach.margin * self.graph.size
    }

    /// For each point, the lowest weight along the best path to it from `own`. This is the widest path problem.
    fn support(&self, own: &[usize]) -> Vec<f32> {
        let mut support = vec![0.0; self.graph.points.len()];
        // The bits of positive floats sort as the floats do.
        let mut queue: BinaryHeap<_> = own.iter().map(|&point| (self.weight(point).to_bits(), point)).collect();
        while let Some((bits, point)) = queue.pop() {
            let level = f32::from_bits(bits);
            if level > support[point] {
                support[point] = level;
                let onward = self.graph.points[point].neighbours.iter().filter(|&&next| support[next] == 0.0);
                queue.extend(onward.map(|&next| (level.min(self.weight(next)).to_bits(), next)));
            }
        }
        support
    }

    fn is_stray(&self, island: &[usize], has_own_skin: bool) -> bool {
        let points = &self.graph.points;
        let drops_from = |&point: &usize| {
            let outside = points[point].neighbours.iter().filter(|next| island.binary_search(next).is_err());
            outside.map(move |&next| self.weight(point) - self.weight(next))
        };
        let rim_drop = island.iter().flat_map(drops_from).reduce(f32::max);
        if self.flesh.is_floor_root[self.joint] {
            let floor = self.graph.bounds.min.y + FLOOR_MARGIN * self.graph.size;
            let is_pedestal =
                points[island[0]].is_rigid_piece && island.iter().any(|&at| points[at].position.y < floor);
            return !is_pedestal;
        }
        let is_beyond = |reach: &Reach| island.iter().all(|&point| self.is_beyond(point, reach));
        let Some(rim_drop) = rim_drop else { return is_beyond(&SHELL) };
        let peak = island.iter().map(|&point| self.weight(point)).fold(0.0, f32::max);
        is_beyond(&ISLAND) || has_own_skin && peak >= MIN_NEAR_WEIGHT && rim_drop >= MIN_RIM_DROP * peak
    }

    /// Hair and capes are far from all of their joints, so only skin that follows its nearest bone counts.
    fn is_flooded(&self, point: usize) -> bool {
        let heaviest = self.graph.points[point].weights.heaviest();
        let is_home_skin = heaviest == self.flesh.homes[point].joint;
        heaviest != self.joint && is_home_skin && self.is_beyond(point, &FLOOD)
    }
}
