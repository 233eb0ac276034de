//! Each joint's share of a model's volume.
//!
//! Each piece of the inside of the rest pose is divided among the joints by the skin weights of the nearest surface.
//! Under linear blend skinning, the centre of mass of any pose then follows exactly from the joints' matrices.

use super::solid::{self, Rod};
use crate::base::math::{inverse_or_identity, outer};
use crate::base::triangle_tree::{Triangle, TriangleTree};
use crate::character::anim::Pose;
use crate::character::deform::{DeformedPart, Deformer};
use crate::model::{Model, Skeleton};
use glam::{Affine3A, DMat3, DVec3, Mat3A, Vec3, Vec3A};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A sheet that is not quite flat encloses a sliver. A body must fill more than this share of its diagonal cubed.
const MIN_VOLUME_SHARE: f64 = 1e-6;
/// The cube is capped at this many m³, so that a small body on a very large ground plane still counts.
const MAX_REFERENCE_VOLUME: f64 = 1e3;
/// A node with less than this share of the volume has only rounding errors, and gets no segment.
const MIN_SEGMENT_SHARE: f64 = 1e-9;

/// The mass that moves with one node.
#[derive(Clone, Debug)]
pub struct MassSegment {
    pub node: usize,
    /// The volume in m³.
    pub volume: f32,
    /// The mass in kg. It equals the volume until `Masses::weighed` has applied densities.
    pub mass: f32,
    /// The centre of mass, in the node's space.
    pub center: Vec3,
    /// The covariance: the mean of r rᵀ about the centre, in the node's space. The inertia is mass × (trace − spread).
    pub spread: Mat3A,
}

/// A body's masses. There is at least one segment, and every mass is above zero.
#[derive(Clone, Debug)]
pub struct Masses {
    pub segments: Vec<MassSegment>,
}

/// The integrals of 1, r and r rᵀ over a volume, in model space.
#[derive(Clone, Copy)]
struct VolumeMoments {
    volume: f64,
    first: DVec3,
    second: DMat3,
}

/// Where a triangle of the tree came from.
#[derive(Clone, Copy)]
struct TriangleSource {
    part: usize,
    vertices: [u32; 3],
}

impl MassSegment {
    /// The same mass on another node. `node_from_own` takes the space of its own node to that one's.
    pub fn moved_to(&self, node: usize, node_from_own: &Affine3A) -> Self {
        let spread = node_from_own.matrix3 * self.spread * node_from_own.matrix3.transpose();
        Self { node, center: node_from_own.transform_point3(self.center), spread, ..*self }
    }
}

impl Masses {
    /// Measures the visible parts whose indices `counts` accepts. Gives `None` if they enclose no volume.
    pub fn measure(model: &Model, counts: impl Fn(usize) -> bool) -> Option<Self> {
        let rest = Pose::rest(model);
        let model_from_nodes = rest.model_from_nodes(model);
        let mut parts = Deformer::default().deform(model, &model_from_nodes, &rest, &rest.shown(model));
        parts.retain(|part| counts(part.part));
        let (triangles, sources) = outward_triangles(&parts);
        if triangles.is_empty() {
            return None;
        }
        let tree = TriangleTree::new(triangles);
        let rods = solid::rods(&tree);
        // If one node carries everything, any triangle leads to that node, so the search is skipped.
        let nearest: Vec<(u32, Vec3)> = if is_one_rigid_body(model, &parts) {
            vec![(0, Vec3::X); rods.len()]
        } else {
            rods.par_iter().map(|rod| tree.nearest(rod.center.into())).collect()
        };
        let mut moments = vec![VolumeMoments::ZERO; model_from_nodes.len()];
        for (rod, (triangle, barycentric)) in rods.iter().zip(nearest) {
            add_rod(&mut moments, model, rod, sources[triangle as usize], barycentric);
        }

        let total: f64 = moments.iter().map(|moments| moments.volume).sum();
        let reference_volume = f64::from(tree.bounds().size().length()).powi(3).min(MAX_REFERENCE_VOLUME);
        if total <= MIN_VOLUME_SHARE * reference_volume || !(total as f32).is_normal() {
            return None;
        }
        let filled = moments.into_iter().enumerate().filter(|(_, moments)| moments.volume > MIN_SEGMENT_SHARE * total);
        Some(Self {
            segments: filled.map(|(node, moments)| moments.to_segment(node, &model_from_nodes[node])).collect(),
        })
    }

    /// The same body while it carries `loads`.
    pub fn with(&self, loads: &[MassSegment]) -> Self {
        Self { segments: [&self.segments[..], loads].concat() }
    }

    pub fn volume(&self) -> f32 {
        self.segments.iter().map(|segment| segment.volume).sum()
    }

    pub fn mass(&self) -> f32 {
        self.segments.iter().map(|segment| segment.mass).sum()
    }

    /// The centre of mass. `from_nodes` holds each node's matrix to the space in which it is wanted.
    pub fn center(&self, from_nodes: &[Affine3A]) -> Vec3 {
        let weighted = self.segments.iter().map(|segment| {
            from_nodes[segment.node].transform_point3(segment.center).as_dvec3() * f64::from(segment.mass)
        });
        let mass: f64 = self.segments.iter().map(|segment| f64::from(segment.mass)).sum();
        (weighted.sum::<DVec3>() / mass).as_vec3()
    }

    /// The inertia tensor about the centre of mass. `from_nodes` holds each node's matrix to the space in which it is
    /// wanted.
    pub fn inertia(&self, from_nodes: &[Affine3A]) -> Mat3A {
        let center = self.center(from_nodes);
        let spread = self.correlation([from_nodes; 2], [center; 2]);
        Mat3A::IDENTITY * spread.diagonal().element_sum() - spread
    }

    /// The sum of m r' rᵀ over the body, where r and r' are a point's offsets from the centre of mass in two poses.
    pub fn correlation(&self, poses: [&[Affine3A]; 2], centers: [Vec3; 2]) -> Mat3A {
        let terms = self.segments.iter().map(|segment| {
            let [from, to] = poses.map(|pose| pose[segment.node]);
            let offset_before = from.transform_point3(segment.center) - centers[0];
            let offset_after = to.transform_point3(segment.center) - centers[1];
            (outer(offset_after, offset_before) + to.matrix3 * segment.spread * from.matrix3.transpose()) * segment.mass
        });
        terms.sum()
    }

    /// The masses of each joint, including the props that are parented to it. The list is sorted by joint.
    pub fn by_joint(&self, skeleton: &Skeleton) -> Vec<(usize, Self)> {
        let mut joints = BTreeMap::<usize, Vec<MassSegment>>::new();
        for segment in &self.segments {
            joints.entry(skeleton.owner(segment.node)).or_default().push(segment.clone());
        }
        joints.into_iter().map(|(joint, segments)| (joint, Self { segments })).collect()
    }
}

impl VolumeMoments {
    const ZERO: Self = Self { volume: 0.0, first: DVec3::ZERO, second: DMat3::ZERO };

    fn to_segment(self, node: usize, model_from_node: &Affine3A) -> MassSegment {
        let center = self.first / self.volume;
        let spread = Mat3A::from((self.second / self.volume - outer_square(center)).as_mat3());
        let node_from_model = inverse_or_identity(model_from_node);
        MassSegment {
            node,
            volume: self.volume as f32,
            mass: self.volume as f32,
            center: node_from_model.transform_point3(center.as_vec3()),
            spread: node_from_model.matrix3 * spread * node_from_model.matrix3.transpose(),
        }
    }
}

/// The matrix v vᵀ.
fn outer_square(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

fn is_one_rigid_body(model: &Model, parts: &[DeformedPart]) -> bool {
    let node = model.parts[parts[0].part].node;
    parts.iter().map(|part| &model.parts[part.part]).all(|part| part.carriers().is_none() && part.node == node)
}

/// All triangles in model space, wound to face outwards, and the source of each.
fn outward_triangles(parts: &[DeformedPart]) -> (Vec<Triangle>, Vec<TriangleSource>) {
    let mut triangles = Vec::new();
    let mut sources = Vec::new();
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
            let corners = vertices.map(|vertex| points[vertex as usize]);
            triangles.push(Triangle { corners, id: sources.len() as u32 });
            sources.push(TriangleSource { part: part.part, vertices });
        }
    }
    (triangles, sources)
}

/// Divides a rod among the nodes, by the skin weights at the point `barycentric` of its nearest triangle.
fn add_rod(moments: &mut [VolumeMoments], model: &Model, rod: &Rod, nearest: TriangleSource, barycentric: Vec3) {
    let center = rod.center.as_dvec3();
    // A thin rod's own variance along its length is length² / 12.
    let second = outer_square(center) + outer_square(rod.span.as_dvec3()) / 12.0;
    let mut add = |node: usize, share: f32| {
        let volume = f64::from(rod.volume * share);
        let sum = &mut moments[node];
        sum.volume += volume;
        sum.first += center * volume;
        sum.second += second * volume;
    };
    let part = &model.parts[nearest.part];
    let Some((skin, influences)) = part.carriers() else {
        add(part.node, 1.0);
        return;
    };
    for (vertex, share) in nearest.vertices.into_iter().zip(barycentric.to_array()) {
        for influence in influences.of(vertex as usize) {
            add(skin.joints[influence.joint as usize], influence.weight * share);
        }
    }
}
