//! Polygons to the triangles, lines and points that are drawn.

use super::cache::{Cache, Variation};
use super::material::Material;
use super::mesh::{Mesh, MeshFaces, MeshSource, Topology, Vertices};
use super::polygons::{FaceCorner, FaceKind, Polygons, Primvar};
use glam::{Vec2, Vec3};
use std::ops::Range;
use std::sync::Arc;

/// A group of faces with one material.
#[derive(Clone, Debug, Default)]
pub struct FaceSet {
    /// This is empty for the faces that are in no named set.
    pub name: String,
    pub material: Arc<Material>,
}

/// The meshes of the face sets that have any face.
pub fn triangulate(polygons: Polygons, face_sets: &[FaceSet]) -> Vec<Mesh> {
    let mut meshes = triangulate_sets(&Arc::new(polygons), None, face_sets);
    meshes.retain(|mesh| !mesh.indices.is_empty());
    meshes
}

/// The meshes of a cache's face sets, at rest. Where the faces change, a set that is empty at rest is kept.
pub fn triangulate_cache(cache: Cache, face_sets: &[FaceSet]) -> Vec<Mesh> {
    let cache = Arc::new(cache);
    let mut meshes = triangulate_sets(&cache.rest, Some(&cache), face_sets);
    meshes.retain(|mesh| !mesh.indices.is_empty() || cache.variation != Variation::Points);
    meshes
}

/// The mesh of the face set with that index. It may be empty.
pub fn triangulate_set(polygons: &Arc<Polygons>, index: usize, face_set: &FaceSet) -> Mesh {
    let faces = faces_by_set(polygons, index + 1).swap_remove(index);
    triangulate_faces(&mut Welder::new(polygons), faces, None, index, face_set)
}

/// One mesh for each face set, in their order. A mesh may be empty.
fn triangulate_sets(polygons: &Arc<Polygons>, cache: Option<&Arc<Cache>>, face_sets: &[FaceSet]) -> Vec<Mesh> {
    let mut welder = Welder::new(polygons);
    let sets = faces_by_set(polygons, face_sets.len()).into_iter().zip(face_sets).enumerate();
    sets.map(|(index, (faces, set))| triangulate_faces(&mut welder, faces, cache, index, set)).collect()
}

/// A face's index, and its corners.
type Face = (usize, Range<usize>);

/// The faces of each of the first `count` face sets, without the holes.
fn faces_by_set(polygons: &Polygons, count: usize) -> Vec<Vec<Face>> {
    let mut is_hole = vec![false; polygons.face_sizes.len()];
    polygons.holes.iter().for_each(|&face| is_hole[face as usize] = true);
    let mut sets = vec![Vec::new(); count];
    for (face, corners) in polygons.faces().enumerate().filter(|(face, _)| !is_hole[*face]) {
        let set = polygons.face_sets.get(face).map_or(0, |&set| set as usize);
        if let Some(faces) = sets.get_mut(set) {
            faces.push((face, corners));
        }
    }
    sets
}

fn triangulate_faces(
    welder: &mut Welder,
    faces: Vec<Face>,
    cache: Option<&Arc<Cache>>,
    index: usize,
    face_set: &FaceSet,
) -> Mesh {
    let polygons = welder.polygons;
    let mut mesh = Mesh { material: face_set.material.clone(), ..Mesh::default() };
    let mut drawn = MeshFaces::default();
    let mut vertices = Vec::new();
    for (face, corners) in faces {
        vertices.clear();
        vertices.extend(corners.clone().map(|corner| welder.vertex(polygons.face_corner(face, corner))));
        match polygons.kind {
            FaceKind::Polygon if vertices.len() < 3 => {}
            FaceKind::Polygon => {
                add_polygon(&mut mesh, polygons, &polygons.corner_points[corners], &vertices);
                drawn.push(&vertices);
            }
            FaceKind::Polyline => mesh.indices.extend(vertices.windows(2).flatten()),
            FaceKind::Dots => mesh.indices.extend(&vertices),
        }
    }
    let source = MeshSource {
        polygons: polygons.clone(),
        cache: cache.cloned(),
        face_set: index,
        face_set_name: face_set.name.clone(),
        corners: welder.finish(),
        faces: drawn,
    };
    with_vertices(mesh, source)
}

fn with_vertices(mesh: Mesh, source: MeshSource) -> Mesh {
    fn gather<T: Copy>(primvar: Option<&Primvar<T>>, corners: &[FaceCorner]) -> Vec<T> {
        primvar.map_or(Vec::new(), |primvar| corners.iter().map(|&corner| primvar.at(corner)).collect())
    }
    let MeshSource { polygons, corners, .. } = &source;
    let positions = corners.iter().map(|corner| polygons.points[corner.point as usize]).collect();
    Mesh {
        topology: match polygons.kind {
            FaceKind::Polygon => Topology::Triangles,
            FaceKind::Polyline => Topology::Lines,
            FaceKind::Dots => Topology::Points,
        },
        vertices: Arc::new(Vertices::new(positions, gather(polygons.normals.as_ref(), corners))),
        uvs: gather(polygons.uvs.as_ref(), corners).into_iter().map(|uv| Vec2::new(uv.x, 1.0 - uv.y)).collect(),
        colors: gather(polygons.colors.as_ref(), corners),
        points: corners.iter().map(|corner| corner.point).collect(),
        source: Some(Arc::new(source)),
        ..mesh
    }
}

/// Ear clipping takes quadratic time, so a face with more corners than this is cut as a fan.
const MAX_CLIPPED_CORNERS: usize = 4096;

/// Adds a face's triangles. `face` holds its points, and `vertices` the mesh's vertex at each of them.
fn add_polygon(mesh: &mut Mesh, polygons: &Polygons, face: &[u32], vertices: &[u32]) {
    let mut add = |corners: [usize; 3]| {
        let [a, b, c] = if polygons.is_clockwise { [corners[0], corners[2], corners[1]] } else { corners };
        // A polygon's own sides join corners that follow one another.
        let is_diagonal = |from: usize, to: usize| u8::from(![1, face.len() - 1].contains(&from.abs_diff(to)));
        mesh.diagonals.push(is_diagonal(b, c) | is_diagonal(c, a) << 1 | is_diagonal(a, b) << 2);
        mesh.indices.extend([vertices[a], vertices[b], vertices[c]]);
    };
    let point = |corner: usize| polygons.points[face[corner % face.len()] as usize];
    let outward = polygons.area_vector(face, &polygons.points);
    let normal = if polygons.is_clockwise { -outward } else { outward };
    let is_reflex = |corner: usize| {
        (point(corner + 1) - point(corner)).cross(point(corner + 2) - point(corner + 1)).dot(normal) < 0.0
    };
    if !(4..=MAX_CLIPPED_CORNERS).contains(&face.len()) || !(0..face.len()).any(is_reflex) {
        (2..face.len()).for_each(|corner| add([0, corner - 1, corner]));
        return;
    }
    let (across, up) = normal.normalize_or(Vec3::Z).any_orthonormal_pair();
    let outline =
        (0..face.len()).map(|corner| [across, up].map(|axis| f64::from((point(corner) - point(0)).dot(axis))));
    let mut triangles: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(outline, &[], &mut triangles);
    for mut corners in triangles.as_chunks().0.iter().copied() {
        // In rising order, a triangle's corners run the same way round as its polygon's.
        corners.sort_unstable();
        add(corners);
    }
}

const NONE: u32 = u32::MAX;
/// A fan's hub may have thousands of corners. Only its latest vertices are likely to be met again.
const MAX_CANDIDATES: usize = 16;

/// Gives the corners at one point the same vertex, if their normals, UVs and colours agree.
struct Welder<'a> {
    polygons: &'a Arc<Polygons>,
    /// The vertices at each point form a chain: `newest` has the first by point, and `older` the next by vertex.
    newest: Vec<u32>,
    older: Vec<u32>,
    /// The corner that each vertex was made for.
    corners: Vec<FaceCorner>,
}

impl<'a> Welder<'a> {
    fn new(polygons: &'a Arc<Polygons>) -> Self {
        Self { polygons, newest: vec![NONE; polygons.points.len()], older: Vec::new(), corners: Vec::new() }
    }

    fn vertex(&mut self, corner: FaceCorner) -> u32 {
        let mut candidate = self.newest[corner.point as usize];
        for _ in 0..MAX_CANDIDATES {
            if candidate == NONE {
                break;
            }
            if self.agree(self.corners[candidate as usize], corner) {
                return candidate;
            }
            candidate = self.older[candidate as usize];
        }
        let vertex = self.corners.len() as u32;
        self.older.push(std::mem::replace(&mut self.newest[corner.point as usize], vertex));
        self.corners.push(corner);
        vertex
    }

    fn agree(&self, a: FaceCorner, b: FaceCorner) -> bool {
        let Polygons { normals, has_computed_normals, uvs, colors, .. } = &**self.polygons;
        // The two sides of a hard edge may lie flat at rest, and bend later.
        let same_normal = |normals: &Primvar<Vec3>| {
            if *has_computed_normals { normals.index(a) == normals.index(b) } else { normals.at(a) == normals.at(b) }
        };
        normals.as_ref().is_none_or(same_normal)
            && uvs.as_ref().is_none_or(|uvs| uvs.at(a) == uvs.at(b))
            && colors.as_ref().is_none_or(|colors| colors.at(a) == colors.at(b))
    }

    /// Gives the corners of one mesh's vertices, and starts the next mesh.
    fn finish(&mut self) -> Vec<FaceCorner> {
        self.corners.iter().for_each(|corner| self.newest[corner.point as usize] = NONE);
        self.older.clear();
        std::mem::take(&mut self.corners)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_concave_face_is_covered_once_and_faces_outwards_in_either_winding() {
        let outline = [[2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0], [0.0, 0.0], [2.0, 0.0]];
        for (is_clockwise, facing) in [(false, Vec3::Z), (true, Vec3::NEG_Z)] {
            let polygons = Polygons {
                points: outline.map(|[x, y]| Vec3::new(x, y, 0.0)).into(),
                face_sizes: vec![6],
                corner_points: (0..6).collect(),
                is_clockwise,
                ..Polygons::default()
            };
            let mesh = &triangulate(polygons, &[FaceSet::default()])[0];
            let areas = mesh.triangles().iter().map(|triangle| {
                let [a, b, c] = triangle.map(|vertex| mesh.vertices.positions[vertex as usize]);
                (b - a).cross(c - a).dot(facing) / 2.0
            });
            assert!(areas.clone().all(|area| area > 0.0));
            assert_eq!(areas.sum::<f32>(), 3.0);
        }
    }
}
