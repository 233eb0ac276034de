//! Turns one part of a template into a mesh that has the mean shape, with a morph target for each component.

use super::components::PrincipalComponents;
use super::normals::SmoothingGroups;
use crate::base::math::normal_matrix;
use crate::model::{Influence, Influences, Mesh, MorphDelta, MorphTarget, Part, Ramp, Vertices};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

/// Gives the mesh in model space, and the point of each of its vertices. `points` holds the point of each of the part's
/// own vertices. If `is_rigged` is true, the mesh gets the part's skin weights.
pub fn mean_mesh(
    part: &Part,
    points: &[u32],
    model_from_mesh: &Affine3A,
    shapes: &PrincipalComponents,
    is_rigged: bool,
) -> (Mesh, Vec<u32>) {
    let template = &part.mesh;
    let (kept, mut indices) = merge_split_vertices(template, points);
    if model_from_mesh.matrix3.determinant() < 0.0 {
        for triangle in indices.chunks_exact_mut(3) {
            triangle.swap(1, 2);
        }
    }
    let points = select(points, &kept);
    let positions: Vec<Vec3> = points.iter().map(|&point| shapes.mean[point as usize]).collect();
    // These normals only decide the smoothing groups. A mesh whose vertices were merged becomes smooth all over.
    let template_normals = if template.points.is_empty() && !template.vertices.normals.is_empty() {
        let matrix = normal_matrix(&model_from_mesh.matrix3);
        template.vertices.normals.iter().map(|&normal| matrix * normal).collect()
    } else {
        vec![Vec3::Y; kept.len()]
    };
    let mut mesh = Mesh {
        topology: template.topology,
        indices,
        vertices: Arc::new(Vertices::new(positions.clone(), template_normals)),
        uvs: select(&template.uvs, &kept),
        colors: select(&template.colors, &kept),
        influences: is_rigged.then(|| select_influences(part, &kept)),
        material: template.material.clone(),
        ..Mesh::default()
    };
    let groups = SmoothingGroups::new(&mesh);
    let normals = groups.normals(&mesh, &positions);
    mesh.vertices = Arc::new(Vertices::new(positions, normals));

    let target_of = |(channel, component): (usize, &Vec<Vec3>)| {
        let offsets: Vec<Vec3> = points.iter().map(|&point| component[point as usize]).collect();
        morph_target(&mesh, &groups, channel, &offsets)
    };
    mesh.morph_targets = shapes.components.par_iter().enumerate().map(target_of).collect();
    (mesh, points)
}

/// Merges the vertices that an importer split only for their normals. Gives the vertices that are kept, in the order of
/// the file's points, and the mesh's indices into those.
fn merge_split_vertices(mesh: &Mesh, points: &[u32]) -> (Vec<usize>, Vec<u32>) {
    let was_split = !mesh.points.is_empty();
    let key = |vertex: usize| {
        if was_split {
            (points[vertex], mesh.uvs.get(vertex).map(|uv| uv.to_array().map(f32::to_bits)))
        } else {
            (vertex as u32, None)
        }
    };
    let mut kept: Vec<usize> = (0..points.len()).collect();
    kept.sort_by_key(|&vertex| key(vertex));
    kept.dedup_by_key(|vertex| key(*vertex));
    let new_index = |&vertex: &u32| kept.partition_point(|&other| key(other) < key(vertex as usize)) as u32;
    let indices = mesh.indices.iter().map(new_index).collect();
    (kept, indices)
}

/// The values of the kept vertices. An attribute that the mesh does not have stays empty.
fn select<T: Copy>(values: &[T], kept: &[usize]) -> Vec<T> {
    kept.iter().filter_map(|&vertex| values.get(vertex).copied()).collect()
}

/// A rigid part is bound fully to one joint, so that it can follow the shape as a skinned part does.
fn select_influences(part: &Part, kept: &[usize]) -> Influences {
    let mut selected = Influences::with_capacity(kept.len());
    for &vertex in kept {
        match part.skinned() {
            Some((_, influences)) => selected.push(influences.of(vertex).iter().copied(), 0),
            None => selected.push([Influence { joint: 0, weight: 1.0 }], 0),
        }
    }
    selected
}

fn morph_target(mesh: &Mesh, groups: &SmoothingGroups, channel: usize, offsets: &[Vec3]) -> MorphTarget {
    let rest = &mesh.vertices;
    let positions: Vec<Vec3> = rest.positions.iter().zip(offsets).map(|(position, offset)| position + offset).collect();
    let normals = groups.normals(mesh, &positions);
    let delta = |(vertex, normal): (usize, Vec3)| MorphDelta {
        vertex: vertex as u32,
        position: offsets[vertex],
        normal: normal - rest.normals[vertex],
    };
    MorphTarget { channel, ramp: Ramp::linear(), deltas: normals.into_iter().enumerate().map(delta).collect() }
}
