//! One draw call of a mesh, with everything that it binds except its pipeline.

use super::style::MeshStyle;
use std::ops::Range;

/// Lavapipe queues all the triangles of a render pass, at about 500 bytes each. So a pass holds at most this many,
/// unless one mesh has more.
const MAX_BATCH_TRIANGLES: usize = 200_000;

#[derive(Clone)]
pub struct DrawCall {
    pub style: MeshStyle,
    pub casts_shadow: bool,
    pub(super) material: wgpu::BindGroup,
    pub(super) pbr_material: Option<wgpu::BindGroup>,
    /// These are positions, normals, UVs, colours, instances, second UVs and barycentric coordinates.
    pub(super) vertex_buffers: [wgpu::Buffer; 7],
    pub(super) indices: wgpu::Buffer,
    pub(super) instances: Range<u32>,
}

impl DrawCall {
    /// Tells whether two calls differ only in their instances, and fit into one render pass if they are merged.
    pub(super) fn can_instance(&self, other: &Self) -> bool {
        self.triangle_count() + other.triangle_count() <= MAX_BATCH_TRIANGLES
            && self.style == other.style
            && self.casts_shadow == other.casts_shadow
            && self.material == other.material
            && self.pbr_material == other.pbr_material
            && self.vertex_buffers == other.vertex_buffers
            && self.indices == other.indices
    }

    pub fn record(&self, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(1, &self.material, &[]);
        pass.set_bind_group(3, self.pbr_material.as_ref(), &[]);
        for (slot, buffer) in (0..).zip(&self.vertex_buffers) {
            pass.set_vertex_buffer(slot, buffer.slice(..));
        }
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..self.index_count() as u32, 0, self.instances.clone());
    }

    fn triangle_count(&self) -> usize {
        self.index_count() / 3 * self.instances.len()
    }

    fn index_count(&self) -> usize {
        self.indices.size() as usize / size_of::<u32>()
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
