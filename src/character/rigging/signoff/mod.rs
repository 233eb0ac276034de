//! Finds a rig's own faults, and ranks them by what a viewer would see.
//!
//! `weight_faults` measures what is wrong with the weights themselves, by how far a repair would move the skin.
//! `deformation` and `intersections` measure what each pose does to the skin, beyond what it does to a well-weighted
//! joint. `ranking` keeps the worst pose of each fault, and lists a cause in place of its effects.

mod deformation;
mod finding;
mod intersections;
mod posed_skin;
mod ranking;
mod weight_faults;

pub use finding::{Finding, ProblemKind, SignOffLimits};
pub use posed_skin::TestPose;
pub use ranking::SignOff;
