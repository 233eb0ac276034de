//! `[turntable]` and its passes.

use super::declare::{schema, table};
use super::stage::Look;
use super::values::List;
use crate::base::choice::{choice, name_of};
use schemars::json_schema;
use serde::de::{Error, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

table! {
    /// A turntable turns all actors, or the lights, with no frame repeated.
    pub struct TurntableSpec {
        /// Set the number of frames in one turn. The default is an even share of `shot.frames`, else about 120.
        pub length: Option<u32>,
        /// Choose what turns. The default is "model".
        pub turn: Option<Turn>,
        /// List a look for each turn. "clay:head" is a close-up of that joint. The default is `stage.look`.
        pub passes: Option<List<Pass>>,
        /// Put the camera at these degrees above the horizon, unless it has its own.
        pub elevation: Option<f32>,
        /// Hold the pose of this frame. The default is the first frame of a chosen clip, else the rest pose.
        pub pose: Option<i32>,
        /// Set this to true to loop the clips in place, a whole number of times in each turn.
        #[schemars(extend("x-rivals" = ["pose"]))]
        pub animate: Option<bool>,
        /// Set this to true to show an 18% grey ball and a chrome ball under the same light.
        pub balls: Option<bool>,
        /// Set this to true to show a height ruler. It has finer steps in a close-up.
        pub ruler: Option<bool>,
        /// Set this to true to show the numbers of triangles and joints.
        pub counts: Option<bool>,
    }
}

choice! {
    /// A turntable turns the model, the lights or both.
    pub enum Turn {
        /// The model turns under still lights.
        Model,
        /// The lights turn around a still model.
        Lights,
        /// The model turns once, and then the lights do.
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
