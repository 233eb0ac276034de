//! Keeps meshes on the device, and puts their draw calls in order.

use super::arc_cache::ArcCache;
use super::draw_call::DrawCall;
use super::materials::MaterialCache;
use super::style::{AlphaMode, MeshInstance, MeshStyle};
use super::upload::{MeshUploader, StaticBuffers};
use crate::model::{Alpha, CameraView, Mesh, Vertices};
use crate::render::device::Gpu;
use crate::render::draw::{DrawList, Lighting, MeshDraw, Paint, ShadingModel};
use crate::render::layout::PanelLayout;
use glam::{Mat4, Vec3, Vec3A, Vec4};
use std::sync::Arc;
use wgpu::{Buffer, BufferUsages};

/// A mesh may dip into the floor by this fraction of the subject's size before it fades, so that a resting sole stays solid.
const FLOOR_TOLERANCE: f32 = 0.003;

pub struct MeshCache {
    welded: GeometryCache,
    /// This is for meshes with a wireframe, whose triangles share no vertices.
    unwelded: GeometryCache,
    pub materials: MaterialCache,
    /// This holds ones. With a stride of zero, it stands in for any attribute that a mesh lacks.
    placeholder: Buffer,
}

#[derive(Default)]
struct GeometryCache {
    static_buffers: ArcCache<Mesh, StaticBuffers>,
    positions_and_normals: ArcCache<Vertices, [Buffer; 2]>,
}

impl MeshCache {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            welded: GeometryCache::default(),
            unwelded: GeometryCache::default(),
            materials: MaterialCache::new(gpu),
            placeholder: gpu.buffer(BufferUsages::VERTEX, &[Vec4::ONE]),
        }
    }

    /// Gives the opaque and masked draw calls in the list's order, and then the blended ones from back to front.
    /// A mesh with a blended material has two: a masked one for its solid parts, and a blended one for the rest.
    pub fn draw_calls(&mut self, gpu: &Gpu, list: &DrawList, layout: &PanelLayout) -> Vec<DrawCall> {
        self.prune();
        if list.meshes.is_empty() {
            return Vec::new();
        }
        let instances: Vec<_> = list.meshes.iter().map(|mesh| instance(mesh, list, layout)).collect();
        let instances = gpu.buffer(BufferUsages::VERTEX, &instances);
        let mut calls: Vec<DrawCall> = Vec::new();
        let mut blended = Vec::new();
        for (index, mesh) in (0..).zip(&list.meshes) {
            let call = self.draw_call(gpu, mesh, &list.lighting, &instances, index);
            if mesh.material.alpha == Alpha::Blend {
                let center = mesh.world_from_vertices.transform_point3(mesh.vertices.bounds.center());
                blended.push((list.view.depth(center), blended_call(gpu, &call, mesh, &list.view)));
            }
            match calls.last_mut() {
                Some(last) if last.can_instance(&call) => last.instances.end += 1,
                _ => calls.push(call),
            }
        }
        blended.sort_by(|a, b| b.0.total_cmp(&a.0));
        calls.extend(blended.into_iter().map(|(_, call)| call));
        calls
    }

    fn prune(&mut self) {
        for geometry in [&mut self.welded, &mut self.unwelded] {
            geometry.static_buffers.prune();
            geometry.positions_and_normals.prune();
        }
        self.materials.prune();
    }

    /// `index` is the mesh's place in `instances`.
    fn draw_call(
        &mut self,
        gpu: &Gpu,
        draw: &MeshDraw,
        lighting: &Lighting,
        instances: &Buffer,
        index: u32,
    ) -> DrawCall {
        let MeshDraw { mesh, vertices, material, .. } = draw;
        let uploader = MeshUploader { gpu, mesh, is_unwelded: draw.has_wireframe, placeholder: &self.placeholder };
        let geometry = if draw.has_wireframe { &mut self.unwelded } else { &mut self.welded };
        let StaticBuffers { indices, mut uvs, second_uvs, mut colors, barycentric } =
            geometry.static_buffers.get_or_make(mesh, || uploader.static_buffers());
        let [positions, normals] = geometry
            .positions_and_normals
            .get_or_make(vertices, || [uploader.attribute(&vertices.positions), uploader.attribute(&vertices.normals)]);
        match draw.paint.as_deref() {
            Some(Paint::Uvs(values)) => uvs = uploader.attribute(values),
            Some(Paint::Colors(values) | Paint::Checker(values)) => colors = uploader.attribute(values),
            None => {}
        }

        let mut style = style(draw, lighting);
        if !style.has_colors {
            colors = self.placeholder.clone();
        }
        let mut pbr_material = None;
        if style.shading_model == ShadingModel::Physical {
            let pbr = self.materials.pbr(gpu, material);
            style.maps = if has_uvs(draw) { pbr.maps } else { 0 };
            pbr_material = Some(pbr.bind_group);
        }
        DrawCall {
            style,
            casts_shadow: draw.casts_shadow,
            material: self.materials.base(gpu, material),
            pbr_material,
            vertex_buffers: [positions, normals, uvs, colors, instances.clone(), second_uvs, barycentric],
            indices,
            instances: index..index + 1,
        }
    }
}

/// Gives a mesh's style, except for `maps`, which are known only once they have been decoded.
fn style(draw: &MeshDraw, lighting: &Lighting) -> MeshStyle {
    let material = &draw.material;
    let shading_model = match draw.shading_model {
        ShadingModel::Physical if material.unlit => ShadingModel::Studio,
        other => other,
    };
    let is_pbr = shading_model == ShadingModel::Physical;
    let has_studio_key = is_pbr && lighting.environment.is_none();
    MeshStyle {
        alpha_mode: if material.alpha == Alpha::Opaque { AlphaMode::Opaque } else { AlphaMode::Masked },
        shading_model,
        has_normals: !draw.vertices.normals.is_empty(),
        has_texture: material.base_texture.is_some() && has_uvs(draw),
        has_colors: has_colors(draw),
        has_second_uvs: is_pbr && !draw.mesh.second_uvs.is_empty(),
        has_checker: matches!(draw.paint.as_deref(), Some(Paint::Checker(_))),
        has_wireframe: draw.has_wireframe,
        has_occlusion: lighting.has_occlusion,
        is_unlit: material.unlit,
        is_overlay: draw.is_overlay,
        is_double_sided: material.double_sided,
        is_clockwise: draw.clockwise,
        lamp_count: lighting.lamps.len().max(has_studio_key.into()) as u8,
        maps: 0,
    }
}

fn has_uvs(draw: &MeshDraw) -> bool {
    !draw.mesh.uvs.is_empty() || matches!(draw.paint.as_deref(), Some(Paint::Uvs(_)))
}

fn has_colors(draw: &MeshDraw) -> bool {
    // A material that replaces the mesh's own also replaces its vertex colours.
    let has_own_colors = !draw.mesh.colors.is_empty() && Arc::ptr_eq(&draw.material, &draw.mesh.material);
    has_own_colors || matches!(draw.paint.as_deref(), Some(Paint::Colors(_) | Paint::Checker(_)))
}

fn instance(mesh: &MeshDraw, list: &DrawList, layout: &PanelLayout) -> MeshInstance {
    let camera = list.view.position();
    let mut point_from_vertices = mesh.world_from_vertices;
    point_from_vertices.translation -= Vec3A::from(camera);
    let rows = Mat4::from(point_from_vertices).transpose();
    let subject_size = list.lighting.subject_size;
    let covered_below = match list.floor {
        Some(floor) if layout.shows_floor && mesh.sinks_into_floor => floor.height - FLOOR_TOLERANCE * subject_size,
        // A height well below the mesh covers none of it.
        _ => mesh.corners().map(|corner| corner.y).fold(f32::MAX, f32::min) - subject_size,
    };
    MeshInstance {
        rows: [rows.x_axis, rows.y_axis, rows.z_axis],
        covered_below: covered_below - camera.y,
        padding: [0.0; 3],
    }
}

/// Gives the blended draw call that follows a masked one, with its triangles sorted from back to front.
fn blended_call(gpu: &Gpu, masked: &DrawCall, draw: &MeshDraw, view: &CameraView) -> DrawCall {
    let forward = draw.world_from_vertices.matrix3.transpose() * view.forward();
    let depth_and_indices = |(triangle, first): (&[u32; 3], u32)| {
        let corner_sum: Vec3 = triangle.iter().map(|&vertex| draw.vertices.positions[vertex as usize]).sum();
        let indices = if draw.has_wireframe { [first, first + 1, first + 2] } else { *triangle };
        (corner_sum.dot(forward), indices)
    };
    let mut triangles: Vec<_> = draw.mesh.triangles().iter().zip((0..).step_by(3)).map(depth_and_indices).collect();
    triangles.sort_by(|a, b| b.0.total_cmp(&a.0));
    let indices: Vec<[u32; 3]> = triangles.into_iter().map(|(_, indices)| indices).collect();
    DrawCall {
        style: MeshStyle { alpha_mode: AlphaMode::Blended, ..masked.style },
        indices: gpu.buffer(BufferUsages::INDEX, &indices),
        ..masked.clone()
    }
}
