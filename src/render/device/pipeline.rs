//! Describes render pipelines, and builds each one when it is first used. Without a GPU, that compiles it to machine code.

use super::bindings::FRAME_BINDINGS;
use super::format::DEPTH_FORMAT;
use super::gpu::Gpu;
use super::shader::Shader;
use std::collections::HashMap;
use std::hash::Hash;

/// A small value that selects one of a pass's pipelines.
pub trait PipelineKey: Copy + Eq + Hash {
    fn spec(self) -> PipelineSpec;

    /// Gives keys that together use every entry point of the pass, and every value of each of its overrides.
    #[cfg(test)]
    fn variants() -> Vec<Self>;
}

/// A render pipeline as plain data, which needs no device.
pub struct PipelineSpec {
    pub shader: Shader,
    pub vertex_entry: &'static str,
    pub fragment_entry: Option<&'static str>,
    pub overrides: Vec<(&'static str, f64)>,
    /// The layouts of the bind groups from 1 on. Group 0 holds the frame's uniforms.
    pub bind_groups: Vec<&'static [wgpu::BindingType]>,
    pub vertex_buffers: Vec<Option<wgpu::VertexBufferLayout<'static>>>,
    pub primitive: wgpu::PrimitiveState,
    pub color_targets: Vec<Option<wgpu::ColorTargetState>>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub multisample: wgpu::MultisampleState,
}

impl PipelineSpec {
    /// Describes a pipeline that draws quads with `vertex_main` and `fragment_main`, and replaces the target's pixels.
    pub fn quad(shader: Shader, format: wgpu::TextureFormat) -> Self {
        Self {
            shader,
            vertex_entry: "vertex_main",
            fragment_entry: Some("fragment_main"),
            overrides: Vec::new(),
            bind_groups: Vec::new(),
            vertex_buffers: Vec::new(),
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            color_targets: vec![Some(format.into())],
            depth: None,
            multisample: Default::default(),
        }
    }

    /// Describes the same, but the quads are blended over the target's pixels.
    pub fn blended_quad(shader: Shader, format: wgpu::TextureFormat) -> Self {
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let target = wgpu::ColorTargetState { blend, ..format.into() };
        Self { color_targets: vec![Some(target)], ..Self::quad(shader, format) }
    }

    fn build(&self, gpu: &Gpu, module: &wgpu::ShaderModule) -> wgpu::RenderPipeline {
        let groups = [FRAME_BINDINGS].into_iter().chain(self.bind_groups.iter().copied());
        let groups: Vec<_> = groups.map(|types| gpu.bind_group_layout(types)).collect();
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups.iter().map(Some).collect::<Vec<_>>(),
            ..Default::default()
        });
        let compilation_options = wgpu::PipelineCompilationOptions { constants: &self.overrides, ..Default::default() };
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.vertex_entry),
                compilation_options: compilation_options.clone(),
                buffers: &self.vertex_buffers,
            },
            fragment: self.fragment_entry.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options,
                targets: &self.color_targets,
            }),
            primitive: self.primitive,
            depth_stencil: self.depth.clone(),
            multisample: self.multisample,
            multiview_mask: None,
            cache: None,
        })
    }
}

/// Gives the test that keeps the nearer surface. Depth is reversed, so that is the greater value.
pub fn depth_test(writes_depth: bool) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(writes_depth),
        depth_compare: Some(wgpu::CompareFunction::Greater),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

/// Gives the layout of a vertex buffer that holds one `T` for each instance.
pub fn instance_buffer<T>(attributes: &'static [wgpu::VertexAttribute]) -> Option<wgpu::VertexBufferLayout<'static>> {
    let array_stride = size_of::<T>() as u64;
    Some(wgpu::VertexBufferLayout { array_stride, step_mode: wgpu::VertexStepMode::Instance, attributes })
}

/// The pipelines that one pass has built so far.
pub struct PipelineCache<K> {
    modules: HashMap<Shader, wgpu::ShaderModule>,
    pipelines: HashMap<K, wgpu::RenderPipeline>,
}

impl<K> Default for PipelineCache<K> {
    fn default() -> Self {
        Self { modules: HashMap::new(), pipelines: HashMap::new() }
    }
}

impl<K: PipelineKey> PipelineCache<K> {
    pub fn get(&mut self, gpu: &Gpu, key: K) -> &wgpu::RenderPipeline {
        self.pipelines.entry(key).or_insert_with(|| {
            let spec = key.spec();
            let module = self.modules.entry(spec.shader.clone()).or_insert_with(|| spec.shader.compile(gpu));
            spec.build(gpu, module)
        })
    }
}
