//! Generates a range-of-motion clip, which tests a rig that has no animation of its own.
//!
//! A `Body` names a rig's parts in anatomical terms, and suggests `MoveRecipe`s for them: `human` for a humanoid, and
//! `creature` for any other rig. `RangeOfMotion` keys those moves, one after another.

mod anatomy;
mod body;
mod clip;
mod creature;
mod human;

pub use anatomy::{Angles, MoveRecipe};
pub use body::{Body, MORPHS};
pub use clip::{Move, RangeOfMotion};
