//! What a body weighs, and what its motion implies.
//!
//! `mass` gives each joint its share of the mesh's volume, found by winding numbers. `track` samples the centre of
//! mass, the inertia and the lowest points over a shot. `contact` finds from those when the body is supported, and
//! `flight` fits a parabola to each time in the air. `dynamics` holds these results, from which `balance`, `findings`,
//! `series` and `correction` are computed. `ground` says what is under a point, `slides` judges the feet, and
//! `smoothness` finds pops and jitter.

mod balance;
mod contact;
mod correction;
mod density;
mod dynamics;
mod finding;
mod findings;
mod flight;
mod ground;
mod mass;
mod polygon;
mod series;
mod slides;
mod smoothness;
mod solid;
mod track;

pub use balance::Balance;
pub use correction::{Corrections, TimeWarp};
pub use density::Densities;
pub use dynamics::Dynamics;
pub use finding::{Finding, FindingKind, Thresholds};
pub use flight::{EARTH_GRAVITY, Flight, Parabola};
pub use ground::Ground;
pub use mass::{MassSegment, Masses};
pub use polygon::{convex_hull, nearest_in_polygon};
pub use series::{Graph, Series};
pub use smoothness::smoothness_findings;
pub use track::TrackedBody;
