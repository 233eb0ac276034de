//! Bakes inverse kinematics and puppets, by passing the scene's handles and forces to the solvers in `crate::solve`.
//!
//! `order` takes each actor after those that it reaches for. `ik` solves an actor's handles, with the targets that
//! `terms` and `feet` give them, and `puppet` then simulates the result.

mod context;
mod feet;
mod ik;
mod order;
mod puppet;
mod terms;

pub use order::solve;
