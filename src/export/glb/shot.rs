//! Bakes a shot to one glTF animation with a key on every frame, to take it back to an animation package.
//!
//! Each actor gets two extra nodes above its skeleton. The outer one has its placement, corrections and sticking.
//! The inner one has its file's unit and up axis, and the root motion that builds up over loops.
//! The actor's own joints keep their names and local values.

use super::builder::GlbBuilder;
use super::cached;
use super::file::GlbFile;
use crate::base::math::Transform;
use crate::character::anim::Pose;
use crate::eval::{Posed, Shot};
use crate::model::{Model, Part};
use crate::scene::Actor;
use glam::{Quat, Vec3};
use serde_json::json;
use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Arc;

pub fn write_shot(shot: &Shot, frames: &[i32], out: &mut dyn Write) -> io::Result<()> {
    let plan = &shot.plan;
    let mut builder = GlbBuilder::new(GlbFile::new(json!({ "fps": plan.rate.to_string() })));
    // glTF has no negative times, so a shot that starts before frame 0 is moved to start there.
    let origin = frames[0].min(0);
    let times: Vec<f32> = frames.iter().map(|&frame| plan.rate.seconds(frame - origin) as f32).collect();
    builder.times = builder.file.floats(&times, None);
    builder.animation = json!({ "name": plan.name });

    for baked in shot.cast() {
        let poses: Vec<Posed> = frames.iter().map(|&frame| baked.displayed(shot, frame)).collect();
        let nodes = add_skeleton(&mut builder, &baked.motion.actor, &poses);
        add_parts(&mut builder, &baked.motion.actor, &nodes, &poses)?;
    }
    shot.check_caches().map_err(io::Error::other)?;
    if !builder.roots.is_empty() {
        builder.end_animation();
        builder.add_scene();
    }
    builder.file.write(out)
}

/// Adds the actor's two extra nodes and its skeleton. Gives the file's index of each node of the skeleton.
fn add_skeleton(builder: &mut GlbBuilder, actor: &Actor, poses: &[Posed]) -> Vec<usize> {
    let model = &actor.rigging.model;

    let keys: Vec<_> = poses.iter().map(|posed| Transform::from_affine(&posed.world_from_model)).collect();
    let rest = Transform { scale: keys[0].scale, ..Transform::IDENTITY };
    let outer = builder.add_node(&actor.name, None, rest);
    // This node is always keyed, so that the animation has the shot's length even if nothing moves.
    animate(builder, outer, rest, &keys, true);

    let basis = model.basis.model_from_file();
    let keys: Vec<_> = poses.iter().map(|posed| Transform::from_affine(&(posed.pose.travel * basis))).collect();
    let rest = Transform::from_affine(&basis);
    let inner = builder.add_node(&format!("{} basis", actor.name), Some(outer), rest);
    animate(builder, inner, rest, &keys, false);

    let mut nodes: Vec<usize> = Vec::new();
    for (index, node) in model.skeleton.nodes().iter().enumerate() {
        // A cache's patches carry no mesh in the file.
        if index >= model.own_node_count() && !node.is_joint {
            nodes.push(inner);
            continue;
        }
        let parent = node.parent.map_or(inner, |parent| nodes[parent]);
        let added = builder.add_node(&node.name, Some(parent), node.rest);
        let keys: Vec<_> = poses.iter().map(|posed| posed.pose.locals[model.skeleton.original(index)]).collect();
        animate(builder, added, node.rest, &keys, false);
        nodes.push(added);
    }
    nodes
}

/// Adds a channel for each of translation, scale and rotation that ever leaves `rest`, or for all three if `always`.
fn animate(builder: &mut GlbBuilder, node: usize, rest: Transform, keys: &[Transform], always: bool) {
    let translations: Vec<Vec3> = keys.iter().map(|key| key.translation).collect();
    let scales: Vec<Vec3> = keys.iter().map(|key| key.scale).collect();
    for (path, values, at_rest) in [("translation", translations, rest.translation), ("scale", scales, rest.scale)] {
        if always || values.iter().any(|&value| value != at_rest) {
            let values = builder.file.floats(&values, None);
            builder.add_channel(node, path, values, "LINEAR");
        }
    }
    if always || keys.iter().any(|key| key.rotation != rest.rotation) {
        // Each quaternion is kept in the hemisphere of the one before, since not every importer takes the shortest arc.
        let mut previous = rest.rotation;
        let mut rotations: Vec<Quat> = Vec::new();
        for key in keys {
            previous = key.rotation.normalize() * previous.dot(key.rotation).signum();
            rotations.push(previous);
        }
        let values = builder.file.floats(&rotations, None);
        builder.add_channel(node, "rotation", values, "LINEAR");
    }
}

/// Adds every part that is visible on some frame.
fn add_parts(builder: &mut GlbBuilder, actor: &Actor, nodes: &[usize], poses: &[Posed]) -> io::Result<()> {
    let model = &actor.rigging.model;
    let mut skins = HashMap::new();
    let is_exported = |part: &Part| !part.mesh.is_guide() && poses.iter().any(|posed| posed.shown[part.node]);
    for (index, part) in model.parts.iter().enumerate().filter(|(_, part)| is_exported(part)) {
        let is_skinned = part.skinned().is_some();
        let node = match &part.skin {
            Some(skin) if is_skinned => {
                let skin = *skins.entry(Arc::as_ptr(skin)).or_insert_with(|| builder.add_skin(skin, nodes));
                // Only joints move a skinned mesh, and validators expect its node to be a root.
                let node = builder.add_node(&part.name, None, Transform::IDENTITY);
                builder.node(node)["skin"] = skin.into();
                node
            }
            _ => add_rigid_node(builder, part, nodes[part.node], poses),
        };
        let material = actor.material.as_ref().unwrap_or(&part.mesh.material);
        if cached::needs_mesh_sequence(&actor.rigging, index) {
            cached::add_mesh_sequence(builder, node, &actor.rigging, index, material, poses)?;
            continue;
        }
        // Subdivision leaves nothing of a mesh that is all holes.
        if part.mesh.indices.is_empty() {
            continue;
        }
        let (mesh, cache_weights) = cached::as_morph_targets(&actor.rigging, index, poses);
        let own_targets = part.mesh.morph_targets.iter();
        let names = own_targets.map(|target| model.morphs[part.first_morph + target.channel].name.clone());
        let cache_names = (0..cache_weights[0].len()).map(|target| format!("cache {target}"));
        builder.attach_mesh(node, &mesh, material, is_skinned, names.chain(cache_names).collect())?;
        if !mesh.morph_targets.is_empty() {
            animate_morphs(builder, node, model, part, poses, &cache_weights);
        }
    }
    Ok(())
}

/// Core glTF has no visibility, so a rigid part is scaled to zero on the frames that hide it.
fn add_rigid_node(builder: &mut GlbBuilder, part: &Part, parent: usize, poses: &[Posed]) -> usize {
    let offset = Transform::from_affine(&part.node_from_mesh);
    let node = builder.add_node(&part.name, Some(parent), offset);
    if poses.iter().any(|posed| !posed.shown[part.node]) {
        let scales: Vec<Vec3> = poses.iter().map(|posed| offset.scale * f32::from(posed.shown[part.node])).collect();
        let values = builder.file.floats(&scales, None);
        builder.add_channel(node, "scale", values, "STEP");
    }
    node
}

/// glTF has no in-between shapes, so each target gets its own weight. `cache_weights` follow them on each frame.
fn animate_morphs(
    builder: &mut GlbBuilder,
    node: usize,
    model: &Model,
    part: &Part,
    poses: &[Posed],
    cache_weights: &[Vec<f32>],
) {
    let weights = |pose: &Pose| -> Vec<f32> {
        let targets = part.mesh.morph_targets.iter();
        targets.map(|target| target.ramp.share(pose.morphs[part.first_morph + target.channel])).collect()
    };
    builder.node(node)["weights"] = [weights(&Pose::rest(model)), cache_weights[0].clone()].concat().into();
    let frames = poses.iter().zip(cache_weights);
    let keys: Vec<f32> = frames.flat_map(|(posed, cache)| [&weights(&posed.pose)[..], cache].concat()).collect();
    let values = builder.file.floats(&keys, None);
    builder.add_channel(node, "weights", values, "LINEAR");
}
