//! Draws a canvas's lines, triangles and markers over the picture, as signed distance fields.
//! They are dimmed where the meshes' depth hides them.

use crate::render::device::{
    PipelineCache, PipelineKey, PipelineSpec, Shader, TargetFormat, instance_buffer, mesh_target_bindings, wgsl,
};
use crate::render::draw::{CanvasShape, Marker, ShapeKind};
use crate::render::pass_context::PassContext;
use glam::Vec3;
use wgpu::{BindGroup, RenderPass, vertex_attr_array};

const FILES: &[&str] = &[wgsl::MESH_TARGETS, include_str!("overlay.wgsl")];

/// Shapes move towards the camera by this fraction of the subject's size, so that a line on a surface is not hidden by it.
const DEPTH_BIAS: f32 = 0.004;

#[derive(Default)]
pub struct OverlayPass {
    pipelines: PipelineCache<OverlayKey>,
}

impl OverlayPass {
    pub fn record(&mut self, context: &PassContext, pass: &mut RenderPass, mesh_targets: &BindGroup) {
        let instances: Vec<_> = context.list.shapes.iter().map(|shape| ShapeInstance::new(context, shape)).collect();
        if instances.is_empty() {
            return;
        }
        pass.set_pipeline(self.pipelines.get(context.gpu, OverlayKey(context.layout.format)));
        pass.set_bind_group(1, mesh_targets, &[]);
        context.draw_quads(pass, &instances);
    }
}

/// This mirrors `Instance` in `overlay.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct ShapeInstance {
    points: [[f32; 4]; 3],
    color: [u8; 4],
    kind: u32,
}

impl ShapeInstance {
    fn new(context: &PassContext, shape: &CanvasShape) -> Self {
        let scale = context.layout.supersampling as f32;
        let max_bias = DEPTH_BIAS * context.list.lighting.subject_size;
        let pack = |point: Vec3, w: f32| {
            // The bias must not move a point behind the camera.
            let distance = point.z - max_bias.min(point.z.abs() / 2.0);
            let depth = context.layout.depth_range.depth_buffer_value(distance).max(0.0);
            [point.x * scale, point.y * scale, depth, w]
        };
        let [a, b, c] = shape.points;
        Self {
            points: [pack(a, shape.radii[0] * scale), pack(b, shape.radii[1] * scale), pack(c, shape.when_hidden)],
            color: shape.color.0,
            kind: kind_index(shape.kind),
        }
    }
}

/// Gives the constant that `overlay.wgsl` has for a kind.
fn kind_index(kind: ShapeKind) -> u32 {
    match kind {
        ShapeKind::Segment => 0,
        ShapeKind::Triangle => 1,
        ShapeKind::Marker(Marker::Disc) => 2,
        ShapeKind::Marker(Marker::Ring) => 3,
        ShapeKind::Marker(Marker::Diamond) => 4,
        ShapeKind::Marker(Marker::Quartered) => 5,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OverlayKey(TargetFormat);

impl PipelineKey for OverlayKey {
    fn spec(self) -> PipelineSpec {
        let Self(format) = self;
        let attributes =
            &const { vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Unorm8x4, 4 => Uint32] };
        PipelineSpec {
            bind_groups: vec![mesh_target_bindings(format)],
            vertex_buffers: vec![instance_buffer::<ShapeInstance>(attributes)],
            ..PipelineSpec::blended_quad(Shader::new(FILES).with_mesh_targets(format), format.color())
        }
    }

    #[cfg(test)]
    fn variants() -> Vec<Self> {
        TargetFormat::ALL.map(Self).into()
    }
}
