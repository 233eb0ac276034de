//! A rig's range of motion, and the limits that it is signed off by.

use super::declare::table;
use super::values::{List, Named, Switch};

/// Moves by name. Each is `false`, or a table of body parts or joints with their angles.
pub type MovesSpec = Named<Switch<Named<AnglesSpec>>>;

table! {
    /// The angles of one body part or joint in a move, in degrees.
    pub struct AnglesSpec {
        /// How far it bends or swings forward.
        #[schemars(extend("x-rivals" = ["extension"]))]
        pub flexion: Option<f32>,
        /// How far it bends or swings back.
        pub extension: Option<f32>,
        /// How far it swings away from the body. A spine, neck or tail bends to the left.
        #[schemars(extend("x-rivals" = ["adduction"]))]
        pub abduction: Option<f32>,
        /// How far it swings towards the body and across it.
        pub adduction: Option<f32>,
        /// How far it turns inwards about its bone. A spine or neck turns to the left.
        pub rotation: Option<f32>,
    }

    /// The smallest faults that `compare` reports in a rig. Lengths are in metres.
    pub struct SignOffSpec {
        /// How far a stray weight must pull the skin. Default: 0.3% of the model's size.
        pub stray: Option<f32>,
        /// How far a hard edge at a joint must be from a blended one. Default: 0.3% of the model's size.
        pub rigid: Option<f32>,
        /// How much longer an edge must be than the bend explains. Default: 2% of the model's size.
        pub stretch: Option<f32>,
        /// How much deeper the skin must sink than the bend explains. Default: 1% of the model's size.
        pub collapse: Option<f32>,
        /// How much farther the skin must swell than the bend explains. Default: 1% of the model's size.
        pub bulge: Option<f32>,
        /// How far skin must pass through other skin. Default: 0.5% of the model's size.
        pub intersection: Option<f32>,
        /// How far the other side's weights would have to move the skin. Default: 1% of the model's size.
        pub asymmetry: Option<f32>,
        /// The most joints that may move one vertex. Default: 4.
        pub influences: Option<u32>,
        /// A problem counts as worse than in the old version once it has grown by this share. Default: 0.25.
        pub regression: Option<f32>,
        /// The meshes that are not judged, by name or pattern.
        pub ignore: Option<List<String>>,
    }
}
