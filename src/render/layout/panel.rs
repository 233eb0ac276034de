//! The layout of one panel.

use super::bounds::{PixelRect, is_small, mesh_rect, occupied_tile_runs};
use super::depth::DepthRange;
use super::shadow::fit_shadow_map;
use super::uniforms::FrameUniforms;
use crate::render::device::{Layer, TargetFormat};
use crate::render::draw::{DrawList, Environment, Quality, ShadingModel, pixel_scale};
use glam::{UVec2, Vec4};
use std::sync::Arc;

/// A picture with a longer side is not supersampled, because its targets would need too much of a farm node's memory.
const MAX_SUPERSAMPLED_SIDE: u32 = 4096;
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
    /// The size of the mesh rectangle, which is the part of the picture that the meshes cover.
    pub mesh_size: [u32; 2],
    /// The left, top, width and height of rectangles that together hold all the meshes' pixels.
    pub tile_runs: Vec<Vec4>,
    pub depth_range: DepthRange,
    /// The shadow map's width and height in texels.
    pub shadow_side: u32,
    /// This is true if there is a floor and the camera is above it.
    pub shows_floor: bool,
    /// If true, the panel before this one has left the same shadows in their targets.
    pub reuses_shadows: bool,
}

impl PanelLayout {
    pub fn new(list: &DrawList, layer: Layer, has_distances: bool) -> Self {
        let is_float = has_distances || layer == Layer::Light;
        let supersampling = supersampling(list);
        let size = UVec2::from(list.size) * supersampling;
        let (depth_range, is_all_ahead) = DepthRange::around_meshes(list);
        // A point behind the camera has no pixel, so bounds can be found only if all meshes are ahead of it.
        let rect = if is_all_ahead { mesh_rect(list, size) } else { PixelRect { corner: UVec2::ZERO, size } };
        let tile_runs =
            if is_all_ahead && is_small(list) { occupied_tile_runs(list, size, rect) } else { vec![rect.to_vec4()] };
        let environment = environment(list);

        let mut uniforms = FrameUniforms {
            pixel_scale: pixel_scale(list.size) * supersampling as f32,
            background: list.background.encoded(),
            ..FrameUniforms::default()
        };
        uniforms.set_camera(&list.view, size, rect, depth_range);
        uniforms.set_floor(list);
        uniforms.set_lights(list, environment.as_deref());
        let shadow_side = fit_shadow_map(list, &mut uniforms);
        Self {
            uniforms,
            format: TargetFormat { layer, is_float, is_multisampled: list.quality != Quality::Draft },
            has_distances,
            size: size.into(),
            supersampling,
            environment,
            mesh_size: rect.size.into(),
            tile_runs,
            depth_range,
            shadow_side,
            shows_floor: shows_floor(list),
            reuses_shadows: false,
        }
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
