//! Gives a model's geometry caches their patches and their channels.

use super::cache::Cache;
use super::patches::Patches;
use super::{Channel, Influence, Influences, Mesh, Model, Node, Skeleton, Skin, Skinning, Track};
use crate::base::diagnostic::Result;
use crate::base::limits;
use crate::base::math::Aabb;
use glam::Affine3A;
use std::collections::HashMap;
use std::sync::Arc;

/// The patches of a whole model. On a person each is about the size of a hand, which is enough to find the feet.
const PATCH_BUDGET: f32 = 256.0;

/// One cache under one node. The meshes of its face sets are parts of their own, and share the patches.
struct Placement {
    cache: Arc<Cache>,
    node: usize,
    parts: Vec<usize>,
    /// The square of the cache's size, as a measure of its area. It is zero under a skin, which needs no patches.
    area: f32,
}

impl Model {
    /// Returns each geometry cache once for each node that shows it.
    pub fn caches(&self) -> impl Iterator<Item = &Cache> {
        let channels = self.clips.iter().take(1).flat_map(|clip| &clip.channels);
        channels.filter_map(|channel| match &channel.track {
            Track::Cache(patches) => Some(&*patches.cache),
            _ => None,
        })
    }

    /// Returns the number of nodes that come from the file. The patches come after them.
    pub fn own_node_count(&self) -> usize {
        self.publish.as_ref().map_or(self.skeleton.nodes().len(), |publish| publish.paths.len())
    }

    /// Makes the first clip play the meshes' caches, and adds a node for each of their patches. This is the last step
    /// of loading, so that the budget of patches is spent on the meshes that the actor keeps.
    pub fn track_caches(&mut self) -> Result<()> {
        let placements = self.placements();
        if placements.is_empty() || self.clips.is_empty() {
            return Ok(());
        }
        let total_area: f32 = placements.iter().map(|placement| placement.area).sum();
        let mut nodes = self.skeleton.nodes().to_vec();
        let mut patches_of_caches = HashMap::new();
        let mut influences_of_meshes = HashMap::new();
        for Placement { cache, node, parts, area } in placements {
            let count = (PATCH_BUDGET * area / total_area).ceil() as usize;
            let patches: &Arc<Patches> = patches_of_caches
                .entry((Arc::as_ptr(&cache), count))
                .or_insert_with(|| Arc::new(Patches::new(cache, count)));
            let rest = patches.rest();
            let target = if rest.is_empty() { node } else { nodes.len() };
            Arc::make_mut(&mut self.clips[0]).channels.push(Channel { target, track: Track::Cache(patches.clone()) });
            if rest.is_empty() {
                continue;
            }
            let skin = Arc::new(Skin {
                blends_scale_first: false,
                joints: (target..target + rest.len()).collect(),
                joint_from_mesh: rest.iter().map(|patch| Affine3A::from_translation(-patch.translation)).collect(),
                method: Skinning::Lbs,
            });
            nodes.extend(rest.iter().map(|&patch| Node::new("", Some(node), patch)));
            limits::NODES.check(nodes.len())?;
            for part in parts {
                let part = &mut self.parts[part];
                let influences = influences_of_meshes.entry((Arc::as_ptr(&part.mesh), count));
                let influences = influences.or_insert_with(|| Arc::new(patch_influences(&part.mesh, patches)));
                part.patches = Some((skin.clone(), influences.clone()));
            }
        }
        self.skeleton = Skeleton::from_ordered(nodes);
        Ok(())
    }

    fn placements(&self) -> Vec<Placement> {
        let mut placements: Vec<Placement> = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let Some(cache) = part.mesh.cache() else { continue };
            match placements.last_mut() {
                Some(last) if last.node == part.node && Arc::ptr_eq(&last.cache, cache) => last.parts.push(index),
                _ => {
                    let size = Aabb::of(cache.rest.points.iter().copied()).size().length_squared();
                    let area = if part.skin.is_some() { 0.0 } else { size.max(f32::MIN_POSITIVE) };
                    placements.push(Placement { cache: cache.clone(), node: part.node, parts: vec![index], area });
                }
            }
        }
        placements
    }
}

fn patch_influences(mesh: &Mesh, patches: &Patches) -> Influences {
    let mut influences = Influences::with_capacity(mesh.points.len());
    for &point in &mesh.points {
        influences.push([Influence { joint: patches.owner(point), weight: 1.0 }], 0);
    }
    influences
}
