//! Normals for another body.

use crate::model::Mesh;
use glam::Vec3;
use std::collections::HashMap;

/// Which of a mesh's vertices share a normal, so that seams stay smooth and creases sharp on another body.
pub struct Shading(Vec<u32>);

impl Shading {
    pub fn new(mesh: &Mesh) -> Self {
        let mut firsts = HashMap::new();
        let keys = mesh.vertices.positions.iter().zip(&mesh.vertices.normals).map(|(place, normal)| {
            (place.to_array().map(f32::to_bits), (normal.normalize_or_zero() * 20.0).round().as_ivec3())
        });
        Self(keys.zip(0..).map(|(key, vertex)| *firsts.entry(key).or_insert(vertex)).collect())
    }

    /// None for a mesh that is shaded flat.
    pub fn normals(&self, mesh: &Mesh, positions: &[Vec3]) -> Vec<Vec3> {
        let triangles: Vec<[u32; 3]> = mesh
            .triangles()
            .iter()
            .filter(|_| !self.0.is_empty())
            .map(|triangle| triangle.map(|vertex| self.0[vertex as usize]))
            .collect();
        let shared = Mesh::smooth_normals(positions, &triangles);
        self.0.iter().map(|&first| shared[first as usize].normalize_or(Vec3::Y)).collect()
    }
}
