//! The last deformer: Catmull-Clark subdivision (Catmull and Clark 1978), by OpenSubdiv's rules.
//!
//! The file's polygons are the cage. The other deformers move the cage, and stencils then give the refined points.
//! Framing, masses and glTF need a whole model, so the skin weights and morph targets are refined too, once.

mod cage;
mod refinement;
mod smooth_mesh;
mod smooth_model;
mod stencils;
mod subdivider;

pub use smooth_model::SmoothModel;
pub use subdivider::Subdivider;
