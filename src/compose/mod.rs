//! An evaluated frame to the draw lists that `render` draws: meshes, looks, plates and overlays.

mod composer;
pub mod overlay;
mod plate;

pub use composer::{Composer, thumbnail};
pub use plate::Plates;
