//! Decides on the CPU which triangles to submit to a software rasteriser.
//!
//! In a crowd or a set, most triangles face away, lie between the samples or are hidden, and lavapipe pays for each.
//! A rasteriser that keeps only depth finds them in a small part of that time. It is conservative: a triangle is left
//! out only if it cannot change the picture.
//!
//! - `setup` projects the triangles and sorts them into bands.
//! - `band` rasterises them, eight samples at a time with `lanes`.
//! - `culler` runs those two over one target, and `panel` over all of a panel's targets.
//! - `visible_part` holds the result for one mesh.
//! - `walls` runs it over the largest triangles alone, before the shadows are fitted.

mod band;
mod culler;
mod lanes;
mod panel;
mod samples;
mod setup;
mod visible_part;
mod walls;

pub use culler::Culler;
pub use panel::{PanelSelection, Selection};
pub use walls::sight;
