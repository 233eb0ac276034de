//! One frame's meshes as Wavefront OBJ, an object for each part.

use crate::base::escape::obj_name;
use crate::base::math::normal_matrix;
use crate::eval::Frame;
use crate::model::Topology;
use glam::{Vec2, Vec3};
use std::io::{self, Write};

pub fn write(frame: &Frame, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# sweatbox, frame {}: metres, Y up", frame.number)?;
    // OBJ counts positions, texture coordinates and normals separately, each from 1.
    let mut firsts = [1_usize; 3];
    for (actor, part) in
        frame.cast().iter().flat_map(|actor| actor.deformed.parts.iter().map(move |part| (actor, part)))
    {
        let (mesh, vertices) = (&part.mesh, &part.vertices);
        let world_from_vertices = actor.world_from_model() * part.model_from_vertices;
        writeln!(out, "o {}", obj_name(&format!("{}/{}", actor.name, actor.model.parts[part.part].name)))?;
        for &position in &vertices.positions {
            let Vec3 { x, y, z } = world_from_vertices.transform_point3(position);
            writeln!(out, "v {x} {y} {z}")?;
        }
        for Vec2 { x, y } in &mesh.uvs {
            writeln!(out, "vt {x} {}", 1.0 - y)?;
        }
        let turn = normal_matrix(&world_from_vertices.matrix3);
        for &normal in &vertices.normals {
            let Vec3 { x, y, z } = (turn * normal).normalize_or(Vec3::Y);
            writeln!(out, "vn {x:.6} {y:.6} {z:.6}")?;
        }

        let (keyword, order): (_, &[usize]) = match mesh.topology {
            Topology::Triangles if part.is_clockwise(&world_from_vertices) => ("f", &[0, 2, 1]),
            Topology::Triangles => ("f", &[0, 1, 2]),
            Topology::Lines => ("l", &[0, 1]),
            Topology::Points => ("p", &[0]),
        };
        let is_face = mesh.topology == Topology::Triangles;
        for element in mesh.indices.chunks(order.len()) {
            write!(out, "{keyword}")?;
            for &corner in order {
                let [position, uv, normal] = firsts.map(|first| first + element[corner] as usize);
                match (is_face && !mesh.uvs.is_empty(), is_face && !vertices.normals.is_empty()) {
                    (true, true) => write!(out, " {position}/{uv}/{normal}")?,
                    (true, false) => write!(out, " {position}/{uv}")?,
                    (false, true) => write!(out, " {position}//{normal}")?,
                    (false, false) => write!(out, " {position}")?,
                }
            }
            writeln!(out)?;
        }
        firsts = [firsts[0] + vertices.positions.len(), firsts[1] + mesh.uvs.len(), firsts[2] + vertices.normals.len()];
    }
    Ok(())
}
