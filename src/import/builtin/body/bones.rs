//! Puts a rounded rod on each bone of a skeleton that is not a humanoid.

use crate::base::math::{Aabb, arc};
use crate::import::builtin::lathe::{Ring, lathe};
use crate::import::builtin::mannequin::material;
use crate::model::{Influence, Influences, Mesh, Model, Vertices};
use glam::{Vec2, Vec3};
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

/// A bone that is shorter than this share of the skeleton's size gets no rod.
const MIN_BONE_LENGTH: f32 = 1e-3;
/// A rod's radius as a share of its length, which gives about the proportions of a limb.
const ROD_RADIUS: f32 = 0.16;
/// The limits on that radius as shares of the skeleton's size, so that fingers show and a spine does not bulge.
const MIN_RADIUS: f32 = 0.006;
const MAX_RADIUS: f32 = 0.035;
/// A rod narrows to this share of its radius at the tip, which shows the bone's direction.
const TIP_RADIUS: f32 = 0.75;
/// The radius of the ball on a joint without a bone, as a share of the skeleton's size.
const BALL_RADIUS: f32 = 0.025;
/// The size in metres that is assumed for a skeleton with no extent.
const DEFAULT_SIZE: f32 = 2.0;
const ROD_SIDES: u32 = 14;

/// Returns `None` for a model without joints. `rest` holds each node's position in the rest pose.
pub fn rods(model: &Model, rest: &[Vec3]) -> Option<(Mesh, Influences)> {
    let nodes = model.skeleton.nodes();
    let mut bones: Vec<(usize, Vec3)> = (0..nodes.len())
        .filter_map(|node| model.skeleton.parent_joint(node).map(|parent| (parent, rest[node] - rest[parent])))
        .collect();
    let size = Aabb::of(bones.iter().flat_map(|&(joint, bone)| [rest[joint], rest[joint] + bone])).size().length();
    bones.retain(|(_, bone)| bone.length() > MIN_BONE_LENGTH * size);
    let size = if size > 0.0 { size } else { DEFAULT_SIZE };
    // If there are no bones at all, as in a set of markers, each joint gets a ball.
    if bones.is_empty() {
        bones.extend(model.skeleton.joints().map(|joint| (joint, Vec3::ZERO)));
    }

    let mut positions = Vec::new();
    let mut normals = Vec::new();
    let mut indices = Vec::new();
    let mut influences = Influences::with_capacity(0);
    for &(joint, bone) in &bones {
        let radius = if bone == Vec3::ZERO {
            BALL_RADIUS * size
        } else {
            (ROD_RADIUS * bone.length()).clamp(MIN_RADIUS * size, MAX_RADIUS * size)
        };
        let turn = arc(Vec3::Y, bone);
        let rod = lathe(&capsule(bone.length(), radius), ROD_SIDES, |point| rest[joint] + turn * point, Arc::default());
        indices.extend(rod.indices.iter().map(|index| index + positions.len() as u32));
        positions.extend(&rod.vertices.positions);
        normals.extend(&rod.vertices.normals);
        for _ in &rod.vertices.positions {
            influences.push([Influence { joint: joint as u32, weight: 1.0 }], 0);
        }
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
        .map(|step| cap(step, if length > 0.0 { TIP_RADIUS * radius } else { radius }))
        .map(|(depth, radii)| Ring { height: length + depth, radii });
    base.chain(tip).collect()
}
