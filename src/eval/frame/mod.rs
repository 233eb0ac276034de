//! The work that is done once a frame: find the pose that each actor holds, deform its meshes, and move it to where it
//! is displayed. It only reads the baked shot, so a frame is a pure function of its number.

mod evaluated;
mod evaluator;
mod unseen;

pub use evaluated::{ActorFrame, Frame};
pub use evaluator::Evaluator;
