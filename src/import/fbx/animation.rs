//! Converts FBX takes to clips.
//!
//! `ufbx` bakes layers, pivots and Euler curves into linear keys, but only between a curve's first and last key. What
//! cycles or runs on beyond them is sampled here.

use super::camera;
use super::parse::explain;
use super::take::{STEP_SECONDS, Take, curves};
use super::values::{quaternion, vector};
use crate::base::diagnostic::Result;
use crate::base::limits::{self, check_numbers};
use crate::model::{Channel, Clip, Curve, Interpolation, Model, Track};
use glam::{Quat, Vec3};
use std::collections::HashSet;
use std::sync::Arc;

/// A few Euler keys can bake to very many linear ones, so baking may use this much memory even for a small file.
const MIN_BAKE_MEMORY: usize = 2 << 30;
/// The number of samples between two keys. ufbx's default of 32 would undersample a long, slow move.
const MAX_SAMPLES_BETWEEN_KEYS: usize = 1 << 14;
/// Added samples are taken this many seconds late, so that rounding cannot put one before a step or a cycle's start.
const SAMPLE_DELAY: f64 = 1e-9;

/// Adds a clip for each take, and gives the model's cameras their keyed lenses.
pub fn read_all(
    scene: &ufbx::Scene,
    takes: &[Take],
    node_index: &[usize],
    model: &mut Model,
    memory_limit: usize,
) -> Result<()> {
    for (index, take) in takes.iter().enumerate() {
        let allocator =
            || ufbx::AllocatorOpts { memory_limit: memory_limit.max(MIN_BAKE_MEMORY), ..Default::default() };
        let options = ufbx::BakeOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            resample_rate: take.sample_rate(),
            max_keyframe_segments: MAX_SAMPLES_BETWEEN_KEYS,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(scene, take.anim(), options).map_err(|error| explain(&error));
        let channels = baked
            .and_then(|baked| read_channels(scene, take, &baked, node_index))
            .map_err(|error| error.context(format!("take `{}`", take.name)))?;
        let [start, end] = take.range;
        model.clips.push(Arc::new(Clip { name: take.name.to_owned(), start, end, channels }));
        camera::add_lens_animations(scene, take, index, &mut model.cameras)?;
    }
    Ok(())
}

fn read_channels(
    scene: &ufbx::Scene,
    take: &Take,
    baked: &ufbx::BakedAnim,
    node_index: &[usize],
) -> Result<Vec<Channel>> {
    let extrapolation = Extrapolation::of(take, baked)?;
    let mut channels = Vec::new();
    for baked in &baked.nodes {
        let node = &scene.nodes[baked.typed_id as usize];
        let added = extrapolation.times(&node.element);
        let at = |time: f64| ufbx::evaluate_transform(take.anim(), node, time);
        let translations = baked.translation_keys.iter().map(|key| (key.time, key.value));
        let rotations = baked.rotation_keys.iter().map(|key| (key.time, key.value));
        let scales = baked.scale_keys.iter().map(|key| (key.time, key.value));
        let tracks = [
            Track::Translation(vectors(&merged(translations, added, |time| at(time).translation))?),
            Track::Rotation(quaternions(&merged(rotations, added, |time| at(time).rotation))?),
            Track::Scale(vectors(&merged(scales, added, |time| at(time).scale))?),
        ];
        channels.extend(tracks.map(|track| Channel { target: node_index[baked.typed_id as usize], track }));
    }
    for baked in &baked.elements {
        let element = &scene.elements[baked.element_id as usize];
        let id = element.typed_id as usize;
        for prop in baked.props.iter().filter(|prop| !prop.keys.is_empty()) {
            let at = |time: f64| ufbx::evaluate_prop(take.anim(), element, &prop.name, time).value_vec4.x;
            let keys = || merged(prop.keys.iter().map(|key| (key.time, key.value.x)), extrapolation.times(element), at);
            match (element.type_, &*prop.name) {
                (ufbx::ElementType::BlendChannel, "DeformPercent") => {
                    channels.push(Channel { target: id, track: Track::Morph(scalars(&keys(), 0.01)?) })
                }
                (ufbx::ElementType::Node, "Visibility") => {
                    channels.push(Channel { target: node_index[id], track: Track::Visibility(scalars(&keys(), 1.0)?) })
                }
                _ => {}
            }
        }
    }
    limits::KEYS.check(channels.iter().map(|channel| channel.track.times().len()).sum::<usize>())?;
    Ok(channels)
}

/// The elements whose curves go on before or after their keys, and the times at which they are sampled.
struct Extrapolation {
    element_ids: HashSet<u32>,
    /// Whether a scale helper or a layer's weight is among them. Those change other elements too.
    affects_all: bool,
    times: Vec<f64>,
}

impl Extrapolation {
    fn of(take: &Take, baked: &ufbx::BakedAnim) -> Result<Self> {
        let goes_on = |curve: &ufbx::AnimCurve| {
            let modes = [curve.pre_extrapolation.mode, curve.post_extrapolation.mode];
            curve.keyframes.len() > 1 && modes != [ufbx::ExtrapolationMode::Constant; 2]
        };
        let mut element_ids = HashSet::new();
        let mut affects_all = false;
        for property in take.properties().filter(|property| curves(property).any(goes_on)) {
            let element = &*property.element;
            element_ids.insert(element.element_id);
            affects_all |= element.type_ == ufbx::ElementType::AnimLayer;
            affects_all |= ufbx::as_node(element).is_some_and(|node| node.is_scale_helper);
        }
        let times = if element_ids.is_empty() { Vec::new() } else { take.sample_times()? };
        let element_count = if affects_all { baked.nodes.len() + baked.elements.len() } else { element_ids.len() };
        limits::KEYS.check(3 * element_count * times.len())?;
        Ok(Self { element_ids, affects_all, times })
    }

    fn times(&self, element: &ufbx::Element) -> &[f64] {
        if self.affects_all || self.element_ids.contains(&element.element_id) { &self.times } else { &[] }
    }
}

/// The baked keys, with a key from `value_at` at each of the `added` times that has none yet.
fn merged<T>(baked: impl Iterator<Item = (f64, T)>, added: &[f64], value_at: impl Fn(f64) -> T) -> Vec<(f64, T)> {
    let mut keys: Vec<(f64, T)> = baked.collect();
    let baked_count = keys.len();
    for &time in added {
        let next = keys[..baked_count].partition_point(|key| key.0 < time - STEP_SECONDS / 2.0);
        if next == baked_count || keys[next].0 > time + STEP_SECONDS / 2.0 {
            keys.push((time, value_at(time + SAMPLE_DELAY)));
        }
    }
    keys.sort_by(|a, b| a.0.total_cmp(&b.0));
    keys
}

fn quaternions(keys: &[(f64, ufbx::Quat)]) -> Result<Curve<Quat>> {
    let values: Vec<Quat> = keys.iter().map(|key| quaternion(key.1)).collect();
    check_numbers(bytemuck::cast_slice(&values))?;
    Curve::new(keys.iter().map(|key| key.0).collect(), values, Interpolation::Linear)
}

fn vectors(keys: &[(f64, ufbx::Vec3)]) -> Result<Curve<Vec3>> {
    let values: Vec<Vec3> = keys.iter().map(|key| vector(key.1)).collect();
    check_numbers(bytemuck::cast_slice(&values))?;
    Curve::new(keys.iter().map(|key| key.0).collect(), values, Interpolation::Linear)
}

fn scalars(keys: &[(f64, f64)], scale: f64) -> Result<Curve<f32>> {
    let values: Vec<f32> = keys.iter().map(|key| (key.1 * scale) as f32).collect();
    check_numbers(&values)?;
    Curve::new(keys.iter().map(|key| key.0).collect(), values, Interpolation::Linear)
}
