//! Polygon meshes to triangles, one mesh a material, with skins and blend shapes.

use super::material::Materials;
use super::{affine, vector};
use crate::base::diagnostic::Result;
use crate::base::limits::{self, check_numbers};
use crate::model::{Influence, Influences, Material, Mesh, MorphDelta, MorphTarget, Ramp, Skin, Skinning, Vertices};
use glam::{Affine3A, Vec2, Vec3, Vec4};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

/// By a mesh's id and its materials' ids, so that instances share their vertices.
#[derive(Default)]
pub struct Meshes(HashMap<Vec<u32>, Vec<Arc<Mesh>>>);

impl Meshes {
    pub fn read(
        &mut self,
        source: &ufbx::Mesh,
        node: &ufbx::Node,
        materials: &mut Materials,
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
            let (material, uv_set) =
                materials.read(node.materials.get(part.index as usize).map(|material| &**material));
            let uvs =
                source.uv_sets.iter().find(|set| *set.name == *uv_set).map_or(&source.vertex_uv, |set| &set.vertex_uv);
            meshes.push(Arc::new(read_part(source, part, uvs, material)?));
        }
        Ok(unread.insert(meshes).clone())
    }
}

/// What may differ between the corners that meet at one control point.
#[derive(Clone, Copy, PartialEq)]
struct Corner {
    point: usize,
    normal: Vec3,
    uv: Vec2,
    color: Vec4,
}

const NONE: u32 = u32::MAX;

fn read_part(
    source: &ufbx::Mesh,
    part: &ufbx::MeshPart,
    uvs: &ufbx::VertexVec2,
    mut material: Arc<Material>,
) -> Result<Mesh> {
    // Colour sets beside a texture are masks for a game's shader, not paint.
    let is_painted = source.vertex_color.exists
        && material.base_texture.is_none()
        && source.vertex_color.values.iter().any(|color| color.x + color.y + color.z > 0.0);
    let corner_at = |index: usize| Corner {
        point: source.vertex_indices[index] as usize,
        normal: if source.vertex_normal.exists {
            vector(source.vertex_normal[index]).normalize_or_zero()
        } else {
            Vec3::ZERO
        },
        uv: if uvs.exists { Vec2::new(uvs[index].x as f32, 1.0 - uvs[index].y as f32) } else { Vec2::ZERO },
        color: Some(&source.vertex_color)
            .filter(|_| is_painted)
            .map_or(Vec4::ONE, |colors| glam::dvec4(colors[index].x, colors[index].y, colors[index].z, 1.0).as_vec4()),
    };
    // The vertices of each control point form a chain, from the newest back.
    let (mut newest, mut older) = (vec![NONE; source.num_vertices], Vec::new());
    let (mut corners, mut indices, mut triangles): (Vec<Corner>, Vec<u32>, Vec<u32>) = Default::default();
    let mut diagonals = Vec::new();
    for face in part.face_indices.iter().map(|&face| source.faces[face as usize]) {
        ufbx::triangulate_face_vec(&mut triangles, source, face);
        // A polygon's own sides join corners that follow one another round it.
        let is_diagonal = |from: u32, to: u32| u8::from(![1, face.num_indices - 1].contains(&from.abs_diff(to)));
        diagonals.extend(
            triangles
                .as_chunks()
                .0
                .iter()
                .map(|&[a, b, c]| is_diagonal(b, c) | is_diagonal(c, a) << 1 | is_diagonal(a, b) << 2),
        );
        for corner in triangles.iter().map(|&index| corner_at(index as usize)) {
            // A fan's hub may have thousands of corners; its latest few are the ones that recur.
            let known = chain(&older, newest[corner.point]).take(16).find(|&vertex| corners[vertex as usize] == corner);
            indices.push(known.unwrap_or_else(|| {
                older.push(std::mem::replace(&mut newest[corner.point], corners.len() as u32));
                corners.push(corner);
                newest[corner.point]
            }));
        }
    }

    let positions: Vec<Vec3> = corners.iter().map(|corner| vector(source.vertices[corner.point])).collect();
    let normals = corners.iter().filter(|_| source.vertex_normal.exists).map(|corner| corner.normal).collect();
    let uvs: Vec<Vec2> = corners.iter().filter(|_| uvs.exists).map(|corner| corner.uv).collect();
    let colors: Vec<Vec4> = corners.iter().filter(|_| is_painted).map(|corner| corner.color).collect();
    [bytemuck::cast_slice(&positions), bytemuck::cast_slice(&uvs), bytemuck::cast_slice(&colors)]
        .into_iter()
        .try_for_each(check_numbers)?;
    if is_painted {
        Arc::make_mut(&mut material).base_color = Vec3::ONE.extend(material.base_color.w);
    }
    Ok(Mesh {
        indices,
        vertices: Arc::new(Vertices::new(positions, normals)),
        uvs,
        diagonals,
        points: corners.iter().map(|corner| corner.point as u32).collect(),
        colors,
        influences: source.skin_deformers.first().map(|skin| read_influences(skin, &corners)).transpose()?,
        morph_targets: read_morph_targets(source, |point| {
            chain(&older, newest.get(point as usize).copied().unwrap_or(NONE)).collect()
        })?,
        material,
        ..Mesh::default()
    })
}

fn chain(older: &[u32], first: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(first), |&vertex| older.get(vertex as usize).copied())
        .take_while(|&vertex| vertex != NONE)
}

/// The skin's last joint is the mesh's own node, given as `own`: vertices without weights stay with it.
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
    Ok(Some(Arc::new(Skin { joints, joint_from_mesh, method })))
}

fn read_influences(skin: &ufbx::SkinDeformer, corners: &[Corner]) -> Result<Influences> {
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
    check_numbers(&influences.dual_quaternion_shares).map(|()| influences)
}

fn read_morph_targets(source: &ufbx::Mesh, vertices_of: impl Fn(u32) -> Vec<u32>) -> Result<Vec<MorphTarget>> {
    let mut targets = Vec::new();
    for channel in source.blend_deformers.iter().flat_map(|deformer| &deformer.channels) {
        let peaks: Vec<f32> = channel.keyframes.iter().map(|key| key.target_weight as f32).collect();
        check_numbers(&peaks)?;
        for (key, &peak) in channel.keyframes.iter().zip(&peaks) {
            let mut deltas = Vec::new();
            for (at, (&point, &offset)) in key.shape.offset_vertices.iter().zip(&key.shape.position_offsets).enumerate()
            {
                let weight = key.shape.offset_weights.get(at).map_or(1.0, |&weight| weight as f32);
                let [position, normal] = [Some(&offset), key.shape.normal_offsets.get(at)]
                    .map(|offset| offset.map_or(Vec3::ZERO, |&offset| vector(offset) * weight));
                check_numbers(bytemuck::cast_slice(&[position, normal]))?;
                deltas.extend(vertices_of(point).into_iter().map(|vertex| MorphDelta { vertex, position, normal }));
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
