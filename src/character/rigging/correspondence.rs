//! Finds, for each vertex of one version of a model, the same place on another version.

use super::bones::Bones;
use crate::base::math::inverse_or_identity;
use crate::base::triangle_tree::{Triangle, TriangleTree};
use crate::character::deform::DeformedPart;
use crate::model::{Model, Vertices};
use glam::Vec3;
use rayon::prelude::*;
use std::sync::{Arc, OnceLock};

#[derive(Debug)]
pub struct Correspondence {
    /// For each of our parts, the other version's part that has the same name and the same triangles.
    pub twins: Vec<Option<usize>>,
    /// For each vertex of each of our parts, its place on the other version. The list is empty if that has no triangles.
    pub places: Vec<Vec<Place>>,
}

/// A place on a triangle of the other version.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub part: usize,
    pub corners: [u32; 3],
    pub shares: Vec3,
}

impl Correspondence {
    /// A mesh whose topology has changed is matched to the nearest surface in the rest pose: that of its namesake, if it
    /// has one.
    pub fn new(ours: &Model, theirs: &Model) -> Self {
        let [our_parts, their_parts] = [ours, theirs].map(|model| Bones::new(model).parts);
        let triangles: Vec<(usize, [u32; 3])> = their_parts
            .iter()
            .flat_map(|part| part.mesh.triangles().iter().map(|&corners| (part.part, corners)))
            .collect();
        let tree = OnceLock::new();
        let build_tree = || {
            let placed = |(&(part, corners), id): (&(usize, [u32; 3]), u32)| Triangle {
                corners: corners.map(|vertex| in_model(&their_parts[part], vertex).into()),
                id,
            };
            (!triangles.is_empty()).then(|| TriangleTree::new(triangles.iter().zip(0..).map(placed).collect()))
        };

        let mut found = Self { twins: Vec::new(), places: Vec::new() };
        for (own, part) in ours.parts.iter().zip(&our_parts) {
            let is_namesake: Vec<bool> = theirs.parts.iter().map(|other| other.name == own.name).collect();
            let count = own.mesh.vertices.positions.len();
            let twin = (0..theirs.parts.len()).find(|&other| {
                let mesh = &theirs.parts[other].mesh;
                let is_same = mesh.vertices.positions.len() == count && mesh.indices == own.mesh.indices;
                is_namesake[other] && is_same && !found.twins.contains(&Some(other))
            });
            let has_namesake = is_namesake.contains(&true);
            let tree = if twin.is_some() { &None } else { tree.get_or_init(build_tree) };
            let place = |vertex: u32| {
                if let Some(part) = twin {
                    return Some(Place { part, corners: [vertex; 3], shares: Vec3::X });
                }
                let accepts = |id: u32| !has_namesake || is_namesake[triangles[id as usize].0];
                let hit = tree.as_ref()?.nearest_where(in_model(part, vertex), f32::INFINITY, accepts)?;
                let (part, corners) = triangles[hit.id as usize];
                Some(Place { part, corners, shares: hit.barycentric })
            };
            found.places.push((0..count as u32).into_par_iter().map(place).collect::<Option<_>>().unwrap_or_default());
            found.twins.push(twin);
        }
        found
    }

    /// Our parts with each vertex moved to its place on `theirs`. A vertex stays where that place is hidden or missing.
    pub fn resampled(&self, ours: &[DeformedPart], theirs: &[DeformedPart]) -> Vec<DeformedPart> {
        let resample = |part: &DeformedPart| {
            let vertices_from_model = inverse_or_identity(&part.model_from_vertices);
            let mut positions = part.vertices.positions.clone();
            for (position, place) in positions.iter_mut().zip(&self.places[part.part]) {
                let Ok(index) = theirs.binary_search_by_key(&place.part, |other| other.part) else { continue };
                // A cache whose faces change may have fewer points than at rest.
                if place.corners.iter().all(|&corner| (corner as usize) < theirs[index].vertices.positions.len()) {
                    let [a, b, c] = place.corners.map(|corner| in_model(&theirs[index], corner));
                    *position =
                        vertices_from_model.transform_point3(a + (b - a) * place.shares.y + (c - a) * place.shares.z);
                }
            }
            let mut resampled = part.clone();
            resampled.vertices = Arc::new(Vertices::new(positions, Vec::new()));
            resampled
        };
        ours.par_iter().map(resample).collect()
    }
}

fn in_model(part: &DeformedPart, vertex: u32) -> Vec3 {
    part.model_from_vertices.transform_point3(part.vertices.positions[vertex as usize])
}
