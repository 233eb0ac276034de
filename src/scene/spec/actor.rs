use super::{ClipChoice, CorrectSpec, List, MassSpec, Reference, Scale, ScenePath, Up, Written, choice, table};
use crate::anim::Keyed;
use crate::color::Color;
use crate::model::Skinning;
use crate::time::{FrameRange, FrameSet, Rate};

table! {
    /// A character, prop or set.
    pub struct ActorSpec {
        /// A model file, or "builtin:mannequin", "builtin:arm", "builtin:ball" and others.
        pub model: Option<ScenePath>,
        /// A name, an index, a table, a list of those to play in turn, or false for the rest pose. Default: the first.
        pub clip: Option<List<ClipChoice>>,
        /// The frame of the clip's first key. Default: the file's own timing.
        pub start: Option<f64>,
        /// Default: what the file says, else "lbs".
        pub skinning: Option<Skinning>,
        /// Under "blend": from 0 (linear) to 1 (dual quaternion). Default: the file's painted weights, else 0.5.
        pub blend: Option<f32>,
        /// Metres.
        pub position: Option<Keyed<[f32; 3]>>,
        /// Degrees about X, then Y, then Z.
        pub rotation: Option<Keyed<[f32; 3]>>,
        pub scale: Option<Keyed<Scale>>,
        /// Metres a file unit. Default: from the file.
        pub unit: Option<f32>,
        /// The file's up axis. Default: from the file.
        pub up: Option<Up>,
        /// The rate at which the file's frames were meant to play, where it states a wrong one.
        pub fps: Option<Written<Rate>>,
        /// Replaces the model's materials with one plain colour.
        pub color: Option<Written<Color>>,
        pub overlay: Option<List<Overlay>>,
        /// The first and last frame in the air of each flight, as in ["12-30"]. Default: found from the motion.
        pub flights: Option<List<Written<FrameRange>>>,
        /// Something of known size to stand beside it.
        pub reference: Option<Reference>,
        pub holds: HoldsSpec,
        pub mass: MassSpec,
        pub correct: CorrectSpec,
    }

    /// Poses that are held for several frames while the camera stays on 1s.
    pub struct HoldsSpec {
        /// Frames a pose, counted from the shot's first frame.
        pub on: Option<u32>,
        /// Default: "none".
        pub stick: Option<Stick>,
        /// Where sticking applies. Default: everywhere.
        pub stick_frames: Option<Written<FrameSet>>,
    }
}

choice! {
    /// What a held pose does when the camera moves.
    pub enum Stick {
        /// It stays in the world, and strobes on screen.
        None,
        /// It takes the camera's whole change, and keeps its place on screen.
        Camera,
    }

    pub enum Overlay {
        /// Joints and bones.
        Skeleton,
        /// The centre of mass, with its path and a plumb line to the floor.
        CenterOfMass,
        /// The support polygon, the centre's projection and the zero-moment point.
        Balance,
        LinearMomentum,
        /// About the centre of mass, with its value at take-off as a ghost.
        AngularMomentum,
        /// Each flight as animated, in blue, and as gravity would have it, in red.
        Ballistic,
        /// For each joint, the solid ellipsoid that has its inertia.
        Inertia,
        /// "center_of_mass", "ballistic" and "angular_momentum".
        Physics,
    }
}

impl Overlay {
    /// What `Physics` stands for.
    pub const PHYSICS: [Self; 3] = [Self::CenterOfMass, Self::Ballistic, Self::AngularMomentum];

    pub fn needs_masses(self) -> bool {
        self != Self::Skeleton
    }
}
