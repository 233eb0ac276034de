//! Turns the selected triangles of a draw list into draw calls, for each target that they are drawn into.

use super::draw_call::DrawCall;
use super::geometry::{Geometry, GeometryCache, Packers, indices_of};
use super::materials::{MaterialCache, alpha_cutoff, uv_transform_rows};
use super::style::{AlphaMode, MeshInstance, MeshStyle};
use crate::base::diagnostic::Result;
use crate::render::cull::{PanelSelection, Selection};
use crate::render::device::{BufferRange, Gpu, Packer};
use crate::render::draw::{DrawList, MeshDraw};
use crate::render::layout::{BlendedPiece, PanelLayout, blended_batches};
use glam::{Mat4, Vec3};
use rayon::prelude::*;

/// A mesh may dip into the floor by this fraction of the subject's size before it fades, so that a resting sole stays solid.
const FLOOR_TOLERANCE: f32 = 0.003;
/// A mesh is drawn whole unless culling has dropped this many of its triangles. Its instances can then share a draw call.
const MIN_DROPPED_TRIANGLES: usize = 32;

pub struct MeshCache {
    geometry: GeometryCache,
    pub materials: MaterialCache,
}

/// In each target, the opaque and masked draw calls keep the list's order.
#[derive(Default)]
pub struct PanelDraws {
    /// A mesh with a blended material has a masked call for its solid parts. Blended calls for the rest come last.
    pub camera: Vec<DrawCall>,
    pub prepass: Vec<DrawCall>,
    /// There is one list for each layer of the shadow map that must be drawn.
    pub shadows: Vec<Vec<DrawCall>>,
}

impl MeshCache {
    pub fn new(gpu: &Gpu) -> Self {
        Self { geometry: GeometryCache::new(gpu), materials: MaterialCache::new(gpu) }
    }

    /// This fails if a texture can no longer be read.
    pub fn draw_calls(
        &mut self,
        gpu: &Gpu,
        list: &DrawList,
        layout: &PanelLayout,
        selection: &PanelSelection,
    ) -> Result<PanelDraws> {
        self.geometry.prune();
        let is_drawn = |index: usize, mesh: &MeshDraw| {
            let is_seen = [&selection.camera].into_iter().chain(&selection.prepass).any(|target| target.has_any(index));
            let casts = mesh.casts_shadow && selection.shadows.iter().any(|layer| layer.has_any(index));
            (is_seen || casts) && !mesh.mesh.indices.is_empty()
        };
        let styles: Vec<_> = list.meshes.par_iter().map(|mesh| MeshStyle::of(mesh, &list.lighting)).collect();
        let drawn: Vec<usize> = (0..list.meshes.len()).filter(|&index| is_drawn(index, &list.meshes[index])).collect();
        self.materials.prepare(gpu, list, layout, &styles, &drawn)?;

        let mut packers = Packers { lasting: Packer::new(gpu), passing: Packer::new(gpu) };
        let mut whole: Vec<Option<DrawCall>> = vec![None; list.meshes.len()];
        if !drawn.is_empty() {
            let instances: Vec<_> =
                drawn.par_iter().map(|&index| instance(&list.meshes[index], list, layout)).collect();
            let instances = packers.passing.push(&instances);
            for (number, &index) in (0..).zip(&drawn) {
                let mesh = &list.meshes[index];
                let style = styles[index];
                let Geometry { attributes, indices } = self.geometry.whole(&mut packers, mesh, style);
                whole[index] = Some(DrawCall {
                    style,
                    material: self.materials.base(gpu, &mesh.material, style),
                    pbr_material: self.materials.pbr(gpu, &mesh.material, style),
                    vertex_buffers: with_instances(attributes, &instances),
                    indices,
                    instances: number..number + 1,
                    scissor: None,
                });
            }
        }

        let packer = &mut packers.passing;
        let mut calls = |target, casters_only| selected_calls(packer, list, &whole, target, casters_only);
        let mut draws = PanelDraws {
            camera: calls(&selection.camera, false),
            prepass: selection.prepass.as_ref().map_or(Vec::new(), |prepass| calls(prepass, false)),
            shadows: selection.shadows.iter().map(|layer| calls(layer, true)).collect(),
        };
        for mut batch in blended_batches(list, &layout.mesh_view) {
            let index = batch[0].mesh as usize;
            if let Some(visible) = selection.camera.subset(index) {
                batch.retain(|piece| visible.contains(piece.triangle));
            }
            if let Some(masked) = &whole[index]
                && !batch.is_empty()
            {
                draws.camera.push(self.blended_call(packer, &list.meshes[index], masked, &batch));
            }
        }
        Ok(draws)
    }

    fn blended_call(
        &mut self,
        packer: &mut Packer,
        mesh: &MeshDraw,
        masked: &DrawCall,
        pieces: &[BlendedPiece],
    ) -> DrawCall {
        // The prepass holds what is behind a blended surface, so that occlusion is not its own.
        let style = MeshStyle { alpha_mode: AlphaMode::Blended, has_occlusion: false, ..masked.style };
        if pieces.iter().all(|piece| piece.weights == Vec3::AXES) {
            let indices = packer.push(&indices_of(mesh, pieces.iter().map(|piece| piece.triangle)));
            return DrawCall { style, indices, ..masked.clone() };
        }
        let Geometry { attributes, indices } = self.geometry.pieces(packer, mesh, style, pieces);
        let [.., instances] = &masked.vertex_buffers;
        DrawCall { style, vertex_buffers: with_instances(attributes, instances), indices, ..masked.clone() }
    }
}

fn with_instances(attributes: [BufferRange; 6], instances: &BufferRange) -> [BufferRange; 7] {
    let [positions, normals, uvs, colors, second_uvs, wire_coordinates] = attributes;
    [positions, normals, uvs, colors, second_uvs, wire_coordinates, instances.clone()]
}

/// `whole` has the call that draws all of each mesh, unless no target shows it.
fn selected_calls(
    packer: &mut Packer,
    list: &DrawList,
    whole: &[Option<DrawCall>],
    selection: &Selection,
    casters_only: bool,
) -> Vec<DrawCall> {
    let meshes = list.meshes.par_iter().zip(whole).enumerate();
    let selected = meshes.filter_map(|(index, (mesh, call))| {
        if !selection.has_any(index) || (casters_only && !mesh.casts_shadow) {
            return None;
        }
        let subset =
            selection.subset(index).filter(|set| set.count() + MIN_DROPPED_TRIANGLES <= mesh.mesh.triangles().len());
        Some((call.as_ref()?, selection.scissor(index), subset.map(|set| indices_of(mesh, set.iter()))))
    });
    let mut calls: Vec<DrawCall> = Vec::new();
    for (call, scissor, subset) in selected.collect::<Vec<_>>() {
        let call = DrawCall { scissor, ..call.clone() };
        match (subset, calls.last_mut()) {
            (Some(indices), _) => calls.push(DrawCall { indices: packer.push(&indices), ..call }),
            (None, Some(last)) if last.can_instance(&call) => last.instances.end += 1,
            (None, _) => calls.push(call),
        }
    }
    calls
}

fn instance(mesh: &MeshDraw, list: &DrawList, layout: &PanelLayout) -> MeshInstance {
    let rows = Mat4::from(list.point_from_vertices(mesh)).transpose();
    let subject_size = list.lighting.subject_size;
    let covered_below = match list.floor {
        Some(floor) if layout.shows_floor && mesh.sinks_into_floor => floor.height - FLOOR_TOLERANCE * subject_size,
        // A height well below the mesh covers none of it.
        _ => mesh.corners().map(|corner| corner.y).fold(f32::MAX, f32::min) - subject_size,
    };
    let [row_u, row_v] = uv_transform_rows(mesh.material.base_texture.as_ref());
    MeshInstance {
        rows: [rows.x_axis, rows.y_axis, rows.z_axis],
        base_color: mesh.material.base_color,
        row_u_and_cutoff: row_u.extend(alpha_cutoff(&mesh.material)),
        row_v_and_floor: row_v.extend(covered_below - list.view.position().y),
    }
}
