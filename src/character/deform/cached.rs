//! The first deformer: a geometry cache replaces a mesh's vertices, and its faces too where those change.

use crate::model::{
    Cache, FaceSet, Mesh, MeshSource, Polygons, Primvar, Variation, Vertices, locate_sample, triangulate_set,
};
use glam::Vec3;
use std::collections::HashMap;
use std::sync::Arc;

/// Plays caches at one time. Each is read once, however many face sets and instances show it.
pub struct CachePlayer {
    /// The time in the file's seconds. If it is `None`, every mesh is at rest.
    seconds: Option<f64>,
    samples: HashMap<*const Cache, Sample>,
    played: HashMap<*const Mesh, (Arc<Mesh>, Arc<Vertices>)>,
}

enum Sample {
    /// The rest mesh with other points. Two sets of normals are blended by the share.
    Moved {
        points: Arc<Vec<Vec3>>,
        normals: Vec<(Primvar<Vec3>, f32)>,
    },
    Rebuilt(Arc<Polygons>),
}

impl CachePlayer {
    pub fn new(seconds: Option<f64>) -> Self {
        Self { seconds, samples: HashMap::new(), played: HashMap::new() }
    }

    /// Returns the mesh to draw and its vertices. Without a cache, they are the mesh's own.
    pub fn play(&mut self, mesh: &Arc<Mesh>) -> (Arc<Mesh>, Arc<Vertices>) {
        let (Some(seconds), Some(source), Some(cache)) = (self.seconds, &mesh.source, mesh.cache()) else {
            return (mesh.clone(), mesh.vertices.clone());
        };
        let played = self.played.entry(Arc::as_ptr(mesh)).or_insert_with(|| {
            match self.samples.entry(Arc::as_ptr(cache)).or_insert_with(|| read(cache, seconds)) {
                Sample::Moved { points, normals } => (mesh.clone(), Arc::new(moved(source, points, normals))),
                Sample::Rebuilt(polygons) => {
                    let face_set = FaceSet { name: source.face_set_name.clone(), material: mesh.material.clone() };
                    let rebuilt = triangulate_set(polygons, source.face_set, &face_set);
                    let vertices = rebuilt.vertices.clone();
                    (Arc::new(rebuilt), vertices)
                }
            }
        });
        played.clone()
    }
}

fn read(cache: &Cache, seconds: f64) -> Sample {
    if cache.variation != Variation::Points {
        return Sample::Rebuilt(Arc::new(cache.polygons(seconds)));
    }
    let points = cache.points(seconds);
    let rest = &cache.rest;
    let Some(rest_normals) = &rest.normals else { return Sample::Moved { points, normals: Vec::new() } };
    let mut normals = Vec::new();
    if !rest.has_computed_normals {
        let (sample, share) = locate_sample(cache.times(), seconds);
        for (sample, weight) in [(sample, 1.0 - share), (sample + 1, share)] {
            if weight > 0.0 {
                normals.extend(cache.normals(sample).map(|own| (own, weight)));
            }
        }
    }
    if normals.is_empty() {
        let values = rest.averaged_normals(rest_normals, &points);
        normals.push((Primvar { values, ..rest_normals.clone() }, 1.0));
    }
    Sample::Moved { points, normals }
}

fn moved(source: &MeshSource, points: &[Vec3], normals: &[(Primvar<Vec3>, f32)]) -> Vertices {
    let positions = source.corners.iter().map(|corner| points[corner.point as usize]).collect();
    if normals.is_empty() {
        return Vertices::new(positions, Vec::new());
    }
    let blended = |&corner| normals.iter().map(|(normals, weight)| normals.at(corner) * weight).sum();
    Vertices::new(positions, source.corners.iter().map(blended).collect())
}
