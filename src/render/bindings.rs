//! What each group of a shader's bindings holds.

use super::gpu::Gpu;
use super::pipelines::Medium;
use wgpu::{BindGroupLayout, BindingType, SamplerBindingType, TextureSampleType};

pub struct Layouts {
    pub frame: BindGroupLayout,
    pub material: BindGroupLayout,
    pub physical: BindGroupLayout,
    /// The shadow map, the depth that ambient occlusion reads, and the environment.
    pub lighting: BindGroupLayout,
    pub shadow_depth: BindGroupLayout,
    /// A texture with its sampler.
    pub source: BindGroupLayout,
    /// With one sample, and with several.
    figures: [BindGroupLayout; 2],
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = |first: u32, types: &[BindingType]| {
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty,
                count: None,
            };
            let entries: Vec<_> = (first..).zip(types).map(entry).collect();
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let texture = |sample_type, multisampled| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled,
        };
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let (color, depth) =
            (texture(TextureSampleType::Float { filterable: true }, false), texture(TextureSampleType::Depth, false));
        let [filter, compare] =
            [SamplerBindingType::Filtering, SamplerBindingType::Comparison].map(BindingType::Sampler);
        let figures = |multisampled| {
            layout(
                0,
                &[TextureSampleType::Float { filterable: false }, TextureSampleType::Depth]
                    .map(|kind| texture(kind, multisampled)),
            )
        };
        Self {
            frame: layout(0, &[uniform]),
            material: layout(0, &[uniform, color, filter]),
            physical: layout(0, &[vec![uniform], [color, filter].repeat(4)].concat()),
            lighting: layout(0, &[depth, compare, depth, color, filter]),
            shadow_depth: layout(2, &[depth]),
            source: layout(0, &[color, filter]),
            figures: [false, true].map(figures),
        }
    }

    pub fn figures(&self, medium: Medium) -> &BindGroupLayout {
        &self.figures[usize::from(medium.is_multisampled)]
    }
}
