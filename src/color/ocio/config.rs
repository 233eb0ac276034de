//! An OpenColorIO config: its names, and the steps between its colour spaces and to its views.

use super::display_tag::tag_named_by;
use super::steps::{Steps, absolute_text, input_error};
use crate::base::diagnostic::{Error, Result, nearest};
use crate::base::display::DisplayTag;
use crate::base::files;
use ocio::apphelpers::LegacyViewingPipeline;
use ocio::config::logging::LogGuard;
use ocio::config::look_parse::LookParseResult;
use ocio::{ColorSpaceDirection, DisplayViewTransform, LoggingLevel, Transform, TransformDirection, ViewType};
use std::path::Path;

pub struct Config {
    pub(super) inner: ocio::Config,
    /// The config's own variables, with their values from the environment or the scene.
    pub(super) context: ocio::Context,
    /// What the crate said while it read the config, such as that it ignores a key.
    pub remarks: Vec<String>,
}

impl Config {
    /// Opens a `.ocio` or `.ocioz` file.
    pub fn open(path: &Path) -> Result<Self> {
        files::require_file(path)?;
        Self::load(&absolute_text(path)?).map_err(|error| error.in_file(path))
    }

    pub fn built_in(uri: &str) -> Result<Self> {
        Self::load(uri).map_err(|error| error.help("write `ocio://cg-config-latest` or `ocio://studio-config-latest`"))
    }

    fn load(name: &str) -> Result<Self> {
        ocio::clear_all_caches();
        let log = LogGuard::with_level(LoggingLevel::Warning);
        let inner = ocio::Config::create_from_file(name).map_err(input_error)?;
        let without_prefix = |line: &str| line.split_once("]: ").map_or(line, |(_, remark)| remark).to_owned();
        let remarks = log.output().lines().map(without_prefix).collect();
        Ok(Self { context: inner.current_context().clone(), inner, remarks })
    }

    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.context.set_string_var(name, Some(value));
    }

    /// Gives the config's own spelling of a display, or its default display.
    pub fn display(&self, name: Option<&str>) -> Result<String> {
        let config = &self.inner;
        let all: Vec<&str> = (0..config.num_displays_all()).map(|index| config.display_all(index)).collect();
        choose("display", name, config.default_display(), &all)
    }

    /// Gives the config's own spelling of one of a display's views, or the display's default view.
    pub fn view(&self, display: &str, name: Option<&str>) -> Result<String> {
        let config = &self.inner;
        let of_type =
            |kind| (0..config.num_views_by_type(kind, display)).map(move |at| config.view_by_type(kind, display, at));
        let all: Vec<&str> = of_type(ViewType::Shared).chain(of_type(ViewType::DisplayDefined)).collect();
        choose("view", name, config.default_view(display), &all)
            .map_err(|error| error.context(format!("on `{display}`")))
    }

    /// Gives the colour space that has this name, alias or role.
    pub fn color_space(&self, name: &str) -> Result<String> {
        let config = &self.inner;
        let Some(space) = config.get_color_space(&self.context.resolve_string_var(name)) else {
            let all: Vec<_> =
                (0..config.num_color_spaces()).map(|index| config.color_space_name_by_index(index)).collect();
            return Err(unknown("colour space", name, &all));
        };
        Ok(space.name().to_owned())
    }

    /// Checks a list of looks as OpenColorIO writes one, such as "neutral, -film".
    pub fn require_looks(&self, looks: &str) -> Result<()> {
        let config = &self.inner;
        let mut parser = LookParseResult::new();
        let mut names = parser.parse(looks).iter().flatten().map(|token| &token.name);
        let Some(name) = names.find(|name| !name.is_empty() && config.look(name).is_none()) else { return Ok(()) };
        let all: Vec<&str> = (0..config.num_looks()).map(|index| config.look_name_by_index(index)).collect();
        Err(unknown("look", name, &all))
    }

    /// The looks that a view applies by itself.
    pub fn looks_of(&self, display: &str, view: &str) -> &str {
        self.inner.display_view_looks(display, view)
    }

    /// OpenColorIO converts nothing from or to a space of data, such as `Raw`.
    pub fn is_data(&self, space: &str) -> bool {
        self.inner.get_color_space(space).is_some_and(|space| space.is_data())
    }

    /// The colour space that a view ends in.
    pub fn space_of<'a>(&'a self, display: &'a str, view: &str) -> &'a str {
        let name = self.inner.display_view_color_space_name(display, view);
        if name == ocio::OCIO_VIEW_USE_DISPLAY_NAME { display } else { name }
    }

    pub fn conversion(&self, from: &str, to: &str) -> Result<Steps> {
        Steps::of(self.inner.get_processor_with_context_names(&self.context, from, to))
    }

    /// `looks` replaces the view's own looks.
    pub fn viewing(&self, from: &str, display: &str, view: &str, looks: Option<&str>) -> Result<Steps> {
        let transform = DisplayViewTransform::new(from, display, view);
        let Some(looks) = looks else {
            let transform = Transform::DisplayView(transform);
            return Steps::of(self.inner.get_processor_with_context(
                &self.context,
                &transform,
                TransformDirection::Forward,
            ));
        };
        let mut pipeline = LegacyViewingPipeline::new();
        pipeline.set_display_view_transform(Some(&transform));
        pipeline.set_looks_override_enabled(true);
        pipeline.set_looks_override(looks);
        Steps::of(pipeline.get_processor_with_context(&self.inner, &self.context))
    }

    /// Finds the standard that a display follows. A config states that only in names, so the most exact one comes first.
    pub fn display_tag(&self, display: &str, view: &str) -> Option<DisplayTag> {
        let mut names = Vec::new();
        let spaces = [self.space_of(display, view), display].map(|name| self.inner.get_color_space(name));
        for space in spaces.into_iter().flatten().filter(|space| !space.is_data()) {
            names.push(space.interop_id());
            names.extend(space.transform(ColorSpaceDirection::FromReference).and_then(built_in_display));
            names.push(space.name());
        }
        names.push(display);
        names.into_iter().find_map(tag_named_by)
    }
}

/// The name of the built-in display encoding that a transform ends with.
fn built_in_display(transform: &Transform) -> Option<&str> {
    match transform {
        Transform::Builtin(built_in) => built_in.style.strip_prefix("DISPLAY - "),
        Transform::Group(group) => built_in_display(group.transforms.last()?),
        _ => None,
    }
}

/// Names in a config match in any letter case.
fn choose(what: &str, name: Option<&str>, default: String, known: &[&str]) -> Result<String> {
    let Some(name) = name else {
        return if default.is_empty() { Err(Error::input(format!("the config has no {what}"))) } else { Ok(default) };
    };
    let found = known.iter().find(|known| known.eq_ignore_ascii_case(name));
    found.map(|&found| found.to_owned()).ok_or_else(|| unknown(what, name, known))
}

/// Unlike `Error::unknown`, this lists all names however many there are, because no command shows a config's names.
fn unknown(what: &str, name: &str, known: &[&str]) -> Error {
    let quoted: Vec<String> = known.iter().map(|name| format!("`{name}`")).collect();
    let all = if known.is_empty() { "none".into() } else { quoted.join(", ") };
    let help = match nearest(name, known) {
        Some(close) => format!("did you mean `{close}`? The config has {all}"),
        None => format!("the config has {all}"),
    };
    Error::input(format!("unknown {what} `{name}`")).help(help)
}
