//! Writes binary glTF: a baked `shot`, or a `model` with its own clips.
//!
//! Both use the `builder` for nodes, skins and animation, which fills a `file` of JSON and binary data.

mod builder;
mod cached;
mod file;
mod losses;
mod material;
mod mesh;
mod model;
mod shot;

pub use losses::warn_of_losses;
pub use model::write_model;
pub use shot::write_shot;
