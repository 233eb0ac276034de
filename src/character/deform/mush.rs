//! Delta mush (Mancewicz et al. 2014).
//!
//! The skinned mesh is smoothed. The detail that the same smoothing removes from the rest mesh is then added back,
//! rotated as the surface has rotated at that vertex.

use super::surface::Surface;
use crate::base::math::{inverse_or_identity, normal_matrix, outer, rotation_of};
use crate::model::{Influences, Mesh, Vertices};
use glam::{Affine3A, Mat3A, Vec3};
use rayon::prelude::*;

/// Each pass moves a vertex this share of the way to the mean of its neighbours. A full step could oscillate.
const SMOOTHING_STEP: f32 = 0.5;
/// Smoothing shrinks a small shell, such as an eye, to a point, which has no rotation. This much of the identity is
/// added to each fit, in squared edge lengths, so that such a shell follows its joint.
const REGULARISATION: f32 = 1e-3;
/// A thread takes at least this many vertices, to outweigh the cost of handing them over.
const MIN_VERTICES_TO_SMOOTH: usize = 4096;
const MIN_VERTICES_TO_RESTORE: usize = 1024;

#[derive(Clone, Debug)]
pub struct DeltaMush {
    passes: u32,
    /// See `Surface::welded`.
    welded: Vec<u32>,
    /// For each welded vertex, the opposite edges of its triangles. A vertex on a border has none, which pins it to
    /// its skinned position and keeps seams between meshes closed.
    fans: Vec<Vec<[u32; 2]>>,
    smoothed_rest: Vec<Vec3>,
}

impl DeltaMush {
    pub fn new(mesh: &Mesh, passes: u32) -> Self {
        let surface = Surface::new(&mesh.vertices.positions, mesh.triangles().iter().copied());
        let mut fans = vec![Vec::new(); surface.welded.len()];
        for [a, b, c] in surface.triangles {
            fans[a as usize].push([b, c]);
            fans[b as usize].push([c, a]);
            fans[c as usize].push([a, b]);
        }
        for &vertex in surface.boundary.as_flattened() {
            fans[vertex as usize].clear();
        }
        let mut mush = Self { passes, welded: surface.welded, fans, smoothed_rest: Vec::new() };
        mush.smoothed_rest = mush.smooth(&mesh.vertices.positions);
        mush
    }

    /// Laplacian smoothing with uniform weights.
    fn smooth(&self, positions: &[Vec3]) -> Vec<Vec3> {
        let mut positions = positions.to_vec();
        for _ in 0..self.passes {
            let relaxed = |(fan, &own): (&Vec<[u32; 2]>, &Vec3)| {
                let to_neighbours: Vec3 = fan.iter().map(|edge| positions[edge[0] as usize] - own).sum();
                own + SMOOTHING_STEP * to_neighbours / fan.len().max(1) as f32
            };
            positions =
                self.fans.par_iter().zip(&positions).with_min_len(MIN_VERTICES_TO_SMOOTH).map(relaxed).collect();
        }
        positions
    }

    /// `rest` is the mesh after morphs and before skinning. `is_morphed` says whether any morph has changed it.
    pub fn apply(
        &self,
        rest: &Vertices,
        is_morphed: bool,
        skinned: &Vertices,
        influences: &Influences,
        palette: &[Affine3A],
    ) -> Vertices {
        let smoothed_morph = is_morphed.then(|| self.smooth(&rest.positions));
        let smoothed_rest = smoothed_morph.as_ref().unwrap_or(&self.smoothed_rest);
        let smoothed_skin = self.smooth(&skinned.positions);
        let inverse_palette: Vec<Mat3A> = palette.iter().map(|matrix| inverse_or_identity(matrix).matrix3).collect();
        let restore = |(vertex, &welded): (usize, &u32)| {
            let welded = welded as usize;
            let fan = &self.fans[welded];
            let normal_in = |vertices: &Vertices| vertices.normals.get(vertex).copied().unwrap_or_default();
            if fan.is_empty() {
                return (skinned.positions[vertex], normal_in(skinned));
            }
            // The surface's rotation is fitted after undoing the heaviest joint, which then supplies scale and
            // mirroring.
            let joint = influences.of(welded)[0].joint as usize;
            let mut covariance = Mat3A::ZERO;
            let mut old_area = Vec3::ZERO;
            let mut new_area = Vec3::ZERO;
            for edge in fan {
                let old = edge.map(|other| smoothed_rest[other as usize] - smoothed_rest[welded]);
                let new =
                    edge.map(|other| inverse_palette[joint] * (smoothed_skin[other as usize] - smoothed_skin[welded]));
                covariance += outer(new[0], old[0]);
                old_area += old[0].cross(old[1]);
                new_area += new[0].cross(new[1]);
            }
            covariance += outer(new_area.normalize_or_zero(), old_area);
            let edge_squared = rest.positions[welded].distance_squared(rest.positions[fan[0][0] as usize]);
            covariance += Mat3A::IDENTITY * (REGULARISATION * edge_squared);
            let matrix = palette[joint].matrix3 * Mat3A::from_quat(rotation_of(&covariance));
            let position = smoothed_skin[welded] + matrix * (rest.positions[vertex] - smoothed_rest[welded]);
            let normal = (normal_matrix(&matrix) * normal_in(rest)).normalize_or_zero();
            (position, normal)
        };
        let restored = self.welded.par_iter().enumerate().with_min_len(MIN_VERTICES_TO_RESTORE).map(restore);
        let (positions, mut normals): (Vec<Vec3>, Vec<Vec3>) = restored.unzip();
        normals.truncate(rest.normals.len());
        Vertices::new(positions, normals)
    }
}
