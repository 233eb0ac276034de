//! Keeps render targets between frames. Every pass clears or fills its target, so no pixels carry over.

use super::gpu::Gpu;
use wgpu::{TextureFormat, TextureUsages, TextureView};

/// Older targets are kept only while all have at most this many pixels together. That suits a few small panels,
/// and never doubles the memory of a full-size picture.
const MAX_KEPT_PIXELS: u32 = 1_000_000;

/// The most recently used targets for one purpose, with the newest first.
#[derive(Default)]
pub struct TargetCache(Vec<TextureView>);

impl TargetCache {
    /// Gives a target without multisampling. `usage` must be the same on every call.
    pub fn get(&mut self, gpu: &Gpu, size: [u32; 2], format: TextureFormat, usage: TextureUsages) -> TextureView {
        self.get_multisampled(gpu, size, format, 1, usage)
    }

    pub fn get_multisampled(
        &mut self,
        gpu: &Gpu,
        size: [u32; 2],
        format: TextureFormat,
        samples: u32,
        usage: TextureUsages,
    ) -> TextureView {
        let fits = |view: &TextureView| {
            let texture = view.texture();
            [texture.width(), texture.height()] == size
                && texture.format() == format
                && texture.sample_count() == samples
        };
        let found = self.0.iter().position(fits).map(|index| self.0.remove(index));
        // Old targets are freed before a new one is made, which keeps the peak of memory low.
        let mut pixels = size[0] * size[1];
        self.0.retain(|view| {
            pixels = pixels.saturating_add(view.texture().width() * view.texture().height());
            pixels <= MAX_KEPT_PIXELS
        });
        let target = found.unwrap_or_else(|| gpu.target(size, format, samples, usage));
        self.0.insert(0, target.clone());
        target
    }
}
