//! A checked scene: models loaded, names resolved, defaults filled in, in metres and seconds.

use super::{Overlay, PathCorrection, Place, Reference, ScenePath, Stick};
use crate::anim::{Keyed, Playback};
use crate::color::Color;
use crate::deform::Deformer;
use crate::model::{Lens, Material, Model};
use crate::physics::{Densities, Graph, Thresholds};
use crate::time::{FrameRange, FrameSet, Rate};
use glam::Vec3;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Plan {
    pub place: Place,
    pub name: String,
    pub frames: FrameRange,
    /// The scene sets them; otherwise they are the span of the clips.
    pub frames_are_given: bool,
    pub rate: Rate,
    pub size: [u32; 2],
    pub outputs: Vec<ScenePath>,
    pub stage: Stage,
    pub cameras: Vec<Camera>,
    /// `(frame, camera)` by rising frame. The first also covers the frames before it.
    pub cuts: Vec<(i32, usize)>,
    pub turntable: Option<Turntable>,
    pub physics: Physics,
    pub arcs: Vec<PlannedArc>,
    pub actors: Vec<Actor>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

impl Plan {
    /// The part of the picture that the camera fills: all but the graph strip under it.
    pub fn view_size(&self) -> [u32; 2] {
        let [width, height] = self.size;
        [width, height - if self.physics.graphs.is_empty() { 0 } else { height / 5 }]
    }

    pub fn aspect(&self) -> f32 {
        let [width, height] = self.view_size();
        width as f32 / height as f32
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
    pub role: Role,
    pub weighing: Weighing,
    /// In place of the ones that would be found; rising.
    pub flights: Option<Vec<FrameRange>>,
    pub correction: Option<Correction>,
    pub reference: Option<Reference>,
    /// The rate that its motion-capture file states, where nothing overrides how that plays.
    pub captured_at: Option<Rate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// One of the scene's own. The others are only drawn: exports and reports leave them out.
    Cast,
    Ghost,
    Reference,
}

impl Actor {
    /// A model at rest on the origin.
    pub fn still(name: String, place: Place, model: Arc<Model>) -> Self {
        Self {
            place,
            name,
            model,
            playback: Playback::default(),
            position: Keyed::Constant(Vec3::ZERO),
            rotation: Keyed::Constant(Vec3::ZERO),
            scale: Keyed::Constant(Vec3::ONE),
            deformer: Deformer::default(),
            material: None,
            overlays: Vec::new(),
            holds: Holds { on: 1, stick: Stick::None, stick_frames: None },
            role: Role::Cast,
            weighing: Weighing::default(),
            flights: None,
            correction: None,
            reference: None,
            captured_at: None,
        }
    }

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

#[derive(Clone, Debug)]
pub struct Physics {
    /// Downwards, in m/s².
    pub gravity: f32,
    pub thresholds: Thresholds,
    pub graphs: Vec<Graph>,
}

#[derive(Clone, Debug, Default)]
pub struct Weighing {
    pub densities: Densities,
    /// Indices of parts.
    pub excluded: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Correction {
    pub path: Option<PathCorrection>,
    pub spin: bool,
    pub tempo: bool,
    pub strength: f32,
    pub is_ghost: bool,
    pub ghost_offset: Option<Vec3>,
}

#[derive(Clone, Debug)]
pub struct PlannedArc {
    /// One a frame, from launch to landing.
    pub knots: Vec<Vec3>,
    pub seconds: f32,
    /// At launch, in m/s.
    pub speed: f32,
}
