//! An actor's body shape.

use super::declare::table;
use super::path::ScenePath;
use super::values::Named;
use crate::character::anim::Keyed;

table! {
    /// A body from the model's shape space.
    pub struct ShapeSpec {
        /// Standard deviations along each component; those left out are 0.
        #[schemars(extend("x-rivals" = ["seed", "mesh", "measurements"]))]
        pub coefficients: Option<Keyed<Coefficients>>,
        /// The seed of a random body.
        pub seed: Option<u32>,
        /// With `seed`: a factor on how far it lies from the mean. Default: 1.
        #[schemars(extend("x-needs" = ["seed"]))]
        pub spread: Option<f32>,
        /// A mesh of the same topology, whose nearest body is taken.
        #[schemars(extend("x-rivals" = ["seed", "measurements"]))]
        pub mesh: Option<ScenePath>,
        /// Metres of `height`, `chest`, `waist`, `hip`, `inseam` or the space's own. The most likely such body is taken.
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
