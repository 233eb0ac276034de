//! Turns a checked plan into a shot, and a shot into frames.
//!
//! `bake` runs once a shot, and works out everything that needs more than one frame. `frame` runs once a frame, and
//! only reads what was baked, so frames can be evaluated in any order. Both get an actor's pose from `motion`.

mod bake;
mod deformed;
mod frame;
mod motion;
mod mount;
mod solved;

pub use bake::Shot;
pub(crate) use bake::{BakedActor, SkinAnalysis};
pub use frame::Frame;
pub(crate) use frame::{ActorFrame, Evaluator};
pub(crate) use motion::Posed;
pub(crate) use solved::HandleMarker;
