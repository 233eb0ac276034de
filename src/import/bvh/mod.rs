//! Imports Biovision (BVH) motion capture. Sample n, counted from 0, is frame n.
//!
//! `parse` reads the text, this file turns it into a skeleton and a clip, and `guess` supplies the unit and the up axis.

mod guess;
mod parse;

use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings};
use crate::base::files;
use crate::base::math::Transform;
use crate::base::time::Rate;
use crate::model::{Channel, Clip, Curve, Model, Node, Skeleton, Track};
use glam::{Quat, Vec3};
use parse::{Bvh, BvhChannel, BvhJoint};
use std::path::Path;
use std::sync::Arc;

pub fn read(bytes: &[u8], path: &Path, warnings: &mut Warnings) -> Result<Model> {
    let text = files::decode_legacy_text(bytes)?;
    let bvh = parse::parse(&text).map_err(|(error, line)| error.at(format!("{}:{line}", path.display())))?;
    if bvh.extra_frames > 0 {
        warnings.push(Warning::new(
            WarningKind::FrameCount,
            format!("the file holds {} more frames than its header says, and all are played", bvh.extra_frames),
        ));
    }
    let rate = Rate::from_frame_time(bvh.frame_time, bvh.frame_time_precision)?;
    let frame_count = bvh.values.len() / bvh.channel_count;
    let times: Arc<[f64]> = (0..frame_count).map(|frame| rate.seconds(frame as f64)).collect();
    let motion: Vec<Vec<Transform>> = bvh.joints.iter().map(|joint| local_transforms(&bvh, joint)).collect();

    let mut nodes = Vec::new();
    let mut channels = Vec::new();
    for (target, (joint, locals)) in bvh.joints.iter().zip(&motion).enumerate() {
        // Position channels replace the offset, so the bone's true length is the one on the first frame.
        let rest = Transform { rotation: Quat::IDENTITY, ..locals[0] };
        nodes.push(Node { is_joint: !joint.is_end_site, ..Node::new(&joint.name, joint.parent, rest) });
        channels.extend(tracks(joint, locals, &times).into_iter().map(|track| Channel { target, track }));
    }
    let mut clip = Clip::new(path.file_stem().unwrap_or_default().to_string_lossy(), channels);
    let has_added_pose = guess::starts_with_added_pose(&motion);
    if has_added_pose {
        clip.start = times[1];
    }
    let mut model = Model {
        skeleton: Skeleton::from_ordered(nodes),
        clips: vec![Arc::new(clip)],
        rate: Some(rate),
        has_added_pose,
        ..Model::default()
    };
    guess::set_basis(&mut model);
    Ok(model)
}

/// Returns a joint's transform on each frame, or just one transform if it has no channels.
fn local_transforms(bvh: &Bvh, joint: &BvhJoint) -> Vec<Transform> {
    if joint.channels.is_empty() {
        return vec![Transform::from_translation(joint.offset)];
    }
    bvh.values.chunks(bvh.channel_count).map(|frame| local_transform(joint, frame)).collect()
}

/// The rotations are intrinsic: each turns about the axes as the ones listed before it have left them.
fn local_transform(joint: &BvhJoint, frame: &[f32]) -> Transform {
    let mut local = Transform::from_translation(joint.offset);
    for &(channel, column) in &joint.channels {
        match channel {
            BvhChannel::Position(axis) => local.translation[axis] = frame[column],
            BvhChannel::Rotation(axis) => {
                local.rotation *= Quat::from_axis_angle(Vec3::AXES[axis], (frame[column] % 360.0).to_radians())
            }
            BvhChannel::Scale(axis) => local.scale[axis] = frame[column],
        }
    }
    local
}

/// Returns a track for each kind of channel that the joint has.
fn tracks(joint: &BvhJoint, locals: &[Transform], times: &Arc<[f64]>) -> Vec<Track> {
    let channels = || joint.channels.iter().map(|(channel, _)| channel);
    let mut tracks = Vec::new();
    if channels().any(|channel| matches!(channel, BvhChannel::Position(_))) {
        tracks.push(Track::Translation(Curve::sampled(times, locals.iter().map(|local| local.translation))));
    }
    if channels().any(|channel| matches!(channel, BvhChannel::Rotation(_))) {
        tracks.push(Track::Rotation(Curve::sampled(times, locals.iter().map(|local| local.rotation))));
    }
    if channels().any(|channel| matches!(channel, BvhChannel::Scale(_))) {
        tracks.push(Track::Scale(Curve::sampled(times, locals.iter().map(|local| local.scale))));
    }
    tracks
}
