//! Gravity, masses, the thresholds of findings, corrections and planning arcs.

use super::declare::table;
use super::values::{List, Named, Written};
use crate::base::choice::choice;
use crate::base::time::FrameRange;
use crate::physics::Graph;

table! {
    pub struct PhysicsSpec {
        /// The downward acceleration, in m/s². Default: 9.81.
        pub gravity: Option<f32>,
        /// Curves for a strip under the picture, with a playhead.
        pub graph: Option<List<Graph>>,
        pub thresholds: ThresholdsSpec,
    }

    /// When `analyze` reports a finding. Lengths are fractions of the actor's size.
    pub struct ThresholdsSpec {
        /// A flight's gravity is under this fraction of the true gravity. Default: 0.75.
        pub floaty: Option<f32>,
        /// A flight's gravity is over this multiple of the true gravity. Default: 1.33.
        pub heavy: Option<f32>,
        /// The centre of mass is this far from the nearest parabola. Default: 0.02.
        pub off_arc: Option<f32>,
        /// Angular momentum changes by this fraction of its mean. Default: 0.35.
        pub spin_change: Option<f32>,
        /// Spin that would turn the body by fewer degrees than this over a flight is ignored. Default: 25.
        pub least_spin: Option<f32>,
        /// The centre of mass stays this far outside the feet. Default: 0.08.
        pub off_balance: Option<f32>,
        /// A foot slides this far. Default: 0.05.
        pub foot_slide: Option<f32>,
        /// A body stays this far above the ground. Default: 0.04.
        pub hovering: Option<f32>,
        /// A part goes this far into the ground or a set. Default: 0.04.
        pub penetration: Option<f32>,
        /// A part jumps this far for one frame. Default: 0.025.
        pub pop: Option<f32>,
        /// A part trembles by this much. Default: 0.004.
        pub jitter: Option<f32>,
        /// Sticking drags a planted hand or foot this far. Default: 0.03.
        pub slip: Option<f32>,
        /// A held pose slips this many pixels per frame, at 1080p. Default: 2.
        pub strobe: Option<f32>,
    }

    /// An approved cheat. Its findings stay in the report, and fail no gate.
    pub struct WaiverSpec {
        /// The kinds of finding, as "floaty".
        pub kind: Option<List<String>>,
        /// The frames that must hold the finding. Default: the whole shot.
        pub frames: Option<Written<FrameRange>>,
        /// Why it is approved. The report shows this.
        pub reason: Option<String>,
    }

    /// Masses come from the meshes' volume.
    pub struct MassSpec {
        /// The density in kg/m³. Default: 1000.
        pub density: Option<f32>,
        /// `joint = kg/m³`. A name may hold `*` and `?`.
        pub joints: Named<f32>,
        /// The total mass in kg. All masses are scaled to add up to it.
        pub total: Option<f32>,
        /// Meshes to leave out, such as hair or a cape. A name may hold `*` and `?`.
        pub exclude: Option<List<String>>,
        pub preset: Option<MassPreset>,
        /// While the actor is attached, its mass counts as part of its carrier's. Default: false.
        pub with_carrier: Option<bool>,
    }

    /// Makes flights obey physics. Poses are never changed.
    pub struct CorrectSpec {
        pub path: Option<PathCorrection>,
        /// Turns the whole body in the air, so that its angular momentum stays constant.
        pub spin: Option<bool>,
        /// Retimes the whole motion, so that its speed suits the actor's size.
        pub tempo: Option<bool>,
        /// How fully the correction applies, from 0 to 1. Default: 1.
        pub strength: Option<f32>,
        /// Shows the result as a ghost beside the original, and leaves the actor as it is.
        pub ghost: Option<bool>,
        /// The ghost's offset in metres. Default: to one side.
        pub ghost_offset: Option<[f32; 3]>,
    }

    /// A planning arc: between `from` and `to`, forward from `from`, or backward from `to`.
    pub struct ArcSpec {
        /// Where it is launched, in metres.
        pub from: Option<[f32; 3]>,
        /// Where it lands, in metres.
        pub to: Option<[f32; 3]>,
        /// With only one of the two points: the velocity there, in m/s.
        pub velocity: Option<[f32; 3]>,
        /// How many frames it flies; a list gives a family of arcs. Default: five arcs, or until it meets the floor.
        pub frames: Option<List<u32>>,
    }
}

choice! {
    pub enum MassPreset {
        /// Each body part weighs its share of a person, whatever its volume.
        Human,
    }

    pub enum PathCorrection {
        /// Keeps a flight's timing, and moves the body onto the true arc.
        Arc,
        /// Keeps a flight's apex, and gives it the time that this height takes.
        Retime,
    }

    /// An object of known size.
    pub enum Reference {
        Human,
        Door,
        Car,
    }
}
