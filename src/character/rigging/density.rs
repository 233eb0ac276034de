//! Fits delta mush to the density of a mesh.

use super::bones::{Bones, skinned_parts};
use crate::model::Model;

/// The passes that smooth a model over about the width of a wrist. Each pass reaches one edge farther, and the reach
/// grows with the root of their number, so a mesh with edges half as long needs four times as many.
pub fn default_mush_passes(model: &Model) -> u32 {
    /// A body with edges of this share of its size, which is 2 cm on a person, gets this many passes.
    const USUAL_EDGE: f32 = 0.011;
    const USUAL_PASSES: f32 = 20.0;
    const MAX_PASSES: f32 = 60.0;
    let Bones { parts, size, .. } = Bones::new(model);
    // Edges count by their triangles' areas, so that a dense face does not decide for a coarse body.
    let mut area = 0.0;
    let mut weighted_edges = 0.0;
    for (part, ..) in skinned_parts(model, &parts) {
        for triangle in part.mesh.triangles() {
            let [a, b, c] = triangle.map(|vertex| part.vertices.positions[vertex as usize]);
            let doubled = (b - a).cross(c - a).length();
            area += doubled;
            weighted_edges += doubled * doubled.sqrt();
        }
    }
    let passes = USUAL_PASSES * (USUAL_EDGE * size * area / weighted_edges).powi(2);
    (passes.min(MAX_PASSES).round() as u32).max(1)
}
