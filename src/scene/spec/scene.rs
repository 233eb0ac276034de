//! The top level of a scene file, `[shot]`, and the format's version.

use super::actor::ActorSpec;
use super::camera::CameraSpec;
use super::color::ColorSpec;
use super::dailies::{AudioSpec, BurnInSpec, PlateSpec, SlateSpec};
use super::declare::table;
use super::output::{ContactSheetSpec, OutputSpec};
use super::path::ScenePath;
use super::physics::{ArcSpec, PhysicsSpec};
use super::stage::{LightSpec, StageSpec};
use super::turntable::TurntableSpec;
use super::values::{List, Named, Switch, Written};
use super::view::{LayoutSpec, ViewSpec};
use super::warnings::WarningsSpec;
use crate::base::diagnostic::Result;
use crate::base::time::{FrameRange, Rate};
use crate::scene::document::{Kind, Place, Value, from_value};

/// The version of scene files and drag tracks that this build reads and writes.
pub const VERSION: u32 = 1;

table! {
    /// A scene describes one shot: its actors, cameras, look and outputs.
    pub struct SceneSpec {
        /// Give the version of the scene format, which is 1.
        pub version: Option<u32>,
        /// List the scene files that this one is laid over. A later file wins over an earlier one.
        pub include: Option<List<ScenePath>>,
        /// List dotted keys to remove from the earlier layers, as in `["actor.hero.holds"]`.
        pub unset: Option<List<String>>,
        /// This table holds the shot's name, frames and rate.
        pub shot: ShotSpec,
        /// This table says what is written, and at what size and quality.
        pub output: OutputSpec,
        /// Add more outputs by name. Each needs only the keys in which it differs from `output`.
        pub outputs: Named<OutputSpec>,
        /// This table asks for one picture that shows several frames.
        pub contact_sheet: ContactSheetSpec,
        /// This table holds the look, the floor and the background.
        pub stage: StageSpec,
        /// Add up to eight lights by name. They replace the default key, fill and rim lights, and the first casts the
        /// shadows.
        pub light: Named<LightSpec>,
        /// This table shows the light through an OpenColorIO view or a LUT. Without it, pictures are sRGB.
        pub color: Option<ColorSpec>,
        /// This table puts a picture or a movie behind the actors.
        pub plate: PlateSpec,
        /// This table gives movies their sound.
        pub audio: AudioSpec,
        /// Write text and guides on the picture. Give `true` for the defaults, or a table to change them.
        pub burn_in: Option<Switch<BurnInSpec>>,
        /// Start each movie with a title frame. Give `true` for the defaults, or a table to change them.
        pub slate: Option<Switch<SlateSpec>>,
        /// Define your own tokens for burn-ins, the slate and paths.
        pub variables: Named<String>,
        /// This camera is used until the first cut. Without it, a camera frames the action of the whole shot.
        pub camera: Option<CameraSpec>,
        /// Add more cameras by name, and choose them with `shot.cuts`.
        pub cameras: Named<CameraSpec>,
        /// This table turns the shot into a turntable.
        pub turntable: Option<TurntableSpec>,
        /// This table holds gravity, the graphs, and the thresholds of findings.
        pub physics: PhysicsSpec,
        /// Add planning arcs by name. They need no actor.
        pub arc: Named<ArcSpec>,
        /// Add characters, props and sets by name.
        pub actor: Named<ActorSpec>,
        /// Add panels by name. Each shows the scene again with some keys changed, or shows a movie.
        pub view: Named<ViewSpec>,
        /// This table arranges the views in the picture.
        pub layout: LayoutSpec,
        /// Set each warning, by its name, to "off", "warn" or "error". The key `others` sets the rest, and is "warn" by
        /// default.
        pub warnings: WarningsSpec,
    }

    /// A shot has a name, a range of frames and a rate.
    pub struct ShotSpec {
        /// Name the shot, for the token `{shot}`. The default is the input file's name.
        pub name: Option<String>,
        /// Give the first and the last frame, as in "1001-1048". The default is the span of the clips, else that of the
        /// keys, else frame 1.
        pub frames: Option<Written<FrameRange>>,
        /// Give the frames per second, as 24, 23.976 or "24000/1001". The default is the first animated file's own
        /// rate, else 24. glTF has no rate of its own.
        pub fps: Option<Written<Rate>>,
        /// Choose one of `cameras` from each frame on, as in `{ 1001 = "wide", 1025 = "close" }`.
        #[schemars(extend("x-merge" = "keyed"))]
        pub cuts: Named<String>,
        /// Add this many frames before and after `frames`. The default is 0.
        pub handles: Option<u32>,
        /// Give the timecode of the first of `frames`, as in "01:00:00:00". A `;` means drop-frame. By default, frame 0
        /// is midnight.
        pub timecode: Option<String>,
        /// Give the version that burn-ins, the slate and paths show, as in "v003".
        pub version: Option<String>,
        /// Name the artist, for the token `{artist}`. The default is the user's name.
        pub artist: Option<String>,
        /// Give the date, for the token `{date}`. The default is today.
        pub date: Option<String>,
    }
}

/// Refuses a file of another version. This comes before its keys are read, since it explains any unknown ones.
pub fn require_version(document: &Value) -> Result<()> {
    match document.get("version").map(|value| &value.kind) {
        Some(&Kind::Number(version)) if version != f64::from(VERSION) => {
            let message = format!("this sweatbox reads version {VERSION} scenes, not version {version}");
            Err(Place::root(document).key("version").error(message))
        }
        _ => Ok(()),
    }
}

/// Reads a merged document into the scene's keys.
pub fn read(document: &Value) -> Result<SceneSpec> {
    require_version(document)?;
    let spec: SceneSpec = from_value(document)?;
    if spec.version.is_some_and(|version| version != VERSION) {
        return Err(Place::root(document).key("version").error(format!("the version must be {VERSION}")));
    }
    Ok(SceneSpec { version: Some(VERSION), ..spec })
}
