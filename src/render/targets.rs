//! The textures that are drawn into, and reading the picture back.

use super::gpu::Gpu;
use super::layout::MASK_REDUCTION;
use super::pipelines::{COLOR_FORMAT, DEPTH_FORMAT, Layouts, SAMPLES};
use crate::picture::Picture;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::TextureUsages;

/// The last few values made, by size. Every pass clears its target, so none carries anything over.
struct Recent<T>(Vec<([u32; 2], T)>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> Recent<T> {
    /// Beyond the newest, targets are kept up to this many pixels in all.
    const KEPT_PIXELS: u32 = 2_500_000;

    fn get(&mut self, size: [u32; 2], make: impl FnOnce() -> T) -> T {
        let found = self.0.iter().position(|entry| entry.0 == size).map(|index| self.0.remove(index).1);
        let mut pixels = size[0] * size[1];
        self.0.retain(|([width, height], _)| {
            pixels = pixels.saturating_add(width * height);
            pixels <= Self::KEPT_PIXELS
        });
        let value = found.unwrap_or_else(make);
        self.0.insert(0, (size, value.clone()));
        value
    }
}

#[derive(Clone)]
pub struct ShadowTargets {
    pub depth: wgpu::TextureView,
    pub lookup: wgpu::BindGroup,
    pub depth_source: wgpu::BindGroup,
    /// Two masks that the blur goes between, each with its binding as a source.
    pub masks: [(wgpu::TextureView, wgpu::BindGroup); 2],
}

#[derive(Clone)]
pub struct FigureTargets {
    pub color: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    pub source: wgpu::BindGroup,
}

pub struct Readback {
    buffer: wgpu::Buffer,
    size: [u32; 2],
}

#[derive(Default)]
pub struct Targets {
    shadows: Recent<ShadowTargets>,
    figures: Recent<FigureTargets>,
    pictures: Recent<wgpu::TextureView>,
    idle_buffers: Vec<wgpu::Buffer>,
}

impl Targets {
    pub fn shadow(&mut self, gpu: &Gpu, layouts: &Layouts, side: u32) -> ShadowTargets {
        self.shadows.get([side; 2], || {
            let sampler = |compare| {
                let linear = wgpu::FilterMode::Linear;
                gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                    mag_filter: linear,
                    min_filter: linear,
                    compare,
                    ..Default::default()
                })
            };
            let depth = gpu.target([side; 2], DEPTH_FORMAT, 1, TextureUsages::TEXTURE_BINDING);
            let masks = [(); 2].map(|()| {
                let mask = gpu.target([side / MASK_REDUCTION; 2], COLOR_FORMAT, 1, TextureUsages::TEXTURE_BINDING);
                let source = gpu.bind(&layouts.mask, &[(0, TextureView(&mask)), (1, Sampler(&sampler(None)))]);
                (mask, source)
            });
            let lookup = gpu.bind(
                &layouts.shadow_lookup,
                &[(0, TextureView(&depth)), (1, Sampler(&sampler(Some(wgpu::CompareFunction::GreaterEqual))))],
            );
            ShadowTargets {
                lookup,
                depth_source: gpu.bind(&layouts.shadow_depth, &[(2, TextureView(&depth))]),
                depth,
                masks,
            }
        })
    }

    pub fn figures(&mut self, gpu: &Gpu, layouts: &Layouts, size: [u32; 2]) -> FigureTargets {
        self.figures.get(size, || {
            let [color, depth] = [COLOR_FORMAT, DEPTH_FORMAT]
                .map(|format| gpu.target(size, format, SAMPLES, TextureUsages::TEXTURE_BINDING));
            FigureTargets {
                source: gpu.bind(&layouts.figures, &[(0, TextureView(&color)), (1, TextureView(&depth))]),
                color,
                depth,
            }
        })
    }

    pub fn picture(&mut self, gpu: &Gpu, size: [u32; 2]) -> wgpu::TextureView {
        self.pictures.get(size, || gpu.target(size, COLOR_FORMAT, 1, TextureUsages::COPY_SRC))
    }

    pub fn read_back(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        picture: &wgpu::TextureView,
    ) -> Readback {
        let texture = picture.texture();
        let size = [texture.width(), texture.height()];
        let bytes = u64::from(row_bytes(size[0])) * u64::from(size[1]);
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let idle = self.idle_buffers.pop().filter(|buffer| buffer.size() >= bytes);
        let buffer = idle.unwrap_or_else(|| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: bytes,
                usage,
                mapped_at_creation: false,
            })
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes(size[0])), ..Default::default() };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        Readback { buffer, size }
    }

    /// The device must have finished the frame.
    pub fn take_picture(
        &mut self,
        Readback { buffer, size: [width, height] }: Readback,
    ) -> Result<Picture, wgpu::MapRangeError> {
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        for row in buffer.get_mapped_range(..)?.chunks(row_bytes(width) as usize).take(height as usize) {
            pixels.extend_from_slice(&row.as_chunks().0[..width as usize]);
        }
        buffer.unmap();
        self.idle_buffers.push(buffer);
        Ok(Picture { width, height, pixels })
    }
}

impl Readback {
    /// A failure shows later, when the bytes are asked for.
    pub fn start_mapping(&self) {
        self.buffer.map_async(wgpu::MapMode::Read, .., |_| {});
    }
}

fn row_bytes(width: u32) -> u32 {
    (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}
