//! The scene: read from TOML or built around a bare model, overridden, then checked into a `Plan`.

mod check;
mod deserialize;
mod document;
mod layout;
mod library;
mod plan;
mod presets;
mod spec;

pub(crate) use document::Place;
pub(crate) use layout::Layout;
pub(crate) use plan::*;
pub(crate) use spec::{Overlay, PathCorrection, Reference, ScenePath, Shading, Stick, name_of};

use crate::diagnostic::{Error, Result, Warnings};
use crate::{builtin, files, import, limits};
use document::{Kind, Origin, Value};
use library::Library;
use spec::SceneSpec;
use std::path::Path;

/// A scene that can still be changed. [`Shot::new`](crate::Shot::new) checks it and loads its files.
#[derive(Debug)]
pub struct Scene {
    document: Value,
    library: Library,
    /// The scene or model file; `None` for a built-in model or a scene from text.
    source: Option<std::path::PathBuf>,
    is_bare_model: bool,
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
        let parse = || {
            limits::SCENE_BYTES.check(bytes.len())?;
            Value::parse(
                &files::decode_text(bytes)?,
                &input.display().to_string(),
                input.parent().unwrap_or(Path::new("")),
            )
        };
        let document = parse().map_err(|error| match extension.as_str() {
            "toml" | "txt" | "" => error.in_file(input),
            other => Error::unknown("scene or model format", other, import::EXTENSIONS.into_iter().chain(["toml"]))
                .in_file(input),
        })?;
        Ok(Self { document, library: Library::default(), source: Some(input.to_owned()), is_bare_model: false })
    }

    /// Reads a scene from TOML text, whose paths are relative to `folder`.
    pub fn from_toml(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {
            document: Value::parse(text, "scene", folder.as_ref())?,
            library: Library::default(),
            source: None,
            is_bare_model: false,
        })
    }

    fn around_model(model: &Path, is_builtin: bool) -> Result<Self> {
        let not_text = || Error::input("the file's name is not valid Unicode").in_file(model);
        let name = model.file_name().unwrap_or_default().to_str().ok_or_else(not_text)?;
        let origin = Origin::generated(model.display().to_string(), model.parent().unwrap_or(Path::new("")));
        let mut document = Value { kind: Kind::Table(Vec::new()), origin: origin.clone() };
        document.set(&["actor", "main", "model"], Value { kind: Kind::Text(name.to_owned()), origin })?;
        Ok(Self {
            document,
            library: Library::default(),
            source: (!is_builtin).then(|| model.to_owned()),
            is_bare_model: true,
        })
    }

    /// Overrides any key, as `--set dotted.key=value` does. The value is read by that key's type, so text
    /// needs no quotes, and a path is relative to the working directory.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let place = format!("--set {key}={value}");
        self.set_from(&place, &document::split_key(key).map_err(|error| error.at(&place))?, value)
    }

    fn set_from<S: AsRef<str>>(&mut self, place: &str, path: &[S], value: &str) -> Result<()> {
        self.document.set(path, Value::typed(value, place)).map_err(|error| error.at(place))
    }

    /// The scene with its overrides as TOML. Paths are absolute, so that the text works from any folder.
    pub fn to_toml(&self) -> Result<String> {
        spec::print(&self.spec()?)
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

    fn spec(&self) -> Result<SceneSpec> {
        spec::read(&self.document)
    }

    /// The scene without its views, and each view as a scene of its own over the same frames.
    pub(crate) fn check(&self, warnings: &mut Warnings) -> Result<(Plan, Vec<View<Plan>>)> {
        let mut check = |document: &Value| {
            check::check(&spec::read(document)?, &document.place(), self.source.as_deref(), &self.library, warnings)
        };
        let (mut plan, mut views) = (check(&self.document)?, Vec::new());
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
                document.set(&["shot", "frames"], Value::typed(&plan.frames.to_string(), "shot.frames"))?;
            }
            let content = check(&document)?;
            plan.files
                .extend(content.files.iter().filter(|file| !plan.files.contains(file)).cloned().collect::<Vec<_>>());
            views.push(View {
                name: name.to_owned(),
                label: view.label.clone().unwrap_or_else(|| name.to_owned()),
                content,
            });
        }
        Ok((plan, views))
    }
}
