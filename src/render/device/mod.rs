//! A thin layer over wgpu: adapters, the device, pipelines, render targets and readback. It knows nothing of the passes.

mod adapter;
mod bindings;
mod format;
mod gpu;
mod packer;
mod pipeline;
mod readback;
mod shader;
mod targets;

pub use adapter::adapter_names;
pub use bindings::{
    COLOR_TEXTURE, DEPTH_ARRAY, SAMPLED_TEXTURE_BINDINGS, SAMPLER, UINT_TEXTURE, UNFILTERED_TEXTURE, UNIFORM,
    UNIFORM_BINDINGS, WRITABLE_STORAGE, mesh_target_bindings,
};
pub use format::{DEPTH_FORMAT, Layer, TargetFormat};
pub use gpu::{Gpu, Submission};
pub use packer::{BufferRange, Packer};
pub use pipeline::{PipelineCache, PipelineKey, PipelineSpec, depth_test, instance_buffer};
pub use readback::{MappedTargets, Readback, ReadbackPool, RenderPixel};
pub use shader::{Shader, wgsl};
pub use targets::TargetCache;
