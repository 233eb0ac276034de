//! A whole picture: panels side by side, with text over them.

use super::DrawList;
use crate::base::color::Color;
use crate::model::picture::Picture;
use glam::{IVec2, Vec2};
use std::sync::Arc;

pub struct Sheet {
    pub size: [u32; 2],
    /// What shows between the panels.
    pub background: Color,
    pub panels: Vec<Panel>,
    /// Of the size of the panels that show it.
    pub plate: Option<Arc<Picture>>,
    /// Over the panels, and under the labels.
    pub marks: Vec<Mark>,
    pub labels: Vec<Label>,
    /// Font files for the scripts that the embedded font lacks.
    pub fonts: Vec<Arc<Vec<u8>>>,
}

impl Sheet {
    pub fn blank(size: [u32; 2], background: Color) -> Self {
        Self {
            size,
            background,
            panels: Vec::new(),
            plate: None,
            marks: Vec::new(),
            labels: Vec::new(),
            fonts: Vec::new(),
        }
    }
}

/// Something flat, at whole pixels.
#[derive(Clone)]
pub enum Mark {
    Block { corner: IVec2, size: [u32; 2], color: Color },
    Picture { corner: IVec2, picture: Arc<Picture> },
}

pub struct Panel {
    pub list: DrawList,
    /// Its top left corner on the sheet.
    pub corner: [u32; 2],
    /// Its columns before this one are left out, for a wipe.
    pub first_column: u32,
    /// The sheet's plate shows wherever the list is transparent.
    pub shows_plate: bool,
    /// It is laid over the panels before it, and does not replace them.
    pub is_inset: bool,
}

impl Panel {
    pub fn new(list: DrawList, corner: [u32; 2]) -> Self {
        Self { list, corner, first_column: 0, shows_plate: false, is_inset: false }
    }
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
    /// Pixels. Longer text is set smaller, and then cut short.
    pub most_width: Option<f32>,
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
