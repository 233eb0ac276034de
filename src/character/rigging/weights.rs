//! Edits a model's skin weights.

use crate::model::{Influence, Influences, Mesh, Model};
use std::sync::Arc;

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
        part.mesh = Arc::new(Mesh { influences: Some(new), ..Mesh::clone(&part.mesh) });
    }
}
