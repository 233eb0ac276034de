//! Makes the floor's soft shadow from the shadow map, at a lower resolution.
//!
//! A shadow is sharp where its caster touches the floor, and spreads as the caster rises. So the casters are split into
//! layers by their height, and each layer gets a separable Gaussian blur of its own width.

use crate::render::device::{
    DEPTH_TEXTURE, PipelineCache, PipelineKey, PipelineSpec, SAMPLED_TEXTURE_BINDINGS, Shader, TargetCache,
};
use crate::render::layout::MASK_REDUCTION;
use crate::render::pass_context::{PassContext, draw_quad};
use glam::Vec4;
use wgpu::{BindingResource, BindingType, CommandEncoder, TextureFormat, TextureUsages, TextureView};

const FILES: &[&str] = &[include_str!("shadow_mask.wgsl")];
const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

#[derive(Default)]
pub struct ShadowMaskPass {
    pipelines: PipelineCache<ShadowMaskKey>,
    masks: TargetCache,
    /// These hold the mask between its two blurs.
    intermediates: TargetCache,
}

impl ShadowMaskPass {
    /// Gives the mask, or `None` if no floor is shown.
    pub fn record(
        &mut self,
        context: &PassContext,
        encoder: &mut CommandEncoder,
        shadow_map: &TextureView,
    ) -> Option<TextureView> {
        let PassContext { gpu, layout, .. } = *context;
        if !layout.shows_floor {
            return None;
        }
        let size = [layout.shadow_side / MASK_REDUCTION; 2];
        let mask = self.masks.get(gpu, size, FORMAT, TextureUsages::TEXTURE_BINDING);
        if !layout.reuses_shadows {
            let intermediate = self.intermediates.get(gpu, size, FORMAT, TextureUsages::TEXTURE_BINDING);
            self.draw(context, encoder, ShadowMaskKey::Split, shadow_map, &mask);
            self.draw(context, encoder, ShadowMaskKey::HorizontalBlur, &mask, &intermediate);
            self.draw(context, encoder, ShadowMaskKey::VerticalBlur, &intermediate, &mask);
        }
        Some(mask)
    }

    fn draw(
        &mut self,
        context: &PassContext,
        encoder: &mut CommandEncoder,
        key: ShadowMaskKey,
        source: &TextureView,
        target: &TextureView,
    ) {
        let gpu = context.gpu;
        let mut resources = vec![BindingResource::TextureView(source)];
        if key != ShadowMaskKey::Split {
            resources.push(BindingResource::Sampler(&gpu.linear_sampler));
        }
        let mut pass = context.begin_color(encoder, target, Some(Vec4::ZERO));
        pass.set_pipeline(self.pipelines.get(gpu, key));
        pass.set_bind_group(1, &gpu.bind(key.bindings(), &resources), &[]);
        draw_quad(&mut pass);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ShadowMaskKey {
    Split,
    HorizontalBlur,
    VerticalBlur,
}

impl ShadowMaskKey {
    fn bindings(self) -> &'static [BindingType] {
        match self {
            Self::Split => &[DEPTH_TEXTURE],
            Self::HorizontalBlur | Self::VerticalBlur => SAMPLED_TEXTURE_BINDINGS,
        }
    }
}

impl PipelineKey for ShadowMaskKey {
    fn spec(self) -> PipelineSpec {
        let fragment_entry = match self {
            Self::Split => "split_fragment",
            Self::HorizontalBlur => "horizontal_blur_fragment",
            Self::VerticalBlur => "vertical_blur_fragment",
        };
        PipelineSpec {
            fragment_entry: Some(fragment_entry),
            bind_groups: vec![self.bindings()],
            ..PipelineSpec::quad(Shader::new(FILES), FORMAT)
        }
    }

    #[cfg(test)]
    fn variants() -> Vec<Self> {
        vec![Self::Split, Self::HorizontalBlur, Self::VerticalBlur]
    }
}
