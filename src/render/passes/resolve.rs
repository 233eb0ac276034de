//! Resolves the multisampled meshes and blends them over the floor. Only the tiles that hold a triangle are drawn.

use crate::render::device::{
    PipelineCache, PipelineKey, PipelineSpec, Shader, TargetFormat, instance_buffer, mesh_target_bindings, wgsl,
};
use crate::render::pass_context::PassContext;
use glam::Vec4;
use wgpu::{BindGroup, RenderPass, vertex_attr_array};

const FILES: &[&str] = &[wgsl::MESH_TARGETS, include_str!("resolve.wgsl")];

#[derive(Default)]
pub struct ResolvePass {
    pipelines: PipelineCache<ResolveKey>,
}

impl ResolvePass {
    pub fn record(&mut self, context: &PassContext, pass: &mut RenderPass, mesh_targets: &BindGroup) {
        let layout = context.layout;
        if context.tile_runs.is_empty() {
            return;
        }
        pass.set_pipeline(self.pipelines.get(context.gpu, ResolveKey(layout.format)));
        pass.set_bind_group(1, mesh_targets, &[]);
        context.draw_quads(pass, context.tile_runs);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ResolveKey(TargetFormat);

impl PipelineKey for ResolveKey {
    fn spec(self) -> PipelineSpec {
        let Self(format) = self;
        PipelineSpec {
            bind_groups: vec![mesh_target_bindings(format)],
            vertex_buffers: vec![instance_buffer::<Vec4>(&const { vertex_attr_array![0 => Float32x4] })],
            ..PipelineSpec::blended_quad(Shader::new(FILES).with_mesh_targets(format), format.color())
        }
    }

    #[cfg(test)]
    fn variants() -> Vec<Self> {
        TargetFormat::ALL.map(Self).into()
    }
}
