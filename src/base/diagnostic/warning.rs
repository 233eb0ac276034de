//! Warnings, and what a scene makes of them: nothing, a line in the log, or an error.

use super::error::{Error, Note, Result};
use super::kinds::WarningKind;
use crate::base::choice::{choice, name_of};
use std::collections::HashSet;
use std::fmt;

/// Something that was guessed, ignored or repaired. The format `{:#}` also prints its [name](Self::name).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    note: Box<Note>,
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, message: impl fmt::Display) -> Self {
        Self { kind, note: Box::new(Note::new(message)) }
    }

    /// A warning with the text of an error that was worked around.
    pub(crate) fn of_error(kind: WarningKind, error: Error) -> Self {
        Self { kind, note: error.note }
    }

    /// The short name by which a scene's `[warnings]` table knows this warning, such as `missing_texture`.
    pub fn name(&self) -> String {
        name_of(self.kind)
    }

    pub(crate) fn is(&self, kind: WarningKind) -> bool {
        self.kind == kind
    }

    /// The text, with the name at the end of its first line.
    fn named_note(&self) -> Note {
        Note { message: format!("{} [{}]", self.note.message, self.name()), ..Note::clone(&self.note) }
    }

    pub(crate) fn help(mut self, help: impl fmt::Display) -> Self {
        self.note.help = Some(help.to_string());
        self
    }

    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.note.place.get_or_insert_with(|| place.to_string());
        self
    }
}

impl From<Error> for Warning {
    fn from(error: Error) -> Self {
        Self::of_error(WarningKind::FromError, error)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if f.alternate() { self.named_note().fmt(f) } else { self.note.fmt(f) }
    }
}

choice! {
    /// The level decides what becomes of a warning.
    pub enum Level {
        Off,
        Warn,
        Error,
    }
}

/// A scene's `[warnings]` table.
#[derive(Clone, Debug)]
pub struct WarningLevels {
    pub named: Vec<(WarningKind, Level)>,
    pub others: Level,
}

impl WarningLevels {
    fn of(&self, kind: WarningKind) -> Level {
        self.named.iter().find(|&&(named, _)| named == kind).map_or(self.others, |&(_, level)| level)
    }
}

/// Warnings in the order in which they came up, without repeats.
#[derive(Clone, Debug, Default)]
pub(crate) struct Warnings {
    list: Vec<Warning>,
    /// The text of each, since a set may give thousands.
    seen: HashSet<String>,
}

impl Warnings {
    pub fn push(&mut self, warning: Warning) {
        if self.seen.insert(format!("{warning:#}")) {
            self.list.push(warning);
        }
    }

    /// Appends `others`. Those that have no place get `place`.
    pub fn absorb(&mut self, others: Warnings, place: impl fmt::Display) {
        for warning in others.list {
            self.push(warning.at(&place));
        }
    }

    /// Leaves out the warnings that are off. If any counts as an error, this fails with an error that gives them all.
    pub fn at_levels(&self, levels: &WarningLevels) -> Result<Self> {
        let at = |level: Level| self.list.iter().filter(move |warning| levels.of(warning.kind) == level);
        let mut errors = at(Level::Error).map(Warning::named_note);
        let Some(mut note) = errors.next() else {
            return Ok(Self { list: at(Level::Warn).cloned().collect(), seen: self.seen.clone() });
        };
        note.related.extend(errors.map(|other| Note { related: Vec::new(), help: None, ..other }.to_string()));
        note.related
            .push("--strict or `[warnings]` makes this warning an error; `warnings.NAME = \"off\"` silences it".into());
        Err(Error::of_note(note))
    }

    pub fn as_slice(&self) -> &[Warning] {
        &self.list
    }
}
