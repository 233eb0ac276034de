//! Subdivides a model's deformed cages on each frame.

use super::refinement::{Refinement, check_size};
use super::smooth_mesh::SmoothMesh;
use crate::character::deform::deformer::DeformedPart;
use crate::character::deform::skinning::blended;
use crate::model::{Mesh, Model, Polygons, Variation, Vertices};
use glam::{Affine3A, Vec3};
use std::collections::HashMap;
use std::sync::Arc;

/// A model whose meshes are subdivided. Its nodes and parts are numbered as those of its cage.
#[derive(Clone, Debug)]
pub struct SmoothModel {
    pub cage: Arc<Model>,
    pub model: Arc<Model>,
    pub(super) levels: u32,
    /// For each part, the mesh that it is a face set of. It is `None` for a part that is not subdivided.
    pub(super) meshes: Vec<Option<Arc<SmoothMesh>>>,
}

/// A part's mesh and its vertices on one frame.
type Shown = (Arc<Mesh>, Arc<Vertices>);

pub fn address<T>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared).addr()
}

impl SmoothModel {
    /// Subdivides the deformed parts of the cage. `cache_seconds` is the time at which its caches were played.
    /// `model_from_nodes` is the pose in which they were skinned, if they were.
    pub fn subdivide(
        &self,
        parts: &[DeformedPart],
        model_from_nodes: Option<&[Affine3A]>,
        cache_seconds: Option<f64>,
    ) -> Vec<DeformedPart> {
        let cage_parts = &self.cage.parts;
        // The instances of a cache have the same vertices, and so share the result.
        let mut known: HashMap<Vec<usize>, Vec<Shown>> = HashMap::new();
        let mut subdivided = Vec::with_capacity(parts.len());
        for face_sets in parts.chunk_by(|a, b| cage_parts[b.part].continues(&cage_parts[a.part])) {
            let Some(smooth) = &self.meshes[face_sets[0].part] else {
                subdivided.extend_from_slice(face_sets);
                continue;
            };
            let is_at_rest = |part: &DeformedPart| Arc::ptr_eq(&part.vertices, &cage_parts[part.part].mesh.vertices);
            if face_sets.iter().all(is_at_rest) {
                subdivided.extend(face_sets.iter().map(|part| {
                    let mesh = &self.model.parts[part.part].mesh;
                    DeformedPart { mesh: mesh.clone(), vertices: mesh.vertices.clone(), ..*part }
                }));
                continue;
            }
            let shown =
                known.entry(face_sets.iter().map(|part| address(&part.vertices)).collect()).or_insert_with(|| {
                    let points = self.cage_points(smooth, face_sets, model_from_nodes, cache_seconds);
                    self.moved(smooth, face_sets, &points, cache_seconds)
                });
            let with_shown =
                |(part, (mesh, vertices)): (&DeformedPart, Shown)| DeformedPart { mesh, vertices, ..*part };
            subdivided.extend(face_sets.iter().zip(shown.iter().cloned()).map(with_shown));
        }
        subdivided
    }

    /// Where the deformers have put each point of one cage.
    fn cage_points(
        &self,
        smooth: &SmoothMesh,
        face_sets: &[DeformedPart],
        model_from_nodes: Option<&[Affine3A]>,
        cache_seconds: Option<f64>,
    ) -> Vec<Vec3> {
        let part = &self.cage.parts[face_sets[0].part];
        let mut points = match part.mesh.cache().zip(cache_seconds) {
            Some((cache, seconds)) if cache.variation == Variation::Points => cache.points(seconds).to_vec(),
            _ => polygons_of(smooth, face_sets).points.clone(),
        };
        if let Some(((skin, _), model_from_nodes)) = part.skinned().zip(model_from_nodes) {
            let palette = skin.palette(model_from_nodes);
            for (point, influences) in &smooth.undrawn_points {
                if let Some(point) = points.get_mut(*point) {
                    *point = blended(influences, &palette).transform_point3(*point);
                }
            }
        }
        for part in face_sets {
            for (&point, &position) in part.mesh.points.iter().zip(&part.vertices.positions) {
                points[point as usize] = position;
            }
        }
        points
    }

    /// The refined face sets over the cage's `points`. If a cache's faces differ from those at rest, they are refined
    /// anew. Should that fail, the cache keeps the error, and the frame is not used.
    fn moved(
        &self,
        smooth: &SmoothMesh,
        face_sets: &[DeformedPart],
        points: &[Vec3],
        cache_seconds: Option<f64>,
    ) -> Vec<Shown> {
        let polygons = polygons_of(smooth, face_sets);
        if smooth.refinement.fits(polygons) {
            let meshes = face_sets.iter().map(|part| self.model.parts[part.part].mesh.clone());
            return place(&smooth.refinement, points, face_sets, meshes);
        }
        match check_size(&[polygons], self.levels).and_then(|()| Refinement::new(polygons, self.levels)) {
            Ok(refinement) => {
                let mesh_of = |part: &DeformedPart| Some(refinement.mesh(&part.mesh, part.mesh.source.as_ref()?));
                place(&refinement, points, face_sets, face_sets.iter().filter_map(mesh_of).map(Arc::new))
            }
            Err(error) => {
                if let Some((cache, seconds)) = self.cage.parts[face_sets[0].part].mesh.cache().zip(cache_seconds) {
                    cache.fail(seconds, error);
                }
                face_sets.iter().map(|part| (part.mesh.clone(), part.vertices.clone())).collect()
            }
        }
    }
}

/// The polygons that the face sets were cut from on this frame.
fn polygons_of<'a>(smooth: &'a SmoothMesh, face_sets: &'a [DeformedPart]) -> &'a Arc<Polygons> {
    face_sets[0].mesh.source.as_ref().map_or(&smooth.refinement.cage, |source| &source.polygons)
}

/// Gives each refined mesh its vertices, for a cage whose points are at `cage_points`.
fn place(
    refinement: &Refinement,
    cage_points: &[Vec3],
    face_sets: &[DeformedPart],
    meshes: impl Iterator<Item = Arc<Mesh>>,
) -> Vec<Shown> {
    let polygons = &refinement.polygons;
    let points = refinement.stencils.refine(cage_points);
    let normals = polygons.normals.as_ref().map(|layout| (layout, polygons.averaged_normals(layout, &points)));
    let placed = |(part, mesh): (&DeformedPart, Arc<Mesh>)| {
        let positions = mesh.points.iter().map(|&point| points[point as usize]).collect();
        // These normals follow the faces' winding, which a mirroring skin has turned inside out.
        let outward = if part.mirrored { -1.0 } else { 1.0 };
        let normals = mesh.source.as_ref().zip(normals.as_ref()).map_or(Vec::new(), |(source, (layout, values))| {
            source.corners.iter().map(|&corner| values[layout.index(corner)] * outward).collect()
        });
        (mesh, Arc::new(Vertices::new(positions, normals)))
    };
    face_sets.iter().zip(meshes).map(placed).collect()
}
