//! Writes one frame's meshes as Wavefront OBJ, with an object for each part.

use crate::base::escape::obj_name;
use crate::base::math::normal_matrix;
use crate::character::deform::DeformedPart;
use crate::eval::Frame;
use crate::model::Topology;
use glam::{Affine3A, Vec2, Vec3};
use std::io::{self, Write};

/// The OBJ indices of a part's first vertex. OBJ numbers each of the three lists through the whole file, from 1.
struct FirstIndices {
    position: usize,
    uv: usize,
    normal: usize,
}

pub fn write(frame: &Frame, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# sweatbox, frame {}: metres, Y up", frame.number)?;
    let mut first = FirstIndices { position: 1, uv: 1, normal: 1 };
    for actor in frame.cast() {
        for part in actor.deformed.parts.iter().filter(|part| !part.mesh.is_guide()) {
            let world_from_vertices = actor.world_from_model() * part.model_from_vertices;
            writeln!(out, "o {}", obj_name(&format!("{}/{}", actor.name, actor.model.parts[part.part].name)))?;
            write_vertices(part, &world_from_vertices, out)?;
            write_elements(part, &world_from_vertices, &first, out)?;
            first.position += part.vertices.positions.len();
            first.uv += part.mesh.uvs.len();
            first.normal += part.vertices.normals.len();
        }
    }
    Ok(())
}

fn write_vertices(part: &DeformedPart, world_from_vertices: &Affine3A, out: &mut dyn Write) -> io::Result<()> {
    for &position in &part.vertices.positions {
        let Vec3 { x, y, z } = world_from_vertices.transform_point3(position);
        writeln!(out, "v {x} {y} {z}")?;
    }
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

/// Writes the part's faces, lines or points. Faces always run counter-clockwise.
fn write_elements(
    part: &DeformedPart,
    world_from_vertices: &Affine3A,
    first: &FirstIndices,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mesh = &part.mesh;
    let (keyword, corners): (_, &[usize]) = match mesh.topology {
        Topology::Triangles if part.is_clockwise(world_from_vertices) => ("f", &[0, 2, 1]),
        Topology::Triangles => ("f", &[0, 1, 2]),
        Topology::Lines => ("l", &[0, 1]),
        Topology::Points => ("p", &[0]),
    };
    let is_face = mesh.topology == Topology::Triangles;
    let has_uvs = is_face && !mesh.uvs.is_empty();
    let has_normals = is_face && !part.vertices.normals.is_empty();
    for element in mesh.indices.chunks(corners.len()) {
        write!(out, "{keyword}")?;
        for &corner in corners {
            let vertex = element[corner] as usize;
            let [position, uv, normal] = [first.position, first.uv, first.normal].map(|first| first + vertex);
            match (has_uvs, has_normals) {
                (true, true) => write!(out, " {position}/{uv}/{normal}")?,
                (true, false) => write!(out, " {position}/{uv}")?,
                (false, true) => write!(out, " {position}//{normal}")?,
                (false, false) => write!(out, " {position}")?,
            }
        }
        writeln!(out)?;
    }
    Ok(())
}
