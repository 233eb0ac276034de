//! The report of `sweatbox analyze`: the physics and the timing of one shot or several.
//!
//! `shots` and `actor` gather the figures from `physics` and `eval`. The other files each write them in one format.

mod actor;
mod csv;
mod html;
mod json;
mod shots;
mod text;

pub use shots::Analysis;
