//! The nodes of the tree.

use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Kind,
    pub origin: Origin,
    /// The text as it was typed, for a number and for the unquoted value of a flag. A key that holds text reads this.
    pub as_typed: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Bool(bool),
    Number(f64),
    Text(String),
    Array(Vec<Value>),
    /// The entries are in the order written.
    Table(Vec<(String, Value)>),
}

/// Where a value came from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The place that messages name: `FILE:LINE`, or the flag.
    pub place: Arc<str>,
    /// The folder that relative paths start from.
    pub folder: Arc<Path>,
    /// Whether a person wrote the value. If not, messages leave its key out.
    pub is_written: bool,
}

impl Origin {
    /// The origin of a value that sweatbox made up for `place`, such as the actor around a bare model.
    pub fn generated(place: &str, folder: &Path) -> Self {
        Self { place: place.into(), folder: folder.into(), is_written: false }
    }

    /// The origin of a value from the command line, whose paths start from the working directory.
    pub fn flag(flag: &str) -> Self {
        Self { place: flag.into(), folder: Path::new("").into(), is_written: true }
    }

    /// Whether both values come from one file, or from one flag.
    pub fn is_same_layer(&self, other: &Self) -> bool {
        self.layer() == other.layer()
    }

    /// The place without its line.
    fn layer(&self) -> &str {
        match self.place.rsplit_once(':') {
            Some((file, line)) if line.parse::<usize>().is_ok() => file,
            _ => &self.place,
        }
    }
}

impl Value {
    pub fn new(kind: Kind, origin: &Origin) -> Self {
        Self { kind, origin: origin.clone(), as_typed: None }
    }

    pub fn text(text: impl Into<String>, origin: &Origin) -> Self {
        Self::new(Kind::Text(text.into()), origin)
    }

    /// Wraps the value in a table whose only key is `key`.
    pub fn under_key(self, key: &str) -> Self {
        let origin = self.origin.clone();
        Self::new(Kind::Table(vec![(key.to_owned(), self)]), &origin)
    }

    pub fn is_table(&self) -> bool {
        matches!(self.kind, Kind::Table(_))
    }

    /// Reads `true` and `false`, and also `yes`, `no`, `on` and `off` in any letter case.
    pub fn as_bool(&self) -> Option<bool> {
        match &self.kind {
            Kind::Bool(flag) => Some(*flag),
            Kind::Text(text) => match text.trim().to_lowercase().as_str() {
                "true" | "yes" | "on" => Some(true),
                "false" | "no" | "off" => Some(false),
                _ => None,
            },
            _ => None,
        }
    }

    /// The entries of a table. Any other value has none.
    pub fn entries(&self) -> &[(String, Self)] {
        match &self.kind {
            Kind::Table(entries) => entries,
            _ => &[],
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries().iter().map(|(key, _)| key.as_str())
    }

    /// A table's entry, or a list's item by its index.
    pub fn get(&self, key: &str) -> Option<&Self> {
        match &self.kind {
            Kind::Table(entries) => entries.iter().find(|(name, _)| name == key).map(|(_, value)| value),
            Kind::Array(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    /// A table's entry.
    pub fn entry_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Kind::Table(entries) = &mut self.kind else { return None };
        entries.iter_mut().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn find<S: AsRef<str>>(&self, path: &[S]) -> Option<&Self> {
        path.iter().try_fold(self, |value, key| value.get(key.as_ref()))
    }

    /// Takes the entry at `path` out of its table, if there is one.
    pub fn remove<S: AsRef<str>>(&mut self, path: &[S]) -> Option<Self> {
        let (key, parents) = path.split_last()?;
        let parent = parents.iter().try_fold(self, |value, key| value.entry_mut(key.as_ref()))?;
        let Kind::Table(entries) = &mut parent.kind else { return None };
        let index = entries.iter().position(|(name, _)| name == key.as_ref())?;
        Some(entries.remove(index).1)
    }
}
