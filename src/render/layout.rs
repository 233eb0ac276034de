//! Where a frame's figures and shadows fall, and the uniforms that follow from it. All of it is a pure
//! function of the draw list, never of earlier frames.

use super::pipelines::{FloorStyle, Medium};
use crate::draw::{DrawList, Environment, Finish, Lamp, MOST_LAMPS, Quality};
use crate::math::Aabb;
use crate::model::Projection;
use glam::{Mat4, Quat, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec4};
use std::sync::Arc;

/// The figures' rectangle grows in steps of this many pixels, so that its targets can be used again.
const RECT_STEP: u32 = 32;
/// Up to this many vertices are projected for a tight rectangle; past it, boxes are.
const EXACT_VERTICES: usize = 150_000;
/// Shadow-map texels along one side of a texel of the floor's mask.
pub const MASK_REDUCTION: u32 = 4;
/// A picture or panel with a side under this many pixels gets a shadow map of half the width.
const SMALL_PICTURE: u32 = 720;
/// The finest step of the floor shadow's blur, in subject sizes.
const BLUR_STEP: f32 = 0.0065;
/// In those steps, diagonally.
const BLUR_REACH: f32 = 6.5;
/// The reach of ambient occlusion, in subject sizes.
const OCCLUSION_RADIUS: f32 = 0.05;
/// The key light that goes with the studio environment.
const STUDIO_KEY: Vec3 = Vec3::new(0.5, 0.485, 0.455);
/// Twice this would need more memory than a farm node has to spare, so larger pictures are not supersampled.
const LARGEST_SUPERSAMPLED: u32 = 4096;

/// `Frame` in `shaders/frame.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Uniforms {
    figure_clip_from_point: Mat4,
    picture_clip_from_point: Mat4,
    shadow_from_point: Mat4,
    to_key: Vec3,
    shadow_texel: f32,
    to_fill: Vec3,
    floor_height: f32,
    to_rim: Vec3,
    is_perspective: f32,
    camera_back: Vec3,
    pixel_scale: f32,
    background: Vec4,
    floor_center: Vec2,
    floor_radius: f32,
    grid_spacing: f32,
    grid_phase: Vec2,
    picture_size: Vec2,
    figure_rect: Vec4,
    shadow_rect: Vec3,
    shadow_blur: f32,
    shadow_height: Vec2,
    near_and_far: Vec2,
    camera_right: Vec3,
    ambient: f32,
    camera_up: Vec3,
    exposure: f32,
    figure_window: Vec4,
    environment_turn: Vec2,
    occlusion_radius: f32,
    environment_shadow: f32,
    diffuse_environment: [Vec4; 9],
    patch_corner: Vec2,
    unused: f32,
    first_lamp_casts: f32,
    patch_sides: Vec4,
    lamps: [[Vec4; 3]; MOST_LAMPS],
}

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
struct DepthRange {
    near: f32,
    far: f32,
    orthographic: bool,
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
            pixel_scale: crate::draw::pixel_scale(list.size) * supersampling as f32,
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
fn clip_from_camera(window: Projection, DepthRange { near, far, orthographic }: DepthRange) -> Mat4 {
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
fn each_outer_point(list: &DrawList, mut visit: impl FnMut(Vec3)) {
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

impl Uniforms {
    fn place_lights(&mut self, list: &DrawList, environment: Option<&Environment>) {
        let lighting = &list.lighting;
        (self.ambient, self.exposure) = (lighting.ambient, lighting.exposure);
        self.occlusion_radius = OCCLUSION_RADIUS * lighting.subject_size;
        self.environment_turn = Vec2::from_angle(lighting.environment_turn);
        self.first_lamp_casts = f32::from(lighting.casts_shadows);
        if let Some(environment) = environment {
            self.diffuse_environment = environment.diffuse.map(|term| term.extend(0.0));
            let is_only_light = lighting.environment.is_some() && lighting.lamps.is_empty();
            self.environment_shadow = 0.85 * environment.to_brightest().length() * f32::from(is_only_light);
        }
        let key = Lamp { position: None, back: lighting.to_key, color: STUDIO_KEY, cone: None };
        for (stored, lamp) in self.lamps.iter_mut().zip(lighting.lamps.iter().chain([&key])) {
            let [inner, outer] = lamp.cone.map_or([-2.0, -3.0], |cone| [(0.4 * cone).cos() + 1e-6, (0.5 * cone).cos()]);
            let position = lamp.position.map_or(Vec4::ZERO, |position| (position - list.view.position()).extend(1.0));
            *stored = [position, lamp.back.extend(inner), lamp.color.extend(outer)];
        }
    }

    fn place_floor(&mut self, list: &DrawList, camera_from_point: Mat4) {
        let Some(floor) = list.floor else { return };
        let camera = list.view.position();
        let far = 2.0 * (floor.radius + camera.distance(Vec3::new(floor.center.x, floor.height, floor.center.y)));
        let orthographic = list.view.projection.orthographic;
        let near = if orthographic { -far } else { (0.1 * (camera.y - floor.height)).max(1e-6 * far) };
        self.picture_clip_from_point =
            clip_from_camera(list.view.projection, DepthRange { near, far, orthographic }) * camera_from_point;
        self.floor_height = floor.height - camera.y;
        self.floor_center = floor.center - camera.xz();
        self.floor_radius = floor.radius;
        self.grid_spacing = floor.grid_spacing.unwrap_or(1.0);
        self.grid_phase = (camera.xz() / self.grid_spacing).fract();
    }

    /// Fits the shadow map round the meshes, and returns its side in texels.
    fn place_shadow(&mut self, list: &DrawList) -> u32 {
        let (camera, subject) = (list.view.position(), list.lighting.subject_size);
        let corners = || list.meshes.iter().flat_map(|mesh| mesh.corners());
        let ground = list.floor.map_or(0.0, |floor| floor.height);
        let slant = list.lighting.to_key.xz() / list.lighting.to_key.y;
        let cast = Aabb::of(corners().map(|corner| (corner.xz() - slant * (corner.y - ground)).extend(corner.y)));
        let cast = if cast.is_empty() { Aabb::of([camera]) } else { cast };

        // Sizes come in steps and corners sit on whole texels, so that a still shadow's edge does not crawl.
        let needed = (cast.size().xy().max_element() + 12.0 * BLUR_STEP * subject) * 1.06;
        let side = ((needed.log2() * 3.0).ceil() / 3.0).exp2();
        let detail = if list.size[0].min(list.size[1]) < SMALL_PICTURE { 512 } else { 1024 };
        let detail = match list.quality {
            Quality::Draft => detail / 2,
            Quality::Normal => detail,
            Quality::High => detail * 2,
        };
        let texels = if side > 3.5 * subject { 2 * detail } else { detail };
        let mask_texel = side * MASK_REDUCTION as f32 / texels as f32;
        let corner = ((cast.center().xy() - side / 2.0) / mask_texel).round() * mask_texel;
        let (lowest, rise) = (cast.min.z - 0.05 * side, cast.size().z + 0.1 * side);

        let origin = (camera.xz() - slant * (camera.y - ground) - corner) / side;
        self.shadow_from_point = Mat4::from_cols(
            Vec4::X / side,
            vec4(-slant.x / side, -slant.y / side, rise.recip(), 0.0),
            Vec4::Y / side,
            vec4(origin.x, origin.y, (camera.y - lowest) / rise, 1.0),
        );
        self.shadow_texel = side / texels as f32;
        self.shadow_rect = (corner - camera.xz()).extend(side);
        // A finer map must not make the shadow harder.
        let widest_step = 1.5 * mask_texel * if list.quality == Quality::High { 2.0 } else { 1.0 };
        self.shadow_blur = (BLUR_STEP * subject).clamp(0.7 * mask_texel, widest_step) / side;
        self.shadow_height = vec2(rise, lowest - ground) / subject;

        // Shadows are long and narrow, so the floor's passes cover only a rectangle that lies along them.
        let (along, mut patch) = (slant.normalize_or(Vec2::X), Aabb::EMPTY);
        each_outer_point(list, |point| {
            let cast = (point.xz() - slant * (point.y - ground) - corner) / side;
            patch = patch.with(Vec3::new(cast.dot(along), cast.dot(along.perp()), 0.0));
        });
        let margin = BLUR_REACH * self.shadow_blur + 3.0 * mask_texel / side;
        let (least, sides) = if patch.is_empty() {
            (Vec2::ZERO, Vec2::ZERO)
        } else {
            (patch.min.xy() - margin, patch.size().xy() + 2.0 * margin)
        };
        (self.patch_corner, self.patch_sides) =
            (along.rotate(least), Vec4::from((along * sides.x, along.perp() * sides.y)));
        texels
    }
}
