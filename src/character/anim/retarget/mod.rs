//! Plays a clip from one model, the source, on another, the target.
//!
//! On a copy of the same rig, every joint is put where the clip has it. Between different rigs, the two rest poses are
//! first aligned, and each joint then takes the rotation that its source joint makes in model space. Finally, IK places
//! a humanoid's feet to suit its own legs. The result is baked into a new clip.

mod bake;
mod characters;
mod feet;
mod matching;
mod pairing;
mod partial;
mod rest_rig;
mod scale;
mod transfer;

pub use bake::retarget;
pub use characters::Characters;
pub use scale::add_scale_helpers;
