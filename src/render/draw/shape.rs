//! The flat shapes of the overlays, and the pen that draws them.

use crate::base::color::Color;
use glam::Vec3;

/// A hidden shape is clearly dimmer than a visible one, and can still be followed.
const DEFAULT_WHEN_HIDDEN: f32 = 0.55;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeKind {
    /// A line from the first point to the second, with round ends.
    Segment,
    Triangle,
    Marker(Marker),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Disc,
    Ring,
    Diamond,
    /// A disc with two dark quarters, which is the engineer's symbol for a centre of mass.
    Quartered,
}

/// A shape that has been projected into the picture.
#[derive(Clone, Copy, Debug)]
pub struct CanvasShape {
    pub kind: ShapeKind,
    /// X and Y are in pixels from the top left, and Z is in metres ahead of the camera. Unused points repeat the last one.
    pub points: [Vec3; 3],
    /// The radii in pixels at the first and the second point. For a ring, the second is half the width of its line.
    pub radii: [f32; 2],
    pub color: Color,
    /// The fraction of its opacity that is left where a mesh is in front of it.
    pub when_hidden: f32,
}

/// The look of a line or a marker.
#[derive(Clone, Copy, Debug)]
pub struct Pen {
    pub color: Color,
    /// The line width, in pixels of a 1080p picture.
    pub width: f32,
    /// The fraction of the opacity that is left where a mesh is in front.
    pub when_hidden: f32,
    /// If true, shapes get a dark outline, which keeps them readable over both light and dark.
    pub outlined: bool,
}

impl Pen {
    pub const fn new(color: Color, width: f32) -> Self {
        Self { color, width, when_hidden: DEFAULT_WHEN_HIDDEN, outlined: true }
    }

    pub const fn width(self, width: f32) -> Self {
        Self { width, ..self }
    }

    pub const fn when_hidden(self, when_hidden: f32) -> Self {
        Self { when_hidden, ..self }
    }

    /// Gives the same pen without an outline.
    pub const fn plain(self) -> Self {
        Self { outlined: false, ..self }
    }
}
