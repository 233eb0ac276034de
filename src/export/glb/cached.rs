//! Bakes a geometry cache to glTF, which has no such thing.
//!
//! Where only the points move, each distinct frame becomes a morph target. Otherwise each becomes a mesh of its own,
//! which is scaled to zero on the other frames.

use super::builder::GlbBuilder;
use crate::base::math::Transform;
use crate::character::rigging::Rigging;
use crate::eval::Posed;
use crate::model::{Material, Mesh, MorphDelta, MorphTarget, Ramp, Variation};
use glam::Vec3;
use std::io;
use std::sync::Arc;

/// The times at which a shot shows a cache.
struct CacheFrames {
    /// Each distinct time once, in the file's seconds.
    times: Vec<Option<f64>>,
    /// For each frame, its index in `times`.
    shown: Vec<usize>,
}

impl CacheFrames {
    fn of(poses: &[Posed]) -> Self {
        let mut times = Vec::new();
        let mut shown = Vec::new();
        for seconds in poses.iter().map(|posed| posed.pose.cache_seconds) {
            if times.last() != Some(&seconds) {
                times.push(seconds);
            }
            shown.push(times.len() - 1);
        }
        Self { times, shown }
    }
}

/// Whether the part's cache changes more than its points, so that morph targets cannot hold it.
pub fn needs_mesh_sequence(rigging: &Rigging, part: usize) -> bool {
    rigging.cage().parts[part].mesh.cache().is_some_and(|cache| cache.variation != Variation::Points)
}

/// Gives the part's mesh with its cache as more morph targets, after its own, and their weights on each frame.
pub fn as_morph_targets(rigging: &Rigging, part: usize, poses: &[Posed]) -> (Arc<Mesh>, Vec<Vec<f32>>) {
    let at_rest = &rigging.model.parts[part].mesh;
    if rigging.cage().parts[part].mesh.cache().is_none() {
        return (at_rest.clone(), vec![Vec::new(); poses.len()]);
    }
    let frames = CacheFrames::of(poses);
    let rest = &at_rest.vertices;
    let mut mesh = Mesh::clone(at_rest);
    for &seconds in &frames.times {
        let moved = rigging.played(part, seconds).vertices;
        let delta = |vertex: usize| MorphDelta {
            vertex: vertex as u32,
            position: moved.positions[vertex] - rest.positions[vertex],
            normal: rest.normals.get(vertex).map_or(Vec3::ZERO, |normal| moved.normals[vertex] - normal),
        };
        let deltas = (0..rest.positions.len()).map(delta).collect();
        mesh.morph_targets.push(MorphTarget { channel: 0, ramp: Ramp::linear(), deltas });
    }
    let weights = |&shown: &usize| (0..frames.times.len()).map(|target| f32::from(target == shown)).collect();
    (Arc::new(mesh), frames.shown.iter().map(weights).collect())
}

/// Adds a child of `parent` for each distinct frame.
pub fn add_mesh_sequence(
    builder: &mut GlbBuilder,
    parent: usize,
    rigging: &Rigging,
    part: usize,
    material: &Arc<Material>,
    poses: &[Posed],
) -> io::Result<()> {
    let frames = CacheFrames::of(poses);
    for (index, &seconds) in frames.times.iter().enumerate() {
        let played = rigging.played(part, seconds);
        let mesh = Arc::new(Mesh { vertices: played.vertices, ..Arc::unwrap_or_clone(played.mesh) });
        if mesh.indices.is_empty() {
            continue;
        }
        let scales: Vec<Vec3> = frames.shown.iter().map(|&shown| Vec3::splat(f32::from(shown == index))).collect();
        let rest = Transform { scale: scales[0], ..Transform::IDENTITY };
        let node = builder.add_node(&format!("{} {index}", rigging.model.parts[part].name), Some(parent), rest);
        builder.attach_mesh(node, &mesh, material, false, Vec::new())?;
        let scales = builder.file.floats(&scales, None);
        builder.add_channel(node, "scale", scales, "STEP");
    }
    Ok(())
}
