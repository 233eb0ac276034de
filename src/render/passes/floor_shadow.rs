//! Blends the shadow masks over the floor. Only the polygons that hold the shadows are drawn.

use super::shadow_mask::ShadowMask;
use crate::render::device::{
    PipelineCache, PipelineKey, PipelineSpec, SAMPLED_TEXTURE_BINDINGS, Shader, TargetFormat, UNIFORM_BINDINGS, wgsl,
};
use crate::render::layout::fan;
use crate::render::pass_context::PassContext;
use glam::Vec3;
use wgpu::{BindingResource, BufferUsages, RenderPass, VertexBufferLayout, vertex_attr_array};

const FILES: &[&str] = &[wgsl::COLOR, wgsl::DISPLAY, wgsl::SHADOW_MASK_LAYOUT, include_str!("floor_shadow.wgsl")];

#[derive(Default)]
pub struct FloorShadowPass {
    pipelines: PipelineCache<FloorShadowKey>,
}

impl FloorShadowPass {
    pub fn record(&mut self, context: &PassContext, pass: &mut RenderPass, mask: &ShadowMask) {
        let gpu = context.gpu;
        let corners: Vec<Vec3> = fan(&mask.shadow.polygon).flatten().collect();
        if corners.is_empty() {
            return;
        }
        let resources = [BindingResource::TextureView(&mask.texture), BindingResource::Sampler(&gpu.linear_sampler)];
        pass.set_pipeline(self.pipelines.get(gpu, FloorShadowKey(context.layout.format)));
        pass.set_bind_group(1, &gpu.bind(SAMPLED_TEXTURE_BINDINGS, &resources), &[]);
        pass.set_bind_group(2, &mask.uniforms, &[]);
        pass.set_vertex_buffer(0, gpu.buffer(BufferUsages::VERTEX, &corners).slice(..));
        pass.draw(0..corners.len() as u32, 0..1);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FloorShadowKey(TargetFormat);

impl PipelineKey for FloorShadowKey {
    fn spec(self) -> PipelineSpec {
        let quad = PipelineSpec::blended_quad(Shader::new(FILES).with_layer(self.0), self.0.color());
        let corners = VertexBufferLayout {
            array_stride: size_of::<Vec3>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &const { vertex_attr_array![0 => Float32x3] },
        };
        PipelineSpec {
            bind_groups: vec![SAMPLED_TEXTURE_BINDINGS, UNIFORM_BINDINGS],
            vertex_buffers: vec![Some(corners)],
            primitive: Default::default(),
            ..quad
        }
    }

    #[cfg(test)]
    fn variants() -> Vec<Self> {
        TargetFormat::ALL.map(Self).into()
    }
}
