use crate::base::time::{FrameRange, FrameSet, Rate};
use crate::character::anim::{Keyed, KeyedPose, Playback};
use crate::character::rigging::{Cures, RangeOfMotion, Rigging};
use crate::model::{Material, Model};
use crate::physics::Densities;
use crate::scene::{Overlay, PathCorrection, Place, Reference, Shading, Stick};
use crate::solve::shape::Reshaping;
use glam::Vec3;
use std::sync::Arc;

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
    /// For a model from a shape space.
    pub shape: Option<Shape>,
    pub posing: Option<Arc<super::Posing>>,
    pub position: Keyed<Vec3>,
    /// Degrees.
    pub rotation: Keyed<Vec3>,
    pub scale: Keyed<Vec3>,
    pub rigging: Arc<Rigging>,
    /// Replaces the model's materials.
    pub material: Option<Arc<Material>>,
    pub look: SkinLook,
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
            posing: None,
            shape: None,
            position: Keyed::Constant(Vec3::ZERO),
            rotation: Keyed::Constant(Vec3::ZERO),
            scale: Keyed::Constant(Vec3::ONE),
            rigging: Arc::new(Rigging::new(&model, None, None, &Cures::default())),
            material: None,
            look: SkinLook::default(),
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

    pub fn reshaping(&self) -> Option<&Reshaping> {
        self.shape.as_ref()?.reshaping.as_deref()
    }

    /// The frames that the scene keys.
    pub fn keyed_frames(&self) -> impl Iterator<Item = i32> {
        [&self.position, &self.rotation, &self.scale]
            .into_iter()
            .flat_map(Keyed::frames)
            .chain(self.keyed_pose.keyed_frames())
            .chain(self.reshaping().into_iter().flat_map(Reshaping::keyed_frames))
            .chain(self.posing.iter().flat_map(|posing| posing.keyed_frames()))
    }

    /// Whether it is part of the action, not of the set.
    pub fn moves(&self) -> bool {
        self.playback.span().is_some_and(|[first, last]| last > first)
            || self.keyed_frames().nth(1).is_some()
            || self.posing.as_ref().is_some_and(|posing| posing.animates())
    }
}

/// The body that an actor's model was made with.
#[derive(Clone, Debug)]
pub struct Shape {
    pub coefficients: Vec<f32>,
    /// Metres.
    pub measurements: Vec<(String, f32)>,
    pub reshaping: Option<Arc<Reshaping>>,
}

/// How an actor's skin is shown.
#[derive(Clone, Debug, Default)]
pub struct SkinLook {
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
