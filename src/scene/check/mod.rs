//! Turns the keys of `spec` into a `Plan`. This is the only step that validates a scene.
//!
//! It loads the models, resolves names to indices, fills in defaults and refuses bad values, each with the `Place` of
//! its key. `shot` gives the order of the steps, and each other file checks one table or one subject.

mod actor;
mod anatomy;
mod arcs;
mod attach;
mod burn_in;
mod camera;
mod clip;
#[cfg(feature = "ocio")]
mod color;
#[cfg(not(feature = "ocio"))]
#[path = "no_color.rs"]
mod color;
mod context;
mod dailies;
mod file_camera;
mod frames;
mod holds;
mod ik;
mod joints;
mod layout;
mod materials;
mod names;
mod output;
mod physics;
mod publish;
mod puppet;
mod rendition;
mod shape;
mod shot;
mod sign_off;
mod skinning;
mod stage;
mod subdivision;
mod tokens;
mod turntable;
mod vectors;
mod view_movie;
mod warnings;

pub use clip::find_clip;
pub use dailies::{artist, date};
pub use shot::check;
