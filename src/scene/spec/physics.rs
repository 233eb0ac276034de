//! Gravity, masses, the thresholds of findings, corrections and planning arcs.

use super::declare::table;
use super::values::{List, Named, Written};
use crate::base::choice::choice;
use crate::base::time::FrameRange;
use crate::physics::Graph;

table! {
    /// These settings apply to the physics of all actors.
    pub struct PhysicsSpec {
        /// Set the downward acceleration, in m/s². The default is 9.81.
        pub gravity: Option<f32>,
        /// List curves for a strip in the bottom fifth of the picture, with a playhead.
        pub graph: Option<List<Graph>>,
        /// This table says when `analyze` reports a finding.
        pub thresholds: ThresholdsSpec,
    }

    /// `analyze` reports a finding beyond these limits. Lengths are fractions of the actor's size.
    pub struct ThresholdsSpec {
        /// Report a flight whose gravity is under this fraction of the true gravity. The default is 0.75.
        pub floaty: Option<f32>,
        /// Report a flight whose gravity is over this multiple of the true gravity. The default is 1.33.
        pub heavy: Option<f32>,
        /// Report a centre of mass that is this far from the nearest parabola. The default is 0.02.
        pub off_arc: Option<f32>,
        /// Report an angular momentum that changes by this fraction of its mean. The default is 0.35.
        pub spin_change: Option<f32>,
        /// Ignore spin that would turn the body by fewer degrees than this over a flight. The default is 25.
        pub least_spin: Option<f32>,
        /// Report a centre of mass that stays this far outside the feet. The default is 0.08.
        pub off_balance: Option<f32>,
        /// Report a foot that slides this far. The default is 0.05.
        pub foot_slide: Option<f32>,
        /// Report a body that stays this far above the ground. The default is 0.04.
        pub hovering: Option<f32>,
        /// Report a part that goes this far into the ground or a set. The default is 0.04.
        pub penetration: Option<f32>,
        /// Report a part that jumps this far for one frame. The default is 0.025.
        pub pop: Option<f32>,
        /// Report a part that trembles by this much. The default is 0.004.
        pub jitter: Option<f32>,
        /// Report a planted hand or foot that sticking drags this far. The default is 0.03.
        pub slip: Option<f32>,
        /// Report a held pose that slips this many pixels a frame, at 1080p. The default is 2.
        pub strobe: Option<f32>,
    }

    /// A waiver approves a cheat. Its findings stay in the report, and fail no gate.
    pub struct WaiverSpec {
        /// Name one kind of finding, such as "floaty", or give a list.
        pub kind: Option<List<String>>,
        /// Give the frames that must hold the finding, to within two. The default is the whole shot.
        pub frames: Option<Written<FrameRange>>,
        /// Say why the cheat is approved. This is required, and the report shows it.
        pub reason: Option<String>,
    }

    /// Masses come from the volume of the meshes.
    pub struct MassSpec {
        /// Set the density, in kg/m³. The default is 1000.
        pub density: Option<f32>,
        /// Set the density of some joints and the props on them, as in `{ head = 200, "hand_*" = 1500 }`. This wins
        /// over `preset`.
        pub joints: Named<f32>,
        /// Scale all masses, as the last step, so that they add up to this many kg.
        pub total: Option<f32>,
        /// Leave out these meshes, such as hair or a cape. A name may hold `*` and `?`.
        pub exclude: Option<List<String>>,
        /// Share the mass among the body parts by a standard table.
        pub preset: Option<MassPreset>,
        /// Set this to true to count the actor's mass as part of its carrier's, while it is attached.
        pub with_carrier: Option<bool>,
    }

    /// A correction makes flights obey physics. It never changes a pose.
    pub struct CorrectSpec {
        /// Choose how each flight is brought onto its true arc.
        pub path: Option<PathCorrection>,
        /// Set this to true to turn the body in the air, so that its angular momentum is constant. It still lands as
        /// animated.
        pub spin: Option<bool>,
        /// Set this to true to retime the whole motion to suit the actor's size. Time goes with the square root of
        /// size.
        pub tempo: Option<bool>,
        /// Set how fully the correction applies, from 0 to 1. The default is 1.
        pub strength: Option<f32>,
        /// Set this to true to leave the actor as it is, and to show the result as a ghost beside it.
        pub ghost: Option<bool>,
        /// Move the ghost by these metres. By default, it stands to one side.
        pub ghost_offset: Option<[f32; 3]>,
    }

    /// A planning arc runs between `from` and `to`, forward from `from`, or backward from `to`.
    pub struct ArcSpec {
        /// Give the point of the launch, in metres.
        pub from: Option<[f32; 3]>,
        /// Give the point of the landing, in metres.
        pub to: Option<[f32; 3]>,
        /// If only one of the two points is given, give the velocity there, in m/s.
        pub velocity: Option<[f32; 3]>,
        /// Give the number of frames in the air, or a list for a family of arcs. By default, two points get five arcs,
        /// and one point gets an arc to the floor.
        pub frames: Option<List<u32>>,
    }
}

choice! {
    /// A preset shares the mass among the body parts.
    pub enum MassPreset {
        /// Each body part weighs its share of a person (de Leva 1996), whatever its volume.
        Human,
    }

    /// A flight can keep its timing or its height.
    pub enum PathCorrection {
        /// The flight keeps its timing, and the body moves onto the true arc.
        Arc,
        /// The flight keeps its apex, and gets the time that this height takes, in whole frames. The body then moves
        /// onto the arc.
        Retime,
    }

    /// A reference is an object of known size.
    pub enum Reference {
        Human,
        Door,
        Car,
    }
}
