//! The scene: read from TOML or built around a bare model, overridden, then checked into a `Plan`.

mod check;
mod deserialize;
mod document;
mod identity;
mod include;
mod layout;
mod library;
mod plan;
mod presets;
mod spec;
mod template;
mod track;

pub(crate) use document::Place;
pub(crate) use layout::Layout;
pub(crate) use plan::*;
pub(crate) use spec::{Corner, LightKind, Look, Overlay, PathCorrection, Reference, ScenePath, Shading, Stick, Turn};
pub(crate) use template::{Template, Token};
pub(crate) use track::print_track;

use crate::base::diagnostic::{Error, Result, Warnings};
use crate::base::pattern::Pattern;
use crate::base::time::FrameSet;
use crate::base::{files, limits};
use crate::import;
use crate::import::builtin;
use crate::model::picture::{Picture, Stamp};
use document::{Kind, Origin, Value};
use library::Library;
use spec::SceneSpec;
use std::path::{Path, PathBuf};

/// A scene that can still be changed. [`Shot::new`](crate::Shot::new) checks it and loads its files.
#[derive(Debug)]
pub struct Scene {
    document: Value,
    library: Library,
    /// The scene or model file; `None` for a built-in model or a scene from text.
    source: Option<PathBuf>,
    included: Vec<PathBuf>,
}

impl Scene {
    /// Opens a TOML scene. A model file or `builtin:NAME` stands for a scene with one actor named `main`.
    pub fn open(input: impl AsRef<Path>) -> Result<Self> {
        let input = input.as_ref();
        let extension = files::extension(input);
        let is_builtin = input.to_string_lossy().starts_with(builtin::PREFIX);
        if is_builtin || import::EXTENSIONS.contains(&extension.as_str()) {
            return Self::around_model(input, is_builtin);
        }
        let bytes =
            files::read_within(input, if extension == "toml" { limits::SCENE_BYTES } else { limits::FILE_BYTES })?;
        let document = include::parse(input, bytes).map_err(|error| match extension.as_str() {
            "toml" | "txt" | "" => error.in_file(input),
            other => Error::unknown("scene or model format", other, import::EXTENSIONS.into_iter().chain(["toml"]))
                .in_file(input),
        })?;
        Self::of(document, Some(input))
    }

    /// Reads a scene from TOML text, whose paths are relative to `folder`.
    pub fn from_toml(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        Self::of(Value::parse(text, "scene", folder.as_ref())?, None)
    }

    fn of(mut document: Value, source: Option<&Path>) -> Result<Self> {
        let mut included = Vec::new();
        include::resolve(&mut document, source.as_slice(), &mut included)?;
        Ok(Self { document, library: Library::default(), source: source.map(Path::to_owned), included })
    }

    fn around_model(model: &Path, is_builtin: bool) -> Result<Self> {
        let not_text = || Error::input("the file's name is not valid Unicode").in_file(model);
        let name = model.file_name().unwrap_or_default().to_str().ok_or_else(not_text)?;
        let origin = Origin::generated(model.display().to_string(), model.parent().unwrap_or(Path::new("")));
        let mut document = Value { kind: Kind::Table(Vec::new()), origin: origin.clone() };
        document.set(&["actor", "main", "model"], Value { kind: Kind::Text(ScenePath::literal(name)), origin })?;
        Self::of(document, (!is_builtin).then_some(model))
    }

    /// A scene for [`Job::encode`](crate::Job::encode) that holds only the frames on disk at `pattern`, or those of `frames`.
    /// It has their size, and the rate that sweatbox rendered them at.
    pub fn around_frames(pattern: impl AsRef<Path>, frames: Option<&FrameSet>) -> Result<Self> {
        let (path, mut scene) = (pattern.as_ref(), Self::from_toml("", "")?);
        let (pattern, place) = (Pattern::of_path(path, "")?, path.display().to_string());
        let found = pattern.frames_on_disk()?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.split(['#', '%']).next().unwrap_or_default().trim_end_matches(['.', '_', '-']);
        let readable = found.as_slice().iter().find_map(|&frame| {
            let bytes = files::read_bytes(&pattern.path(frame)).ok()?;
            Some((Picture::decode(&bytes).ok()?.size(), Stamp::find(&bytes)))
        });
        let ([width, height], stamp) =
            readable.ok_or_else(|| Error::input("none of the frames can be decoded").at(&place))?;
        let keys = [
            (["plate", "path"], Some(ScenePath::literal(&place))),
            (["shot", "name"], (!name.is_empty()).then(|| name.to_owned())),
            (["shot", "frames"], Some(frames.unwrap_or(&found).span().to_string())),
            (["shot", "fps"], stamp.map(|stamp| stamp.rate.to_string())),
            (["output", "size"], Some(format!("{width}x{height}"))),
        ];
        for (key, text) in keys.into_iter().filter_map(|(key, text)| Some((key, text?))) {
            scene
                .document
                .set(&key, Value { kind: Kind::Text(text), origin: Origin::generated(place.clone(), Path::new("")) })?;
        }
        Ok(scene)
    }

    /// Overrides any key, as `--set dotted.key=value` does. The value is read by that key's type, so text
    /// needs no quotes, and a path is relative to the working directory.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let place = format!("--set {key}={value}");
        let path = document::split_key(key).map_err(|error| error.at(&place))?;
        // Switching on a table, such as `burn_in`, keeps its keys.
        if path.len() == 1
            && value == "true"
            && self.document.find(&path).is_some_and(|old| matches!(old.kind, Kind::Table(_)))
        {
            return Ok(());
        }
        self.set_from(&place, &path, value)?;
        include::resolve(&mut self.document, self.source.as_deref().as_slice(), &mut self.included)
    }

    fn set_from<S: AsRef<str>>(&mut self, place: &str, path: &[S], value: &str) -> Result<()> {
        self.document.set(path, Value::typed(value, place)).map_err(|error| error.at(place))
    }

    /// The scene with its overrides as TOML. Paths are absolute, so that the text works from any folder.
    /// The artist and the date of a burn-in or slate are written out, so that it gives the same pictures anywhere.
    pub fn to_toml(&self) -> Result<String> {
        spec::print(&self.pinned_spec()?)
    }

    fn pinned_spec(&self) -> Result<SceneSpec> {
        let mut spec = self.spec()?;
        if spec::switched_on(&spec.burn_in).is_some() || spec::switched_on(&spec.slate).is_some() {
            [spec.shot.artist, spec.shot.date] = check::artist_and_date(&spec).map(Some);
        }
        Ok(spec)
    }

    /// Writes a commented starter scene, unless the file exists already.
    pub fn write_starter(path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if path.exists() {
            return Err(Error::input("the file exists already").help("name another").in_file(path));
        }
        files::write_whole(path, |out| out.write_all(include_bytes!("starter.toml")))
    }

    /// The JSON Schema of scene files, for editors.
    pub fn json_schema() -> String {
        let generator = schemars::generate::SchemaSettings::draft07().into_generator();
        let mut schema = generator.into_root_schema_for::<SceneSpec>().to_value();
        spec::drop_nulls(&mut schema);
        format!("{schema:#}")
    }

    pub(crate) fn is_read_from(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| {
            self.source.iter().chain(&self.included).any(|own| own.canonicalize().is_ok_and(|own| own == path))
        })
    }

    fn spec(&self) -> Result<SceneSpec> {
        spec::read(&self.document)
    }

    /// The scene without its views, and each view as a scene of its own over the same frames.
    pub(crate) fn check(&self, warnings: &mut Warnings) -> Result<(Plan, Vec<View<Plan>>)> {
        let mut check = |document: &Value| {
            check::check(&spec::read(document)?, &document.place(), self.source.as_deref(), &self.library, warnings)
        };
        let (mut plan, mut views) = (check(&self.document)?, Vec::new());
        plan.sources = self.source.iter().chain(&self.included).cloned().collect();
        plan.identity = identity::of(self.pinned_spec()?, &plan);
        for (name, view) in self.spec()?.view.iter() {
            let place = plan.place.key("view").key(name);
            if let Some(stranger) =
                view.actor.names().find(|actor| plan.actors.iter().all(|known| known.name != *actor))
            {
                return Err(place.key("actor").key(stranger).locate(Error::unknown(
                    "actor",
                    stranger,
                    plan.actors.iter().map(|actor| &actor.name),
                )));
            }
            let mut document = self.document.clone();
            document.apply_view(name);
            document.set(&["shot", "fps"], Value::typed(&plan.rate.to_string(), "shot.fps"))?;
            if !plan.frames_are_given {
                document.set(&["shot", "frames"], Value::typed(&plan.cut().to_string(), "shot.frames"))?;
            }
            let content = check(&document)?;
            plan.assets
                .extend(content.assets.iter().filter(|file| !plan.assets.contains(file)).cloned().collect::<Vec<_>>());
            views.push(View {
                name: name.to_owned(),
                label: view.label.clone().unwrap_or_else(|| name.to_owned()),
                content,
            });
        }
        Ok((plan, views))
    }
}
