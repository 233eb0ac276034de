//! Colour management: OpenColorIO configs, LUTs and CDLs, and the view that turns light into what a display shows.
//!
//! Light is linear Rec.709 everywhere in sweatbox. Only `ocio` knows of other colour spaces. It hands out plain
//! [`ColorTransform`]s, so the rest of the program needs neither the OpenColorIO crate nor its feature.

#![cfg_attr(not(feature = "ocio"), allow(dead_code))]

mod lattice;
#[cfg(feature = "ocio")]
pub mod ocio;
mod transform;
mod view;

pub use transform::ColorTransform;
pub use view::ViewTransform;

/// The configs that are built into OpenColorIO have names that start with this.
pub const BUILT_IN_PREFIX: &str = "ocio://";
