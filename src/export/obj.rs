//! Writes one frame's meshes as Wavefront OBJ, with an object for each mesh.
//!
//! A mesh that has its file's polygons is written with them, over its points in the file's order. Other meshes are
//! written as triangles, lines or points over their own vertices.

use crate::base::escape::obj_name;
use crate::base::math::normal_matrix;
use crate::character::deform::DeformedPart;
use crate::eval::Frame;
use crate::model::Topology;
use glam::{Affine3A, Vec2, Vec3};
use std::io::{self, Write};

/// The index of the next entry of each list. OBJ numbers each of the three through the whole file, from 1.
struct NextIndices {
    position: usize,
    uv: usize,
    normal: usize,
}

pub fn write(frame: &Frame, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# sweatbox, frame {}: metres, Y up", frame.number)?;
    let mut next = NextIndices { position: 1, uv: 1, normal: 1 };
    for actor in frame.cast() {
        let parts = &actor.model.parts;
        for face_sets in actor.deformed.parts.chunk_by(|a, b| parts[b.part].continues(&parts[a.part])) {
            let first = &face_sets[0];
            if !first.mesh.is_guide() {
                writeln!(out, "o {}", obj_name(&format!("{}/{}", actor.name, parts[first.part].name)))?;
                write_mesh(face_sets, &(actor.world_from_model() * first.model_from_vertices), &mut next, out)?;
            }
        }
    }
    Ok(())
}

fn write_mesh(
    face_sets: &[DeformedPart],
    world_from_vertices: &Affine3A,
    next: &mut NextIndices,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut positions = Vec::new();
    for part in face_sets {
        for (vertex, &position) in part.vertices.positions.iter().enumerate() {
            let point = point_of(part, vertex);
            positions.resize(positions.len().max(point + 1), None);
            positions[point] = Some(position);
        }
    }
    // A point that is in no face is left out, since nothing deforms it.
    let mut point_indices = Vec::with_capacity(positions.len());
    for position in positions {
        point_indices.push(next.position);
        if let Some(position) = position {
            let Vec3 { x, y, z } = world_from_vertices.transform_point3(position);
            writeln!(out, "v {x} {y} {z}")?;
            next.position += 1;
        }
    }
    for part in face_sets {
        write_uvs_and_normals(part, world_from_vertices, out)?;
        if let Some(source) = part.mesh.source.as_ref().filter(|_| face_sets.len() > 1) {
            match source.face_set_name.as_str() {
                "" => writeln!(out, "usemtl set{}", source.face_set)?,
                name => writeln!(out, "usemtl {}", obj_name(name))?,
            }
        }
        write_elements(part, part.is_clockwise(world_from_vertices), &point_indices, next, out)?;
        next.uv += part.mesh.uvs.len();
        next.normal += part.vertices.normals.len();
    }
    Ok(())
}

fn point_of(part: &DeformedPart, vertex: usize) -> usize {
    if part.mesh.source.is_some() { part.mesh.points[vertex] as usize } else { vertex }
}

fn write_uvs_and_normals(part: &DeformedPart, world_from_vertices: &Affine3A, out: &mut dyn Write) -> io::Result<()> {
    // In OBJ, V runs up the texture. In a model it runs down, as in glTF.
    for Vec2 { x, y } in &part.mesh.uvs {
        writeln!(out, "vt {x} {}", 1.0 - y)?;
    }
    let world_from_normals = normal_matrix(&world_from_vertices.matrix3);
    for &normal in &part.vertices.normals {
        let Vec3 { x, y, z } = (world_from_normals * normal).normalize_or(Vec3::Y);
        writeln!(out, "vn {x:.6} {y:.6} {z:.6}")?;
    }
    Ok(())
}

/// Writes the part's faces, lines or points. Faces always run anticlockwise.
fn write_elements(
    part: &DeformedPart,
    is_mirrored: bool,
    point_indices: &[usize],
    next: &NextIndices,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mesh = &part.mesh;
    let (keyword, size) = match mesh.topology {
        Topology::Triangles => ("f", 3),
        Topology::Lines => ("l", 2),
        Topology::Points => ("p", 1),
    };
    let is_face = mesh.topology == Topology::Triangles;
    let has_uvs = is_face && !mesh.uvs.is_empty();
    let has_normals = is_face && !part.vertices.normals.is_empty();
    let mut write_element = |vertices: &[u32], is_reversed: bool| {
        write!(out, "{keyword}")?;
        for corner in 0..vertices.len() {
            let vertex = vertices[if is_reversed && corner > 0 { vertices.len() - corner } else { corner }] as usize;
            let position = point_indices[point_of(part, vertex)];
            let uv = next.uv + vertex;
            let normal = next.normal + vertex;
            match (has_uvs, has_normals) {
                (true, true) => write!(out, " {position}/{uv}/{normal}")?,
                (true, false) => write!(out, " {position}/{uv}")?,
                (false, true) => write!(out, " {position}//{normal}")?,
                (false, false) => write!(out, " {position}")?,
            }
        }
        writeln!(out)
    };
    match &mesh.source {
        Some(source) => {
            source.faces.iter().try_for_each(|face| write_element(face, is_mirrored != source.polygons.is_clockwise))
        }
        None => mesh.indices.chunks(size).try_for_each(|element| write_element(element, is_face && is_mirrored)),
    }
}
