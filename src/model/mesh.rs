//! Meshes and their morph targets (blend shapes).

use super::cache::Cache;
use super::polygons::{FaceCorner, Polygons};
use super::{Influences, Material};
use crate::base::math::Aabb;
use glam::{Vec2, Vec3, Vec4};
use std::sync::Arc;

/// Geometry with one material.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub topology: Topology,
    /// Three indices for each triangle (anticlockwise from outside), two for each line, or one for each point. All are
    /// in range.
    pub indices: Vec<u32>,
    pub vertices: Arc<Vertices>,
    /// Texture coordinates, with the origin at the texture's top left. The list is empty, or has one for each vertex.
    pub uvs: Vec<Vec2>,
    /// The UV set of maps that do not share the base colour's. The list is empty, or has one for each vertex.
    pub second_uvs: Vec<Vec2>,
    /// For each triangle, bit n is set if the edge opposite corner n was added by triangulating a polygon. The list is
    /// empty if the file has only triangles.
    pub diagonals: Vec<u8>,
    /// For each vertex of a subdivided mesh, how far it is from the cage's nearest edge: 0 on an edge, and 0.5 in the
    /// middle of a face. The list is empty for any other mesh.
    pub cage_distances: Vec<f32>,
    /// For each vertex, its control point's number in the file. The list is empty in formats that store split vertices.
    pub points: Vec<u32>,
    /// Linear vertex colours with alpha. The list is empty, or has one for each vertex.
    pub colors: Vec<Vec4>,
    pub influences: Option<Influences>,
    pub morph_targets: Vec<MorphTarget>,
    pub material: Arc<Material>,
    /// The polygons that the mesh was cut from, where the importer keeps them.
    pub source: Option<Arc<MeshSource>>,
}

/// How a mesh relates to the file's polygons, which it shares with the meshes of their other face sets.
#[derive(Debug)]
pub struct MeshSource {
    pub polygons: Arc<Polygons>,
    /// The polygons over time, if they change. `polygons` is then its rest mesh.
    pub cache: Option<Arc<Cache>>,
    pub face_set: usize,
    /// This is empty for the faces that are in no named set.
    pub face_set_name: String,
    /// For each vertex, a corner that has its point, normal, UV and colour.
    pub corners: Vec<FaceCorner>,
    pub faces: MeshFaces,
}

/// The polygons that a mesh draws, over the mesh's own vertices. Their corners are in the file's order.
#[derive(Debug, Default)]
pub struct MeshFaces {
    sizes: Vec<u32>,
    vertices: Vec<u32>,
}

impl MeshFaces {
    pub fn push(&mut self, vertices: &[u32]) {
        self.sizes.push(vertices.len() as u32);
        self.vertices.extend(vertices);
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.sizes.iter().scan(&self.vertices[..], |rest, &size| rest.split_off(..size as usize))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topology {
    #[default]
    Triangles,
    Lines,
    Points,
}

/// The part of a mesh that deforms.
#[derive(Clone, Debug)]
pub struct Vertices {
    pub positions: Vec<Vec3>,
    /// Outward normals, of any length. The list is empty for a mesh that is shaded flat.
    pub normals: Vec<Vec3>,
    pub bounds: Aabb,
}

impl Vertices {
    pub fn new(positions: Vec<Vec3>, normals: Vec<Vec3>) -> Self {
        Self { bounds: Aabb::of(positions.iter().copied()), positions, normals }
    }
}

impl Default for Vertices {
    fn default() -> Self {
        Self::new(Vec::new(), Vec::new())
    }
}

/// One shape of a morph channel. A channel has several where it has in-betweens.
#[derive(Clone, Debug)]
pub struct MorphTarget {
    /// The morph's index, counted from the part's `first_morph`.
    pub channel: usize,
    pub ramp: Ramp,
    /// The offsets of the vertices that this shape changes. Other vertices are left out.
    pub deltas: Vec<MorphDelta>,
}

#[derive(Clone, Copy, Debug)]
pub struct MorphDelta {
    pub vertex: u32,
    pub position: Vec3,
    pub normal: Vec3,
}

/// Maps a channel's weight to one shape's weight. It is linear between its knots, and is extrapolated beyond them.
#[derive(Clone, Debug, PartialEq)]
pub struct Ramp(Vec<(f32, f32)>);

impl Ramp {
    pub fn linear() -> Self {
        Self(vec![(0.0, 0.0), (1.0, 1.0)])
    }

    /// Makes the ramp of the in-between that is full at the weight `peak`. `peaks` lists all of the channel's shapes.
    pub fn in_between(peak: f32, peaks: &[f32]) -> Self {
        let mut weights: Vec<f32> = peaks.iter().copied().chain([0.0]).collect();
        weights.sort_by(f32::total_cmp);
        weights.dedup();
        if weights.len() < 2 {
            return Self::linear();
        }
        Self(weights.into_iter().map(|weight| (weight, f32::from(weight == peak))).collect())
    }

    /// Returns how much of the shape is applied at a channel's weight.
    pub fn share(&self, weight: f32) -> f32 {
        let next = self.0.partition_point(|knot| knot.0 < weight).clamp(1, self.0.len() - 1);
        let (from, low) = self.0[next - 1];
        let (to, high) = self.0[next];
        low + (high - low) * (weight - from) / (to - from)
    }
}

impl Mesh {
    /// Whether this stands for a published file's curves or particles, which are drawn as guides and are no geometry.
    pub fn is_guide(&self) -> bool {
        self.source.is_some() && self.topology != Topology::Triangles
    }

    pub fn cache(&self) -> Option<&Arc<Cache>> {
        self.source.as_ref()?.cache.as_ref()
    }

    /// Returns the triangles. A mesh of lines or points has none.
    pub fn triangles(&self) -> &[[u32; 3]] {
        if self.topology == Topology::Triangles { self.indices.as_chunks().0 } else { &[] }
    }

    /// Makes a mesh that is shaded smooth.
    pub fn smooth(positions: Vec<Vec3>, indices: Vec<u32>, material: Arc<Material>) -> Self {
        let normals = Self::smooth_normals(&positions, indices.as_chunks().0);
        Self { vertices: Arc::new(Vertices::new(positions, normals)), indices, material, ..Self::default() }
    }

    /// Returns unit vertex normals, averaged from the triangles and weighted by their areas.
    pub fn smooth_normals(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
        let mut normals = vec![Vec3::ZERO; positions.len()];
        for triangle in triangles {
            let [a, b, c] = triangle.map(|index| positions[index as usize]);
            let area = (b - a).cross(c - a);
            for &index in triangle {
                normals[index as usize] += area;
            }
        }
        normals.into_iter().map(Vec3::normalize_or_zero).collect()
    }
}
