//! Burn-ins, the slate, the plate and the sound.

use super::declare::table;
use super::path::ScenePath;
use super::values::{List, Named, Written};
use crate::base::choice::choice;
use crate::base::color::Color;

table! {
    /// Text and guides over the picture. In a slot, `{frame}` and other tokens are filled in; `{{` is a brace.
    pub struct BurnInSpec {
        /// Default: "{shot}  {version}".
        pub top_left: Option<String>,
        pub top_center: Option<String>,
        /// Default: "{artist}  {date}".
        pub top_right: Option<String>,
        /// Default: "{lens}".
        pub bottom_left: Option<String>,
        /// Default: "{timecode}".
        pub bottom_center: Option<String>,
        /// Default: "{frame}  [{range}]".
        pub bottom_right: Option<String>,
        /// False leaves the slots that are not set empty.
        pub defaults: Option<bool>,
        /// The size of the text, in pixels of a 1080p picture. Default: 26.
        pub text_size: Option<f32>,
        /// The colour of the text. Default: "white".
        pub color: Option<Written<Color>>,
        /// Font files for the scripts that the embedded font lacks. All text in the picture can use them.
        pub font: Option<List<ScenePath>>,
        /// An aspect ratio, such as 2.39, outside which the picture is darkened.
        pub mask: Option<f32>,
        /// The opacity of the mask, from 0 to 1. Default: 0.7.
        pub mask_opacity: Option<f32>,
        /// Draws the action-safe (93%) and title-safe (90%) areas.
        pub safe_areas: Option<bool>,
        pub thirds: Option<bool>,
        /// A picture file to show in a corner.
        pub logo: Option<ScenePath>,
        /// Default: "top_right".
        pub logo_corner: Option<Corner>,
    }

    /// A title frame at the start of each movie.
    pub struct SlateSpec {
        /// Default: "{shot}".
        pub title: Option<String>,
        /// `heading = "text"`: rows after the default ones. An empty text removes the row with that heading.
        pub rows: Named<String>,
        /// The thumbnail's frame. Default: the middle one.
        pub frame: Option<i32>,
        /// Font files for the scripts that the embedded font lacks.
        pub font: Option<List<ScenePath>>,
    }

    /// A background plate behind the actors. The floor then only catches shadows.
    pub struct PlateSpec {
        /// A picture, a sequence such as "bg.####.jpg", or a movie. It is fitted to the picture's width.
        pub path: Option<ScenePath>,
        /// The number of frames by which the plate plays later. At 0 a sequence has the shot's numbers, and a movie starts with `shot.frames`.
        pub offset: Option<i32>,
        /// The plate's colour space in the config of `color`. Default: linear Rec.709 for a float file, else sRGB.
        pub colorspace: Option<String>,
    }

    pub struct AudioSpec {
        /// A sound file, or a movie that has sound.
        pub path: Option<ScenePath>,
        /// Frames from the first of `shot.frames` to the sound's start.
        pub offset: Option<f64>,
    }
}

impl BurnInSpec {
    /// Takes each key that is left out from `earlier`.
    pub fn or(self, earlier: Self) -> Self {
        Self {
            top_left: self.top_left.or(earlier.top_left),
            top_center: self.top_center.or(earlier.top_center),
            top_right: self.top_right.or(earlier.top_right),
            bottom_left: self.bottom_left.or(earlier.bottom_left),
            bottom_center: self.bottom_center.or(earlier.bottom_center),
            bottom_right: self.bottom_right.or(earlier.bottom_right),
            defaults: self.defaults.or(earlier.defaults),
            text_size: self.text_size.or(earlier.text_size),
            color: self.color.or(earlier.color),
            font: self.font.or(earlier.font),
            mask: self.mask.or(earlier.mask),
            mask_opacity: self.mask_opacity.or(earlier.mask_opacity),
            safe_areas: self.safe_areas.or(earlier.safe_areas),
            thirds: self.thirds.or(earlier.thirds),
            logo: self.logo.or(earlier.logo),
            logo_corner: self.logo_corner.or(earlier.logo_corner),
        }
    }
}

choice! {
    pub enum Corner {
        TopLeft,
        TopRight,
        BottomLeft,
        BottomRight,
    }
}
