//! Bringing a target's pixels back from the device.

use super::gpu::Gpu;
use crate::model::picture::{FloatPixel, Pixel};
use half::f16;

/// A pixel that the device can draw.
pub trait Drawn: Pixel {
    const IS_DEEP: bool;

    /// Appends a row. `distances` is empty unless the pixel is deep.
    fn extend(pixels: &mut Vec<Self>, colors: &[u8], distances: &[u8]);
}

impl Drawn for [u8; 4] {
    const IS_DEEP: bool = false;

    fn extend(pixels: &mut Vec<Self>, colors: &[u8], _: &[u8]) {
        pixels.extend_from_slice(colors.as_chunks().0);
    }
}

impl Drawn for FloatPixel {
    const IS_DEEP: bool = true;

    fn extend(pixels: &mut Vec<Self>, colors: &[u8], distances: &[u8]) {
        pixels.extend(colors.chunks_exact(8).zip(distances.as_chunks().0).map(|(color, &depth)| Self {
            color: bytemuck::pod_read_unaligned::<[f16; 4]>(color).map(f16::to_f32),
            depth: f32::from_ne_bytes(depth),
        }));
    }
}

/// A copy that the device may still be making.
pub struct Readback {
    buffer: wgpu::Buffer,
    /// Bytes of pixels in a row, which is padded beyond them.
    row_bytes: usize,
}

/// The buffers that no frame is using.
#[derive(Default)]
pub struct Readbacks(Vec<wgpu::Buffer>);

fn padded(row_bytes: usize) -> usize {
    row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize)
}

impl Readbacks {
    pub fn start(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> Readback {
        let texture = target.texture();
        let row_bytes = texture.width() as usize * texture.format().block_copy_size(None).unwrap_or(4) as usize;
        let size = (padded(row_bytes) * texture.height() as usize) as u64;
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let idle = self.0.pop().filter(|buffer| buffer.size() >= size);
        let buffer = idle.unwrap_or_else(|| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded(row_bytes) as u32), ..Default::default() };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        // A failure shows later, when the bytes are asked for.
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |_| {});
        Readback { buffer, row_bytes }
    }

    /// The colours, then any distances. The device must have finished them.
    pub fn take<P: Drawn>(
        &mut self,
        copies: Vec<Readback>,
        [width, height]: [u32; 2],
    ) -> Result<Vec<P>, wgpu::MapRangeError> {
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        let mapped = copies.iter().map(|copy| copy.buffer.get_mapped_range(..)).collect::<Result<Vec<_>, _>>()?;
        for y in 0..height as usize {
            let row = |index: usize| {
                copies.get(index).map_or(&[][..], |copy| &mapped[index][y * padded(copy.row_bytes)..][..copy.row_bytes])
            };
            P::extend(&mut pixels, row(0), row(1));
        }
        drop(mapped);
        copies.iter().for_each(|copy| copy.buffer.unmap());
        self.0.extend(copies.into_iter().map(|copy| copy.buffer));
        Ok(pixels)
    }
}
