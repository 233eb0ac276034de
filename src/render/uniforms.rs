//! What the shaders are told of a frame's floor, shadow and lights.

use super::layout::{DepthRange, clip_from_camera, each_outer_point};
use crate::base::math::Aabb;
use crate::render::draw::{DrawList, Environment, Lamp, MOST_LAMPS, Quality};
use glam::{Mat4, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec4};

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

/// `Frame` in `shaders/frame.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Uniforms {
    pub figure_clip_from_point: Mat4,
    pub picture_clip_from_point: Mat4,
    pub shadow_from_point: Mat4,
    pub to_key: Vec3,
    pub shadow_texel: f32,
    pub to_fill: Vec3,
    pub floor_height: f32,
    pub to_rim: Vec3,
    pub is_perspective: f32,
    pub camera_back: Vec3,
    pub pixel_scale: f32,
    pub background: Vec4,
    pub floor_center: Vec2,
    pub floor_radius: f32,
    pub grid_spacing: f32,
    pub grid_phase: Vec2,
    pub picture_size: Vec2,
    pub figure_rect: Vec4,
    pub shadow_rect: Vec3,
    pub shadow_blur: f32,
    pub shadow_height: Vec2,
    pub near_and_far: Vec2,
    pub camera_right: Vec3,
    pub ambient: f32,
    pub camera_up: Vec3,
    pub exposure: f32,
    pub figure_window: Vec4,
    pub environment_turn: Vec2,
    pub occlusion_radius: f32,
    pub environment_shadow: f32,
    pub diffuse_environment: [Vec4; 9],
    pub patch_corner: Vec2,
    pub unused: f32,
    pub first_lamp_casts: f32,
    pub patch_sides: Vec4,
    pub lamps: [[Vec4; 3]; MOST_LAMPS],
}

impl Uniforms {
    pub fn place_lights(&mut self, list: &DrawList, environment: Option<&Environment>) {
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

    pub fn place_floor(&mut self, list: &DrawList, camera_from_point: Mat4) {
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
    pub fn place_shadow(&mut self, list: &DrawList) -> u32 {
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
