//! Turns an evaluated frame into the draw lists that `render` draws.
//!
//! `composer` lays out the picture as a sheet of panels, and `draw_list` fills one panel. A panel has:
//!
//! - the actors' `meshes`, with the stage's `look` or a `skin_shading`, and their `onion_skins`;
//! - the `plate` behind them;
//! - the lines, markers and text that are drawn over them. Those are in `overlay/`, whose header says how to add one.
//!
//! The `graphs` under the panels, the `slate` and the `contact_sheet` are laid out here too. Nothing here uses the GPU.

mod card;
mod composer;
mod contact_sheet;
mod draw_list;
mod graphs;
mod grounding;
mod legend;
mod look;
mod meshes;
mod onion_skins;
mod overlay;
mod palette;
mod plate;
mod plate_light;
mod ramp;
mod reference_balls;
mod skin_close_up;
mod skin_shading;
mod slate;
mod subject;
mod tokens;
mod view_movie;

pub use card::placeholder;
pub use composer::{Composer, thumbnail};
pub use contact_sheet::ContactSheetBuilder;
pub use overlay::{BurnInLayout, BurnIns, ViewArea, burn_in_row_height, view_areas};
pub use plate::Plates;
pub use skin_close_up::{SkinCloseUp, SkinMarks};
pub use slate::slate;
pub use tokens::value as token_value;
pub use view_movie::MovieView;
