//! A pipeline is built on first use: without a GPU that means compiling it.

use super::bindings::Layouts;
use super::gpu::Gpu;
use super::recipe::Recipe;
use crate::render::draw::Finish;
use std::collections::HashMap;

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// For depth in metres.
pub const DISTANCE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Float;

/// What a panel's targets are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Medium {
    /// Half floats in place of bytes.
    pub is_deep: bool,
    pub is_multisampled: bool,
}

impl Medium {
    pub const PLAIN: Self = Self { is_deep: false, is_multisampled: false };

    pub fn format(self) -> wgpu::TextureFormat {
        if self.is_deep { wgpu::TextureFormat::Rgba16Float } else { wgpu::TextureFormat::Rgba8Unorm }
    }

    pub fn samples(self) -> u32 {
        if self.is_multisampled { 4 } else { 1 }
    }

    /// A whole shader: the figures' texture types, what all passes share, and then `files`.
    fn shader(self, files: &str) -> String {
        let (kind, samples) = (if self.is_multisampled { "multisampled_2d" } else { "2d" }, self.samples());
        let frame = include_str!("../../shaders/frame.wgsl");
        format!(
            "alias FigureColor = texture_{kind}<f32>; alias FigureDepth = texture_depth_{kind}; const SAMPLES = {samples};\n{frame}{files}"
        )
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Coverage {
    #[default]
    Whole,
    Cutout,
    Blended,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MeshStyle {
    pub coverage: Coverage,
    pub smooth: bool,
    pub textured: bool,
    pub colored: bool,
    pub chequered: bool,
    pub unlit: bool,
    pub double_sided: bool,
    pub clockwise: bool,
    pub finish: Finish,
    pub wired: bool,
    pub occluded: bool,
    pub lamps: u8,
    /// A bit for each of a physical material's maps.
    pub maps: u8,
    pub has_second_uvs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloorStyle {
    pub background: [u8; 4],
    /// The bits of an f32.
    pub pixel_scale: u32,
    pub has_grid: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Figure(MeshStyle),
    Caster(MeshStyle),
    /// Depth alone, from the camera, for ambient occlusion.
    Occluder(MeshStyle),
    MaskSplit,
    MaskBlurAcross,
    MaskBlurDown,
    Floor(FloorStyle),
    FloorShadow,
    Composite,
    Shapes,
    Downsample,
    FloorDistance,
    /// With the factor of supersampling.
    FigureDistance(u8),
}

impl MeshStyle {
    /// Only what decides which pixels are covered, so that styles share their pipelines for depth.
    pub fn outline(self) -> Self {
        let Self { coverage, textured, colored, .. } = self;
        if coverage == Coverage::Whole {
            Self::default()
        } else {
            Self { coverage, textured, colored, ..Self::default() }
        }
    }
}

pub struct Pipelines {
    pub layouts: Layouts,
    modules: HashMap<(&'static str, u32), wgpu::ShaderModule>,
    built: HashMap<(Program, Medium), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        Self { layouts: Layouts::new(gpu), modules: HashMap::new(), built: HashMap::new() }
    }

    pub fn get(&mut self, gpu: &Gpu, program: Program, medium: Medium) -> &wgpu::RenderPipeline {
        let Self { layouts, modules, built } = self;
        built.entry((program, medium)).or_insert_with(|| {
            let recipe = Recipe::of(program, medium, layouts);
            let module = modules.entry((recipe.source, medium.samples())).or_insert_with(|| {
                let source = wgpu::ShaderSource::Wgsl(medium.shader(recipe.source).into());
                // SAFETY: the shaders are our own. Their loops are bounded, and they clamp what they index. Checks on every texel fetched are dear without a GPU.
                unsafe {
                    gpu.device.create_shader_module_trusted(
                        wgpu::ShaderModuleDescriptor { label: None, source },
                        wgpu::ShaderRuntimeChecks::unchecked(),
                    )
                }
            });
            recipe.build(gpu, &layouts.frame, module)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::recipe::SOURCES;
    use wgpu::naga;

    #[test]
    fn every_shader_is_valid_without_a_gpu() {
        for (files, is_multisampled) in SOURCES.into_iter().flat_map(|files| [(files, false), (files, true)]) {
            let source = Medium { is_multisampled, ..Medium::PLAIN }.shader(files);
            let module = naga::front::wgsl::parse_str(&source)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
            naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default())
                .validate(&module)
                .unwrap();
            let (_, frame) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Frame")).unwrap();
            assert_eq!(frame.inner.size(module.to_ctx()) as usize, size_of::<crate::render::uniforms::Uniforms>());
        }
    }
}
