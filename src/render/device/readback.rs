//! Copies a target's pixels back from the device.

use super::gpu::Gpu;
use crate::model::picture::{FloatPixel, Pixel, Raster};
use half::f16;
use wgpu::{BufferUsages, CommandEncoder, MapRangeError, TextureView};

/// A type of pixel that the renderer can produce.
pub trait RenderPixel: Pixel {
    /// If true, it is drawn into a float target and has a distance.
    const IS_FLOAT: bool;

    /// Appends a row from the targets' bytes. `distances` is empty unless `IS_FLOAT`.
    fn append_row(pixels: &mut Vec<Self>, colors: &[u8], distances: &[u8]);
}

impl RenderPixel for [u8; 4] {
    const IS_FLOAT: bool = false;

    fn append_row(pixels: &mut Vec<Self>, colors: &[u8], _: &[u8]) {
        pixels.extend_from_slice(colors.as_chunks().0);
    }
}

impl RenderPixel for FloatPixel {
    const IS_FLOAT: bool = true;

    fn append_row(pixels: &mut Vec<Self>, colors: &[u8], distances: &[u8]) {
        let colors = colors.chunks_exact(size_of::<[f16; 4]>());
        pixels.extend(colors.zip(distances.as_chunks().0).map(|(color, &distance)| Self {
            color: bytemuck::pod_read_unaligned::<[f16; 4]>(color).map(f16::to_f32),
            depth: f32::from_ne_bytes(distance),
        }));
    }
}

/// The copies of one panel's targets, which the device may still be making.
pub struct Readback {
    size: [u32; 2],
    colors: TargetCopy,
    distances: Option<TargetCopy>,
}

struct TargetCopy {
    buffer: wgpu::Buffer,
    /// The bytes of one row's pixels, without its padding.
    row_bytes: usize,
}

impl TargetCopy {
    fn row<'a>(&self, mapped: &'a [u8], y: usize) -> &'a [u8] {
        &mapped[y * padded(self.row_bytes)..][..self.row_bytes]
    }
}

/// The readback buffers that no panel is using.
#[derive(Default)]
pub struct ReadbackPool(Vec<wgpu::Buffer>);

impl ReadbackPool {
    /// Records the copies. Both targets must have the same size.
    pub fn start(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        colors: &TextureView,
        distances: Option<&TextureView>,
    ) -> Readback {
        Readback {
            size: [colors.texture().width(), colors.texture().height()],
            colors: self.copy(gpu, encoder, colors.texture()),
            distances: distances.map(|distances| self.copy(gpu, encoder, distances.texture())),
        }
    }

    /// Reads the pixels, and keeps the buffers for another panel. The device must have finished the copies.
    pub fn finish<P: RenderPixel>(&mut self, readback: Readback) -> Result<Raster<P>, MapRangeError> {
        let picture = readback.read()?;
        for copy in [Some(readback.colors), readback.distances].into_iter().flatten() {
            copy.buffer.unmap();
            self.0.push(copy.buffer);
        }
        Ok(picture)
    }

    fn copy(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, texture: &wgpu::Texture) -> TargetCopy {
        let pixel_bytes = texture.format().block_copy_size(None).expect("a colour format has one size of texel");
        let row_bytes = texture.width() as usize * pixel_bytes as usize;
        let buffer = self.buffer(gpu, (padded(row_bytes) * texture.height() as usize) as u64);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded(row_bytes) as u32), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        // The callback is not needed, because `get_mapped_range` also reports a failure.
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |_| {});
        TargetCopy { buffer, row_bytes }
    }

    /// Gives a buffer of at least `size` bytes.
    fn buffer(&mut self, gpu: &Gpu, size: u64) -> wgpu::Buffer {
        let idle = self.0.pop().filter(|buffer| buffer.size() >= size);
        idle.unwrap_or_else(|| {
            let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
            gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
        })
    }
}

impl Readback {
    fn read<P: RenderPixel>(&self) -> Result<Raster<P>, MapRangeError> {
        let [width, height] = self.size.map(|side| side as usize);
        let colors = self.colors.buffer.get_mapped_range(..)?;
        let distances = match &self.distances {
            Some(copy) => Some((copy, copy.buffer.get_mapped_range(..)?)),
            None => None,
        };
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            let distance_row = distances.as_ref().map(|(copy, mapped)| copy.row(mapped, y));
            P::append_row(&mut pixels, self.colors.row(&colors, y), distance_row.unwrap_or_default());
        }
        Ok(Raster { size: self.size, pixels })
    }
}

fn padded(row_bytes: usize) -> usize {
    row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize)
}
