//! Records a frame's passes.

use super::gpu::Gpu;
use super::layout::Layout;
use super::meshes::Draw;
use super::pipelines::{Coverage, DEPTH_FORMAT, DISTANCE_FORMAT, Medium, MeshStyle, Pipelines, Program};
use super::targets::{FigureTargets, Layer, ShadowTargets, Targets};
use super::textures::Sampled;
use crate::model::picture::FloatPixel;
use crate::render::draw::{DrawList, Marker, Shape, ShapeKind};
use glam::Vec4;
use wgpu::BindingResource::{Sampler, TextureView};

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

/// Lavapipe keeps up to a pass's worth of triangles waiting for its workers, at some 500 bytes each.
const TRIANGLES_A_PASS: usize = 500_000;

impl ShapeInstance {
    fn new(shape: &Shape, layout: &Layout, subject_size: f32) -> Self {
        let scale = layout.supersampling as f32;
        let extras = [shape.radii[0] * scale, shape.radii[1] * scale, shape.when_hidden];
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
        let points = [0, 1, 2].map(|index| {
            (shape.points[index] * scale).with_z(stored(shape.points[index].z)).extend(extras[index]).to_array()
        });
        Self { points, color: shape.color.0, kind }
    }
}

/// Records the passes of one panel.
pub struct Recorder<'a> {
    pub gpu: &'a Gpu,
    pub pipelines: &'a mut Pipelines,
    pub targets: &'a mut Targets,
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub list: &'a DrawList,
    pub layout: &'a Layout,
    pub draws: &'a [Draw],
    pub frame: wgpu::BindGroup,
}

impl Recorder<'_> {
    /// Returns the finished picture and, for a deep one, its distances.
    pub fn record(mut self, reflections: &Sampled) -> Vec<wgpu::TextureView> {
        let Self { gpu, list, layout, .. } = self;
        let shadow = self.targets.shadow(gpu, &self.pipelines.layouts, layout.shadow_side);
        if !layout.reuses_shadows {
            self.shadows(&shadow);
        }
        let figures = self.figures(&shadow, reflections);
        let picture = self.targets.layer(gpu, Layer::Picture, list.size, layout.medium.format());
        if layout.supersampling == 1 {
            self.compose(&picture, &shadow, &figures);
        } else {
            let size = list.size.map(|side| side * layout.supersampling);
            let large = self.targets.layer(gpu, Layer::Supersampled, size, layout.medium.format());
            self.compose(&large, &shadow, &figures);
            let source = gpu.bind(&self.pipelines.layouts.source, 0, &[TextureView(&large), Sampler(&reflections.1)]);
            self.quads(&picture, Some(Vec4::ZERO), layout.medium, [(Program::Downsample, Some(&source))]);
        }
        [picture].into_iter().chain(layout.medium.is_deep.then(|| self.distances(&figures))).collect()
    }

    /// A pass of one quad for each program.
    fn quads<'b>(
        &mut self,
        target: &wgpu::TextureView,
        clear: Option<Vec4>,
        medium: Medium,
        steps: impl IntoIterator<Item = (Program, Option<&'b wgpu::BindGroup>)>,
    ) -> wgpu::RenderPass<'static> {
        let mut pass = begin(self.encoder, &self.frame, Some((target, clear)), None).forget_lifetime();
        for (program, source) in steps {
            pass.set_pipeline(self.pipelines.get(self.gpu, program, medium));
            pass.set_bind_group(1, source, &[]);
            pass.draw(0..4, 0..1);
        }
        pass
    }

    fn depths(&mut self, target: &wgpu::TextureView, program: fn(MeshStyle) -> Program, draws: &[Draw]) {
        for (index, batch) in batches(draws).into_iter().enumerate() {
            let mut pass = begin(self.encoder, &self.frame, None, Some((target, index == 0)));
            for draw in batch.iter().filter(|draw| draw.style.coverage != Coverage::Blended) {
                pass.set_pipeline(self.pipelines.get(self.gpu, program(draw.style.outline()), Medium::PLAIN));
                draw.record(&mut pass);
            }
        }
    }

    fn shadows(&mut self, shadow: &ShadowTargets) {
        self.depths(&shadow.depth, Program::Caster, if self.list.lighting.casts_shadows { self.draws } else { &[] });
        let [(first_mask, first_source), (second_mask, second_source)] = &shadow.masks;
        let steps = [
            (Program::MaskSplit, &shadow.depth_source, first_mask),
            (Program::MaskBlurAcross, first_source, second_mask),
            (Program::MaskBlurDown, second_source, first_mask),
        ];
        for (program, source, mask) in steps.into_iter().filter(|_| self.layout.shows_floor) {
            self.quads(mask, Some(Vec4::ZERO), Medium::PLAIN, [(program, Some(source))]);
        }
    }

    fn figures(&mut self, shadow: &ShadowTargets, (reflections, sampler): &Sampled) -> FigureTargets {
        let Self { gpu, layout, .. } = *self;
        let mut occluders = shadow.depth.clone();
        if self.list.lighting.has_occlusion {
            occluders = self.targets.layer(gpu, Layer::Occluders, layout.figure_size, DEPTH_FORMAT);
            self.depths(&occluders, Program::Occluder, self.draws);
        }
        let lighting = [
            TextureView(&shadow.depth),
            Sampler(&shadow.comparison),
            TextureView(&occluders),
            TextureView(reflections),
            Sampler(sampler),
        ];
        let figures = self.targets.figures(gpu, &self.pipelines.layouts, layout.figure_size, layout.medium);
        let lighting = gpu.bind(&self.pipelines.layouts.lighting, 0, &lighting);
        for (index, batch) in batches(self.draws).into_iter().enumerate() {
            let color = (&figures.color, (index == 0).then_some(Vec4::ZERO));
            let mut pass = begin(self.encoder, &self.frame, Some(color), Some((&figures.depth, index == 0)));
            pass.set_bind_group(2, &lighting, &[]);
            for draw in batch {
                pass.set_pipeline(self.pipelines.get(gpu, Program::Figure(draw.style), layout.medium));
                draw.record(&mut pass);
            }
        }
        figures
    }

    fn compose(&mut self, target: &wgpu::TextureView, shadow: &ShadowTargets, figures: &FigureTargets) {
        let Self { gpu, list, layout, .. } = *self;
        let (style, texture, background) = (layout.floor_style(list), target.texture(), list.background.encoded());
        let (mut floor, mut clear) = (layout.shows_floor.then_some((Program::Floor(style), None)), Some(background));
        let kept = floor.and_then(|_| {
            self.targets.backdrop(
                gpu,
                (style, layout.floor_placing(), layout.medium),
                [texture.width(), texture.height()],
            )
        });
        if let Some((backdrop, is_blank)) = kept {
            if is_blank {
                self.quads(&backdrop, clear, layout.medium, floor);
            }
            self.encoder.copy_texture_to_texture(
                backdrop.texture().as_image_copy(),
                texture.as_image_copy(),
                texture.size(),
            );
            (floor, clear) = (None, None);
        }
        let shadow = layout.shows_floor.then_some((Program::FloorShadow, Some(&shadow.masks[0].1)));
        let mut pass = self.quads(target, clear, layout.medium, floor.into_iter().chain(shadow));
        pass.set_bind_group(1, &figures.source, &[]);
        let shapes: Vec<_> =
            list.shapes.iter().map(|shape| ShapeInstance::new(shape, layout, list.lighting.subject_size)).collect();
        self.instances(&mut pass, Program::Composite, &layout.figure_runs);
        self.instances(&mut pass, Program::Shapes, &shapes);
    }

    /// One quad for each.
    fn instances<T: bytemuck::Pod>(&mut self, pass: &mut wgpu::RenderPass, program: Program, instances: &[T]) {
        if !instances.is_empty() {
            pass.set_pipeline(self.pipelines.get(self.gpu, program, self.layout.medium));
            pass.set_vertex_buffer(0, self.gpu.buffer(wgpu::BufferUsages::VERTEX, instances).slice(..));
            pass.draw(0..4, 0..instances.len() as u32);
        }
    }

    fn distances(&mut self, figures: &FigureTargets) -> wgpu::TextureView {
        let Self { gpu, list, layout, .. } = *self;
        let target = self.targets.layer(gpu, Layer::Distances, list.size, DISTANCE_FORMAT);
        // A floor that only catches shadows is not there to be measured.
        let floor = (layout.shows_floor && list.background.is_opaque()).then_some((Program::FloorDistance, None));
        let steps =
            floor.into_iter().chain([(Program::FigureDistance(layout.supersampling as u8), Some(&figures.source))]);
        self.quads(&target, Some(Vec4::splat(FloatPixel::FAR)), layout.medium, steps);
        target
    }
}

/// The draws of each pass. There is always one, to clear the targets.
fn batches(draws: &[Draw]) -> Vec<&[Draw]> {
    let (mut batches, mut first, mut triangles) = (Vec::new(), 0, 0);
    for (index, draw) in draws.iter().enumerate() {
        if triangles >= TRIANGLES_A_PASS {
            batches.push(&draws[first..index]);
            (first, triangles) = (index, 0);
        }
        triangles += draw.triangles();
    }
    batches.push(&draws[first..]);
    batches
}

/// A pass that clears its colour to any given value and, if told to, its depth to the far plane.
fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    frame: &wgpu::BindGroup,
    color: Option<(&wgpu::TextureView, Option<Vec4>)>,
    depth: Option<(&wgpu::TextureView, bool)>,
) -> wgpu::RenderPass<'a> {
    fn operations<T>(clear: Option<T>) -> wgpu::Operations<T> {
        wgpu::Operations { load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear), store: wgpu::StoreOp::Store }
    }
    let color = color.map(|(view, clear)| {
        let clear = clear.map(|clear| clear.as_dvec4().to_array()).map(|[r, g, b, a]| wgpu::Color { r, g, b, a });
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: operations(clear) })
    });
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: color.as_slice(),
        depth_stencil_attachment: depth.map(|(view, clears)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(operations(clears.then_some(0.0))),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_bind_group(0, frame, &[]);
    pass
}
