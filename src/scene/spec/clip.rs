//! An actor's `clip`, in each of the forms in which it can be written.

use super::declare::{MERGE_KEYWORD, schema, table};
use super::path::ScenePath;
use super::values::{Named, Up, Written};
use crate::base::time::{FrameRange, Rate};
use schemars::json_schema;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

table! {
    /// A clip is one animation, from the model or from another file.
    pub struct ClipSpec {
        /// Take the clip from this file. It is matched by joint name, or retargeted between humanoids.
        pub file: Option<ScenePath>,
        /// Choose the clip by name or index. The default is the first that moves anything.
        #[schemars(extend("type" = ["string", "integer"]))]
        pub name: Option<String>,
        /// Play only these frames, as the file numbers them. By default, all of them play.
        pub trim: Option<Written<FrameRange>>,
        /// Play the clip this many times as fast. The default is 1.
        pub speed: Option<f64>,
        /// Give true to repeat the clip for ever, or give the number of cycles.
        #[serde(rename = "loop")]
        pub repeat: Option<Repeat>,
        /// In a list, fade in from the clip before over this many frames. The default is 0.
        pub fade: Option<f64>,
        /// Say whether each cycle or clip goes on from where the last one ended. The default is true.
        pub root_motion: Option<bool>,
        /// Pair the joints whose names do not match those in `file`, as in `{ model_joint = "clip_joint" }`.
        pub map: Named<String>,
        /// Choose the character to play, if `file` holds several. The default is the namespace of the model's joints.
        pub namespace: Option<String>,
        /// Give the length of one unit of `file`, in metres. By default, it comes from that file.
        pub unit: Option<f32>,
        /// Name the up axis of `file`. By default, it comes from that file.
        pub up: Option<Up>,
        /// Give the rate at which the clip's frames were meant to play. The default is the actor's `fps`, else the
        /// file's own.
        pub fps: Option<Written<Rate>>,
    }
}

/// A clip, written as a name, an index, a table or `false`.
#[derive(Clone, Debug)]
pub enum ClipChoice {
    RestPose,
    Clip(Box<ClipSpec>),
}

impl ClipChoice {
    pub fn spec(&self) -> Option<&ClipSpec> {
        if let Self::Clip(spec) = self { Some(spec) } else { None }
    }
}

impl<'de> Deserialize<'de> for ClipChoice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Forms;
        impl<'de> Visitor<'de> for Forms {
            type Value = ClipChoice;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a clip's name or index, a table, or false")
            }

            fn visit_bool<E: de::Error>(self, plays: bool) -> Result<ClipChoice, E> {
                Ok(if plays { ClipChoice::Clip(Box::default()) } else { ClipChoice::RestPose })
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<ClipChoice, E> {
                Ok(ClipChoice::Clip(Box::new(ClipSpec { name: Some(name.to_owned()), ..ClipSpec::default() })))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<ClipChoice, A::Error> {
                Deserialize::deserialize(de::value::MapAccessDeserializer::new(map)).map(ClipChoice::Clip)
            }
        }
        deserializer.deserialize_identifier(Forms)
    }
}

impl Serialize for ClipChoice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self::Clip(spec) = self else { return serializer.serialize_bool(false) };
        let written = toml::Table::try_from(spec).map_err(serde::ser::Error::custom)?;
        let key_count = written.values().filter(|value| !value.as_table().is_some_and(toml::Table::is_empty)).count();
        match &spec.name {
            Some(name) if key_count == 1 => serializer.serialize_str(name),
            _ => spec.serialize(serializer),
        }
    }
}

schema!(for ClipChoice, |generator| json_schema!({
    MERGE_KEYWORD: "clip",
    "anyOf": [{ "type": ["string", "integer", "boolean"] }, generator.subschema_for::<ClipSpec>()]
}));

#[derive(Clone, Copy, Debug, Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub enum Repeat {
    ForEver(bool),
    Cycles(f64),
}

impl<'de> Deserialize<'de> for Repeat {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Forms;
        impl Visitor<'_> for Forms {
            type Value = Repeat;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("true, false or a number of cycles")
            }

            fn visit_bool<E: de::Error>(self, is_on: bool) -> Result<Repeat, E> {
                Ok(Repeat::ForEver(is_on))
            }

            fn visit_i64<E: de::Error>(self, cycles: i64) -> Result<Repeat, E> {
                Ok(Repeat::Cycles(cycles as f64))
            }

            fn visit_f64<E: de::Error>(self, cycles: f64) -> Result<Repeat, E> {
                Ok(Repeat::Cycles(cycles))
            }
        }
        deserializer.deserialize_bool(Forms)
    }
}
