//! Makes the tree from a TOML file, or from the value of a flag.

use super::value::{Kind, Origin, Value};
use crate::base::diagnostic::{Error, Result};
use crate::base::{files, limits};
use std::path::Path;
use std::sync::Arc;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// A syntax error quotes this many characters of its line, so that a minified file does not flood the log.
const MAX_QUOTED_CHARACTERS: usize = 100;

impl Value {
    /// Parses the bytes of the TOML file at `path`.
    pub fn from_file(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        limits::SCENE_BYTES.check(bytes.len())?;
        let folder = path.parent().unwrap_or(Path::new(""));
        Self::from_toml(&files::decode_text(bytes)?, &path.display().to_string(), folder)
    }

    /// Parses TOML text. Messages call it `file`, and its relative paths start from `folder`.
    pub fn from_toml(text: &str, file: &str, folder: &Path) -> Result<Self> {
        let line_starts: Vec<usize> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        let line_of = |offset: usize| 1 + line_starts.partition_point(|&start| start <= offset);
        let table = DeTable::parse(text).map_err(|error| {
            let line = line_of(error.span().map_or(0, |span| span.start));
            syntax_error(error.message(), text.lines().nth(line - 1).unwrap_or("")).at(format!("{file}:{line}"))
        })?;
        let folder: Arc<Path> = folder.into();
        let origin_at = |offset| Origin {
            place: format!("{file}:{}", line_of(offset)).into(),
            folder: folder.clone(),
            is_written: true,
        };
        let table = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        let mut root = convert(&table, 0, text, &origin_at);
        root.origin.place = file.into();
        Ok(root)
    }

    /// Parses the value of a flag: as TOML, else as numbers with commas between them, else as plain text.
    pub fn from_flag(text: &str, origin: &Origin) -> Self {
        let as_toml = |text: &str| Some(convert(&DeValue::parse(text).ok()?, 0, text, &|_| origin.clone()));
        let is_numbers = text.contains(',') && text.split(',').all(|number| number.trim().parse::<f64>().is_ok());
        let parsed = if is_numbers { as_toml(&format!("[{text}]")) } else { as_toml(text.trim()) };
        let kind = match parsed {
            Some(quoted @ Self { kind: Kind::Text(_), .. }) => return quoted,
            Some(value) => value.kind,
            None => Kind::Text(text.to_owned()),
        };
        Self { kind, origin: origin.clone(), as_typed: Some(text.to_owned()) }
    }

    /// Splits the unquoted text of a flag, `a,b` or `[a,b]`, into the items of a list. Any other value gives `None`.
    pub fn split_flag_list(&self) -> Option<Vec<Self>> {
        let (Kind::Text(_), Some(text)) = (&self.kind, &self.as_typed) else { return None };
        let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
        let items = list.split(',').map(str::trim).filter(|item| !item.is_empty());
        Some(items.map(|item| Self::from_flag(item, &self.origin)).collect())
    }
}

/// `offset` is where the value's key starts in `source`, or where the value does if it has no key.
fn convert(value: &Spanned<DeValue>, offset: usize, source: &str, origin_at: &dyn Fn(usize) -> Origin) -> Value {
    let origin = origin_at(offset);
    let as_typed = || source.get(value.span()).unwrap_or_default().to_owned();
    // A number that is too large becomes infinite, which only a key that holds a number refuses.
    let number = |parsed: Option<f64>| Value {
        kind: Kind::Number(parsed.unwrap_or(f64::INFINITY)),
        origin: origin.clone(),
        as_typed: Some(as_typed()),
    };
    let kind = match value.get_ref() {
        DeValue::Integer(integer) => {
            return number(i128::from_str_radix(integer.as_str(), integer.radix()).ok().map(|whole| whole as f64));
        }
        DeValue::Float(float) => return number(float.as_str().parse().ok()),
        DeValue::Boolean(flag) => Kind::Bool(*flag),
        DeValue::String(text) => Kind::Text(text.to_string()),
        DeValue::Datetime(_) => Kind::Text(as_typed()),
        DeValue::Array(items) => {
            Kind::Array(items.iter().map(|item| convert(item, item.span().start, source, origin_at)).collect())
        }
        DeValue::Table(table) => {
            let mut entries = Vec::new();
            for (key, value) in table {
                entries.push((key.get_ref().to_string(), convert(value, key.span().start, source, origin_at)));
            }
            Kind::Table(entries)
        }
    };
    Value::new(kind, &origin)
}

/// Adds the line to the parser's message, with help for the common slips.
fn syntax_error(message: &str, line: &str) -> Error {
    let quoted: String = line.trim().chars().take(MAX_QUOTED_CHARACTERS).collect();
    let error = Error::input(format!("{message}, in `{quoted}`"));
    if line.contains(['“', '”', '‘', '’']) {
        error.help("TOML needs straight quotes")
    } else if line.contains('\\') {
        error.help("in double quotes a backslash is an escape: write a Windows path in single quotes, or with /")
    } else if line.contains(['\u{A0}', '\u{200B}', '\u{FEFF}']) {
        error.help("the line holds a no-break or zero-width space")
    } else if ["string", "number", "date"].iter().any(|word| message.contains(word)) {
        error.help("text and frame ranges go in quotes, and decimals take a point")
    } else {
        error
    }
}
