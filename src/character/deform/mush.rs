//! Delta mush (Mancewicz et al. 2014): smooth the skinned mesh, then put back the detail that the same
//! smoothing takes from the rest mesh, turned as the surface there has turned.

use super::Surface;
use crate::base::math::{inverse_or_identity, normal_matrix, outer, rotation_of};
use crate::model::{Influences, Mesh, Vertices};
use glam::{Affine3A, Mat3A, Vec3};
use rayon::prelude::*;

#[derive(Debug)]
pub struct Mush {
    passes: u32,
    welded: Vec<u32>,
    /// For each welded vertex, the far edges of its triangles. Empty on a hole's rim: the rim stays with the
    /// skin, so that seams between meshes stay shut.
    fans: Vec<Vec<[u32; 2]>>,
    smoothed_rest: Vec<Vec3>,
}

impl Mush {
    pub fn new(mesh: &Mesh, passes: u32) -> Self {
        let surface = Surface::new(&mesh.vertices.positions, mesh.triangles().iter().copied());
        let mut fans = vec![Vec::new(); surface.welded.len()];
        for [a, b, c] in surface.triangles {
            [(a, [b, c]), (b, [c, a]), (c, [a, b])]
                .into_iter()
                .for_each(|(vertex, far)| fans[vertex as usize].push(far));
        }
        surface.boundary.iter().flatten().for_each(|&vertex| fans[vertex as usize].clear());
        let mush = Self { passes, welded: surface.welded, fans, smoothed_rest: Vec::new() };
        Self { smoothed_rest: mush.smooth(&mesh.vertices.positions), ..mush }
    }

    fn smooth(&self, positions: &[Vec3]) -> Vec<Vec3> {
        (0..self.passes).fold(positions.to_vec(), |positions, _| {
            let relaxed = |(fan, &own): (&Vec<[u32; 2]>, &Vec3)| {
                own + 0.5 * fan.iter().map(|far| positions[far[0] as usize] - own).sum::<Vec3>()
                    / fan.len().max(1) as f32
            };
            self.fans.par_iter().zip(&positions).with_min_len(4096).map(relaxed).collect()
        })
    }

    /// `rest` is the mesh after morphs, which `is_morphed` says differs from its own rest.
    pub fn apply(
        &self,
        rest: &Vertices,
        is_morphed: bool,
        skinned: &Vertices,
        influences: &Influences,
        palette: &[Affine3A],
    ) -> Vertices {
        let morphed = is_morphed.then(|| self.smooth(&rest.positions));
        let (before, after) = (morphed.as_ref().unwrap_or(&self.smoothed_rest), self.smooth(&skinned.positions));
        let undo: Vec<Mat3A> = palette.iter().map(|matrix| inverse_or_identity(matrix).matrix3).collect();
        let restored = self.welded.par_iter().enumerate().with_min_len(1024).map(|(vertex, &first)| {
            let (at, fan) = (first as usize, &self.fans[first as usize]);
            let normal = |vertices: &Vertices| vertices.normals.get(vertex).copied().unwrap_or_default();
            if fan.is_empty() {
                return (skinned.positions[vertex], normal(skinned));
            }
            // The surface's turn is fitted in the heaviest joint's space, which leaves scale and mirrors to that joint.
            let joint = influences.of(at)[0].joint as usize;
            let (mut fit, mut areas) = (Mat3A::ZERO, [Vec3::ZERO; 2]);
            for far in fan {
                let [old, new] = [
                    far.map(|other| before[other as usize] - before[at]),
                    far.map(|other| undo[joint] * (after[other as usize] - after[at])),
                ];
                fit += outer(new[0], old[0]);
                areas = [areas[0] + old[0].cross(old[1]), areas[1] + new[0].cross(new[1])];
            }
            fit += outer(areas[1].normalize_or_zero(), areas[0]);
            // Smoothing shrinks a small shell, such as an eye, to a point. It then simply follows its joint.
            let steadying = 1e-3 * rest.positions[at].distance_squared(rest.positions[fan[0][0] as usize]);
            let turn = palette[joint].matrix3 * Mat3A::from_quat(rotation_of(&(fit + Mat3A::IDENTITY * steadying)));
            (
                after[at] + turn * (rest.positions[vertex] - before[at]),
                (normal_matrix(&turn) * normal(rest)).normalize_or_zero(),
            )
        });
        let (positions, mut normals): (Vec<Vec3>, Vec<Vec3>) = restored.unzip();
        normals.truncate(rest.normals.len());
        Vertices::new(positions, normals)
    }
}
