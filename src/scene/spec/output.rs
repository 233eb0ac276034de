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
    pub struct OutputSpec {
        /// False leaves this output unwritten.
        pub enabled: Option<bool>,
        /// What `render` writes without `-o`: one path or a list.
        pub path: Option<List<ScenePath>>,
        /// The size in pixels. The camera is framed for that of `output`. Default: [1920, 1080].
        pub size: Option<Size>,
        /// False leaves the burn-ins out of this output. True, or keys to lay over `burn_in`, puts them in.
        pub burn_in: Option<Switch<BurnInSpec>>,
        /// False leaves all overlays out of this output. A list replaces those of the actors that move.
        pub overlay: Option<OutputOverlay>,
        /// A movie's reel name, for editorial. It may hold tokens, as in "{shot}".
        pub reel: Option<String>,
        /// The render quality, which all outputs share. Default: "normal".
        pub quality: Option<Quality>,
        /// Default: "h264" in .mp4, "prores" in .mov and "vp9" in .webm.
        pub codec: Option<Codec>,
        /// The constant rate factor of H.264, H.265 and VP9. Lower is better and larger. Default: 18, 20 and 22.
        pub crf: Option<u32>,
        /// Makes every frame a keyframe, for stepping backwards.
        pub all_keyframes: Option<bool>,
        /// A movie's transfer tag; the pixels stay the same. Default: that of the display, else "srgb".
        pub transfer: Option<Transfer>,
        /// The bits per channel of a PNG: 8 (the default) or 16.
        pub bit_depth: Option<u32>,
        /// The quality of a JPEG, from 1 to 100. Default: 92.
        pub jpeg_quality: Option<u32>,
        /// Gives EXR a Z channel: metres ahead of the camera.
        pub depth: Option<bool>,
        /// Makes EXR scene-linear Rec.709, before any tone map or view. Overlays and burn-ins go in a layer of their own.
        pub linear: Option<bool>,
        /// False leaves the shot's handles out.
        pub handles: Option<bool>,
        /// False leaves the scene's slate out.
        pub slate: Option<bool>,
    }

    /// One picture of several frames.
    pub struct ContactSheetSpec {
        /// A .png or .jpg file.
        pub path: Option<ScenePath>,
        /// Default: twelve, evenly spread.
        pub frames: Option<Written<FrameSet>>,
        /// Default: as square as can be.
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
