//! Builds transforms from OpenColorIO configs and from LUT and CDL files. This is the only user of the `ocio` crate.

mod config;
mod display_tag;
mod lighting;
mod steps;

pub use config::Config;
pub use lighting::LightingSpace;
pub use steps::{Steps, correction_ids};
