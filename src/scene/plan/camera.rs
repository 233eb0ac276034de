//! A checked camera.

use super::actor::Actor;
use super::anchor::Anchor;
use crate::character::anim::Keyed;
use crate::model::{Lens, LensAnimation, ModelCamera};
use crate::scene::document::Place;
use glam::{Vec2, Vec3};

/// A field that is `None` is chosen so that the camera frames the action. Angles are in degrees.
#[derive(Clone, Debug)]
pub struct Camera {
    pub place: Place,
    pub name: String,
    pub position: Option<Keyed<Vec3>>,
    pub target: Option<Keyed<Vec3>>,
    pub azimuth: Option<Keyed<f32>>,
    pub elevation: Option<Keyed<f32>>,
    pub distance: Option<Keyed<f32>>,
    pub roll: Option<Keyed<f32>>,
    pub tracking: Option<Tracking>,
    pub aim: Option<Anchor>,
    /// The seconds over which a followed point is smoothed.
    pub smoothing: f32,
    /// A camera from a file. If there is one, it gives the position and the direction.
    pub source: Option<FileCamera>,
    pub lens: Lens,
    /// Millimetres. It replaces the focal length of `lens`.
    pub focal_length: Option<Keyed<f32>>,
    /// The lens shift, in fractions of the fitted side. It adds to the film offset of `lens`.
    pub shift: Vec2,
    /// The width of an orthographic picture, in metres.
    pub width: Option<Keyed<f32>>,
    /// Whether the picture shows this camera from outside.
    pub is_witnessed: bool,
}

impl Camera {
    pub fn keyed_frames(&self) -> impl Iterator<Item = i32> {
        let points = [&self.position, &self.target];
        let numbers = [&self.azimuth, &self.elevation, &self.distance, &self.roll, &self.focal_length, &self.width];
        let point_frames = points.into_iter().flatten().flat_map(Keyed::frames);
        point_frames.chain(numbers.into_iter().flatten().flat_map(Keyed::frames))
    }
}

/// What a camera moves along with.
#[derive(Clone, Copy, Debug)]
pub enum Tracking {
    Follow(Anchor),
    /// The camera follows this actor and joint in a close-up.
    Focus(usize, usize),
    /// The camera follows the joint that this actor's range of motion is testing.
    RangeOfMotion(usize),
}

/// A camera that comes from a model's file.
#[derive(Clone, Debug)]
pub struct FileCamera {
    pub camera: ModelCamera,
    /// The model that holds the camera, playing the clip that moves it.
    pub carrier: Actor,
    /// Whether the camera plays a clip of its own, and so does not move in step with an actor.
    pub has_own_clip: bool,
    /// What the clip does to the lens, without the values that the scene sets.
    pub lens_animation: LensAnimation,
    /// Metres in one unit of an orthographic film offset, which the file gives in its own unit and the scene in metres.
    pub film_offset_unit: f32,
}
