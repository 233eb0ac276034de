//! A whole picture: panels side by side, with decals and labels over them.

use super::label::{Label, Legend, Rect};
use super::list::DrawList;
use crate::base::color::Color;
use crate::color::ViewTransform;
use crate::model::picture::{Light, Picture};
use glam::IVec2;
use std::sync::Arc;

pub struct Sheet {
    pub size: [u32; 2],
    /// This shows between the panels.
    pub background: Color,
    pub panels: Vec<Panel>,
    /// This turns the panels' light into what is shown. Without it, they are shown as sRGB.
    pub view: Option<Arc<ViewTransform>>,
    pub plate: Option<PlateFrame>,
    /// These are drawn over the panels, and under the labels.
    pub decals: Vec<Decal>,
    pub labels: Vec<Label>,
    pub legends: Vec<Legend>,
    /// Legends and floating labels stay out of these boxes, which hold graphs and strips.
    pub reserved: Vec<Rect>,
    /// These are the bytes of font files, for the scripts that the embedded font lacks.
    pub fonts: Vec<Arc<Vec<u8>>>,
}

impl Sheet {
    pub fn blank(size: [u32; 2], background: Color) -> Self {
        Self {
            size,
            background,
            panels: Vec::new(),
            view: None,
            plate: None,
            decals: Vec::new(),
            labels: Vec::new(),
            legends: Vec::new(),
            reserved: Vec::new(),
            fonts: Vec::new(),
        }
    }

    pub fn plate_behind(&self, panel: &Panel) -> Option<&PlateFrame> {
        if panel.shows_plate { self.plate.as_ref() } else { None }
    }
}

/// One frame of the background footage, in the forms that the outputs need. Each has the size of the panels that show it.
#[derive(Clone, Default)]
pub struct PlateFrame {
    /// This is shown as it is.
    pub picture: Option<Arc<Picture>>,
    /// This goes through the sheet's view. A frame has either this or `picture`.
    pub viewed: Option<Arc<Light>>,
    /// This goes into a linear picture.
    pub linear: Option<Arc<Light>>,
}

/// A flat rectangle on a sheet, such as a mask or a logo. `corner` is its top left pixel.
#[derive(Clone)]
pub enum Decal {
    Block { corner: IVec2, size: [u32; 2], color: Color },
    Picture { corner: IVec2, picture: Arc<Picture> },
}

impl Decal {
    pub fn block(rect: Rect, color: Color) -> Self {
        Self::Block { corner: rect.min, size: rect.size().as_uvec2().into(), color }
    }
}

/// One view on a sheet.
pub struct Panel {
    pub list: DrawList,
    /// The panel's top left pixel on the sheet.
    pub corner: [u32; 2],
    /// The panel's columns before this one are left out, which makes a wipe.
    pub first_column: u32,
    /// If true, the sheet's plate shows wherever the panel is transparent.
    pub shows_plate: bool,
    /// A finished picture of the panel's size. It shows, as it is, wherever the panel is transparent.
    pub picture: Option<Arc<Picture>>,
    /// If true, the panel is blended over the earlier ones. Otherwise it replaces their pixels.
    pub is_inset: bool,
    /// If true, the whole panel is an overlay, such as a graph, and no view changes it.
    pub is_overlay: bool,
}

impl Panel {
    pub fn new(list: DrawList, corner: [u32; 2]) -> Self {
        Self { list, corner, first_column: 0, shows_plate: false, picture: None, is_inset: false, is_overlay: false }
    }
}
