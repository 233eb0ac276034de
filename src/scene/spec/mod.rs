//! The scene file's keys. These types read it, print it and make its JSON Schema, so their comments are
//! what an editor shows. A key that is left out stays `None`: defaults belong to the check.

mod actor;
mod camera;
mod clip;
mod holds;
mod keyed;
mod physics;
mod print;
mod skinning;
mod values;
mod view;

pub use actor::*;
pub use camera::*;
pub use clip::*;
pub use holds::*;
pub use physics::*;
pub use print::print;
pub use skinning::*;
pub use values::{List, Named, Scale, ScenePath, Size, Written, items};
pub use view::*;

use super::document::{Kind, Value};
use crate::color::Color;
use crate::diagnostic::Result;
use crate::time::{FrameRange, Rate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;

/// Declares a table of the scene: every key is optional, and an unknown key is an error.
macro_rules! table {
    ($($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name { $($fields)* }
    )*};
}

/// Declares a key's named choices.
macro_rules! choice {
    ($($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($variants)* }
    )*};
}
pub(crate) use {choice, table};

table! {
    /// A sweatbox scene.
    pub struct SceneSpec {
        /// The format's version: 1.
        pub version: Option<u32>,
        pub shot: ShotSpec,
        pub output: OutputSpec,
        pub stage: StageSpec,
        /// Left out, the camera frames the action of the whole shot.
        pub camera: Option<CameraSpec>,
        /// More cameras, chosen by `shot.cuts`.
        pub cameras: Named<CameraSpec>,
        pub turntable: Option<TurntableSpec>,
        pub physics: PhysicsSpec,
/// Planning arcs, which need no actor.
pub arc: Named<ArcSpec>,
/// Characters, props and sets alike.
        pub actor: Named<ActorSpec>,
        /// Panels, each the scene again with some keys changed.
        pub view: Named<ViewSpec>,
        pub layout: LayoutSpec,
    }

    pub struct ShotSpec {
        /// Stands for `{shot}` in output paths. Default: the input file's name.
        pub name: Option<String>,
        /// Both ends included. Default: the span of the clips.
        pub frames: Option<Written<FrameRange>>,
        /// Default: the first file's own rate, else 24.
        pub fps: Option<Written<Rate>>,
        /// `frame = "camera"`: which of `cameras` is used from each frame on.
        pub cuts: Named<String>,
    }

    pub struct OutputSpec {
        /// What `render` writes without `-o`: one path or a list.
        pub path: Option<List<ScenePath>>,
        /// Default: [1920, 1080].
        pub size: Option<Size>,
    }

    pub struct StageSpec {
        /// A floor that takes shadows. Left out, it is on, and drops under a model that is not built on y = 0.
        pub floor: Option<bool>,
        /// Metres. Default: 0.
        pub floor_height: Option<f32>,
        /// The floor's metric grid. Default: on, unless the background is transparent.
        pub grid: Option<bool>,
        /// Default: "#3a3d42".
        pub background: Option<Written<Color>>,
    }

    /// Turns all actors once over the shot, with no frame repeated.
    pub struct TurntableSpec {
        /// The frame whose pose is held. Default: the first of the clips.
        pub pose: Option<i32>,
    }
}

pub fn read(document: &Value) -> Result<SceneSpec> {
    // A newer file has keys that this version lacks, and its version is the better explanation.
    if let Some(Kind::Integer(version)) = document.get("version").map(|value| &value.kind) {
        let message = format!("this sweatbox reads version {VERSION} scenes, not version {version}");
        document.place().key("version").require(*version == i64::from(VERSION), message)?;
    }
    let spec: SceneSpec = super::deserialize::from_value(document)?;
    document
        .place()
        .key("version")
        .require(spec.version.is_none_or(|version| version == VERSION), format!("the version must be {VERSION}"))?;
    Ok(SceneSpec { version: Some(VERSION), ..spec })
}

/// A choice as the scene writes it.
pub fn name_of(choice: impl Serialize) -> String {
    serde_json::to_value(choice).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}

/// The axis that points up in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Up {
    X,
    Y,
    Z,
}

/// TOML has no null, so a schema for it need not offer one for each optional key, nor list defaults of it.
pub fn drop_nulls(schema: &mut serde_json::Value) {
    match schema {
        serde_json::Value::Array(items) => {
            items.retain(|item| item != "null" && item["type"] != "null");
            items.iter_mut().for_each(drop_nulls);
        }
        serde_json::Value::Object(fields) => {
            fields.shift_remove("default");
            fields.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}
