//! The scene file's keys. These types read it, print it and make its JSON Schema, so their comments are
//! what an editor shows. A key that is left out stays `None`: defaults belong to the check.

mod actor;
mod camera;
mod clip;
mod dailies;
mod holds;
mod keyed;
mod output;
mod path;
mod physics;
mod posing;
mod print;
mod shape;
mod skinning;
mod stage;
mod values;
mod view;

pub use actor::*;
pub use camera::*;
pub use clip::*;
pub use dailies::*;
pub use holds::*;
pub use output::*;
pub use path::ScenePath;
pub use physics::*;
pub use posing::*;
pub use print::print;
pub use shape::*;
pub use skinning::*;
pub use stage::*;
pub use values::{List, Named, Scale, Size, Switch, Written, items, switched_on};
pub use view::*;

use super::document::{Kind, Value};
use crate::base::diagnostic::Result;
use crate::base::time::{FrameRange, Rate};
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

pub(crate) use table;

use crate::base::choice::choice;

table! {
    /// A sweatbox scene.
    pub struct SceneSpec {
        /// The format's version: 1.
        pub version: Option<u32>,
        /// Scene files whose keys this one takes over, unless it sets them itself.
        pub include: Option<List<ScenePath>>,
        pub shot: ShotSpec,
        pub output: OutputSpec,
        /// More outputs, each with the keys of `output` in which it differs.
        pub outputs: Named<OutputSpec>,
        pub contact_sheet: ContactSheetSpec,
        pub stage: StageSpec,
        /// In place of the studio's key, fill and rim. The first casts the shadows.
        pub light: Named<LightSpec>,
        pub plate: PlateSpec,
        pub audio: AudioSpec,
        pub burn_in: Option<Switch<BurnInSpec>>,
        pub slate: Option<Switch<SlateSpec>>,
        /// Your own tokens for burn-ins and the slate.
        pub variables: Named<String>,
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
        /// Frames added before and after `frames`. Default: 0.
        pub handles: Option<u32>,
        /// That of the first of `frames`, as "01:00:00:00"; a `;` means drop-frame. Default: frame 0 is midnight.
        pub timecode: Option<String>,
        /// For burn-ins and the slate, as "v003".
        pub version: Option<String>,
        /// Default: the user's name.
        pub artist: Option<String>,
        /// Default: today.
        pub date: Option<String>,
    }
}

pub fn require_version(document: &Value) -> Result<()> {
    // A newer file has keys that this version lacks, and its version is the better explanation.
    if let Some(Kind::Integer(version)) = document.get("version").map(|value| &value.kind) {
        let message = format!("this sweatbox reads version {VERSION} scenes, not version {version}");
        document.place().key("version").require(*version == i64::from(VERSION), message)?;
    }
    Ok(())
}

pub fn read(document: &Value) -> Result<SceneSpec> {
    require_version(document)?;
    let spec: SceneSpec = super::deserialize::from_value(document)?;
    document
        .place()
        .key("version")
        .require(spec.version.is_none_or(|version| version == VERSION), format!("the version must be {VERSION}"))?;
    Ok(SceneSpec { version: Some(VERSION), ..spec })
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
