//! A model as it is, with its clips and its shape space. `docs/shapes.md` gives the format of the extras.

use super::writer::Writer;
use super::{Baker, mesh};
use crate::base::math::Transform;
use crate::model::{Clip, Interpolation, Model, ShapeSpace, Track};
use glam::{Quat, Vec3};
use serde_json::{Map, Value, json};
use std::io::{self, Write};

/// Its meshes must be in model space.
pub fn write_model(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let writer = Writer::new(model.rate.map_or(json!({}), |rate| json!({ "fps": rate.to_string() })));
    let mut baker =
        Baker { writer, written: mesh::Written::default(), times: 0, animation: Value::Null, roots: Vec::new() };
    // The joints of a skin need one root above them all.
    let top = baker.add_node("basis", None, Transform::from_affine(&model.basis.model_from_file()));
    let mut nodes: Vec<usize> = Vec::new();
    for node in model.skeleton.nodes() {
        nodes.push(baker.add_node(&node.name, Some(node.parent.map_or(top, |parent| nodes[parent])), node.rest));
    }
    for part in &model.parts {
        let (node, names) = (
            baker.add_node(&part.name, None, Transform::IDENTITY),
            model.morphs.iter().map(|morph| morph.name.clone()).collect(),
        );
        baker.writer.json["nodes"][node]["mesh"] =
            baker.written.mesh(&mut baker.writer, &part.mesh, &part.mesh.material, part.skin.is_some(), names)?.into();
        if let Some(skin) = &part.skin {
            baker.writer.json["nodes"][node]["skin"] = baker.add_skin(skin, &nodes).into();
        }
    }
    model.clips.iter().filter(|clip| !clip.channels.is_empty()).for_each(|clip| add_clip(&mut baker, clip, &nodes));
    let Baker { mut writer, roots, .. } = baker;
    writer.json["scene"] = writer.push("scenes", json!({ "nodes": roots })).into();
    if let Some(space) = &model.shape_space {
        writer.json["asset"]["extras"]["sweatbox"]["shape_space"] = extras(space, &nodes);
    }
    writer.finish(out)
}

fn add_clip(baker: &mut Baker, clip: &Clip, nodes: &[usize]) {
    baker.animation = json!({ "name": clip.name });
    let mut last_times: &[f64] = &[];
    for channel in &clip.channels {
        let (path, output, interpolation) = match &channel.track {
            Track::Translation(curve) => ("translation", baker.writer.floats(curve.stored().0, None), curve.stored().1),
            Track::Scale(curve) => ("scale", baker.writer.floats(curve.stored().0, None), curve.stored().1),
            Track::Rotation(curve) => {
                let (keys, interpolation) = curve.stored();
                let unit = |(index, &key): (usize, &Quat)| {
                    if interpolation == Interpolation::Cubic && index % 3 != 1 {
                        key
                    } else {
                        crate::base::math::unit_quat(key)
                    }
                };
                (
                    "rotation",
                    baker.writer.floats(&keys.iter().enumerate().map(unit).collect::<Vec<_>>(), None),
                    interpolation,
                )
            }
            Track::Morph(_) | Track::Visibility(_) => continue,
        };
        if std::mem::replace(&mut last_times, channel.track.times()) != channel.track.times() {
            // glTF wants times that start at 0 or later and rise strictly.
            let rising = last_times.iter().scan(-1.0_f32, |last, time| {
                *last = ((time - clip.start.min(0.0)) as f32).max(last.next_up()).max(0.0);
                Some(*last)
            });
            baker.times = baker.writer.accessor(1, &rising.collect::<Vec<f32>>(), None);
        }
        baker.add_channel(
            nodes[channel.target],
            path,
            output,
            ["STEP", "LINEAR", "CUBICSPLINE"][interpolation as usize],
        );
    }
    baker.writer.push("animations", baker.animation.take());
}

fn extras(space: &ShapeSpace, nodes: &[usize]) -> Value {
    let moves = |&(node, _): &(usize, &usize)| space.joint_offsets.iter().any(|offsets| offsets[node] != Vec3::ZERO);
    let joints = nodes.iter().enumerate().filter(moves).map(|(node, index)| {
        json!([index, space.joint_offsets.iter().map(|offsets| offsets[node].to_array()).collect::<Vec<_>>()])
    });
    let is_in_order = space.points.iter().copied().eq(0..space.points.len() as u32);
    json!({
        "version": 1,
        "variances": space.variances,
        "aligned": space.is_aligned,
        "points": if is_in_order { &[][..] } else { &space.points },
        "joints": joints.collect::<Value>(),
        "measurements": space.measures.iter().map(|(name, measure)| (name.clone(), json!(measure))).collect::<Map<_, _>>(),
    })
}
