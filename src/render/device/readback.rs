//! Copies a target's pixels back from the device.

use super::gpu::Gpu;
use crate::color::ViewTransform;
use crate::model::picture::{FloatPixel, Pixel, Raster};
use glam::Vec4;
use half::f16;
use wgpu::{BufferUsages, CommandEncoder, MapRangeError, TextureView};

/// A type of pixel that the renderer can produce.
pub trait RenderPixel: Pixel {
    /// If true, it is drawn into a float target and has a distance.
    const IS_FLOAT: bool;

    /// Appends a row from the targets' bytes. `distances` is empty unless `IS_FLOAT`.
    fn append_row(pixels: &mut Vec<Self>, colors: &[u8], distances: &[u8]);

    /// Fills a row with premultiplied light as `view` shows it. It may change `light`.
    fn show_row(pixels: &mut [Self], view: &ViewTransform, light: &mut [Vec4], distances: &[u8]);
}

impl RenderPixel for [u8; 4] {
    const IS_FLOAT: bool = false;

    fn append_row(pixels: &mut Vec<Self>, colors: &[u8], _: &[u8]) {
        pixels.extend_from_slice(colors.as_chunks().0);
    }

    fn show_row(pixels: &mut [Self], view: &ViewTransform, light: &mut [Vec4], _: &[u8]) {
        view.show_in_8_bits(light, pixels);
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

    fn show_row(pixels: &mut [Self], view: &ViewTransform, light: &mut [Vec4], distances: &[u8]) {
        view.show(light);
        for ((pixel, color), &distance) in pixels.iter_mut().zip(light).zip(distances.as_chunks().0) {
            *pixel = Self { color: color.to_array(), depth: f32::from_ne_bytes(distance) };
        }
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

/// The bytes of a panel's targets, while their copies are mapped.
pub struct MappedTargets<'a> {
    pub size: [u32; 2],
    colors: MappedRows<'a>,
    distances: MappedRows<'a>,
}

#[derive(Default)]
struct MappedRows<'a> {
    bytes: &'a [u8],
    row_bytes: usize,
}

impl MappedRows<'_> {
    fn row(&self, y: usize) -> &[u8] {
        &self.bytes[y * padded(self.row_bytes)..][..self.row_bytes]
    }
}

impl MappedTargets<'_> {
    pub fn color_row(&self, y: usize) -> &[u8] {
        self.colors.row(y)
    }

    /// The row is empty if the panel has no distances.
    pub fn distance_row(&self, y: usize) -> &[u8] {
        self.distances.row(y)
    }

    /// Gives the pixels of an sRGB target, still premultiplied.
    pub fn picture<P: RenderPixel>(&self) -> Raster<P> {
        let [width, height] = self.size.map(|side| side as usize);
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            P::append_row(&mut pixels, self.color_row(y), self.distance_row(y));
        }
        Raster { size: self.size, pixels }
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
    pub fn finish<T>(
        &mut self,
        readback: Readback,
        read: impl FnOnce(&MappedTargets) -> T,
    ) -> Result<T, MapRangeError> {
        let picture = readback.read(read)?;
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
    fn read<T>(&self, read: impl FnOnce(&MappedTargets) -> T) -> Result<T, MapRangeError> {
        let color_bytes = self.colors.buffer.get_mapped_range(..)?;
        let colors = MappedRows { bytes: &color_bytes, row_bytes: self.colors.row_bytes };
        let distances = match &self.distances {
            Some(copy) => MappedRows { bytes: &copy.buffer.get_mapped_range(..)?, row_bytes: copy.row_bytes },
            None => MappedRows::default(),
        };
        Ok(read(&MappedTargets { size: self.size, colors, distances }))
    }
}

fn padded(row_bytes: usize) -> usize {
    row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize)
}
