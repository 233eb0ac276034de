//! An evaluated frame to the draw lists that `render` draws: meshes, looks, plates and overlays.

mod composer;
mod overlay;
mod plate;

pub use composer::{Composer, thumbnail};
pub use overlay::{BurnIns, ContactSheetBuilder, slate};
pub use plate::Plates;
