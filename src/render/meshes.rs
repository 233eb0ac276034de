//! Meshes on the device, and the order in which they are drawn.

use super::cache::Cache;
use super::gpu::Gpu;
use super::layout::Layout;
use super::material::Materials;
use super::pipelines::{Coverage, MeshStyle, Pipelines};
use crate::draw::{DrawList, MeshDraw, Paint};
use crate::model::{Alpha, Mesh, Vertices, View};
use glam::{Mat4, Vec3, Vec4};
use wgpu::BufferUsages;

/// Something that rests on the floor may dip this share of the subject's size into it and stay solid.
const FLOOR_TOLERANCE: f32 = 0.003;

/// The rows of the matrix to camera-relative points, and the height below which the floor covers them.
pub type Instance = [Vec4; 4];

pub struct Meshes {
    /// Indices, texture coordinates and colours.
    fixed: Cache<Mesh, [wgpu::Buffer; 3]>,
    /// Positions and normals.
    deformed: Cache<Vertices, [wgpu::Buffer; 2]>,
    materials: Materials,
    /// Read with a stride of zero, it stands in for any attribute that a mesh lacks.
    ones: wgpu::Buffer,
}

/// One draw call, with all that it binds but its pipeline.
pub struct Draw {
    pub style: MeshStyle,
    material: wgpu::BindGroup,
    attributes: [wgpu::Buffer; 5],
    indices: wgpu::Buffer,
    instances: std::ops::Range<u32>,
}

impl Meshes {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            fixed: Cache::default(),
            deformed: Cache::default(),
            materials: Materials::new(gpu),
            ones: gpu.buffer(BufferUsages::VERTEX, &[Vec4::ONE]),
        }
    }

    /// Solid draws in the list's order, then blended ones from far to near.
    pub fn prepare(&mut self, gpu: &Gpu, pipelines: &Pipelines, list: &DrawList, layout: &Layout) -> Vec<Draw> {
        self.fixed.drop_dead();
        self.deformed.drop_dead();
        self.materials.drop_dead();
        if list.meshes.is_empty() {
            return Vec::new();
        }
        let instances: Vec<Instance> = list.meshes.iter().map(|mesh| instance(mesh, list, layout)).collect();
        let instances = gpu.buffer(BufferUsages::VERTEX, &instances);
        let mut draws: Vec<Draw> = Vec::new();
        let mut blended = Vec::new();
        for (index, mesh) in (0..).zip(&list.meshes) {
            let draw = self.draw(gpu, pipelines, mesh, &instances, index);
            if mesh.material.alpha == Alpha::Blend {
                let style = MeshStyle { coverage: Coverage::Blended, ..draw.style };
                let sorted = Draw {
                    style,
                    indices: gpu.buffer(BufferUsages::INDEX, &far_to_near(mesh, &list.view)),
                    ..self.draw(gpu, pipelines, mesh, &instances, index)
                };
                blended.push((
                    list.view.depth(mesh.world_from_vertices.transform_point3(mesh.vertices.bounds.center())),
                    sorted,
                ));
            }
            match draws.last_mut() {
                Some(last) if last.is_another_instance(&draw) => last.instances.end += 1,
                _ => draws.push(draw),
            }
        }
        blended.sort_by(|a, b| b.0.total_cmp(&a.0));
        draws.extend(blended.into_iter().map(|(_, draw)| draw));
        draws
    }

    fn draw(
        &mut self,
        gpu: &Gpu,
        pipelines: &Pipelines,
        draw: &MeshDraw,
        instances: &wgpu::Buffer,
        index: u32,
    ) -> Draw {
        let MeshDraw { mesh, vertices, material, paint, .. } = draw;
        let attribute = |values: &[f32]| {
            if values.is_empty() { self.ones.clone() } else { gpu.buffer(BufferUsages::VERTEX, values) }
        };
        let [indices, uvs, colors] = self.fixed.get(mesh, || {
            [
                gpu.buffer(BufferUsages::INDEX, &mesh.indices),
                attribute(bytemuck::cast_slice(&mesh.uvs)),
                attribute(bytemuck::cast_slice(&mesh.colors)),
            ]
        });
        let [positions, normals] = self.deformed.get(vertices, || {
            [&vertices.positions, &vertices.normals].map(|values| attribute(bytemuck::cast_slice(values)))
        });
        let (uvs, has_uvs) = if let Some(Paint::Uvs(uvs)) = paint.as_deref() {
            (attribute(bytemuck::cast_slice(uvs)), true)
        } else {
            (uvs, !mesh.uvs.is_empty())
        };
        let painted = if let Some(Paint::Colors(values) | Paint::Checker(values)) = paint.as_deref() {
            Some(attribute(bytemuck::cast_slice(values)))
        } else {
            None
        };
        // A material that replaces the mesh's own replaces its vertex colours too.
        let colored = painted.is_some() || !mesh.colors.is_empty() && std::sync::Arc::ptr_eq(material, &mesh.material);
        let style = MeshStyle {
            coverage: if material.alpha == Alpha::Opaque { Coverage::Whole } else { Coverage::Cutout },
            smooth: !vertices.normals.is_empty(),
            textured: material.base_texture.is_some() && has_uvs,
            chequered: matches!(paint.as_deref(), Some(Paint::Checker(_))),
            colored,
            unlit: material.unlit,
            double_sided: material.double_sided,
            clockwise: draw.clockwise,
        };
        let attributes = [
            positions,
            normals,
            uvs,
            if colored { painted.unwrap_or(colors) } else { self.ones.clone() },
            instances.clone(),
        ];
        Draw {
            style,
            material: self.materials.bind(gpu, &pipelines.layouts.material, material),
            attributes,
            indices,
            instances: index..index + 1,
        }
    }
}

impl Draw {
    fn is_another_instance(&self, next: &Self) -> bool {
        (self.style, &self.material, &self.attributes, &self.indices)
            == (next.style, &next.material, &next.attributes, &next.indices)
    }

    pub fn record(&self, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(1, &self.material, &[]);
        for (slot, buffer) in (0..).zip(&self.attributes) {
            pass.set_vertex_buffer(slot, buffer.slice(..));
        }
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..(self.indices.size() / 4) as u32, 0, self.instances.clone());
    }
}

fn instance(mesh: &MeshDraw, list: &DrawList, layout: &Layout) -> Instance {
    let camera = list.view.position();
    let mut point_from_vertices = mesh.world_from_vertices;
    point_from_vertices.translation -= glam::Vec3A::from(camera);
    let rows = Mat4::from(point_from_vertices).transpose();
    let subject = list.lighting.subject_size;
    let floor = list.floor.filter(|_| layout.shows_floor && mesh.sinks_into_floor);
    let lowest = || mesh.corners().map(|corner| corner.y).fold(f32::MAX, f32::min) - subject;
    [
        rows.x_axis,
        rows.y_axis,
        rows.z_axis,
        Vec4::splat(floor.map_or_else(lowest, |floor| floor.height - FLOOR_TOLERANCE * subject) - camera.y),
    ]
}

fn far_to_near(draw: &MeshDraw, view: &View) -> Vec<[u32; 3]> {
    let forward = draw.world_from_vertices.matrix3.transpose() * view.forward();
    let depth = |triangle: &[u32; 3]| {
        triangle.iter().map(|&vertex| draw.vertices.positions[vertex as usize]).sum::<Vec3>().dot(forward)
    };
    let mut triangles: Vec<(f32, [u32; 3])> =
        draw.mesh.triangles().iter().map(|triangle| (depth(triangle), *triangle)).collect();
    triangles.sort_by(|a, b| b.0.total_cmp(&a.0));
    triangles.into_iter().map(|(_, triangle)| triangle).collect()
}
