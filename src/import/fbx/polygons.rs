//! Keeps a mesh's polygons and creases beside its triangles, for subdivision and for exports.

use super::values::vector;
use crate::model::{
    BoundaryRule, FaceCorner, Mesh, MeshFaces, MeshSource, Polygons, Primvar, Scope, SubdivisionTags, UvRule,
};
use glam::{Vec2, Vec4};
use std::sync::Arc;

/// FBX stores a crease from 0 to 1, where OpenSubdiv's sharpness runs from 0 to 10.
const SHARPNESS_PER_CREASE: f64 = 10.0;

/// The faces of one material, as triangles.
pub struct MaterialMesh<'a> {
    pub part: &'a ufbx::MeshPart,
    pub mesh: Mesh,
    /// For each of the mesh's indices, the corner of the file's polygons that it stands for.
    pub triangle_corners: Vec<u32>,
}

/// Gives each mesh the polygons that they were all cut from.
pub fn attach(source: &ufbx::Mesh, parts: Vec<MaterialMesh>) -> Vec<Arc<Mesh>> {
    let mut vertex_of_corner = vec![0; source.num_indices];
    for (&corner, &vertex) in parts.iter().flat_map(|part| part.triangle_corners.iter().zip(&part.mesh.indices)) {
        vertex_of_corner[corner as usize] = vertex;
    }
    let mut polygons = Polygons {
        points: source.vertices.iter().copied().map(vector).collect(),
        subdivision: subdivision_tags(source),
        ..Polygons::default()
    };
    // Each material chooses its own UV set, and whether it shows colours, so both are taken from its mesh.
    let mut uvs = Vec::new();
    let mut colors = Vec::new();
    let has_uvs = parts.iter().any(|part| !part.mesh.uvs.is_empty());
    let has_colors = parts.iter().any(|part| !part.mesh.colors.is_empty());
    let mut layouts = Vec::new();
    for (face_set, MaterialMesh { part, mesh, .. }) in parts.iter().enumerate() {
        let mut faces = MeshFaces::default();
        let mut corners: Vec<_> = mesh.points.iter().map(|&point| FaceCorner { face: 0, corner: 0, point }).collect();
        for &index in &part.face_indices {
            let ufbx::Face { index_begin, num_indices } = source.faces[index as usize];
            if num_indices < 3 {
                continue;
            }
            let face = polygons.face_sizes.len();
            let own_corners = index_begin as usize..(index_begin + num_indices) as usize;
            let vertices = &vertex_of_corner[own_corners.clone()];
            for (corner, vertex) in own_corners.zip(vertices.iter().map(|&vertex| vertex as usize)) {
                polygons.corner_points.push(source.vertex_indices[corner]);
                corners[vertex] = polygons.face_corner(face, polygons.corner_points.len() - 1);
                if has_uvs {
                    uvs.push(mesh.uvs.get(vertex).map_or(Vec2::ZERO, |uv| Vec2::new(uv.x, 1.0 - uv.y)));
                }
                if has_colors {
                    colors.push(mesh.colors.get(vertex).copied().unwrap_or(Vec4::ONE));
                }
            }
            faces.push(vertices);
            polygons.face_sizes.push(num_indices);
            polygons.face_sets.push(face_set as u32);
            if source.face_hole.get(index as usize) == Some(&true) {
                polygons.holes.push(face as u32);
            }
        }
        layouts.push((corners, faces));
    }
    polygons.uvs = has_uvs.then(|| Primvar { scope: Scope::Corner, values: uvs, indices: Vec::new() });
    polygons.colors = has_colors.then(|| Primvar { scope: Scope::Corner, values: colors, indices: Vec::new() });

    let polygons = Arc::new(polygons);
    let with_source = |(face_set, (part, (corners, faces))): (usize, (MaterialMesh, _))| {
        let polygons = polygons.clone();
        let source = MeshSource { polygons, cache: None, face_set, face_set_name: String::new(), corners, faces };
        Arc::new(Mesh { source: Some(Arc::new(source)), ..part.mesh })
    };
    parts.into_iter().zip(layouts).enumerate().map(with_source).collect()
}

fn subdivision_tags(source: &ufbx::Mesh) -> SubdivisionTags {
    let point = |corner: u32| source.vertex_indices[corner as usize];
    let sharpness = |crease: f64| (crease.min(1.0) * SHARPNESS_PER_CREASE) as f32;
    let mut creases = Vec::new();
    for (edge, &crease) in source.edges.iter().zip(&source.edge_crease) {
        if crease > 0.0 {
            creases.push(([point(edge.a), point(edge.b)], sharpness(crease)));
        }
    }
    let mut corners = Vec::new();
    if source.vertex_crease.exists {
        for (point, &corner) in source.vertex_first_index.iter().enumerate() {
            // A point that is in no face has no corner.
            if (corner as usize) < source.num_indices && source.vertex_crease[corner as usize] > 0.0 {
                corners.push((point as u32, sharpness(source.vertex_crease[corner as usize])));
            }
        }
    }
    let boundary = match source.subdivision_boundary {
        ufbx::SubdivisionBoundary::SharpCorners => BoundaryRule::EdgeAndCorner,
        // ufbx gives this both for FBX's "crease edges" and for a mesh with no settings for smoothing at all.
        ufbx::SubdivisionBoundary::Default if source.subdivision_preview_levels == 0 => BoundaryRule::EdgeAndCorner,
        _ => BoundaryRule::EdgeOnly,
    };
    // Neither format has a rule for UVs. Under this one, an island keeps the outline that its texture was painted for.
    SubdivisionTags { boundary, uv_boundary: UvRule::Boundaries, creases, corners, ..SubdivisionTags::default() }
}
