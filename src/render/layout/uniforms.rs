//! The uniforms that every pass shares, and how the camera, the floor and the lights fill them.

use super::bounds::PixelRect;
use super::depth::DepthRange;
use crate::model::{CameraView, Projection};
use crate::render::draw::{DrawList, Environment, Lamp, MAX_LAMPS};
use glam::{Mat4, Quat, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4, vec2};

/// In the camera's axes, the fill light is to the right at eye level, and the rim light is behind the subject and above it.
const TO_FILL: Vec3 = Vec3::new(0.62, 0.05, 0.78);
const TO_RIM: Vec3 = Vec3::new(0.72, 0.42, -0.55);
/// The linear colour of the key light that comes with the studio environment. It gives PBR shading a shadow.
const STUDIO_KEY_COLOR: Vec3 = Vec3::new(0.5, 0.485, 0.455);
/// Ambient occlusion reaches this fraction of the subject's size, which is about a hand's width on a person.
const OCCLUSION_RADIUS: f32 = 0.05;
/// Even under a bare sun, a shadow takes away no more than this fraction of an environment's light.
const MAX_ENVIRONMENT_SHADOW: f32 = 0.85;
/// A spot light starts to fade at this fraction of its whole cone angle from its axis, and is dark at one half.
const SPOT_INNER_FRACTION: f32 = 0.4;
/// The cosines of a very narrow cone are kept this far apart, because `smoothstep` needs two different edges.
const MIN_SPOT_FADE: f32 = 1e-6;
/// These cosines are below that of any direction, so a lamp without a cone shines everywhere.
const NO_CONE: [f32; 2] = [-2.0, -3.0];

/// This mirrors `Frame` in `wgsl/frame.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct FrameUniforms {
    pub mesh_clip_from_point: Mat4,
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
    pub mesh_rect: Vec4,
    pub shadow_square: Vec3,
    pub shadow_blur_step: f32,
    pub height_from_shadow_depth: Vec2,
    pub near_and_far: Vec2,
    pub camera_right: Vec3,
    pub ambient: f32,
    pub camera_up: Vec3,
    pub exposure: f32,
    pub mesh_window: Vec4,
    pub environment_rotation: Vec2,
    pub occlusion_radius: f32,
    pub environment_shadow: f32,
    pub irradiance: [Vec4; 9],
    pub shadow_bounds_corner: Vec2,
    pub padding: f32,
    pub first_lamp_casts_shadow: f32,
    pub shadow_bounds_sides: Vec4,
    pub lamps: [[Vec4; 3]; MAX_LAMPS],
}

impl FrameUniforms {
    pub(super) fn set_camera(
        &mut self,
        view: &CameraView,
        picture_size: UVec2,
        mesh_rect: PixelRect,
        range: DepthRange,
    ) {
        let window = crop(view.projection, picture_size, mesh_rect);
        self.mesh_clip_from_point = range.clip_from_camera(window) * camera_from_point(view);
        self.mesh_window = Vec4::from((window.half_extent, window.center));
        self.mesh_rect = mesh_rect.to_vec4();
        self.picture_size = picture_size.as_vec2();
        self.near_and_far = vec2(range.near, range.far);
        self.is_perspective = f32::from(!view.projection.orthographic);
        let axes = view.world_from_camera.matrix3;
        self.camera_right = axes.x_axis.into();
        self.camera_up = axes.y_axis.into();
        self.camera_back = axes.z_axis.into();
    }

    pub(super) fn set_floor(&mut self, list: &DrawList) {
        let Some(floor) = list.floor else { return };
        let view = &list.view;
        let camera = view.position();
        let clip_from_camera = DepthRange::around_floor(view, floor).clip_from_camera(view.projection);
        self.picture_clip_from_point = clip_from_camera * camera_from_point(view);
        self.floor_height = floor.height - camera.y;
        self.floor_center = floor.center - camera.xz();
        self.floor_radius = floor.radius;
        self.grid_spacing = floor.grid_spacing.unwrap_or(1.0);
        self.grid_phase = (camera.xz() / self.grid_spacing).fract();
    }

    pub(super) fn set_lights(&mut self, list: &DrawList, environment: Option<&Environment>) {
        let lighting = &list.lighting;
        let camera_axes = list.view.world_from_camera.matrix3;
        let rotation = Quat::from_rotation_y(lighting.turn);
        self.to_key = lighting.to_key;
        self.to_fill = rotation * (camera_axes * TO_FILL.normalize());
        self.to_rim = rotation * (camera_axes * TO_RIM.normalize());
        self.ambient = lighting.ambient;
        self.exposure = lighting.exposure;
        self.occlusion_radius = OCCLUSION_RADIUS * lighting.subject_size;
        self.environment_rotation = Vec2::from_angle(lighting.environment_turn);
        self.first_lamp_casts_shadow = f32::from(lighting.casts_shadows);
        if let Some(environment) = environment {
            self.irradiance = environment.diffuse.map(|term| term.extend(0.0));
            // The shadow map belongs to the environment only if there is no other light.
            if lighting.environment.is_some() && lighting.lamps.is_empty() {
                self.environment_shadow = MAX_ENVIRONMENT_SHADOW * environment.to_brightest().length();
            }
        }
        // The studio's key light follows the scene's lamps, so it shines only if there are none.
        let studio_key = Lamp { position: None, back: lighting.to_key, color: STUDIO_KEY_COLOR, cone: None };
        for (packed, lamp) in self.lamps.iter_mut().zip(lighting.lamps.iter().chain([&studio_key])) {
            *packed = pack_lamp(lamp, list.view.position());
        }
    }
}

/// Points are relative to the camera already, so this only rotates them.
fn camera_from_point(view: &CameraView) -> Mat4 {
    Mat4::from_mat3(view.camera_from_world().matrix3.into())
}

/// Gives the projection that shows only `rect` of the picture.
fn crop(projection: Projection, picture_size: UVec2, rect: PixelRect) -> Projection {
    let center_in_picture = (2 * rect.corner + rect.size).as_vec2() / picture_size.as_vec2() - 1.0;
    Projection {
        half_extent: projection.half_extent * rect.size.as_vec2() / picture_size.as_vec2(),
        center: projection.center + projection.half_extent * center_in_picture * vec2(1.0, -1.0),
        ..projection
    }
}

/// Gives `Lamp` of `wgsl/frame.wgsl`.
fn pack_lamp(lamp: &Lamp, camera: Vec3) -> [Vec4; 3] {
    let cosines = |cone: f32| [(SPOT_INNER_FRACTION * cone).cos() + MIN_SPOT_FADE, (0.5 * cone).cos()];
    let [cos_inner, cos_outer] = lamp.cone.map_or(NO_CONE, cosines);
    let position = lamp.position.map_or(Vec4::ZERO, |position| (position - camera).extend(1.0));
    [position, lamp.back.extend(cos_inner), lamp.color.extend(cos_outer)]
}
