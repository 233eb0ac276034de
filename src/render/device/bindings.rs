//! The types of bindings. A bind group's layout is written as a slice of these, numbered from 0.

use super::format::TargetFormat;
use wgpu::{BindingType, SamplerBindingType, TextureSampleType};

pub const UNIFORM: BindingType =
    BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None };
pub const WRITABLE_STORAGE: BindingType = BindingType::Buffer {
    ty: wgpu::BufferBindingType::Storage { read_only: false },
    has_dynamic_offset: false,
    min_binding_size: None,
};
pub const COLOR_TEXTURE: BindingType = texture(TextureSampleType::Float { filterable: true }, false);
pub const UNFILTERED_TEXTURE: BindingType = texture(TextureSampleType::Float { filterable: false }, false);
pub const UINT_TEXTURE: BindingType = texture(TextureSampleType::Uint, false);
pub const DEPTH_ARRAY: BindingType = BindingType::Texture {
    sample_type: TextureSampleType::Depth,
    view_dimension: wgpu::TextureViewDimension::D2Array,
    multisampled: false,
};
pub const SAMPLER: BindingType = BindingType::Sampler(SamplerBindingType::Filtering);

/// The layout of group 0 in `frame.wgsl`.
pub const FRAME_BINDINGS: &[BindingType] = &[UNIFORM, BindingType::Sampler(SamplerBindingType::NonFiltering)];
pub const UNIFORM_BINDINGS: &[BindingType] = &[UNIFORM];
pub const SAMPLED_TEXTURE_BINDINGS: &[BindingType] = &[COLOR_TEXTURE, SAMPLER];

/// Gives the layout of the group in `mesh_targets.wgsl`.
pub fn mesh_target_bindings(format: TargetFormat) -> &'static [BindingType] {
    const fn color_and_depth(multisampled: bool) -> [BindingType; 2] {
        let color = texture(TextureSampleType::Float { filterable: false }, multisampled);
        [color, texture(TextureSampleType::Depth, multisampled)]
    }
    if format.is_multisampled { &const { color_and_depth(true) } } else { &const { color_and_depth(false) } }
}

const fn texture(sample_type: TextureSampleType, multisampled: bool) -> BindingType {
    BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled }
}
