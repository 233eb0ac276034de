use super::Actor;
use crate::character::anim::Keyed;
use crate::model::{Curve, Lens, ModelCamera};
use crate::scene::Place;
use glam::{Vec2, Vec3};

/// What is `None` is chosen to frame the action. Angles are in degrees.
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
    /// Seconds.
    pub smoothing: f32,
    /// In place of all the placing above.
    pub source: Option<FileCamera>,
    pub lens: Lens,
    /// Replaces the lens's own.
    pub focal_length: Option<Keyed<f32>>,
    /// In shares of the fitted side, beyond the lens's own offset.
    pub shift: Vec2,
    /// Metres across an orthographic picture.
    pub width: Option<Keyed<f32>>,
    pub is_witnessed: bool,
}

impl Camera {
    pub fn keyed_frames(&self) -> impl Iterator<Item = i32> {
        let numbers = [&self.azimuth, &self.elevation, &self.distance, &self.roll, &self.focal_length, &self.width];
        [&self.position, &self.target]
            .into_iter()
            .flatten()
            .flat_map(Keyed::frames)
            .chain(numbers.into_iter().flatten().flat_map(Keyed::frames))
    }
}

/// A node of an actor, or its centre of mass.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    pub actor: usize,
    pub node: Option<usize>,
}

/// What a camera moves along with.
#[derive(Clone, Copy, Debug)]
pub enum Tracking {
    Follow(Anchor),
    /// An actor and a joint, seen from close by.
    Focus(usize, usize),
    /// Whichever joint this actor is testing.
    RangeOfMotion(usize),
}

#[derive(Clone, Debug)]
pub struct FileCamera {
    pub camera: ModelCamera,
    /// The model that holds it, with the clip that moves it.
    pub carrier: Actor,
    /// Millimetres over the file's seconds.
    pub zoom: Option<Curve<f32>>,
}
