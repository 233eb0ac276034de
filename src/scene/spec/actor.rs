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
    /// An actor is a character, a prop or a set.
    pub struct ActorSpec {
        /// Set this to false to drop the actor from the scene.
        pub enabled: Option<bool>,
        /// Give a model file, or a built-in model such as "builtin:mannequin". Every actor needs one.
        pub model: Option<ScenePath>,
        /// Show only this branch of a USD stage or an Alembic archive. Give its full path, or the end of the path if no
        /// other prim has the same.
        pub prim: Option<String>,
        /// Choose the variants of a USD stage, as in `{ look = "green" }`. With `prim`, they apply only at, above and
        /// below that prim.
        pub variants: Named<String>,
        /// List the USD purposes that are shown beside "default". The default is "render".
        pub purpose: Option<List<PrimPurpose>>,
        /// Give a colour or a texture's path for each name of a mesh, its transform or a face set. Names may hold `*`
        /// and `?`, and a later entry wins.
        pub materials: Named<Surface>,
        /// Apply this many levels of Catmull-Clark subdivision after deformation. The default is 0, which shows the
        /// cage.
        pub subdivide: Option<u32>,
        /// Choose the clip by name or index, or give a table, or a list of clips to play in turn. False shows the rest
        /// pose. The default is the first clip that moves anything.
        pub clip: Option<List<ClipChoice>>,
        /// Give another version of the model. The actor plays its clips and its range of motion in place of its own.
        pub motion_from: Option<ScenePath>,
        /// Put the clip's first key on this frame. By default, the file's own timing is kept.
        pub start: Option<f64>,
        /// Choose how joints move the vertices. The default is what the file says, else "lbs".
        pub skinning: Option<Skinning>,
        /// Choose the skinning with exactly the options named, as in "lbs+twist+4". In the same table, this wins over
        /// `skinning`.
        #[schemars(extend("x-rivals" = ["skinning"]))]
        pub method: Option<Written<Method>>,
        /// Add up to 16 twist joints along each bone. Give one number for all limbs, or `joint = number`. Under
        /// "+twist" the default is 2.
        pub twist: Option<TwistSpec>,
        /// Apply this many smoothing passes of delta mush. The default is 0. Under "+mush" it is from 1 to 60, to suit
        /// the mesh's density.
        pub mush: Option<u32>,
        /// Keep only this many of each vertex's heaviest influences, as a game engine does. By default, all are kept.
        pub max_influences: Option<u32>,
        /// Choose the side whose weights "+mirror" copies to the other. The default is "left".
        pub mirror_from: Option<Side>,
        /// Under the "blend" skinning, mix from 0 (linear) to 1 (dual quaternion). The default is the file's painted
        /// weights, else 0.5.
        pub blend: Option<f32>,
        /// Make the actor ride "actor" or "actor.joint". In a table, `frame = carrier` changes hands, and `frame =
        /// false` lets go.
        pub attach: Option<Attach>,
        /// Place the actor, in metres. With `attach`, this and `rotation` are offsets from the carrier.
        pub position: Option<Keyed<[f32; 3]>>,
        /// Turn the actor by these degrees about X, then Y, then Z.
        pub rotation: Option<Keyed<[f32; 3]>>,
        /// Scale the actor by one number, or by three.
        pub scale: Option<Keyed<Scale>>,
        /// Give the length of one of the file's units, in metres. By default, it comes from the file.
        pub unit: Option<f32>,
        /// Name the file's up axis. By default, it comes from the file.
        pub up: Option<Up>,
        /// Give the rate at which the file's frames were meant to play, if the file states a wrong rate.
        pub fps: Option<Written<Rate>>,
        /// Leave these meshes out of pictures, masses and exports. Give names or patterns, as in `["*_Shield",
        /// "cape"]`.
        pub hide: Option<List<String>>,
        /// Show these meshes or groups although the file hides them. Give names or patterns, as in `["proxy*"]`.
        pub show: Option<List<String>>,
        /// Replace the model's materials with this plain colour.
        pub color: Option<Written<Color>>,
        /// Say whether the actor is a set, which is not framed or weighed. By default, it is one if it stands still and
        /// is much larger than the action.
        pub set: Option<bool>,
        /// Say whether the actor casts shadows. By default, all of it does except the walls and ceiling around the
        /// action.
        pub shadow: Option<bool>,
        /// Colour the skin by a measure, in place of its materials. The default is "material".
        pub shading: Option<Shading>,
        /// Name the joint whose weights the "weights" shading shows.
        pub shading_joint: Option<String>,
        /// Set the top of the shading's legend, in its unit. By default, it is fitted to the shot.
        pub shading_range: Option<f32>,
        /// List the methods that a "difference" shading or a section compares with. For a difference, the default is
        /// the other of LBS and DQS.
        pub against: Option<List<Written<Method>>>,
        /// Name a view. A "difference" shading then compares with that view's version of this actor, in place of other
        /// methods.
        pub against_view: Option<String>,
        /// Set this to true to draw the edges over whatever shading the actor has.
        pub wireframe: Option<bool>,
        /// Name a joint. A ring there shows the outline that each method gives.
        pub section: Option<String>,
        /// Place that ring along the joint's bone, from 0 to 1. The default is 0.
        pub section_at: Option<f32>,
        /// Play a generated range of motion in place of the clip. A table adds moves by name, changes them, or drops
        /// them with false.
        pub rom: Option<Switch<MovesSpec>>,
        /// List joints for the range of motion to bend and twist alone, in place of its usual moves.
        pub rom_joints: Option<List<String>>,
        /// List the overlays that are drawn on the actor. Where the body hides one, it shows through dimmed.
        pub overlay: Option<List<Overlay>>,
        /// Give the first and the last frame in the air of each flight, as in `["12-30"]`. By default, flights are
        /// found from the motion.
        pub flights: Option<List<Written<FrameRange>>>,
        /// Give this actor its own values in place of those of `physics.thresholds`.
        pub thresholds: ThresholdsSpec,
        /// Approve findings, each under a name of your choice.
        pub waiver: Named<WaiverSpec>,
        /// Stand an object of known size beside the actor, with both heights labelled.
        pub reference: Option<Reference>,
        /// Key joints by name, on top of the clip.
        pub pose: Named<JointSpec>,
        /// Set the weights of morphs by name, in place of the clip's.
        pub morph: Named<Keyed<f32>>,
        /// Add IK handles, each under a name of your choice.
        pub ik: Named<HandleSpec>,
        /// Set the types and the limits of joints by name.
        pub joints: Named<JointRuleSpec>,
        /// Simulate the actor as a physical puppet. Give `true` for the defaults, or a table to change them.
        pub puppet: Option<Switch<PuppetSpec>>,
        /// This table sets the smallest faults that `compare` reports in the rig.
        pub sign_off: SignOffSpec,
        /// This table chooses a body from the model's shape space.
        pub shape: ShapeSpec,
        /// This table holds poses for several frames.
        pub holds: HoldsSpec,
        /// This table sets up the "trails" overlay.
        pub trails: TrailsSpec,
        /// This table sets up the "onion" overlay.
        pub onion: OnionSpec,
        /// This table says how heavy the actor is.
        pub mass: MassSpec,
        /// This table makes the actor's flights obey physics.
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
    /// An overlay is drawn over the picture, to explain the motion.
    pub enum Overlay {
        /// This shows the joints and the bones.
        Skeleton,
        /// This shows the centre of mass, a plumb line, and its path with a knot on each frame.
        CenterOfMass,
        /// This shows the support polygon, the point under the centre of mass, and the zero-moment point.
        Balance,
        /// This shows the linear momentum as an arrow. Arrows keep one scale through the shot.
        LinearMomentum,
        /// This shows an arrow along the axis of spin, with a curl around it. In flight, a ghost shows its value at
        /// take-off.
        AngularMomentum,
        /// This shows each flight as animated, in blue, and as gravity would have it, in red. Knots of the same frame
        /// are joined.
        Ballistic,
        /// This shows, for each joint, the solid ellipsoid that has its inertia.
        Inertia,
        /// This shows the paths of joints, with a dot on each frame and a larger one on each pose.
        Trails,
        /// This shows the poses before and after the current one, tinted.
        Onion,
        /// This shows an exposure sheet, with the poses, the lengths of their holds, and a playhead.
        Exposure,
        /// This marks and names each fault that `analyze` finds, and shows a strip of them along the shot.
        Findings,
        /// This shows each handle's chain and target, and a red line where it misses.
        Ik,
        /// This shows the puppet's balls, springs, braces and drags.
        Puppet,
        /// This stands for "center_of_mass", "ballistic" and "angular_momentum".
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
