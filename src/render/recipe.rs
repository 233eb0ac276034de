//! What each program is made of: shader files, entry points, switches and fixed state.

use super::bindings::Layouts;
use super::gpu::Gpu;
use super::meshes::Instance;
use super::passes::ShapeInstance;
use super::pipelines::{Coverage, DEPTH_FORMAT, DISTANCE_FORMAT, Medium, MeshStyle, Program};
use crate::render::draw::Finish;
use wgpu::{VertexStepMode, vertex_attr_array};

macro_rules! shader {
    ($($file:literal),+) => { concat!($(include_str!(concat!("../../shaders/", $file))),+) };
}
const STUDIO: &str = shader!("mesh.wgsl", "studio.wgsl");
const PBR: &str = shader!("mesh.wgsl", "pbr.wgsl");
const FLOOR: &str = shader!("floor.wgsl");
const SHADOW_MASK: &str = shader!("shadow_mask.wgsl");
const COMPOSITE: &str = shader!("composite.wgsl");
const SHAPE: &str = shader!("shape.wgsl");
const DOWNSAMPLE: &str = shader!("downsample.wgsl");
#[cfg(test)]
pub const SOURCES: [&str; 7] = [STUDIO, PBR, FLOOR, SHADOW_MASK, COMPOSITE, SHAPE, DOWNSAMPLE];

pub struct Recipe<'a> {
    pub source: &'static str,
    vertex: &'static str,
    fragment: Option<&'static str>,
    /// After the frame's own.
    groups: Vec<&'a wgpu::BindGroupLayout>,
    buffers: Vec<Option<wgpu::VertexBufferLayout<'static>>>,
    constants: Vec<(&'static str, f64)>,
    primitive: wgpu::PrimitiveState,
    target: Option<wgpu::TextureFormat>,
    blends: bool,
    /// `None` without a depth test.
    writes_depth: Option<bool>,
    samples: u32,
}

fn instances<T>(attributes: &'static [wgpu::VertexAttribute]) -> Option<wgpu::VertexBufferLayout<'static>> {
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<T>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes,
    })
}

impl<'a> Recipe<'a> {
    pub fn of(program: Program, medium: Medium, layouts: &'a Layouts) -> Self {
        let quad =
            |source, [vertex, fragment]: [&'static str; 2], group: Option<&'a wgpu::BindGroupLayout>, blends| Self {
                source,
                vertex,
                fragment: Some(fragment),
                groups: group.into_iter().collect(),
                buffers: Vec::new(),
                constants: Vec::new(),
                primitive: wgpu::PrimitiveState {
                    topology: wgpu::PrimitiveTopology::TriangleStrip,
                    ..Default::default()
                },
                target: Some(medium.format()),
                blends,
                writes_depth: None,
                samples: 1,
            };
        let (source, figures) = (Some(&layouts.source), Some(layouts.figures(medium)));
        match program {
            Program::Figure(style) => Self::figure(style, medium, layouts),
            Program::Caster(style) if style.coverage == Coverage::Whole => {
                Self::mesh("solid_shadow_vertex", style, layouts)
            }
            Program::Caster(style) => Self::mesh("shadow_vertex", style, layouts),
            Program::Occluder(style) => Self::mesh("figure_vertex", style, layouts),
            Program::MaskSplit => quad(SHADOW_MASK, ["cover", "split"], Some(&layouts.shadow_depth), false),
            Program::MaskBlurAcross => quad(SHADOW_MASK, ["cover", "blur_across"], source, false),
            Program::MaskBlurDown => quad(SHADOW_MASK, ["cover", "blur_down"], source, false),
            Program::Floor(style) => {
                let color = ["RED", "GREEN", "BLUE", "ALPHA"]
                    .into_iter()
                    .zip(style.background.map(|channel| f64::from(channel) / 255.0));
                let lines = [
                    ("PIXEL_SCALE", f32::from_bits(style.pixel_scale).into()),
                    ("GRID_OPACITY", if style.has_grid { 0.2 } else { 0.0 }),
                ];
                Self {
                    constants: color.chain(lines).collect(),
                    ..quad(FLOOR, ["floor_vertex", "floor_fragment"], None, false)
                }
            }
            Program::FloorShadow => quad(FLOOR, ["shadow_vertex", "shadow_fragment"], source, true),
            Program::Composite => Self {
                buffers: vec![instances::<glam::Vec4>(&const { vertex_attr_array![0 => Float32x4] })],
                ..quad(COMPOSITE, ["cover_run", "resolve"], figures, true)
            },
            Program::Downsample => quad(DOWNSAMPLE, ["cover", "halve"], source, false),
            Program::FloorDistance => {
                Self { target: Some(DISTANCE_FORMAT), ..quad(FLOOR, ["floor_vertex", "measure"], None, false) }
            }
            Program::FigureDistance(supersampling) => Self {
                target: Some(DISTANCE_FORMAT),
                constants: vec![("SUPERSAMPLING", supersampling.into())],
                ..quad(COMPOSITE, ["cover", "measure"], figures, false)
            },
            Program::Shapes => {
                let attributes = &const {
                    vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Unorm8x4, 4 => Uint32]
                };
                Self {
                    buffers: vec![instances::<ShapeInstance>(attributes)],
                    ..quad(SHAPE, ["cover", "paint"], figures, true)
                }
            }
        }
    }

    fn figure(style: MeshStyle, medium: Medium, layouts: &'a Layouts) -> Self {
        let physical = (style.finish == Finish::Physical).then_some(&layouts.physical);
        Self {
            groups: [&layouts.material, &layouts.lighting].into_iter().chain(physical).collect(),
            fragment: Some(if style.coverage == Coverage::Cutout { "cutout" } else { "whole" }),
            primitive: wgpu::PrimitiveState {
                front_face: if style.clockwise { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: (!style.double_sided).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            target: Some(medium.format()),
            blends: style.coverage == Coverage::Blended,
            samples: medium.samples(),
            ..Self::mesh("figure_vertex", style, layouts)
        }
    }

    /// For depth alone.
    fn mesh(vertex: &'static str, style: MeshStyle, layouts: &'a Layouts) -> Self {
        let attribute = |is_present: bool, attributes: &'static [wgpu::VertexAttribute]| {
            let array_stride = if is_present { attributes[0].format.size() } else { 0 };
            Some(wgpu::VertexBufferLayout { array_stride, step_mode: VertexStepMode::Vertex, attributes })
        };
        let rows = &const { vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32] };
        let buffers = vec![
            attribute(true, &const { vertex_attr_array![0 => Float32x3] }),
            attribute(style.smooth, &const { vertex_attr_array![1 => Float32x3] }),
            attribute(style.textured || style.maps != 0, &const { vertex_attr_array![2 => Float32x2] }),
            attribute(style.colored, &const { vertex_attr_array![3 => Float32x4] }),
            instances::<Instance>(rows),
            attribute(style.has_second_uvs, &const { vertex_attr_array![8 => Float32x2] }),
            attribute(style.wired, &const { vertex_attr_array![9 => Float32x3] }),
        ];
        let is_blended = style.coverage == Coverage::Blended;
        let switches = [
            ("TEXTURED", style.textured),
            ("FLAT", !style.smooth),
            ("CHEQUERED", style.chequered),
            ("WIRED", style.wired),
            ("OCCLUDED", style.occluded),
            ("BLENDED", is_blended),
        ];
        let (source, finish) = match style.finish {
            Finish::Physical => (PBR, ("MAPS", style.maps)),
            Finish::Studio => (STUDIO, ("FINISH", u8::from(style.unlit))),
            Finish::Clay => (STUDIO, ("FINISH", 2)),
            Finish::Silhouette => (STUDIO, ("FINISH", 3)),
            Finish::Normals => (STUDIO, ("FINISH", 4)),
        };
        let constants =
            switches.map(|(name, is_on)| (name, u8::from(is_on))).into_iter().chain([finish, ("LAMPS", style.lamps)]);
        Self {
            source,
            vertex,
            fragment: (style.coverage == Coverage::Cutout).then_some("shadow_cutout"),
            groups: vec![&layouts.material],
            buffers,
            constants: constants.map(|(name, value)| (name, value.into())).collect(),
            primitive: wgpu::PrimitiveState::default(),
            target: None,
            blends: false,
            writes_depth: Some(!is_blended),
            samples: 1,
        }
    }

    pub fn build(&self, gpu: &Gpu, frame: &wgpu::BindGroupLayout, module: &wgpu::ShaderModule) -> wgpu::RenderPipeline {
        let groups: Vec<_> = [frame].into_iter().chain(self.groups.iter().copied()).map(Some).collect();
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups,
            ..Default::default()
        });
        let compilation_options = wgpu::PipelineCompilationOptions { constants: &self.constants, ..Default::default() };
        let blend = self.blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let targets: Vec<_> =
            self.target.iter().map(|&format| Some(wgpu::ColorTargetState { blend, ..format.into() })).collect();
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
