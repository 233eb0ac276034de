//! Records a frame's passes.

use super::gpu::Gpu;
use super::layout::Layout;
use super::meshes::Draw;
use super::pipelines::{Coverage, Pipelines, Program};
use super::targets::Targets;
use crate::draw::{DrawList, Marker, Shape, ShapeKind};
use glam::Vec4;

/// `Shape` in `shaders/shape.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct ShapeInstance {
    points: [[f32; 4]; 3],
    color: [u8; 4],
    kind: u32,
}

/// A line that lies on a surface counts as in front of it by this share of the subject's size.
const SHAPE_BIAS: f32 = 0.004;

impl ShapeInstance {
    fn new(shape: &Shape, layout: &Layout, subject_size: f32) -> Self {
        let extras = [shape.radii[0], shape.radii[1], shape.when_hidden];
        let stored =
            |depth: f32| layout.stored_depth(depth - (SHAPE_BIAS * subject_size).min(depth.abs() / 2.0)).max(0.0);
        let kind = match shape.kind {
            ShapeKind::Segment => 0,
            ShapeKind::Triangle => 1,
            ShapeKind::Marker(Marker::Disc) => 2,
            ShapeKind::Marker(Marker::Ring) => 3,
            ShapeKind::Marker(Marker::Diamond) => 4,
            ShapeKind::Marker(Marker::Quartered) => 5,
        };
        let points = [0, 1, 2]
            .map(|index| shape.points[index].with_z(stored(shape.points[index].z)).extend(extras[index]).to_array());
        Self { points, color: shape.color.0, kind }
    }
}

/// Returns the finished picture.
pub fn record(
    gpu: &Gpu,
    pipelines: &mut Pipelines,
    targets: &mut Targets,
    encoder: &mut wgpu::CommandEncoder,
    list: &DrawList,
    layout: &Layout,
    draws: &[Draw],
) -> wgpu::TextureView {
    let uniforms = gpu.buffer(wgpu::BufferUsages::UNIFORM, &[layout.uniforms]);
    let frame = gpu.bind(&pipelines.layouts.frame, &[(0, uniforms.as_entire_binding())]);
    let shadow = targets.shadow(gpu, &pipelines.layouts, layout.shadow_side);
    let figures = targets.figures(gpu, &pipelines.layouts, layout.figure_size);
    let picture = targets.picture(gpu, list.size);

    if !layout.reuses_shadows {
        let mut pass = begin(encoder, &frame, None, Some(&shadow.depth));
        for draw in draws.iter().filter(|draw| draw.style.coverage != Coverage::Blended) {
            pass.set_pipeline(pipelines.get(gpu, Program::caster(draw.style)));
            draw.record(&mut pass);
        }
    }

    let [(first_mask, first_source), (second_mask, second_source)] = &shadow.masks;
    let mask_steps = [
        (Program::MaskSplit, &shadow.depth_source, first_mask),
        (Program::MaskBlurAcross, first_source, second_mask),
        (Program::MaskBlurDown, second_source, first_mask),
    ];
    for (program, source, mask) in mask_steps.into_iter().filter(|_| layout.shows_floor && !layout.reuses_shadows) {
        draw_quads(
            &mut begin(encoder, &frame, Some((mask, Vec4::ZERO)), None),
            pipelines.get(gpu, program),
            Some(source),
            1,
        );
    }

    let mut pass = begin(encoder, &frame, Some((&figures.color, Vec4::ZERO)), Some(&figures.depth));
    pass.set_bind_group(2, &shadow.lookup, &[]);
    for draw in draws {
        pass.set_pipeline(pipelines.get(gpu, Program::Figure(draw.style)));
        draw.record(&mut pass);
    }
    drop(pass);

    let mut pass = begin(encoder, &frame, Some((&picture, list.background.encoded())), None);
    if layout.shows_floor {
        draw_quads(&mut pass, pipelines.get(gpu, Program::Floor), None, 1);
        draw_quads(&mut pass, pipelines.get(gpu, Program::FloorShadow), Some(first_source), 1);
    }
    draw_quads(&mut pass, pipelines.get(gpu, Program::Composite), Some(&figures.source), 1);
    if !list.shapes.is_empty() {
        let shapes: Vec<_> =
            list.shapes.iter().map(|shape| ShapeInstance::new(shape, layout, list.lighting.subject_size)).collect();
        pass.set_vertex_buffer(0, gpu.buffer(wgpu::BufferUsages::VERTEX, &shapes).slice(..));
        draw_quads(&mut pass, pipelines.get(gpu, Program::Shapes), Some(&figures.source), shapes.len() as u32);
    }
    picture
}

/// A pass that clears its colour to the given value and its depth to the far plane.
fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    frame: &wgpu::BindGroup,
    color: Option<(&wgpu::TextureView, Vec4)>,
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    fn cleared<T>(value: T) -> wgpu::Operations<T> {
        wgpu::Operations { load: wgpu::LoadOp::Clear(value), store: wgpu::StoreOp::Store }
    }
    let color = color.map(|(view, clear)| {
        let [r, g, b, a] = clear.as_dvec4().to_array();
        Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: cleared(wgpu::Color { r, g, b, a }),
        })
    });
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: color.as_slice(),
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(cleared(0.0)),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_bind_group(0, frame, &[]);
    pass
}

fn draw_quads(
    pass: &mut wgpu::RenderPass,
    pipeline: &wgpu::RenderPipeline,
    source: Option<&wgpu::BindGroup>,
    count: u32,
) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(1, source, &[]);
    pass.draw(0..4, 0..count);
}
