//! Lenses, film backs, and the projection between the world and the picture.

use super::Curve;
use crate::base::diagnostic::Result;
use glam::{Affine3A, Mat3A, Quat, Vec2, Vec3, Vec3A};

/// A direction is straight up or down when its horizontal part is shorter than this.
const MIN_HORIZONTAL_LENGTH: f32 = 1e-6;
/// A point that is fewer metres than this in front of a perspective camera cannot be projected.
const MIN_DEPTH: f32 = 1e-6;

/// The fit decides how the film back meets a picture of another shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FilmFit {
    /// The back's width spans the picture's width.
    #[default]
    Horizontal,
    /// The back's height spans the picture's height.
    Vertical,
    /// The picture fits inside the back, as in Maya.
    Fill,
    /// The back fits inside the picture, as in Maya.
    Overscan,
    /// The back's width spans the picture's longer side, as in Blender.
    Auto,
}

/// A camera's optics, before the picture's shape is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// The focal length in millimetres.
    pub focal_length: f32,
    /// The width and height in millimetres. For an orthographic lens they are metres in the world.
    pub film_back: Vec2,
    pub fit: FilmFit,
    /// Moves the picture's centre right and up, in the film back's unit.
    pub film_offset: Vec2,
    pub orthographic: bool,
}

impl Default for Lens {
    fn default() -> Self {
        let film_back = Vec2::new(36.0, 24.0);
        Self { focal_length: 50.0, film_back, fit: FilmFit::Horizontal, film_offset: Vec2::ZERO, orthographic: false }
    }
}

impl Lens {
    /// Returns the size of the picture on the film plane, in the film back's unit. `aspect` is its width over its
    /// height.
    pub fn gate(&self, aspect: f32) -> Vec2 {
        let by_width = Vec2::new(self.film_back.x, self.film_back.x / aspect);
        let by_height = Vec2::new(self.film_back.y * aspect, self.film_back.y);
        match self.fit {
            FilmFit::Horizontal => by_width,
            FilmFit::Vertical => by_height,
            FilmFit::Fill => by_width.min(by_height),
            FilmFit::Overscan => by_width.max(by_height),
            FilmFit::Auto => by_width * aspect.min(1.0),
        }
    }

    pub fn projection(&self, aspect: f32) -> Projection {
        let scale = if self.orthographic { 1.0 } else { self.focal_length.recip() };
        Projection {
            half_extent: self.gate(aspect) * 0.5 * scale,
            center: self.film_offset * scale,
            orthographic: self.orthographic,
        }
    }
}

/// The rectangle that the picture shows, in metres on the plane 1 m ahead. An orthographic one holds at every depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    pub half_extent: Vec2,
    pub center: Vec2,
    pub orthographic: bool,
}

/// A camera on one frame. It looks down its own -Z, with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraView {
    /// The camera's rotation and position. It has no scale.
    pub world_from_camera: Affine3A,
    pub projection: Projection,
}

impl CameraView {
    /// Returns the orientation that looks along `forward` with the horizon level. Looking straight down, -Z is up in
    /// the picture.
    pub fn facing(forward: Vec3) -> Quat {
        let back = Vec3A::from(-forward).normalize_or(Vec3A::Z);
        let level = Vec3A::Y.cross(back);
        let right = if level.length() > MIN_HORIZONTAL_LENGTH { level.normalize() } else { Vec3A::X };
        Quat::from_mat3a(&Mat3A::from_cols(right, back.cross(right), back)).normalize()
    }

    pub fn position(&self) -> Vec3 {
        self.world_from_camera.translation.into()
    }

    pub fn forward(&self) -> Vec3 {
        (-self.world_from_camera.z_axis).into()
    }

    pub fn camera_from_world(&self) -> Affine3A {
        let rotation = self.world_from_camera.matrix3.transpose();
        Affine3A { matrix3: rotation, translation: -(rotation * self.world_from_camera.translation) }
    }

    /// Returns how many metres a point lies in front of the camera.
    pub fn depth(&self, point: Vec3) -> f32 {
        (point - self.position()).dot(self.forward())
    }

    pub fn is_ahead(&self, point: Vec3) -> bool {
        self.projection.orthographic || self.depth(point) > MIN_DEPTH
    }

    /// Returns a point's position in the picture, from -1 to 1 rightwards and upwards. The point must pass `is_ahead`.
    pub fn project(&self, point: Vec3) -> Vec2 {
        let in_camera = self.world_from_camera.matrix3.transpose_mul_vec3(point - self.position());
        let on_plane =
            if self.projection.orthographic { in_camera.truncate() } else { in_camera.truncate() / -in_camera.z };
        (on_plane - self.projection.center) / self.projection.half_extent
    }

    /// Returns a point's position in pixels from the top left of a picture of `size`.
    pub fn pixel(&self, point: Vec3, size: Vec2) -> Vec2 {
        (self.project(point) * Vec2::new(0.5, -0.5) + 0.5) * size
    }

    /// Returns the point at `depth` that `project` puts at `screen`.
    pub fn unproject(&self, screen: Vec2, depth: f32) -> Vec3 {
        let on_plane = screen * self.projection.half_extent + self.projection.center;
        let across = if self.projection.orthographic { on_plane } else { on_plane * depth };
        self.world_from_camera.transform_point3(across.extend(-depth))
    }
}

/// A camera that a model's file holds.
#[derive(Clone, Debug)]
pub struct ModelCamera {
    pub name: String,
    pub node: usize,
    /// Turns the camera within its node, since formats disagree on the axis that a camera looks along.
    pub node_from_camera: Quat,
    /// The lens where no clip animates it. An orthographic film back is in file units.
    pub lens: Lens,
    /// For each clip that animates the lens, its index and its curves.
    pub lens_animations: Vec<(usize, LensAnimation)>,
}

/// The animated values of a `Lens`, over the file's seconds.
#[derive(Clone, Debug, Default)]
pub struct LensAnimation {
    pub focal_length: Option<Curve<f32>>,
    pub film_back: Option<Curve<Vec2>>,
    pub film_offset: Option<Curve<Vec2>>,
}

impl LensAnimation {
    /// Makes linear curves from the lens at each of `times`. A value that never leaves that of `rest` gets none.
    pub fn sampled(rest: &Lens, times: &[f64], lenses: &[Lens]) -> Result<Self> {
        let times = times.into();
        Ok(Self {
            focal_length: Curve::if_changing(&times, rest.focal_length, lenses.iter().map(|lens| lens.focal_length))?,
            film_back: Curve::if_changing(&times, rest.film_back, lenses.iter().map(|lens| lens.film_back))?,
            film_offset: Curve::if_changing(&times, rest.film_offset, lenses.iter().map(|lens| lens.film_offset))?,
        })
    }

    /// Returns the key times of each curve.
    pub fn times(&self) -> impl Iterator<Item = &[f64]> {
        let pairs = self.film_back.iter().chain(&self.film_offset).map(Curve::times);
        self.focal_length.iter().map(Curve::times).chain(pairs)
    }

    pub fn apply(&self, lens: Lens, seconds: f64) -> Lens {
        Lens {
            focal_length: self.focal_length.as_ref().map_or(lens.focal_length, |curve| curve.sample(seconds)),
            film_back: self.film_back.as_ref().map_or(lens.film_back, |curve| curve.sample(seconds)),
            film_offset: self.film_offset.as_ref().map_or(lens.film_offset, |curve| curve.sample(seconds)),
            ..lens
        }
    }
}

impl ModelCamera {
    /// Makes a camera that looks down its node's -Z, from its lens at each of `times` in the model's first clip.
    pub fn sampled(name: &str, node: usize, times: &[f64], lenses: Vec<Lens>) -> Result<Self> {
        let lens = lenses[0];
        let animation = LensAnimation::sampled(&lens, times, &lenses)?;
        let lens_animations = if animation.times().next().is_some() { vec![(0, animation)] } else { Vec::new() };
        Ok(Self { name: name.to_owned(), node, node_from_camera: Quat::IDENTITY, lens, lens_animations })
    }

    /// Whether this is one of the viewport cameras that every Maya scene has.
    pub fn is_viewport(&self) -> bool {
        let name = self.name.strip_suffix("Shape").unwrap_or(&self.name);
        ["persp", "top", "front", "side"].contains(&name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fifty_millimetres_on_a_full_frame_back() {
        let vertical_field = |lens: Lens, aspect| 2.0 * lens.projection(aspect).half_extent.y.atan();
        let lens = Lens::default();
        assert!((vertical_field(lens, 16.0 / 9.0) - 0.39960).abs() < 1e-5);
        assert!((vertical_field(lens, 9.0 / 16.0) - 1.1386).abs() < 1e-4);
        assert!((vertical_field(Lens { fit: FilmFit::Auto, ..lens }, 9.0 / 16.0) - 0.6911).abs() < 1e-4);
        let view = CameraView { world_from_camera: Affine3A::IDENTITY, projection: lens.projection(16.0 / 9.0) };
        assert!(view.project(Vec3::new(3.6, 0.0, -10.0)).abs_diff_eq(Vec2::X, 1e-6));
    }
}
