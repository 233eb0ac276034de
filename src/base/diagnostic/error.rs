//! Errors, and the text that they have in common with warnings.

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
    pub(super) note: Box<Note>,
}

/// The text that errors and warnings have in common.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Note {
    pub place: Option<String>,
    pub message: String,
    /// The other places that bear on it, each as a whole line.
    pub related: Vec<String>,
    pub help: Option<String>,
}

impl Note {
    pub fn new(message: impl fmt::Display) -> Self {
        Self { place: None, message: message.to_string(), related: Vec::new(), help: None }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{}: ", printable(place))?;
        }
        f.write_str(&printable(&self.message))?;
        for line in &self.related {
            write!(f, "\n  note: {}", printable(line))?;
        }
        match &self.help {
            Some(help) => write!(f, "\n  help: {}", printable(help)),
            None => Ok(()),
        }
    }
}

impl Error {
    pub(crate) fn input(message: impl fmt::Display) -> Self {
        Self::of_note(Note::new(message))
    }

    pub(crate) fn machine(message: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Machine, note: Box::new(Note::new(message)) }
    }

    pub(super) fn of_note(note: Note) -> Self {
        Self { kind: ErrorKind::Input, note: Box::new(note) }
    }

    /// Whether the input or the machine is at fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn help(mut self, help: impl fmt::Display) -> Self {
        self.note.help = Some(help.to_string());
        self
    }

    /// Sets the place, unless the error already has one, which is then the more exact.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.note.place.get_or_insert_with(|| place.to_string());
        self
    }

    /// Names a second place that has a part in the error, such as a key in an included file.
    pub(crate) fn also_at(mut self, place: impl fmt::Display, remark: impl fmt::Display) -> Self {
        let line = format!("{place}: {remark}");
        if !self.note.related.contains(&line) {
            self.note.related.push(line);
        }
        self
    }

    pub(crate) fn message(&self) -> &str {
        &self.note.message
    }

    /// The names that the message gives in backticks.
    pub(crate) fn quoted_names(&self) -> impl Iterator<Item = &str> {
        self.note.message.split('`').skip(1).step_by(2)
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        self.at(path.display())
    }

    /// Sets an outer place, such as the scene line that names a broken model. The old place moves into the message.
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

    /// Starts the message with the part of the file that was being read.
    pub(crate) fn context(mut self, part: impl fmt::Display) -> Self {
        self.note.message = format!("{part}: {}", self.note.message);
        self
    }

    /// Makes the error for an unknown name. Its help suggests the nearest known name, or lists them.
    pub(crate) fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let choices =
            if known.is_empty() { "there are none".into() } else { format!("choose from {}", listed(&known)) };
        let help = match nearest(name, &known) {
            Some(close) if known.len() > MAX_LISTED_NAMES => format!("did you mean `{close}`?"),
            Some(close) => format!("did you mean `{close}`? Otherwise {choices}"),
            None => choices,
        };
        Self::input(format!("unknown {what} `{name}`")).help(help)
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

/// A longer list of names would hide the message that it belongs to.
const MAX_LISTED_NAMES: usize = 24;
/// Names with a lower similarity, on a scale from 0 to 1, are too different to be a typing mistake.
const MIN_SIMILARITY: f64 = 0.55;
/// The similarity that a name starts from when it contains the other. It is enough to be suggested.
const SUBSTRING_SIMILARITY: f64 = 0.6;
/// Shorter text is part of too many names to mean anything.
const MIN_SUBSTRING_LENGTH: usize = 3;

/// Joins names in backticks. A long list ends with the number of names that are left out.
pub(crate) fn listed<S: AsRef<str>>(names: &[S]) -> String {
    let shown: Vec<_> = names.iter().take(MAX_LISTED_NAMES).map(|name| format!("`{}`", name.as_ref())).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Returns the known name that `name` is most likely a misspelling of, by Damerau-Levenshtein distance.
pub(crate) fn nearest<'a, S: AsRef<str>>(name: &str, known: &'a [S]) -> Option<&'a str> {
    let name = name.to_lowercase();
    let similarity = |other: &str| {
        let other = other.to_lowercase();
        let edits = strsim::normalized_damerau_levenshtein(&name, &other);
        let is_substring =
            name.len().min(other.len()) >= MIN_SUBSTRING_LENGTH && (other.contains(&name) || name.contains(&other));
        if is_substring { SUBSTRING_SIMILARITY + (1.0 - SUBSTRING_SIMILARITY) * edits } else { edits }
    };
    // `max_by` keeps the last of equal scores, so reversing prefers the earlier name.
    let scored = known.iter().rev().map(|other| (similarity(other.as_ref()), other.as_ref()));
    scored.filter(|(score, _)| *score >= MIN_SIMILARITY).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| other)
}

/// Escapes control characters, so that a name from a file cannot forge a line or drive the terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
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
