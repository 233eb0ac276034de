//! Draws each layer of the shadow map (Williams 1978). `layout/shadow/` fits their projections.

use crate::render::device::{Gpu, PipelineCache, PipelineKey, PipelineSpec, Shader, wgsl};
use crate::render::layout::FrameUniforms;
use crate::render::pass_context::{PassContext, depth_attachment};
use crate::render::resources::{AlphaMode, DrawCall, MeshStyle, record_draws, split_into_batches};
use glam::UVec2;
use wgpu::{CommandEncoder, Texture, TextureView, TextureViewDescriptor, TextureViewDimension};

const FILES: &[&str] = &[wgsl::MESH, include_str!("shadow_map.wgsl")];

#[derive(Default)]
pub struct ShadowMapPass {
    pipelines: PipelineCache<ShadowMapKey>,
    target: Option<Texture>,
}

impl ShadowMapPass {
    /// Gives the shadow map. `casters` has the draw calls of each layer that must be drawn.
    pub fn record(
        &mut self,
        context: &PassContext,
        encoder: &mut CommandEncoder,
        casters: &[Vec<DrawCall>],
    ) -> TextureView {
        let PassContext { gpu, layout, .. } = *context;
        let shadows = &layout.shadows;
        let target = self.target(gpu, shadows.size, shadows.layers.len().max(1) as u32);
        for ((index, layer), draws) in (0..).zip(&shadows.layers).zip(casters) {
            let mesh_clip_from_point = shadows.raster_view(layer).clip_from_point();
            let from_light = gpu.bind_frame(&FrameUniforms { mesh_clip_from_point, ..layout.uniforms });
            let view = target.create_view(&TextureViewDescriptor {
                dimension: Some(TextureViewDimension::D2),
                base_array_layer: index,
                array_layer_count: Some(1),
                ..Default::default()
            });
            for (number, batch) in split_into_batches(draws).into_iter().enumerate() {
                let mut pass = context.begin(encoder, &[], Some(depth_attachment(&view, number == 0)));
                pass.set_bind_group(0, &from_light, &[]);
                record_draws(gpu, &mut pass, batch, &mut self.pipelines, |style| ShadowMapKey(style.for_depth_only()));
            }
        }
        let dimension = Some(TextureViewDimension::D2Array);
        target.create_view(&TextureViewDescriptor { dimension, ..Default::default() })
    }

    fn target(&mut self, gpu: &Gpu, size: UVec2, layers: u32) -> Texture {
        let wanted = wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: layers };
        self.target.take_if(|target| target.size() != wanted);
        self.target.get_or_insert_with(|| gpu.depth_array(size.into(), layers)).clone()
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
