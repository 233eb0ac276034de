//! A physical puppet, after Ventrella's "Avatar Puppeteering" (2008). Joints become balls on damped springs, forces
//! move the balls, and their positions are converted back to joint rotations. The solver is position-based dynamics.
//!
//! Before the ragdoll frame there is no gravity and the puppet follows its clip. Offsets from a drag persist after its
//! release. From the ragdoll frame on, gravity acts, and the springs rest in that frame's pose.
//!
//! `joints` and `build` make the `rig` once. `simulation` runs the frames, `substeps` the time steps within one, and
//! `balls` the constraints. `reference` converts between poses and balls.

mod balls;
mod build;
mod forces;
mod joints;
mod reference;
mod rig;
mod rigid;
mod simulation;
mod substeps;

pub use forces::{DragForce, FloorPlane, Forces, Impulse};
pub use reference::Puppet;
pub use rig::{BallKind, PuppetRig};
