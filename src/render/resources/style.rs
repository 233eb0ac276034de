//! The properties of a mesh that select its pipeline, and the part of that pipeline which all mesh passes share.

use super::materials::MATERIAL_BINDINGS;
use crate::render::device::{Layer, PipelineSpec, Shader, depth_test, instance_buffer};
use crate::render::draw::ShadingModel;
use glam::Vec4;
use wgpu::{VertexBufferLayout, vertex_attr_array};

/// What one draw call does with alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AlphaMode {
    #[default]
    Opaque,
    /// The surface is cut out where its alpha is below the material's cutoff.
    Masked,
    /// The surface is blended over what is behind it, and writes no depth.
    Blended,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MeshStyle {
    pub alpha_mode: AlphaMode,
    pub shading_model: ShadingModel,
    /// If false, the mesh is flat shaded.
    pub has_normals: bool,
    pub has_texture: bool,
    pub has_colors: bool,
    pub has_second_uvs: bool,
    pub has_checker: bool,
    pub has_wireframe: bool,
    pub has_occlusion: bool,
    pub is_unlit: bool,
    pub is_overlay: bool,
    pub is_double_sided: bool,
    pub is_clockwise: bool,
    pub lamp_count: u8,
    /// Bit n is set if the PBR material has map n.
    pub maps: u8,
}

/// The values of one instance. `Vertex` in `wgsl/mesh.wgsl` documents them.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct MeshInstance {
    pub rows: [Vec4; 3],
    pub covered_below: f32,
    pub padding: [f32; 3],
}

impl MeshStyle {
    /// The light is drawn without the overlays that it would show through, such as onion skins.
    pub fn is_drawn_in(self, layer: Layer) -> bool {
        !(layer == Layer::Light && self.is_overlay && self.alpha_mode == AlphaMode::Blended)
    }

    /// Keeps only what decides which pixels are covered, so that many styles share one pipeline for depth.
    pub fn for_depth_only(self) -> Self {
        let Self { alpha_mode, has_texture, has_colors, .. } = self;
        match alpha_mode {
            AlphaMode::Opaque => Self::default(),
            AlphaMode::Masked | AlphaMode::Blended => Self { alpha_mode, has_texture, has_colors, ..Self::default() },
        }
    }

    /// Describes a pipeline that draws only depth, with a shader that includes `mesh.wgsl`.
    pub fn depth_only_spec(self, shader: Shader) -> PipelineSpec {
        PipelineSpec {
            shader,
            vertex_entry: "vertex_main",
            fragment_entry: (self.alpha_mode == AlphaMode::Masked).then_some("masked_fragment"),
            overrides: vec![("HAS_TEXTURE", self.has_texture.into())],
            bind_groups: vec![MATERIAL_BINDINGS],
            vertex_buffers: self.vertex_buffers(),
            primitive: Default::default(),
            color_targets: Vec::new(),
            depth: Some(depth_test(self.alpha_mode != AlphaMode::Blended)),
            multisample: Default::default(),
        }
    }

    /// Gives the layouts of `DrawCall::vertex_buffers`. An attribute that is not used has a stride of zero.
    fn vertex_buffers(self) -> Vec<Option<VertexBufferLayout<'static>>> {
        let attribute = |is_used: bool, attributes: &'static [wgpu::VertexAttribute]| {
            let array_stride = if is_used { attributes[0].format.size() } else { 0 };
            Some(VertexBufferLayout { array_stride, step_mode: wgpu::VertexStepMode::Vertex, attributes })
        };
        let instance = &const { vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32] };
        vec![
            attribute(true, &const { vertex_attr_array![0 => Float32x3] }),
            attribute(self.has_normals, &const { vertex_attr_array![1 => Float32x3] }),
            attribute(self.has_texture || self.maps != 0, &const { vertex_attr_array![2 => Float32x2] }),
            attribute(self.has_colors, &const { vertex_attr_array![3 => Float32x4] }),
            instance_buffer::<MeshInstance>(instance),
            attribute(self.has_second_uvs, &const { vertex_attr_array![8 => Float32x2] }),
            attribute(self.has_wireframe, &const { vertex_attr_array![9 => Float32x3] }),
        ]
    }

    /// Gives the styles that differ in the shaders of a depth-only pass.
    #[cfg(test)]
    pub fn depth_only_variants() -> [Self; 3] {
        let masked = Self { alpha_mode: AlphaMode::Masked, ..Self::default() };
        [Self::default(), masked, Self { has_texture: true, ..masked }]
    }
}
