//! The skin graph in one pose, with how far each joint has turned.

use super::finding::{Finding, ProblemKind};
use crate::base::math::{Aabb, inverse_or_identity, rotation_of};
use crate::character::anim::Pose;
use crate::character::deform::DeformedPart;
use crate::character::rigging::prepared::Rigging;
use crate::character::rigging::skin_graph::SkinGraph;
use crate::model::Skeleton;
use glam::{Affine3A, Quat, Vec3};

/// A pose of an actor's own model, in which its rig is judged.
#[derive(Clone, Debug)]
pub struct TestPose {
    pub pose: Pose,
    pub model_from_nodes: Vec<Affine3A>,
    /// Whether a limb that passes through the body is a fault. It is none in a built-in move, which fits no body exactly.
    pub checks_collisions: bool,
}

impl TestPose {
    /// Every part in this pose, before any subdivision.
    pub fn parts(&self, rigging: &Rigging) -> Vec<DeformedPart> {
        rigging.deform_cage(&self.pose, &self.model_from_nodes)
    }
}

pub struct PosedSkin<'a> {
    pub graph: &'a SkinGraph,
    /// The pose's index among those that are tested.
    index: usize,
    /// Each point in the pose, in model space.
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    areas: Vec<f32>,
    /// Each point with the pose's morphs, but with the joints at rest.
    pub unposed: Vec<Vec3>,
    /// For each node, the transform from its rest pose to this pose, in model space.
    pub changes: Vec<Affine3A>,
    /// For each node, how far it has turned against its parent, in radians. It is 0 for an inserted twist joint.
    angles: Vec<f32>,
}

impl<'a> PosedSkin<'a> {
    pub fn new(graph: &'a SkinGraph, rigging: &Rigging, test: &TestPose, index: usize) -> Self {
        let gather = |parts: Vec<DeformedPart>| -> Vec<Vec3> {
            graph.points.iter().map(|point| parts[point.part].vertices.positions[point.vertex]).collect()
        };
        let positions = gather(test.parts(rigging));
        let (normals, areas) = graph.normals_and_areas(&positions);
        let rest_morphs = rigging.cage().morphs.iter().map(|morph| &morph.rest);
        let unposed = if test.pose.morphs.iter().eq(rest_morphs) && test.pose.cache_seconds.is_none() {
            graph.positions()
        } else {
            gather(rigging.deform_cage(&test.pose, &graph.model_from_nodes))
        };

        let (_, model_from_nodes) = rigging.extended(&test.pose, &test.model_from_nodes);
        let change = |&node: &usize| model_from_nodes[node] * inverse_or_identity(&graph.model_from_nodes[node]);
        let changes: Vec<Affine3A> = graph.skeleton.scaled_nodes().iter().map(change).collect();
        let angle = |node: usize| match graph.skeleton.parent_joint(node) {
            Some(parent) if graph.skeleton.nodes()[node].is_joint && node < rigging.own_node_count() => {
                let turn = inverse_or_identity(&changes[parent]).matrix3 * changes[node].matrix3;
                rotation_of(&turn).angle_between(Quat::IDENTITY)
            }
            _ => 0.0,
        };
        let angles = (0..changes.len()).map(angle).collect();
        Self { graph, index, positions, normals, areas, unposed, changes, angles }
    }

    /// A finding from each point's error in metres. It is named after the joint that moves those points.
    pub fn finding(&self, kind: ProblemKind, errors: Vec<(usize, f32)>) -> Finding {
        let points: Vec<usize> = errors.iter().map(|&(point, _)| point).collect();
        let mut finding = Finding {
            kind,
            joint: 0,
            pose: self.index,
            mover: 0,
            degrees: 0.0,
            bounds: Aabb::of(points.iter().map(|&point| self.graph.points[point].position)),
            points,
            size: 0.0,
            area: 0.0,
            severity: 0.0,
            errors,
            effects: Vec::new(),
            is_reported: false,
        };
        let mut weights = vec![0.0; self.changes.len()];
        for &(point, error) in &finding.errors {
            // A spike is small at rest, but covers much of the picture once it is pulled out.
            let area = self.areas[point].max(self.graph.points[point].area);
            finding.size = finding.size.max(error);
            finding.area += area;
            finding.severity += error * area;
            for (joint, weight) in self.graph.around(point).flat_map(|near| self.graph.points[near].weights.iter()) {
                weights[joint] += weight * (error + f32::EPSILON);
            }
        }
        finding.joint = moving_joint(&self.graph.skeleton, weights, |joint| self.angles[joint]);
        finding.mover = finding.joint;
        finding.degrees = self.angles[finding.joint].to_degrees();
        finding
    }

    /// A finding for each connected patch of points whose error is above `floor`. `errors` has one for each point.
    pub fn patches(&self, kind: ProblemKind, errors: &[f32], floor: f32) -> Vec<Finding> {
        let patches = self.graph.clusters((0..errors.len()).filter(|&point| errors[point] > floor));
        let with_errors = |patch: Vec<usize>| patch.into_iter().map(|point| (point, errors[point])).collect();
        patches.into_iter().map(|patch| self.finding(kind, with_errors(patch))).collect()
    }
}

/// The joint that bends a piece of skin: it has turned far, and carries some of that skin but not all.
///
/// `weights` has the skin's weight for each node. If no joint bends it, this gives the one with the most weight.
fn moving_joint(skeleton: &Skeleton, weights: Vec<f32>, angle: impl Fn(usize) -> f32) -> usize {
    /// A smaller product of angle and shares is only rounding.
    const MIN_BEND: f32 = 1e-4;
    let nodes = 0..weights.len();
    let heaviest = nodes.clone().max_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap_or(0);
    let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    let mut carried = weights;
    for node in nodes.clone().rev() {
        if let Some(parent) = skeleton.nodes()[node].parent {
            carried[parent] += carried[node];
        }
    }
    let shares = nodes.map(|node| (node, carried[node] / total)).filter(|&(_, share)| share > 0.0);
    let bends = shares.map(|(node, share)| (node, angle(node) * share * (1.0 - share)));
    bends.filter(|&(_, bend)| bend > MIN_BEND).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(heaviest, |(node, _)| node)
}
