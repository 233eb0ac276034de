//! The rest skeleton as line segments. The skin's thickness and its weights are measured against them.

use crate::base::math::Aabb;
use crate::character::anim::Pose;
use crate::character::deform::{DeformedPart, Deformer};
use crate::model::{Influences, Model, Skeleton, Skin};
use glam::{Affine3A, Vec3};
use std::collections::BTreeMap;

/// A root within this share of the model's size from its lowest point stands on the floor.
const FLOOR_MARGIN: f32 = 0.02;
/// If a root on the floor has less than this share of the vertices, they are a weighting mistake and not its own skin.
const MAX_ROOT_VERTICES: f32 = 0.02;
/// A bone without a child ends this many times as far out as the centre of its skin, which is near the skin's far side.
const TIP_LENGTH: f32 = 1.5;
/// A child that is nearer to its parent than this, in metres, gives the bone no direction.
const MIN_BONE_LENGTH: f32 = 1e-6;
/// How much a child's length counts beside its direction. A rig's own twist joints lie in the right direction but only
/// part of the way along the bone.
const LENGTH_PREFERENCE: f32 = 0.5;
/// A lighter influence moves a vertex too little to be seen.
const MIN_STRAY_WEIGHT: f32 = 0.005;
/// An influence is stray if its bone is this many times as far away as the vertex's nearest bone, plus a margin in
/// model sizes. The margin spares skin that lies very close to its own bone.
const STRAY_DISTANCE_RATIO: f32 = 2.5;
const STRAY_MARGIN: f32 = 0.06;

#[derive(Debug)]
pub struct Bones {
    /// Each node's matrix in the rest pose.
    pub model_from_nodes: Vec<Affine3A>,
    /// For each node, the start and the end of its bone in model space. They are equal if the node has no bone.
    segments: Vec<[Vec3; 2]>,
    /// Every part in the rest pose, including hidden ones.
    pub parts: Vec<DeformedPart>,
    /// The longest side of the skinned parts' bounding box, in metres.
    pub size: f32,
}

/// A joint that has weight on vertices far away from its bone.
#[derive(Debug)]
pub struct StrayInfluence {
    pub joint: usize,
    /// How many such vertices there are.
    pub vertices: usize,
    /// The largest of those weights.
    pub heaviest: f32,
    /// The largest distance from one of those vertices to the bone, in metres.
    pub farthest: f32,
}

/// The vertices on which one joint has the heaviest weight.
#[derive(Clone, Copy, Default)]
struct OwnedVertices {
    position_sum: Vec3,
    count: f32,
}

/// One influence on a vertex, with the distance from the vertex to the joint's bone.
struct MeasuredInfluence {
    joint: usize,
    weight: f32,
    distance: f32,
}

/// The skinned ones among `parts`, each with its skin and its weights.
pub fn skinned_parts<'a>(
    model: &'a Model,
    parts: &'a [DeformedPart],
) -> impl Iterator<Item = (&'a DeformedPart, &'a Skin, &'a Influences)> {
    parts.iter().filter_map(|part| {
        let (skin, influences) = model.parts[part.part].skinned()?;
        Some((part, skin, influences))
    })
}

impl Bones {
    pub fn new(model: &Model) -> Self {
        let skeleton = &model.skeleton;
        let rest = Pose::rest(model);
        let model_from_nodes = rest.model_from_nodes(model);
        let all_shown = vec![true; model_from_nodes.len()];
        let parts = Deformer::default().deform(model, &model_from_nodes, &rest, &all_shown);

        let mut bounds = Aabb::EMPTY;
        let mut owned = vec![OwnedVertices::default(); model_from_nodes.len()];
        for (part, skin, influences) in skinned_parts(model, &parts) {
            bounds = bounds.union(part.vertices.bounds);
            for (vertex, &position) in part.vertices.positions.iter().enumerate() {
                let owner = &mut owned[skeleton.principal(skin.joints[influences.of(vertex)[0].joint as usize])];
                owner.position_sum += position;
                owner.count += 1.0;
            }
        }
        let size = bounds.size().max_element();
        let max_root_vertices = MAX_ROOT_VERTICES * owned.iter().map(|owner| owner.count).sum::<f32>();

        let position_of = |node: usize| Vec3::from(model_from_nodes[node].translation);
        let end_of = |node: usize| {
            let start = position_of(node);
            let OwnedVertices { position_sum, count } = owned[node];
            let is_root = skeleton.parent_joint(node).is_none();
            let is_on_floor = start.y < bounds.min.y + FLOOR_MARGIN * size;
            // A root without skin of its own only places the body. The line from it to the hips is not a bone.
            if is_root && (count == 0.0 || is_on_floor && count < max_root_vertices) {
                return start;
            }
            if skeleton.nodes()[node].is_joint
                && let Some(child) = Self::far_end(skeleton, &model_from_nodes, node)
            {
                return position_of(child);
            }
            // A hand or a head without an end joint points through the centre of its skin.
            if count > 0.0 { start + (position_sum / count - start) * TIP_LENGTH } else { start }
        };
        let principals = (0..model_from_nodes.len()).map(|node| skeleton.principal(node));
        let segments = principals.map(|node| [position_of(node), end_of(node)]).collect();
        Self { segments, model_from_nodes, parts, size: size.max(1e-9) }
    }

    /// The child joint at which a joint's bone ends. Among several children, it is the one that continues most nearly
    /// in the direction of the parent's bone.
    pub fn far_end(skeleton: &Skeleton, model_from_nodes: &[Affine3A], joint: usize) -> Option<usize> {
        let between =
            |from: usize, to: usize| Vec3::from(model_from_nodes[to].translation - model_from_nodes[from].translation);
        let onward =
            skeleton.parent_joint(joint).map_or(Vec3::Y, |parent| between(parent, joint).normalize_or(Vec3::Y));
        let children: Vec<usize> = skeleton
            .joints()
            .skip_while(|&other| other <= joint)
            .filter(|&child| skeleton.parent_joint(child) == Some(joint))
            .filter(|&child| between(joint, child).length() > MIN_BONE_LENGTH)
            .collect();
        let longest = children.iter().map(|&child| between(joint, child).length()).fold(0.0, f32::max);
        let score = |child: usize| {
            let bone = between(joint, child);
            bone.normalize().dot(onward) + LENGTH_PREFERENCE * bone.length() / longest
        };
        children.iter().copied().max_by(|&a, &b| score(a).total_cmp(&score(b)))
    }

    /// Each node's position at rest, in model space.
    pub fn places(&self) -> Vec<Vec3> {
        self.model_from_nodes.iter().map(|matrix| matrix.translation.into()).collect()
    }

    /// The vector from a joint to the end of its bone. It is zero if the joint has no bone.
    pub fn bone(&self, joint: usize) -> Vec3 {
        self.segments[joint][1] - self.segments[joint][0]
    }

    /// The point on a joint's bone that is nearest to `point`.
    pub fn nearest_on(&self, joint: usize, point: Vec3) -> Vec3 {
        let start = self.segments[joint][0];
        let bone = self.bone(joint);
        start + bone * ((point - start).dot(bone) / bone.length_squared().max(1e-20)).clamp(0.0, 1.0)
    }

    /// The joints that have stray weights, with the worst first.
    pub fn stray_influences(&self, model: &Model) -> Vec<StrayInfluence> {
        let mut strays: BTreeMap<usize, StrayInfluence> = BTreeMap::new();
        let mut measured = Vec::new();
        for (part, skin, influences) in skinned_parts(model, &self.parts) {
            for (vertex, &position) in part.vertices.positions.iter().enumerate() {
                measured.clear();
                for influence in influences.of(vertex).iter().filter(|influence| influence.weight > MIN_STRAY_WEIGHT) {
                    let joint = model.skeleton.principal(skin.joints[influence.joint as usize]);
                    let distance = position.distance(self.nearest_on(joint, position));
                    measured.push(MeasuredInfluence { joint, weight: influence.weight, distance });
                }
                self.retain_strays(&model.skeleton, &mut measured);
                for &MeasuredInfluence { joint, weight, distance } in &measured {
                    let unseen = StrayInfluence { joint, vertices: 0, heaviest: 0.0, farthest: 0.0 };
                    let stray = strays.entry(joint).or_insert(unseen);
                    stray.vertices += 1;
                    stray.heaviest = stray.heaviest.max(weight);
                    stray.farthest = stray.farthest.max(distance);
                }
            }
        }
        let mut strays: Vec<StrayInfluence> = strays.into_values().collect();
        strays.sort_by(|a, b| (b.heaviest * b.farthest).total_cmp(&(a.heaviest * a.farthest)));
        strays
    }

    /// Keeps only the stray ones among the influences of one vertex.
    fn retain_strays(&self, skeleton: &Skeleton, influences: &mut Vec<MeasuredInfluence>) {
        // The feet are close to a root on the floor, but should have no weight on it. So distance does not excuse it.
        let is_boneless_root = |joint: usize| skeleton.parent_joint(joint).is_none() && self.bone(joint) == Vec3::ZERO;
        let with_bones = influences.iter().filter(|influence| !is_boneless_root(influence.joint));
        let Some(nearest) = with_bones.min_by(|a, b| a.distance.total_cmp(&b.distance)) else {
            influences.clear();
            return;
        };
        let nearest_joint = nearest.joint;
        let max_distance = STRAY_DISTANCE_RATIO * nearest.distance + STRAY_MARGIN * self.size;
        let is_neighbour = |joint: usize| {
            skeleton.parent_joint(joint) == Some(nearest_joint) || skeleton.parent_joint(nearest_joint) == Some(joint)
        };
        influences.retain(|influence| {
            (influence.distance > max_distance || is_boneless_root(influence.joint)) && !is_neighbour(influence.joint)
        });
    }
}
