//! A box that is sure to hold a posed model, found without skinning it.
//!
//! A vertex v lies near Mₕ v, where h is its heaviest joint. Under linear blending, dual quaternions and any mix of the
//! two, it is at most Σ (wⱼ / wₕ) |Mⱼ v − Mₕ v| away. That is a convex function of v, so a box's corners bound it.

use super::deformer::Deformer;
use crate::base::math::Aabb;
use crate::model::{Influences, Model, Part};
use glam::{Affine3A, Vec3};
use std::collections::BTreeMap;

#[derive(Debug)]
pub struct Envelope {
    parts: Vec<PartEnvelope>,
}

#[derive(Debug)]
struct PartEnvelope {
    /// For each morph target, the length of its longest offset.
    morph_lengths: Vec<f32>,
    /// The part's vertices by their heaviest joint. A rigid part has none.
    regions: BTreeMap<u32, Region>,
}

/// Boxes are in the mesh's own space.
#[derive(Debug)]
struct Region {
    bounds: Aabb,
    /// The largest sum of a vertex's lighter weights, over its heaviest.
    lighter_share: f32,
    /// For each other joint, the box of the vertices that it also moves.
    shared: BTreeMap<u32, Aabb>,
}

impl Envelope {
    /// Returns `None` if the model has a geometry cache, or a deformer that the bound does not cover.
    pub fn new(model: &Model, deformer: &Deformer) -> Option<Self> {
        let is_covered = |part: &Part| {
            let has_cache = part.mesh.source.as_ref().is_some_and(|source| source.cache.is_some());
            !has_cache && part.skinned().is_none_or(|(skin, _)| deformer.stays_near_joints(skin))
        };
        model.parts.iter().all(is_covered).then(|| Self { parts: model.parts.iter().map(PartEnvelope::new).collect() })
    }

    /// The box is in model space. `model` is the one that the envelope was made from.
    pub fn bounds(&self, model: &Model, model_from_nodes: &[Affine3A], morphs: &[f32]) -> Aabb {
        let parts = model.parts.iter().zip(&self.parts);
        parts.map(|(part, envelope)| envelope.bounds(part, model_from_nodes, morphs)).fold(Aabb::EMPTY, Aabb::union)
    }
}

impl PartEnvelope {
    fn new(part: &Part) -> Self {
        let targets = part.mesh.morph_targets.iter();
        let lengths =
            targets.map(|target| target.deltas.iter().map(|delta| delta.position.length()).fold(0.0, f32::max));
        let positions = &part.mesh.vertices.positions;
        Self {
            morph_lengths: lengths.collect(),
            regions: part.skinned().map(|(_, influences)| regions(positions, influences)).unwrap_or_default(),
        }
    }

    fn bounds(&self, part: &Part, model_from_nodes: &[Affine3A], morphs: &[f32]) -> Aabb {
        let shares =
            part.mesh.morph_targets.iter().map(|target| target.ramp.share(morphs[part.first_morph + target.channel]));
        let morph_reach: f32 = shares.zip(&self.morph_lengths).map(|(share, length)| share.abs() * length).sum();
        let corners = |bounds: Aabb| bounds.grown(morph_reach).corners();
        let moved = |bounds: Aabb, matrix: Affine3A| Aabb::of(corners(bounds).map(|at| matrix.transform_point3(at)));
        let Some((skin, _)) = part.skinned() else {
            return moved(part.mesh.vertices.bounds, model_from_nodes[part.node] * part.node_from_mesh);
        };

        let matrix_of =
            |joint: u32| model_from_nodes[skin.joints[joint as usize]] * skin.joint_from_mesh[joint as usize];
        let mut all = Aabb::EMPTY;
        for (&joint, region) in &self.regions {
            let heaviest = matrix_of(joint);
            let mut spread = 0.0_f32;
            for (&other, &shared) in &region.shared {
                let lighter = matrix_of(other);
                for corner in corners(shared) {
                    spread = spread.max(lighter.transform_point3(corner).distance(heaviest.transform_point3(corner)));
                }
            }
            all = all.union(moved(region.bounds, heaviest).grown(region.lighter_share * spread));
        }
        all
    }
}

fn regions(positions: &[Vec3], influences: &Influences) -> BTreeMap<u32, Region> {
    let mut regions = BTreeMap::new();
    for (vertex, &position) in positions.iter().enumerate() {
        let [heaviest, lighter @ ..] = influences.of(vertex) else { continue };
        let empty = || Region { bounds: Aabb::EMPTY, lighter_share: 0.0, shared: BTreeMap::new() };
        let region = regions.entry(heaviest.joint).or_insert_with(empty);
        region.bounds = region.bounds.with(position);
        region.lighter_share = region.lighter_share.max((1.0 - heaviest.weight) / heaviest.weight);
        for influence in lighter {
            let shared = region.shared.entry(influence.joint).or_insert(Aabb::EMPTY);
            *shared = shared.with(position);
        }
    }
    regions
}
