//! Errors and warnings, located as `FILE:LINE` and kept to plain lines for farm logs.

use std::fmt;
use std::path::Path;

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whether trying again can help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The scene, a model or an argument is wrong: a retry will not help.
    Input,
    /// This machine failed (adapter, disk, encoder): a retry elsewhere may help.
    Machine,
}

/// A failure, with its place and, where there is one, a suggestion.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{note}")]
pub struct Error {
    kind: ErrorKind,
    note: Box<Note>,
}

/// Something that was guessed, ignored or repaired.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning(Note);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Note {
    place: Option<String>,
    message: String,
    help: Option<String>,
}

impl Note {
    fn new(message: impl fmt::Display) -> Self {
        Self { place: None, message: message.to_string(), help: None }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{}: ", printable(place))?;
        }
        f.write_str(&printable(&self.message))?;
        match &self.help {
            Some(help) => write!(f, "\n  help: {}", printable(help)),
            None => Ok(()),
        }
    }
}

impl Error {
    pub(crate) fn input(message: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Input, note: Box::new(Note::new(message)) }
    }

    pub(crate) fn machine(message: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Machine, note: Box::new(Note::new(message)) }
    }

    /// Whether the input or the machine is at fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn help(mut self, help: impl fmt::Display) -> Self {
        self.note.help = Some(help.to_string());
        self
    }

    /// Sets the place, unless a more exact one is known already.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.note.place.get_or_insert_with(|| place.to_string());
        self
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        self.at(path.display())
    }

    /// Adds an outer place, such as the scene line that names a broken model.
    pub(crate) fn within(mut self, outer: impl fmt::Display) -> Self {
        if let Some(inner) = self.note.place.replace(outer.to_string()) {
            self.note.message = format!("{inner}: {}", self.note.message);
        }
        self
    }

    pub(crate) fn without_place(mut self) -> Self {
        self.note.place = None;
        self
    }

    /// Says which part of a file was being read.
    pub(crate) fn context(mut self, part: impl fmt::Display) -> Self {
        self.note.message = format!("{part}: {}", self.note.message);
        self
    }

    /// An unknown name, with the nearest known one or the list of them.
    pub(crate) fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let choices =
            if known.is_empty() { "there are none".into() } else { format!("choose from {}", listed(&known)) };
        let help = match nearest(name, &known) {
            Some(close) if known.len() > LISTED_NAMES => format!("did you mean `{close}`?"),
            Some(close) => format!("did you mean `{close}`? Otherwise {choices}"),
            None => choices,
        };
        Self::input(format!("unknown {what} `{name}`")).help(help)
    }
}

impl Warning {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self(Note::new(message))
    }

    pub(crate) fn help(mut self, help: impl fmt::Display) -> Self {
        self.0.help = Some(help.to_string());
        self
    }

    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.place.get_or_insert_with(|| place.to_string());
        self
    }
}

impl From<Error> for Warning {
    fn from(error: Error) -> Self {
        Self(*error.note)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Warnings in the order met, each once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Warnings(Vec<Warning>);

impl Warnings {
    pub fn push(&mut self, warning: Warning) {
        if !self.0.contains(&warning) {
            self.0.push(warning);
        }
    }

    /// Takes over `others`, placing those that have no place yet.
    pub fn absorb(&mut self, others: Warnings, place: impl fmt::Display) {
        for warning in others.0 {
            self.push(warning.at(&place));
        }
    }

    pub fn as_slice(&self) -> &[Warning] {
        &self.0
    }
}

/// Returns an input error with a formatted message.
macro_rules! bail {
    ($($format:tt)*) => { return Err($crate::base::diagnostic::Error::input(format!($($format)*))) };
}

/// Returns an input error unless the condition holds. NaN fails every comparison, so it is refused too.
macro_rules! ensure {
    ($condition:expr, $($format:tt)*) => {
        if $condition {} else { $crate::base::diagnostic::bail!($($format)*) }
    };
}
pub(crate) use {bail, ensure};

const LISTED_NAMES: usize = 24;

/// Names in backticks, cut short when there are many.
pub(crate) fn listed<S: AsRef<str>>(names: &[S]) -> String {
    let shown: Vec<_> = names.iter().take(LISTED_NAMES).map(|name| format!("`{}`", name.as_ref())).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

pub(crate) fn nearest<'a, S: AsRef<str>>(name: &str, known: &'a [S]) -> Option<&'a str> {
    let name = name.to_lowercase();
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        let edits = strsim::normalized_damerau_levenshtein(&name, &other);
        let contained = name.len().min(other.len()) >= 3 && (other.contains(&name) || name.contains(&other));
        if contained { 0.6 + 0.4 * edits } else { edits }
    };
    let scored = known.iter().rev().map(|other| (likeness(other.as_ref()), other.as_ref()));
    scored.filter(|(score, _)| *score >= 0.55).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| other)
}

/// Escapes control characters, so that a name from a file cannot forge a line or drive the terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character.is_control() {
            true => escaped.extend(character.escape_default()),
            false => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_gets_the_nearest_name_and_nonsense_gets_the_list() {
        let known = ["skinning", "position"];
        assert!(Error::unknown("key", "skining", known).to_string().contains("did you mean `skinning`?"));
        assert!(Error::unknown("key", "zzz", known).to_string().ends_with("help: choose from `skinning`, `position`"));
    }

    #[test]
    fn names_cannot_forge_log_lines() {
        assert_eq!(Error::input("a\nProgress: 100%").to_string(), "a\\nProgress: 100%");
    }
}
