//! Joins WGSL files into one shader, because WGSL has no imports.

use super::format::{Layer, TargetFormat};
use super::gpu::Gpu;

/// The files in `wgsl/`, which a pass can put in front of its own.
pub mod wgsl {
    pub const AMBIENT_OCCLUSION: &str = include_str!("../wgsl/ambient_occlusion.wgsl");
    pub const BRDF: &str = include_str!("../wgsl/brdf.wgsl");
    pub const COLOR: &str = include_str!("../wgsl/color.wgsl");
    pub const DISPLAY: &str = include_str!("../wgsl/display.wgsl");
    pub const FLOOR_PLANE: &str = include_str!("../wgsl/floor_plane.wgsl");
    pub const FRAME: &str = include_str!("../wgsl/frame.wgsl");
    pub const LATE_DEPTH: &str = include_str!("../wgsl/late_depth.wgsl");
    pub const LIGHTS: &str = include_str!("../wgsl/lights.wgsl");
    pub const MESH: &str = include_str!("../wgsl/mesh.wgsl");
    pub const MESH_TARGETS: &str = include_str!("../wgsl/mesh_targets.wgsl");
    pub const OCCLUSION_TEXEL: &str = include_str!("../wgsl/occlusion_texel.wgsl");
    pub const PBR: &str = include_str!("../wgsl/pbr.wgsl");
    pub const SHADOWS: &str = include_str!("../wgsl/shadows.wgsl");
    pub const SHADOW_MASK_LAYOUT: &str = include_str!("../wgsl/shadow_mask_layout.wgsl");
    pub const STUDIO: &str = include_str!("../wgsl/studio.wgsl");
}

/// The source of one shader module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shader {
    /// The text of each file that follows `frame.wgsl`.
    files: &'static [&'static str],
    /// These declare what an override cannot give, such as a type or a choice of functions.
    declarations: String,
}

impl Shader {
    pub fn new(files: &'static [&'static str]) -> Self {
        Self { files, declarations: String::new() }
    }

    /// Declares `SAMPLES`, `ColorTarget` and `DepthTarget`, for a shader that writes or reads the meshes' targets.
    pub fn with_mesh_targets(self, format: TargetFormat) -> Self {
        let kind = if format.is_multisampled { "multisampled_2d" } else { "2d" };
        self.with(&format!("const SAMPLES = {};", format.samples()))
            .with(&format!("alias ColorTarget = texture_{kind}<f32>;"))
            .with(&format!("alias DepthTarget = texture_depth_{kind};"))
    }

    /// Declares `IS_LINEAR`, which `display.wgsl` needs.
    pub fn with_layer(self, format: TargetFormat) -> Self {
        self.with(&format!("const IS_LINEAR = {};", format.layer == Layer::Light))
    }

    /// Adds declarations in WGSL.
    pub fn with(mut self, declaration: &str) -> Self {
        self.declarations += declaration;
        self
    }

    pub fn source(&self) -> String {
        format!("{}\n{}{}", self.declarations, wgsl::FRAME, self.files.concat())
    }

    pub fn compile(&self, gpu: &Gpu) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(self.source().into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
        // The run-time checks are left out, because checking every texel fetch is slow without a GPU.
        // SAFETY: the shaders are our own. Their loops are bounded, and they keep their indices in range.
        unsafe { gpu.device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked()) }
    }
}
