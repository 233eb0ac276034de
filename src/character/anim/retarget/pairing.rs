//! Decides which joints of the source drive each joint of the target, and how the two rest poses are aligned.

use super::matching::{RigSimilarity, match_by_name};
use super::partial::pinned_tops;
use super::rest_rig::RestRig;
use crate::base::math::{arc, rotation_of};
use crate::character::anim::{Humanoid, Limb, Pose, foot_alignment};
use crate::model::{Channel, Clip, Model, Skeleton, Track};
use glam::{Quat, Vec3};
use std::collections::HashMap;
use std::collections::HashSet;

/// The chest is the last trunk joint below this level, where the shoulders are at 1. See `Humanoid::trunk_levels`.
const CHEST_LEVEL: f32 = 0.95;
/// The last trunk joint has no bone, so its middle is taken to be this many levels above it.
const LAST_BONE_HALF_LENGTH: f32 = 0.3;
/// A source joint that rotates by less than this many radians is not worth a warning if it drives nothing.
const MIN_REPORTED_ROTATION: f32 = 0.02;
/// The index of the middle finger in `Limb::fingers`. Its knuckle gives the hand's direction.
const MIDDLE_FINGER: usize = 2;
/// Unrelated rigs often share up to this many names, such as `root`, `spine` and `head`.
const MAX_CHANCE_MATCHES: usize = 3;

/// How one of the target's joints is driven.
#[derive(Clone)]
pub struct JointDriver {
    /// Two of the source's nodes, which are blended by `share`. They differ only in the trunk, because spines have
    /// different numbers of joints.
    pub sources: [usize; 2],
    pub share: f32,
    /// The rotation in model space from the joint's rest pose to the rest pose of its source.
    pub alignment: Quat,
    /// Whether the joint carries the root motion.
    pub is_root: bool,
    /// A joint that this one moves with, although the hierarchy does not parent it there.
    pub anchor: Option<usize>,
}

impl JointDriver {
    fn following(source: usize) -> Self {
        Self { sources: [source; 2], share: 0.0, alignment: Quat::IDENTITY, is_root: false, anchor: None }
    }
}

pub struct Pairing<'a> {
    pub source: RestRig<'a>,
    pub target: RestRig<'a>,
    /// Each source node's rotation in model space, in the reference pose.
    pub source_rest_rotations: Vec<Quat>,
    /// The driver of each of the target's nodes.
    pub drivers: Vec<Option<JointDriver>>,
    /// The target's size divided by the source's.
    pub scale: f32,
    /// Whether the joints match by name, and have the same bones on the same axes.
    pub is_same_rig: bool,
    /// See `partial::pinned_tops`.
    pub pinned_tops: Vec<Option<usize>>,
}

impl<'a> Pairing<'a> {
    /// Each entry of `map` is a node of the target and a node of the source.
    pub fn new(source: &'a Model, target: &'a Model, map: &[(usize, usize)]) -> Self {
        let mut matches = match_by_name(&source.skeleton, &target.skeleton);
        for &(target_node, source_node) in map {
            matches[target_node] = Some(source_node);
        }
        let reversed_map: Vec<_> = map.iter().map(|&(target_node, source_node)| (source_node, target_node)).collect();
        let source_human = recognise_mapped(&source.skeleton, &target.skeleton, &reversed_map);
        let target_human = recognise_mapped(&target.skeleton, &source.skeleton, map);

        let target = RestRig::new(target, &Pose::rest(target), target_human);
        let mut reference = Pose::rest(source);
        let similarity = RigSimilarity::of(&RestRig::new(source, &reference, None), &target, &matches);
        // A file without a mesh often has its first frame as its rest pose. On the same axes, the target's is a better
        // one.
        if similarity.same_axes && source.parts.is_empty() {
            copy_rest_rotations(&target.model.skeleton, &matches, &mut reference);
        }
        let source = RestRig::new(source, &reference, source_human);

        let mut pairing = Self {
            source_rest_rotations: source.matrices.iter().map(|matrix| rotation_of(&matrix.matrix3)).collect(),
            drivers: matches.iter().map(|source_node| source_node.map(JointDriver::following)).collect(),
            scale: similarity.scale,
            is_same_rig: similarity.same_axes && similarity.same_lengths,
            pinned_tops: vec![None; matches.len()],
            source,
            target,
        };
        if let (false, Some(source), Some(target)) =
            (pairing.is_same_rig, pairing.source.humanoid.clone(), pairing.target.humanoid.clone())
        {
            pairing.pair_humanoids(&source, &target, map);
            return pairing;
        }
        let is_driven: Vec<bool> = matches.iter().map(Option::is_some).collect();
        pairing.pinned_tops = pinned_tops(pairing.target.model, &is_driven);
        if !pairing.is_same_rig {
            pairing.align_by_children();
        }
        pairing
    }

    /// The names of the target's driven joints, if they are so few that they seem to match by chance.
    pub fn chance_matches(&self) -> Option<Vec<&str>> {
        let driven = self.driven_nodes();
        let [source, target] = [&self.source, &self.target].map(|rig| &rig.model.skeleton);
        let is_minority = driven.len() * 2 < source.joints().count().min(target.joints().count());
        let is_detached = self.pinned_tops.iter().any(Option::is_some);
        let names = driven.iter().map(|&node| target.nodes()[node].name.as_str());
        (is_minority && (is_detached || driven.len() <= MAX_CHANCE_MATCHES)).then(|| names.collect())
    }

    /// The alignment that lays the target's bone between two driven joints along the source's. It is the smallest
    /// rotation that does so after `inherited`.
    fn bone_alignment(&self, from: usize, to: usize, inherited: Quat) -> Quat {
        let (Some(start), Some(end)) = (&self.drivers[from], &self.drivers[to]) else { return inherited };
        let source_bone = self.source.positions[end.sources[0]] - self.source.positions[start.sources[0]];
        let target_bone = self.target.positions[to] - self.target.positions[from];
        arc(inherited * target_bone, source_bone) * inherited
    }

    fn driven_nodes(&self) -> Vec<usize> {
        (0..self.drivers.len()).filter(|&node| self.drivers[node].is_some()).collect()
    }

    /// The nearest ancestor that has a driver.
    fn driven_parent(&self, node: usize) -> Option<usize> {
        self.target.model.skeleton.ancestors(node).find(|&above| self.drivers[above].is_some())
    }

    fn parent_alignment(&self, node: usize) -> Option<Quat> {
        Some(self.drivers[self.driven_parent(node)?].as_ref()?.alignment)
    }

    /// Aligns rigs that are not humanoids. A joint with one driven child aims at it, and any other follows its parent.
    fn align_by_children(&mut self) {
        let driven = self.driven_nodes();
        let mut children = vec![Vec::new(); self.drivers.len()];
        for &node in &driven {
            if let Some(parent) = self.driven_parent(node) {
                children[parent].push(node);
            }
        }
        for node in driven {
            let inherited = self.parent_alignment(node).unwrap_or(Quat::IDENTITY);
            let alignment = match children[node][..] {
                [child] => self.bone_alignment(node, child, inherited),
                _ => inherited,
            };
            // A root on the floor often stays still while the hips below it travel, so its only child is a root too.
            let is_below_root = |parent: usize| {
                self.driven_parent(parent).is_none() && children[parent].len() == 1 && self.holds_body(node, parent)
            };
            let is_root = self.pinned_tops[node].is_none() && self.driven_parent(node).is_none_or(is_below_root);
            if let Some(driver) = &mut self.drivers[node] {
                driver.alignment = alignment;
                driver.is_root = is_root;
            }
        }
    }

    /// Whether `node` lies right below `root`, or has most of the root's joints below it.
    fn holds_body(&self, node: usize, root: usize) -> bool {
        let skeleton = &self.target.model.skeleton;
        let joints_within = |top: usize| skeleton.joints().filter(|&joint| skeleton.is_within(joint, top)).count();
        skeleton.parent_joint(node).is_none_or(|parent| parent == root) || joints_within(node) * 2 > joints_within(root)
    }

    fn pair_humanoids(&mut self, source: &Humanoid, target: &Humanoid, map: &[(usize, usize)]) {
        self.scale = target.leg_length(&self.target.positions) / source.leg_length(&self.source.positions);
        self.unpair_body(target);
        self.pair_trunks(source, target);
        for (source_limb, target_limb) in source.limbs().zip(target.limbs()) {
            self.pair_limbs(source_limb, target_limb);
        }
        let carrier = target.carrier(&self.target.model.skeleton, &self.target.positions);
        self.drivers[carrier] = Some(JointDriver::following(source.hips()));
        for &(target_node, source_node) in map {
            self.drivers[target_node] = Some(JointDriver::following(source_node));
        }
        if let Some(driver) = &mut self.drivers[carrier] {
            driver.is_root = true;
        }
        self.anchor_detached_limbs(target);
        self.align_humanoids(source, target);
    }

    /// Drops the matches by name on the body's own bones, because naming schemes use one name for different bones.
    /// Extra chains under the hips, such as a tail or a cape, keep their matches.
    fn unpair_body(&mut self, target: &Humanoid) {
        let skeleton = &self.target.model.skeleton;
        let ends: Vec<usize> = target.limbs().map(|limb| limb.chain[2]).chain(target.trunk.last().copied()).collect();
        for (node, driver) in self.drivers.iter_mut().enumerate() {
            let is_body = ends.iter().any(|&end| skeleton.is_within(end, node));
            if is_body || !skeleton.is_within(node, target.hips()) {
                *driver = None;
            }
        }
    }

    /// The hips follow the hips, and the head follows the head. Each bone between them follows the source's bones at
    /// the same level of the body.
    fn pair_trunks(&mut self, source: &Humanoid, target: &Humanoid) {
        let source_levels = trunk_bone_levels(source, &self.source.positions);
        let target_levels = trunk_bone_levels(target, &self.target.positions);
        let source_top = source.trunk.len() - 1;
        for (&joint, level) in target.trunk.iter().zip(target_levels) {
            let driver = if joint == target.hips() {
                JointDriver::following(source.hips())
            } else if Some(joint) == target.head() {
                JointDriver::following(source.trunk[source_top])
            } else {
                let above = source_levels.partition_point(|&other| other < level).min(source_top);
                let below = above.saturating_sub(1);
                let share = (level - source_levels[below]) / (source_levels[above] - source_levels[below]).max(1e-6);
                let sources = [source.trunk[below], source.trunk[above]];
                JointDriver { sources, share: share.clamp(0.0, 1.0), ..JointDriver::following(sources[0]) }
            };
            self.drivers[joint] = Some(driver);
        }
    }

    fn pair_limbs(&mut self, source: &Limb, target: &Limb) {
        let mut pairs: Vec<(usize, usize)> = target.chain.into_iter().zip(source.chain).collect();
        pairs.extend(target.clavicle.zip(source.clavicle));
        pairs.extend(target.toe.zip(source.toe));
        for (target_finger, source_finger) in target.fingers.iter().zip(&source.fingers) {
            // A source finger with a single joint is only a marker of the hand's direction, as in CMU's skeleton.
            if source_finger.len() > 1 {
                pairs.extend(target_finger.iter().copied().zip(source_finger.iter().copied()));
            }
        }
        for (target_node, source_node) in pairs {
            self.drivers[target_node] = Some(JointDriver::following(source_node));
        }
    }

    /// Some rigs, such as Rigify, do not parent their limbs under the hips. Such an arm moves with the chest, and such
    /// a leg moves with the hips.
    fn anchor_detached_limbs(&mut self, target: &Humanoid) {
        let levels = target.trunk_levels(&self.target.positions);
        let chest = target.trunk[levels.partition_point(|&level| level < CHEST_LEVEL).saturating_sub(1)];
        for (limb, anchor) in target.limbs().zip([chest, chest, target.hips(), target.hips()]) {
            let top = limb.clavicle.filter(|&clavicle| self.drivers[clavicle].is_some()).unwrap_or(limb.chain[0]);
            if !self.target.model.skeleton.is_within(top, target.hips())
                && let Some(driver) = &mut self.drivers[top]
            {
                driver.anchor = Some(anchor);
            }
        }
    }

    /// Lays each limb bone along the source's, which turns an A-pose into a T-pose. Other joints follow their parents.
    fn align_humanoids(&mut self, source: &Humanoid, target: &Humanoid) {
        let target_facing = target.facing(&self.target.positions);
        let body = source.facing(&self.source.positions) * target_facing.inverse();
        let mut limb_alignments = HashMap::new();
        for (limb, is_leg) in target.limbs().zip([false, false, true, true]) {
            let [upper, lower, end] = limb.chain;
            let upper_alignment = self.bone_alignment(upper, lower, body);
            let lower_alignment = self.bone_alignment(lower, end, upper_alignment);
            let end_alignment = if is_leg {
                foot_alignment(lower_alignment, body, target_facing)
            } else if let Some(&knuckle) = limb.fingers[MIDDLE_FINGER].first() {
                self.bone_alignment(end, knuckle, lower_alignment)
            } else {
                lower_alignment
            };
            limb_alignments.extend([(upper, upper_alignment), (lower, lower_alignment), (end, end_alignment)]);
        }
        for node in self.driven_nodes() {
            let alignment = limb_alignments.get(&node).copied().or(self.parent_alignment(node)).unwrap_or(body);
            if let Some(driver) = &mut self.drivers[node] {
                driver.alignment = alignment;
            }
        }
    }

    /// The names of the target's joints that nothing drives, and of the source's moving joints that drive nothing.
    pub fn unmatched(&self, clip: &Clip) -> [Vec<String>; 2] {
        [self.undriven_joints(), self.unused_joints(clip)]
    }

    /// An end joint has nothing to move, and a joint above a driven one is made up for by it. Neither is listed.
    fn undriven_joints(&self) -> Vec<String> {
        let skeleton = &self.target.model.skeleton;
        let parents: HashSet<usize> = skeleton.nodes().iter().filter_map(|node| node.parent).collect();
        let is_covered = skeleton.holds_any(self.driven_nodes());
        let undriven = skeleton.joints().filter(|joint| parents.contains(joint) && !is_covered[*joint]);
        undriven.map(|joint| skeleton.nodes()[joint].name.clone()).collect()
    }

    fn unused_joints(&self, clip: &Clip) -> Vec<String> {
        let skeleton = &self.source.model.skeleton;
        let is_covered = skeleton.holds_any(self.drivers.iter().flatten().flat_map(|driver| driver.sources));
        let rotates = |channel: &&Channel| match &channel.track {
            Track::Rotation(curve) => {
                curve.values().any(|key| key.angle_between(curve.sample(clip.start)) > MIN_REPORTED_ROTATION)
            }
            _ => false,
        };
        let rotating: HashSet<usize> = clip.channels.iter().filter(rotates).map(|channel| channel.target).collect();
        let unused = skeleton.joints().filter(|joint| rotating.contains(joint) && !is_covered[*joint]);
        unused.map(|joint| skeleton.nodes()[joint].name.clone()).collect()
    }
}

/// Recognises a humanoid by its own names, or else by the names of the joints in `other` that `map` pairs it with.
/// So it is enough if one of the two skeletons uses a known naming scheme.
fn recognise_mapped(skeleton: &Skeleton, other: &Skeleton, map: &[(usize, usize)]) -> Option<Humanoid> {
    let mapped_name = |node: usize| match map.iter().find(|(own, _)| *own == node) {
        Some(&(_, other_node)) => other.nodes()[other_node].name.as_str(),
        None => skeleton.nodes()[node].name.as_str(),
    };
    Humanoid::recognise(skeleton).or_else(|| Humanoid::recognise_named(skeleton, mapped_name))
}

/// Gives the source's matched joints the target's rest rotations. The topmost ones keep theirs, which hold the up axis.
fn copy_rest_rotations(target: &Skeleton, matches: &[Option<usize>], source_pose: &mut Pose) {
    for (node, &source_node) in matches.iter().enumerate() {
        if let Some(source_node) = source_node
            && target.ancestors(node).any(|above| matches[above].is_some())
        {
            source_pose.locals[source_node].rotation = target.nodes()[node].rest.rotation;
        }
    }
}

/// The level of the middle of each trunk bone. The spine runs from 0 to 1 and the neck from 1 to 2, whatever their
/// lengths.
fn trunk_bone_levels(human: &Humanoid, positions: &[Vec3]) -> Vec<f32> {
    let levels = human.trunk_levels(positions);
    // The lower bound avoids a division by zero on a trunk that has no neck.
    let neck_length = levels[levels.len() - 1].max(1.001) - 1.0;
    let levels: Vec<f32> = levels.iter().map(|&level| level.min(1.0) + (level - 1.0).max(0.0) / neck_length).collect();
    let mut middles: Vec<f32> = levels.windows(2).map(|bone| f32::midpoint(bone[0], bone[1])).collect();
    middles.push(levels[levels.len() - 1] + LAST_BONE_HALF_LENGTH);
    middles
}
