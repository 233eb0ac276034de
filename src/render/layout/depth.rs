//! The clipping planes, and the projection with reversed depth (Reed 2015, "Depth Precision Visualized").

use crate::model::{CameraView, Projection};
use crate::render::draw::{DrawList, Floor};
use glam::{Mat4, Vec3, Vec4, vec4};

/// The planes stand off from the meshes by this fraction of their distance, so that rounding clips nothing.
const RELATIVE_MARGIN: f32 = 0.01;
/// They also stand off by this fraction of the subject's size, so that a flat mesh still has a range.
const SUBJECT_MARGIN: f32 = 0.02;
/// The near plane is at least this fraction of the far one away. Reversed floating-point depth is still precise at that ratio.
const MIN_NEAR_TO_FAR: f32 = 1e-6;
/// The floor's near plane is at this fraction of the camera's height, which leaves room for a very wide lens.
const FLOOR_NEAR_TO_HEIGHT: f32 = 0.1;

/// The near and far planes, in metres ahead of the camera. The depth buffer holds 1 at the near plane and 0 at the far one.
#[derive(Clone, Copy)]
pub struct DepthRange {
    pub near: f32,
    pub far: f32,
    is_orthographic: bool,
}

impl DepthRange {
    /// Fits the planes closely round the meshes. Also tells whether the meshes are wholly ahead of the near plane.
    pub fn around_meshes(list: &DrawList) -> (Self, bool) {
        let mut nearest = f32::MAX;
        let mut farthest = f32::MIN;
        for corner in list.meshes.iter().flat_map(|mesh| mesh.corners()) {
            let depth = list.view.depth(corner);
            nearest = nearest.min(depth);
            farthest = farthest.max(depth);
        }
        let is_orthographic = list.view.projection.orthographic;
        let margin = SUBJECT_MARGIN * list.lighting.subject_size;
        // An orthographic camera also sees what is behind it.
        let min_far = if is_orthographic { nearest.min(0.0) } else { 0.0 };
        let far = farthest.max(min_far) * (1.0 + RELATIVE_MARGIN) + margin;
        let mut near = nearest.min(far) - RELATIVE_MARGIN * nearest.abs().min(far.abs()) - margin;
        if !is_orthographic {
            near = near.max(far * MIN_NEAR_TO_FAR);
        }
        (Self { near, far, is_orthographic }, is_orthographic || nearest > near)
    }

    /// Gives planes that clip none of the visible floor.
    pub fn around_floor(view: &CameraView, floor: Floor) -> Self {
        let camera = view.position();
        let far = 2.0 * (floor.radius + camera.distance(Vec3::new(floor.center.x, floor.height, floor.center.y)));
        let is_orthographic = view.projection.orthographic;
        let near = if is_orthographic {
            -far
        } else {
            (FLOOR_NEAR_TO_HEIGHT * (camera.y - floor.height)).max(MIN_NEAR_TO_FAR * far)
        };
        Self { near, far, is_orthographic }
    }

    /// Gives the depth buffer's value for a point that is `distance` metres ahead of the camera.
    pub fn depth_buffer_value(self, distance: f32) -> f32 {
        let linear = (self.far - distance) / (self.far - self.near);
        if self.is_orthographic { linear } else { linear * (self.near / distance) }
    }

    /// The inverse of `depth_buffer_value`.
    pub fn distance(self, depth: f32) -> f32 {
        let Self { near, far, is_orthographic } = self;
        if is_orthographic { far - depth * (far - near) } else { near * far / (depth * (far - near) + near) }
    }

    /// Points are relative to the camera already, so they are only rotated before the projection.
    pub fn clip_from_point(self, view: &CameraView, window: Projection) -> Mat4 {
        self.clip_from_camera(window) * Mat4::from_mat3(view.camera_from_world().matrix3.into())
    }

    fn clip_from_camera(self, window: Projection) -> Mat4 {
        let Self { near, far, is_orthographic } = self;
        let scale = window.half_extent.recip();
        let shift = window.center / window.half_extent;
        let [z_axis, w_axis] = if is_orthographic {
            let slope = 1.0 / (far - near);
            [vec4(0.0, 0.0, slope, 0.0), vec4(-shift.x, -shift.y, slope * far, 1.0)]
        } else {
            let slope = near / (far - near);
            [vec4(shift.x, shift.y, slope, -1.0), vec4(0.0, 0.0, slope * far, 0.0)]
        };
        Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, z_axis, w_axis)
    }
}
