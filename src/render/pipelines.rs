//! Shaders, bind layouts and pipelines. A pipeline is built on first use: without a GPU that means compiling it.

use super::gpu::Gpu;
use super::meshes::Instance;
use super::passes::ShapeInstance;
use std::collections::HashMap;
use wgpu::{BindingType, SamplerBindingType, TextureSampleType, VertexStepMode, vertex_attr_array};

pub const COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;

macro_rules! shader {
    ($file:literal) => {
        concat!(include_str!("../../shaders/frame.wgsl"), include_str!(concat!("../../shaders/", $file)))
    };
}
const MESH: &str = shader!("mesh.wgsl");
const FLOOR: &str = shader!("floor.wgsl");
const SHADOW_MASK: &str = shader!("shadow_mask.wgsl");
const COMPOSITE: &str = shader!("composite.wgsl");
const SHAPE: &str = shader!("shape.wgsl");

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Figure(MeshStyle),
    Caster(MeshStyle),
    MaskSplit,
    MaskBlurAcross,
    MaskBlurDown,
    Floor,
    FloorShadow,
    Composite,
    Shapes,
}

impl Program {
    /// Styles that cast the same shadow share a pipeline.
    pub fn caster(style: MeshStyle) -> Self {
        let MeshStyle { coverage, textured, colored, .. } = style;
        Self::Caster(if coverage == Coverage::Whole {
            MeshStyle::default()
        } else {
            MeshStyle { coverage, textured, colored, ..MeshStyle::default() }
        })
    }
}

pub struct Layouts {
    pub frame: wgpu::BindGroupLayout,
    pub material: wgpu::BindGroupLayout,
    pub shadow_lookup: wgpu::BindGroupLayout,
    pub shadow_depth: wgpu::BindGroupLayout,
    pub mask: wgpu::BindGroupLayout,
    pub figures: wgpu::BindGroupLayout,
}

pub struct Pipelines {
    pub layouts: Layouts,
    modules: HashMap<&'static str, wgpu::ShaderModule>,
    built: HashMap<Program, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = |entries: &[(u32, BindingType)]| {
            let entry = |&(binding, ty): &(u32, BindingType)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty,
                count: None,
            };
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries.iter().map(entry).collect::<Vec<_>>(),
            })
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
        let filter = BindingType::Sampler(SamplerBindingType::Filtering);
        let layouts = Layouts {
            frame: layout(&[(0, uniform)]),
            material: layout(&[(0, uniform), (1, color), (2, filter)]),
            shadow_lookup: layout(&[(0, depth), (1, BindingType::Sampler(SamplerBindingType::Comparison))]),
            shadow_depth: layout(&[(2, depth)]),
            mask: layout(&[(0, color), (1, filter)]),
            figures: layout(&[
                (0, texture(TextureSampleType::Float { filterable: false }, true)),
                (1, texture(TextureSampleType::Depth, true)),
            ]),
        };
        Self { layouts, modules: HashMap::new(), built: HashMap::new() }
    }

    pub fn get(&mut self, gpu: &Gpu, program: Program) -> &wgpu::RenderPipeline {
        let Self { layouts, modules, built } = self;
        built.entry(program).or_insert_with(|| {
            let recipe = Recipe::of(program, layouts);
            let descriptor =
                wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(recipe.source.into()) };
            recipe.build(
                gpu,
                &layouts.frame,
                modules.entry(recipe.source).or_insert_with(|| gpu.device.create_shader_module(descriptor)),
            )
        })
    }
}

struct Recipe<'a> {
    source: &'static str,
    vertex: &'static str,
    fragment: Option<&'static str>,
    /// After the frame's own.
    groups: Vec<&'a wgpu::BindGroupLayout>,
    buffers: Vec<Option<wgpu::VertexBufferLayout<'static>>>,
    constants: Vec<(&'static str, f64)>,
    primitive: wgpu::PrimitiveState,
    target: Option<wgpu::ColorTargetState>,
    /// `None` without a depth test.
    writes_depth: Option<bool>,
    samples: u32,
}

fn color_target(blends: bool) -> Option<wgpu::ColorTargetState> {
    Some(wgpu::ColorTargetState {
        blend: blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        ..COLOR_FORMAT.into()
    })
}

impl<'a> Recipe<'a> {
    fn of(program: Program, layouts: &'a Layouts) -> Self {
        match program {
            Program::Figure(style) => Self {
                groups: vec![&layouts.material, &layouts.shadow_lookup],
                fragment: Some(if style.coverage == Coverage::Cutout { "cutout" } else { "whole" }),
                primitive: wgpu::PrimitiveState {
                    front_face: if style.clockwise { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                    cull_mode: (!style.double_sided).then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                target: color_target(style.coverage == Coverage::Blended),
                samples: SAMPLES,
                ..Self::mesh("figure_vertex", style, layouts)
            },
            Program::Caster(style) => Self {
                fragment: (style.coverage == Coverage::Cutout).then_some("shadow_cutout"),
                ..Self::mesh("shadow_vertex", style, layouts)
            },
            Program::MaskSplit => Self::quad(SHADOW_MASK, ["cover", "split"], Some(&layouts.shadow_depth), false),
            Program::MaskBlurAcross => Self::quad(SHADOW_MASK, ["cover", "blur_across"], Some(&layouts.mask), false),
            Program::MaskBlurDown => Self::quad(SHADOW_MASK, ["cover", "blur_down"], Some(&layouts.mask), false),
            Program::Floor => Self::quad(FLOOR, ["floor_vertex", "floor_fragment"], None, false),
            Program::FloorShadow => Self::quad(FLOOR, ["shadow_vertex", "shadow_fragment"], Some(&layouts.mask), true),
            Program::Composite => Self::quad(COMPOSITE, ["cover", "resolve"], Some(&layouts.figures), true),
            Program::Shapes => {
                let attributes = &const {
                    vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Unorm8x4, 4 => Uint32]
                };
                let buffer = wgpu::VertexBufferLayout {
                    array_stride: size_of::<ShapeInstance>() as u64,
                    step_mode: VertexStepMode::Instance,
                    attributes,
                };
                Self {
                    buffers: vec![Some(buffer)],
                    ..Self::quad(SHAPE, ["cover", "paint"], Some(&layouts.figures), true)
                }
            }
        }
    }

    fn quad(
        source: &'static str,
        [vertex, fragment]: [&'static str; 2],
        group: Option<&'a wgpu::BindGroupLayout>,
        blends: bool,
    ) -> Self {
        Self {
            source,
            vertex,
            fragment: Some(fragment),
            groups: group.into_iter().collect(),
            buffers: Vec::new(),
            constants: Vec::new(),
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            target: color_target(blends),
            writes_depth: None,
            samples: 1,
        }
    }

    fn mesh(vertex: &'static str, style: MeshStyle, layouts: &'a Layouts) -> Self {
        let attribute = |is_present: bool, attributes: &'static [wgpu::VertexAttribute]| {
            Some(wgpu::VertexBufferLayout {
                array_stride: if is_present { attributes[0].format.size() } else { 0 },
                step_mode: VertexStepMode::Vertex,
                attributes,
            })
        };
        let rows = &const { vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32] };
        let buffers = vec![
            attribute(true, &const { vertex_attr_array![0 => Float32x3] }),
            attribute(style.smooth, &const { vertex_attr_array![1 => Float32x3] }),
            attribute(style.textured, &const { vertex_attr_array![2 => Float32x2] }),
            attribute(style.colored, &const { vertex_attr_array![3 => Float32x4] }),
            Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Instance>() as u64,
                step_mode: VertexStepMode::Instance,
                attributes: rows,
            }),
        ];
        let is_blended = style.coverage == Coverage::Blended;
        let switches = [
            ("TEXTURED", style.textured),
            ("FLAT", !style.smooth),
            ("CHEQUERED", style.chequered),
            ("UNLIT", style.unlit),
            ("BLENDED", is_blended),
        ];
        Self {
            source: MESH,
            vertex,
            fragment: None,
            groups: vec![&layouts.material],
            buffers,
            constants: switches.map(|(name, is_on)| (name, f64::from(is_on))).to_vec(),
            primitive: wgpu::PrimitiveState::default(),
            target: None,
            writes_depth: Some(!is_blended),
            samples: 1,
        }
    }

    fn build(&self, gpu: &Gpu, frame: &wgpu::BindGroupLayout, module: &wgpu::ShaderModule) -> wgpu::RenderPipeline {
        let groups: Vec<_> = [frame].into_iter().chain(self.groups.iter().copied()).map(Some).collect();
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups,
            ..Default::default()
        });
        let compilation_options = wgpu::PipelineCompilationOptions { constants: &self.constants, ..Default::default() };
        let targets: Vec<_> = self.target.iter().cloned().map(Some).collect();
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: self.fragment.or(Some(self.vertex)),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.vertex),
                compilation_options: compilation_options.clone(),
                buffers: &self.buffers,
            },
            fragment: self.fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options,
                targets: &targets,
            }),
            primitive: self.primitive,
            depth_stencil: self.writes_depth.map(|writes| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(writes),
                depth_compare: Some(wgpu::CompareFunction::Greater),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wgpu::naga;

    #[test]
    fn every_shader_is_valid_without_a_gpu() {
        for source in [MESH, FLOOR, SHADOW_MASK, COMPOSITE, SHAPE] {
            let module =
                naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
            naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default())
                .validate(&module)
                .unwrap();
            let (_, frame) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Frame")).unwrap();
            assert_eq!(frame.inner.size(module.to_ctx()) as usize, size_of::<crate::render::layout::Uniforms>());
        }
    }
}
