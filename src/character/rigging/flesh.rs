//! How the skin lies round the skeleton: which bone each point belongs to, and how thick each limb is.
//!
//! Unlike `Bones`, this takes a bone's shape from the joints alone, so that wrong weights cannot bend the yardstick.

use super::skin_graph::{Point, SkinGraph};
use crate::base::math::median;
use glam::Vec3;
use rayon::prelude::*;

/// A joint within this share of the model's size from its lowest point stands on the floor.
pub const FLOOR_MARGIN: f32 = 0.02;
/// A root on the floor that holds more than this share of the skin is part of the body, as the base of a tail is.
const MAX_FLOOR_ROOT_SHARE: f32 = 0.1;
/// A bone lies in front of the skin, and so in another limb, if the cosine to it from the normal is above this.
const MAX_COSINE_TO_BONE: f32 = 0.2;
/// No limb counts as thinner than this share of the model's size.
const MIN_RADIUS: f32 = 0.004;

#[derive(Debug)]
pub struct Flesh {
    /// For each node, a line from it to each of its child joints. A node without any has one line without length.
    bones: Vec<Vec<[Vec3; 2]>>,
    /// For each node, whether it is a root on the floor, which places the body and should move no skin.
    pub is_floor_root: Vec<bool>,
    /// For each node, the median distance from its bone to the skin that it moves most, in metres.
    pub radii: Vec<f32>,
    /// For each point, the bone that it lies on.
    pub homes: Vec<Home>,
}

#[derive(Clone, Copy, Debug)]
pub struct Home {
    /// The nearest joint whose bone lies under the skin. If none does, it is the nearest of all.
    pub joint: usize,
    /// The distance to that bone, in metres.
    pub distance: f32,
}

impl Flesh {
    pub fn new(graph: &SkinGraph) -> Self {
        let skeleton = &graph.skeleton;
        let node_count = skeleton.nodes().len();
        let mut bones = vec![Vec::new(); node_count];
        for child in skeleton.joints() {
            if let Some(joint) = skeleton.parent_joint(child) {
                bones[joint].push([graph.pivot(joint), graph.pivot(child)]);
            }
        }
        for (node, lines) in bones.iter_mut().enumerate().filter(|(_, lines)| lines.is_empty()) {
            lines.push([graph.pivot(node); 2]);
        }
        let mut flesh = Self { bones, is_floor_root: floor_roots(graph), radii: Vec::new(), homes: Vec::new() };

        let mut distances = vec![Vec::new(); node_count];
        let mut has_skin = vec![false; node_count];
        for point in graph.points.iter().filter(|point| !point.is_unweighted) {
            let joint = point.weights.heaviest();
            distances[joint].push(flesh.offset(joint, point.position).length());
            for (joint, _) in point.weights.iter() {
                has_skin[joint] = true;
                has_skin[skeleton.parent_joint(joint).unwrap_or(joint)] = true;
            }
        }
        let radius = |distances: Vec<f32>| median(distances).unwrap_or(0.0).max(MIN_RADIUS * graph.size);
        flesh.radii = distances.into_iter().map(radius).collect();

        let joints: Vec<usize> = (0..node_count).filter(|&node| has_skin[node] && !flesh.is_floor_root[node]).collect();
        flesh.homes = graph.points.par_iter().map(|point| flesh.home(point, &joints)).collect();
        flesh
    }

    fn home(&self, point: &Point, joints: &[usize]) -> Home {
        let candidates = joints.iter().map(|&joint| {
            let offset = self.offset(joint, point.position);
            (!is_under_skin(point, offset), Home { joint, distance: offset.length() })
        });
        let best = candidates.min_by(|a, b| a.0.cmp(&b.0).then(a.1.distance.total_cmp(&b.1.distance)));
        best.map_or(Home { joint: point.weights.heaviest(), distance: 0.0 }, |(_, home)| home)
    }

    /// The vector from a position to the nearest place on a joint's bone.
    pub fn offset(&self, joint: usize, position: Vec3) -> Vec3 {
        let to_line = |&[start, end]: &[Vec3; 2]| {
            let along = (position - start).dot(end - start) / start.distance_squared(end).max(f32::MIN_POSITIVE);
            start.lerp(end, along.clamp(0.0, 1.0)) - position
        };
        let offsets = self.bones[joint].iter().map(to_line);
        offsets.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    }
}

/// Whether a bone that is at `offset` from a point lies under the skin there.
pub fn is_under_skin(point: &Point, offset: Vec3) -> bool {
    point.normal.dot(offset) <= MAX_COSINE_TO_BONE * offset.length()
}

fn floor_roots(graph: &SkinGraph) -> Vec<bool> {
    let skeleton = &graph.skeleton;
    let mut areas = vec![0.0; skeleton.nodes().len()];
    for point in graph.points.iter().filter(|point| !point.is_unweighted) {
        areas[point.weights.heaviest()] += point.area;
    }
    let max_area = MAX_FLOOR_ROOT_SHARE * areas.iter().sum::<f32>();
    let mut is_floor_root = vec![false; areas.len()];
    for joint in skeleton.joints() {
        is_floor_root[joint] = skeleton.parent_joint(joint).is_none_or(|parent| is_floor_root[parent])
            && graph.pivot(joint).y < graph.bounds.min.y + FLOOR_MARGIN * graph.size
            && areas[joint] < max_area;
    }
    is_floor_root
}
