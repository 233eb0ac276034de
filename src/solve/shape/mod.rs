//! Spaces of body shapes: the mean and the principal components of meshes that share one topology.
//!
//! `build` fits a space and stores it as a model whose morph targets are the components. `space` picks a body from it,
//! by coefficients, by a mesh or by a tailor's measurements. Joints follow the skin by moving least squares.
//!
//! A "point" is a vertex as the file numbers it, before an importer splits it for normals or UVs. A coefficient is in
//! standard deviations.

mod alignment;
mod build;
mod components;
mod joints;
mod landmarks;
mod mean_mesh;
mod normals;
mod points;
mod reshaping;
mod space;
mod tape;

pub use build::{FitOptions, FittedSpace, fit};
pub use points::Points;
pub use reshaping::Reshaping;
pub use space::ShapeBasis;
