//! `[actor.NAME]`, and the overlays that an actor can show.

use super::attach::Attach;
use super::clip::ClipChoice;
use super::declare::table;
use super::holds::{HoldsSpec, OnionSpec, TrailsSpec};
use super::path::ScenePath;
use super::physics::{CorrectSpec, MassSpec, Reference, ThresholdsSpec, WaiverSpec};
use super::posing::{HandleSpec, JointRuleSpec, PuppetSpec};
use super::shape::ShapeSpec;
use super::sign_off::{MovesSpec, SignOffSpec};
use super::skinning::{JointSpec, Shading, TwistSpec};
use super::surface::Surface;
use super::values::{List, Named, Scale, Switch, Up, Written, items};
use crate::base::choice::choice;
use crate::base::color::Color;
use crate::base::time::{FrameRange, Rate};
use crate::character::anim::Keyed;
use crate::character::rigging::{Method, Side};
use crate::import::{PrimPurpose, Selection};
use crate::model::Skinning;

table! {
    /// A character, prop or set.
    pub struct ActorSpec {
        /// False drops this actor from the scene.
        pub enabled: Option<bool>,
        /// A model file, or "builtin:mannequin", "builtin:arm", "builtin:ball" and others.
        pub model: Option<ScenePath>,
        /// The one branch of a USD stage or Alembic archive that is shown, by its full path or its name.
        pub prim: Option<String>,
        /// Choices for a USD stage's variant sets, as `set = "choice"`.
        pub variants: Named<String>,
        /// The USD purposes that are shown beside "default". Default: "render".
        pub purpose: Option<List<PrimPurpose>>,
        /// A colour or a texture's path, by the name or pattern of a mesh or a face set.
        pub materials: Named<Surface>,
        /// Levels of Catmull-Clark subdivision, after deformation. Default: 0, which shows the cage.
        pub subdivide: Option<u32>,
        /// A name, an index, a table, a list of those to play in turn, or false for the rest pose. Default: the first.
        pub clip: Option<List<ClipChoice>>,
        /// Another version of the model, whose clips and range of motion the actor plays in place of its own.
        pub motion_from: Option<ScenePath>,
        /// The frame of the clip's first key. Default: the file's own timing.
        pub start: Option<f64>,
        /// Default: what the file says, else "lbs".
        pub skinning: Option<Skinning>,
        /// The skinning with exactly the options named, as in "lbs+twist+4". In the same table, it wins over `skinning`.
        #[schemars(extend("x-rivals" = ["skinning"]))]
        pub method: Option<Written<Method>>,
        /// Twist joints along each bone: a number for all limbs, or `joint = number`.
        pub twist: Option<TwistSpec>,
        /// Smoothing passes of delta mush. Default: 0, or fitted to the mesh's density in a method that names it.
        pub mush: Option<u32>,
        /// Keeps only this many of each vertex's heaviest influences, as a game engine does.
        pub max_influences: Option<u32>,
        /// The side whose weights a method with "+mirror" copies to the other. Default: "left".
        pub mirror_from: Option<Side>,
        /// Under "blend": from 0 (linear) to 1 (dual quaternion). Default: the file's painted weights, else 0.5.
        pub blend: Option<f32>,
        /// What the actor rides: "actor.joint" or "actor". `frame = carrier` changes hands, and `frame = false` lets go.
        pub attach: Option<Attach>,
        /// The position in metres. With `attach`, it and `rotation` are offsets from the carrier.
        pub position: Option<Keyed<[f32; 3]>>,
        /// Degrees about X, then Y, then Z.
        pub rotation: Option<Keyed<[f32; 3]>>,
        pub scale: Option<Keyed<Scale>>,
        /// Metres per file unit. Default: from the file.
        pub unit: Option<f32>,
        /// The file's up axis. Default: from the file.
        pub up: Option<Up>,
        /// The rate at which the file's frames were meant to play, if the file states a wrong rate.
        pub fps: Option<Written<Rate>>,
        /// Meshes to leave out, by name or pattern, as in ["*_Shield", "cape"].
        pub hide: Option<List<String>>,
        /// Meshes or groups to show although the file hides them, by name or pattern, as in ["proxy*"].
        pub show: Option<List<String>>,
        /// Replaces the model's materials with one plain colour.
        pub color: Option<Written<Color>>,
        /// Whether it is a set, which is not framed or weighed. Default: if it is still and much larger than the action.
        pub set: Option<bool>,
        /// Whether it casts shadows. Default: true, except for the walls and ceiling around the action.
        pub shadow: Option<bool>,
        pub shading: Option<Shading>,
        /// The joint whose weights the "weights" shading shows.
        pub shading_joint: Option<String>,
        /// The top of the shading's legend, in its unit. Default: fitted to the shot.
        pub shading_range: Option<f32>,
        /// The methods that a "difference" shading or a section compares with.
        pub against: Option<List<Written<Method>>>,
        /// The view whose version of this actor a "difference" shading compares with, in place of other methods.
        pub against_view: Option<String>,
        pub wireframe: Option<bool>,
        /// A joint at which a ring shows each method's outline.
        pub section: Option<String>,
        /// How far down that joint's bone the ring is, from 0 (the default) to 1.
        pub section_at: Option<f32>,
        /// Plays a generated range of motion in place of the clip. A table adds moves by name, or changes them.
        pub rom: Option<Switch<MovesSpec>>,
        /// The joints that the range of motion tests. Default: the main ones.
        pub rom_joints: Option<List<String>>,
        pub overlay: Option<List<Overlay>>,
        /// The first and last frame in the air of each flight, as in ["12-30"]. Default: found from the motion.
        pub flights: Option<List<Written<FrameRange>>>,
        /// This actor's own values for those of `physics.thresholds`.
        pub thresholds: ThresholdsSpec,
        /// Findings that are approved, each under a name of your choice.
        pub waiver: Named<WaiverSpec>,
        /// An object of known size that stands beside the actor.
        pub reference: Option<Reference>,
        /// Keys for joints, by name.
        pub pose: Named<JointSpec>,
        /// Weights for morphs, by name, in place of the clip's.
        pub morph: Named<Keyed<f32>>,
        /// IK handles. Their names are your own.
        pub ik: Named<HandleSpec>,
        /// Types and limits of joints, by name.
        pub joints: Named<JointRuleSpec>,
        pub puppet: Option<Switch<PuppetSpec>>,
        pub sign_off: SignOffSpec,
        pub shape: ShapeSpec,
        pub holds: HoldsSpec,
        pub trails: TrailsSpec,
        pub onion: OnionSpec,
        pub mass: MassSpec,
        pub correct: CorrectSpec,
    }
}

impl ActorSpec {
    /// The choices that the model's file is opened with. Actors that make the same ones share the file.
    pub fn selection(&self) -> Selection {
        let mut selection = Selection::default();
        if !self.variants.is_empty() {
            selection.variants = self.variants.iter().map(|(set, choice)| (set.to_owned(), choice.clone())).collect();
            selection.variant_scope = self.prim.clone();
        }
        if self.purpose.is_some() {
            let others = [PrimPurpose::Render, PrimPurpose::Proxy, PrimPurpose::Guide].into_iter();
            let shown = others.filter(|purpose| items(&self.purpose).contains(purpose));
            selection.purposes = [PrimPurpose::Default].into_iter().chain(shown).collect();
        }
        selection
    }
}

choice! {
    pub enum Overlay {
        /// Joints and bones.
        Skeleton,
        /// The centre of mass, with its path and a plumb line to the floor.
        CenterOfMass,
        /// The support polygon, the centre's projection and the zero-moment point.
        Balance,
        LinearMomentum,
        /// The angular momentum about the centre of mass, with its value at take-off as a ghost.
        AngularMomentum,
        /// Each flight as animated, in blue, and as gravity would have it, in red.
        Ballistic,
        /// For each joint, the solid ellipsoid that has its inertia.
        Inertia,
        /// The paths of joints, with a dot on each frame and a larger one on each pose.
        Trails,
        /// The poses before and after, tinted.
        Onion,
        /// An exposure sheet: poses, their hold lengths and a playhead.
        Exposure,
        /// What `analyze` finds: a mark and a name on each fault, and a strip of them along the shot.
        Findings,
        /// Each handle's chain and target, and a red line where it misses.
        Ik,
        /// The puppet's balls, springs, braces and drags.
        Puppet,
        /// "center_of_mass", "ballistic" and "angular_momentum".
        Physics,
    }
}

impl Overlay {
    /// Gives each overlay once, with `Physics` replaced by those that it stands for.
    pub fn expand(written: &[Self]) -> Vec<Self> {
        let mut overlays = Vec::new();
        for written in written {
            let expanded = if *written == Self::Physics { &Self::PHYSICS } else { std::slice::from_ref(written) };
            for overlay in expanded {
                if !overlays.contains(overlay) {
                    overlays.push(*overlay);
                }
            }
        }
        overlays
    }

    /// The overlays that `Physics` stands for.
    pub const PHYSICS: [Self; 3] = [Self::CenterOfMass, Self::Ballistic, Self::AngularMomentum];

    pub fn needs_masses(self) -> bool {
        !matches!(self, Self::Skeleton | Self::Trails | Self::Onion | Self::Exposure | Self::Ik | Self::Puppet)
    }
}
