//! The keys of a scene file.
//!
//! Each key is declared once, as a field. serde reads and prints it, and schemars makes the JSON Schema from it, so a
//! field's comment is what an editor shows. The field's type also decides how the key merges.
//! A key that is left out stays `None`: its default is filled in by `check`.

mod actor;
mod attach;
mod camera;
mod clip;
mod color;
mod dailies;
mod declare;
mod holds;
mod keyed;
mod output;
mod path;
mod physics;
mod posing;
mod scene;
mod shape;
mod sign_off;
mod skinning;
mod stage;
mod surface;
mod turntable;
mod values;
mod view;
mod warnings;

pub use actor::*;
pub use attach::Attach;
pub use camera::*;
pub use clip::*;
#[cfg(feature = "ocio")]
pub use color::*;
pub use dailies::*;
pub use declare::{MERGE_KEYWORD, NEEDS_KEYWORD, RIVALS_KEYWORD, editor_schema};
pub use holds::*;
pub use output::*;
pub use path::ScenePath;
pub use physics::*;
pub use posing::*;
pub use scene::*;
pub use shape::*;
pub use sign_off::*;
pub use skinning::*;
pub use stage::*;
pub use surface::Surface;
pub use turntable::*;
pub use values::{List, Named, Scale, Up, Written, items, switched_on};
pub use view::*;
pub use warnings::*;
