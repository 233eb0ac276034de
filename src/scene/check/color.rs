//! Checks `[color]` and `plate.colorspace`. Every LUT is read here, so a missing one stops a job before it renders.

use super::context::Context;
use crate::base::diagnostic::{Error, Result, WarningKind, listed};
use crate::base::display::DisplayTag;
use crate::base::files::{self, Asset};
use crate::base::path_tokens::PathTokens;
use crate::color::ocio::{Config, LightingSpace, Steps, correction_ids};
use crate::color::{BUILT_IN_PREFIX, ViewTransform};
use crate::scene::document::Place;
use crate::scene::plan::{ConfigChoices, PlateRoute, PlateSpace, ShowColor};
use crate::scene::spec::{ColorSpec, ScenePath, SceneSpec};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The keys that only a config can answer.
const CONFIG_KEYS: [&str; 7] = ["config", "display", "view", "look", "lighting_space", "grade_space", "context"];

pub fn check(scene: &SceneSpec, root: &Place, tokens: &PathTokens, context: &mut Context) -> Result<Option<ShowColor>> {
    let plate_place = root.key("plate").key("colorspace");
    let plate_space = scene.plate.colorspace.as_deref();
    if plate_space.is_some() && scene.color.as_ref().is_none_or(|spec| spec.lut.is_some()) {
        let error = plate_place.against(&["color", "lut"]).error("a colour space is a name in an OpenColorIO config");
        return Err(error.help("set `color.config`"));
    }
    let Some(spec) = &scene.color else { return Ok(None) };
    let mut table = ColorTable { spec, place: root.key("color"), tokens, context };
    match &spec.lut {
        Some(lut) => table.with_lut(lut).map(Some),
        None => table.with_config(plate_space, &plate_place).map(Some),
    }
}

struct ColorTable<'a, 'c> {
    spec: &'a ColorSpec,
    place: Place,
    tokens: &'a PathTokens,
    context: &'a mut Context<'c>,
}

impl ColorTable<'_, '_> {
    fn with_lut(&mut self, lut: &ScenePath) -> Result<ShowColor> {
        for key in CONFIG_KEYS {
            let place = self.place.key(key);
            place.require(!place.is_set(), format!("`lut` takes the place of a config, so `{key}` cannot be used"))?;
        }
        let path = self.file(lut, "lut")?;
        let steps = self.grade()?.unwrap_or_default().then(self.read_file(&path, None, "lut")?);
        Ok(ShowColor {
            transform: Arc::new(ViewTransform::new(steps.transform())),
            view: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            config: None,
            tag: DisplayTag::SRGB,
            plate: None,
            identity: steps.identity(),
        })
    }

    fn with_config(&mut self, plate_space: Option<&str>, plate_place: &Place) -> Result<ShowColor> {
        let spec = self.spec;
        let (config, config_name) = self.open_config()?;
        let display = self.at("display", config.display(spec.display.as_deref()))?;
        let view = self.at("view", config.view(&display, spec.view.as_deref()))?;
        self.at("look", config.require_looks(spec.look.as_deref().unwrap_or_default()))?;
        let lighting = self.lighting_space(&config)?;
        let shows_data = config.is_data(config.space_of(&display, &view));

        let grade = self.grade()?;
        let is_graded = grade.is_some();
        let space = match &spec.grade_space {
            Some(name) => self.at("grade_space", config.color_space(name))?,
            None if is_graded => config.color_space("color_timing").unwrap_or(lighting.name.clone()),
            None => lighting.name.clone(),
        };
        let mut steps = Steps::default();
        if !shows_data {
            steps =
                lighting.from_light.clone().then(self.at("grade_space", config.conversion(&lighting.name, &space))?);
        }
        let viewing = self.at("view", config.viewing(&space, &display, &view, spec.look.as_deref()))?;
        let mut luts = [&steps.files[..], &viewing.files].concat();
        let steps = steps.then(grade.unwrap_or_default()).then(viewing);

        let mut identity = steps.identity();
        let mut plate = None;
        if let Some(name) = plate_space {
            let name = config.color_space(name).map_err(|error| plate_place.locate(error))?;
            let conversion = config.conversion(&name, &lighting.name).map_err(|error| plate_place.locate(error))?;
            let (route, to_light) = match (config.is_data(&name), shows_data) {
                (true, _) => (PlateRoute::Unviewed, conversion),
                (false, true) => (PlateRoute::Unconverted, conversion.then(lighting.to_light)),
                (false, false) => (PlateRoute::AsLight, conversion.then(lighting.to_light)),
            };
            identity += &to_light.identity();
            plate = Some(PlateSpace { to_light: to_light.transform(), route });
            luts.extend(to_light.files);
        }
        // An archive's LUTs are unpacked to a temporary folder, and the archive itself stands for them.
        if files::extension(Path::new(&config_name)) != "ocioz" {
            self.add_assets("config", &luts);
        }
        let choices = ConfigChoices {
            config: config_name,
            look: spec.look.as_deref().unwrap_or(config.looks_of(&display, &view)).to_owned(),
            lighting_space: lighting.name,
            grade_space: is_graded.then_some(space),
            display,
        };
        Ok(ShowColor {
            transform: Arc::new(ViewTransform::new(steps.transform())),
            tag: self.display_tag(&config, &choices.display, &view),
            view,
            config: Some(choices),
            plate,
            identity,
        })
    }

    /// Gives the config, with its file or built-in name.
    fn open_config(&mut self) -> Result<(Config, String)> {
        let name = match &self.spec.config {
            Some(path) if path.is_built_in() => PathBuf::from(&path.text),
            Some(path) => self.file(path, "config")?,
            None => std::env::var_os("OCIO").filter(|name| !name.is_empty()).map(PathBuf::from).ok_or_else(|| {
                let help = "set `color.config` to a file or to \"ocio://studio-config-latest\", or set `color.lut`";
                self.place.error("there is no `config`, and the environment variable `OCIO` is not set").help(help)
            })?,
        };
        let text = name.to_string_lossy().into_owned();
        let mut config = if text.starts_with(BUILT_IN_PREFIX) {
            Config::built_in(&text)
        } else {
            self.add_assets("config", std::slice::from_ref(&name));
            Config::open(&name)
        };
        if self.spec.config.is_none() {
            config = config.map_err(|error| error.context("the environment variable `OCIO`"));
        }
        let mut config = self.at("config", config)?;
        for remark in &config.remarks {
            self.context.warnings.push(self.place.warning(WarningKind::UnreadData, format!("`{text}`: {remark}")));
        }
        for (variable, value) in self.spec.context.iter() {
            let value =
                self.tokens.fill(value).map_err(|error| self.place.key("context").key(variable).locate(error))?;
            config.set_variable(variable, &value);
        }
        Ok((config, text))
    }

    fn lighting_space(&mut self, config: &Config) -> Result<LightingSpace> {
        const HELP: &str = "set `color.lighting_space` to the config's linear Rec.709";
        if let Some(name) = &self.spec.lighting_space {
            return Ok(LightingSpace::named(&self.at("lighting_space", config.color_space(name))?));
        }
        let space = self.at("config", LightingSpace::find(config).map_err(|error| error.help(HELP)))?;
        if space.is_guessed {
            let message =
                format!("the config does not say what primaries `{}` has, so Rec.709's are taken", space.name);
            self.warn("config", message, HELP);
        }
        Ok(space)
    }

    fn display_tag(&mut self, config: &Config, display: &str, view: &str) -> DisplayTag {
        config.display_tag(display, view).unwrap_or_else(|| {
            let message =
                format!("the display `{display}` follows no standard that has a tag, so outputs are tagged as sRGB");
            self.warn("display", message, "`output.transfer` changes a movie's tag");
            DisplayTag::SRGB
        })
    }

    fn grade(&mut self) -> Result<Option<Steps>> {
        let Some(grade) = &self.spec.grade else {
            for place in ["grade_id", "grade_space"].map(|key| self.place.key(key)) {
                place.require(!place.is_set(), "there is no `grade`")?;
            }
            return Ok(None);
        };
        let path = self.file(grade, "grade")?;
        let id = self.spec.grade_id.as_ref().map(|id| self.at("grade_id", self.tokens.fill(id))).transpose()?;
        self.read_file(&path, id.as_deref(), "grade").map(Some)
    }

    /// Reads the LUT or CDL that `key` names.
    fn read_file(&mut self, path: &Path, id: Option<&str>, key: &str) -> Result<Steps> {
        let asset = Asset::new(path);
        let first = self.at(key, Steps::of_file(path, None))?;
        self.context.assets.push((self.place.key(key).name(), vec![asset]));
        // A CTF file can refer to other files.
        self.add_assets(key, first.files.get(1..).unwrap_or_default());
        let ids = correction_ids(path);
        let Some(id) = id else {
            if ids.len() > 1 && key == "grade" {
                let message = format!("the grade has {} corrections, and the first is used", ids.len());
                self.warn(key, message, &format!("set `color.grade_id` to one of {}", listed(&ids)));
            }
            return Ok(first);
        };
        let is_index = id.parse().is_ok_and(|index: usize| index < ids.len());
        if !is_index && !ids.iter().any(|known| known == id) {
            return self.at("grade_id", Err(Error::unknown("correction", id, ids)));
        }
        self.at(key, Steps::of_file(path, Some(id)))
    }

    /// As for a plate, a file that has exactly this name wins over its tokens.
    fn file(&self, path: &ScenePath, key: &str) -> Result<PathBuf> {
        if path.resolve().is_file() {
            return Ok(path.resolve());
        }
        Ok(path.folder.join(self.at(key, self.tokens.fill(&path.text))?))
    }

    fn add_assets(&mut self, key: &str, files: &[PathBuf]) {
        self.context.assets.push((self.place.key(key).name(), files.iter().map(|file| Asset::new(file)).collect()));
    }

    /// Locates an error at `key`, or at the table if that key is left out.
    fn at<T>(&self, key: &str, result: Result<T>) -> Result<T> {
        let place = self.place.key(key);
        let place = if place.is_set() { &place } else { &self.place };
        result.map_err(|error| place.against(&["color", "config"]).locate(error))
    }

    fn warn(&mut self, key: &str, message: String, help: &str) {
        self.context.warnings.push(self.place.key(key).warning(WarningKind::GuessedColor, message).help(help));
    }
}
