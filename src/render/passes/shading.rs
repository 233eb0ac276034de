//! Draws the meshes with forward shading, into multisampled targets that cover only the mesh rectangle.
//!
//! Each style of mesh has its own pipeline, specialised by overrides. Lavapipe runs both sides of a branch on a uniform.
//!
//! Alpha masks are anti-aliased by alpha to coverage, which reads the alpha of colour target 0. The picture needs an alpha of
//! its own, so a panel with a masked mesh leaves that slot empty and draws into slot 1. The `sample_mask` builtin would be
//! simpler, but naga compiles it to SPIR-V that Vulkan forbids (VUID-SampleMask-SampleMask-04359).

use crate::model::Alpha;
use crate::render::device::{
    COLOR_TEXTURE, DEPTH_ARRAY, DEPTH_FORMAT, Gpu, Layer, PipelineCache, PipelineKey, PipelineSpec, SAMPLER, Shader,
    TargetCache, TargetFormat, UINT_TEXTURE, WRITABLE_STORAGE, mesh_target_bindings, wgsl,
};
use crate::render::draw::ShadingModel;
use crate::render::layout::ShadowLookups;
use crate::render::pass_context::{PassContext, color_attachment, depth_attachment};
use crate::render::resources::{
    AlphaMode, DrawCall, MeshStyle, PBR_BINDINGS, SampledTexture, record_draws, split_into_batches,
};
use glam::Vec4;
use wgpu::{BindGroup, BindingResource, BindingType, BufferUsages, CommandEncoder, TextureUsages, TextureView};

/// The files of the shading model are added to these.
const FILES: &[&str] = &[
    wgsl::COLOR,
    wgsl::DISPLAY,
    wgsl::MESH,
    wgsl::LIGHTS,
    wgsl::SHADOWS,
    wgsl::OCCLUSION_TEXEL,
    wgsl::AMBIENT_OCCLUSION,
    include_str!("shading.wgsl"),
];

/// Gives the layout of group 2, which holds the `ShadingInputs` and any buffer of `late_depth.wgsl`.
fn input_bindings(tests_depth_late: bool) -> &'static [BindingType] {
    const ALL: &[BindingType] = &[DEPTH_ARRAY, UINT_TEXTURE, COLOR_TEXTURE, SAMPLER, WRITABLE_STORAGE];
    if tests_depth_late { ALL } else { &ALL[..ALL.len() - 1] }
}

/// The textures that light the meshes.
pub struct ShadingInputs {
    pub shadow_map: TextureView,
    pub occlusion: TextureView,
    pub environment: SampledTexture,
}

impl ShadingInputs {
    fn bind(&self, gpu: &Gpu, tests_depth_late: bool) -> BindGroup {
        let never_written = tests_depth_late.then(|| gpu.buffer(BufferUsages::STORAGE, &[0_u32]));
        let mut resources = vec![
            BindingResource::TextureView(&self.shadow_map),
            BindingResource::TextureView(&self.occlusion),
            BindingResource::TextureView(&self.environment.view),
            BindingResource::Sampler(&self.environment.sampler),
        ];
        resources.extend(never_written.as_ref().map(wgpu::Buffer::as_entire_binding));
        gpu.bind(input_bindings(tests_depth_late), &resources)
    }
}

#[derive(Default)]
pub struct ShadingPass {
    pipelines: PipelineCache<ShadingKey>,
    color_targets: TargetCache,
    depth_targets: TargetCache,
}

impl ShadingPass {
    /// Gives the colour and depth targets, as the bind group of `mesh_targets.wgsl`.
    pub fn record(
        &mut self,
        context: &PassContext,
        encoder: &mut CommandEncoder,
        draws: &[DrawCall],
        inputs: &ShadingInputs,
    ) -> BindGroup {
        let PassContext { gpu, list, layout, .. } = *context;
        let format = layout.format;
        let target = |cache: &mut TargetCache, texture_format| {
            cache.get_multisampled(
                gpu,
                layout.mesh_rect.size.into(),
                texture_format,
                format.samples(),
                TextureUsages::TEXTURE_BINDING,
            )
        };
        let color = target(&mut self.color_targets, format.color());
        let depth = target(&mut self.depth_targets, DEPTH_FORMAT);
        let tests_depth_late = gpu.is_lavapipe && format.is_multisampled;
        let inputs = inputs.bind(gpu, tests_depth_late);
        let has_masks = list.meshes.iter().any(|mesh| mesh.material.alpha != Alpha::Opaque);
        let shadows = layout.shadows.lookups(list);
        let has_coverage_slot = has_masks && format.is_multisampled;
        for (index, batch) in split_into_batches(draws).into_iter().enumerate() {
            let clears = index == 0;
            let colors = color_slots(color_attachment(&color, clears.then_some(Vec4::ZERO)), has_coverage_slot);
            let mut pass = context.begin(encoder, &colors, Some(depth_attachment(&depth, clears)));
            pass.set_bind_group(2, &inputs, &[]);
            let drawn = batch.iter().filter(|draw| draw.style.is_drawn_in(format.layer));
            let key = |style| ShadingKey { style, format, shadows, has_coverage_slot, tests_depth_late };
            record_draws(gpu, &mut pass, layout.mesh_rect.size, drawn, &mut self.pipelines, key);
        }
        gpu.bind(mesh_target_bindings(format), &[&color, &depth].map(BindingResource::TextureView))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShadingKey {
    style: MeshStyle,
    format: TargetFormat,
    shadows: ShadowLookups,
    /// If true, colour slot 0 is left empty for alpha to coverage, and the target is in slot 1.
    has_coverage_slot: bool,
    /// `late_depth.wgsl` gives the reason for this.
    tests_depth_late: bool,
}

impl PipelineKey for ShadingKey {
    fn spec(self) -> PipelineSpec {
        let Self { style, format, shadows, has_coverage_slot, tests_depth_late } = self;
        let is_masked = style.alpha_mode == AlphaMode::Masked;
        let is_pbr = style.shading_model == ShadingModel::Physical;
        let shader = Shader::new(FILES).with_mesh_targets(format).with_layer(format);
        let shader = if is_pbr { shader.with(wgsl::BRDF).with(wgsl::PBR) } else { shader.with(wgsl::STUDIO) };
        let shader =
            shader.with(if tests_depth_late { wgsl::LATE_DEPTH } else { "fn delay_depth_test(pixel: vec2f) {}" });
        let mut spec = style.depth_only_spec(shader);
        spec.fragment_entry = Some(match (is_masked, has_coverage_slot) {
            (false, false) => "fragment_main",
            (true, false) => "masked_fragment",
            (true, true) => "alpha_to_coverage_fragment",
            (false, true) => "second_target_fragment",
        });
        spec.overrides.extend(overrides(style));
        spec.overrides.extend([("KEY_SHADOW", (shadows.key as u8).into()), ("SHADOWED_LAMPS", shadows.lamps.into())]);
        spec.overrides.push(("FILTER_TAPS", shadows.filter_taps.into()));
        spec.bind_groups.push(input_bindings(tests_depth_late));
        if is_pbr {
            spec.bind_groups.push(PBR_BINDINGS);
        }
        spec.primitive = style.primitive();
        let blend = blend_state(style, format.layer);
        spec.color_targets = color_slots(wgpu::ColorTargetState { blend, ..format.color().into() }, has_coverage_slot);
        spec.multisample.count = format.samples();
        spec.multisample.alpha_to_coverage_enabled = is_masked && has_coverage_slot;
        spec
    }

    #[cfg(test)]
    fn variants() -> Vec<Self> {
        use crate::render::layout::KeyShadow;
        let mut keys = Vec::new();
        for shading_model in [ShadingModel::Studio, ShadingModel::Physical] {
            let style = MeshStyle { shading_model, lamp_count: 2, ..MeshStyle::default() };
            for (key, lamps) in [(KeyShadow::None, 0b11), (KeyShadow::Cascades, 0b10)] {
                let shadows = ShadowLookups { key, lamps, filter_taps: 5 };
                let format = TargetFormat::ALL[1];
                keys.push(Self { style, format, shadows, has_coverage_slot: false, tests_depth_late: true });
            }
        }
        let shadows = ShadowLookups { key: KeyShadow::OneLayer, lamps: 0, filter_taps: 3 };
        for style in style_variants() {
            for alpha_mode in [AlphaMode::Opaque, AlphaMode::Masked, AlphaMode::Blended] {
                let style = MeshStyle { alpha_mode, ..style };
                for format in TargetFormat::ALL {
                    let needs_slot = format.is_multisampled && alpha_mode == AlphaMode::Masked;
                    for has_coverage_slot in [needs_slot, format.is_multisampled] {
                        keys.push(Self { style, format, shadows, has_coverage_slot, tests_depth_late: false });
                    }
                }
            }
        }
        keys
    }
}

/// In the overlay layer, a mesh that is no overlay is a holdout: it only hides what is behind it.
fn blend_state(style: MeshStyle, layer: Layer) -> Option<wgpu::BlendState> {
    let is_blended = style.alpha_mode == AlphaMode::Blended;
    if layer != Layer::Overlay || style.is_overlay {
        return is_blended.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    }
    let dst_factor = if is_blended { wgpu::BlendFactor::OneMinusSrcAlpha } else { wgpu::BlendFactor::Zero };
    let holdout = wgpu::BlendComponent { src_factor: wgpu::BlendFactor::Zero, dst_factor, ..Default::default() };
    Some(wgpu::BlendState { color: holdout, alpha: holdout })
}

fn color_slots<T>(target: T, has_coverage_slot: bool) -> Vec<Option<T>> {
    if has_coverage_slot { vec![None, Some(target)] } else { vec![Some(target)] }
}

fn overrides(style: MeshStyle) -> [(&'static str, f64); 7] {
    // The numbers are the constants of `MODEL` in `studio.wgsl`.
    let model = match style.shading_model {
        ShadingModel::Physical => ("MAPS", style.maps.into()),
        ShadingModel::Studio if style.is_unlit => ("MODEL", 1.0),
        ShadingModel::Studio => ("MODEL", 0.0),
        ShadingModel::Clay => ("MODEL", 2.0),
        ShadingModel::Silhouette => ("MODEL", 3.0),
        ShadingModel::Normals => ("MODEL", 4.0),
    };
    [
        model,
        ("LAMP_COUNT", style.lamp_count.into()),
        ("IS_FLAT_SHADED", (!style.has_normals).into()),
        ("IS_BLENDED", (style.alpha_mode == AlphaMode::Blended).into()),
        ("HAS_CHECKER", style.has_checker.into()),
        ("HAS_WIREFRAME", style.has_wireframe.into()),
        ("HAS_OCCLUSION", style.has_occlusion.into()),
    ]
}

/// Gives each shader with every value of one override at a time, and with all of them on.
#[cfg(test)]
fn style_variants() -> Vec<MeshStyle> {
    const ALL_MAPS: u8 = 0b1111;
    let max_lamps = crate::render::draw::MAX_LAMPS as u8;
    let studio = MeshStyle { has_normals: true, ..MeshStyle::default() };
    let pbr = MeshStyle { shading_model: ShadingModel::Physical, ..studio };
    let mut styles = vec![MeshStyle { is_unlit: true, ..studio }];
    for shading_model in [ShadingModel::Clay, ShadingModel::Silhouette, ShadingModel::Normals] {
        styles.push(MeshStyle { shading_model, ..studio });
    }
    styles.extend((1..=ALL_MAPS).map(|maps| MeshStyle { maps, ..pbr }));
    for plain in [studio, pbr] {
        styles.extend((0..=max_lamps).map(|lamp_count| MeshStyle { lamp_count, ..plain }));
        styles.extend([
            MeshStyle { has_normals: false, ..plain },
            MeshStyle { has_texture: true, ..plain },
            MeshStyle { has_checker: true, ..plain },
            MeshStyle { has_wireframe: true, ..plain },
            MeshStyle { has_occlusion: true, ..plain },
            MeshStyle {
                has_normals: false,
                has_texture: true,
                has_checker: true,
                has_wireframe: true,
                has_occlusion: true,
                lamp_count: max_lamps,
                maps: ALL_MAPS,
                ..plain
            },
        ]);
    }
    styles
}
