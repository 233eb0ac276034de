//! Triangulates polygon meshes into one mesh for each material, with their skins and blend shapes.

use super::material::{MaterialReader, PartLook};
use super::polygons::{self, MaterialMesh};
use super::values::{affine, vector};
use crate::base::diagnostic::Result;
use crate::base::limits::{self, check_numbers};
use crate::model::{Influence, Influences, Mesh, MorphDelta, MorphTarget, Ramp, Skin, Skinning, Vertices};
use glam::{Affine3A, Vec2, Vec3, Vec4};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

/// Converted meshes by the ids of the mesh and its materials, so that instances share their vertices.
#[derive(Default)]
pub struct MeshCache(HashMap<Vec<u32>, Vec<Arc<Mesh>>>);

impl MeshCache {
    pub fn read(
        &mut self,
        source: &ufbx::Mesh,
        node: &ufbx::Node,
        materials: &mut MaterialReader,
    ) -> Result<Vec<Arc<Mesh>>> {
        let key = [source.element.typed_id]
            .into_iter()
            .chain(node.materials.iter().map(|material| material.element.typed_id))
            .collect();
        let unread = match self.0.entry(key) {
            Entry::Occupied(known) => return Ok(known.get().clone()),
            Entry::Vacant(unread) => unread,
        };
        limits::INDICES.check(source.num_triangles as u64 * 3)?;
        let mut meshes = Vec::new();
        for part in source.material_parts.iter().filter(|part| part.num_triangles > 0) {
            meshes.push(read_part(source, part, materials.read(node, source, part))?);
        }
        Ok(unread.insert(polygons::attach(source, meshes)).clone())
    }
}

/// One corner of a polygon. Corners at the same control point may differ in everything else.
#[derive(Clone, Copy, PartialEq)]
struct FaceVertex {
    point: usize,
    normal: Vec3,
    uv: Vec2,
    color: Vec4,
}

const NONE: u32 = u32::MAX;
/// The hub of a triangle fan may have thousands of vertices. Only its latest few recur, so the search stops there.
const MAX_WELD_CANDIDATES: usize = 16;

/// Merges equal corners into one vertex. The vertices of each control point form a linked list, newest first.
struct Welder {
    vertices: Vec<FaceVertex>,
    /// For each control point, its newest vertex, or `NONE`.
    newest: Vec<u32>,
    /// For each vertex, the previous one at the same control point, or `NONE`.
    previous: Vec<u32>,
}

impl Welder {
    fn new(control_points: usize) -> Self {
        Self { vertices: Vec::new(), newest: vec![NONE; control_points], previous: Vec::new() }
    }

    fn vertices_of(&self, point: usize) -> impl Iterator<Item = u32> {
        std::iter::successors(self.newest.get(point).copied(), |&vertex| self.previous.get(vertex as usize).copied())
            .take_while(|&vertex| vertex != NONE)
    }

    /// Returns the index of a corner's vertex, adding one if there is none yet.
    fn weld(&mut self, corner: FaceVertex) -> u32 {
        let equal = self
            .vertices_of(corner.point)
            .take(MAX_WELD_CANDIDATES)
            .find(|&vertex| self.vertices[vertex as usize] == corner);
        if let Some(vertex) = equal {
            return vertex;
        }
        let vertex = self.vertices.len() as u32;
        self.vertices.push(corner);
        self.previous.push(self.newest[corner.point]);
        self.newest[corner.point] = vertex;
        vertex
    }
}

/// Returns a triangle's bits for `Mesh::diagonals`. An edge of the polygon itself joins two consecutive corners.
fn diagonal_bits([a, b, c]: [u32; 3], polygon_corners: u32) -> u8 {
    let is_diagonal = |from: u32, to: u32| u8::from(![1, polygon_corners - 1].contains(&from.abs_diff(to)));
    is_diagonal(b, c) | is_diagonal(c, a) << 1 | is_diagonal(a, b) << 2
}

fn read_part<'a>(source: &ufbx::Mesh, part: &'a ufbx::MeshPart, look: PartLook) -> Result<MaterialMesh<'a>> {
    let PartLook { material, uvs, paint } = look;
    let corner_at = |index: usize| FaceVertex {
        point: source.vertex_indices[index] as usize,
        normal: if source.vertex_normal.exists {
            vector(source.vertex_normal[index]).normalize_or_zero()
        } else {
            Vec3::ZERO
        },
        uv: if uvs.exists { Vec2::new(uvs[index].x as f32, 1.0 - uvs[index].y as f32) } else { Vec2::ZERO },
        color: paint.map_or(Vec4::ONE, |paint| paint.linear(source.vertex_color[index])),
    };
    let mut welder = Welder::new(source.num_vertices);
    let mut indices = Vec::new();
    let mut diagonals = Vec::new();
    let mut triangles = Vec::new();
    let mut triangle_corners = Vec::new();
    for face in part.face_indices.iter().map(|&face| source.faces[face as usize]) {
        ufbx::triangulate_face_vec(&mut triangles, source, face);
        diagonals.extend(triangles.as_chunks().0.iter().map(|&triangle| diagonal_bits(triangle, face.num_indices)));
        indices.extend(triangles.iter().map(|&index| welder.weld(corner_at(index as usize))));
        triangle_corners.extend(&triangles);
    }

    let corners = &welder.vertices;
    let positions: Vec<Vec3> = corners.iter().map(|corner| vector(source.vertices[corner.point])).collect();
    let normals = attribute(corners, source.vertex_normal.exists, |corner| corner.normal);
    let uvs = attribute(corners, uvs.exists, |corner| corner.uv);
    let colors = attribute(corners, paint.is_some(), |corner| corner.color);
    [bytemuck::cast_slice(&positions), bytemuck::cast_slice(&uvs), bytemuck::cast_slice(&colors)]
        .into_iter()
        .try_for_each(check_numbers)?;
    let mesh = Mesh {
        indices,
        vertices: Arc::new(Vertices::new(positions, normals)),
        uvs,
        diagonals,
        points: corners.iter().map(|corner| corner.point as u32).collect(),
        colors,
        influences: source.skin_deformers.first().map(|skin| read_influences(skin, corners)).transpose()?,
        morph_targets: read_morph_targets(source, &welder)?,
        material,
        ..Mesh::default()
    };
    Ok(MaterialMesh { part, mesh, triangle_corners })
}

/// Returns one value for each vertex, or an empty list if the mesh does not have the attribute.
fn attribute<T>(corners: &[FaceVertex], exists: bool, value: impl Fn(&FaceVertex) -> T) -> Vec<T> {
    if exists { corners.iter().map(value).collect() } else { Vec::new() }
}

/// Reads a mesh's first skin. `own` is the mesh's node and its offset from it.
///
/// That node is added as the last joint, so that vertices without weights stay with it.
pub fn read_skin(source: &ufbx::Mesh, node_index: &[usize], own: (usize, Affine3A)) -> Result<Option<Arc<Skin>>> {
    let Some(skin) = source.skin_deformers.first() else { return Ok(None) };
    let bind = |cluster: &ufbx::SkinCluster| match &cluster.bone_node {
        Some(bone) => Ok((node_index[bone.element.typed_id as usize], affine(&cluster.geometry_to_bone)?)),
        None => Ok(own),
    };
    let (joints, joint_from_mesh) =
        skin.clusters.iter().map(|cluster| bind(cluster)).chain([Ok(own)]).collect::<Result<_>>()?;
    let method = match skin.skinning_method {
        ufbx::SkinningMethod::DualQuaternion => Skinning::Dqs,
        ufbx::SkinningMethod::BlendedDqLinear => Skinning::Blend,
        ufbx::SkinningMethod::Linear | ufbx::SkinningMethod::Rigid => Skinning::Lbs,
    };
    Ok(Some(Arc::new(Skin { joints, joint_from_mesh, method, blends_scale_first: true })))
}

fn read_influences(skin: &ufbx::SkinDeformer, corners: &[FaceVertex]) -> Result<Influences> {
    check_numbers(&skin.weights.iter().map(|weight| weight.weight as f32).collect::<Vec<_>>())?;
    let mut influences = Influences::with_capacity(corners.len());
    for vertex in corners.iter().map(|corner| skin.vertices.get(corner.point)) {
        let weights = vertex.map_or(&[][..], |vertex| {
            &skin.weights.as_ref()[vertex.weight_begin as usize..][..vertex.num_weights as usize]
        });
        influences.push(
            weights.iter().map(|weight| Influence { joint: weight.cluster_index, weight: weight.weight as f32 }),
            skin.clusters.len() as u32,
        );
        if skin.skinning_method == ufbx::SkinningMethod::BlendedDqLinear {
            influences
                .dual_quaternion_shares
                .push(vertex.map_or(0.0, |vertex| vertex.dq_weight.clamp(0.0, 1.0) as f32));
        }
    }
    check_numbers(&influences.dual_quaternion_shares)?;
    Ok(influences)
}

fn read_morph_targets(source: &ufbx::Mesh, welder: &Welder) -> Result<Vec<MorphTarget>> {
    let mut targets = Vec::new();
    for channel in source.blend_deformers.iter().flat_map(|deformer| &deformer.channels) {
        let peaks: Vec<f32> = channel.keyframes.iter().map(|key| key.target_weight as f32).collect();
        check_numbers(&peaks)?;
        for (key, &peak) in channel.keyframes.iter().zip(&peaks) {
            let mut deltas = Vec::new();
            for (at, (&point, &offset)) in key.shape.offset_vertices.iter().zip(&key.shape.position_offsets).enumerate()
            {
                let weight = key.shape.offset_weights.get(at).map_or(1.0, |&weight| weight as f32);
                let position = vector(offset) * weight;
                let normal = key.shape.normal_offsets.get(at).map_or(Vec3::ZERO, |&normal| vector(normal) * weight);
                check_numbers(bytemuck::cast_slice(&[position, normal]))?;
                deltas.extend(welder.vertices_of(point as usize).map(|vertex| MorphDelta { vertex, position, normal }));
            }
            targets.push(MorphTarget {
                channel: channel.element.typed_id as usize,
                ramp: Ramp::in_between(peak, &peaks),
                deltas,
            });
        }
    }
    Ok(targets)
}
