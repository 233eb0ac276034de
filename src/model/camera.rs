use glam::{Affine3A, Mat3A, Quat, Vec2, Vec3, Vec3A};

/// How the film back meets a picture of another shape.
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
    /// Millimetres.
    pub focal_length: f32,
    /// Width and height: millimetres, or metres of the world for an orthographic lens.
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
    /// The part of the film plane that a picture of this width over height covers, in the film back's unit.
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

/// The window that the picture shows: on the plane 1 m ahead, or on every plane if orthographic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    pub half_extent: Vec2,
    pub center: Vec2,
    pub orthographic: bool,
}

/// A camera on one frame. It looks down its own -Z, with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraView {
    /// Rigid.
    pub world_from_camera: Affine3A,
    pub projection: Projection,
}

impl CameraView {
    /// The orientation that looks along `forward` with the horizon level. Straight down, -Z is up the picture.
    pub fn facing(forward: Vec3) -> Quat {
        let back = Vec3A::from(-forward).normalize_or(Vec3A::Z);
        let level = Vec3A::Y.cross(back);
        let right = if level.length() > 1e-6 { level.normalize() } else { Vec3A::X };
        Quat::from_mat3a(&Mat3A::from_cols(right, back.cross(right), back)).normalize()
    }

    pub fn position(&self) -> Vec3 {
        self.world_from_camera.translation.into()
    }

    pub fn forward(&self) -> Vec3 {
        (-self.world_from_camera.z_axis).into()
    }

    pub fn camera_from_world(&self) -> Affine3A {
        let turn = self.world_from_camera.matrix3.transpose();
        Affine3A { matrix3: turn, translation: -(turn * self.world_from_camera.translation) }
    }

    /// Metres ahead of the camera.
    pub fn depth(&self, point: Vec3) -> f32 {
        (point - self.position()).dot(self.forward())
    }

    pub fn is_ahead(&self, point: Vec3) -> bool {
        self.projection.orthographic || self.depth(point) > 1e-6
    }

    /// Where a point falls, from -1 to 1 across the picture and up it. Meaningless behind a perspective camera.
    pub fn project(&self, point: Vec3) -> Vec2 {
        let seen = self.world_from_camera.matrix3.transpose_mul_vec3(point - self.position());
        let on_plane = if self.projection.orthographic { seen.truncate() } else { seen.truncate() / -seen.z };
        (on_plane - self.projection.center) / self.projection.half_extent
    }

    /// Pixels from the top left of a picture of `size`.
    pub fn pixel(&self, point: Vec3, size: Vec2) -> Vec2 {
        (self.project(point) * Vec2::new(0.5, -0.5) + 0.5) * size
    }

    /// The point at `depth` that `project` puts at `screen`.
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
    /// Formats disagree on which way a camera's node looks.
    pub node_from_camera: Quat,
    /// An orthographic film back is in file units.
    pub lens: Lens,
    /// Millimetres over the file's seconds, by the clip's index, for a lens that zooms.
    pub zooms: Vec<(usize, super::Curve<f32>)>,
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
