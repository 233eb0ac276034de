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
    pub struct ClipSpec {
        /// Another file to take the clip from. It is matched by joint name, or retargeted between humanoids.
        pub file: Option<ScenePath>,
        /// The clip's name or index. Default: the first.
        #[schemars(extend("type" = ["string", "integer"]))]
        pub name: Option<String>,
        /// The frames that play, as the file numbers them. Default: all.
        pub trim: Option<Written<FrameRange>>,
        /// 2 is twice as fast. Default: 1.
        pub speed: Option<f64>,
        /// True to repeat for ever, or how many times it plays.
        #[serde(rename = "loop")]
        pub repeat: Option<Repeat>,
        /// In a list: the frames over which it fades in from the clip before. Default: 0.
        pub fade: Option<f64>,
        /// Whether each cycle or clip starts where the last one ended. Default: true.
        pub root_motion: Option<bool>,
        /// With `file`: `model_joint = "clip_joint"`, for joints whose names do not match.
        pub map: Named<String>,
        /// With `file`: the namespace of the character to play, where there are several.
        pub namespace: Option<String>,
        /// With `file`: metres per unit of that file. Default: from the file.
        pub unit: Option<f32>,
        /// With `file`: its up axis. Default: from the file.
        pub up: Option<Up>,
        /// The rate at which its frames were meant to play. Default: the actor's `fps`, else the file's own.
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
