//! What moves and deforms a model.
//!
//! `anim` turns a time into a pose, from clips, keys and retargeting. `deform` turns a pose into vertices on the CPU,
//! with morph targets first and skinning after. `rigging` prepares a model for one skinning method, and measures
//! how well that method keeps the model's shape.

pub mod anim;
pub mod deform;
pub mod rigging;
