//! Gives errors and warnings the file and line of the key that they are about.
//!
//! An error may lie between two layers, such as a show's file and a shot's. It then names the other layer's key too:
//! each key of the same table that its message gives in backticks, and each key that was added with `against`.

use super::key::join_key;
use super::value::{Origin, Value};
use crate::base::diagnostic::{Error, Result, Warning, WarningKind};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// A key of the scene. It need not have been written.
#[derive(Clone, Debug)]
pub struct Place {
    document: Arc<Value>,
    path: Vec<String>,
    /// The paths of the other keys that an error here depends on.
    related: Vec<Vec<String>>,
}

impl Place {
    /// The place of the whole document, from which `key` leads to the others.
    pub fn root(document: &Value) -> Self {
        Self { document: Arc::new(document.clone()), path: Vec::new(), related: Vec::new() }
    }

    pub fn key(&self, key: impl ToString) -> Self {
        let mut inner = self.clone();
        inner.path.push(key.to_string());
        inner
    }

    /// This place, for an error that also depends on the key at `path` from the top of the scene.
    pub fn against(&self, path: &[&str]) -> Self {
        let mut place = self.clone();
        place.related.push(path.iter().map(ToString::to_string).collect());
        place
    }

    /// This place, for an error that also depends on another key of the same table.
    pub fn against_sibling(&self, key: &str) -> Self {
        let mut path: Vec<&str> = self.path.iter().map(String::as_str).collect();
        path.pop();
        path.push(key);
        self.against(&path)
    }

    /// This place, for an error that also depends on the files of the actor that it lies in.
    pub fn against_model(&self) -> Self {
        match &self.path[..] {
            [table, actor, key, ..] if table == "actor" && key == "clip" => {
                self.against(&["actor", actor, "model"]).against(&["actor", actor, "clip", "file"])
            }
            [table, actor, ..] if table == "actor" => self.against(&["actor", actor, "model"]),
            _ => self.clone(),
        }
    }

    /// The dotted key, as `--set` takes it.
    pub fn name(&self) -> String {
        join_key(&self.path)
    }

    /// The origin of the key, or of the nearest table around it that was written.
    fn origin(&self) -> &Origin {
        let nearest = (0..=self.path.len()).rev().find_map(|length| self.document.find(&self.path[..length]));
        &nearest.unwrap_or(&self.document).origin
    }

    /// Adds the key's origin and name to an error.
    pub fn locate(&self, error: Error) -> Error {
        let origin = self.origin();
        if !origin.is_written {
            return error.at(&origin.place);
        }
        let error = self.add_other_layers(error).within(&origin.place);
        // A flag names its key already.
        if self.path.is_empty() || origin.place.starts_with("--") {
            error
        } else {
            error.context(format!("`{}`", self.name()))
        }
    }

    /// Adds the places of the keys that the error also depends on, where another layer set them.
    fn add_other_layers(&self, mut error: Error) -> Error {
        let table = &self.path[..self.path.len().saturating_sub(1)];
        let mut paths = self.related.clone();
        for name in error.quoted_names() {
            paths.extend([table, &self.path].map(|table| [table, &[name.to_owned()]].concat()));
        }
        for path in paths {
            if let Some(Value { origin, .. }) = self.document.find(&path)
                && origin.is_written
                && !origin.is_same_layer(self.origin())
            {
                error = error.also_at(&origin.place, format_args!("`{}` is set here", join_key(&path)));
            }
        }
        error
    }

    pub fn error(&self, message: impl Display) -> Error {
        self.locate(Error::input(message))
    }

    pub fn is_set(&self) -> bool {
        self.document.find(&self.path).is_some()
    }

    /// Gives an error with `message` unless `condition` is true.
    pub fn require(&self, condition: bool, message: impl Display) -> Result<()> {
        if condition { Ok(()) } else { Err(self.error(message)) }
    }

    /// Gives an error unless `value` lies in `range`. `what` is the subject of its message, such as "the speed".
    pub fn require_within<T: PartialOrd + Display>(
        &self,
        value: T,
        range: RangeInclusive<T>,
        what: &str,
    ) -> Result<()> {
        self.require_all_within([value], range, what)
    }

    /// As `require_within`, for the keys of a keyed value, or for a value that may be left out.
    pub fn require_all_within<T: PartialOrd + Display>(
        &self,
        values: impl IntoIterator<Item = T>,
        range: RangeInclusive<T>,
        what: &str,
    ) -> Result<()> {
        let is_within = values.into_iter().all(|value| range.contains(&value));
        self.require(is_within, format_args!("{what} must be from {} to {}", range.start(), range.end()))
    }

    pub fn warning(&self, kind: WarningKind, message: impl Display) -> Warning {
        Warning::new(kind, message).at(&self.origin().place)
    }
}
