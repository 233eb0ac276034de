//! A checked scene: plain data, with its models loaded, its names resolved to indices and its defaults filled in.
//!
//! Lengths are in metres. `check` builds a `Plan`, and nothing that reads one needs to validate it again.

mod actor;
mod anchor;
mod attachment;
mod camera;
mod color;
mod dailies;
mod framed_area;
mod layout;
mod posing;
mod shot;
mod stage;

pub use actor::*;
pub use anchor::*;
pub use attachment::*;
pub use camera::*;
pub use color::*;
pub use dailies::*;
pub use layout::*;
pub use posing::*;
pub use shot::*;
pub use stage::*;
