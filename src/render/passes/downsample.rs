//! Scales a supersampled picture down to its final size.

use crate::render::device::{COLOR_TEXTURE, PipelineCache, PipelineKey, PipelineSpec, Shader, TargetFormat, wgsl};
use crate::render::pass_context::{PassContext, draw_quad};
use glam::Vec4;
use wgpu::{BindingResource, BindingType, CommandEncoder, TextureView};

const FILES: &[&str] = &[wgsl::COLOR, include_str!("downsample.wgsl")];
const BINDINGS: &[BindingType] = &[COLOR_TEXTURE];

#[derive(Default)]
pub struct DownsamplePass {
    pipelines: PipelineCache<DownsampleKey>,
}

impl DownsamplePass {
    /// `source` must be twice as wide and as high as `target`.
    pub fn record(
        &mut self,
        context: &PassContext,
        encoder: &mut CommandEncoder,
        source: &TextureView,
        target: &TextureView,
    ) {
        let gpu = context.gpu;
        let mut pass = context.begin_color(encoder, target, Some(Vec4::ZERO));
        pass.set_pipeline(self.pipelines.get(gpu, DownsampleKey(context.layout.format)));
        pass.set_bind_group(1, &gpu.bind(BINDINGS, &[BindingResource::TextureView(source)]), &[]);
        draw_quad(&mut pass);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DownsampleKey(TargetFormat);

impl PipelineKey for DownsampleKey {
    fn spec(self) -> PipelineSpec {
        PipelineSpec {
            bind_groups: vec![BINDINGS],
            ..PipelineSpec::quad(Shader::new(FILES).with_layer(self.0), self.0.color())
        }
    }

    #[cfg(test)]
    fn variants() -> Vec<Self> {
        TargetFormat::ALL.map(Self).into()
    }
}
