//! The report of `sweatbox compare`: skinning methods measured against each other and against the rest pose.
//!
//! `measure` skins each frame with every method and keeps the extremes. `spots` ranks the worst of them.
//! The other files write the result as text, JSON and HTML.

mod html;
mod json;
mod measure;
mod spots;
mod text;

pub use measure::Comparison;
