//! Lines of text on a picture, and the room that they must leave.

use crate::base::color::Color;
use glam::{IVec2, Vec2};

#[derive(Clone, Debug)]
pub struct Label {
    pub text: String,
    /// The position of the anchor, in pixels from the top left.
    pub at: Vec2,
    /// The point of the label that goes to `at`, from (0, 0) at its top left to (1, 1) at its bottom right.
    pub anchor: Vec2,
    /// The font size in pixels.
    pub size: f32,
    /// Text that is wider than this many pixels is first made smaller, and then cut short.
    pub max_width: Option<f32>,
    pub color: Color,
    pub style: LabelStyle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelStyle {
    /// The text is on a dark box, which keeps it readable over anything.
    Boxed,
    /// The text is on a dark box, and moves up or down if another label is in its place.
    Floating,
    /// The text has no box. This suits a background whose colour is known.
    Bare,
}

/// The key to one panel's symbols. Its entries are placed together, wherever they cover least.
pub struct Legend {
    /// Their own positions are not used.
    pub entries: Vec<Label>,
    pub area: Rect,
    /// The distance from one line to the next, in pixels.
    pub line_spacing: f32,
    /// The boxes around the actors on this frame, and on a sample of all the shot's frames.
    pub actors_now: Vec<Rect>,
    pub actors_ever: Vec<Rect>,
}

/// A box of pixels. It holds `min`, and ends just before `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    pub min: IVec2,
    pub max: IVec2,
}

impl Rect {
    pub fn new(corner: IVec2, size: IVec2) -> Self {
        Self { min: corner, max: corner + size }
    }

    /// The box between two corners, rounded to whole pixels.
    pub fn between(min: Vec2, max: Vec2) -> Self {
        Self { min: min.round().as_ivec2(), max: max.round().as_ivec2() }
    }

    pub fn moved(self, offset: IVec2) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    pub fn size(self) -> IVec2 {
        (self.max - self.min).max(IVec2::ZERO)
    }

    pub fn area(self) -> i64 {
        self.size().as_i64vec2().element_product()
    }

    /// The number of pixels that are in both boxes.
    pub fn overlap(self, other: Self) -> i64 {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }.area()
    }
}
