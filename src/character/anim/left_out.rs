//! Finds the meshes that a file hides on every frame.

use super::playback::Playback;
use super::pose::Pose;
use crate::model::{Clip, Display, Model, Track};

/// The index of each part that is never shown, with the reason.
pub fn left_out(model: &Model, playback: &Playback) -> Vec<(usize, String)> {
    let mut poses: Vec<Pose> = playback.plays().map(|play| most_visible(model, &play.clip)).collect();
    if poses.is_empty() {
        poses.push(Pose::rest(model));
    }
    let shown: Vec<Vec<bool>> = poses.iter().map(|pose| pose.shown(model)).collect();
    let hidden = model.parts.iter().enumerate().filter(|(_, part)| shown.iter().all(|shown| !shown[part.node]));
    hidden.map(|(index, part)| (index, reason(model, &poses[0], part.node))).collect()
}

/// The rest pose, with each node visible if it is at any time in the clip.
fn most_visible(model: &Model, clip: &Clip) -> Pose {
    let mut pose = Pose::rest(model);
    for channel in &clip.channels {
        if let Track::Visibility(curve) = &channel.track {
            pose.visible[channel.target] = curve.values().any(|value| value > 0.5);
        }
    }
    pose
}

fn reason(model: &Model, pose: &Pose, hidden: usize) -> String {
    let skeleton = &model.skeleton;
    for index in std::iter::once(hidden).chain(skeleton.ancestors(hidden)) {
        let node = &skeleton.nodes()[index];
        let reason = match &node.display {
            Display::Never(reason) => reason,
            _ if !pose.visible[index] => "hidden",
            _ => continue,
        };
        let is_own = index == skeleton.principal(hidden);
        return if is_own { reason.to_owned() } else { format!("`{}` above it is {reason}", node.name) };
    }
    "hidden".to_owned()
}
