//! Removes stray influences, and fills the points that are left without weight from their neighbours.

use crate::character::rigging::skin_graph::SkinGraph;
use crate::character::rigging::weights::Weights;
use std::collections::{BTreeMap, VecDeque};

/// A point that keeps less than this of its weight has too little left to say what was meant.
const MIN_KEPT_WEIGHT: f32 = 0.25;
/// This many passes settle a hole of a few hundred points. A larger one keeps more of its first guess.
const FILL_PASSES: usize = 40;
/// An edge counts as at least this share of the model's size, so that the other side of a seam rules without a division by 0.
const MIN_EDGE: f32 = 1e-5;

/// Each point's weights without `strays`, as `find_strays` gives them, and with unweighted points filled.
pub fn cleaned(graph: &SkinGraph, strays: &BTreeMap<usize, Vec<usize>>) -> Vec<Weights> {
    let mut weights: Vec<Weights> = graph.points.iter().map(|point| point.weights.clone()).collect();
    let mut is_hole: Vec<bool> = graph.points.iter().map(|point| point.is_unweighted).collect();
    let mut stray_joints: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (&joint, points) in strays {
        for &point in points {
            stray_joints.entry(point).or_default().push(joint);
        }
    }
    for (point, joints) in stray_joints {
        let kept = || graph.points[point].weights.iter().filter(|(joint, _)| !joints.contains(joint));
        if kept().map(|(_, weight)| weight).sum::<f32>() < MIN_KEPT_WEIGHT {
            is_hole[point] = true;
        } else {
            weights[point] = kept().collect();
        }
    }

    let reached = fill_from_rims(graph, &mut weights, &mut is_hole);
    for _ in 0..FILL_PASSES {
        for &point in &reached {
            weights[point] = mean_of_neighbours(graph, &weights, point, |_| true);
        }
    }
    fill_from_nearest_skin(graph, &mut weights, &is_hole);
    weights
}

/// Fills holes ring by ring from their rims. Gives the points that were reached, which are then no longer holes.
fn fill_from_rims(graph: &SkinGraph, weights: &mut [Weights], is_hole: &mut [bool]) -> Vec<usize> {
    let is_on_rim = |&point: &usize| is_hole[point] && graph.around(point).any(|next| !is_hole[next]);
    let mut queue: VecDeque<usize> = (0..weights.len()).filter(is_on_rim).collect();
    let mut reached = Vec::new();
    while let Some(point) = queue.pop_front() {
        if is_hole[point] {
            weights[point] = mean_of_neighbours(graph, weights, point, |next| !is_hole[next]);
            is_hole[point] = false;
            reached.push(point);
            queue.extend(&graph.points[point].neighbours);
        }
    }
    reached
}

/// A nearer neighbour counts for more.
fn mean_of_neighbours(graph: &SkinGraph, weights: &[Weights], point: usize, counts: impl Fn(usize) -> bool) -> Weights {
    let neighbours = graph.points[point].neighbours.iter().filter(|&&next| counts(next));
    let share = |next: usize| graph.size / graph.distance(point, next).max(MIN_EDGE * graph.size);
    Weights::mix(neighbours.map(|&next| (&weights[next], share(next))))
}

/// A shell that is all hole copies the weights of the nearest other skin.
fn fill_from_nearest_skin(graph: &SkinGraph, weights: &mut [Weights], is_hole: &[bool]) {
    let holes = (0..is_hole.len()).filter(|&point| is_hole[point]);
    if holes.clone().next().is_none() {
        return;
    }
    let Some(tree) = graph.tree(&graph.positions()) else { return };
    let is_sound = |id: u32| !is_hole[graph.triangles[id as usize][0]];
    for shell in graph.clusters(holes) {
        for &point in &shell {
            let Some(hit) = tree.nearest_where(graph.points[point].position, f32::INFINITY, is_sound) else { return };
            weights[point] = Weights::on_triangle(weights, graph.triangles[hit.id as usize], hit.barycentric);
        }
        // A plate that was bound to the wrong joint is still meant to be rigid.
        let first = &graph.points[shell[0]];
        if first.is_rigid_piece && !first.is_unweighted {
            let joint = Weights::mix(shell.iter().map(|&point| (&weights[point], 1.0))).heaviest();
            for point in shell {
                weights[point] = [(joint, 1.0)].into_iter().collect();
            }
        }
    }
}
