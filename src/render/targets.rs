//! The textures that are drawn into.

use super::bindings::Layouts;
use super::gpu::Gpu;
use super::pipelines::{DEPTH_FORMAT, FloorStyle, Medium};
use super::uniforms::MASK_REDUCTION;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{TextureFormat, TextureUsages};

/// The last few values made, by size and kind. Every pass fills its target, so none carries anything over.
struct Recent<K, T>(Vec<([u32; 2], K, T)>);

impl<K, T> Default for Recent<K, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: PartialEq, T: Clone> Recent<K, T> {
    /// Beyond the newest, targets are kept up to this many pixels in all.
    const KEPT_PIXELS: u32 = 1_000_000;

    fn get(&mut self, size: [u32; 2], kind: K, make: impl FnOnce() -> T) -> T {
        let found =
            self.0.iter().position(|entry| entry.0 == size && entry.1 == kind).map(|index| self.0.remove(index).2);
        let mut pixels = size[0] * size[1];
        self.0.retain(|([width, height], ..)| {
            pixels = pixels.saturating_add(width * height);
            pixels <= Self::KEPT_PIXELS
        });
        let value = found.unwrap_or_else(make);
        self.0.insert(0, (size, kind, value.clone()));
        value
    }
}

#[derive(Clone)]
pub struct ShadowTargets {
    pub depth: wgpu::TextureView,
    pub comparison: wgpu::Sampler,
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

/// Each of a frame's full-size targets, so that none pushes another out of its cache.
#[derive(Clone, Copy)]
pub enum Layer {
    Picture,
    Supersampled,
    Distances,
    Occluders,
}

/// All that decides the pixels of a floor on its background.
pub type Backdrop = (FloorStyle, (glam::Mat4, [glam::Vec2; 3], glam::Vec3), Medium);

/// Enough for a few views that each have a camera.
const KEPT_BACKDROPS: usize = 6;

#[derive(Default)]
pub struct Targets {
    shadows: Recent<(), ShadowTargets>,
    figures: Recent<Medium, FigureTargets>,
    layers: [Recent<TextureFormat, wgpu::TextureView>; 4],
    /// Floors that were drawn lately, each with a copy of its pixels once it has come up twice.
    backdrops: Vec<(Backdrop, Option<wgpu::TextureView>)>,
}

impl Targets {
    pub fn shadow(&mut self, gpu: &Gpu, layouts: &Layouts, side: u32) -> ShadowTargets {
        self.shadows.get([side; 2], (), || {
            let depth = gpu.target([side; 2], DEPTH_FORMAT, 1, TextureUsages::TEXTURE_BINDING);
            let masks = [(); 2].map(|()| {
                let mask =
                    gpu.target([side / MASK_REDUCTION; 2], Medium::PLAIN.format(), 1, TextureUsages::TEXTURE_BINDING);
                let source = gpu.bind(&layouts.source, 0, &[TextureView(&mask), Sampler(&gpu.sampler(None))]);
                (mask, source)
            });
            let comparison = gpu.sampler(Some(wgpu::CompareFunction::GreaterEqual));
            ShadowTargets {
                comparison,
                depth_source: gpu.bind(&layouts.shadow_depth, 2, &[TextureView(&depth)]),
                depth,
                masks,
            }
        })
    }

    pub fn figures(&mut self, gpu: &Gpu, layouts: &Layouts, size: [u32; 2], medium: Medium) -> FigureTargets {
        self.figures.get(size, medium, || {
            let [color, depth] = [medium.format(), DEPTH_FORMAT]
                .map(|format| gpu.target(size, format, medium.samples(), TextureUsages::TEXTURE_BINDING));
            FigureTargets {
                source: gpu.bind(layouts.figures(medium), 0, &[TextureView(&color), TextureView(&depth)]),
                color,
                depth,
            }
        })
    }

    /// Under a locked camera the floor is drawn once and then copied. Gives the target that holds it, and whether that is still
    /// to be drawn; or `None` for a floor that is new, and may never come again.
    pub fn backdrop(&mut self, gpu: &Gpu, backdrop: Backdrop, size: [u32; 2]) -> Option<(wgpu::TextureView, bool)> {
        let known =
            self.backdrops.iter().position(|entry| entry.0 == backdrop).map(|index| self.backdrops.remove(index).1);
        let found = known.map(|kept| {
            (
                kept.clone().unwrap_or_else(|| gpu.target(size, backdrop.2.format(), 1, TextureUsages::COPY_SRC)),
                kept.is_none(),
            )
        });
        self.backdrops.insert(0, (backdrop, found.as_ref().map(|found| found.0.clone())));
        self.backdrops.truncate(KEPT_BACKDROPS);
        found
    }

    pub fn layer(&mut self, gpu: &Gpu, layer: Layer, size: [u32; 2], format: TextureFormat) -> wgpu::TextureView {
        let read_as = match layer {
            Layer::Picture | Layer::Distances => TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
            Layer::Supersampled | Layer::Occluders => TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        };
        self.layers[layer as usize].get(size, format, || gpu.target(size, format, 1, read_as))
    }
}
