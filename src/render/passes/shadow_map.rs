//! Draws the key light's shadow map (Williams 1978). `layout/shadow.rs` fits its projection.

use crate::render::device::{DEPTH_FORMAT, PipelineCache, PipelineKey, PipelineSpec, Shader, TargetCache, wgsl};
use crate::render::pass_context::PassContext;
use crate::render::resources::{AlphaMode, DrawCall, MeshStyle};
use wgpu::{CommandEncoder, TextureUsages, TextureView};

const FILES: &[&str] = &[wgsl::MESH, include_str!("shadow_map.wgsl")];

#[derive(Default)]
pub struct ShadowMapPass {
    pipelines: PipelineCache<ShadowMapKey>,
    targets: TargetCache,
}

impl ShadowMapPass {
    /// Gives the shadow map. It is empty if the lighting casts no shadows.
    pub fn record(&mut self, context: &PassContext, encoder: &mut CommandEncoder, draws: &[DrawCall]) -> TextureView {
        let size = [context.layout.shadow_side; 2];
        let target = self.targets.get(context.gpu, size, DEPTH_FORMAT, TextureUsages::TEXTURE_BINDING);
        if !context.layout.reuses_shadows {
            let casts = |draw: &&DrawCall| draw.casts_shadow && context.list.lighting.casts_shadows;
            let casters: Vec<DrawCall> = draws.iter().filter(casts).cloned().collect();
            context.draw_depth(encoder, &target, &casters, &mut self.pipelines, ShadowMapKey);
        }
        target
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShadowMapKey(MeshStyle);

impl PipelineKey for ShadowMapKey {
    fn spec(self) -> PipelineSpec {
        let Self(style) = self;
        let vertex_entry = if style.alpha_mode == AlphaMode::Opaque { "opaque_vertex" } else { "masked_vertex" };
        PipelineSpec { vertex_entry, ..style.depth_only_spec(Shader::new(FILES)) }
    }

    #[cfg(test)]
    fn variants() -> Vec<Self> {
        MeshStyle::depth_only_variants().map(Self).into()
    }
}
