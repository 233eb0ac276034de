//! Makes the floor's soft shadow from each layer of the shadow map, at a lower resolution.
//!
//! A shadow is sharp where its caster touches the floor, and spreads as the caster rises. So the casters are split into
//! bands by their height, and each band gets a separable Gaussian blur of its own width.

use crate::render::device::{
    DEPTH_ARRAY, PipelineCache, PipelineKey, PipelineSpec, SAMPLED_TEXTURE_BINDINGS, Shader, TargetCache,
    UNIFORM_BINDINGS, wgsl,
};
use crate::render::layout::FloorShadow;
use crate::render::pass_context::{PassContext, draw_quad};
use glam::Vec4;
use wgpu::{BindGroup, BindingResource, BindingType, CommandEncoder, TextureFormat, TextureUsages, TextureView};

const FILES: &[&str] = &[wgsl::SHADOW_MASK_LAYOUT, include_str!("shadow_mask.wgsl")];
const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

#[derive(Default)]
pub struct ShadowMaskPass {
    pipelines: PipelineCache<ShadowMaskKey>,
    /// For each mask, its own target and the one that holds it between two steps.
    targets: Vec<[TargetCache; 2]>,
}

pub struct ShadowMask<'a> {
    pub shadow: &'a FloorShadow,
    pub texture: TextureView,
    /// This binds `shadow_mask_layout.wgsl`.
    pub uniforms: BindGroup,
}

impl ShadowMaskPass {
    /// Gives a mask for each layer that darkens the floor.
    pub fn record<'a>(
        &mut self,
        context: &PassContext<'a>,
        encoder: &mut CommandEncoder,
        shadow_map: &TextureView,
    ) -> Vec<ShadowMask<'a>> {
        let PassContext { gpu, layout, .. } = *context;
        let shadows: Vec<_> = layout.shadows.layers.iter().filter_map(|layer| layer.floor.as_ref()).collect();
        self.targets.resize_with(self.targets.len().max(shadows.len()), Default::default);
        let mut masks = Vec::new();
        for (shadow, targets) in shadows.into_iter().zip(&mut self.targets) {
            let target = |cache: &mut TargetCache| {
                cache.get(gpu, shadow.mask_size.into(), FORMAT, TextureUsages::TEXTURE_BINDING)
            };
            let [texture, intermediate] = targets.each_mut().map(target);
            let uniforms = gpu.bind_uniforms(&shadow.uniforms);
            let mut draw = |key: ShadowMaskKey, source, target| {
                let mut resources = vec![BindingResource::TextureView(source)];
                if key != ShadowMaskKey::Split {
                    resources.push(BindingResource::Sampler(&gpu.linear_sampler));
                }
                let mut pass = context.begin_color(encoder, target, Some(Vec4::ZERO));
                pass.set_pipeline(self.pipelines.get(gpu, key));
                pass.set_bind_group(1, &gpu.bind(key.bindings(), &resources), &[]);
                pass.set_bind_group(2, &uniforms, &[]);
                draw_quad(&mut pass);
            };
            if !layout.reuses_shadows && shadow.is_coarse {
                draw(ShadowMaskKey::Split, shadow_map, &intermediate);
                draw(ShadowMaskKey::SmallBlur, &intermediate, &texture);
            } else if !layout.reuses_shadows {
                draw(ShadowMaskKey::Split, shadow_map, &texture);
                draw(ShadowMaskKey::HorizontalBlur, &texture, &intermediate);
                draw(ShadowMaskKey::VerticalBlur, &intermediate, &texture);
            }
            masks.push(ShadowMask { shadow, texture, uniforms });
        }
        masks
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ShadowMaskKey {
    Split,
    HorizontalBlur,
    VerticalBlur,
    SmallBlur,
}

impl ShadowMaskKey {
    fn bindings(self) -> &'static [BindingType] {
        match self {
            Self::Split => &[DEPTH_ARRAY],
            Self::HorizontalBlur | Self::VerticalBlur | Self::SmallBlur => SAMPLED_TEXTURE_BINDINGS,
        }
    }
}

impl PipelineKey for ShadowMaskKey {
    fn spec(self) -> PipelineSpec {
        let fragment_entry = match self {
            Self::Split => "split_fragment",
            Self::HorizontalBlur => "horizontal_blur_fragment",
            Self::VerticalBlur => "vertical_blur_fragment",
            Self::SmallBlur => "small_blur_fragment",
        };
        PipelineSpec {
            fragment_entry: Some(fragment_entry),
            bind_groups: vec![self.bindings(), UNIFORM_BINDINGS],
            ..PipelineSpec::quad(Shader::new(FILES), FORMAT)
        }
    }

    #[cfg(test)]
    fn variants() -> Vec<Self> {
        vec![Self::Split, Self::HorizontalBlur, Self::VerticalBlur, Self::SmallBlur]
    }
}
