//! The skeleton at rest as line segments, against which the skin's thickness and weights are judged.

use crate::base::math::Aabb;
use crate::character::anim::Pose;
use crate::character::deform::{DeformedPart, Deformer};
use crate::model::{Model, Skeleton};
use glam::{Affine3A, Vec3};
use std::collections::BTreeMap;

#[derive(Debug)]
pub struct Bones {
    pub model_from_nodes: Vec<Affine3A>,
    /// For each node, where its bone starts and ends; both the same for a tip or a root.
    segments: Vec<[Vec3; 2]>,
    /// Every part at rest, hidden or not.
    pub parts: Vec<DeformedPart>,
    /// The longest side of the skinned parts, in metres.
    pub size: f32,
}

/// Vertices that a joint moves from far away.
#[derive(Debug)]
pub struct StrayInfluence {
    pub joint: usize,
    pub vertices: usize,
    pub heaviest: f32,
    /// Metres from the joint's bone.
    pub farthest: f32,
}

impl Bones {
    pub fn new(model: &Model) -> Self {
        let rest = Pose::rest(model);
        let (skeleton, model_from_nodes) = (&model.skeleton, rest.model_from_nodes(model));
        let parts =
            Deformer::default().deform(model, &model_from_nodes, &rest.morphs, &vec![true; model_from_nodes.len()]);
        let bounds = parts
            .iter()
            .filter(|part| model.parts[part.part].skinned().is_some())
            .map(|part| part.vertices.bounds)
            .fold(Aabb::EMPTY, Aabb::union);
        let size = bounds.size().max_element();
        let mut flesh = vec![(Vec3::ZERO, 0.0); model_from_nodes.len()];
        for (part, (skin, influences)) in
            parts.iter().filter_map(|part| Some((part, model.parts[part.part].skinned()?)))
        {
            for (vertex, &position) in part.vertices.positions.iter().enumerate() {
                let (sum, count) = &mut flesh[skin.joints[influences.of(vertex)[0].joint as usize]];
                (*sum, *count) = (*sum + position, *count + 1.0);
            }
        }
        let place = |node: usize| Vec3::from(model_from_nodes[node].translation);
        let few_vertices = 0.02 * flesh.iter().map(|(_, count)| count).sum::<f32>();
        let segment = |node: usize| {
            let (start, (sum, count)) = (place(node), flesh[node]);
            // A few vertices on a root at the soles are a slip of the weighting, not its flesh.
            if skeleton.parent_joint(node).is_none() && start.y < bounds.min.y + 0.02 * size && count < few_vertices {
                return [start; 2];
            }
            match Self::far_end(skeleton, &model_from_nodes, node).filter(|_| skeleton.nodes()[node].is_joint) {
                // A root on the floor, with no flesh of its own, is not a bone up to the hips.
                Some(child) if count > 0.0 || skeleton.parent_joint(node).is_some() => [start, place(child)],
                // A hand or a head without a joint at its tip points through the middle of its flesh.
                _ if count > 0.0 => [start, start + (sum / count - start) * 1.5],
                _ => [start; 2],
            }
        };
        Self {
            segments: (0..model_from_nodes.len()).map(segment).collect(),
            model_from_nodes,
            parts,
            size: size.max(1e-9),
        }
    }

    /// The joint at the end of a joint's bone. Of several, the one that goes most nearly straight on.
    pub fn far_end(skeleton: &Skeleton, model_from_nodes: &[Affine3A], joint: usize) -> Option<usize> {
        let from =
            |node: usize, to: usize| Vec3::from(model_from_nodes[to].translation - model_from_nodes[node].translation);
        let onward = skeleton.parent_joint(joint).map_or(Vec3::Y, |parent| from(parent, joint).normalize_or(Vec3::Y));
        let children = skeleton
            .joints()
            .skip_while(|&other| other <= joint)
            .filter(|&child| skeleton.parent_joint(child) == Some(joint) && from(joint, child).length() > 1e-6);
        let children: Vec<usize> = children.collect();
        // A rig's own twist joints lie part of the way along, so length breaks a tie.
        let longest = children.iter().map(|&child| from(joint, child).length()).fold(0.0, f32::max);
        let score =
            |child: usize| from(joint, child).normalize().dot(onward) + 0.5 * from(joint, child).length() / longest;
        children.iter().copied().max_by(|&a, &b| score(a).total_cmp(&score(b)))
    }

    pub fn places(&self) -> Vec<Vec3> {
        self.model_from_nodes.iter().map(|matrix| matrix.translation.into()).collect()
    }

    /// From the joint to its bone's end.
    pub fn bone(&self, joint: usize) -> Vec3 {
        self.segments[joint][1] - self.segments[joint][0]
    }

    pub fn nearest_on(&self, joint: usize, point: Vec3) -> Vec3 {
        let (start, bone) = (self.segments[joint][0], self.bone(joint));
        start + bone * ((point - start).dot(bone) / bone.length_squared().max(1e-20)).clamp(0.0, 1.0)
    }

    /// How much is worth seeing round a joint, in metres: most of the bones that meet there.
    pub fn surroundings(&self, skeleton: &Skeleton, joint: usize) -> f32 {
        let above = skeleton.parent_joint(joint).map_or(0.0, |parent| self.bone(parent).length());
        (0.8 * self.bone(joint).length().max(above)).clamp(0.13 * self.size, 0.6 * self.size)
    }

    /// Worst first. An influence is stray if its bone is several times farther off than the vertex's nearest one.
    pub fn stray_influences(&self, model: &Model) -> Vec<StrayInfluence> {
        const FAINTEST: f32 = 0.005;
        let mut strays: BTreeMap<usize, StrayInfluence> = BTreeMap::new();
        for (part, (skin, influences)) in
            self.parts.iter().filter_map(|part| Some((part, model.parts[part.part].skinned()?)))
        {
            for (vertex, &position) in part.vertices.positions.iter().enumerate() {
                let reaches =
                    influences.of(vertex).iter().filter(|influence| influence.weight > FAINTEST).map(|influence| {
                        let joint = skin.joints[influence.joint as usize];
                        (joint, influence.weight, position.distance(self.nearest_on(joint, position)))
                    });
                // The boots pass close to a root on the floor, and are as far from it in the skeleton as anything.
                let is_bare_root =
                    |joint: usize| model.skeleton.parent_joint(joint).is_none() && self.bone(joint) == Vec3::ZERO;
                let Some((nearest, _, least)) =
                    reaches.clone().filter(|reach| !is_bare_root(reach.0)).min_by(|a, b| a.2.total_cmp(&b.2))
                else {
                    continue;
                };
                let is_neighbour = |joint: usize| {
                    model.skeleton.parent_joint(joint) == Some(nearest)
                        || model.skeleton.parent_joint(nearest) == Some(joint)
                };
                for (joint, weight, distance) in reaches.filter(|&(joint, _, distance)| {
                    (distance > 2.5 * least + 0.06 * self.size || is_bare_root(joint)) && !is_neighbour(joint)
                }) {
                    let stray = strays.entry(joint).or_insert(StrayInfluence {
                        joint,
                        vertices: 0,
                        heaviest: 0.0,
                        farthest: 0.0,
                    });
                    (stray.vertices, stray.heaviest, stray.farthest) =
                        (stray.vertices + 1, stray.heaviest.max(weight), stray.farthest.max(distance));
                }
            }
        }
        let mut strays: Vec<StrayInfluence> = strays.into_values().collect();
        strays.sort_by(|a, b| (b.heaviest * b.farthest).total_cmp(&(a.heaviest * a.farthest)));
        strays
    }
}
