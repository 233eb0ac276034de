//! One point's skin weights by joint, and edits to a model's weights.

use crate::model::{Influence, Influences, Mesh, Model, Skeleton, Skin};
use glam::{Affine3A, Vec3};
use std::sync::Arc;

/// Mixing drops a lighter weight, which would otherwise spread a little farther with every pass.
const MIN_MIXED_WEIGHT: f32 = 1e-4;

/// Pairs of a joint's node and its weight, heaviest first and summing to 1. Unlike influences, they fit every skin.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights(Vec<(usize, f32)>);

/// Merges repeated joints, and normalises the weights.
impl FromIterator<(usize, f32)> for Weights {
    fn from_iter<I: IntoIterator<Item = (usize, f32)>>(pairs: I) -> Self {
        let mut merged: Vec<(usize, f32)> = Vec::new();
        for (joint, weight) in pairs.into_iter().filter(|&(_, weight)| weight > 0.0) {
            match merged.iter_mut().find(|(known, _)| *known == joint) {
                Some((_, sum)) => *sum += weight,
                None => merged.push((joint, weight)),
            }
        }
        merged.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f32 = merged.iter().map(|(_, weight)| weight).sum();
        for (_, weight) in &mut merged {
            *weight /= total;
        }
        Self(merged)
    }
}

impl Weights {
    pub fn of_vertex(skeleton: &Skeleton, skin: &Skin, influences: &[Influence]) -> Self {
        influences.iter().map(|one| (skeleton.principal(skin.joints[one.joint as usize]), one.weight)).collect()
    }

    /// The mean of several sets of weights. The shares need not sum to 1.
    pub fn mix<'a>(shares: impl IntoIterator<Item = (&'a Self, f32)>) -> Self {
        let scaled =
            |(weights, share): (&'a Self, f32)| weights.iter().map(move |(joint, weight)| (joint, weight * share));
        let mut mixed: Self = shares.into_iter().flat_map(scaled).collect();
        mixed.0.retain(|&(_, weight)| weight >= MIN_MIXED_WEIGHT);
        mixed
    }

    /// The weights at a place on a triangle. `corners` are indices into `all`.
    pub fn on_triangle(all: &[Self], corners: [usize; 3], barycentric: Vec3) -> Self {
        Self::mix(corners.iter().map(|&corner| &all[corner]).zip(barycentric.to_array()))
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> + Clone {
        self.0.iter().copied()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn of(&self, joint: usize) -> f32 {
        self.iter().find(|&(known, _)| known == joint).map_or(0.0, |(_, weight)| weight)
    }

    pub fn heaviest(&self) -> usize {
        self.0.first().map_or(0, |&(joint, _)| joint)
    }

    pub fn capped(&self, count: usize) -> Self {
        self.iter().take(count).collect()
    }

    /// How much weight must move between joints to turn these weights into the others, from 0 to 1.
    pub fn distance(&self, other: &Self) -> f32 {
        self.iter().map(|(joint, weight)| (weight - other.of(joint)).max(0.0)).sum()
    }

    /// Where linear blending takes a position. `changes` has each node's transform from its rest pose.
    pub fn carry(&self, changes: &[Affine3A], position: Vec3) -> Vec3 {
        // The position is added last, so that weights which sum to a little under 1 do not shrink it.
        let offsets =
            self.iter().map(|(joint, weight)| (changes[joint].transform_point3(position) - position) * weight);
        position + offsets.sum::<Vec3>()
    }
}

/// Keeps only the heaviest influences of each vertex, as a game engine does.
pub fn limit_influences(model: &mut Model, max_influences: usize) {
    edit_weights(model, |_, _, influences| Some(influences.iter().copied().take(max_influences).collect()));
}

/// Replaces the influences of each skinned vertex, and normalises them. `edit` takes the part's index, the vertex and
/// its influences. It gives the new influences, or `None` to keep the old ones.
pub fn edit_weights(model: &mut Model, edit: impl Fn(usize, usize, &[Influence]) -> Option<Vec<Influence>>) {
    for (index, part) in model.parts.iter_mut().enumerate() {
        let Some((_, old)) = part.skinned() else { continue };
        let mut new = Influences::with_capacity(part.mesh.vertices.positions.len());
        for vertex in 0..part.mesh.vertices.positions.len() {
            let influences = edit(index, vertex, old.of(vertex)).unwrap_or_else(|| old.of(vertex).to_vec());
            new.push(influences, 0);
        }
        new.dual_quaternion_shares = old.dual_quaternion_shares.clone();
        // Reports count the faults in the file's weights, not in the edited ones.
        new.unnormalised = old.unnormalised;
        new.unweighted = old.unweighted;
        new.unweighted_vertices = old.unweighted_vertices.clone();
        part.mesh = Arc::new(Mesh { influences: Some(new), ..Mesh::clone(&part.mesh) });
    }
}
