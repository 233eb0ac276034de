//! Each joint's share of a model's volume: the inside of the rest pose, dealt out by the skin weights of
//! the nearest surface. Under linear-blend skinning the centre of mass then follows exactly.

use super::solid;
use super::triangle_tree::{Triangle, TriangleTree};
use crate::base::math::inverse_or_identity;
use crate::character::anim::Pose;
use crate::character::deform::{DeformedPart, Deformer};
use crate::model::Model;
use glam::{Affine3A, DMat3, DVec3, Mat3A, Vec3, Vec3A};
use rayon::prelude::*;

/// What moves with one node.
#[derive(Clone, Debug)]
pub struct Segment {
    pub node: usize,
    /// m³ and kg. Until the body is `weighed`, its density is 1.
    pub volume: f32,
    pub mass: f32,
    /// In the node's space.
    pub center: Vec3,
    /// The mean of r rᵀ about the centre, in the node's space. The inertia is mass × (trace − spread).
    pub spread: Mat3A,
}

/// Never empty, and every mass is above zero.
#[derive(Clone, Debug)]
pub struct Masses {
    pub segments: Vec<Segment>,
}

/// ∫1, ∫r and ∫r rᵀ over a volume.
#[derive(Clone, Copy)]
struct Moments(f64, DVec3, DMat3);

impl Masses {
    /// Measures the parts that `counts` accepts by index. `None` if they enclose no volume.
    pub fn measure(model: &Model, counts: impl Fn(usize) -> bool) -> Option<Self> {
        let rest = Pose::rest(model);
        let model_from_nodes = rest.model_from_nodes(model);
        let mut parts = Deformer::default().deform(model, &model_from_nodes, &rest.morphs, &rest.shown(model));
        parts.retain(|part| counts(part.part));
        let (triangles, sources) = gather(&parts);
        if triangles.is_empty() {
            return None;
        }
        let tree = TriangleTree::new(triangles);
        let rods = solid::rods(&tree);
        let first = &model.parts[parts[0].part];
        let is_one_body = parts
            .iter()
            .map(|part| &model.parts[part.part])
            .all(|part| part.skinned().is_none() && part.node == first.node);
        let nearest: Vec<(u32, Vec3)> = rods
            .par_iter()
            .map(|rod| if is_one_body { (0, Vec3::X) } else { tree.nearest(rod.center.into()) })
            .collect();

        let mut moments = vec![Moments(0.0, DVec3::ZERO, DMat3::ZERO); model_from_nodes.len()];
        for (rod, (triangle, shares)) in rods.iter().zip(nearest) {
            let (center, span) = (rod.center.as_dvec3(), rod.span.as_dvec3());
            let second = outer(center) + outer(span) / 12.0;
            let mut add = |node: usize, share: f32| {
                let (sum, volume) = (&mut moments[node], f64::from(rod.volume * share));
                *sum = Moments(sum.0 + volume, sum.1 + center * volume, sum.2 + second * volume);
            };
            let (part, corners) = sources[triangle as usize];
            let part = &model.parts[part];
            let Some((skin, influences)) = part.skinned() else {
                add(part.node, 1.0);
                continue;
            };
            for (vertex, share) in corners.into_iter().zip(shares.to_array()) {
                influences
                    .of(vertex as usize)
                    .iter()
                    .for_each(|influence| add(skin.joints[influence.joint as usize], influence.weight * share));
            }
        }

        let total: f64 = moments.iter().map(|moments| moments.0).sum();
        // A sheet that is not quite flat encloses a sliver, which is no body.
        if total <= 1e-6 * f64::from(tree.bounds().size().length()).powi(3).min(1e3) || !(total as f32).is_normal() {
            return None;
        }
        let filled = moments.into_iter().enumerate().filter(|(_, moments)| moments.0 > 1e-9 * total);
        Some(Self { segments: filled.map(|(node, moments)| segment(node, moments, &model_from_nodes[node])).collect() })
    }

    pub fn volume(&self) -> f32 {
        self.segments.iter().map(|segment| segment.volume).sum()
    }

    pub fn mass(&self) -> f32 {
        self.segments.iter().map(|segment| segment.mass).sum()
    }

    /// The inertia tensor about the centre of mass, in the space that `from_nodes` leads to.
    pub fn inertia(&self, from_nodes: &[Affine3A]) -> Mat3A {
        let center = self.center(from_nodes);
        let spread = self.correlation([from_nodes; 2], [center; 2]);
        Mat3A::IDENTITY * spread.diagonal().element_sum() - spread
    }

    /// Σ m r' rᵀ over the body, with r and r' taken from the centre of mass in two poses.
    pub fn correlation(&self, poses: [&[Affine3A]; 2], centers: [Vec3; 2]) -> Mat3A {
        let terms = self.segments.iter().map(|segment| {
            let [from, to] = poses.map(|pose| pose[segment.node]);
            let arms = crate::base::math::outer(
                to.transform_point3(segment.center) - centers[1],
                from.transform_point3(segment.center) - centers[0],
            );
            (arms + to.matrix3 * segment.spread * from.matrix3.transpose()) * segment.mass
        });
        terms.sum()
    }

    /// The masses of each joint, with whatever hangs on it, by rising node.
    pub fn by_joint(&self, skeleton: &crate::model::Skeleton) -> Vec<(usize, Self)> {
        let mut joints = std::collections::BTreeMap::<usize, Vec<Segment>>::new();
        self.segments
            .iter()
            .for_each(|segment| joints.entry(skeleton.owner(segment.node)).or_default().push(segment.clone()));
        joints.into_iter().map(|(joint, segments)| (joint, Self { segments })).collect()
    }

    /// In the space that `from_nodes` leads to.
    pub fn center(&self, from_nodes: &[Affine3A]) -> Vec3 {
        let weighted = self.segments.iter().map(|segment| {
            from_nodes[segment.node].transform_point3(segment.center).as_dvec3() * f64::from(segment.mass)
        });
        (weighted.sum::<DVec3>() / self.segments.iter().map(|segment| f64::from(segment.mass)).sum::<f64>()).as_vec3()
    }
}

fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// A part's index, and a triangle's vertices in it.
type Source = (usize, [u32; 3]);

/// All triangles in model space, facing outwards, with where each came from.
fn gather(parts: &[DeformedPart]) -> (Vec<Triangle>, Vec<Source>) {
    let (mut triangles, mut sources) = (Vec::new(), Vec::new());
    for part in parts {
        let is_mirrored = part.is_clockwise(&part.model_from_vertices);
        let points: Vec<Vec3A> = part
            .vertices
            .positions
            .iter()
            .map(|&position| part.model_from_vertices.transform_point3a(position.into()))
            .collect();
        for &[a, b, c] in part.mesh.triangles() {
            let vertices = if is_mirrored { [a, c, b] } else { [a, b, c] };
            triangles
                .push(Triangle { corners: vertices.map(|vertex| points[vertex as usize]), id: sources.len() as u32 });
            sources.push((part.part, vertices));
        }
    }
    (triangles, sources)
}

fn segment(node: usize, Moments(volume, first, second): Moments, model_from_node: &Affine3A) -> Segment {
    let center = first / volume;
    let spread = Mat3A::from((second / volume - outer(center)).as_mat3());
    let node_from_model = inverse_or_identity(model_from_node);
    Segment {
        node,
        volume: volume as f32,
        mass: volume as f32,
        center: node_from_model.transform_point3(center.as_vec3()),
        spread: node_from_model.matrix3 * spread * node_from_model.matrix3.transpose(),
    }
}
