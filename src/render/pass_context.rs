//! What every pass is given, and the steps of recording that several passes share.

use super::device::Gpu;
use super::draw::DrawList;
use super::layout::PanelLayout;
use glam::Vec4;
use wgpu::{CommandEncoder, LoadOp, RenderPass, TextureView};

/// Depth is reversed, so the far plane is at zero.
const FAR_DEPTH: f32 = 0.0;
/// A quad is a triangle strip whose corners come from the vertex index.
const QUAD_VERTICES: std::ops::Range<u32> = 0..4;

/// The panel that is being drawn.
pub struct PassContext<'a> {
    pub gpu: &'a Gpu,
    pub list: &'a DrawList,
    pub layout: &'a PanelLayout,
    /// The left, top, width and height of rectangles in the picture that together hold all the meshes' pixels.
    pub tile_runs: &'a [Vec4],
    /// This binds the frame's uniforms, as group 0 of every pass.
    frame: wgpu::BindGroup,
}

impl<'a> PassContext<'a> {
    pub fn new(gpu: &'a Gpu, list: &'a DrawList, layout: &'a PanelLayout, tile_runs: &'a [Vec4]) -> Self {
        Self { gpu, list, layout, tile_runs, frame: gpu.bind_frame(&layout.uniforms) }
    }

    /// Begins a render pass, with the frame's uniforms bound.
    pub fn begin<'e>(
        &self,
        encoder: &'e mut CommandEncoder,
        color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
        depth_stencil_attachment: Option<wgpu::RenderPassDepthStencilAttachment>,
    ) -> RenderPass<'e> {
        let descriptor =
            wgpu::RenderPassDescriptor { color_attachments, depth_stencil_attachment, ..Default::default() };
        let mut pass = encoder.begin_render_pass(&descriptor);
        pass.set_bind_group(0, &self.frame, &[]);
        pass
    }

    /// Begins a render pass with one colour target and no depth. Without `clear`, the target keeps its pixels.
    pub fn begin_color<'e>(
        &self,
        encoder: &'e mut CommandEncoder,
        target: &TextureView,
        clear: Option<Vec4>,
    ) -> RenderPass<'e> {
        self.begin(encoder, &[Some(color_attachment(target, clear))], None)
    }

    /// Draws one quad for each instance. There must be at least one.
    pub fn draw_quads<T: bytemuck::Pod>(&self, pass: &mut RenderPass, instances: &[T]) {
        pass.set_vertex_buffer(0, self.gpu.buffer(wgpu::BufferUsages::VERTEX, instances).slice(..));
        pass.draw(QUAD_VERTICES, 0..instances.len() as u32);
    }
}

/// Draws one quad, which the vertex shader places.
pub fn draw_quad(pass: &mut RenderPass) {
    pass.draw(QUAD_VERTICES, 0..1);
}

/// Without `clear`, the target keeps its pixels.
pub fn color_attachment(view: &TextureView, clear: Option<Vec4>) -> wgpu::RenderPassColorAttachment<'_> {
    let load = clear.map_or(LoadOp::Load, |color| {
        let [r, g, b, a] = color.as_dvec4().to_array();
        LoadOp::Clear(wgpu::Color { r, g, b, a })
    });
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

pub fn depth_attachment(view: &TextureView, clears: bool) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let load = if clears { LoadOp::Clear(FAR_DEPTH) } else { LoadOp::Load };
    let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
