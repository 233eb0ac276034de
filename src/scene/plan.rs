//! A checked scene: models loaded, names resolved, defaults filled in, in metres and seconds.

use super::{Overlay, Place, ScenePath, Stick};
use crate::anim::{Keyed, Playback};
use crate::color::Color;
use crate::deform::Deformer;
use crate::model::{Lens, Material, Model};
use crate::time::{FrameRange, FrameSet, Rate};
use glam::Vec3;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Plan {
    pub place: Place,
    pub name: String,
    pub frames: FrameRange,
    pub rate: Rate,
    pub size: [u32; 2],
    pub outputs: Vec<ScenePath>,
    pub stage: Stage,
    pub cameras: Vec<Camera>,
    /// `(frame, camera)` by rising frame. The first also covers the frames before it.
    pub cuts: Vec<(i32, usize)>,
    pub turntable: Option<Turntable>,
    pub actors: Vec<Actor>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

impl Plan {
    pub fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }

    /// The index of the camera in use.
    pub fn camera_at(&self, frame: f64) -> usize {
        self.cuts[self.cuts.partition_point(|cut| f64::from(cut.0) <= frame).saturating_sub(1)].1
    }
}

#[derive(Clone, Debug)]
pub struct Stage {
    pub has_floor: bool,
    /// `None` is zero, or under the actors if they are not built on zero.
    pub floor_height: Option<f32>,
    pub has_grid: bool,
    pub background: Color,
}

#[derive(Clone, Copy, Debug)]
pub struct Turntable {
    /// The frame whose pose is held.
    pub pose: i32,
}

/// What is `None` is chosen to frame the action.
#[derive(Clone, Debug)]
pub struct Camera {
    pub place: Place,
    pub name: String,
    pub position: Option<Keyed<Vec3>>,
    pub target: Option<Keyed<Vec3>>,
    /// Degrees.
    pub azimuth: Option<Keyed<f32>>,
    pub elevation: Option<Keyed<f32>>,
    pub distance: Option<Keyed<f32>>,
    pub lens: Lens,
    /// Replaces the lens's own.
    pub focal_length: Option<Keyed<f32>>,
}

#[derive(Clone, Debug)]
pub struct Actor {
    pub place: Place,
    pub name: String,
    pub model: Arc<Model>,
    pub playback: Playback,
    pub position: Keyed<Vec3>,
    /// Degrees.
    pub rotation: Keyed<Vec3>,
    pub scale: Keyed<Vec3>,
    pub deformer: Deformer,
    /// Replaces the model's materials.
    pub material: Option<Arc<Material>>,
    pub overlays: Vec<Overlay>,
    pub holds: Holds,
}

impl Actor {
    /// The frames that the scene keys.
    pub fn keyed_frames(&self) -> impl Iterator<Item = i32> {
        [&self.position, &self.rotation, &self.scale].into_iter().flat_map(Keyed::keys).map(|key| key.0)
    }

    /// Whether it is part of the action, not of the set.
    pub fn moves(&self) -> bool {
        self.playback.span().is_some_and(|[first, last]| last > first) || self.keyed_frames().nth(1).is_some()
    }
}

#[derive(Clone, Debug)]
pub struct Holds {
    /// Frames a pose; at least 1.
    pub on: usize,
    pub stick: Stick,
    /// `None` is everywhere.
    pub stick_frames: Option<FrameSet>,
}
