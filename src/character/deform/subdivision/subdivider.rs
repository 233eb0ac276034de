//! Subdivides a whole model at rest.

use super::refinement::{Refinement, check_size};
use super::smooth_mesh::SmoothMesh;
use super::smooth_model::{SmoothModel, address};
use crate::base::diagnostic::{Error, Result};
use crate::model::{FaceKind, Influences, Model, Part, Polygons, Smoothing};
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

type Known<K, V> = Mutex<HashMap<K, Arc<V>>>;

/// Keeps what it has built, so that the actors, views and skinning methods of a scene share their stencils.
/// The keys are the number of levels, and the addresses of what the values hold.
#[derive(Debug, Default)]
pub struct Subdivider {
    refinements: Known<(u32, usize), Refinement>,
    meshes: Known<(u32, Vec<usize>), SmoothMesh>,
}

impl Subdivider {
    /// `levels` is at least 1.
    pub fn subdivide(&self, cage: &Arc<Model>, levels: u32) -> Result<SmoothModel> {
        let smoothing = smoothing_to_apply(cage)?;
        let mut seen = HashSet::new();
        let cages = cage.parts.iter().filter_map(|part| cage_of(part, smoothing));
        let cages: Vec<_> = cages.filter(|cage| seen.insert(address(cage))).collect();
        check_size(&cages, levels)?;

        let mut model = Model::clone(cage);
        let mut meshes = Vec::new();
        let mut known_patches = HashMap::new();
        for face_sets in model.parts.chunk_by_mut(|a, b| b.continues(a)) {
            let Some(polygons) = cage_of(&face_sets[0], smoothing) else {
                meshes.resize(meshes.len() + face_sets.len(), None);
                continue;
            };
            let in_mesh = |error: Error| error.context(format!("the mesh `{}`", face_sets[0].name));
            let smooth = self.smooth_mesh(polygons, face_sets, levels).map_err(in_mesh)?;
            refine_patches(face_sets, &smooth, &mut known_patches);
            for (part, mesh) in face_sets.iter_mut().zip(&smooth.meshes) {
                part.mesh = mesh.clone();
                meshes.push(Some(smooth.clone()));
            }
        }
        Ok(SmoothModel { cage: cage.clone(), model: Arc::new(model), levels, meshes })
    }

    fn smooth_mesh(&self, polygons: &Arc<Polygons>, face_sets: &[Part], levels: u32) -> Result<Arc<SmoothMesh>> {
        let key = face_sets.iter().map(|part| address(&part.mesh)).collect();
        remembered(&self.meshes, (levels, key), || {
            let key = (levels, address(polygons));
            let refinement = remembered(&self.refinements, key, || Refinement::new(polygons, levels))?;
            Ok(SmoothMesh::new(refinement, face_sets.iter().map(|part| part.mesh.clone()).collect()))
        })
    }
}

/// Moves a cache's patches over to its refined vertices. Instances share the result through `known`.
fn refine_patches(face_sets: &mut [Part], smooth: &SmoothMesh, known: &mut HashMap<usize, Vec<Arc<Influences>>>) {
    let Some((_, first)) = &face_sets[0].patches else { return };
    let refined = known.entry(address(first)).or_insert_with(|| {
        let influences: Vec<_> = face_sets.iter().filter_map(|part| Some(&*part.patches.as_ref()?.1)).collect();
        smooth.refine_influences(&influences)
    });
    for ((_, influences), refined) in face_sets.iter_mut().filter_map(|part| part.patches.as_mut()).zip(refined) {
        *influences = refined.clone();
    }
}

/// The lock is not held while `make` runs, since a thread that waits for parallel work may take up another call.
fn remembered<K: Hash + Eq, V>(known: &Known<K, V>, key: K, make: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
    let known = || known.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(value) = known().get(&key) {
        return Ok(value.clone());
    }
    let value = Arc::new(make()?);
    Ok(known().entry(key).or_insert(value).clone())
}

/// Which of the model's meshes are subdivided.
fn smoothing_to_apply(model: &Model) -> Result<Smoothing> {
    let is_used = |&smoothing: &Smoothing| model.parts.iter().any(|part| cage_of(part, smoothing).is_some());
    [Smoothing::Allowed, Smoothing::Declined].into_iter().find(is_used).ok_or_else(|| {
        Error::input("the model has no polygons to subdivide").help(match model.publish {
            Some(_) => "curves, particles and exact shapes such as USD's `Cube` are not subdivided",
            None => "glTF files and built-in models hold only triangles: use USD, Alembic, FBX or OBJ",
        })
    })
}

fn cage_of(part: &Part, smoothing: Smoothing) -> Option<&Arc<Polygons>> {
    let polygons = &part.mesh.source.as_ref()?.polygons;
    (polygons.kind == FaceKind::Polygon && polygons.subdivision.smoothing == smoothing).then_some(polygons)
}
