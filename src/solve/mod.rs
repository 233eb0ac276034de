//! Poses and shapes that are solved for, not keyed.
//!
//! `ik` fits a pose to handles by damped least squares. `puppet` simulates joints as balls on springs. `shape` fits
//! a space of body shapes by principal component analysis.

pub mod ik;
pub mod puppet;
pub mod shape;
