//! Turns a pose into vertices on the CPU. Pictures, exports and reports all read these same vertices.
//!
//! A geometry cache is played first, and morph targets are added to it.
//! Skinning follows, by linear blend, dual quaternions (Kavan et al. 2008) or
//! optimised centres of rotation (Le and Hodgins 2016). Delta mush (Mancewicz et al. 2014) and subdivision come last.
//! The folder also holds helpers for reading a mesh: its welded surface, its hull, its envelope, and its cut by a plane.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod batch;
mod cached;
mod centers;
mod deformer;
mod envelope;
mod hull;
mod morph;
mod mush;
mod plane_cut;
mod skinning;
mod subdivision;
mod surface;

pub use deformer::{DeformedPart, Deformer};
pub use envelope::Envelope;
pub use hull::{Hull, HullGroup};
pub use morph::morph;
pub use plane_cut::{EdgePoint, crossed_edges};
pub use skinning::blended;
pub use subdivision::{SmoothModel, Subdivider};
pub use surface::{Hole, Surface};
