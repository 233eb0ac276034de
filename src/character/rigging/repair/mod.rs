//! Finds faults in skin weights, and repairs them: `+clean`, `+smooth` and `+mirror`.
//!
//! A sign-off uses the same code. It measures a fault by how far its repair moves the skin.

mod apply;
mod fill;
mod hard_edges;
mod mirror;
mod strays;

pub use apply::{Repairs, Side};
pub use fill::cleaned;
pub use hard_edges::{hard_borders, smoothed};
pub use mirror::Reflection;
pub use strays::find_strays;
