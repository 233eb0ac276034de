//! Inverse kinematics over a run of frames, by damped least squares within the joints' limits.
//!
//! `rig` turns the joints that may move into parameters, and `term` holds the goals. `problem` minimises the energy of
//! one frame. `solver` starts each frame from the solution before it, so that a limb does not flip between solutions.

mod problem;
mod rig;
mod solver;
mod term;

pub use rig::IkRig;
pub use solver::IkSolver;
pub use term::{Miss, Term, WeightedPoint};
