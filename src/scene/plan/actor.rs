//! A checked actor.

use super::anchor::Anchor;
use super::attachment::Attachment;
use super::posing::Posing;
use crate::base::time::{FrameRange, FrameSet, Rate};
use crate::character::anim::{Keyed, KeyedPose, Playback};
use crate::character::rigging::{RangeOfMotion, Rigging, SignOffLimits, SkinningOptions};
use crate::model::{Material, Model};
use crate::physics::{Densities, FindingKind, Thresholds};
use crate::scene::document::Place;
use crate::scene::spec::{Overlay, PathCorrection, Reference, Shading, Stick};
use crate::solve::shape::Reshaping;
use glam::Vec3;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Actor {
    pub place: Place,
    pub name: String,
    pub role: Role,
    /// The USD stage or Alembic archive that `model` was taken from, as it was read.
    pub published: Option<Arc<Model>>,
    /// With `subdivide`, its meshes are the subdivided ones.
    pub model: Arc<Model>,
    /// The model before subdivision, if the actor has `subdivide`.
    pub cage: Option<Arc<Model>>,
    pub playback: Playback,
    /// The generated test that `playback` plays, if the actor has `rom`.
    pub range_of_motion: Option<RangeOfMotion>,
    pub sign_off: SignOffLimits,
    pub keyed_pose: KeyedPose,
    /// The body that was chosen, if the model is a shape space.
    pub shape: Option<Shape>,
    pub posing: Option<Arc<Posing>>,
    /// With an attachment, `position` and `rotation` are offsets from the carrier.
    pub attachment: Option<Attachment>,
    pub position: Keyed<Vec3>,
    /// The angles are in degrees, about X, then Y, then Z.
    pub rotation: Keyed<Vec3>,
    pub scale: Keyed<Vec3>,
    pub rigging: Arc<Rigging>,
    /// This material replaces all of the model's.
    pub material: Option<Arc<Material>>,
    pub look: SkinLook,
    /// If this is `None`, every part casts a shadow, except the shell of a room.
    pub casts_shadow: Option<bool>,
    /// Whether the scene says that the actor is a set. If this is `None`, the bake decides.
    pub declared_set: Option<bool>,
    /// For each part, whether it belongs to the set. The bake fills this in, and leaves it empty if none does.
    pub set_parts: Vec<bool>,
    pub overlays: Vec<Overlay>,
    pub trails: Trails,
    /// The numbers of onion skins before and after the current pose.
    pub onion: [usize; 2],
    pub holds: Holds,
    pub mass_options: MassOptions,
    /// The flights that the scene gives, in rising order. If `None`, they are found from the motion.
    pub flights: Option<Vec<FrameRange>>,
    pub thresholds: Thresholds,
    pub waivers: Vec<Waiver>,
    pub correction: Option<Correction>,
    pub reference: Option<Reference>,
    /// The rate that its motion-capture file states. It is `None` if the scene retimes or scales the motion.
    pub capture_rate: Option<Rate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An actor that the scene names. The other roles are only drawn: exports and reports leave them out.
    Cast,
    /// A corrected copy beside its actor.
    Ghost,
    /// Something of known size beside an actor.
    Reference,
}

impl Actor {
    /// A model at rest on the origin.
    pub fn still(name: String, place: Place, model: Arc<Model>) -> Self {
        Self {
            place,
            name,
            role: Role::Cast,
            published: None,
            cage: None,
            playback: Playback::default(),
            range_of_motion: None,
            sign_off: SignOffLimits::default(),
            keyed_pose: KeyedPose::default(),
            posing: None,
            shape: None,
            attachment: None,
            position: Keyed::Constant(Vec3::ZERO),
            rotation: Keyed::Constant(Vec3::ZERO),
            scale: Keyed::Constant(Vec3::ONE),
            rigging: Arc::new(Rigging::new(&model, None, None, &SkinningOptions::default())),
            material: None,
            look: SkinLook::default(),
            casts_shadow: None,
            declared_set: None,
            set_parts: Vec::new(),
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
            mass_options: MassOptions::default(),
            flights: None,
            thresholds: Thresholds::default(),
            waivers: Vec::new(),
            correction: None,
            reference: None,
            capture_rate: None,
            model,
        }
    }

    pub fn reshaping(&self) -> Option<&Reshaping> {
        self.shape.as_ref()?.reshaping.as_deref()
    }

    /// The frames that the scene keys.
    pub fn keyed_frames(&self) -> impl Iterator<Item = i32> {
        let transform = [&self.position, &self.rotation, &self.scale];
        let mut frames: Vec<i32> = transform.into_iter().flat_map(Keyed::frames).collect();
        frames.extend(self.keyed_pose.keyed_frames());
        if let Some(reshaping) = self.reshaping() {
            frames.extend(reshaping.keyed_frames());
        }
        if let Some(posing) = &self.posing {
            frames.extend(posing.keyed_frames());
        }
        frames.into_iter()
    }

    /// Whether anything animates the actor. One that does not move may be a set.
    pub fn moves(&self) -> bool {
        self.moves_itself() || self.attachment.as_ref().is_some_and(|attachment| attachment.has_moving_carrier)
    }

    /// Whether the whole actor is a set.
    pub fn is_set(&self) -> bool {
        !self.set_parts.is_empty() && !self.set_parts.contains(&false)
    }

    pub fn is_set_part(&self, part: usize) -> bool {
        self.set_parts.get(part) == Some(&true)
    }

    /// Whether anything but a carrier animates the actor.
    pub fn moves_itself(&self) -> bool {
        self.playback.span().is_some_and(|[first, last]| last > first)
            || self.keyed_frames().nth(1).is_some()
            || self.posing.as_ref().is_some_and(|posing| posing.animates())
    }

    /// The index of the actor that carries this one, for each span that has one.
    pub fn carriers(&self) -> impl Iterator<Item = usize> {
        self.attachment.iter().flat_map(|attachment| &attachment.spans).filter_map(|span| Some(span.carrier?.actor))
    }

    pub fn carrier_on(&self, frame: i32) -> Option<Anchor> {
        let attachment = self.attachment.as_ref()?;
        attachment.spans[attachment.span_at(frame.into())].carrier
    }

    /// The model with everything that its file holds.
    pub fn whole_file(&self) -> &Model {
        self.published.as_ref().unwrap_or(&self.model)
    }
}

/// An approved cheat.
#[derive(Clone, Debug)]
pub struct Waiver {
    pub kinds: Vec<FindingKind>,
    /// `None` stands for the whole shot.
    pub frames: Option<FrameRange>,
    pub reason: String,
}

/// The body that an actor's model was made with.
#[derive(Clone, Debug)]
pub struct Shape {
    pub coefficients: Vec<f32>,
    /// Each measurement has its name, and its length in metres.
    pub measurements: Vec<(String, f32)>,
    /// The change of the body over time, if its coefficients are keyed.
    pub reshaping: Option<Arc<Reshaping>>,
}

/// How an actor's skin is shown.
#[derive(Clone, Debug, Default)]
pub struct SkinLook {
    pub shading: Shading,
    /// The joint whose weights are shown, as a node of the rigging's model.
    pub joint: Option<usize>,
    /// The top of the legend, in the shading's unit. If `None`, it is fitted to the shot.
    pub range: Option<f32>,
    /// The methods that a difference or a section compares with.
    pub other_methods: Vec<Arc<Rigging>>,
    /// The view whose version of the actor a difference compares with.
    pub against_view: Option<String>,
    pub wireframe: bool,
    /// The joint of the cross-section, and its position along that bone from 0 to 1.
    pub section: Option<(usize, f32)>,
}

#[derive(Clone, Debug, Default)]
pub struct Trails {
    /// If this is empty, the ends of the skeleton get trails.
    pub joints: Vec<usize>,
    pub on_screen: bool,
    /// The number of frames that a trail reaches into the past and into the future.
    pub frames: i32,
}

#[derive(Clone, Debug)]
pub struct Holds {
    pub poses: Poses,
    pub root_on_ones: bool,
    pub stick: Stick,
    /// The frames on which poses stick. `None` is all frames.
    pub stick_frames: Option<FrameSet>,
    /// How fully a pose sticks, from 0 to 1.
    pub strength: Keyed<f32>,
}

impl Holds {
    /// The actor whose poses and sticking are shared. The other fields are then copies of its own.
    pub fn leader(&self) -> Option<usize> {
        if let Poses::Like(leader) = self.poses { Some(leader) } else { None }
    }
}

/// The frames on which a new pose is taken. The length of a hold is in frames, and at least 1.
#[derive(Clone, Debug)]
pub enum Poses {
    /// The lengths of holds repeat in this order.
    Pattern(Vec<u32>),
    Ranges(Vec<(FrameRange, Vec<u32>)>),
    PerSecond(Keyed<f32>),
    Listed(Vec<i32>),
    /// A pose is taken on each key of this node.
    Keys(usize),
    /// A pose is taken wherever stepped animation changes.
    Detected,
    /// A pose is taken when a joint has moved by `pixels` at 1080p, or after `longest` frames.
    Automatic {
        longest: u32,
        pixels: f32,
    },
    /// A pose is taken when the actor at this index takes one.
    Like(usize),
    /// A pose is taken when the actor's carrier takes one.
    Carried,
}

/// How an actor's masses are worked out from its meshes.
#[derive(Clone, Debug, Default)]
pub struct MassOptions {
    pub densities: Densities,
    /// The indices of the parts that have no mass.
    pub excluded: Vec<usize>,
    /// Whether the mass is added to that of whatever carries the actor.
    pub counts_with_carrier: bool,
}

/// How flights are changed to obey physics. The fields are those of `CorrectSpec`.
#[derive(Clone, Copy, Debug)]
pub struct Correction {
    pub path: Option<PathCorrection>,
    pub spin: bool,
    pub tempo: bool,
    pub strength: f32,
    pub is_ghost: bool,
    pub ghost_offset: Option<Vec3>,
}
