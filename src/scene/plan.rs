//! A checked scene: models loaded, names resolved, defaults filled in, in metres and seconds.

use super::{Layout, Overlay, PathCorrection, Place, Reference, ScenePath, Shading, Stick};
use crate::anim::{Keyed, KeyedPose, Playback};
use crate::color::Color;
use crate::model::{Curve, Lens, Material, Model, ModelCamera};
use crate::physics::{Densities, Graph, Thresholds};
use crate::rigging::{Cures, RangeOfMotion, Rigging};
use crate::time::{FrameRange, FrameSet, Rate};
use glam::{Vec2, Vec3};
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
    pub layout: Layout,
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

/// One panel: the scene checked again with the view's keys changed.
#[derive(Debug)]
pub struct View<T> {
    pub name: String,
    pub label: String,
    pub content: T,
}

impl Plan {
    /// The part of the picture that panels share: all but the graph strip under them.
    pub fn panel_area(&self) -> [u32; 2] {
        let [width, height] = self.size;
        [width, height - if self.physics.graphs.is_empty() { 0 } else { height / 5 }]
    }

    /// The pixels that the camera fills.
    pub fn view_size(&self) -> [u32; 2] {
        self.layout.panel_size(self.panel_area())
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

#[derive(Clone, Debug)]
pub struct Actor {
    pub place: Place,
    pub name: String,
    pub role: Role,
    pub model: Arc<Model>,
    pub playback: Playback,
    /// What `playback` plays, if it is a generated test.
    pub range_of_motion: Option<RangeOfMotion>,
    pub keyed_pose: KeyedPose,
    pub position: Keyed<Vec3>,
    /// Degrees.
    pub rotation: Keyed<Vec3>,
    pub scale: Keyed<Vec3>,
    pub rigging: Arc<Rigging>,
    /// Replaces the model's materials.
    pub material: Option<Arc<Material>>,
    pub look: Look,
    pub overlays: Vec<Overlay>,
    pub trails: Trails,
    /// Onion skins before and after the pose.
    pub onion: [usize; 2],
    pub holds: Holds,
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
            role: Role::Cast,
            playback: Playback::default(),
            range_of_motion: None,
            keyed_pose: KeyedPose::default(),
            position: Keyed::Constant(Vec3::ZERO),
            rotation: Keyed::Constant(Vec3::ZERO),
            scale: Keyed::Constant(Vec3::ONE),
            rigging: Arc::new(Rigging::new(&model, None, None, &Cures::default())),
            material: None,
            look: Look::default(),
            overlays: Vec::new(),
            trails: Trails::default(),
            onion: [0; 2],
            holds: Holds {
                poses: Poses::Pattern(vec![1]),
                root_on_ones: false,
                stick: Stick::None,
                stick_frames: None,
                strength: Keyed::Constant(1.0),
            },
            weighing: Weighing::default(),
            flights: None,
            correction: None,
            reference: None,
            captured_at: None,
            model,
        }
    }

    /// The frames that the scene keys.
    pub fn keyed_frames(&self) -> impl Iterator<Item = i32> {
        [&self.position, &self.rotation, &self.scale]
            .into_iter()
            .flat_map(Keyed::frames)
            .chain(self.keyed_pose.keyed_frames())
    }

    /// Whether it is part of the action, not of the set.
    pub fn moves(&self) -> bool {
        self.playback.span().is_some_and(|[first, last]| last > first) || self.keyed_frames().nth(1).is_some()
    }
}

/// How an actor's skin is shown.
#[derive(Clone, Debug, Default)]
pub struct Look {
    pub shading: Shading,
    /// Whose weights are shown: a node of the rigging's model.
    pub joint: Option<usize>,
    /// The legend's top, in its own unit.
    pub range: Option<f32>,
    /// The other methods in a difference or a section.
    pub rivals: Vec<Arc<Rigging>>,
    pub wireframe: bool,
    /// A joint, and how far down its bone the ring is.
    pub section: Option<(usize, f32)>,
}

#[derive(Clone, Debug, Default)]
pub struct Trails {
    /// Empty for the skeleton's ends.
    pub joints: Vec<usize>,
    pub on_screen: bool,
    /// To either side.
    pub frames: i32,
}

#[derive(Clone, Debug)]
pub struct Holds {
    pub poses: Poses,
    pub root_on_ones: bool,
    pub stick: Stick,
    /// `None` is everywhere.
    pub stick_frames: Option<FrameSet>,
    pub strength: Keyed<f32>,
}

/// Where poses fall. Lengths of holds are in frames, and at least 1.
#[derive(Clone, Debug)]
pub enum Poses {
    Pattern(Vec<u32>),
    Ranges(Vec<(FrameRange, Vec<u32>)>),
    PerSecond(Keyed<f32>),
    Listed(Vec<i32>),
    /// On this node's keys.
    Keys(usize),
    Detected,
    Automatic {
        longest: u32,
        pixels: f32,
    },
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
