//! Draws the meshes' distances and normals before they are shaded, for ambient occlusion to read.

use crate::render::device::{DEPTH_FORMAT, PipelineCache, PipelineKey, PipelineSpec, Shader, TargetCache, wgsl};
use crate::render::pass_context::{PassContext, color_attachment, depth_attachment};
use crate::render::resources::{AlphaMode, DrawCall, MeshStyle, record_draws, split_into_batches};
use glam::Vec4;
use wgpu::{CommandEncoder, TextureFormat, TextureUsages, TextureView};

const FILES: &[&str] = &[wgsl::MESH, include_str!("prepass.wgsl")];
const DISTANCE_FORMAT: TextureFormat = TextureFormat::R32Float;
const NORMAL_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
/// A texel without a surface has this distance, at which it occludes nothing.
const EMPTY_DISTANCE: f32 = 1e9;

#[derive(Default)]
pub struct Prepass {
    pipelines: PipelineCache<PrepassKey>,
    targets: [TargetCache; 3],
}

/// These cover the mesh rectangle, at the size of `PanelLayout::prepass_view`.
pub struct PrepassTargets {
    pub distances: TextureView,
    pub normals: TextureView,
    pub depth: TextureView,
}

impl Prepass {
    /// Gives `None` if the lighting has no ambient occlusion.
    pub fn record(
        &mut self,
        context: &PassContext,
        encoder: &mut CommandEncoder,
        draws: &[DrawCall],
    ) -> Option<PrepassTargets> {
        let gpu = context.gpu;
        let size: [u32; 2] = context.layout.prepass_view?.size.into();
        let [distances, normals, depth] = &mut self.targets;
        let targets = PrepassTargets {
            distances: distances.get(gpu, size, DISTANCE_FORMAT, TextureUsages::TEXTURE_BINDING),
            normals: normals.get(gpu, size, NORMAL_FORMAT, TextureUsages::TEXTURE_BINDING),
            depth: depth.get(gpu, size, DEPTH_FORMAT, TextureUsages::empty()),
        };
        for (index, batch) in split_into_batches(draws).into_iter().enumerate() {
            let clears = index == 0;
            let colors = [
                Some(color_attachment(&targets.distances, clears.then_some(Vec4::splat(EMPTY_DISTANCE)))),
                Some(color_attachment(&targets.normals, clears.then_some(Vec4::ZERO))),
            ];
            let mut pass = context.begin(encoder, &colors, Some(depth_attachment(&targets.depth, clears)));
            record_draws(gpu, &mut pass, size.into(), batch, &mut self.pipelines, PrepassKey::new);
        }
        Some(targets)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PrepassKey(MeshStyle);

impl PrepassKey {
    fn new(style: MeshStyle) -> Self {
        let MeshStyle { has_normals, is_double_sided, is_clockwise, .. } = style;
        Self(MeshStyle { has_normals, is_double_sided, is_clockwise, ..style.for_depth_only() })
    }
}

impl PipelineKey for PrepassKey {
    fn spec(self) -> PipelineSpec {
        let Self(style) = self;
        let mut spec = style.depth_only_spec(Shader::new(FILES));
        spec.fragment_entry =
            Some(if style.alpha_mode == AlphaMode::Opaque { "fragment_main" } else { "masked_fragment" });
        spec.overrides.push(("IS_FLAT_SHADED", (!style.has_normals).into()));
        spec.primitive = style.primitive();
        spec.color_targets = vec![Some(DISTANCE_FORMAT.into()), Some(NORMAL_FORMAT.into())];
        spec
    }

    #[cfg(test)]
    fn variants() -> Vec<Self> {
        let both = |style| [Self(style), Self(MeshStyle { has_normals: true, ..style })];
        MeshStyle::depth_only_variants().into_iter().flat_map(both).collect()
    }
}
