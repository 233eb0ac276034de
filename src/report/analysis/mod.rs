//! The report of `sweatbox analyze`: the physics and the timing of one shot or several.
//!
//! `shots` and `actor` gather the figures from `physics` and `eval`, and `gate` gives the verdicts.
//! The other files each write them in one format.

mod actor;
mod csv;
mod gate;
mod html;
mod json;
mod junit;
mod shots;
mod text;

pub use shots::Analysis;
