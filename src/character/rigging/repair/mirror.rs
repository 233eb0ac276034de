//! Finds each point's mirror image on the other side of the body, and the weights that it has there.

use crate::character::rigging::skin_graph::{Point, SkinGraph};
use crate::character::rigging::symmetry::Symmetry;
use crate::character::rigging::weights::Weights;
use glam::Vec3;
use rayon::prelude::*;

/// The skin is symmetric at a point if there is skin within this share of the model's size from its mirror image,
const MAX_DISTANCE: f32 = 0.005;
/// and the cosine between their normals is above this, which keeps the layers of a garment apart.
const MIN_COSINE: f32 = 0.7;

#[derive(Debug)]
pub struct Reflection {
    pub symmetry: Symmetry,
    /// For each point, the corners of the triangle at its mirror image, with their shares.
    images: Vec<Option<([usize; 3], Vec3)>>,
}

impl Reflection {
    /// Gives `None` if the skeleton has no left and right.
    pub fn new(graph: &SkinGraph) -> Option<Self> {
        let places: Vec<Vec3> = (0..graph.model_from_nodes.len()).map(|node| graph.pivot(node)).collect();
        let symmetry = Symmetry::new(&graph.skeleton, &places, graph.size)?;
        let tree = graph.tree(&graph.positions())?;
        let image = |point: &Point| {
            // A plate on one side is no fault, and neither gives nor takes weights.
            if point.is_rigid_piece {
                return None;
            }
            let normal = point.normal.reflect(symmetry.left);
            let is_like = |&corner: &usize| {
                let corner = &graph.points[corner];
                !corner.is_rigid_piece && corner.normal.dot(normal) > MIN_COSINE
            };
            let accepts = |id: u32| graph.triangles[id as usize].iter().any(is_like);
            let hit = tree.nearest_where(symmetry.mirrored(point.position), MAX_DISTANCE * graph.size, accepts)?;
            Some((graph.triangles[hit.id as usize], hit.barycentric))
        };
        let images = graph.points.par_iter().map(image).collect();
        Some(Self { symmetry, images })
    }

    /// The point that is nearest to a point's mirror image.
    pub fn twin(&self, point: usize) -> Option<usize> {
        self.images[point].map(|(corners, shares)| corners[shares.max_position()])
    }

    /// The weights that the other side gives to a point. It is `None` where the skin or its joints are on one side only.
    pub fn weights(&self, weights: &[Weights], point: usize) -> Option<Weights> {
        let (corners, shares) = self.images[point]?;
        let partners = &self.symmetry.partners;
        if weights[point].iter().any(|(joint, _)| partners[joint].is_none()) {
            return None;
        }
        Weights::on_triangle(weights, corners, shares)
            .iter()
            .map(|(joint, weight)| Some((partners[joint]?, weight)))
            .collect()
    }
}
