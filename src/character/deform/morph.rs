//! Applies morph targets (blend shapes in Maya, shape keys in Blender).

use crate::model::{Mesh, Vertices};
use std::sync::Arc;

/// Adds the mesh's morph targets to `vertices`, by these weights. If no morph is active, `vertices` are shared.
pub fn morph(mesh: &Mesh, vertices: &Arc<Vertices>, weights: &[f32]) -> Arc<Vertices> {
    let shares = mesh.morph_targets.iter().map(|target| (target, target.ramp.share(weights[target.channel])));
    let mut active = shares.filter(|(_, share)| *share != 0.0).peekable();
    if active.peek().is_none() {
        return vertices.clone();
    }
    let mut positions = vertices.positions.clone();
    let mut normals = vertices.normals.clone();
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
