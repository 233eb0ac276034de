//! Takes to clips. ufbx flattens layers, pivots and Euler curves into linear keys, and keeps a step as
//! two keys a millisecond apart.

use super::{failure, quaternion, vector};
use crate::base::diagnostic::{Result, ensure};
use crate::base::limits::{self, check_numbers};
use crate::base::time::Rate;
use crate::model::{Channel, Clip, Curve, Interpolation, Model, Track};
use glam::Vec3;
use std::sync::Arc;

/// Curves are sampled at the least multiple of the file's rate that reaches this, so that frames fall on keys.
const LEAST_SAMPLE_RATE: f64 = 48.0;

pub fn read_all(scene: &ufbx::Scene, node_index: &[usize], model: &mut Model, memory_limit: usize) -> Result<()> {
    let fps = model.rate.unwrap_or(Rate::FILM).fps();
    for stack in &scene.anim_stacks {
        let allocator = || ufbx::AllocatorOpts { memory_limit: memory_limit.max(2 << 30), ..Default::default() };
        let options = ufbx::BakeOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            resample_rate: fps * (LEAST_SAMPLE_RATE / fps).ceil(),
            max_keyframe_segments: 1 << 14,
            ..Default::default()
        };
        let name = &*stack.element.name;
        let baked = ufbx::bake_anim(scene, &stack.anim, options).map_err(|error| failure(&error));
        let channels = baked
            .and_then(|baked| read_channels(scene, &baked, node_index, model))
            .map_err(|error| error.context(format!("take `{name}`")))?;
        let mut clip = Clip::new(name, channels);
        // The take's own range is the animator's time slider. Several takes often share one set of curves.
        if stack.time_end > stack.time_begin {
            (clip.start, clip.end) = (stack.time_begin, stack.time_end);
        }
        ensure!(clip.start.is_finite() && clip.end.is_finite(), "take `{name}` has no finite range");
        model.clips.push(Arc::new(clip));
    }
    Ok(())
}

fn read_channels(
    scene: &ufbx::Scene,
    baked: &ufbx::BakedAnim,
    node_index: &[usize],
    model: &mut Model,
) -> Result<Vec<Channel>> {
    let mut channels = Vec::new();
    for node in &baked.nodes {
        let target = node_index[node.typed_id as usize];
        let turns: Vec<_> = node.rotation_keys.iter().map(|key| quaternion(key.value)).collect();
        check_numbers(bytemuck::cast_slice(&turns))?;
        let rotation =
            Curve::new(node.rotation_keys.iter().map(|key| key.time).collect(), turns, Interpolation::Linear)?;
        let tracks = [
            Track::Translation(vectors(&node.translation_keys)?),
            Track::Rotation(rotation),
            Track::Scale(vectors(&node.scale_keys)?),
        ];
        channels.extend(tracks.map(|track| Channel { target, track }));
    }
    for baked in &baked.elements {
        let element = &scene.elements[baked.element_id as usize];
        let id = element.typed_id as usize;
        for prop in baked.props.iter().filter(|prop| !prop.keys.is_empty()) {
            match (element.type_, &*prop.name) {
                (ufbx::ElementType::BlendChannel, "DeformPercent") => {
                    channels.push(Channel { target: id, track: Track::Morph(scalars(&prop.keys, 0.01)?) })
                }
                (ufbx::ElementType::Node, "Visibility") => channels
                    .push(Channel { target: node_index[id], track: Track::Visibility(scalars(&prop.keys, 1.0)?) }),
                (ufbx::ElementType::Camera, "FocalLength") => {
                    let zoom = scalars(&prop.keys, 1.0)?;
                    ensure!(zoom.values().all(|millimetres| millimetres > 0.0), "a focal length is not above 0");
                    let nodes: Vec<usize> =
                        element.instances.iter().map(|node| node_index[node.element.typed_id as usize]).collect();
                    let clip = model.clips.len();
                    model
                        .cameras
                        .iter_mut()
                        .filter(|camera| nodes.contains(&camera.node))
                        .for_each(|camera| camera.zooms.push((clip, zoom.clone())));
                }
                _ => {}
            }
        }
    }
    limits::KEYS.check(channels.iter().map(|channel| channel.track.times().len()).sum::<usize>())?;
    Ok(channels)
}

fn vectors(keys: &[ufbx::BakedVec3]) -> Result<Curve<Vec3>> {
    let values: Vec<Vec3> = keys.iter().map(|key| vector(key.value)).collect();
    check_numbers(bytemuck::cast_slice(&values))?;
    Curve::new(keys.iter().map(|key| key.time).collect(), values, Interpolation::Linear)
}

fn scalars(keys: &[ufbx::BakedVec3], scale: f64) -> Result<Curve<f32>> {
    let values: Vec<f32> = keys.iter().map(|key| (key.value.x * scale) as f32).collect();
    check_numbers(&values)?;
    Curve::new(keys.iter().map(|key| key.time).collect(), values, Interpolation::Linear)
}
