//! An actor's `attach`: one carrier, or a table of `frame = carrier`.

use super::declare::{MERGE_KEYWORD, schema};
use super::values::Named;
use schemars::json_schema;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use std::fmt;

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Attach {
    /// "actor" or "actor.joint".
    To(String),
    /// `false` is no carrier. `true` is refused by the check.
    Switch(bool),
    /// What carries the actor from each frame on.
    Keyed(Named<Attach>),
}

impl<'de> Deserialize<'de> for Attach {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Forms;
        impl<'de> Visitor<'de> for Forms {
            type Value = Attach;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("\"actor\", \"actor.joint\", false, or a table of frame = one of those")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<Attach, E> {
                Ok(Attach::To(name.to_owned()))
            }

            fn visit_bool<E: de::Error>(self, is_on: bool) -> Result<Attach, E> {
                Ok(Attach::Switch(is_on))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Attach, A::Error> {
                Deserialize::deserialize(de::value::MapAccessDeserializer::new(map)).map(Attach::Keyed)
            }
        }
        deserializer.deserialize_identifier(Forms)
    }
}

schema!(for Attach, |_| {
    let carrier = json_schema!({ "type": ["string", "boolean"] });
    let keys = json_schema!({
        "type": "object",
        "patternProperties": { "^-?[0-9]+$": carrier },
        "additionalProperties": false,
    });
    json_schema!({ MERGE_KEYWORD: "keyed", "anyOf": [carrier, keys] })
});
