//! Converts FBX takes to clips.
//!
//! `ufbx` bakes layers, pivots and Euler curves into linear keys. It keeps a step as two keys a millisecond apart.

use super::parse::explain;
use super::values::{quaternion, vector};
use crate::base::diagnostic::{Result, ensure};
use crate::base::limits::{self, check_numbers};
use crate::base::time::Rate;
use crate::model::{Channel, Clip, Curve, Interpolation, LensAnimation, Model, Track};
use glam::{Quat, Vec3};
use std::sync::Arc;

/// Curves are baked at the lowest multiple of the file's frame rate that reaches this, so that every frame has a key.
const MIN_SAMPLE_RATE: f64 = 48.0;
/// A few Euler keys can bake to very many linear ones, so baking may use this much memory even for a small file.
const MIN_BAKE_MEMORY: usize = 2 << 30;
/// The number of samples between two keys. ufbx's default of 32 would undersample a long, slow move.
const MAX_SAMPLES_BETWEEN_KEYS: usize = 1 << 14;

pub fn read_all(scene: &ufbx::Scene, node_index: &[usize], model: &mut Model, memory_limit: usize) -> Result<()> {
    let fps = model.rate.unwrap_or(Rate::FILM).fps();
    for stack in &scene.anim_stacks {
        let allocator =
            || ufbx::AllocatorOpts { memory_limit: memory_limit.max(MIN_BAKE_MEMORY), ..Default::default() };
        let options = ufbx::BakeOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            resample_rate: fps * (MIN_SAMPLE_RATE / fps).ceil(),
            max_keyframe_segments: MAX_SAMPLES_BETWEEN_KEYS,
            ..Default::default()
        };
        let name = &*stack.element.name;
        let baked = ufbx::bake_anim(scene, &stack.anim, options).map_err(|error| explain(&error));
        let channels = baked
            .and_then(|baked| read_channels(scene, &baked, node_index, model))
            .map_err(|error| error.context(format!("take `{name}`")))?;
        let mut clip = Clip::new(name, channels);
        // The take's range is preferred to the range of its keys, because several takes often share one set of curves.
        if stack.time_end > stack.time_begin {
            clip.start = stack.time_begin;
            clip.end = stack.time_end;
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
        let rotation = rotations(&node.rotation_keys)?;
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
                    let nodes: Vec<usize> =
                        element.instances.iter().map(|node| node_index[node.element.typed_id as usize]).collect();
                    add_zoom(model, &nodes, &scalars(&prop.keys, 1.0)?)?;
                }
                _ => {}
            }
        }
    }
    limits::KEYS.check(channels.iter().map(|channel| channel.track.times().len()).sum::<usize>())?;
    Ok(channels)
}

/// Gives the cameras on `nodes` an animated focal length in the clip that is being read.
fn add_zoom(model: &mut Model, nodes: &[usize], focal_length: &Curve<f32>) -> Result<()> {
    ensure!(focal_length.values().all(|millimetres| millimetres > 0.0), "a focal length is not above 0");
    let clip = model.clips.len();
    for camera in model.cameras.iter_mut().filter(|camera| nodes.contains(&camera.node)) {
        let focal_length = Some(focal_length.clone());
        camera.lens_animations.push((clip, LensAnimation { focal_length, ..LensAnimation::default() }));
    }
    Ok(())
}

fn rotations(keys: &[ufbx::BakedQuat]) -> Result<Curve<Quat>> {
    let values: Vec<Quat> = keys.iter().map(|key| quaternion(key.value)).collect();
    check_numbers(bytemuck::cast_slice(&values))?;
    Curve::new(keys.iter().map(|key| key.time).collect(), values, Interpolation::Linear)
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
