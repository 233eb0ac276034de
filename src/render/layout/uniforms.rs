//! The uniforms that every pass shares, and how the camera, the floor, the lights and the shadows fill them.

use super::bounds::PixelRect;
use super::depth::DepthRange;
use super::shadow::{MAX_CASCADES, ShadowLayout, TERMINATOR_LIFT};
use crate::model::{CameraView, Projection};
use crate::render::draw::{DrawList, Environment, Lamp, MAX_LAMPS};
use glam::{Mat4, Quat, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4, vec2};

/// In the camera's axes, the fill light is to the right at eye level, and the rim light is behind the subject and above it.
const TO_FILL: Vec3 = Vec3::new(0.62, 0.05, 0.78);
const TO_RIM: Vec3 = Vec3::new(0.72, 0.42, -0.55);
/// The linear colour of the key light that comes with the studio environment. It gives PBR shading a shadow.
const STUDIO_KEY_COLOR: Vec3 = Vec3::new(0.5, 0.485, 0.455);
/// Even under a bare sun, a shadow takes away no more than this fraction of an environment's light.
const MAX_ENVIRONMENT_SHADOW: f32 = 0.85;

/// This mirrors `Frame` in `wgsl/frame.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct FrameUniforms {
    pub mesh_clip_from_point: Mat4,
    pub picture_clip_from_point: Mat4,
    pub key_shadow_from_point: Mat4,
    pub to_key: Vec3,
    pub padding: f32,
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
    pub lift_and_texel_depth: Vec2,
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
    pub prepass_size: Vec2,
    pub occlusion_strength: f32,
    pub terminator_lift: f32,
    pub cascades: [Vec4; MAX_CASCADES - 1],
    pub lamps: [LampUniforms; MAX_LAMPS],
}

/// This mirrors `Lamp` in `wgsl/frame.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct LampUniforms {
    position: Vec3,
    has_position: f32,
    back: Vec3,
    cos_inner: f32,
    color: Vec3,
    cos_outer: f32,
    shadow_from_point: Mat4,
    shadow_layer: u32,
    shadow_texel: f32,
    casts_shadow: f32,
    padding: f32,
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
        self.mesh_clip_from_point = range.clip_from_point(view, window);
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
        self.picture_clip_from_point = DepthRange::around_floor(view, floor).clip_from_point(view, view.projection);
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
        self.to_key = lighting.lamps.first().map_or(lighting.to_key, |lamp| lamp.back);
        self.to_fill = rotation * (camera_axes * TO_FILL.normalize());
        self.to_rim = rotation * (camera_axes * TO_RIM.normalize());
        self.ambient = lighting.ambient;
        self.exposure = lighting.exposure;
        self.environment_rotation = Vec2::from_angle(lighting.environment_turn);
        if let Some(environment) = environment {
            self.irradiance = environment.diffuse.map(|term| term.extend(0.0));
            // The shadow map belongs to the environment only if there is no other light.
            if lighting.environment.is_some() && lighting.lamps.is_empty() {
                self.environment_shadow = MAX_ENVIRONMENT_SHADOW * environment.to_brightest().length();
            }
        }
        // The studio's key light follows the scene's lamps, so it shines only if there are none.
        let studio_key =
            Lamp { position: None, back: lighting.to_key, color: STUDIO_KEY_COLOR, cone: None, casts_shadow: true };
        for (packed, lamp) in self.lamps.iter_mut().zip(lighting.lamps.iter().chain([&studio_key])) {
            let [cos_inner, cos_outer] = lamp.cone_cosines();
            *packed = LampUniforms {
                position: lamp.position.map_or(Vec3::ZERO, |position| position - list.view.position()),
                has_position: lamp.position.is_some().into(),
                back: lamp.back,
                cos_inner,
                color: lamp.color,
                cos_outer,
                casts_shadow: (lighting.casts_shadows && lamp.casts_shadow).into(),
                ..LampUniforms::default()
            };
        }
    }

    /// This must follow `set_lights`.
    pub(super) fn set_shadows(&mut self, list: &DrawList, shadows: &ShadowLayout) {
        self.terminator_lift = TERMINATOR_LIFT * list.lighting.subject_size;
        self.cascades = [Vec4::MAX; MAX_CASCADES - 1];
        let cascades = shadows.cascades();
        let mut rows = Mat4::ZERO;
        if let Some(first) = cascades.first() {
            rows = first.texel_from_point().transpose();
            self.lift_and_texel_depth.x = self.terminator_lift / first.grid.texel;
            self.lift_and_texel_depth.y = rows.z_axis.truncate().length() * first.grid.texel;
            for (packed, layer) in self.cascades.iter_mut().zip(&cascades[1..]) {
                let offset = (first.grid.corner - layer.grid.corner) / layer.grid.texel;
                *packed = Vec4::from((offset, first.grid.texel / layer.grid.texel, layer.start));
            }
        }
        rows.w_axis = shadows.view.ahead().extend(0.0);
        self.key_shadow_from_point = rows.transpose();
        for (index, layer) in (0..).zip(&shadows.layers).skip(cascades.len()) {
            let lamp = &mut self.lamps[layer.lamp];
            lamp.shadow_from_point = layer.texel_from_point();
            lamp.shadow_layer = index;
            lamp.shadow_texel = layer.grid.texel;
        }
    }

    pub(super) fn set_occlusion(&mut self, list: &DrawList, prepass_size: UVec2) {
        let Some(occlusion) = list.lighting.occlusion else { return };
        self.occlusion_radius = occlusion.radius;
        self.occlusion_strength = occlusion.strength;
        self.prepass_size = prepass_size.as_vec2();
    }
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
