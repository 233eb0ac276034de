//! Applies morph targets (blend shapes in Maya, shape keys in Blender).

use crate::model::{Mesh, Vertices};
use std::sync::Arc;

/// The mesh's vertices under these morph weights. If no morph is active, the mesh's own vertices are shared.
pub fn morph(mesh: &Mesh, weights: &[f32]) -> Arc<Vertices> {
    let shares = mesh.morph_targets.iter().map(|target| (target, target.ramp.share(weights[target.channel])));
    let mut active = shares.filter(|(_, share)| *share != 0.0).peekable();
    if active.peek().is_none() {
        return mesh.vertices.clone();
    }
    let mut positions = mesh.vertices.positions.clone();
    let mut normals = mesh.vertices.normals.clone();
    for (target, share) in active {
        for delta in &target.deltas {
            positions[delta.vertex as usize] += delta.position * share;
            if let Some(normal) = normals.get_mut(delta.vertex as usize) {
                *normal += delta.normal * share;
            }
        }
    }
    Arc::new(Vertices::new(positions, normals))
}
