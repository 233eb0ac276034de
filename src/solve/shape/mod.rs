//! Spaces of body shapes: the mean and the principal components of meshes that share one topology.

mod build;
mod components;
mod joints;
mod normals;
mod points;
mod reshaping;
mod space;
mod tape;

pub use build::{FitOptions, FittedSpace, fit};
pub use points::Points;
pub use reshaping::Reshaping;
pub use space::ShapeBasis;
