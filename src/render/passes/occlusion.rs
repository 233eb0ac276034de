//! Draws ambient occlusion from the prepass, once for each of its texels, and then blurs it.
//!
//! Both steps test against the prepass's depth, so that no shader runs where there is no surface.

use super::prepass::PrepassTargets;
use crate::render::device::{
    PipelineCache, PipelineKey, PipelineSpec, Shader, TargetCache, UINT_TEXTURE, UNFILTERED_TEXTURE, depth_test, wgsl,
};
use crate::render::pass_context::{PassContext, color_attachment, depth_attachment, draw_quad};
use glam::Vec4;
use wgpu::{BindingResource, BindingType, CommandEncoder, TextureFormat, TextureUsages, TextureView};

const FILES: &[&str] = &[wgsl::OCCLUSION_TEXEL, include_str!("occlusion.wgsl")];
const FORMAT: TextureFormat = TextureFormat::R32Uint;
/// As `occlusion_texel.wgsl` reads it, this texel is very far away and has all its light.
const EMPTY_TEXEL: u32 = 0x6000_00FF;

#[derive(Default)]
pub struct OcclusionPass {
    pipelines: PipelineCache<OcclusionKey>,
    targets: [TargetCache; 2],
}

impl OcclusionPass {
    /// Gives the texture that `ambient_occlusion.wgsl` reads. Without a prepass, it is a single texel that is never read.
    pub fn record(
        &mut self,
        context: &PassContext,
        encoder: &mut CommandEncoder,
        prepass: Option<&PrepassTargets>,
    ) -> TextureView {
        let gpu = context.gpu;
        let size = context.layout.prepass_view.map_or([1, 1], |view| view.size.into());
        let [noisy, blurred] =
            self.targets.each_mut().map(|cache| cache.get(gpu, size, FORMAT, TextureUsages::TEXTURE_BINDING));
        let Some(prepass) = prepass else { return blurred };
        let mut draw = |key: OcclusionKey, sources: &[&TextureView], target| {
            let [r, g, b, a] = [EMPTY_TEXEL.into(); 4];
            let mut color = color_attachment(target, Some(Vec4::ZERO));
            color.ops.load = wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a });
            let mut pass = context.begin(encoder, &[Some(color)], Some(depth_attachment(&prepass.depth, false)));
            let resources: Vec<_> = sources.iter().copied().map(BindingResource::TextureView).collect();
            pass.set_pipeline(self.pipelines.get(gpu, key));
            pass.set_bind_group(1, &gpu.bind(key.bindings(), &resources), &[]);
            draw_quad(&mut pass);
        };
        draw(OcclusionKey::Horizons, &[&prepass.distances, &prepass.normals], &noisy);
        draw(OcclusionKey::Blur, &[&noisy], &blurred);
        blurred
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum OcclusionKey {
    Horizons,
    Blur,
}

impl OcclusionKey {
    fn bindings(self) -> &'static [BindingType] {
        match self {
            Self::Horizons => &[UNFILTERED_TEXTURE, UNFILTERED_TEXTURE],
            Self::Blur => &[UINT_TEXTURE],
        }
    }
}

impl PipelineKey for OcclusionKey {
    fn spec(self) -> PipelineSpec {
        let where_covered =
            wgpu::DepthStencilState { depth_compare: Some(wgpu::CompareFunction::Less), ..depth_test(false) };
        PipelineSpec {
            fragment_entry: Some(if self == Self::Horizons { "horizons_fragment" } else { "blur_fragment" }),
            bind_groups: vec![self.bindings()],
            depth: Some(where_covered),
            ..PipelineSpec::quad(Shader::new(FILES), FORMAT)
        }
    }

    #[cfg(test)]
    fn variants() -> Vec<Self> {
        vec![Self::Horizons, Self::Blur]
    }
}
