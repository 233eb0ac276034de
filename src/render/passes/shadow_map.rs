//! Draws each layer of the shadow map (Williams 1978). `layout/shadow/` fits their projections.
//!
//! A layer is drawn into the top left corner of its target, and the rest stays empty. So the pictures do not depend on the
//! target's size, and it can be kept while the layers grow and shrink.

use crate::render::device::{Gpu, PipelineCache, PipelineKey, PipelineSpec, Shader, wgsl};
use crate::render::layout::{FrameUniforms, ShadowLayer};
use crate::render::pass_context::{PassContext, depth_attachment};
use crate::render::resources::{AlphaMode, DrawCall, MeshStyle, record_draws, split_into_batches};
use glam::UVec2;
use wgpu::{CommandEncoder, Texture, TextureView, TextureViewDescriptor, TextureViewDimension};

const FILES: &[&str] = &[wgsl::MESH, include_str!("shadow_map.wgsl")];

/// A target that replaces another has sides this many times as long as needed. New memory costs a page fault every 4 KB.
const ROOM_TO_GROW: f32 = 1.125;
/// A target is kept until it has this many times the texels that are needed, because all of it is cleared.
const MAX_OVERSIZE: u32 = 2;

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
        let target = self.target(gpu, &shadows.layers);
        for ((index, layer), draws) in (0..).zip(&shadows.layers).zip(casters) {
            let mesh_clip_from_point = layer.raster_view().clip_from_point();
            let size = layer.grid.size.as_vec2();
            let from_light = gpu.bind_frame(&FrameUniforms { mesh_clip_from_point, ..layout.uniforms });
            let view = target.create_view(&TextureViewDescriptor {
                dimension: Some(TextureViewDimension::D2),
                base_array_layer: index,
                array_layer_count: Some(1),
                ..Default::default()
            });
            for (number, batch) in split_into_batches(draws).into_iter().enumerate() {
                let mut pass = context.begin(encoder, &[], Some(depth_attachment(&view, number == 0)));
                pass.set_viewport(0.0, 0.0, size.x, size.y, 0.0, 1.0);
                pass.set_bind_group(0, &from_light, &[]);
                let key = |style: MeshStyle| ShadowMapKey(style.for_depth_only());
                record_draws(gpu, &mut pass, layer.grid.size, batch, &mut self.pipelines, key);
            }
        }
        let dimension = Some(TextureViewDimension::D2Array);
        target.create_view(&TextureViewDescriptor { dimension, ..Default::default() })
    }

    fn target(&mut self, gpu: &Gpu, layers: &[ShadowLayer]) -> Texture {
        // With one texel to spare, a look-up beyond a layer's end reads an empty texel in a target of any size.
        let needed = layers.iter().fold(UVec2::ONE, |size, layer| size.max(layer.grid.size + 1));
        let count = layers.len().max(1) as u32;
        let is_unfit = |target: &mut Texture| {
            let size = UVec2::new(target.width(), target.height());
            size.cmplt(needed).any()
                || size.element_product() > MAX_OVERSIZE * needed.element_product()
                || target.depth_or_array_layers() < count
        };
        let mut size = needed;
        if self.target.take_if(is_unfit).is_some() {
            size = (needed.as_vec2() * ROOM_TO_GROW).as_uvec2().min(UVec2::splat(gpu.max_texture_side)).max(needed);
        }
        self.target.get_or_insert_with(|| gpu.depth_array(size.into(), count)).clone()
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
