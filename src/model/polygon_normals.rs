//! Normals for polygons whose file gives none.

use super::polygons::{Polygons, Primvar, Scope};
use glam::Vec3;

/// A point with more faces than this is a pole. It is shaded smooth, since comparing its faces in pairs is slow.
const MAX_VALENCE: usize = 64;

impl Polygons {
    /// Gives the mesh smooth normals. With a `cusp_angle` in degrees, edges that bend by more than it stay hard.
    pub fn compute_normals(&mut self, cusp_angle: Option<f32>) {
        let mut normals = match cusp_angle {
            Some(angle) => {
                let indices = self.smoothing_groups(angle.to_radians().cos());
                let count = indices.iter().max().map_or(0, |&last| last as usize + 1);
                Primvar { scope: Scope::Corner, values: vec![Vec3::ZERO; count], indices }
            }
            None => Primvar { scope: Scope::Point, values: vec![Vec3::ZERO; self.points.len()], indices: Vec::new() },
        };
        normals.values = self.averaged_normals(&normals, &self.points);
        self.normals = Some(normals);
        self.has_computed_normals = true;
    }

    /// New values for `normals`, with the mesh's points at `points`. Each is the area-weighted mean of its faces.
    pub fn averaged_normals(&self, normals: &Primvar<Vec3>, points: &[Vec3]) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; normals.values.len()];
        for (face, corners) in self.faces().enumerate() {
            let area = self.area_vector(&self.corner_points[corners.clone()], points);
            for corner in corners {
                sums[normals.index(self.face_corner(face, corner))] += area;
            }
        }
        sums.into_iter().map(Vec3::normalize_or_zero).collect()
    }

    /// A face's outward normal, with a length of twice its area.
    pub fn area_vector(&self, face: &[u32], points: &[Vec3]) -> Vec3 {
        let Some((&first, rest)) = face.split_first() else { return Vec3::ZERO };
        let spoke = |point: u32| points[point as usize] - points[first as usize];
        let area: Vec3 = rest.windows(2).map(|side| spoke(side[0]).cross(spoke(side[1]))).sum();
        if self.is_clockwise { -area } else { area }
    }

    /// Numbers the corners, so that those that meet at a point across soft edges have the same number.
    fn smoothing_groups(&self, min_cosine: f32) -> Vec<u32> {
        let mut wedges = Vec::with_capacity(self.corner_points.len());
        for corners in self.faces() {
            let face = &self.corner_points[corners.clone()];
            let normal = self.area_vector(face, &self.points).normalize_or_zero();
            for (index, corner) in corners.enumerate() {
                let neighbours = [face[(index + face.len() - 1) % face.len()], face[(index + 1) % face.len()]];
                wedges.push(Wedge { point: face[index], corner, neighbours, normal });
            }
        }
        wedges.sort_by_key(|wedge| wedge.point);

        let mut groups = vec![u32::MAX; wedges.len()];
        let mut count = 0;
        let mut reached = Vec::new();
        for fan in wedges.chunk_by(|a, b| a.point == b.point) {
            if fan.len() > MAX_VALENCE {
                fan.iter().for_each(|wedge| groups[wedge.corner] = count);
                count += 1;
                continue;
            }
            for first in fan {
                if groups[first.corner] != u32::MAX {
                    continue;
                }
                groups[first.corner] = count;
                reached.push(first);
                while let Some(wedge) = reached.pop() {
                    for other in fan {
                        if groups[other.corner] == u32::MAX && wedge.meets_softly(other, min_cosine) {
                            groups[other.corner] = count;
                            reached.push(other);
                        }
                    }
                }
                count += 1;
            }
        }
        groups
    }
}

/// A face's corner, as one of those around its point.
struct Wedge {
    point: u32,
    corner: usize,
    /// The points before and after it in its face.
    neighbours: [u32; 2],
    normal: Vec3,
}

impl Wedge {
    fn meets_softly(&self, other: &Self, min_cosine: f32) -> bool {
        let shares_edge = self.neighbours.iter().any(|point| other.neighbours.contains(point));
        shares_edge && self.normal.dot(other.normal) >= min_cosine
    }
}
