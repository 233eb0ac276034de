//! Prepares a model for a clip that stretches joints under segment scale compensation.

use super::matching::match_by_name;
use crate::base::math::Transform;
use crate::model::{Helper, Model, Node, Skeleton, Track};
use glam::Vec3;
use std::sync::Arc;

/// A scale is uniform if its axes differ by less than this share. Baked keys are rounded by less.
const UNIFORM_TOLERANCE: f32 = 1e-3;

/// Gives each joint of `target` a scale helper, if `source` stretches one of them along an axis. A child can undo its
/// parent's uniform scale by its own, but once it turns it cannot undo a stretch.
pub fn add_scale_helpers(source: &Model, target: &mut Arc<Model>) {
    let stretched = stretched_joints(source);
    if !match_by_name(&source.skeleton, &target.skeleton).iter().flatten().any(|&joint| stretched[joint]) {
        return;
    }
    let target = Arc::make_mut(target);
    let mut nodes = target.skeleton.nodes().to_vec();
    let mut scaled = target.skeleton.scaled_nodes();
    for joint in target.skeleton.joints() {
        if scaled[joint] == joint {
            scaled[joint] = nodes.len();
            nodes.push(Node { helper: Some(Helper::Scale), ..Node::new("", Some(joint), Transform::IDENTITY) });
        }
    }
    target.skeleton = Skeleton::from_ordered(nodes);
    for skin in target.parts.iter_mut().filter_map(|part| part.skin.as_mut()) {
        for joint in &mut Arc::make_mut(skin).joints {
            *joint = scaled[*joint];
        }
    }
}

/// Whether any clip gives each node's scale helper a scale that is not uniform.
fn stretched_joints(model: &Model) -> Vec<bool> {
    let skeleton = &model.skeleton;
    let is_stretch = |scale: Vec3| scale.max_element() - scale.min_element() > UNIFORM_TOLERANCE * scale.length();
    let mut stretched = vec![false; skeleton.nodes().len()];
    for channel in model.clips.iter().flat_map(|clip| &clip.channels) {
        if let Track::Scale(curve) = &channel.track
            && skeleton.nodes()[channel.target].helper == Some(Helper::Scale)
        {
            stretched[skeleton.principal(channel.target)] |= curve.values().any(is_stretch);
        }
    }
    stretched
}
