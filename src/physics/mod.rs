//! What a body weighs, and what its motion implies.

mod mass;
mod solid;
mod triangle_tree;

pub use mass::Masses;
