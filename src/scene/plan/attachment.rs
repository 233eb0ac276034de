//! What carries an actor on each frame.

use super::anchor::Anchor;
use glam::Affine3A;

#[derive(Clone, Debug)]
pub struct Attachment {
    /// The spans are in rising order, and at least one has a carrier. The first also covers the frames before it.
    pub spans: Vec<Span>,
    /// Takes the point of the model that is held to the origin. It undoes the place of a `prim` in its file.
    pub pivot_from_model: Affine3A,
    /// Whether any of the carriers moves.
    pub has_moving_carrier: bool,
}

/// The frames from one hand-over to the next.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub first: i32,
    /// With `None`, the actor is free.
    pub carrier: Option<Anchor>,
}

impl Attachment {
    /// The index of the span that holds a frame.
    pub fn span_at(&self, frame: f64) -> usize {
        self.spans.partition_point(|span| f64::from(span.first) <= frame).saturating_sub(1)
    }

    /// The frames on which the actor is picked up, changes hands, or is let go.
    pub fn hand_overs(&self) -> impl Iterator<Item = i32> {
        self.spans[1..].iter().map(|span| span.first)
    }
}
