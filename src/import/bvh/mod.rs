//! Biovision motion capture. Sample n, counted from 0, is frame n.

mod guess;
mod parse;

use crate::base::diagnostic::{Result, Warning, Warnings};
use crate::base::files;
use crate::base::math::Transform;
use crate::base::time::Rate;
use crate::model::{Channel, Clip, Curve, Model, Node, Skeleton, Track};
use glam::{Quat, Vec3};
use parse::{Channel as Column, Joint};
use std::path::Path;
use std::sync::Arc;

pub fn read(bytes: Vec<u8>, path: &Path, warnings: &mut Warnings) -> Result<Model> {
    let text = files::decode_legacy_text(bytes)?;
    let bvh = parse::parse(&text).map_err(|(error, line)| error.at(format!("{}:{line}", path.display())))?;
    if bvh.extra_frames > 0 {
        warnings.push(Warning::new(format!(
            "the file holds {} more frames than its header says, and all are played",
            bvh.extra_frames
        )));
    }
    let rate = Rate::from_frame_time(bvh.frame_time.0, bvh.frame_time.1)?;
    let frames = || bvh.values.chunks(bvh.width);
    let times: Arc<[f64]> = (0..frames().len()).map(|frame| rate.seconds(frame as f64)).collect();
    let motion: Vec<Vec<Transform>> = bvh
        .joints
        .iter()
        .map(|joint| {
            frames()
                .take(if joint.channels.is_empty() { 1 } else { usize::MAX })
                .map(|frame| local(joint, frame))
                .collect()
        })
        .collect();
    let has_t_pose = guess::starts_with_added_pose(&motion);

    let (mut nodes, mut channels) = (Vec::new(), Vec::new());
    for (target, (joint, locals)) in bvh.joints.iter().zip(&motion).enumerate() {
        // Position channels replace the offset, so the first frame has the true bone.
        let rest = Transform { rotation: Quat::IDENTITY, ..locals[0] };
        nodes.push(Node { is_joint: !joint.is_end_site, ..Node::new(&joint.name, joint.parent, rest) });
        let has = |is_kind: fn(&Column) -> bool| joint.channels.iter().any(|(column, _)| is_kind(column));
        let tracks = [
            has(|column| matches!(column, Column::Position(_)))
                .then(|| Track::Translation(Curve::sampled(&times, locals.iter().map(|local| local.translation)))),
            has(|column| matches!(column, Column::Rotation(_)))
                .then(|| Track::Rotation(Curve::sampled(&times, locals.iter().map(|local| local.rotation)))),
            has(|column| matches!(column, Column::Scale(_)))
                .then(|| Track::Scale(Curve::sampled(&times, locals.iter().map(|local| local.scale)))),
        ];
        channels.extend(tracks.into_iter().flatten().map(|track| Channel { target, track }));
    }
    let mut clip = Clip::new(path.file_stem().unwrap_or_default().to_string_lossy(), channels);
    if has_t_pose {
        clip.start = times[1];
    }
    let mut model = Model {
        skeleton: Skeleton::from_ordered(nodes),
        clips: vec![Arc::new(clip)],
        rate: Some(rate),
        has_added_pose: has_t_pose,
        ..Model::default()
    };
    guess::set_basis(&mut model);
    Ok(model)
}

/// Rotations apply in the order listed, each about the axes that the ones before it have turned.
fn local(joint: &Joint, frame: &[f32]) -> Transform {
    let mut local = Transform::from_translation(joint.offset);
    for &(channel, column) in &joint.channels {
        match channel {
            Column::Position(axis) => local.translation[axis] = frame[column],
            Column::Rotation(axis) => {
                local.rotation *= Quat::from_axis_angle(Vec3::AXES[axis], (frame[column] % 360.0).to_radians())
            }
            Column::Scale(axis) => local.scale[axis] = frame[column],
        }
    }
    local
}
