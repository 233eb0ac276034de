//! `Scene`: opens a scene, changes its keys, prints it and checks it.

use super::document::{Kind, Origin, Place, Value, split_key};
use super::library::Library;
use super::merge::{self, KeyType, Layers};
use super::plan::{Plan, View};
use super::print::print;
use super::spec::{self, ScenePath, SceneSpec, ViewSpec};
use super::{check, identity};
use crate::base::diagnostic::{Error, Result, Warnings};
use crate::base::path_tokens::PathTokens;
use crate::base::pattern::Pattern;
use crate::base::time::FrameSet;
use crate::base::{files, limits};
use crate::import;
use crate::import::builtin;
use crate::model::picture::{Picture, Stamp};
use std::path::{Path, PathBuf};

/// A scene that can still be changed. [`Shot::new`](crate::Shot::new) checks it and loads its files.
#[derive(Debug)]
pub struct Scene {
    pub(super) document: Value,
    pub(super) library: Library,
    /// The scene or model file. It is `None` for a built-in model or a scene from text.
    source: Option<PathBuf>,
    layers: Layers,
    /// The scene of a sequence only says how its pictures are delivered, so it needs nothing to show.
    pub(super) is_sequence: bool,
}

impl Scene {
    /// Opens a TOML scene. A model file or `builtin:NAME` stands for a scene with one actor named `main`.
    /// `-` reads a scene from standard input, with paths that are relative to the working directory.
    pub fn open(input: impl AsRef<Path>) -> Result<Self> {
        let input = input.as_ref();
        if input == Path::new("-") {
            let text = std::io::read_to_string(std::io::stdin())
                .map_err(|error| Error::input(format!("cannot read a scene from standard input: {error}")))?;
            return Self::from_toml(&text, "");
        }
        let extension = files::extension(input);
        if input.to_string_lossy().starts_with(builtin::PREFIX) {
            return Self::new(around_model(input)?, None);
        }
        if import::EXTENSIONS.contains(&extension.as_str()) {
            return Self::new(around_model(input)?, Some(input));
        }
        if matches!(extension.as_str(), "otio" | "edl") {
            return Err(Error::input("this is a timeline, and not one shot")
                .help("`sweatbox cut` renders it")
                .in_file(input));
        }
        let limit = if extension == "toml" { limits::SCENE_BYTES } else { limits::FILE_BYTES };
        let bytes = files::read_within(input, limit)?;
        let document = Value::from_file(input, bytes).map_err(|error| match extension.as_str() {
            "toml" | "txt" | "" => error.in_file(input),
            other => Error::unknown("scene or model format", other, import::EXTENSIONS.into_iter().chain(["toml"]))
                .in_file(input),
        })?;
        Self::new(document, Some(input))
    }

    /// Reads a scene from TOML text, whose paths are relative to `folder`.
    pub fn from_toml(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        Self::new(Value::from_toml(text, "scene", folder.as_ref())?, None)
    }

    fn new(mut document: Value, source: Option<&Path>) -> Result<Self> {
        let mut layers = Layers::default();
        layers.resolve_includes(&mut document, source)?;
        Ok(Self {
            document,
            library: Library::default(),
            source: source.map(Path::to_owned),
            layers,
            is_sequence: false,
        })
    }

    /// A copy that has loaded nothing yet.
    pub(crate) fn without_models(&self) -> Self {
        let Self { document, source, layers, is_sequence, .. } = self;
        Self {
            document: document.clone(),
            library: Library::default(),
            source: source.clone(),
            layers: layers.clone(),
            is_sequence: *is_sequence,
        }
    }

    /// A scene for [`Job::encode`](crate::Job::encode) that holds only the frames on disk at `pattern`, or those of `frames`.
    /// It has their size, and the rate that sweatbox rendered them at.
    pub fn around_frames(pattern: impl AsRef<Path>, frames: Option<&FrameSet>) -> Result<Self> {
        let path = pattern.as_ref();
        let place = path.display().to_string();
        let pattern = Pattern::of_path(path, &PathTokens::default())?;
        let found = pattern.frames_on_disk()?;
        let first_readable = found.as_slice().iter().find_map(|&frame| {
            let bytes = files::read_bytes(&pattern.path(frame)).ok()?;
            Some((Picture::decode_upright(&bytes).ok()?.size(), Stamp::find(&bytes)))
        });
        let ([width, height], stamp) =
            first_readable.ok_or_else(|| Error::input("none of the frames can be decoded").at(&place))?;
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = file_name.split(['#', '%']).next().unwrap_or_default().trim_end_matches(['.', '_', '-']);

        let mut scene = Self::from_toml("", "")?;
        let origin = Origin::generated(&place, Path::new(""));
        let mut set = |key: [&str; 2], text: &str| merge::set(&mut scene.document, &key, Value::text(text, &origin));
        set(["plate", "path"], &ScenePath::escape_pattern(&place))?;
        set(["shot", "frames"], &frames.unwrap_or(&found).span().to_string())?;
        set(["output", "size"], &format!("{width}x{height}"))?;
        if !name.is_empty() {
            set(["shot", "name"], name)?;
        }
        if let Some(stamp) = stamp {
            set(["shot", "fps"], &stamp.rate.to_string())?;
        }
        Ok(scene)
    }

    /// Overrides any key, as `--set dotted.key=value` does. The value is read by that key's type, so text
    /// needs no quotes, and a path is relative to the working directory. A table is merged into the one that is there.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let flag = format!("--set {key}={value}");
        let path = split_key(key).map_err(|error| error.at(&flag))?;
        if path == ["unset"] {
            let layer = Value::from_flag(value, &Origin::flag(&flag)).under_key("unset");
            return self.layers.lay_over(&mut self.document, layer, &[]);
        }
        self.set_by_flag(&flag, &path, value)?;
        self.layers.resolve_includes(&mut self.document, self.source.as_deref())
    }

    /// Sets the key at `path` to `value`, which is read as the value of a flag. Messages about it name `flag`.
    pub(super) fn set_by_flag<S: AsRef<str>>(&mut self, flag: &str, path: &[S], value: &str) -> Result<()> {
        merge::set(&mut self.document, path, Value::from_flag(value, &Origin::flag(flag)))
    }

    /// The scene with its overrides as TOML. Paths are absolute, so that the text works from any folder.
    /// The artist and the date of a burn-in, slate or path are written out, so that it gives the same pictures anywhere.
    pub fn to_toml(&self) -> Result<String> {
        self.to_toml_with(&mut ScenePath::absolute_text)
    }

    /// As `to_toml`, with the text that `path_text` gives for each path.
    pub(crate) fn to_toml_with(&self, path_text: &mut dyn FnMut(&ScenePath) -> Result<String>) -> Result<String> {
        let written = self.written()?;
        print(&with_artist_and_date(spec::read(&written)?), KeyType::scene(), Some(&written), path_text)
    }

    /// Writes a commented starter scene, unless the file exists already.
    pub fn write_starter(path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if path.exists() {
            return Err(Error::input("the file exists already").help("give another file name").in_file(path));
        }
        files::write_whole(path, |out| out.write_all(include_bytes!("starter.toml")))
    }

    /// The JSON Schema of scene files, for editors.
    pub fn json_schema() -> String {
        format!("{:#}", spec::editor_schema::<SceneSpec>())
    }

    /// Gives the output `to` the size, burn-ins and overlays of the output `from`. Both are names in `outputs`.
    pub(crate) fn copy_rendition(&mut self, from: &str, to: &str) -> Result<()> {
        for key in ["size", "burn_in", "overlay"] {
            if let Some(value) = self.document.find(&["outputs", from, key]).cloned() {
                merge::set(&mut self.document, &["outputs", to, key], value)?;
            }
        }
        Ok(())
    }

    /// Whether `path` is the scene's own file or one that it includes.
    pub(crate) fn is_read_from(&self, path: &Path) -> bool {
        let Ok(path) = path.canonicalize() else { return false };
        self.files().any(|own| own.canonicalize().is_ok_and(|own| own == path))
    }

    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.source.iter().chain(&self.layers.files)
    }

    pub(super) fn spec(&self) -> Result<SceneSpec> {
        spec::read(&self.written()?)
    }

    /// The keys that are in use, as a scene file would hold them.
    fn written(&self) -> Result<Value> {
        let (document, _) = merge::drop_disabled(&self.document);
        merge::complete_views(&document)
    }

    /// Checks the scene without its views, and then each view as a scene of its own over the same frames.
    pub(crate) fn check(&self, warnings: &mut Warnings) -> Result<(Plan, Vec<View<Plan>>)> {
        warnings.absorb(self.layers.warnings.clone(), "scene");
        merge::check_disabled(&self.document, warnings)?;
        let (mut document, mut removals) = merge::drop_disabled(&self.document);
        add_live_view(&mut document)?;
        removals.extend_from_slice(&self.layers.removals);
        self.check_with_views(&document, warnings).map_err(|error| merge::explain(error, &removals))
    }

    fn check_with_views(&self, document: &Value, warnings: &mut Warnings) -> Result<(Plan, Vec<View<Plan>>)> {
        let spec = spec::read(&merge::complete_views(document)?)?;
        let mut plan = self.check_document(document, &spec, warnings)?;
        plan.sources = self.files().cloned().collect();
        plan.identity = identity::of(spec.clone(), &plan);
        let mut views = Vec::new();
        for (name, view) in spec.view.iter().filter(|(_, view)| view.movie.is_none()) {
            require_known_actors(name, view, &plan)?;
            let (document, removals) = merge::drop_disabled(&view_document(document, name, &plan)?);
            // The views stay in the spec, because their number decides the size of a panel.
            let view_spec = SceneSpec { view: spec.view.clone(), ..spec::read(&document)? };
            let content = self.check_document(&document, &view_spec, warnings);
            let content = content.map_err(|error| merge::explain(error, &removals))?;
            let own_assets = content.assets.iter().filter(|(key, _)| !key.starts_with("view."));
            plan.assets.extend(own_assets.map(|(key, files)| (format!("view.{name}.{key}"), files.clone())));
            let label = view.label.clone().unwrap_or_else(|| name.to_owned());
            views.push(View { name: name.to_owned(), label, is_measured: view.measured != Some(false), content });
        }
        Ok((plan, views))
    }

    fn check_document(&self, document: &Value, spec: &SceneSpec, warnings: &mut Warnings) -> Result<Plan> {
        let root = Place::root(document);
        if !self.is_sequence && spec.actor.is_empty() && spec.arc.is_empty() && spec.plate.path.is_none() {
            let help = "add [actor.hero] with model = \"hero.glb\" or \"builtin:mannequin\"";
            return Err(root.error("the scene has no actor").help(help));
        }
        check::check(spec, &root, self.source.as_deref(), &self.library, warnings)
    }
}

/// If every view shows a movie, one more shows the scene itself beside them.
fn add_live_view(document: &mut Value) -> Result<()> {
    let views = document.get("view").map_or(&[][..], Value::entries);
    if views.is_empty() || views.iter().any(|(_, view)| view.get("movie").is_none()) {
        return Ok(());
    }
    let mut name = "current".to_owned();
    while views.iter().any(|(taken, _)| *taken == name) {
        name.push('_');
    }
    let label = Value::text("current", &views[0].1.origin);
    merge::set(document, &["view", &name, "label"], label)
}

/// The scene that a view shows. It keeps the rate and the frames of `plan`, even if the view plays another clip.
fn view_document(scene: &Value, name: &str, plan: &Plan) -> Result<Value> {
    let mut document = merge::apply_view(scene, name)?;
    let rate = Value::text(plan.rate.to_string(), &Origin::flag("shot.fps"));
    merge::set(&mut document, &["shot", "fps"], rate)?;
    if !plan.frames_are_given {
        let frames = Value::text(plan.cut().to_string(), &Origin::flag("shot.frames"));
        merge::set(&mut document, &["shot", "frames"], frames)?;
    }
    Ok(document)
}

/// A document with one actor, `main`, whose model is `model`.
fn around_model(model: &Path) -> Result<Value> {
    let name = model.file_name().unwrap_or_default().to_str();
    let name = name.ok_or_else(|| Error::input("the file's name is not valid Unicode").in_file(model))?;
    let origin = Origin::generated(&model.display().to_string(), model.parent().unwrap_or(Path::new("")));
    let mut document = Value::new(Kind::Table(Vec::new()), &origin);
    merge::set(&mut document, &["actor", "main", "model"], Value::text(ScenePath::literal(name), &origin))?;
    Ok(document)
}

/// Fills in the artist and the date where a burn-in, slate or path may show them, since their defaults differ between machines.
fn with_artist_and_date(mut spec: SceneSpec) -> SceneSpec {
    let outputs = spec.outputs.iter().map(|(_, output)| output).chain([&spec.output]);
    let has_burn_in =
        outputs.map(|output| &output.burn_in).chain([&spec.burn_in]).any(|table| spec::switched_on(table).is_some());
    let all_text = serde_json::to_string(&spec).unwrap_or_default();
    let has_token = ["{artist}", "{date}"].iter().any(|token| all_text.contains(token));
    if has_burn_in || has_token || spec::switched_on(&spec.slate).is_some() {
        spec.shot.artist = Some(check::artist(&spec));
        spec.shot.date = Some(check::date(&spec));
    }
    spec
}

/// A view can change the scene's actors, but cannot add one.
fn require_known_actors(name: &str, view: &ViewSpec, plan: &Plan) -> Result<()> {
    let known = || plan.actors.iter().map(|actor| actor.name.as_str());
    let Some(unknown) = view.actor.names().find(|actor| !known().any(|name| name == *actor)) else { return Ok(()) };
    let place = plan.place.key("view").key(name).key("actor").key(unknown);
    Err(place.locate(Error::unknown("actor", unknown, known())))
}
