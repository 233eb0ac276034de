//! A problem's vertices by the file's own numbers, and as a selection to paste into Maya or Blender.

use crate::character::rigging::SkinGraph;
use crate::model::{Model, Part};
use serde_json::Value;
use std::collections::BTreeSet;

/// Some vertices of one mesh.
#[derive(Clone, Debug)]
pub struct MeshVertices {
    pub mesh: String,
    /// The primitive of a glTF mesh, which numbers its vertices by itself. It is 0 in other formats.
    pub primitive: usize,
    /// These are in rising order.
    pub vertices: Vec<u32>,
    /// The number of vertices in the mesh's earlier primitives. An importer that joins them adds it.
    offset: u32,
}

/// The meshes that hold `points` of the graph, with that of the point `first` at the front.
pub fn mesh_vertices(model: &Model, graph: &SkinGraph, points: &[usize], first: usize) -> Vec<MeshVertices> {
    let is_chosen = graph.mask(points.iter().copied());
    let mut parts: Vec<usize> = (0..model.parts.len()).collect();
    parts.sort_by_key(|&part| part != graph.points[first].part);
    let mut meshes: Vec<MeshVertices> = Vec::new();
    for index in parts {
        let part = &model.parts[index];
        let chosen = graph.points_of_parts[index].iter().enumerate().filter(|&(_, &point)| is_chosen[point]);
        let numbers: BTreeSet<u32> =
            chosen.map(|(vertex, _)| part.mesh.points.get(vertex).copied().unwrap_or(vertex as u32)).collect();
        if numbers.is_empty() {
            continue;
        }
        let is_earlier_primitive = |other: &&_| part.mesh.points.is_empty() && is_same_mesh(part, other);
        let earlier: Vec<_> = model.parts[..index].iter().filter(is_earlier_primitive).collect();
        // The face sets of one mesh share its numbers.
        if let Some(known) = meshes.iter_mut().find(|known| known.mesh == part.name && known.primitive == earlier.len())
        {
            known.vertices = Vec::from_iter(numbers.union(&known.vertices.iter().copied().collect()).copied());
            continue;
        }
        meshes.push(MeshVertices {
            mesh: part.name.clone(),
            primitive: earlier.len(),
            vertices: Vec::from_iter(numbers),
            offset: earlier.iter().map(|other| other.mesh.vertices.positions.len() as u32).sum(),
        });
    }
    meshes
}

fn is_same_mesh(a: &Part, b: &Part) -> bool {
    a.node == b.node && a.name == b.name
}

impl MeshVertices {
    fn joined_numbers(&self) -> Vec<u32> {
        self.vertices.iter().map(|vertex| vertex + self.offset).collect()
    }
}

/// MEL and Python both read a JSON string, so a name cannot end its quotes.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// A MEL command.
pub fn for_maya(meshes: &[MeshVertices]) -> String {
    let mut command = String::from("select -r");
    for mesh in meshes {
        for run in mesh.joined_numbers().chunk_by(|a, b| a + 1 == *b) {
            let range = if let [first, .., last] = run { format!("{first}:{last}") } else { run[0].to_string() };
            command += &format!(" {}", quoted(&format!("{}.vtx[{range}]", mesh.mesh)));
        }
    }
    command + ";"
}

/// Python, to run in Object Mode. Blender makes up its own name for a node that has none, so the active object stands in.
pub fn for_blender(meshes: &[MeshVertices]) -> String {
    let names: BTreeSet<&str> = meshes.iter().map(|mesh| mesh.mesh.as_str()).collect();
    let mut script = String::from("import bpy");
    for name in names {
        let numbers: Vec<u32> =
            meshes.iter().filter(|mesh| mesh.mesh == name).flat_map(MeshVertices::joined_numbers).collect();
        script += &format!(
            "\nmesh = bpy.data.objects.get({}, bpy.context.active_object).data; chosen = set({numbers:?})\n\
             [part.foreach_set(\"select\", [False] * len(part)) for part in (mesh.polygons, mesh.edges)]\n\
             mesh.vertices.foreach_set(\"select\", [index in chosen for index in range(len(mesh.vertices))])",
            quoted(name)
        );
    }
    script
}
