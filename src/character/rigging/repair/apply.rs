//! Applies the repairs to a model.

use super::fill::cleaned;
use super::hard_edges::{hard_borders, smoothed};
use super::mirror::Reflection;
use super::strays::find_strays;
use crate::base::choice::choice;
use crate::base::math::inverse_or_identity;
use crate::character::deform::blended;
use crate::character::rigging::flesh::Flesh;
use crate::character::rigging::skin_graph::SkinGraph;
use crate::character::rigging::weights::{Weights, edit_weights};
use crate::model::{Influence, Model, Part};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A repair gives a vertex no more influences than the model's most, or than this many, which every engine takes.
const USUAL_INFLUENCES: usize = 4;
/// A point within this share of the model's size from the plane of symmetry is on it.
const CENTER_LINE: f32 = 1e-4;

choice! {
    /// Sides are named as the character sees them.
    #[derive(Default)]
    pub enum Side {
        #[default]
        Left,
        Right,
    }
}

/// Which repairs are made to a model's weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Repairs {
    pub clean: bool,
    pub smooth: bool,
    /// The side whose weights are copied to the other.
    pub mirror: Option<Side>,
}

impl Repairs {
    /// Strays are removed first, so that they are not spread. Mirroring is last, so that the result is symmetric.
    pub fn apply(self, model: &mut Arc<Model>) {
        if self == Self::default() {
            return;
        }
        let graph = SkinGraph::new(model, &[]);
        let flesh = Flesh::new(&graph);
        let mut weights: Vec<Weights> = graph.points.iter().map(|point| point.weights.clone()).collect();
        if self.clean {
            weights = cleaned(&graph, &find_strays(&graph, &flesh));
        }
        if self.smooth {
            for blended in smoothed(&graph, &flesh, &weights, &hard_borders(&graph, &flesh, &weights)) {
                weights[blended.point] = blended.weights;
            }
        }
        if let Some(source) = self.mirror {
            weights = mirrored(&graph, &weights, source);
        }
        store(Arc::make_mut(model), &graph, &weights, self.clean);
    }
}

fn mirrored(graph: &SkinGraph, weights: &[Weights], source: Side) -> Vec<Weights> {
    let Some(reflection) = Reflection::new(graph) else { return weights.to_vec() };
    let sign = if source == Side::Left { 1.0 } else { -1.0 };
    let of_point = |(point, own): (usize, &Weights)| {
        let towards_source = sign * reflection.symmetry.leftness(graph.points[point].position) / graph.size;
        match reflection.weights(weights, point) {
            Some(image) if towards_source < -CENTER_LINE => image,
            Some(image) if towards_source <= CENTER_LINE => Weights::mix([(own, 1.0), (&image, 1.0)]),
            _ => own.clone(),
        }
    };
    weights.iter().enumerate().map(of_point).collect()
}

/// Writes the weights that have changed into the model's meshes.
fn store(model: &mut Model, graph: &SkinGraph, weights: &[Weights], fills_unweighted: bool) {
    let most = graph.points.iter().map(|point| point.weights.count()).fold(USUAL_INFLUENCES, usize::max);
    let scaled_nodes = model.skeleton.scaled_nodes();
    let mut changes = BTreeMap::new();
    for (index, part) in model.parts.iter_mut().enumerate() {
        for (vertex, &point) in graph.points_of_parts[index].iter().enumerate() {
            if weights[point] != graph.points[point].weights {
                let capped = weights[point].capped(most);
                let bound = capped.iter().filter_map(|(joint, weight)| {
                    Some(Influence { joint: slot_of(part, graph, scaled_nodes[joint], vertex)?, weight })
                });
                changes.insert((index, vertex), bound.collect::<Vec<_>>());
            }
        }
    }
    edit_weights(model, |part, vertex, _| changes.get(&(part, vertex)).cloned());
    if fills_unweighted {
        for influences in model.parts.iter_mut().filter_map(|part| Arc::get_mut(&mut part.mesh)?.influences.as_mut()) {
            influences.unweighted_vertices.clear();
        }
    }
}

/// A node's index in a part's skin. A node that is not there yet is bound so that `vertex` keeps its place at rest.
fn slot_of(part: &mut Part, graph: &SkinGraph, node: usize, vertex: usize) -> Option<u32> {
    let (skin, influences) = part.skinned()?;
    let joint = graph.skeleton.principal(node);
    if let Some(slot) = skin.joints.iter().position(|&bound| graph.skeleton.principal(bound) == joint) {
        return Some(slot as u32);
    }
    let model_from_mesh = blended(influences.of(vertex), &skin.palette(&graph.model_from_nodes));
    let skin = Arc::make_mut(part.skin.as_mut()?);
    skin.joints.push(node);
    skin.joint_from_mesh.push(inverse_or_identity(&graph.model_from_nodes[node]) * model_from_mesh);
    Some(skin.joints.len() as u32 - 1)
}
