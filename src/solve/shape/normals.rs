//! Computes a mesh's normals for another body shape.

use crate::model::Mesh;
use glam::Vec3;
use std::collections::HashMap;

/// Normals are compared after rounding each component to this many steps per unit, which is about 3°.
const NORMAL_STEPS: f32 = 20.0;

/// For each vertex, the first vertex that has the same position and normal. Such vertices share a normal on every body,
/// so that UV seams stay smooth and hard edges stay hard.
pub struct SmoothingGroups(Vec<u32>);

impl SmoothingGroups {
    pub fn new(mesh: &Mesh) -> Self {
        let keys = mesh.vertices.positions.iter().zip(&mesh.vertices.normals).map(|(position, normal)| {
            (position.to_array().map(f32::to_bits), (normal.normalize_or_zero() * NORMAL_STEPS).round().as_ivec3())
        });
        let mut first_with_key = HashMap::new();
        Self(keys.zip(0..).map(|(key, vertex)| *first_with_key.entry(key).or_insert(vertex)).collect())
    }

    /// The mesh's normals when its vertices are at `positions`. A flat-shaded mesh has none.
    pub fn normals(&self, mesh: &Mesh, positions: &[Vec3]) -> Vec<Vec3> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let triangles: Vec<[u32; 3]> =
            mesh.triangles().iter().map(|triangle| triangle.map(|vertex| self.0[vertex as usize])).collect();
        let shared = Mesh::smooth_normals(positions, &triangles);
        self.0.iter().map(|&first| shared[first as usize].normalize_or(Vec3::Y)).collect()
    }
}
