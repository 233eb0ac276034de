//! Splits a mesh into batches of vertices, so that threads can run a skinning kernel on them in parallel.

use crate::base::math::Aabb;
use crate::model::{Influences, Vertices};
use glam::{Vec3, Vec3A, Vec4};
use rayon::prelude::*;

/// A batch has enough vertices to outweigh the cost of handing it to another thread.
const BATCH_VERTICES: usize = 8192;

/// A rigid joint as the kernels read it: its rotation q, then the product t q of its translation and its rotation.
pub type DualQuaternion = [Vec4; 2];

/// A run of vertices that one thread skins.
pub struct VertexBatch<'a> {
    /// The index in the mesh of the batch's first vertex. The four slices below start at that vertex.
    pub first: usize,
    pub influences: &'a Influences,
    pub rest_positions: &'a [Vec3],
    pub rest_normals: &'a [Vec3],
    pub positions: &'a mut [Vec3],
    /// The skinned normals are not normalised.
    pub normals: &'a mut [Vec3],
    /// How many vertices have been skinned so far.
    pub done: usize,
    /// The bounds of the vertices that have been skinned so far.
    pub bounds: Aabb,
}

impl VertexBatch<'_> {
    /// Skins the remaining vertices. `kernel` takes a vertex's index, position and normal, and gives the skinned pair.
    pub fn finish(&mut self, kernel: impl Fn(usize, Vec3A, Vec3A) -> (Vec3A, Vec3A)) {
        let mut min = Vec3A::from(self.bounds.min);
        let mut max = Vec3A::from(self.bounds.max);
        for index in self.done..self.positions.len() {
            let (position, normal) =
                kernel(self.first + index, self.rest_positions[index].into(), self.rest_normals[index].into());
            self.positions[index] = position.into();
            self.normals[index] = normal.into();
            min = min.min(position);
            max = max.max(position);
        }
        self.bounds = Aabb { min: min.into(), max: max.into() };
    }
}

/// Runs `kernel` on every vertex. See `VertexBatch::finish`.
pub fn map_vertices(
    rest: &Vertices,
    influences: &Influences,
    kernel: impl Fn(usize, Vec3A, Vec3A) -> (Vec3A, Vec3A) + Sync,
) -> Vertices {
    map_batches(rest, influences, |batch| batch.finish(&kernel))
}

/// Runs `work` on every batch. It must skin all of the batch's vertices.
pub fn map_batches(rest: &Vertices, influences: &Influences, work: impl Fn(&mut VertexBatch) + Sync) -> Vertices {
    let mut positions = bytemuck::zeroed_vec::<Vec3>(rest.positions.len());
    let mut normals = bytemuck::zeroed_vec::<Vec3>(rest.positions.len());
    // A flat-shaded mesh has no normals. Its positions stand in for them, and the results are dropped below.
    let rest_normals = if rest.normals.is_empty() { &rest.positions } else { &rest.normals };
    let batches = positions.par_chunks_mut(BATCH_VERTICES).zip(normals.par_chunks_mut(BATCH_VERTICES)).enumerate();
    let bounds = batches.map(|(index, (positions, normals))| {
        let first = index * BATCH_VERTICES;
        let mut batch = VertexBatch {
            first,
            influences,
            rest_positions: &rest.positions[first..],
            rest_normals: &rest_normals[first..],
            positions,
            normals,
            done: 0,
            bounds: Aabb::EMPTY,
        };
        work(&mut batch);
        batch.bounds
    });
    let bounds = bounds.reduce(|| Aabb::EMPTY, Aabb::union);
    normals.truncate(rest.normals.len());
    Vertices { positions, normals, bounds }
}
