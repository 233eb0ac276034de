//! A rig's range of motion, and the limits that it is signed off by.

use super::declare::table;
use super::values::{List, Named, Switch};

/// Moves by name. Each is `false`, or a table of body parts or joints with their angles.
pub type MovesSpec = Named<Switch<Named<AnglesSpec>>>;

table! {
    /// These are the angles of one body part or joint in a move, in degrees.
    pub struct AnglesSpec {
        /// Bend or swing the part forward.
        #[schemars(extend("x-rivals" = ["extension"]))]
        pub flexion: Option<f32>,
        /// Bend or swing the part back.
        pub extension: Option<f32>,
        /// Swing the part away from the body. A spine, neck or tail bends to the left.
        #[schemars(extend("x-rivals" = ["adduction"]))]
        pub abduction: Option<f32>,
        /// Swing the part towards the body and across it.
        pub adduction: Option<f32>,
        /// Turn the part inwards about its bone. A spine or neck turns to the left.
        pub rotation: Option<f32>,
    }

    /// These are the smallest faults that `compare` reports in a rig. Lengths are in metres.
    pub struct SignOffSpec {
        /// Report a stray weight that pulls the skin this far. The default is 0.3% of the model's size.
        pub stray: Option<f32>,
        /// Report a hard edge at a joint that is this far from a blended one. The default is 0.3% of the model's size.
        pub rigid: Option<f32>,
        /// Report an edge that is this much longer than the bend explains. The default is 2% of the model's size.
        pub stretch: Option<f32>,
        /// Report skin that sinks this much deeper than the bend explains. The default is 1% of the model's size.
        pub collapse: Option<f32>,
        /// Report skin that swells this much farther than the bend explains. The default is 1% of the model's size.
        pub bulge: Option<f32>,
        /// Report skin that passes this far through other skin. The default is 0.5% of the model's size.
        pub intersection: Option<f32>,
        /// Report skin that the other side's weights would move this far. The default is 1% of the model's size.
        pub asymmetry: Option<f32>,
        /// Report a vertex that more joints than this move. The default is 4.
        pub influences: Option<u32>,
        /// Count a problem as worse than in the old version once it has grown by this share. The default is 0.25.
        pub regression: Option<f32>,
        /// Do not judge these meshes. Give names or patterns.
        pub ignore: Option<List<String>>,
    }
}
