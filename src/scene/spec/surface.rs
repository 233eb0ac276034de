//! A value of an actor's `materials`: a colour, or else the path of a texture.

use super::path::ScenePath;
use crate::base::color::Color;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;
use std::path::Path;

#[derive(Clone, Debug, PartialEq)]
pub enum Surface {
    Color(Color),
    Texture(ScenePath),
}

impl<'de> Deserialize<'de> for Surface {
    /// A picture's name has an extension, and a colour has none.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let path = ScenePath::deserialize(deserializer)?;
        match path.text.parse() {
            Ok(color) => Ok(Self::Color(color)),
            Err(_) if Path::new(&path.text).extension().is_some() => Ok(Self::Texture(path)),
            Err(error) => Err(serde::de::Error::custom(error)),
        }
    }
}

impl Serialize for Surface {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Color(color) => serializer.collect_str(color),
            Self::Texture(path) => path.serialize(serializer),
        }
    }
}

impl JsonSchema for Surface {
    fn schema_name() -> Cow<'static, str> {
        "Surface".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "string",
            "description": "Give a colour, or the path of a texture.",
            "examples": ["#c98f6b", "/show/skin.png"],
        })
    }
}
