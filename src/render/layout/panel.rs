//! The layout of one panel.

use super::bounds::{PixelRect, mesh_rect};
use super::depth::DepthRange;
use super::raster_view::RasterView;
use super::shadow::{ShadowLayer, ShadowLayout};
use super::sight::Sight;
use super::uniforms::FrameUniforms;
use crate::render::device::{Layer, TargetFormat};
use crate::render::draw::{DrawList, Environment, Quality, ShadingModel, pixel_scale};
use glam::UVec2;
use std::sync::Arc;

/// A picture with a longer side is not supersampled, because its targets would need too much of a farm node's memory.
const MAX_SUPERSAMPLED_SIDE: u32 = 4096;
/// Ambient occlusion is smooth, so one of its texels is this many pixels wide.
const OCCLUSION_REDUCTION: u32 = 2;
/// An orthographic camera that looks up by less than this sine counts as level, and still sees the floor.
const LEVEL_TOLERANCE: f32 = 1e-4;

/// All sizes here are in the pixels that are drawn, so they include supersampling.
#[derive(Clone)]
pub struct PanelLayout {
    pub uniforms: FrameUniforms,
    pub format: TargetFormat,
    /// This is true for a picture of more than 8 bits, which also has the distance of each pixel.
    pub has_distances: bool,
    pub size: [u32; 2],
    /// This many pixels are drawn along each side of one pixel of the finished picture.
    pub supersampling: u32,
    /// This is `None` unless a mesh uses the PBR shading model.
    pub environment: Option<Arc<Environment>>,
    /// The part of the picture that the meshes cover.
    pub mesh_rect: PixelRect,
    pub mesh_view: RasterView,
    /// This shows the same at a lower resolution. It is `None` without ambient occlusion.
    pub prepass_view: Option<RasterView>,
    pub depth_range: DepthRange,
    pub shadows: Arc<ShadowLayout>,
    /// This is true if there is a floor and the camera is above it.
    pub shows_floor: bool,
    /// Outside this rectangle, the meshes hide the floor.
    pub background: PixelRect,
    /// If true, the panel before this one has left the same shadows in their targets.
    pub reuses_shadows: bool,
}

impl PanelLayout {
    pub fn new(list: &DrawList, sight: Sight, layer: Layer, has_distances: bool) -> Self {
        let is_float = has_distances || layer == Layer::Light;
        let supersampling = supersampling(list);
        let size = UVec2::from(list.size) * supersampling;
        let (depth_range, is_all_ahead) = DepthRange::around_meshes(list);
        // A point behind the camera has no pixel, so bounds can be found only if all meshes are ahead of it.
        let rect = if is_all_ahead { mesh_rect(list, size) } else { PixelRect { corner: UVec2::ZERO, size } };
        let shows_floor = shows_floor(list);
        let background = sight.background().map(|open| {
            let corner = (open.min * size.as_vec2()).as_uvec2().min(size);
            PixelRect { corner, size: (open.max * size.as_vec2()).ceil().as_uvec2().min(size) - corner }
        });
        let shadows = ShadowLayout::new(list, size, sight, shows_floor);
        let environment = environment(list);

        let mut uniforms = FrameUniforms {
            pixel_scale: pixel_scale(list.size) * supersampling as f32,
            background: list.background.encoded(),
            ..FrameUniforms::default()
        };
        uniforms.set_camera(&list.view, size, rect, depth_range);
        uniforms.set_floor(list);
        uniforms.set_lights(list, environment.as_deref());
        uniforms.set_shadows(list, &shadows);
        let prepass_size = rect.size.map(|side| side.div_ceil(OCCLUSION_REDUCTION));
        uniforms.set_occlusion(list, prepass_size);
        let view = |size| RasterView::new(uniforms.mesh_clip_from_point, size);
        Self {
            uniforms,
            format: TargetFormat { layer, is_float, is_multisampled: list.quality != Quality::Draft },
            has_distances,
            size: size.into(),
            supersampling,
            environment,
            mesh_rect: rect,
            mesh_view: view(rect.size),
            prepass_view: list.lighting.occlusion.map(|_| view(prepass_size)),
            depth_range,
            shadows: Arc::new(shadows),
            shows_floor,
            background: background.unwrap_or(PixelRect { corner: UVec2::ZERO, size: UVec2::ZERO }),
            reuses_shadows: false,
        }
    }

    /// Gives the layers of the shadow map that this panel must draw.
    pub fn layers_to_draw(&self) -> &[ShadowLayer] {
        if self.reuses_shadows { &[] } else { &self.shadows.layers }
    }
}

fn supersampling(list: &DrawList) -> u32 {
    let is_small_enough = list.size.iter().all(|&side| side <= MAX_SUPERSAMPLED_SIDE);
    if list.quality == Quality::High && is_small_enough { 2 } else { 1 }
}

fn shows_floor(list: &DrawList) -> bool {
    let Some(floor) = list.floor else { return false };
    if list.view.projection.orthographic {
        list.view.forward().y < LEVEL_TOLERANCE
    } else {
        list.view.position().y > floor.height
    }
}

fn environment(list: &DrawList) -> Option<Arc<Environment>> {
    let has_pbr = list.meshes.iter().any(|mesh| mesh.shading_model == ShadingModel::Physical);
    has_pbr.then(|| list.lighting.environment.clone().unwrap_or_else(Environment::studio))
}
