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
    /// A sweatbox scene.
    pub struct SceneSpec {
        /// The format's version: 1.
        pub version: Option<u32>,
        /// Scene files that this one is laid over. A later file wins over an earlier one.
        pub include: Option<List<ScenePath>>,
        /// Dotted keys to remove from the earlier layers, as in ["actor.hero.holds"].
        pub unset: Option<List<String>>,
        pub shot: ShotSpec,
        pub output: OutputSpec,
        /// More outputs, each with the keys of `output` in which it differs.
        pub outputs: Named<OutputSpec>,
        pub contact_sheet: ContactSheetSpec,
        pub stage: StageSpec,
        /// Lights that replace the default key, fill and rim lights. The first casts the shadows.
        pub light: Named<LightSpec>,
        /// If it is left out, pictures are sRGB.
        pub color: Option<ColorSpec>,
        pub plate: PlateSpec,
        pub audio: AudioSpec,
        pub burn_in: Option<Switch<BurnInSpec>>,
        pub slate: Option<Switch<SlateSpec>>,
        /// Your own tokens for burn-ins, the slate and paths.
        pub variables: Named<String>,
        /// If it is left out, the camera frames the action of the whole shot.
        pub camera: Option<CameraSpec>,
        /// More cameras, chosen by `shot.cuts`.
        pub cameras: Named<CameraSpec>,
        pub turntable: Option<TurntableSpec>,
        pub physics: PhysicsSpec,
        /// Planning arcs, which need no actor.
        pub arc: Named<ArcSpec>,
        /// Characters, props and sets.
        pub actor: Named<ActorSpec>,
        /// Panels. Each shows the scene with some keys changed.
        pub view: Named<ViewSpec>,
        pub layout: LayoutSpec,
        /// For each warning's name, and for `others`: "off", "warn" or "error". Default: "warn".
        pub warnings: WarningsSpec,
    }

    pub struct ShotSpec {
        /// Stands for `{shot}` in output paths. Default: the input file's name.
        pub name: Option<String>,
        /// The first and last frame, both included. Default: the span of the clips.
        pub frames: Option<Written<FrameRange>>,
        /// Frames per second. Default: the first file's own rate, else 24.
        pub fps: Option<Written<Rate>>,
        /// `frame = "camera"`: which of `cameras` is used from each frame on.
        #[schemars(extend("x-merge" = "keyed"))]
        pub cuts: Named<String>,
        /// Frames added before and after `frames`. Default: 0.
        pub handles: Option<u32>,
        /// The timecode of the first of `frames`, as "01:00:00:00"; a `;` means drop-frame. Default: frame 0 is midnight.
        pub timecode: Option<String>,
        /// The version that burn-ins, the slate and paths show, as "v003".
        pub version: Option<String>,
        /// Default: the user's name.
        pub artist: Option<String>,
        /// Default: today.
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
