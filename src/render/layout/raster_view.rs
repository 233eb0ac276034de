//! Where points fall in one render target.

use super::depth::DepthRange;
use crate::render::draw::DrawList;
use glam::{Mat4, UVec2, Vec2, Vec4, vec4};

#[derive(Clone, Copy)]
pub struct RasterView {
    /// This projects a point that is relative to the camera. After the division by W, X and Y are in pixels from the
    /// top left, and Z is the depth buffer's value.
    pub pixel_from_point: Mat4,
    pub size: UVec2,
}

impl RasterView {
    pub fn new(clip_from_point: Mat4, size: UVec2) -> Self {
        let half = size.as_vec2() / 2.0;
        let pixel_from_clip =
            Mat4::from_cols(Vec4::X * half.x, Vec4::NEG_Y * half.y, Vec4::Z, vec4(half.x, half.y, 0.0, 1.0));
        Self { pixel_from_point: pixel_from_clip * clip_from_point, size }
    }

    /// Gives the camera's whole picture at any size, with the planes that its depth lies between.
    pub fn of_camera(list: &DrawList, size: UVec2) -> (Self, DepthRange) {
        let (range, _) = DepthRange::around_meshes(list);
        (Self::new(range.clip_from_point(&list.view, list.view.projection), size), range)
    }

    pub fn clip_from_point(&self) -> Mat4 {
        let scale = 2.0 / self.size.as_vec2();
        Mat4::from_cols(Vec4::X * scale.x, Vec4::NEG_Y * scale.y, Vec4::Z, vec4(-1.0, 1.0, 0.0, 1.0))
            * self.pixel_from_point
    }

    /// Gives the four planes that bound the target, with `spare` pixels more on each side. They apply to projected
    /// points before the division by W.
    pub fn side_planes(&self, spare: f32) -> [Vec4; 4] {
        let Vec2 { x: right, y: bottom } = self.size.as_vec2() + spare;
        [
            vec4(1.0, 0.0, 0.0, spare),
            vec4(0.0, 1.0, 0.0, spare),
            vec4(-1.0, 0.0, 0.0, right),
            vec4(0.0, -1.0, 0.0, bottom),
        ]
    }
}
