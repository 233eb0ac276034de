//! Where a frame's figures fall in the picture and in depth. It is a pure function of the draw list, never of earlier frames.

use super::pipelines::{FloorStyle, Medium};
use super::uniforms::Uniforms;
use crate::model::Projection;
use crate::render::draw::{DrawList, Environment, Finish, Quality};
use glam::{Mat4, Quat, UVec2, Vec2, Vec3, Vec4, vec2, vec4};
use std::sync::Arc;

/// The figures' rectangle grows in steps of this many pixels, so that its targets can be used again.
const RECT_STEP: u32 = 32;
/// Up to this many vertices are projected for a tight rectangle; past it, boxes are.
const EXACT_VERTICES: usize = 150_000;
/// Twice this would need more memory than a farm node has to spare, so larger pictures are not supersampled.
const LARGEST_SUPERSAMPLED: u32 = 4096;

pub struct Layout {
    pub uniforms: Uniforms,
    pub medium: Medium,
    /// Pixels drawn along one side of a pixel of the finished picture. All sizes here count them.
    pub supersampling: u32,
    /// Where a mesh has a physical finish.
    pub environment: Option<Arc<Environment>>,
    pub figure_size: [u32; 2],
    /// Rectangles of the picture outside which there is no figure.
    pub figure_runs: Vec<Vec4>,
    pub shadow_side: u32,
    /// There is a floor, and the camera is above it.
    pub shows_floor: bool,
    /// The panel before left the very same shadows in the targets.
    pub reuses_shadows: bool,
    depth_range: DepthRange,
}

/// Near and far planes that hug the meshes.
#[derive(Clone, Copy)]
pub struct DepthRange {
    pub near: f32,
    pub far: f32,
    pub orthographic: bool,
}

impl Layout {
    pub fn new(list: &DrawList, is_deep: bool) -> Self {
        let view = &list.view;
        let orthographic = view.projection.orthographic;
        let depths = list.meshes.iter().flat_map(|mesh| mesh.corners()).map(|corner| view.depth(corner));
        let (nearest, farthest) =
            depths.fold((f32::MAX, f32::MIN), |(near, far), depth| (near.min(depth), far.max(depth)));
        let room = 0.02 * list.lighting.subject_size;
        let far = farthest.max(if orthographic { nearest.min(0.0) } else { 0.0 }) * 1.01 + room;
        let near = nearest.min(far) - 0.01 * nearest.abs().min(far.abs()) - room;
        // Reversed floating-point depth keeps its precision even at this ratio.
        let depth_range =
            DepthRange { near: if orthographic { near } else { near.max(far * 1e-6) }, far, orthographic };

        let is_supersampled =
            list.quality == Quality::High && list.size.iter().all(|&side| side <= LARGEST_SUPERSAMPLED);
        let supersampling = 1 + u32::from(is_supersampled);
        let size = UVec2::from(list.size) * supersampling;
        let is_all_ahead = orthographic || nearest > depth_range.near;
        let (origin, figure_size) = figure_rect(list, size, is_all_ahead);
        let window = Projection {
            half_extent: view.projection.half_extent * figure_size.as_vec2() / size.as_vec2(),
            center: view.projection.center
                + view.projection.half_extent
                    * ((2 * origin + figure_size).as_vec2() / size.as_vec2() - 1.0)
                    * vec2(1.0, -1.0),
            orthographic,
        };
        let camera_from_point = Mat4::from_mat3(view.camera_from_world().matrix3.into());
        let turn = view.world_from_camera.matrix3;
        let light_turn = Quat::from_rotation_y(list.lighting.turn);
        let mut uniforms = Uniforms {
            figure_clip_from_point: clip_from_camera(window, depth_range) * camera_from_point,
            to_key: list.lighting.to_key,
            to_fill: light_turn * (turn * Vec3::new(0.62, 0.05, 0.78).normalize()),
            to_rim: light_turn * (turn * Vec3::new(0.72, 0.42, -0.55).normalize()),
            near_and_far: vec2(depth_range.near, depth_range.far),
            camera_right: turn.x_axis.into(),
            camera_up: turn.y_axis.into(),
            figure_window: Vec4::from((window.half_extent, window.center)),
            is_perspective: f32::from(!orthographic),
            camera_back: turn.z_axis.into(),
            pixel_scale: crate::render::draw::pixel_scale(list.size) * supersampling as f32,
            background: list.background.encoded(),
            picture_size: size.as_vec2(),
            figure_rect: Vec4::from((origin.as_vec2(), figure_size.as_vec2())),
            ..Uniforms::default()
        };
        uniforms.place_floor(list, camera_from_point);
        let shadow_side = uniforms.place_shadow(list);
        let shows_floor = list
            .floor
            .is_some_and(|floor| if orthographic { view.forward().y < 1e-4 } else { view.position().y > floor.height });
        let is_physical = list.meshes.iter().any(|mesh| mesh.finish == Finish::Physical);
        let environment = is_physical.then(|| list.lighting.environment.clone().unwrap_or_else(Environment::studio));
        uniforms.place_lights(list, environment.as_deref());
        let medium = Medium { is_deep, is_multisampled: list.quality != Quality::Draft };
        Self {
            uniforms,
            medium,
            supersampling,
            environment,
            figure_size: figure_size.into(),
            figure_runs: match is_all_ahead && is_light(list) {
                true => super::tiles::occupied(list, size, (origin, figure_size)),
                false => vec![uniforms.figure_rect],
            },
            shadow_side,
            shows_floor,
            reuses_shadows: false,
            depth_range,
        }
    }

    pub fn floor_style(&self, list: &DrawList) -> FloorStyle {
        FloorStyle {
            background: list.background.0,
            pixel_scale: self.uniforms.pixel_scale.to_bits(),
            has_grid: list.floor.is_some_and(|floor| floor.grid_spacing.is_some()),
        }
    }

    /// All that decides the floor's pixels, but for its style.
    pub fn floor_placing(&self) -> (Mat4, [Vec2; 3], Vec3) {
        let Uniforms {
            picture_clip_from_point,
            floor_center,
            grid_phase,
            picture_size,
            floor_height,
            floor_radius,
            grid_spacing,
            ..
        } = self.uniforms;
        (
            picture_clip_from_point,
            [floor_center, grid_phase, picture_size],
            Vec3::new(floor_height, floor_radius, grid_spacing),
        )
    }

    /// The depth buffer's value for something this many metres ahead of the camera.
    pub fn stored_depth(&self, depth: f32) -> f32 {
        let DepthRange { near, far, orthographic } = self.depth_range;
        (far - depth) / (far - near) * if orthographic { 1.0 } else { near / depth }
    }
}

/// Depth runs from 1 at the near plane to 0 at the far one.
pub fn clip_from_camera(window: Projection, DepthRange { near, far, orthographic }: DepthRange) -> Mat4 {
    let (scale, shift) = (window.half_extent.recip(), window.center / window.half_extent);
    let slope = if orthographic { 1.0 } else { near } / (far - near);
    let (z_axis, w_axis) = match orthographic {
        true => (vec4(0.0, 0.0, slope, 0.0), vec4(-shift.x, -shift.y, slope * far, 1.0)),
        false => (vec4(shift.x, shift.y, slope, -1.0), vec4(0.0, 0.0, slope * far, 0.0)),
    };
    Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, z_axis, w_axis)
}

fn is_light(list: &DrawList) -> bool {
    list.meshes.iter().map(|mesh| mesh.vertices.positions.len()).sum::<usize>() <= EXACT_VERTICES
}

/// Visits points in the world whose convex hull holds all the meshes.
pub fn each_outer_point(list: &DrawList, mut visit: impl FnMut(Vec3)) {
    let is_exact = is_light(list);
    for mesh in &list.meshes {
        match is_exact {
            true => mesh
                .vertices
                .positions
                .iter()
                .for_each(|&position| visit(mesh.world_from_vertices.transform_point3(position))),
            false => mesh.corners().for_each(&mut visit),
        }
    }
}

/// The corner and size of the rectangle of pixels that the meshes can touch.
fn figure_rect(list: &DrawList, size: UVec2, is_all_ahead: bool) -> (UVec2, UVec2) {
    if !is_all_ahead {
        return (UVec2::ZERO, size);
    }
    let (mut low, mut high) = (size.as_vec2(), Vec2::ZERO);
    each_outer_point(list, |point| {
        let pixel = list.view.pixel(point, size.as_vec2());
        (low, high) = (low.min(pixel), high.max(pixel));
    });
    let (low, high) = ((low - 1.0).as_uvec2().min(size), (high + 2.0).as_uvec2().min(size));
    let extent = high.saturating_sub(low).map(|side| side.max(1).next_multiple_of(RECT_STEP)).min(size);
    (low.min(size - extent), extent)
}
