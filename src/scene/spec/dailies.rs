//! Burn-ins, the slate, the plate and the sound.

use super::declare::table;
use super::path::ScenePath;
use super::values::{List, Named, Written};
use crate::base::choice::choice;
use crate::base::color::Color;

table! {
    /// Burn-ins are text and guides over the picture. Tokens such as `{frame}` are filled in.
    pub struct BurnInSpec {
        /// Set the text at the top left. The default is "{shot}  {version}".
        pub top_left: Option<String>,
        /// Set the text at the top centre. By default, it shows the look in a turntable of several passes, and the name
        /// and timecode of a sequence.
        pub top_center: Option<String>,
        /// Set the text at the top right. The default is "{artist}  {date}".
        pub top_right: Option<String>,
        /// Set the text at the bottom left. The default is "{lens}".
        pub bottom_left: Option<String>,
        /// Set the text at the bottom centre. The default is "{timecode}".
        pub bottom_center: Option<String>,
        /// Set the text at the bottom right. The default is "{frame}  [{range}]".
        pub bottom_right: Option<String>,
        /// Set this to false to leave empty each slot that you do not set.
        pub defaults: Option<bool>,
        /// Set the size of the text, in pixels of a 1080p picture. The default is 26.
        pub text_size: Option<f32>,
        /// Set the colour of the text. The default is "white".
        pub color: Option<Written<Color>>,
        /// List font files for the scripts that the embedded font lacks. All text in the picture can use them.
        pub font: Option<List<ScenePath>>,
        /// Darken each view outside this aspect ratio, such as 2.39. Graphs, strips and legends stay bright.
        pub mask: Option<f32>,
        /// Set the opacity of the mask, from 0 to 1. The default is 0.7.
        pub mask_opacity: Option<f32>,
        /// Set this to true to draw the action-safe (93%) and title-safe (90%) areas, within the mask.
        pub safe_areas: Option<bool>,
        /// Set this to true to draw lines at the thirds, within the mask.
        pub thirds: Option<bool>,
        /// Show this picture file in a corner.
        pub logo: Option<ScenePath>,
        /// Choose the logo's corner. The default is "top_right".
        pub logo_corner: Option<Corner>,
    }

    /// The slate is a title frame at the start of each movie.
    pub struct SlateSpec {
        /// Set the title. The default is "{shot}".
        pub title: Option<String>,
        /// Add rows after the default ones, as in `{ Notes = "text" }`. An empty text removes the row with that
        /// heading.
        pub rows: Named<String>,
        /// Choose the frame of the thumbnail. The default is the middle one.
        pub frame: Option<i32>,
        /// List font files for the scripts that the embedded font lacks.
        pub font: Option<List<ScenePath>>,
    }

    /// A plate is shown behind the actors. The floor then only catches shadows.
    pub struct PlateSpec {
        /// Give a picture, a sequence such as "bg.####.jpg", or a movie. It is fitted to the picture's width.
        pub path: Option<ScenePath>,
        /// Play the plate this many frames later. At 0, a sequence has the shot's numbers, and a movie starts with
        /// `shot.frames`.
        pub offset: Option<i32>,
        /// Name the plate's colour space in the config of `color`. The default is linear Rec.709 for a float file, else
        /// sRGB.
        pub colorspace: Option<String>,
    }

    /// The sound goes into each movie.
    pub struct AudioSpec {
        /// Give a sound file, or a movie that has sound. It is resampled to 48 kHz, and padded or trimmed to the
        /// picture.
        pub path: Option<ScenePath>,
        /// Start the sound this many frames after the first of `shot.frames`.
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
