use super::{Influences, Material};
use crate::base::math::Aabb;
use glam::{Vec2, Vec3, Vec4};
use std::sync::Arc;

/// Geometry with one material.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub topology: Topology,
    /// Three a triangle (anticlockwise from outside), two a line, one a point. All in range.
    pub indices: Vec<u32>,
    pub vertices: Arc<Vertices>,
    /// Origin at a texture's top left. Empty, or one a vertex.
    pub uvs: Vec<Vec2>,
    /// For maps that are laid out apart from the base colour's. Empty, or one a vertex.
    pub second_uvs: Vec<Vec2>,
    /// For each triangle, bit n says that the side facing corner n lies inside a polygon. Empty if none does.
    pub diagonals: Vec<u8>,
    /// For each vertex, the file's own point, in formats whose points are split to make vertices. Else empty.
    pub points: Vec<u32>,
    /// Linear, with alpha. Empty, or one a vertex.
    pub colors: Vec<Vec4>,
    pub influences: Option<Influences>,
    pub morph_targets: Vec<MorphTarget>,
    pub material: Arc<Material>,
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
    /// Outward, of any length. Empty for a mesh that is shaded flat.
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
    /// Counted from the part's `first_morph`.
    pub channel: usize,
    pub ramp: Ramp,
    /// Only the vertices that change.
    pub deltas: Vec<MorphDelta>,
}

#[derive(Clone, Copy, Debug)]
pub struct MorphDelta {
    pub vertex: u32,
    pub position: Vec3,
    pub normal: Vec3,
}

/// How much of a shape a channel's weight gives: linear between knots, and on past the outer ones.
#[derive(Clone, Debug)]
pub struct Ramp(Vec<(f32, f32)>);

impl Ramp {
    pub fn linear() -> Self {
        Self(vec![(0.0, 0.0), (1.0, 1.0)])
    }

    /// For the shape that is full at `peak`, among a channel's shapes that are full at `peaks`.
    pub fn in_between(peak: f32, peaks: &[f32]) -> Self {
        let mut weights: Vec<f32> = peaks.iter().copied().chain([0.0]).collect();
        weights.sort_by(f32::total_cmp);
        weights.dedup();
        if weights.len() < 2 {
            return Self::linear();
        }
        Self(weights.into_iter().map(|weight| (weight, f32::from(weight == peak))).collect())
    }

    pub fn share(&self, weight: f32) -> f32 {
        let next = self.0.partition_point(|knot| knot.0 < weight).clamp(1, self.0.len() - 1);
        let ((from, low), (to, high)) = (self.0[next - 1], self.0[next]);
        low + (high - low) * (weight - from) / (to - from)
    }
}

impl Mesh {
    /// None for lines and points.
    pub fn triangles(&self) -> &[[u32; 3]] {
        if self.topology == Topology::Triangles { self.indices.as_chunks().0 } else { &[] }
    }

    /// A mesh with normals averaged from its triangles by area.
    pub fn smooth(positions: Vec<Vec3>, indices: Vec<u32>, material: Arc<Material>) -> Self {
        let normals = Self::smooth_normals(&positions, indices.as_chunks().0);
        Self { vertices: Arc::new(Vertices::new(positions, normals)), indices, material, ..Self::default() }
    }

    pub fn smooth_normals(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
        let mut normals = vec![Vec3::ZERO; positions.len()];
        for triangle in triangles {
            let [a, b, c] = triangle.map(|index| positions[index as usize]);
            let area = (b - a).cross(c - a);
            triangle.iter().for_each(|&index| normals[index as usize] += area);
        }
        normals.into_iter().map(Vec3::normalize_or_zero).collect()
    }
}
