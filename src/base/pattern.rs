//! Paths of frame sequences, which have a placeholder for the frame number.

use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::path_tokens::{PLAIN_BRACE, PathTokens};
use crate::base::time::FrameSet;
use crate::base::{files, limits};
use std::path::{Path, PathBuf};

/// Wider padding is a typing mistake, since a frame number has at most ten characters.
const MAX_DIGITS: usize = 12;

/// A path whose file name may hold `####` or `%04d`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Pattern {
    folder: PathBuf,
    /// The file name up to the frame number.
    before: String,
    /// The width that the frame number is padded to, or `None` for a single file.
    digits: Option<usize>,
    /// The file name after the frame number.
    after: String,
}

impl Pattern {
    /// Parses the path `written`, which is relative to `folder`.
    pub fn new(folder: &Path, written: &str, tokens: &PathTokens) -> Result<Self> {
        let name = written.rsplit(std::path::is_separator).next().unwrap_or(written);
        let subfolder = &written[..written.len() - name.len()];
        let (before, digits, after) = split_number(name);
        ensure!(split_number(after).1.is_none(), "`{name}` has more than one place for the frame number");
        require_sane_padding(name, digits.unwrap_or(0))?;
        // Tokens are filled in last, so that a `#` in their text is not taken for a frame number.
        let [subfolder, before, after] = [subfolder, before, after].map(|text| tokens.fill(text));
        Ok(Self { folder: folder.join(subfolder?), before: before?, digits, after: after? })
    }

    /// One file, whose name is plain text.
    pub fn file(path: &Path) -> Self {
        let before = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { folder: path.parent().unwrap_or(path).to_owned(), before, digits: None, after: String::new() }
    }

    /// A sequence whose names are plain text around the frame number.
    pub fn numbered(folder: &Path, before: &str, digits: usize, after: &str) -> Result<Self> {
        require_sane_padding(before, digits)?;
        Ok(Self { folder: folder.to_owned(), before: before.to_owned(), digits: Some(digits), after: after.to_owned() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The file name before the frame number, that number's width, and the file name after it.
    pub fn name_parts(&self) -> (&str, Option<usize>, &str) {
        (&self.before, self.digits, &self.after)
    }

    /// Parses a path that will be read. If a file has exactly this name, `#` and `%` in it are plain text.
    pub fn of_input(folder: &Path, written: &str, tokens: &PathTokens) -> Result<Self> {
        let plain = Self::unescape(written);
        if folder.join(&plain).is_file() {
            return Ok(Self { folder: folder.to_owned(), before: plain, digits: None, after: String::new() });
        }
        Self::new(folder, written, tokens)
    }

    /// Parses a path that is relative to the working directory.
    pub fn of_path(path: &Path, tokens: &PathTokens) -> Result<Self> {
        let written =
            path.to_str().ok_or_else(|| Error::input("an output's path must be valid Unicode").in_file(path))?;
        Self::new(Path::new(""), written, tokens)
    }

    /// Parses the path of one file, whose extension must be among `formats`.
    pub fn single(path: &Path, tokens: &PathTokens, formats: &[&str]) -> Result<Self> {
        let pattern = Self::of_path(path, tokens)?;
        pattern.require_single_file()?;
        if formats.contains(&pattern.extension().as_str()) { Ok(pattern) } else { Err(pattern.unknown_format(formats)) }
    }

    /// Writes the name of a folder so that no part of it is read as a token.
    pub fn escape(name: &str) -> String {
        name.replace('{', PLAIN_BRACE)
    }

    /// The inverse of `escape`.
    pub fn unescape(written: &str) -> String {
        written.replace(PLAIN_BRACE, "{")
    }

    /// Whether any part of `written` may be a token.
    pub fn has_tokens(written: &str) -> bool {
        written.replace(PLAIN_BRACE, "").contains('{')
    }

    pub fn is_sequence(&self) -> bool {
        self.digits.is_some()
    }

    pub fn extension(&self) -> String {
        files::extension(&self.path(0))
    }

    /// Returns one frame's path. A minus sign counts towards the padding, as in Nuke and Maya: `-002`.
    pub fn path(&self, frame: i32) -> PathBuf {
        let number = self.digits.map(|width| format!("{frame:0width$}")).unwrap_or_default();
        self.folder.join(format!("{}{number}{}", self.before, self.after))
    }

    /// Whether both patterns name the same files, even if one is relative and the other absolute.
    pub fn is_same(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }

    /// A key that is equal for the patterns that are the same.
    pub fn identity(&self) -> impl Eq + std::hash::Hash + use<> {
        (self.digits, std::path::absolute(self.path(0)).ok())
    }

    /// Returns the frame number in a file's name, if the file belongs to this sequence.
    pub fn frame_of(&self, name: &str) -> Option<i32> {
        let frame = name.strip_prefix(&self.before)?.strip_suffix(&self.after)?.parse::<i32>().ok()?;
        let is_in_range = frame.unsigned_abs() <= limits::FRAME_NUMBER.unsigned_abs();
        let has_same_padding = self.path(frame).file_name()? == name;
        (is_in_range && has_same_padding).then_some(frame)
    }

    pub fn frames_on_disk(&self) -> Result<FrameSet> {
        if !self.is_sequence() {
            return Err(Error::input("this names no sequence").help("write the frame number as #### or %04d").at(self));
        }
        let names = files::names_in(files::folder_of(&self.path(0)));
        FrameSet::collect(names.iter().filter_map(|name| self.frame_of(name))).ok_or_else(|| {
            let similar = names.iter().find(|name| name.starts_with(&self.before) && name.ends_with(&self.after));
            let error = Error::input("there are no such frames").at(self);
            match similar {
                Some(name) => error.help(format!("there is `{name}`: write one # for each digit")),
                None => error,
            }
        })
    }

    /// Returns an error if several frames would overwrite one another in a single file.
    pub fn require_room_for(&self, frames: usize) -> Result<()> {
        if self.is_sequence() || frames == 1 {
            return Ok(());
        }
        let numbered = self.path(0).with_extension(format!("####.{}", self.extension()));
        Err(Error::input(format!("`{self}` is one file, but there are {frames} frames"))
            .help(format!("write `{}`, or pick one frame with --frames", numbered.display())))
    }

    pub fn require_single_file(&self) -> Result<()> {
        ensure!(!self.is_sequence(), "`{self}` holds all frames in one file, so its name takes no frame number");
        Ok(())
    }

    /// Makes the error for an extension that is not among `known`.
    pub fn unknown_format(&self, known: &[&str]) -> Error {
        Error::unknown("output format", &self.extension(), known).at(self)
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let name = format!("{}{}{}", self.before, "#".repeat(self.digits.unwrap_or(0)), self.after);
        self.folder.join(name).display().fmt(f)
    }
}

fn require_sane_padding(name: &str, digits: usize) -> Result<()> {
    ensure!(digits <= MAX_DIGITS, "`{name}` pads the frame number to more than {MAX_DIGITS} digits");
    Ok(())
}

/// Splits a file name into the text before the first placeholder, the placeholder's width, and the text after it.
fn split_number(name: &str) -> (&str, Option<usize>, &str) {
    if let Some(start) = name.find('#') {
        let after = name[start..].trim_start_matches('#');
        return (&name[..start], Some(name.len() - start - after.len()), after);
    }
    let printf = name.match_indices('%').find_map(|(start, _)| {
        let (width, after) = name[start + 1..].split_once('d')?;
        let digits = if width.is_empty() { 1 } else { width.parse().ok()? };
        Some((&name[..start], Some(digits), after))
    });
    printf.unwrap_or((name, None, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(written: &str, shot: &str, frame: i32) -> Result<String> {
        let tokens = PathTokens(vec![("shot".into(), Some(shot.into()))]);
        Ok(Pattern::new(Path::new("take#1"), written, &tokens)?.path(frame).display().to_string())
    }

    #[test]
    fn frame_numbers_pad_past_zero_and_outgrow_their_width() {
        for (frame, number) in [(-2, "-002"), (-1, "-001"), (0, "0000"), (1, "0001"), (9999, "9999"), (10000, "10000")]
        {
            for written in ["a.####.png", "a.%04d.png"] {
                assert_eq!(path(written, "", frame).unwrap(), format!("take#1/a.{number}.png"));
            }
        }
    }

    #[test]
    fn the_shot_name_stays_text() {
        assert_eq!(path("{shot}/{shot}.##.png", "a#%d", 7).unwrap(), "take#1/a#%d/a#%d.07.png");
        assert!(
            path("{shot}.#.png", "../up", 1).is_err()
                && path("{shto}.#.png", "a", 1).is_err()
                && path("#.#.png", "a", 1).is_err()
        );
    }
}
