//! Draws the overlays of a panel of light into a layer of their own, so that no view changes their colours.
//!
//! Lines and markers only need the meshes' depth. If a mesh is itself an overlay, as a heat map is, the meshes are
//! shaded once more, and all the others are holdouts.

use super::device::{Layer, MappedTargets, TargetCache, TargetFormat};
use super::layout::PanelLayout;
use super::pass_context::PassContext;
use super::passes::{DownsamplePass, OverlayPass, ResolvePass, ShadingInputs, ShadingPass};
use super::resources::DrawCall;
use crate::model::picture::{Pixel, Raster};
use glam::Vec4;
use wgpu::{BindGroup, CommandEncoder, TextureUsages, TextureView};

#[derive(Default)]
pub struct OverlayLayer {
    shading: ShadingPass,
    resolve: ResolvePass,
    overlay: OverlayPass,
    downsample: DownsamplePass,
    targets: TargetCache,
    downsampled_targets: TargetCache,
}

impl OverlayLayer {
    /// Gives the layer at the picture's final size. Gives `None` unless `light` is a panel of light that has overlays.
    pub fn record(
        &mut self,
        light: &PassContext,
        encoder: &mut CommandEncoder,
        draws: &[DrawCall],
        inputs: &ShadingInputs,
        lit_meshes: &BindGroup,
    ) -> Option<TextureView> {
        let PassContext { gpu, list, .. } = *light;
        let has_overlay_meshes = list.meshes.iter().any(|mesh| mesh.is_overlay);
        if light.layout.format.layer != Layer::Light || (list.shapes.is_empty() && !has_overlay_meshes) {
            return None;
        }
        let format = TargetFormat { layer: Layer::Overlay, is_float: false, ..light.layout.format };
        let layout = PanelLayout { format, ..light.layout.clone() };
        let context = &PassContext::new(gpu, list, &layout, light.tile_runs);
        let overlay_meshes = has_overlay_meshes.then(|| self.shading.record(context, encoder, draws, inputs));

        let usage = TextureUsages::COPY_SRC | TextureUsages::TEXTURE_BINDING;
        let target = self.targets.get(gpu, layout.size, format.color(), usage);
        let mut pass = context.begin_color(encoder, &target, Some(Vec4::ZERO));
        if let Some(meshes) = &overlay_meshes {
            self.resolve.record(context, &mut pass, meshes);
        }
        self.overlay.record(context, &mut pass, lit_meshes);
        drop(pass);

        if layout.supersampling == 1 {
            return Some(target);
        }
        let downsampled = self.downsampled_targets.get(gpu, list.size, format.color(), usage);
        self.downsample.record(context, encoder, &target, &downsampled);
        Some(downsampled)
    }

    /// Gives the layer's pixels with straight alpha.
    pub fn read(targets: &MappedTargets) -> Raster<[u8; 4]> {
        let mut layer = targets.picture::<[u8; 4]>();
        for pixel in layer.pixels.iter_mut().filter(|pixel| pixel[3] > 0) {
            *pixel = pixel.unpremultiplied();
        }
        layer
    }
}
