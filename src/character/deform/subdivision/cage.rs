//! Hands a file's polygons to OpenSubdiv, after repairing what it would refuse.

use crate::base::diagnostic::{Error, Result};
use crate::model::{BoundaryRule, FaceCorner, Polygons, UvRule};
use opensubdiv_rs::far::{FVarChannelDescriptor, TopologyDescriptor, TopologyRefiner, TopologyRefinerFactory};
use opensubdiv_rs::sdc::{FVarLinearInterpolation, Options, SHARPNESS_INFINITE, SchemeType, VtxBoundaryInterpolation};
use std::collections::HashMap;

/// The faces that can be subdivided: each has three or more corners, all at different vertices.
pub struct Cage<'a> {
    polygons: &'a Polygons,
    /// For each vertex, its point. The first vertices are the points themselves, and any others are copies of them.
    pub points: Vec<u32>,
    /// For each face, its index in the file's polygons.
    pub faces: Vec<u32>,
    face_sizes: Vec<usize>,
    /// The file's corner for each corner that is kept, face after face.
    pub corners: Vec<FaceCorner>,
    corner_vertices: Vec<u32>,
}

impl<'a> Cage<'a> {
    pub fn new(polygons: &'a Polygons) -> Self {
        let mut cage = Self {
            polygons,
            points: (0..polygons.points.len() as u32).collect(),
            faces: Vec::new(),
            face_sizes: Vec::new(),
            corners: Vec::new(),
            corner_vertices: Vec::new(),
        };
        let mut last_face_at = vec![usize::MAX; polygons.points.len()];
        let mut corners = Vec::new();
        for (face, range) in polygons.faces().enumerate() {
            corners.clear();
            corners.extend(range.map(|corner| polygons.face_corner(face, corner)));
            // Some programs write a triangle as a quad with one point twice.
            corners.dedup_by_key(|corner| corner.point);
            if corners.first().map(|corner| corner.point) == corners.last().map(|corner| corner.point) {
                corners.pop();
            }
            if corners.len() < 3 {
                continue;
            }
            for corner in &corners {
                // A face that runs round a hole of its own meets two of its points again.
                if std::mem::replace(&mut last_face_at[corner.point as usize], face) == face {
                    cage.corner_vertices.push(cage.points.len() as u32);
                    cage.points.push(corner.point);
                } else {
                    cage.corner_vertices.push(corner.point);
                }
            }
            cage.faces.push(face as u32);
            cage.face_sizes.push(corners.len());
            cage.corners.extend(&corners);
        }
        cage
    }

    /// Gives the refiner, with no level refined yet. Each channel has a value's index for each of `corners`.
    pub fn refiner(&self, channels: &[FVarChannelDescriptor]) -> Result<TopologyRefiner> {
        let tags = &self.polygons.subdivision;
        let clamped = |sharpness: f32| sharpness.clamp(0.0, SHARPNESS_INFINITE);
        let (edges, edge_sharpnesses): (Vec<_>, Vec<_>) =
            self.creases().into_iter().map(|(edge, sharpness)| (edge, clamped(sharpness))).unzip();
        let (points, point_sharpnesses): (Vec<_>, Vec<_>) =
            tags.corners.iter().map(|&(point, sharpness)| (point, clamped(sharpness))).unzip();
        let descriptor = TopologyDescriptor::new(self.points.len(), &self.face_sizes, &self.corner_vertices)
            .with_creases(&edges, &edge_sharpnesses)
            .with_corners(&points, &point_sharpnesses)
            .with_fvar_channels(channels);
        let options = Options::new()
            .with_vtx_boundary_interpolation(match tags.boundary {
                BoundaryRule::None | BoundaryRule::EdgeOnly => VtxBoundaryInterpolation::EdgeOnly,
                BoundaryRule::EdgeAndCorner => VtxBoundaryInterpolation::EdgeAndCorner,
            })
            .with_fvar_linear_interpolation(match tags.uv_boundary {
                UvRule::None => FVarLinearInterpolation::None,
                UvRule::CornersOnly => FVarLinearInterpolation::CornersOnly,
                UvRule::CornersPlus1 => FVarLinearInterpolation::CornersPlus1,
                UvRule::CornersPlus2 => FVarLinearInterpolation::CornersPlus2,
                UvRule::Boundaries => FVarLinearInterpolation::Boundaries,
                UvRule::All => FVarLinearInterpolation::All,
            });
        TopologyRefinerFactory::create(descriptor, SchemeType::Catmark, options)
            .map_err(|error| Error::input(error.to_string()))
    }

    /// The creases in the order of their edges. Two points that no edge joins have nothing to crease.
    fn creases(&self) -> Vec<([u32; 2], f32)> {
        let mut unplaced = self.sharpness_by_edge();
        let mut creases = Vec::new();
        let mut rest = &self.corner_vertices[..];
        for &size in &self.face_sizes {
            let face;
            (face, rest) = rest.split_at(size);
            for corner in 0..size {
                let edge = sorted([face[corner], face[(corner + 1) % size]]);
                creases.extend(unplaced.remove(&edge).map(|sharpness| (edge, sharpness)));
            }
        }
        creases
    }

    fn sharpness_by_edge(&self) -> HashMap<[u32; 2], f32> {
        self.polygons.subdivision.creases.iter().map(|&(edge, sharpness)| (sorted(edge), sharpness)).collect()
    }

    /// For each of the file's faces, whether it is left undrawn. Under `BoundaryRule::None` the surface stops one face
    /// short of an open border, unless the border is fully creased.
    pub fn holes(&self, refiner: &TopologyRefiner) -> Vec<bool> {
        let mut is_hole = vec![false; self.polygons.face_sizes.len()];
        for &face in &self.polygons.holes {
            is_hole[face as usize] = true;
        }
        if self.polygons.subdivision.boundary == BoundaryRule::None {
            let sharpnesses = self.sharpness_by_edge();
            let base = refiner.level(0);
            let border = (0..base.num_edges()).filter(|&edge| base.is_edge_boundary(edge));
            for edge in border.map(|edge| sorted(base.edge_vertices(edge))) {
                if sharpnesses.get(&edge).is_none_or(|&sharpness| sharpness < SHARPNESS_INFINITE) {
                    for &face in edge.iter().flat_map(|&vertex| base.vertex_faces(vertex as usize)) {
                        is_hole[self.faces[face as usize] as usize] = true;
                    }
                }
            }
        }
        is_hole
    }
}

pub fn sorted([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}
