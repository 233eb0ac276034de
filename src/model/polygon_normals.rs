//! Normals for polygons whose file gives none.

use super::polygons::{Polygons, Primvar, Scope};
use glam::Vec3;
use std::collections::HashSet;

/// A point with more faces than this is a pole. It is shaded smooth, since comparing its faces in pairs is slow.
const MAX_VALENCE: usize = 64;

impl Polygons {
    /// Gives the mesh smooth normals. With a `cusp_angle` in degrees, edges that bend by more than it stay hard.
    pub fn compute_normals(&mut self, cusp_angle: Option<f32>) {
        let min_cosine = cusp_angle.map(|angle| angle.to_radians().cos());
        let groups = min_cosine.map(|min_cosine| self.smoothing_groups(|a, b, _| a.normal.dot(b.normal) >= min_cosine));
        self.set_normals(groups);
    }

    /// Gives the mesh smooth normals, except across `hard_edges`. Each of those has its lower point first.
    pub fn compute_normals_around(&mut self, hard_edges: &HashSet<[u32; 2]>) {
        let is_soft = |a: &Wedge, _: &Wedge, end: u32| !hard_edges.contains(&[a.point.min(end), a.point.max(end)]);
        let groups = (!hard_edges.is_empty()).then(|| self.smoothing_groups(is_soft));
        self.set_normals(groups);
    }

    /// Without smoothing groups, each point has one normal.
    fn set_normals(&mut self, groups: Option<Vec<u32>>) {
        let mut normals = match groups {
            Some(indices) => {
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
    /// `is_soft` takes two corners at one point, and the far end of an edge that they share.
    fn smoothing_groups(&self, is_soft: impl Fn(&Wedge, &Wedge, u32) -> bool) -> Vec<u32> {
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
                        if groups[other.corner] == u32::MAX && wedge.meets_softly(other, &is_soft) {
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
    fn meets_softly(&self, other: &Self, is_soft: impl Fn(&Self, &Self, u32) -> bool) -> bool {
        self.neighbours.iter().any(|&end| other.neighbours.contains(&end) && is_soft(self, other, end))
    }
}
