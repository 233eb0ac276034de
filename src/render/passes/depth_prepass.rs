//! Draws the meshes' depth before they are shaded, so that ambient occlusion can read it. It has one sample a pixel.

use crate::render::device::{DEPTH_FORMAT, PipelineCache, PipelineKey, PipelineSpec, Shader, TargetCache, wgsl};
use crate::render::pass_context::PassContext;
use crate::render::resources::{DrawCall, MeshStyle};
use wgpu::{CommandEncoder, TextureUsages, TextureView};

const FILES: &[&str] = &[wgsl::MESH, include_str!("depth_prepass.wgsl")];

#[derive(Default)]
pub struct DepthPrepass {
    pipelines: PipelineCache<DepthPrepassKey>,
    targets: TargetCache,
}

impl DepthPrepass {
    /// Gives the depth over the mesh rectangle, or `None` if the lighting has no ambient occlusion.
    pub fn record(
        &mut self,
        context: &PassContext,
        encoder: &mut CommandEncoder,
        draws: &[DrawCall],
    ) -> Option<TextureView> {
        if !context.list.lighting.has_occlusion {
            return None;
        }
        let target =
            self.targets.get(context.gpu, context.layout.mesh_size, DEPTH_FORMAT, TextureUsages::TEXTURE_BINDING);
        context.draw_depth(encoder, &target, draws, &mut self.pipelines, DepthPrepassKey);
        Some(target)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DepthPrepassKey(MeshStyle);

impl PipelineKey for DepthPrepassKey {
    fn spec(self) -> PipelineSpec {
        self.0.depth_only_spec(Shader::new(FILES))
    }

    #[cfg(test)]
    fn variants() -> Vec<Self> {
        MeshStyle::depth_only_variants().map(Self).into()
    }
}
