//! Blends the shadow mask over the floor. Only the rectangle that holds the shadows is drawn.

use crate::render::device::{
    PipelineCache, PipelineKey, PipelineSpec, SAMPLED_TEXTURE_BINDINGS, Shader, TargetFormat, wgsl,
};
use crate::render::pass_context::{PassContext, draw_quad};
use wgpu::{BindingResource, RenderPass, TextureView};

const FILES: &[&str] = &[wgsl::COLOR, wgsl::DISPLAY, wgsl::FLOOR_PLANE, include_str!("floor_shadow.wgsl")];

#[derive(Default)]
pub struct FloorShadowPass {
    pipelines: PipelineCache<FloorShadowKey>,
}

impl FloorShadowPass {
    pub fn record(&mut self, context: &PassContext, pass: &mut RenderPass, mask: &TextureView) {
        let gpu = context.gpu;
        let resources = [BindingResource::TextureView(mask), BindingResource::Sampler(&gpu.linear_sampler)];
        pass.set_pipeline(self.pipelines.get(gpu, FloorShadowKey(context.layout.format)));
        pass.set_bind_group(1, &gpu.bind(SAMPLED_TEXTURE_BINDINGS, &resources), &[]);
        draw_quad(pass);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FloorShadowKey(TargetFormat);

impl PipelineKey for FloorShadowKey {
    fn spec(self) -> PipelineSpec {
        let quad = PipelineSpec::blended_quad(Shader::new(FILES).with_layer(self.0), self.0.color());
        PipelineSpec { bind_groups: vec![SAMPLED_TEXTURE_BINDINGS], ..quad }
    }

    #[cfg(test)]
    fn variants() -> Vec<Self> {
        TargetFormat::ALL.map(Self).into()
    }
}
