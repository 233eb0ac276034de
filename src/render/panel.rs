//! Draws one draw list: records its passes in order, submits them and reads the pixels back.

use super::cull::{Culler, PanelSelection};
use super::device::{Gpu, Layer, MappedTargets, Readback, ReadbackPool, RenderPixel, Submission, TargetCache};
use super::draw::DrawList;
use super::layout::PanelLayout;
use super::overlay_layer::OverlayLayer;
use super::pass_context::PassContext;
use super::passes::{
    DistancePass, DownsamplePass, FloorPass, FloorShadowPass, OcclusionPass, OverlayPass, Prepass, ResolvePass,
    ShadingInputs, ShadingPass, ShadowMapPass, ShadowMaskPass,
};
use super::resources::{MeshCache, PanelDraws};
use crate::base::diagnostic::{Error, Result};
use crate::model::picture::Raster;
use wgpu::TextureUsages;

/// Everything that is kept on the device from one panel to the next.
pub struct PanelRenderer {
    /// This is `None` on a GPU, which draws a hidden triangle faster than the CPU finds it.
    culler: Option<Culler>,
    meshes: MeshCache,
    passes: Passes,
    pictures: TargetCache,
    supersampled_pictures: TargetCache,
    readbacks: ReadbackPool,
}

/// The passes, in the order in which they run.
#[derive(Default)]
struct Passes {
    shadow_map: ShadowMapPass,
    shadow_mask: ShadowMaskPass,
    prepass: Prepass,
    occlusion: OcclusionPass,
    shading: ShadingPass,
    floor: FloorPass,
    floor_shadow: FloorShadowPass,
    resolve: ResolvePass,
    overlay: OverlayPass,
    downsample: DownsamplePass,
    distance: DistancePass,
    overlay_layer: OverlayLayer,
}

/// A panel that the device may still be drawing.
pub struct PanelInFlight {
    readback: Readback,
    /// This is the overlay layer of a panel of light, if it has overlays.
    overlay: Option<Readback>,
    submission: Submission,
    has_alpha: bool,
}

impl PanelRenderer {
    pub fn new(gpu: &Gpu) -> Self {
        let is_culling_off = std::env::var_os("SWEATBOX_CULL").is_some_and(|value| value == "0");
        Self {
            culler: (gpu.is_lavapipe && !is_culling_off).then(Culler::default),
            meshes: MeshCache::new(gpu),
            passes: Passes::default(),
            pictures: TargetCache::default(),
            supersampled_pictures: TargetCache::default(),
            readbacks: ReadbackPool::default(),
        }
    }

    /// Starts drawing, and returns without waiting for the device.
    pub fn submit(&mut self, gpu: &Gpu, list: &DrawList, layout: &PanelLayout) -> Result<PanelInFlight> {
        let max_side = gpu.max_texture_side;
        if layout.size.iter().any(|&side| side > max_side) {
            return Err(Error::machine(format!("{} draws pictures of at most {max_side} pixels a side", gpu.name)));
        }
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let selection = match &mut self.culler {
            Some(culler) => PanelSelection::culled(culler, list, layout),
            None => PanelSelection::everything(layout),
        };
        let draws = self.meshes.draw_calls(gpu, list, layout, &selection)?;
        let context = PassContext::new(gpu, list, layout, &selection.tile_runs);
        let (readback, overlay) = self.record(&context, &mut encoder, &draws);
        let submission = gpu.submit(encoder)?;
        Ok(PanelInFlight { readback, overlay, submission, has_alpha: !list.background.is_opaque() })
    }

    /// Waits for the device, and gives the pixels with straight alpha.
    pub fn finish<P: RenderPixel>(&mut self, gpu: &Gpu, panel: PanelInFlight) -> Result<Raster<P>> {
        gpu.wait(panel.submission)?;
        let mut picture = self.read(gpu, panel.readback, |targets| targets.picture::<P>())?;
        if panel.has_alpha {
            for pixel in &mut picture.pixels {
                *pixel = pixel.unpremultiplied();
            }
        }
        Ok(picture)
    }

    /// Waits for a panel of light. Gives what `read` makes of it, and any overlays with straight alpha.
    pub fn finish_light<T>(
        &mut self,
        gpu: &Gpu,
        panel: PanelInFlight,
        read: impl FnOnce(&MappedTargets) -> T,
    ) -> Result<(T, Option<Raster<[u8; 4]>>)> {
        gpu.wait(panel.submission)?;
        let light = self.read(gpu, panel.readback, read)?;
        let overlay = panel.overlay.map(|overlay| self.read(gpu, overlay, OverlayLayer::read)).transpose()?;
        Ok((light, overlay))
    }

    fn read<T>(&mut self, gpu: &Gpu, readback: Readback, read: impl FnOnce(&MappedTargets) -> T) -> Result<T> {
        self.readbacks.finish(readback, read).map_err(|error| gpu.failure(error))
    }

    /// Gives the copies of the picture and of any overlay layer.
    fn record(
        &mut self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        draws: &PanelDraws,
    ) -> (Readback, Option<Readback>) {
        let PassContext { gpu, list, layout, .. } = *context;
        let picture_usage = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let picture = self.pictures.get(gpu, list.size, layout.format.color(), picture_usage);
        let is_supersampled = layout.supersampling > 1;
        let target = if is_supersampled {
            let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
            self.supersampled_pictures.get(gpu, layout.size, layout.format.color(), usage)
        } else {
            picture.clone()
        };

        let passes = &mut self.passes;
        let shadow_map = passes.shadow_map.record(context, encoder, &draws.shadows);
        let shadow_masks = passes.shadow_mask.record(context, encoder, &shadow_map);
        let prepass = passes.prepass.record(context, encoder, &draws.prepass);
        let occlusion = passes.occlusion.record(context, encoder, prepass.as_ref());
        let environment = self.meshes.materials.textures.environment(gpu, layout.environment.as_ref());
        let inputs = ShadingInputs { shadow_map, occlusion, environment };
        let mesh_targets = passes.shading.record(context, encoder, &draws.camera, &inputs);

        // These four draw over one another, so they share one of wgpu's render passes.
        let mut pass = passes.floor.begin(context, encoder, &target);
        for shadow_mask in &shadow_masks {
            passes.floor_shadow.record(context, &mut pass, shadow_mask);
        }
        passes.resolve.record(context, &mut pass, &mesh_targets);
        if layout.format.layer == Layer::Display {
            passes.overlay.record(context, &mut pass, &mesh_targets);
        }
        drop(pass);

        if is_supersampled {
            passes.downsample.record(context, encoder, &target, &picture);
        }
        let distances = passes.distance.record(context, encoder, &mesh_targets);
        let overlay = passes.overlay_layer.record(context, encoder, &draws.camera, &inputs, &mesh_targets);
        let overlay = overlay.map(|overlay| self.readbacks.start(gpu, encoder, &overlay, None));
        (self.readbacks.start(gpu, encoder, &picture, distances.as_ref()), overlay)
    }
}
