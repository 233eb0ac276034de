//! The files that a scene writes.

use super::actor::Overlay;
use super::dailies::BurnInSpec;
use super::declare::{schema, table};
use super::path::ScenePath;
use super::values::{List, Size, Switch, Written};
use crate::base::time::FrameSet;
use crate::media::{Codec, Transfer};
use crate::render::draw::Quality;
use crate::scene::document::SWITCH_OR_LIST_MARK;
use schemars::json_schema;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

table! {
    /// An output is a set of frames or a movie.
    pub struct OutputSpec {
        /// Set this to false to leave the output unwritten.
        pub enabled: Option<bool>,
        /// Give one path or a list. `render` writes them when it has no `-o`.
        pub path: Option<List<ScenePath>>,
        /// Set the size in pixels. The camera is framed for the size of `output`. The default is `[1920, 1080]`.
        pub size: Option<Size>,
        /// Give false to leave the burn-ins out of this output. Give true, or keys to lay over `burn_in`, to put them
        /// in.
        pub burn_in: Option<Switch<BurnInSpec>>,
        /// Give false to leave overlays, graphs and planning arcs out of this output. A list replaces the overlays of
        /// the actors that move.
        pub overlay: Option<OutputOverlay>,
        /// Give a movie's reel name, which may hold tokens. It goes in the timecode track of a `.mov`, and in a tag of
        /// an `.mp4` or `.webm`.
        pub reel: Option<String>,
        /// Choose the render quality, which all outputs share. The default is "normal".
        pub quality: Option<Quality>,
        /// Choose the movie's codec. The default is "h264" in `.mp4`, "prores" in `.mov` and "vp9" in `.webm`.
        pub codec: Option<Codec>,
        /// Set the constant rate factor of H.264, H.265 and VP9. Lower is better and larger. The defaults are 18, 20
        /// and 22.
        pub crf: Option<u32>,
        /// Set this to true to make every frame a keyframe, for stepping backwards.
        pub all_keyframes: Option<bool>,
        /// Choose a movie's transfer tag. The pixels stay the same. The default is that of the display, else "srgb".
        pub transfer: Option<Transfer>,
        /// Give a PNG 8 or 16 bits per channel. The default is 8.
        pub bit_depth: Option<u32>,
        /// Set the quality of a JPEG, from 1 to 100. The default is 92.
        pub jpeg_quality: Option<u32>,
        /// Set this to true to give an EXR a `Z` channel. It holds metres ahead of the camera, and 1e10 where there is
        /// nothing.
        pub depth: Option<bool>,
        /// Set this to true to make an EXR scene-linear Rec.709, before any tone map or view. Overlays and burn-ins go
        /// in a layer of their own.
        pub linear: Option<bool>,
        /// Set this to false to leave the shot's handles out of this output.
        pub handles: Option<bool>,
        /// Set this to false to leave the slate out of this output.
        pub slate: Option<bool>,
    }

    /// A contact sheet is one picture of several frames.
    pub struct ContactSheetSpec {
        /// Give the `.png` or `.jpg` file to write.
        pub path: Option<ScenePath>,
        /// Choose the frames. The default is twelve, evenly spread.
        pub frames: Option<Written<FrameSet>>,
        /// Set the number of columns. By default, the sheet is as square as it can be.
        pub columns: Option<u32>,
    }
}

/// An output's `overlay`.
#[derive(Clone, Debug)]
pub enum OutputOverlay {
    /// This is written as `true`.
    Scene,
    /// An empty list may be written as `false` or `"none"`.
    These(Vec<Overlay>),
}

impl<'de> Deserialize<'de> for OutputOverlay {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Forms;
        impl<'de> Visitor<'de> for Forms {
            type Value = OutputOverlay;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("true, false or a list of overlays")
            }

            fn visit_bool<E: de::Error>(self, is_on: bool) -> Result<OutputOverlay, E> {
                Ok(if is_on { OutputOverlay::Scene } else { OutputOverlay::These(Vec::new()) })
            }

            fn visit_seq<A: SeqAccess<'de>>(self, names: A) -> Result<OutputOverlay, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(names)).map(OutputOverlay::These)
            }
        }
        deserializer.deserialize_newtype_struct(SWITCH_OR_LIST_MARK, Forms)
    }
}

impl Serialize for OutputOverlay {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Scene => serializer.serialize_bool(true),
            Self::These(overlays) if overlays.is_empty() => serializer.serialize_bool(false),
            Self::These(overlays) => overlays.serialize(serializer),
        }
    }
}

schema!(for OutputOverlay, |generator| json_schema!({
    "anyOf": [{ "type": "boolean" }, generator.subschema_for::<List<Overlay>>()],
}));
