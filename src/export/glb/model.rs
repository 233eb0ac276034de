//! Writes a model with its own clips and its shape space. `docs/shapes.md` gives the format of the shape space.

use super::builder::GlbBuilder;
use super::file::GlbFile;
use crate::base::math::{Transform, unit_quat};
use crate::model::{Clip, Interpolation, Model, ShapeSpace, Track};
use glam::{Quat, Vec3};
use serde_json::{Map, Value, json};
use std::io::{self, Write};

/// The model's meshes must be in model space.
pub fn write_model(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let extras = model.rate.map_or(json!({}), |rate| json!({ "fps": rate.to_string() }));
    let mut builder = GlbBuilder::new(GlbFile::new(extras));

    // glTF requires the joints of a skin to have a common root.
    let root = builder.add_node("basis", None, Transform::from_affine(&model.basis.model_from_file()));
    let mut nodes: Vec<usize> = Vec::new();
    for node in model.skeleton.nodes() {
        let parent = node.parent.map_or(root, |parent| nodes[parent]);
        nodes.push(builder.add_node(&node.name, Some(parent), node.rest));
    }
    for part in &model.parts {
        let node = builder.add_node(&part.name, None, Transform::IDENTITY);
        let names = model.morphs.iter().map(|morph| morph.name.clone()).collect();
        builder.attach_mesh(node, &part.mesh, &part.mesh.material, part.skin.is_some(), names)?;
        if let Some(skin) = &part.skin {
            builder.node(node)["skin"] = builder.add_skin(skin, &nodes).into();
        }
    }
    for clip in model.clips.iter().filter(|clip| !clip.channels.is_empty()) {
        add_clip(&mut builder, clip, &nodes);
    }
    builder.add_scene();
    if let Some(space) = &model.shape_space {
        builder.file.json["asset"]["extras"]["sweatbox"]["shape_space"] = shape_space_json(space, &nodes);
    }
    builder.file.write(out)
}

/// Adds the clip's translation, rotation and scale channels as one animation.
fn add_clip(builder: &mut GlbBuilder, clip: &Clip, nodes: &[usize]) {
    builder.animation = json!({ "name": clip.name });
    let mut written_times: &[f64] = &[];
    for channel in &clip.channels {
        let Some((path, values, interpolation)) = add_values(&mut builder.file, &channel.track) else { continue };
        // Channels in a row usually have the same times, and then share one accessor.
        if channel.track.times() != written_times {
            written_times = channel.track.times();
            builder.times = builder.file.floats(&gltf_times(written_times, clip.start), None);
        }
        let interpolation = match interpolation {
            Interpolation::Step => "STEP",
            Interpolation::Linear => "LINEAR",
            Interpolation::Cubic => "CUBICSPLINE",
        };
        builder.add_channel(nodes[channel.target], path, values, interpolation);
    }
    builder.end_animation();
}

/// Adds an accessor for the track's keys, and gives it with their glTF path and interpolation.
/// Morph and visibility tracks are not written.
fn add_values(file: &mut GlbFile, track: &Track) -> Option<(&'static str, usize, Interpolation)> {
    match track {
        Track::Translation(curve) => {
            let (keys, interpolation) = curve.stored();
            Some(("translation", file.floats(keys, None), interpolation))
        }
        Track::Scale(curve) => {
            let (keys, interpolation) = curve.stored();
            Some(("scale", file.floats(keys, None), interpolation))
        }
        Track::Rotation(curve) => {
            let (keys, interpolation) = curve.stored();
            // A cubic key is an in-tangent, a value and an out-tangent. Only values must have unit length.
            let is_tangent = |index: usize| interpolation == Interpolation::Cubic && index % 3 != 1;
            let normalized = |(index, &key): (usize, &Quat)| if is_tangent(index) { key } else { unit_quat(key) };
            let keys: Vec<Quat> = keys.iter().enumerate().map(normalized).collect();
            Some(("rotation", file.floats(&keys, None), interpolation))
        }
        Track::Morph(_) | Track::Visibility(_) | Track::Cache(_) => None,
    }
}

/// glTF requires times that are not negative, and that still rise strictly after rounding to `f32`.
fn gltf_times(times: &[f64], clip_start: f64) -> Vec<f32> {
    let origin = clip_start.min(0.0);
    let mut previous = -1.0_f32;
    let rising = times.iter().map(|time| {
        previous = ((time - origin) as f32).max(previous.next_up()).max(0.0);
        previous
    });
    rising.collect()
}

fn shape_space_json(space: &ShapeSpace, nodes: &[usize]) -> Value {
    let mut joints = Vec::new();
    for (node, index_in_file) in nodes.iter().enumerate() {
        if space.joint_offsets.iter().any(|offsets| offsets[node] != Vec3::ZERO) {
            let offsets: Vec<_> = space.joint_offsets.iter().map(|offsets| offsets[node].to_array()).collect();
            joints.push(json!([index_in_file, offsets]));
        }
    }
    let is_in_order = space.points.iter().copied().eq(0..space.points.len() as u32);
    let measurements: Map<_, _> = space.measures.iter().map(|(name, measure)| (name.clone(), json!(measure))).collect();
    json!({
        "version": 1,
        "variances": space.variances,
        "aligned": space.is_aligned,
        "points": if is_in_order { &[][..] } else { &space.points },
        "joints": joints,
        "measurements": measurements,
    })
}
