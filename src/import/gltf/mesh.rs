//! Converts glTF primitives to meshes.

use super::accessor::{Accessors, Count, Values};
use super::document::{Document, index_in, item};
use super::draco::Draco;
use super::material::SourceMaterial;
use crate::base::diagnostic::{Error, Result, bail, ensure};
use crate::base::limits;
use crate::model::{Influence, Influences, Material, Mesh, MorphDelta, MorphTarget, Ramp, Topology, Vertices};
use glam::{Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive};
use gltf::json::validation::Checked;
use serde_json::Value;
use std::sync::Arc;

/// Reads a mesh's primitives, leaving out those that draw nothing.
pub fn read(
    document: &Document,
    mesh: usize,
    accessors: &Accessors,
    materials: &[SourceMaterial],
) -> Result<Vec<Arc<Mesh>>> {
    let mut meshes = Vec::new();
    let mut vertex_count = 0;
    let mut index_count = 0;
    for (index, primitive) in document.root.meshes[mesh].primitives.iter().enumerate() {
        let raw = &document.raw["meshes"][mesh]["primitives"][index];
        let Some(mesh) = read_primitive(primitive, raw, accessors, materials)? else { continue };
        vertex_count = limits::VERTICES.check(vertex_count + mesh.vertices.positions.len())?;
        index_count = limits::INDICES.check(index_count + mesh.indices.len())?;
        meshes.push(Arc::new(mesh));
    }
    Ok(meshes)
}

/// Reads a primitive's vertex attributes, compressed or not, and keeps only the vertices that it uses.
struct Attributes<'a> {
    accessors: &'a Accessors<'a>,
    by_name: &'a Value,
    draco: Option<Draco<'a>>,
    count: Count,
    /// The vertices to keep, or `None` to keep all.
    used: Option<Vec<u32>>,
}

impl Attributes<'_> {
    fn read(&self, name: &str) -> Result<Option<Values<f32>>> {
        let Some(accessor) = index_in(&self.by_name[name]) else { return Ok(None) };
        let compressed = match &self.draco {
            Some(draco) => draco.attribute(name, self.accessors.scale(accessor)?)?,
            None => None,
        };
        let values = match compressed {
            Some(values) => values,
            None => self.accessors.floats(accessor, self.count).map_err(|error| error.context(name))?,
        };
        if let Count::Exactly(count) = self.count {
            ensure!(
                values.numbers.len() == count * values.width,
                "{name} does not have one element for each of {count} vertices"
            );
        }
        Ok(Some(self.keep_used(values)))
    }

    fn arrays<const WIDTH: usize>(&self, name: &str) -> Result<Option<Vec<[f32; WIDTH]>>> {
        self.read(name)?.map(|values| values.into_arrays().map_err(|error| error.context(name))).transpose()
    }

    /// Reads an attribute as vectors. The list is empty if the primitive does not have it.
    fn vectors<V: From<[f32; WIDTH]>, const WIDTH: usize>(&self, name: &str) -> Result<Vec<V>> {
        Ok(self.arrays(name)?.unwrap_or_default().into_iter().map(V::from).collect())
    }

    fn uvs(&self, set: u64) -> Result<Vec<Vec2>> {
        self.vectors::<Vec2, 2>(&format!("TEXCOORD_{set}"))
    }

    fn colors(&self) -> Result<Vec<Vec4>> {
        let Some(colors) = self.read("COLOR_0")? else { return Ok(Vec::new()) };
        if colors.width == 3 {
            return Ok(colors.numbers.chunks(3).map(|rgb| Vec3::from_slice(rgb).extend(1.0)).collect());
        }
        Ok(colors.into_arrays()?.into_iter().map(Vec4::from).collect())
    }

    fn keep_used(&self, values: Values<f32>) -> Values<f32> {
        let Some(used) = &self.used else { return values };
        let numbers = used.iter().flat_map(|&vertex| &values.numbers[vertex as usize * values.width..][..values.width]);
        Values { width: values.width, numbers: numbers.copied().collect() }
    }
}

fn read_primitive(
    primitive: &Primitive,
    raw: &Value,
    accessors: &Accessors,
    materials: &[SourceMaterial],
) -> Result<Option<Mesh>> {
    let draco = Draco::decode(raw, accessors)?;
    let mut attributes = Attributes { accessors, by_name: &raw["attributes"], draco, count: Count::Any, used: None };
    let Some(positions) = attributes.read("POSITION")? else { return Ok(None) };
    let count = limits::VERTICES.check(positions.numbers.len() / positions.width)?;
    let Checked::Valid(mode) = primitive.mode else { bail!("a primitive's mode is unknown") };
    let (topology, mut indices) = match (&attributes.draco, primitive.indices) {
        (Some(draco), _) if mode != Mode::Points => (Topology::Triangles, draco.indices()),
        (None, Some(indices)) => assemble(mode, accessors.indices(indices)?),
        _ => assemble(mode, (0..count as u32).collect()),
    };
    let Some(&highest) = indices.iter().max() else { return Ok(None) };
    ensure!((highest as usize) < count, "index {highest} is out of range: there are {count} vertices");
    attributes.count = Count::Exactly(count);
    attributes.used = drop_unused(&mut indices, count);

    let positions: Vec<Vec3> = attributes.keep_used(positions).into_arrays()?.into_iter().map(Vec3::from).collect();
    let normals = attributes.vectors::<Vec3, 3>("NORMAL")?;
    let material = primitive.material.map(|index| item(materials, index, "material")).transpose()?;
    let (first_set, second_set) = material.map_or((0, None), |material| material.uv_sets);
    let colors = attributes.colors()?;
    let material = match material {
        Some(source) => source.material.clone(),
        None if colors.is_empty() => Arc::default(),
        None => Arc::new(Material::plain(Vec4::ONE)),
    };
    Ok(Some(Mesh {
        topology,
        indices,
        uvs: attributes.uvs(first_set)?,
        second_uvs: second_set.map_or(Ok(Vec::new()), |set| attributes.uvs(set))?,
        diagonals: Vec::new(),
        cage_distances: Vec::new(),
        source: None,
        points: Vec::new(),
        colors,
        influences: read_influences(&attributes, positions.len())?,
        morph_targets: read_morph_targets(primitive, &attributes, positions.len())?,
        vertices: Arc::new(Vertices::new(positions, normals)),
        material,
    }))
}

/// Unrolls strips, fans and loops into lists.
fn assemble(mode: Mode, mut order: Vec<u32>) -> (Topology, Vec<u32>) {
    match mode {
        Mode::Points => (Topology::Points, order),
        Mode::Lines => (Topology::Lines, order.as_chunks::<2>().0.concat()),
        Mode::LineStrip | Mode::LineLoop => {
            if mode == Mode::LineLoop && order.len() > 2 {
                order.push(order[0]);
            }
            (Topology::Lines, order.windows(2).flatten().copied().collect())
        }
        Mode::Triangles => {
            order.truncate(order.len() / 3 * 3);
            (Topology::Triangles, order)
        }
        Mode::TriangleStrip => {
            let triangles =
                order.windows(3).enumerate().flat_map(|(step, run)| [run[0], run[1 + step % 2], run[2 - step % 2]]);
            (Topology::Triangles, triangles.collect())
        }
        Mode::TriangleFan => {
            (Topology::Triangles, order.windows(2).skip(1).flat_map(|pair| [pair[0], pair[1], order[0]]).collect())
        }
    }
}

/// Renumbers `indices` to skip unused vertices, and returns the used ones, or `None` if all are used.
///
/// Primitives often share one large accessor, of which each uses a small part.
fn drop_unused(indices: &mut [u32], count: usize) -> Option<Vec<u32>> {
    let mut is_used = vec![false; count];
    for &index in indices.iter() {
        is_used[index as usize] = true;
    }
    if !is_used.contains(&false) {
        return None;
    }
    let used: Vec<u32> = (0..count as u32).filter(|&vertex| is_used[vertex as usize]).collect();
    let mut renumbered = vec![0; count];
    for (&old, new) in used.iter().zip(0..) {
        renumbered[old as usize] = new;
    }
    for index in indices {
        *index = renumbered[*index as usize];
    }
    Some(used)
}

fn read_influences(attributes: &Attributes, count: usize) -> Result<Option<Influences>> {
    let mut sets = Vec::new();
    while let Some(joints) = attributes.arrays::<4>(&format!("JOINTS_{}", sets.len()))? {
        let Some(weights) = attributes.arrays::<4>(&format!("WEIGHTS_{}", sets.len()))? else {
            bail!("JOINTS_{0} has no WEIGHTS_{0}", sets.len())
        };
        sets.push((joints, weights));
    }
    let Some((first_joints, _)) = sets.first() else { return Ok(None) };
    let mut influences = Influences::with_capacity(count);
    for (vertex, first) in first_joints.iter().enumerate() {
        let pairs = sets.iter().flat_map(|(joints, weights)| joints[vertex].into_iter().zip(weights[vertex]));
        influences.push(pairs.map(|(joint, weight)| Influence { joint: joint as u32, weight }), first[0] as u32);
    }
    Ok(Some(influences))
}

fn read_morph_targets(primitive: &Primitive, attributes: &Attributes, count: usize) -> Result<Vec<MorphTarget>> {
    let offsets = |accessor: Option<_>| match accessor {
        Some(accessor) => attributes.keep_used(attributes.accessors.floats(accessor, attributes.count)?).into_arrays(),
        None => Ok(vec![[0.0; 3]; count]),
    };
    let mut targets = Vec::new();
    for (channel, target) in primitive.targets.iter().flatten().enumerate() {
        let in_target = |error: Error| error.context(format!("morph target {channel}"));
        let positions = offsets(target.positions).map_err(in_target)?;
        let normals = offsets(target.normals).map_err(in_target)?;
        let deltas = positions.into_iter().zip(normals).zip(0..).map(|((position, normal), vertex)| MorphDelta {
            vertex,
            position: position.into(),
            normal: normal.into(),
        });
        let deltas = deltas.filter(|delta| delta.position != Vec3::ZERO || delta.normal != Vec3::ZERO).collect();
        targets.push(MorphTarget { channel, ramp: Ramp::linear(), deltas });
    }
    Ok(targets)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_fans_and_loops_unroll_with_their_winding() {
        let unrolled = |mode| assemble(mode, vec![0, 1, 2, 3]).1;
        assert_eq!(unrolled(Mode::TriangleStrip), [0, 1, 2, 1, 3, 2]);
        assert_eq!(unrolled(Mode::TriangleFan), [1, 2, 0, 2, 3, 0]);
        assert_eq!(unrolled(Mode::LineLoop), [0, 1, 1, 2, 2, 3, 3, 0]);
        assert_eq!(unrolled(Mode::Triangles), [0, 1, 2]);
    }
}
