//! The checked `[color]` table.

#![cfg_attr(not(feature = "ocio"), allow(dead_code))]

use crate::base::display::DisplayTag;
use crate::color::{ColorTransform, ViewTransform};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct ShowColor {
    /// This holds the grade, the looks and the view.
    pub transform: Arc<ViewTransform>,
    /// The view's name, or the LUT's file name.
    pub view: String,
    /// This is `None` for a LUT.
    pub config: Option<ConfigChoices>,
    pub tag: DisplayTag,
    /// This is `None` unless `plate.colorspace` is set.
    pub plate: Option<PlateSpace>,
    /// A hash of what the transforms do. It also covers built-in configs and context variables, which no file shows.
    pub identity: String,
}

/// What was chosen from a config, in its own spelling.
#[derive(Clone, Debug, serde::Serialize)]
pub struct ConfigChoices {
    /// The config's file or built-in name.
    pub config: String,
    pub display: String,
    /// This is empty if there is no look.
    pub look: String,
    pub lighting_space: String,
    /// This is `None` if there is no grade.
    pub grade_space: Option<String>,
}

#[derive(Clone, Debug)]
pub struct PlateSpace {
    /// This converts the file's numbers to linear Rec.709.
    pub to_light: ColorTransform,
    pub route: PlateRoute,
}

/// How a plate reaches the display. OpenColorIO converts nothing from or to a space of data, such as `Raw`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlateRoute {
    AsLight,
    /// The view shows data, so it gets the file's own numbers.
    Unconverted,
    /// The plate is data, so it goes round the view.
    Unviewed,
}
