//! The two spaces in which shadow maps are fitted: what the camera sees, and what a light sees.
//! As in the shaders, a "point" is a position in world axes, relative to the camera.

use crate::base::math::Aabb;
use crate::model::{CameraView, Projection};
use crate::render::layout::polygon::clip;
use crate::render::layout::sight::{Opening, Sight};
use glam::{DVec2, Mat3, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec4};

/// A slab that has no near or far end reaches this many metres.
pub const ANY_DISTANCE: f32 = 1e20;
/// A spot light casts shadows up to this tangent from its axis, which is 80 degrees.
const MAX_TANGENT: f32 = 5.7;
/// A spot light's near plane is this fraction of the subject's size away.
const SPOT_NEAR: f32 = 0.01;
/// The depth range of parallel rays passes the casters by this fraction of the subject's size, so that none is clipped.
const DEPTH_MARGIN: f32 = 0.1;

/// A rectangle across a light's rays, or across the camera's.
#[derive(Clone, Copy)]
pub struct Window {
    pub min: Vec2,
    pub max: Vec2,
}

impl Window {
    pub const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };

    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn intersection(self, other: Self) -> Self {
        let shared = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        if shared.is_empty() { Self::EMPTY } else { shared }
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self { min: self.min.lerp(other.min, share), max: self.max.lerp(other.max, share) }
    }

    fn corners(self) -> [Vec2; 4] {
        [self.min, vec2(self.max.x, self.min.y), self.max, vec2(self.min.x, self.max.y)]
    }
}

/// The part of the camera's view between two distances ahead of it.
#[derive(Clone, Copy)]
pub struct Slab {
    pub near: f32,
    pub far: f32,
}

/// What the camera sees. Its axes are right, up and ahead.
pub struct ViewSpace {
    point_from_view: Mat3,
    projection: Projection,
    /// The picture's size in pixels.
    size: UVec2,
    sight: Sight,
}

impl ViewSpace {
    pub fn new(view: &CameraView, size: UVec2, sight: Sight) -> Self {
        let axes = Mat3::from(view.world_from_camera.matrix3);
        Self {
            point_from_view: Mat3::from_cols(axes.x_axis, axes.y_axis, -axes.z_axis),
            projection: view.projection,
            size,
            sight,
        }
    }

    pub fn ahead(&self) -> Vec3 {
        self.point_from_view.z_axis
    }

    pub fn is_orthographic(&self) -> bool {
        self.projection.orthographic
    }

    /// Gives the box of some points in the camera's axes.
    pub fn bounds(&self, points: impl IntoIterator<Item = Vec3>) -> Aabb {
        let view_from_point = self.point_from_view.transpose();
        Aabb::of(points.into_iter().map(|point| view_from_point * point))
    }

    /// Gives the width of a pixel in metres, at a distance ahead of the camera.
    pub fn pixel_width(&self, distance: f32) -> f32 {
        2.0 * self.projection.half_extent.x / self.size.x as f32 * self.spread(distance)
    }

    /// Gives the row that turns a pixel's X, Y and 1 into one over the distance of a floor that is `height` above
    /// the camera. It is zero for an orthographic camera, which has no cascades.
    pub fn floor_nearness(&self, height: f32) -> Vec3 {
        if self.is_orthographic() {
            return Vec3::ZERO;
        }
        let Projection { half_extent, center, .. } = self.projection;
        let per_pixel = vec2(2.0, -2.0) * half_extent / self.size.as_vec2();
        let top_left = center + vec2(-1.0, 1.0) * half_extent;
        let up = self.point_from_view.row(1);
        (up.xy() * per_pixel).extend(up.dot(top_left.extend(1.0))) / height
    }

    /// Gives the part of a box that lies in the slab, and that no wall hides. Both boxes are in the camera's axes.
    pub fn visible_part(&self, bounds: Aabb, slab: Slab) -> Option<Aabb> {
        let in_view = self.part_within(bounds, self.whole_picture(), slab)?;
        if self.sight.distances.len() == 1 {
            return Some(in_view);
        }
        let Projection { half_extent, center, .. } = self.projection;
        let share_at = |corner: Vec3| {
            let offset = corner.xy() / self.spread(corner.z.max(f32::MIN_POSITIVE)) - center;
            (offset / half_extent * vec2(0.5, -0.5) + 0.5).clamp(Vec2::ZERO, Vec2::ONE).extend(0.0)
        };
        let Aabb { min, max } = Aabb::of(in_view.corners().map(share_at));
        let open = self.sight.opening_within(Opening { min: min.xy(), max: max.xy(), distance: in_view.min.z })?;
        self.part_within(in_view, self.pixels_of(open), Slab { far: slab.far.min(open.distance), ..slab })
    }

    /// Gives the share of the picture in which the camera sees at least this far. It is never 0.
    pub fn share_that_reaches(&self, distance: f32) -> f32 {
        let cells = &self.sight.distances;
        cells.iter().filter(|&&seen| seen >= distance).count().max(1) as f32 / cells.len() as f32
    }

    fn part_within(&self, bounds: Aabb, pixels: Window, slab: Slab) -> Option<Aabb> {
        let near = bounds.min.z.max(slab.near);
        let far = bounds.max.z.min(slab.far);
        let seen = self.window(pixels, near).union(self.window(pixels, far));
        let part = seen.intersection(Window { min: bounds.min.xy(), max: bounds.max.xy() });
        (near <= far && !part.is_empty()).then(|| Aabb { min: part.min.extend(near), max: part.max.extend(far) })
    }

    /// This has a pixel to spare on each side.
    fn pixels_of(&self, opening: Opening) -> Window {
        Window { min: opening.min * self.size.as_vec2(), max: opening.max * self.size.as_vec2() }.grown(1.0)
    }

    /// Gives the corners of a box that is in the camera's axes, as points.
    pub fn box_corners(&self, bounds: Aabb) -> impl Iterator<Item = Vec3> {
        bounds.corners().map(|corner| self.point_from_view * corner)
    }

    /// Gives the corners of the part of a slab that some pixels show.
    pub fn slab_corners(&self, pixels: Window, slab: Slab) -> impl Iterator<Item = Vec3> {
        let face = move |distance| self.window(pixels, distance).corners().map(|corner| corner.extend(distance));
        [slab.near, slab.far].into_iter().flat_map(face).map(|corner| self.point_from_view * corner)
    }

    pub fn whole_picture(&self) -> Window {
        Window { min: Vec2::ZERO, max: self.size.as_vec2() }
    }

    /// Keeps the part of a polygon on the floor that is in the slab, and that no wall hides.
    pub fn clip_floor(&self, polygon: &mut Vec<Vec3>, slab: Slab) {
        let view_from_point = self.point_from_view.transpose();
        let Some(background) = self.sight.background() else { return polygon.clear() };
        let pixels = self.pixels_of(background);
        clip(polygon, |point| point.dot(self.ahead()) - slab.near);
        clip(polygon, |point| slab.far - point.dot(self.ahead()));
        for axis in 0..2 {
            let offset_and_window = |point: Vec3| {
                let seen = view_from_point * point;
                (seen[axis], self.window(pixels, seen.z))
            };
            clip(polygon, |point| {
                let (offset, window) = offset_and_window(point);
                offset - window.min[axis]
            });
            clip(polygon, |point| {
                let (offset, window) = offset_and_window(point);
                window.max[axis] - offset
            });
        }
    }

    /// Gives what some pixels show at a distance, in metres to the right and up.
    fn window(&self, pixels: Window, distance: f32) -> Window {
        let Projection { half_extent, center, .. } = self.projection;
        let offset = |pixel: Vec2| {
            ((pixel / self.size.as_vec2() - 0.5) * vec2(2.0, -2.0) * half_extent + center) * self.spread(distance)
        };
        Window { min: offset(vec2(pixels.min.x, pixels.max.y)), max: offset(vec2(pixels.max.x, pixels.min.y)) }
    }

    fn spread(&self, distance: f32) -> f32 {
        if self.projection.orthographic { 1.0 } else { distance }
    }
}

/// What a light sees. Across parallel rays a window is in metres, and across a spot light's it is in tangents.
#[derive(Clone, Copy)]
pub struct LightSpace {
    /// After the division by W, X and Y are across the rays, and Z is the reversed depth.
    pub light_from_point: Mat4,
    pub to_light: Vec3,
    /// A spot light's place, as a point.
    pub position: Option<Vec3>,
    /// Where the camera is across the rays. With it, texels keep their place in the world while the camera moves.
    anchor: DVec2,
}

impl LightSpace {
    pub fn parallel(to_light: Vec3, camera: Vec3, casters: impl Iterator<Item = Vec3>, subject_size: f32) -> Self {
        let [right, up] = axes_across(to_light);
        let heights = Aabb::of(casters.map(|point| Vec3::splat(point.dot(to_light))));
        let margin = DEPTH_MARGIN * subject_size;
        let lowest = heights.min.x - margin;
        let range = heights.size().x + 2.0 * margin;
        let rows = Mat4::from_cols(right.extend(0.0), up.extend(0.0), to_light.extend(-lowest) / range, Vec4::W);
        let anchor = DVec2::from([right, up].map(|axis| axis.as_dvec3().dot(camera.as_dvec3())));
        Self { light_from_point: rows.transpose(), to_light, position: None, anchor }
    }

    /// `back` points against the way that the spot light shines. Its far plane is at infinity.
    pub fn perspective(position: Vec3, back: Vec3, subject_size: f32) -> Self {
        let [right, up] = axes_across(back);
        let row = |axis: Vec3| axis.extend(-axis.dot(position));
        let rows = Mat4::from_cols(row(right), row(up), Vec4::W * SPOT_NEAR * subject_size, row(-back));
        Self { light_from_point: rows.transpose(), to_light: back, position: Some(position), anchor: DVec2::ZERO }
    }

    /// Gives the window that holds the convex hull of some points.
    pub fn window(&self, points: impl IntoIterator<Item = Vec3>) -> Window {
        let mut window = Window::EMPTY;
        let mut has_point_behind = false;
        for point in points {
            let projected = self.light_from_point * point.extend(1.0);
            if projected.w > 0.0 {
                let across = vec2(projected.x, projected.y) / projected.w;
                window = window.union(Window { min: across, max: across });
            } else {
                has_point_behind = true;
            }
        }
        if self.position.is_none() || window.is_empty() {
            return window;
        }
        let widest = Window { min: Vec2::splat(-MAX_TANGENT), max: Vec2::splat(MAX_TANGENT) };
        if has_point_behind { widest } else { window.intersection(widest) }
    }

    /// Keeps the part of a polygon of points that is inside a window.
    pub fn clip_to_window(&self, polygon: &mut Vec<Vec3>, window: Window) {
        let Window { min, max } = window;
        let planes = [
            vec4(1.0, 0.0, 0.0, -min.x),
            vec4(0.0, 1.0, 0.0, -min.y),
            vec4(-1.0, 0.0, 0.0, max.x),
            vec4(0.0, -1.0, 0.0, max.y),
        ];
        for plane in planes {
            clip(polygon, |point| plane.dot(self.light_from_point * point.extend(1.0)));
        }
    }

    /// Gives how much of a window one metre covers at a point.
    pub fn units_per_metre(&self, point: Vec3) -> f32 {
        self.position.map_or(1.0, |position| position.distance(point).max(f32::EPSILON).recip())
    }

    /// Covers a window with square texels, whose corners lie on a grid that is fixed in the world.
    pub fn grid(&self, window: Window, texel: f32) -> TexelGrid {
        let step = f64::from(texel);
        let corner = (((window.min.as_dvec2() + self.anchor) / step).floor() * step - self.anchor).as_vec2();
        TexelGrid { corner, texel, size: ((window.max - corner) / texel).ceil().as_uvec2().max(UVec2::ONE) }
    }
}

#[derive(Clone, Copy)]
pub struct TexelGrid {
    pub corner: Vec2,
    pub texel: f32,
    pub size: UVec2,
}

impl TexelGrid {
    /// Gives a grid of one texel that holds nothing of a window, and grows away from it.
    pub fn beside(window: Window, texel: f32) -> Self {
        Self { corner: window.max + texel, texel, size: UVec2::ONE }
    }

    pub fn texel_from_light(&self) -> Mat4 {
        Mat4::from_scale(Vec2::splat(self.texel.recip()).extend(1.0)) * Mat4::from_translation(-self.corner.extend(0.0))
    }
}

/// The first axis is level, so that an upright figure and its shadow fill a narrow window.
fn axes_across(direction: Vec3) -> [Vec3; 2] {
    let right = Vec3::Y.cross(direction).try_normalize().unwrap_or(Vec3::X);
    [right, direction.cross(right)]
}
