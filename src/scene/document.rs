//! A scene as an untyped tree in which every value remembers where it came from.

use crate::base::diagnostic::{Error, Result, Warning, bail, ensure};
use std::path::Path;
use std::sync::Arc;
use toml::de::{DeTable, DeValue};

#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Kind,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    Array(Vec<Value>),
    Table(Vec<(String, Value)>),
}

#[derive(Clone, Debug)]
pub struct Origin {
    /// `FILE:LINE`, or the flag.
    pub place: Arc<str>,
    /// What relative paths start from.
    pub folder: Arc<Path>,
    /// The text as it was typed after a flag, for keys that want text whatever it looks like.
    pub typed: Option<String>,
    /// Whether a person wrote this, so that naming its key helps.
    is_written: bool,
}

impl Origin {
    pub fn generated(place: String, folder: &Path) -> Self {
        Self { place: place.into(), folder: folder.into(), typed: None, is_written: false }
    }
}

impl Value {
    pub fn parse(text: &str, file: &str, folder: &Path) -> Result<Self> {
        let line_starts: Vec<usize> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        let line_of = |offset: usize| 1 + line_starts.partition_point(|&start| start <= offset);
        let table = DeTable::parse(text).map_err(|error| {
            let line = line_of(error.span().map_or(0, |span| span.start));
            syntax_error(error.message(), text.lines().nth(line - 1).unwrap_or("")).at(format!("{file}:{line}"))
        })?;
        let folder: Arc<Path> = folder.into();
        let origin = |offset| Origin {
            place: format!("{file}:{}", line_of(offset)).into(),
            folder: folder.clone(),
            typed: None,
            is_written: true,
        };
        let mut root = Self::convert(DeValue::Table(table.into_inner()), 0, &origin)?;
        root.origin.place = file.into();
        Ok(root)
    }

    /// A value from the command line: TOML where it is that, a list of numbers without brackets, or else text.
    pub fn typed(text: &str, place: &str) -> Self {
        let origin = Origin { is_written: true, ..Origin::generated(place.to_owned(), Path::new("")) };
        let as_toml =
            |text: &str| Self::convert(DeValue::parse(text.trim()).ok()?.into_inner(), 0, &|_| origin.clone()).ok();
        let is_numbers = text.contains(',') && text.split(',').all(|number| number.trim().parse::<f64>().is_ok());
        let kind = match as_toml(text).or_else(|| as_toml(&format!("[{text}]")).filter(|_| is_numbers)) {
            Some(quoted @ Self { kind: Kind::Text(_), .. }) => return quoted,
            Some(value) => value.kind,
            None => Kind::Text(text.to_owned()),
        };
        Self { kind, origin: Origin { typed: Some(text.to_owned()), ..origin } }
    }

    fn convert(value: DeValue, offset: usize, origin_at: &dyn Fn(usize) -> Origin) -> Result<Self> {
        let origin = origin_at(offset);
        let too_large = || Error::input("the number is too large").at(&origin.place);
        let kind = match value {
            DeValue::Boolean(flag) => Kind::Bool(flag),
            DeValue::Integer(number) => {
                Kind::Integer(i64::from_str_radix(number.as_str(), number.radix()).map_err(|_| too_large())?)
            }
            DeValue::Float(number) => Kind::Float(number.as_str().parse().map_err(|_| too_large())?),
            DeValue::String(text) => Kind::Text(text.into_owned()),
            DeValue::Datetime(date) => Kind::Text(date.to_string()),
            DeValue::Array(items) => {
                let items =
                    items.into_iter().map(|item| Self::convert(item.get_ref().clone(), item.span().start, origin_at));
                Kind::Array(items.collect::<Result<_>>()?)
            }
            DeValue::Table(entries) => {
                let entries = entries.into_iter().map(|(key, value)| {
                    Ok((key.get_ref().to_string(), Self::convert(value.into_inner(), key.span().start, origin_at)?))
                });
                Kind::Table(entries.collect::<Result<_>>()?)
            }
        };
        Ok(Self { kind, origin })
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        match &self.kind {
            Kind::Table(entries) => entries.iter().find(|entry| entry.0 == key).map(|entry| &entry.1),
            Kind::Array(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    pub fn find<S: AsRef<str>>(&self, path: &[S]) -> Option<&Self> {
        path.iter().try_fold(self, |value, key| value.get(key.as_ref()))
    }

    /// Puts `new` at `path`, making the tables on the way.
    pub fn set<S: AsRef<str>>(&mut self, path: &[S], new: Self) -> Result<()> {
        let mut value = self;
        let mut parent_key = "";
        for key in path.iter().map(S::as_ref) {
            let empty = Self { kind: Kind::Table(Vec::new()), origin: Origin { typed: None, ..new.origin.clone() } };
            if !matches!(value.kind, Kind::Table(_) | Kind::Array(_)) {
                let old = std::mem::replace(value, empty.clone());
                // `clip = "Walk"` is short for `clip = { name = "Walk" }`, so setting `clip.loop` keeps the name.
                if parent_key == "clip" || parent_key.parse::<usize>().is_ok() {
                    value.kind = Kind::Table(vec![("name".into(), old)]);
                }
            }
            value.origin.typed = None;
            value = match &mut value.kind {
                Kind::Array(items) => {
                    let count = items.len();
                    let item = key.parse::<usize>().ok().and_then(|index| items.get_mut(index));
                    item.ok_or_else(|| {
                        Error::input(format!("`{parent_key}` is a list of {count}, with no item `{key}`"))
                            .help("set the whole value instead")
                    })?
                }
                Kind::Table(entries) => {
                    let index = entries.iter().position(|entry| entry.0 == key).unwrap_or(entries.len());
                    if index == entries.len() {
                        entries.push((key.to_owned(), empty));
                    }
                    &mut entries[index].1
                }
                _ => bail!("`{parent_key}` is not a table"),
            };
            parent_key = key;
        }
        *value = new;
        Ok(())
    }

    /// Lays a view's keys over the scene's. A view that has a camera of its own uses it throughout.
    pub fn apply_view(&mut self, name: &str) {
        let Some(mut view) = self.find(&["view", name]).cloned() else { return };
        view.remove(&["label"]);
        // Keys that rule each other out replace one another, so that a view can simply say what it wants.
        const RIVALS: [(&str, &[&[&str]]); 4] = [
            ("shape", &[&["coefficients", "seed", "spread", "mesh", "measurements"]]),
            (
                "camera",
                &[
                    &["position", "from", "file", "azimuth"],
                    &["position", "elevation"],
                    &["position", "distance"],
                    &["follow", "focus", "from", "file"],
                ],
            ),
            ("holds", &[&["on", "ranges", "per_second", "poses", "keys", "detect", "auto"]]),
            ("actor", &[&["skinning", "method"]]),
        ];
        // A flat view is placed by its own name.
        if view.find(&["camera", "orthographic"]).is_some() {
            self.remove(&["camera"]);
        }
        let actors: Vec<String> = view.get("actor").map_or(Vec::new(), Self::keys);
        for (table, groups) in RIVALS {
            let paths: Vec<Vec<&str>> = match table {
                "camera" => vec![vec![table]],
                "actor" => actors.iter().map(|actor| vec![table, actor]).collect(),
                _ => actors.iter().map(|actor| vec!["actor", actor, table]).collect(),
            };
            for (path, group) in paths.iter().flat_map(|path| groups.iter().map(move |group| (path, group))) {
                if group.iter().any(|key| view.find(path).and_then(|table| table.get(key)).is_some()) {
                    group.iter().for_each(|key| self.remove(&[&path[..], &[key]].concat()));
                }
            }
        }
        if view.get("camera").is_some_and(|camera| camera.keys() != ["witness"]) {
            self.remove(&["shot", "cuts"]);
        } else if let Some(witness) = view.get("camera").filter(|_| self.get("cameras").is_some()) {
            let names = self.get("cameras").map_or(Vec::new(), Self::keys);
            let cameras = names.into_iter().map(|name| (name, witness.clone())).collect();
            self.merge(Self {
                kind: Kind::Table(vec![(
                    "cameras".into(),
                    Self { kind: Kind::Table(cameras), origin: witness.origin.clone() },
                )]),
                origin: witness.origin.clone(),
            });
            if self.get("camera").is_none() {
                view.remove(&["camera"]);
            }
        }
        self.merge(view);
    }

    fn keys(&self) -> Vec<String> {
        if let Kind::Table(entries) = &self.kind {
            entries.iter().map(|entry| entry.0.clone()).collect()
        } else {
            Vec::new()
        }
    }

    /// Tables are merged key by key, except that a table of keyed frames is one value.
    pub fn merge(&mut self, over: Self) {
        let is_keyed = over.keys().iter().any(|key| key == "ease" || key.parse::<i32>().is_ok());
        match (&mut self.kind, over.kind) {
            (Kind::Table(ours), Kind::Table(theirs)) if !is_keyed => {
                for (key, value) in theirs {
                    match ours.iter_mut().find(|entry| entry.0 == key) {
                        Some(entry) => entry.1.merge(value),
                        None => ours.push((key, value)),
                    }
                }
            }
            // `burn_in = true` keeps an included table.
            (Kind::Table(_), Kind::Bool(true)) => {}
            (_, kind) => *self = Self { kind, origin: over.origin },
        }
    }

    pub fn remove(&mut self, path: &[&str]) {
        let (Kind::Table(entries), Some((key, rest))) = (&mut self.kind, path.split_first()) else { return };
        match entries.iter().position(|entry| entry.0 == *key) {
            Some(index) if rest.is_empty() => drop(entries.remove(index)),
            Some(index) => entries[index].1.remove(rest),
            None => {}
        }
    }

    /// The place of the whole scene, from which those of its keys are found.
    pub fn place(&self) -> Place {
        Place { document: Arc::new(self.clone()), path: Vec::new() }
    }
}

fn syntax_error(message: &str, line: &str) -> Error {
    let error = Error::input(format!("{message}, in `{}`", line.trim().chars().take(100).collect::<String>()));
    if line.contains(['“', '”', '‘', '’']) {
        error.help("TOML needs straight quotes")
    } else if line.contains('\\') {
        error.help("in double quotes a backslash is an escape: write a Windows path in single quotes, or with /")
    } else if line.contains(['\u{A0}', '\u{200B}', '\u{FEFF}']) {
        error.help("the line holds a no-break or zero-width space")
    } else if message.contains("string") || message.contains("number") {
        error.help("text and frame ranges go in quotes, and decimals take a point")
    } else {
        error
    }
}

/// The steps of a dotted key. A step with a dot in it goes in quotes, as in TOML.
pub fn split_key(key: &str) -> Result<Vec<String>> {
    let (mut steps, mut quote) = (vec![String::new()], None);
    for character in key.trim().chars() {
        match character {
            '"' | '\'' if quote.is_none_or(|open| open == character) => quote = quote.xor(Some(character)),
            '.' if quote.is_none() => steps.push(String::new()),
            _ => steps.last_mut().into_iter().for_each(|step| step.push(character)),
        }
    }
    ensure!(
        quote.is_none() && steps.len() < 32 && steps.iter().all(|step| !step.is_empty()),
        "`{key}` is not a dotted key"
    );
    Ok(steps)
}

/// A key of the scene, written or not, for locating what is said about it.
#[derive(Clone, Debug)]
pub struct Place {
    document: Arc<Value>,
    path: Vec<String>,
}

impl Place {
    pub fn key(&self, key: impl ToString) -> Self {
        let mut inner = self.clone();
        inner.path.push(key.to_string());
        inner
    }

    /// The dotted key, as `--set` takes it.
    pub fn name(&self) -> String {
        let step = |step: &String| if step.contains('.') { format!("\"{step}\"") } else { step.clone() };
        self.path.iter().map(step).collect::<Vec<_>>().join(".")
    }

    /// The origin of the key, or of the nearest table around it that exists.
    fn origin(&self) -> &Origin {
        let nearest = (0..=self.path.len()).rev().find_map(|length| self.document.find(&self.path[..length]));
        &nearest.unwrap_or(&self.document).origin
    }

    pub fn locate(&self, error: Error) -> Error {
        let origin = self.origin();
        if !origin.is_written {
            return error.at(&origin.place);
        }
        let error = error.within(&origin.place);
        if self.path.is_empty() || origin.place.starts_with("--") {
            error
        } else {
            error.context(format!("`{}`", self.name()))
        }
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        self.locate(Error::input(message))
    }

    pub fn is_set(&self) -> bool {
        self.document.find(&self.path).is_some()
    }

    /// An error unless `holds`.
    pub fn require(&self, holds: bool, message: impl std::fmt::Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(message)) }
    }

    pub fn warning(&self, message: impl std::fmt::Display) -> Warning {
        Warning::new(message).at(&self.origin().place)
    }
}
