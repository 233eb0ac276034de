//! A whole picture: panels side by side, with text over them.

use super::DrawList;
use crate::color::Color;
use glam::Vec2;

pub struct Sheet {
    pub size: [u32; 2],
    /// What shows between the panels.
    pub background: Color,
    pub panels: Vec<Panel>,
    pub labels: Vec<Label>,
}

pub struct Panel {
    pub list: DrawList,
    /// Its top left corner on the sheet.
    pub corner: [u32; 2],
    /// Its columns before this one are left out, for a wipe.
    pub first_column: u32,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub text: String,
    /// Pixels.
    pub at: Vec2,
    /// The point of the label that goes there, from (0, 0) at its top left to (1, 1).
    pub anchor: Vec2,
    /// The font's size in pixels.
    pub size: f32,
    pub color: Color,
    pub setting: Setting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// On a dark plate, which keeps it readable over anything.
    Plated,
    /// On a plate, and moved aside if another label is there.
    Floating,
    /// For a background that is known.
    Bare,
}
