//! A rounded rod on each bone of a skeleton that is not a humanoid.

use crate::base::math::{Aabb, arc};
use crate::import::builtin::lathe::{Ring, lathe};
use crate::import::builtin::mannequin::material;
use crate::model::{Influence, Influences, Mesh, Model, Vertices};
use glam::{Vec2, Vec3};
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

/// `None` for a model without joints.
pub fn rods(model: &Model, places: &[Vec3]) -> Option<(Mesh, Influences)> {
    let nodes = model.skeleton.nodes();
    let mut bones: Vec<(usize, Vec3)> = (0..nodes.len())
        .filter_map(|node| model.skeleton.parent_joint(node).map(|parent| (parent, places[node] - places[parent])))
        .collect();
    let size = Aabb::of(bones.iter().flat_map(|&(joint, bone)| [places[joint], places[joint] + bone])).size().length();
    bones.retain(|(_, bone)| bone.length() > 1e-3 * size);
    // Joints with no bone at all, such as markers, are balls.
    let size = if size > 0.0 { size } else { 2.0 };
    if bones.is_empty() {
        bones.extend(model.skeleton.joints().map(|joint| (joint, Vec3::ZERO)));
    }

    let (mut positions, mut normals, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    let mut influences = Influences::with_capacity(0);
    for &(joint, bone) in &bones {
        let radius =
            if bone == Vec3::ZERO { 0.025 * size } else { (0.16 * bone.length()).clamp(0.006 * size, 0.035 * size) };
        let turn = arc(Vec3::Y, bone);
        let rod = lathe(&capsule(bone.length(), radius), 14, |point| places[joint] + turn * point, Arc::default());
        indices.extend(rod.indices.iter().map(|index| index + positions.len() as u32));
        positions.extend(&rod.vertices.positions);
        normals.extend(&rod.vertices.normals);
        rod.vertices
            .positions
            .iter()
            .for_each(|_| influences.push([Influence { joint: joint as u32, weight: 1.0 }], 0));
    }
    let mesh = Mesh {
        indices,
        vertices: Arc::new(Vertices::new(positions, normals)),
        material: material(),
        ..Mesh::default()
    };
    (!bones.is_empty()).then_some((mesh, influences))
}

fn capsule(length: f32, radius: f32) -> Vec<Ring> {
    const STEPS: usize = 5;
    let cap = |step: usize, radius: f32| {
        let (sin, cos) = (FRAC_PI_2 * step as f32 / STEPS as f32).sin_cos();
        (radius * cos, Vec2::splat(radius * sin))
    };
    let base = (0..=STEPS).map(|step| cap(step, radius)).map(|(depth, radii)| Ring { height: -depth, radii });
    let tip = (0..=STEPS)
        .rev()
        .map(|step| cap(step, if length > 0.0 { 0.75 * radius } else { radius }))
        .map(|(depth, radii)| Ring { height: length + depth, radii });
    base.chain(tip).collect()
}
