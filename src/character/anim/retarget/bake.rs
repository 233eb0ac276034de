//! Samples the source clip, retargets each pose, and writes the poses as a new clip.

use super::feet::FootPlacer;
use super::matching::{match_names, match_nodes};
use super::pairing::Pairing;
use super::transfer::transfer_pose;
use crate::base::diagnostic::{Error, Result, listed};
use crate::base::math::Aabb;
use crate::character::anim::Pose;
use crate::model::{Channel, Clip, Curve, Model, Track};
use glam::{Affine3A, Quat, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

/// Keys are at most this many seconds apart, because rotations in model space do not interpolate as local ones do.
const MAX_KEY_GAP: f64 = 1.0 / 60.0;
/// A very long clip gets wider gaps, so that no more than this many keys are added.
const MAX_ADDED_KEYS: f64 = 100_000.0;
/// A gap that is too wide by no more than this share is not split. The excess is only the rounding of key times.
const GAP_TOLERANCE: f64 = 0.01;
/// Key times that are closer than this many seconds are merged.
const MIN_KEY_GAP: f64 = 5e-5;
/// A stepped key gets another key this many seconds before it, so that it is still a step after baking.
const STEP_LEAD: f64 = 2e-4;
/// A translation or a scale that changes by less than this share of its length is constant, apart from rounding.
const MIN_CHANGE: f32 = 2e-5;

pub struct Retargeted {
    pub clip: Arc<Clip>,
    /// The names of the target's joints that nothing drives, and of the source's moving joints that drive nothing.
    pub unmatched: [Vec<String>; 2],
}

/// Each entry of `map` is a node of the target and a node of the source. These override the matching by name.
pub fn retarget(source: &Model, clip: &Clip, target: &Model, map: &[(usize, usize)]) -> Result<Retargeted> {
    let pairing = Pairing::new(source, target, map);
    let morphs = morph_channels(source, clip, target);
    let help = "pair the joints with `map` in the clip's table: map = { model_joint = \"clip_joint\" }";
    if pairing.drivers.iter().all(Option::is_none) && morphs.is_empty() {
        return Err(
            Error::input("none of the clip's joints matches one of the model's, by name or as a humanoid").help(help)
        );
    }
    if map.is_empty()
        && morphs.is_empty()
        && let Some(names) = pairing.chance_matches()
    {
        let message = format!("too few of the clip's joints match the model's: only {}", listed(&names));
        return Err(Error::input(message).help(help));
    }
    let times = key_times(clip);
    let source_poses: Vec<Vec<Affine3A>> =
        times.par_iter().map(|&time| Pose::of_clip(source, clip, time).model_from_nodes(source)).collect();
    let mut poses: Vec<Pose> =
        source_poses.par_iter().map(|source_pose| transfer_pose(&pairing, source_pose)).collect();
    if let Some(placer) = FootPlacer::new(&pairing) {
        placer.place(&mut poses, &source_poses);
    }
    let mut channels = node_channels(target, &times, &poses);
    channels.extend(morphs);
    channels.extend(visibility_channels(source, clip, target));
    let baked = Clip { name: clip.name.clone(), start: clip.start, end: clip.end, channels };
    Ok(Retargeted { clip: Arc::new(baked), unmatched: pairing.unmatched(clip) })
}

/// The clip's own key times, with more keys in long gaps and before each step.
fn key_times(clip: &Clip) -> Arc<[f64]> {
    let mut times = vec![clip.start, clip.end];
    for track in clip.channels.iter().map(|channel| &channel.track) {
        times.extend(track.times());
        if track.is_stepped() {
            times.extend(track.times().iter().skip(1).map(|time| time - STEP_LEAD));
        }
        times.sort_by(f64::total_cmp);
        times.dedup_by(|next, kept| *next - *kept < MIN_KEY_GAP);
    }
    let max_gap = MAX_KEY_GAP.max((times[times.len() - 1] - times[0]) / MAX_ADDED_KEYS);
    let mut filled = vec![times[0]];
    for gap in times.windows(2) {
        let length = gap[1] - gap[0];
        let pieces = (length / max_gap - GAP_TOLERANCE).ceil().max(1.0);
        filled.extend((1..=pieces as usize).map(|piece| gap[0] + length * piece as f64 / pieces));
    }
    filled.into()
}

/// A curve for each translation, rotation and scale that leaves its rest value.
fn node_channels(model: &Model, times: &Arc<[f64]>, poses: &[Pose]) -> Vec<Channel> {
    let mut channels = Vec::new();
    for (target, node) in model.skeleton.nodes().iter().enumerate() {
        let translations = poses.iter().map(|pose| pose.locals[target].translation);
        if leaves_rest(translations.clone(), node.rest.translation) {
            channels.push(Channel { target, track: Track::Translation(Curve::sampled(times, translations)) });
        }
        let rotations = poses.iter().map(|pose| pose.locals[target].rotation);
        if rotations.clone().any(|rotation| rotation != node.rest.rotation) {
            channels.push(Channel { target, track: Track::Rotation(Curve::<Quat>::sampled(times, rotations)) });
        }
        let scales = poses.iter().map(|pose| pose.locals[target].scale);
        if leaves_rest(scales.clone(), node.rest.scale) {
            channels.push(Channel { target, track: Track::Scale(Curve::sampled(times, scales)) });
        }
    }
    channels
}

fn leaves_rest(values: impl Iterator<Item = Vec3>, rest: Vec3) -> bool {
    Aabb::of(values).with(rest).size().length() > MIN_CHANGE * rest.length()
}

/// Copies each morph's curve to the target's morphs of the same name.
fn morph_channels(source: &Model, clip: &Clip, target: &Model) -> Vec<Channel> {
    let keyed: Vec<&Channel> =
        clip.channels.iter().filter(|channel| matches!(channel.track, Track::Morph(_))).collect();
    let source_names: Vec<&str> = keyed.iter().map(|channel| source.morphs[channel.target].name.as_str()).collect();
    let target_names: Vec<&str> = target.morphs.iter().map(|morph| morph.name.as_str()).collect();
    let matches = match_names(&source_names, &target_names).into_iter().enumerate();
    matches.filter_map(|(target, found)| Some(Channel { target, track: keyed[found?].track.clone() })).collect()
}

/// Copies each visibility that changes to the target's nodes of the same name. A constant one is left, because
/// animators hide joints and meshes while they work.
fn visibility_channels(source: &Model, clip: &Clip, target: &Model) -> Vec<Channel> {
    let matches = match_nodes(&source.skeleton, &target.skeleton);
    let mut namesakes = vec![Vec::new(); source.skeleton.nodes().len()];
    for (target, source_node) in matches.into_iter().enumerate() {
        if let Some(source_node) = source_node {
            namesakes[source_node].push(target);
        }
    }
    let mut channels = Vec::new();
    for channel in &clip.channels {
        if let Track::Visibility(curve) = &channel.track
            && curve.values().any(|value| value != curve.sample(clip.start))
        {
            channels.extend(
                namesakes[channel.target].iter().map(|&target| Channel { target, track: channel.track.clone() }),
            );
        }
    }
    channels
}
