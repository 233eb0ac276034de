//! Matches two skeletons by the names of their joints, and tells whether they are the same rig.

use super::rest_rig::RestRig;
use crate::base::math::rotation_of;
use crate::model::Skeleton;
use glam::Vec3;
use std::collections::HashMap;

/// A bone that is shorter than this many metres on both rigs has no direction to compare.
const MIN_BONE_LENGTH: f32 = 1e-6;
/// Two bones have the same direction above this cosine, which is about 11°.
const SAME_DIRECTION_COSINE: f32 = 0.98;
/// Two bones are the same if their ends differ by less than this share of their length.
const SAME_BONE_TOLERANCE: f32 = 0.01;
/// The rigs agree if this share of the total bone length does. That allows for a few helper joints that differ.
const MIN_AGREEMENT: f32 = 0.9;

/// For each of the target's joints, the source's node of the same name. A prop without joints is matched by its nodes.
pub fn match_by_name(source: &Skeleton, target: &Skeleton) -> Vec<Option<usize>> {
    let has_joints = target.joints().next().is_some();
    let matches = match_nodes(source, target).into_iter().zip(target.nodes());
    matches.map(|(source_node, node)| if has_joints && !node.is_joint { None } else { source_node }).collect()
}

/// For each of the target's nodes, the source's node of the same name. Joints are preferred to other nodes.
pub fn match_nodes(source: &Skeleton, target: &Skeleton) -> Vec<Option<usize>> {
    let order: Vec<usize> =
        (0..source.nodes().len()).filter(|&node| !source.nodes()[node].is_joint).chain(source.joints()).collect();
    let source_names: Vec<&str> = order.iter().map(|&node| source.nodes()[node].name.as_str()).collect();
    let target_names: Vec<&str> = target.nodes().iter().map(|node| node.name.as_str()).collect();
    match_names(&source_names, &target_names).into_iter().map(|found| Some(order[found?])).collect()
}

/// For each of `target`, the index of the last in `source` that has the same whole name. Failing that, case and
/// namespace are ignored.
pub fn match_names(source: &[&str], target: &[&str]) -> Vec<Option<usize>> {
    let named = || source.iter().copied().zip(0..).filter(|(name, _)| !name.is_empty());
    let by_whole_name: HashMap<&str, usize> = named().collect();
    let by_bare_name: HashMap<String, usize> =
        named().map(|(name, index)| (Skeleton::bare_name(name), index)).collect();
    let matches =
        target.iter().map(|&name| by_whole_name.get(name).or_else(|| by_bare_name.get(&Skeleton::bare_name(name))));
    matches.map(Option::<&usize>::copied).collect()
}

/// How alike two rigs are in the bones between their matched joints.
pub struct RigSimilarity {
    /// Whether most joints are matched, and each bone points the same way in its joint's local axes.
    pub same_axes: bool,
    pub same_lengths: bool,
    /// The target's size divided by the source's.
    pub scale: f32,
}

impl RigSimilarity {
    pub fn of(source: &RestRig, target: &RestRig, matches: &[Option<usize>]) -> Self {
        let bones = matched_bones(source, target, matches);
        let source_length: f32 = bones.iter().map(|[source, _]| source.length()).sum();
        let target_length: f32 = bones.iter().map(|[_, target]| target.length()).sum();
        let mostly = |agrees: fn(Vec3, Vec3) -> bool| {
            let agreeing = bones.iter().filter(|&&[source, target]| agrees(source, target));
            agreeing.map(|[_, target]| target.length()).sum::<f32>() >= MIN_AGREEMENT * target_length
        };
        let joint_count = target.model.skeleton.joints().count().min(source.model.skeleton.joints().count());
        let is_mostly_matched = matches.iter().flatten().count() * 2 > joint_count;
        let same_direction = |source: Vec3, target: Vec3| {
            target.normalize_or_zero().dot(source.normalize_or_zero()) > SAME_DIRECTION_COSINE
        };
        Self {
            same_axes: is_mostly_matched && mostly(same_direction),
            same_lengths: mostly(|source, target| target.distance(source) < SAME_BONE_TOLERANCE * target.length()),
            scale: if source_length > 0.0 { target_length / source_length } else { 1.0 },
        }
    }
}

/// Each bone between two matched joints, on the source and on the target, in the axes of the joint where it starts.
fn matched_bones(source: &RestRig, target: &RestRig, matches: &[Option<usize>]) -> Vec<[Vec3; 2]> {
    let matched_parent =
        |node: usize| target.model.skeleton.ancestors(node).find_map(|above| Some((above, matches[above]?)));
    let bone = |rig: &RestRig, from: usize, to: usize| {
        rotation_of(&rig.matrices[from].matrix3).inverse() * (rig.positions[to] - rig.positions[from])
    };
    let mut bones = Vec::new();
    for (node, &source_node) in matches.iter().enumerate() {
        let Some(source_node) = source_node else { continue };
        let Some((parent, source_parent)) = matched_parent(node) else { continue };
        // The offset from a root on the floor to the hips depends on the pose, so it is not compared.
        if matched_parent(parent).is_none() {
            continue;
        }
        let pair = [bone(source, source_parent, source_node), bone(target, parent, node)];
        if pair.iter().any(|bone| bone.length() > MIN_BONE_LENGTH) {
            bones.push(pair);
        }
    }
    bones
}
