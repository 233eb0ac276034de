//! An actor's body shape.

use super::declare::table;
use super::path::ScenePath;
use super::values::Named;
use crate::character::anim::Keyed;

table! {
    /// A shape is one body from the model's shape space.
    pub struct ShapeSpec {
        /// Give the standard deviations along each component, as in `[2, -1]`. Those that are left out are 0.
        #[schemars(extend("x-rivals" = ["seed", "mesh", "measurements"]))]
        pub coefficients: Option<Keyed<Coefficients>>,
        /// Make a random body from this seed.
        pub seed: Option<u32>,
        /// Scale how far the random body lies from the mean. The default is 1.
        #[schemars(extend("x-needs" = ["seed"]))]
        pub spread: Option<f32>,
        /// Take the body that is nearest to this mesh, which has the same topology.
        #[schemars(extend("x-rivals" = ["seed", "measurements"]))]
        pub mesh: Option<ScenePath>,
        /// Take the most likely body with these measurements in metres, as in `{ height = 1.7, waist = 0.9 }`. With
        /// `seed`, take the nearest to that body.
        pub measurements: Named<f32>,
    }
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "expected a number or a list of numbers")]
pub enum Coefficients {
    First(f32),
    All(Vec<f32>),
}

impl Coefficients {
    pub fn as_slice(&self) -> &[f32] {
        match self {
            Self::First(first) => std::slice::from_ref(first),
            Self::All(all) => all,
        }
    }
}
