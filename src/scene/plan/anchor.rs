//! A point on an actor that a camera, an IK handle or an attached actor can follow.

#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    /// An index into the plan's actors.
    pub actor: usize,
    /// A node of that actor. `None` is the actor itself: its centre of mass for a camera, and its origin for a handle.
    pub node: Option<usize>,
}
