//! Meshes on the device, and the order in which they are drawn.

use super::bindings::Layouts;
use super::cache::Cache;
use super::gpu::Gpu;
use super::layout::Layout;
use super::material::Materials;
use super::pipelines::{Coverage, MeshStyle, Pipelines};
use crate::model::{Alpha, CameraView, Mesh, Vertices};
use crate::render::draw::{DrawList, Finish, MeshDraw, Paint};
use glam::{Mat4, Vec3, Vec4};
use wgpu::BufferUsages;

/// Something that rests on the floor may dip this share of the subject's size into it and stay solid.
const FLOOR_TOLERANCE: f32 = 0.003;

/// The rows of the matrix to camera-relative points, and the height below which the floor covers them.
pub type Instance = [Vec4; 4];

/// What does not change from pose to pose.
#[derive(Clone)]
struct Fixed {
    indices: wgpu::Buffer,
    uvs: wgpu::Buffer,
    second_uvs: wgpu::Buffer,
    colors: wgpu::Buffer,
    from_sides: wgpu::Buffer,
}

/// The caches come in pairs. The second is for wired meshes, whose triangles share no vertices.
pub struct Meshes {
    fixed: [Cache<Mesh, Fixed>; 2],
    /// Positions and normals.
    deformed: [Cache<Vertices, [wgpu::Buffer; 2]>; 2],
    pub materials: Materials,
    /// Read with a stride of zero, it stands in for any attribute that a mesh lacks.
    ones: wgpu::Buffer,
}

/// One draw call, with all that it binds but its pipeline.
#[derive(Clone)]
pub struct Draw {
    pub style: MeshStyle,
    material: wgpu::BindGroup,
    physical: Option<wgpu::BindGroup>,
    attributes: [wgpu::Buffer; 7],
    indices: wgpu::Buffer,
    instances: std::ops::Range<u32>,
}

impl Meshes {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            fixed: Default::default(),
            deformed: Default::default(),
            materials: Materials::new(gpu),
            ones: gpu.buffer(BufferUsages::VERTEX, &[Vec4::ONE]),
        }
    }

    /// Solid draws in the list's order, then blended ones from far to near.
    pub fn prepare(&mut self, gpu: &Gpu, pipelines: &Pipelines, list: &DrawList, layout: &Layout) -> Vec<Draw> {
        self.fixed.iter_mut().for_each(Cache::drop_dead);
        self.deformed.iter_mut().for_each(Cache::drop_dead);
        self.materials.drop_dead();
        if list.meshes.is_empty() {
            return Vec::new();
        }
        let instances: Vec<Instance> = list.meshes.iter().map(|mesh| instance(mesh, list, layout)).collect();
        let instances = gpu.buffer(BufferUsages::VERTEX, &instances);
        let mut draws: Vec<Draw> = Vec::new();
        let mut blended = Vec::new();
        for (index, mesh) in (0..).zip(&list.meshes) {
            let mut draw = self.draw(gpu, &pipelines.layouts, mesh, &instances, index);
            // The studio's environment comes with a key light.
            let has_key = draw.style.finish == Finish::Physical && list.lighting.environment.is_none();
            draw.style.lamps = list.lighting.lamps.len().max(has_key.into()) as u8;
            draw.style.occluded = list.lighting.has_occlusion;
            if mesh.material.alpha == Alpha::Blend {
                let style = MeshStyle { coverage: Coverage::Blended, ..draw.style };
                let sorted = Draw {
                    style,
                    indices: gpu.buffer(BufferUsages::INDEX, &far_to_near(mesh, &list.view)),
                    ..draw.clone()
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

    fn draw(&mut self, gpu: &Gpu, layouts: &Layouts, draw: &MeshDraw, instances: &wgpu::Buffer, index: u32) -> Draw {
        let MeshDraw { mesh, vertices, material, paint, .. } = draw;
        let upload = Upload { gpu, ones: &self.ones, order: draw.is_wired.then_some(&mesh.indices) };
        let fixed = self.fixed[usize::from(draw.is_wired)].get(mesh, || upload.fixed(mesh));
        let [positions, normals] = self.deformed[usize::from(draw.is_wired)]
            .get(vertices, || [&vertices.positions, &vertices.normals].map(|values| upload.attribute(values)));
        // A material that replaces the mesh's own replaces its vertex colours too.
        let own_colors =
            (!mesh.colors.is_empty() && std::sync::Arc::ptr_eq(material, &mesh.material)).then_some(fixed.colors);
        let own_uvs = (!mesh.uvs.is_empty()).then_some(fixed.uvs);
        let (uvs, colors) = match paint.as_deref() {
            Some(Paint::Uvs(uvs)) => (Some(upload.attribute(uvs)), own_colors),
            Some(Paint::Colors(values) | Paint::Checker(values)) => (own_uvs, Some(upload.attribute(values))),
            None => (own_uvs, own_colors),
        };
        let finish = if draw.finish == Finish::Physical && material.unlit { Finish::Studio } else { draw.finish };
        let (physical, maps) =
            (finish == Finish::Physical).then(|| self.materials.physical(gpu, layouts, material)).unzip();
        let style = MeshStyle {
            coverage: if material.alpha == Alpha::Opaque { Coverage::Whole } else { Coverage::Cutout },
            smooth: !vertices.normals.is_empty(),
            textured: material.base_texture.is_some() && uvs.is_some(),
            chequered: matches!(paint.as_deref(), Some(Paint::Checker(_))),
            colored: colors.is_some(),
            unlit: material.unlit,
            double_sided: material.double_sided,
            clockwise: draw.clockwise,
            finish,
            wired: draw.is_wired,
            maps: maps.filter(|_| uvs.is_some()).unwrap_or(0),
            has_second_uvs: physical.is_some() && !mesh.second_uvs.is_empty(),
            ..MeshStyle::default()
        };
        let [uvs, colors] = [uvs, colors].map(|buffer| buffer.unwrap_or_else(|| self.ones.clone()));
        Draw {
            style,
            material: self.materials.base(gpu, layouts, material),
            physical,
            attributes: [positions, normals, uvs, colors, instances.clone(), fixed.second_uvs, fixed.from_sides],
            indices: fixed.indices,
            instances: index..index + 1,
        }
    }
}

struct Upload<'a> {
    gpu: &'a Gpu,
    ones: &'a wgpu::Buffer,
    /// The vertices to repeat, for triangles that must not share them.
    order: Option<&'a Vec<u32>>,
}

impl Upload<'_> {
    fn attribute<T: bytemuck::Pod>(&self, values: &[T]) -> wgpu::Buffer {
        match self.order {
            _ if values.is_empty() => self.ones.clone(),
            Some(order) => self
                .gpu
                .buffer(BufferUsages::VERTEX, &order.iter().map(|&vertex| values[vertex as usize]).collect::<Vec<_>>()),
            None => self.gpu.buffer(BufferUsages::VERTEX, values),
        }
    }

    fn fixed(&self, mesh: &Mesh) -> Fixed {
        let corners = 0..self.order.map_or(0, Vec::len);
        let from_sides = |corner: usize| {
            let diagonals = mesh.diagonals.get(corner / 3).unwrap_or(&0);
            Vec3::AXES[corner % 3] + Vec3::from([0, 1, 2].map(|side| f32::from(diagonals >> side & 1)))
        };
        let in_turn: Vec<u32> = corners.clone().map(|corner| corner as u32).collect();
        Fixed {
            indices: self.gpu.buffer(BufferUsages::INDEX, self.order.map_or(&mesh.indices, |_| &in_turn)),
            uvs: self.attribute(&mesh.uvs),
            second_uvs: self.attribute(&mesh.second_uvs),
            colors: self.attribute(&mesh.colors),
            from_sides: Upload { order: None, ..*self }.attribute(&corners.map(from_sides).collect::<Vec<_>>()),
        }
    }
}

impl Draw {
    fn is_another_instance(&self, next: &Self) -> bool {
        (self.style, &self.material, &self.physical, &self.attributes, &self.indices)
            == (next.style, &next.material, &next.physical, &next.attributes, &next.indices)
    }

    pub fn triangles(&self) -> usize {
        self.indices.size() as usize / size_of::<[u32; 3]>() * self.instances.len()
    }

    pub fn record(&self, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(1, &self.material, &[]);
        pass.set_bind_group(3, self.physical.as_ref(), &[]);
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

fn far_to_near(draw: &MeshDraw, view: &CameraView) -> Vec<[u32; 3]> {
    let forward = draw.world_from_vertices.matrix3.transpose() * view.forward();
    let depth = |triangle: &[u32; 3]| {
        triangle.iter().map(|&vertex| draw.vertices.positions[vertex as usize]).sum::<Vec3>().dot(forward)
    };
    let mut triangles: Vec<(f32, [u32; 3])> = draw
        .mesh
        .triangles()
        .iter()
        .zip((0..).step_by(3))
        .map(|(triangle, first)| {
            (depth(triangle), if draw.is_wired { [first, first + 1, first + 2] } else { *triangle })
        })
        .collect();
    triangles.sort_by(|a, b| b.0.total_cmp(&a.0));
    triangles.into_iter().map(|(_, triangle)| triangle).collect()
}
