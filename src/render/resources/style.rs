//! The properties of a mesh that select its pipeline, and the part of that pipeline which all mesh passes share.

use crate::model::{Alpha, Texture};
use crate::render::device::{Layer, PipelineSpec, SAMPLED_TEXTURE_BINDINGS, Shader, depth_test, instance_buffer};
use crate::render::draw::{Lighting, MeshDraw, Paint, ShadingModel};
use glam::Vec4;
use std::sync::Arc;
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
    /// Bit n is set if the PBR material has map n, and it can be read.
    pub maps: u8,
}

/// The values of one instance. `Vertex` in `wgsl/mesh.wgsl` documents them.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct MeshInstance {
    pub rows: [Vec4; 3],
    pub base_color: Vec4,
    pub row_u_and_cutoff: Vec4,
    pub row_v_and_floor: Vec4,
}

impl MeshStyle {
    pub fn of(draw: &MeshDraw, lighting: &Lighting) -> Self {
        let material = &draw.material;
        let shading_model = match draw.shading_model {
            ShadingModel::Physical if material.unlit => ShadingModel::Studio,
            other => other,
        };
        let is_pbr = shading_model == ShadingModel::Physical;
        let has_studio_key = is_pbr && lighting.environment.is_none();
        let paint = draw.paint.as_deref();
        let has_uvs = !draw.mesh.uvs.is_empty() || matches!(paint, Some(Paint::Uvs(_)));
        let reads_base_color = is_pbr || shading_model == ShadingModel::Studio || material.alpha != Alpha::Opaque;
        // A material that replaces the mesh's own also replaces its vertex colours.
        let has_own_colors = !draw.mesh.colors.is_empty() && Arc::ptr_eq(material, &draw.mesh.material);
        let has_map =
            |map: &Option<Texture>| is_pbr && has_uvs && map.as_ref().is_some_and(|map| map.picture.size().is_ok());
        Self {
            alpha_mode: if material.alpha == Alpha::Opaque { AlphaMode::Opaque } else { AlphaMode::Masked },
            shading_model,
            has_normals: !draw.vertices.normals.is_empty(),
            has_texture: material.base_texture.is_some() && has_uvs && reads_base_color,
            has_colors: has_own_colors || matches!(paint, Some(Paint::Colors(_) | Paint::Checker(_))),
            has_second_uvs: is_pbr && !draw.mesh.second_uvs.is_empty(),
            has_checker: matches!(paint, Some(Paint::Checker(_))),
            has_wireframe: draw.has_wireframe,
            has_occlusion: lighting.occlusion.is_some(),
            is_unlit: material.unlit,
            is_overlay: draw.is_overlay,
            is_double_sided: material.double_sided,
            is_clockwise: draw.clockwise,
            lamp_count: lighting.lamps.len().max(has_studio_key.into()) as u8,
            maps: material.physical.maps.iter().rev().fold(0, |bits, map| bits << 1 | u8::from(has_map(map))),
        }
    }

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

    /// Describes which faces the camera sees.
    pub fn primitive(self) -> wgpu::PrimitiveState {
        wgpu::PrimitiveState {
            front_face: if self.is_clockwise { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            cull_mode: (!self.is_double_sided).then_some(wgpu::Face::Back),
            ..Default::default()
        }
    }

    /// Describes a pipeline that draws only depth, with a shader that includes `mesh.wgsl`.
    pub fn depth_only_spec(self, shader: Shader) -> PipelineSpec {
        PipelineSpec {
            shader,
            vertex_entry: "vertex_main",
            fragment_entry: (self.alpha_mode == AlphaMode::Masked).then_some("masked_fragment"),
            overrides: vec![("HAS_TEXTURE", self.has_texture.into())],
            bind_groups: vec![SAMPLED_TEXTURE_BINDINGS],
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
        let instance = &const {
            vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 10 => Float32x4, 11 => Float32x4]
        };
        vec![
            attribute(true, &const { vertex_attr_array![0 => Float32x3] }),
            attribute(self.has_normals, &const { vertex_attr_array![1 => Float32x3] }),
            attribute(self.has_texture || self.maps != 0, &const { vertex_attr_array![2 => Float32x2] }),
            attribute(self.has_colors, &const { vertex_attr_array![3 => Float32x4] }),
            attribute(self.has_second_uvs, &const { vertex_attr_array![8 => Float32x2] }),
            attribute(self.has_wireframe, &const { vertex_attr_array![9 => Float32x3] }),
            instance_buffer::<MeshInstance>(instance),
        ]
    }

    /// Gives the styles that differ in the shaders of a depth-only pass.
    #[cfg(test)]
    pub fn depth_only_variants() -> [Self; 3] {
        let masked = Self { alpha_mode: AlphaMode::Masked, ..Self::default() };
        [Self::default(), masked, Self { has_texture: true, ..masked }]
    }
}
