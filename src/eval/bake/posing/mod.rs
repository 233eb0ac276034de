//! Bakes inverse kinematics and puppets, by passing the scene's handles and forces to the solvers in `crate::solve`.
//!
//! `unheld` takes the actors in the `order` of their dependence. For each, `targets` reads where the joints that it
//! reaches for are, `ik` solves its `groups` of handles with the `terms` that those and `feet` give, and `puppet` then
//! simulates the result. Once holds are known, `contacts` solves again the handles whose targets have moved on screen.

mod contacts;
mod context;
mod feet;
mod groups;
mod ik;
mod order;
mod puppet;
mod targets;
mod terms;
mod unheld;

pub use contacts::{keep_contacts, warn_of_misses};
pub use unheld::{Solved, solve};
