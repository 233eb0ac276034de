//! A clip from one model, played on another.
//!
//! On a copy of the same rig, every joint is simply put where the clip has it. Between different rigs,
//! each joint takes the turn that its partner makes in model space, once the two rest poses have been
//! brought into line; then a humanoid's feet are placed for its own legs.

mod feet;
mod pairing;

use super::{Humanoid, Pose};
use crate::base::diagnostic::{Error, Result};
use crate::base::math::{Aabb, Transform, inverse_or_identity, rotation_of};
use crate::model::{Channel, Clip, Curve, Model, Track};
use feet::Feet;
use glam::{Affine3A, Quat, Vec3};
use pairing::Pairing;
use rayon::prelude::*;
use std::sync::Arc;

/// Keys are baked at least this often, in seconds, since turns in model space do not interpolate as local ones do.
const LONGEST_STEP: f64 = 1.0 / 60.0;
const MOST_FILLED_KEYS: f64 = 100_000.0;

pub struct Retargeted {
    pub clip: Arc<Clip>,
    /// The model's joints that nothing drives, and the clip's moving joints that drive nothing.
    pub unmatched: [Vec<String>; 2],
}

/// A model in the pose that turns are measured from.
struct Rig<'a> {
    model: &'a Model,
    matrices: Vec<Affine3A>,
    places: Vec<Vec3>,
    humanoid: Option<Humanoid>,
}

impl<'a> Rig<'a> {
    fn new(model: &'a Model, reference: &Pose, humanoid: Option<Humanoid>) -> Self {
        let places = reference.node_positions(model);
        let humanoid = humanoid.filter(|human| human.leg_length(&places) > 1e-9);
        Self { model, matrices: reference.model_from_nodes(model), places, humanoid }
    }
}

/// `map` holds `(model's node, source's node)` pairs that override the matching of names.
pub fn retarget(source: &Model, clip: &Clip, model: &Model, map: &[(usize, usize)]) -> Result<Retargeted> {
    let pairing = Pairing::new(source, model, map);
    let morphs = morph_channels(source, clip, model);
    if pairing.pairs.iter().all(Option::is_none) && morphs.is_empty() {
        return Err(Error::input("none of the clip's joints matches one of the model's, by name or as a humanoid")
            .help("pair them in the clip's table: map = { model_joint = \"clip_joint\" }"));
    }
    let times = key_times(clip);
    let moves: Vec<Vec<Affine3A>> =
        times.par_iter().map(|&time| Pose::of_clip(source, clip, time).model_from_nodes(source)).collect();
    let mut poses: Vec<Pose> = moves
        .par_iter()
        .map(|moved| if pairing.is_same_rig { copy(&pairing, moved) } else { transfer(&pairing, moved) })
        .collect();
    if let Some(feet) = Feet::new(&pairing) {
        feet.place(&mut poses, &moves);
    }
    let mut channels = node_channels(model, &times, &poses);
    channels.extend(morphs);
    let clip_on_model = Clip { name: clip.name.clone(), start: clip.start, end: clip.end, channels };
    Ok(Retargeted { clip: Arc::new(clip_on_model), unmatched: pairing.unmatched(clip) })
}

/// The clip's own key times, with long gaps filled, and a key just before each step so that it stays one.
fn key_times(clip: &Clip) -> Arc<[f64]> {
    let mut times = vec![clip.start, clip.end];
    for track in clip.channels.iter().map(|channel| &channel.track) {
        times.extend(track.times());
        times.extend(track.times().iter().skip(1).filter(|_| track.is_stepped()).map(|time| time - 2e-4));
        times.sort_by(f64::total_cmp);
        times.dedup_by(|next, kept| *next - *kept < 5e-5);
    }
    let step = LONGEST_STEP.max((times[times.len() - 1] - times[0]) / MOST_FILLED_KEYS);
    let filled = times.windows(2).flat_map(|gap| {
        let parts = ((gap[1] - gap[0]) / step - 0.01).ceil().max(1.0);
        (1..=parts as usize).map(move |part| gap[0] + (gap[1] - gap[0]) * part as f64 / parts)
    });
    [times[0]].into_iter().chain(filled).collect()
}

/// Builds a pose from the root down. `place` gives a node's local transform from its parent's matrix.
fn pose_by(model: &Model, mut place: impl FnMut(usize, &Affine3A, &[Affine3A]) -> Option<Transform>) -> Pose {
    let mut pose = Pose::rest(model);
    let mut matrices: Vec<Affine3A> = Vec::with_capacity(pose.locals.len());
    for (index, node) in model.skeleton.nodes().iter().enumerate() {
        let parent = node.parent.map_or(model.basis.model_from_file(), |parent| matrices[parent]);
        pose.locals[index] = place(index, &parent, &matrices).unwrap_or(node.rest);
        matrices.push(parent * pose.locals[index].to_affine());
    }
    pose
}

fn copy(pairing: &Pairing, moved: &[Affine3A]) -> Pose {
    pose_by(pairing.target.model, |node, parent, _| {
        let partner = pairing.pairs[node].as_ref()?.partners[0];
        // The two files may count in different units.
        let unit =
            pairing.target.matrices[node].x_axis.length() / pairing.source.matrices[partner].x_axis.length().max(1e-20);
        Some(Transform::from_affine(
            &(inverse_or_identity(parent) * moved[partner] * Affine3A::from_scale(Vec3::splat(unit))),
        ))
    })
}

fn transfer(pairing: &Pairing, moved: &[Affine3A]) -> Pose {
    let target = &pairing.target;
    let turn_of = |partner: usize| rotation_of(&moved[partner].matrix3) * pairing.source_rest_turns[partner].inverse();
    pose_by(target.model, |node, parent, done| {
        let pair = pairing.pairs[node].as_ref()?;
        let turn = turn_of(pair.partners[0]).slerp(turn_of(pair.partners[1]), pair.share) * pair.alignment;
        let mut local = target.model.skeleton.nodes()[node].rest;
        // The change from where the parent alone would take it. Going through the parent's own matrix keeps mirrors right.
        let change = turn
            * rotation_of(&target.matrices[node].matrix3)
            * rotation_of(&(*parent * local.to_affine()).matrix3).inverse();
        let unparent = inverse_or_identity(parent);
        local.rotation = (rotation_of(&(unparent.matrix3 * glam::Mat3A::from_quat(change) * parent.matrix3))
            * local.rotation)
            .normalize();
        if pair.is_root {
            let place = match (&pairing.source.humanoid, &target.humanoid) {
                (Some(theirs), Some(ours)) => {
                    let seat =
                        moved[theirs.legs[0].chain[0]].translation.midpoint(moved[theirs.legs[1].chain[0]].translation);
                    Vec3::from(seat) * pairing.scale + turn * (target.places[node] - ours.hip_center(&target.places))
                }
                _ => {
                    target.places[node]
                        + (Vec3::from(moved[pair.partners[0]].translation) - pairing.source.places[pair.partners[0]])
                            * pairing.scale
                }
            };
            local.translation = unparent.transform_point3(place);
        } else if let Some((anchor, matrix)) = pair.anchor.and_then(|anchor| Some((anchor, done.get(anchor)?))) {
            local.translation = (unparent * *matrix * inverse_or_identity(&target.matrices[anchor]))
                .transform_point3(target.places[node]);
        }
        Some(local)
    })
}

/// Curves for whatever leaves the rest pose.
fn node_channels(model: &Model, times: &Arc<[f64]>, poses: &[Pose]) -> Vec<Channel> {
    let mut channels = Vec::new();
    for (target, node) in model.skeleton.nodes().iter().enumerate() {
        let locals = || poses.iter().map(move |pose| pose.locals[target]);
        let varies = |rest: Vec3, part: fn(Transform) -> Vec3| {
            Aabb::of(locals().map(part)).with(rest).size().length() > 2e-5 * rest.length()
        };
        let tracks = [
            varies(node.rest.translation, |local| local.translation)
                .then(|| Track::Translation(Curve::sampled(times, locals().map(|local| local.translation)))),
            locals()
                .any(|local| local.rotation != node.rest.rotation)
                .then(|| Track::Rotation(Curve::<Quat>::sampled(times, locals().map(|local| local.rotation)))),
            varies(node.rest.scale, |local| local.scale)
                .then(|| Track::Scale(Curve::sampled(times, locals().map(|local| local.scale)))),
        ];
        channels.extend(tracks.into_iter().flatten().map(|track| Channel { target, track }));
    }
    channels
}

fn morph_channels(source: &Model, clip: &Clip, model: &Model) -> Vec<Channel> {
    let morphs = clip.channels.iter().filter(|channel| matches!(channel.track, Track::Morph(_)));
    let namesakes = morphs.flat_map(|channel| {
        let targets =
            (0..model.morphs.len()).filter(|&target| model.morphs[target].name == source.morphs[channel.target].name);
        targets.map(|target| Channel { target, track: channel.track.clone() })
    });
    namesakes.collect()
}
