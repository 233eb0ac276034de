//! A line of text on a picture.

use crate::base::color::Color;
use glam::Vec2;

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
