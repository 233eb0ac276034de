//! What every other folder builds on: maths, time, colour, errors, input limits and file access.
//!
//! This folder does not depend on models, scenes or pictures.

pub mod choice;
pub mod color;
pub mod diagnostic;
pub mod display;
pub mod escape;
pub mod files;
pub mod limits;
pub mod math;
pub mod path_tokens;
pub mod pattern;
pub mod time;
pub mod triangle_tree;
