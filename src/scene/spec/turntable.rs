//! `[turntable]` and its passes.

use super::declare::{schema, table};
use super::stage::Look;
use super::values::List;
use crate::base::choice::{choice, name_of};
use schemars::json_schema;
use serde::de::{Error, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

table! {
    /// Turns all actors, or the lights, with no frame repeated.
    pub struct TurntableSpec {
        /// Frames in one turn. Default: an even share of `shot.frames`, else about 120.
        pub length: Option<u32>,
        /// Default: "model".
        pub turn: Option<Turn>,
        /// A look for each turn, one after another. "clay:head" is a close-up of that joint. Default: `stage.look`.
        pub passes: Option<List<Pass>>,
        /// The camera's degrees above the horizon, unless it has its own.
        pub elevation: Option<f32>,
        /// The frame whose pose is held. Default: the first of a chosen clip, else the rest pose.
        pub pose: Option<i32>,
        /// Loops the clips in place, a whole number of times in each turn.
        #[schemars(extend("x-rivals" = ["pose"]))]
        pub animate: Option<bool>,
        /// A grey and a chrome ball under the same light.
        pub balls: Option<bool>,
        /// A height ruler.
        pub ruler: Option<bool>,
        /// The numbers of triangles and joints.
        pub counts: Option<bool>,
    }
}

choice! {
    pub enum Turn {
        Model,
        Lights,
        /// A turn of the model, then one of the lights.
        Both,
    }
}

/// A look, as `clay`, or a look and the joint to show in close-up, as `clay:head`.
#[derive(Clone, Debug)]
pub struct Pass {
    pub look: Look,
    pub focus: Option<String>,
}

impl<'de> Deserialize<'de> for Pass {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        // Any later colon belongs to the joint's namespace.
        let (look, focus) = text.split_once(':').map_or((&*text, None), |(look, focus)| (look, Some(focus.trim())));
        if focus == Some("") {
            return Err(D::Error::custom(format!("`{text}` names no joint after its colon, as `clay:head` does")));
        }
        let look = Look::deserialize(look.trim().to_lowercase().into_deserializer())?;
        Ok(Self { look, focus: focus.map(str::to_owned) })
    }
}

impl Serialize for Pass {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.focus {
            Some(focus) => serializer.serialize_str(&format!("{}:{focus}", name_of(self.look))),
            None => self.look.serialize(serializer),
        }
    }
}

schema!(for Pass, |generator| json_schema!({
    "anyOf": [generator.subschema_for::<Look>(), { "type": "string", "pattern": "^[a-z]+:.+$", "examples": ["clay:head"] }],
}));
