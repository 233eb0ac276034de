//! One draw call of a mesh, with everything that it binds except its pipeline.

use super::style::MeshStyle;
use crate::render::device::{BufferRange, Gpu, PipelineCache, PipelineKey};
use crate::render::layout::PixelRect;
use glam::UVec2;
use std::ops::Range;

/// Lavapipe queues all the triangles of a render pass, at about 500 bytes each. So a pass holds at most this many,
/// unless one mesh has more.
const MAX_BATCH_TRIANGLES: usize = 200_000;

#[derive(Clone)]
pub struct DrawCall {
    pub style: MeshStyle,
    pub(super) material: wgpu::BindGroup,
    pub(super) pbr_material: Option<wgpu::BindGroup>,
    /// These are positions, normals, UVs, colours, second UVs, wire coordinates and instances.
    pub(super) vertex_buffers: [BufferRange; 7],
    pub(super) indices: BufferRange,
    pub(super) instances: Range<u32>,
    /// Outside this part of the target, the triangles are known to be hidden.
    pub(super) scissor: Option<PixelRect>,
}

impl DrawCall {
    /// Tells whether two calls differ only in their instances, and fit into one render pass if they are merged.
    pub(super) fn can_instance(&self, other: &Self) -> bool {
        self.instances.end == other.instances.start
            && self.triangle_count() + other.triangle_count() <= MAX_BATCH_TRIANGLES
            && self.style == other.style
            && self.material == other.material
            && self.pbr_material == other.pbr_material
            && self.vertex_buffers == other.vertex_buffers
            && self.indices == other.indices
            && self.scissor == other.scissor
    }

    fn triangle_count(&self) -> usize {
        self.index_count() / 3 * self.instances.len()
    }

    fn index_count(&self) -> usize {
        self.indices.byte_count() / size_of::<u32>()
    }
}

/// Records draw calls. Each sets only what differs from the one before, which matters with thousands of small meshes.
pub fn record_draws<'a, K: PipelineKey>(
    gpu: &Gpu,
    pass: &mut wgpu::RenderPass,
    target_size: UVec2,
    draws: impl IntoIterator<Item = &'a DrawCall>,
    pipelines: &mut PipelineCache<K>,
    key_of: impl Fn(MeshStyle) -> K,
) {
    let mut last: Option<&DrawCall> = None;
    for draw in draws {
        if last.is_none_or(|last| last.style != draw.style) {
            pass.set_pipeline(pipelines.get(gpu, key_of(draw.style)));
        }
        if last.and_then(|last| last.scissor) != draw.scissor {
            let PixelRect { corner, size } =
                draw.scissor.unwrap_or(PixelRect { corner: UVec2::ZERO, size: target_size });
            pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
        }
        // wgpu itself skips a bind group that is already set.
        pass.set_bind_group(1, &draw.material, &[]);
        pass.set_bind_group(3, draw.pbr_material.as_ref(), &[]);
        for (slot, buffer) in draw.vertex_buffers.iter().enumerate() {
            if last.is_none_or(|last| last.vertex_buffers[slot] != *buffer) {
                pass.set_vertex_buffer(slot as u32, buffer.slice());
            }
        }
        pass.set_index_buffer(draw.indices.slice(), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..draw.index_count() as u32, 0, draw.instances.clone());
        last = Some(draw);
    }
}

/// Splits draw calls into one batch for each render pass. There is always at least one, so that the targets get cleared.
pub fn split_into_batches(draws: &[DrawCall]) -> Vec<&[DrawCall]> {
    let mut batches = Vec::new();
    let mut first = 0;
    let mut triangles = 0;
    for (index, draw) in draws.iter().enumerate() {
        if triangles > 0 && triangles + draw.triangle_count() > MAX_BATCH_TRIANGLES {
            batches.push(&draws[first..index]);
            first = index;
            triangles = 0;
        }
        triangles += draw.triangle_count();
    }
    batches.push(&draws[first..]);
    batches
}
