//! Opens an edit's file in either format.

use super::edit::Edit;
use super::edl::Edl;
use super::otio::Otio;
use crate::base::diagnostic::{Result, Warning, WarningKind, Warnings};
use crate::base::files;
use crate::base::time::Rate;
use std::path::{Path, PathBuf};

/// A file that has been parsed. Its times need a frame rate before they make an [`Edit`].
pub struct EditFile {
    path: PathBuf,
    format: Format,
}

enum Format {
    Otio(Otio),
    Edl(Edl),
}

impl EditFile {
    pub fn has_extension(path: &Path) -> bool {
        matches!(files::extension(path).as_str(), "otio" | "edl")
    }

    pub fn open(path: &Path) -> Result<Self> {
        let bytes = files::read_bytes(path)?;
        let format = if files::extension(path) == "edl" {
            files::decode_legacy_text(&bytes).and_then(|text| Edl::parse(&text, path)).map(Format::Edl)
        } else {
            files::decode_text(bytes).and_then(|text| Otio::parse(&text, path)).map(Format::Otio)
        };
        Ok(Self { path: path.to_owned(), format: format.map_err(|error| error.in_file(path))? })
    }

    /// The timeline's frame rate. An EDL has none.
    pub fn rate(&self) -> Option<Rate> {
        match &self.format {
            Format::Otio(otio) => otio.rate(),
            Format::Edl(_) => None,
        }
    }

    /// The rate to take where neither the file, nor its shots, nor the user give one.
    pub fn guess_rate(&self, warnings: &mut Warnings) -> Rate {
        let is_drop_frame = matches!(&self.format, Format::Edl(edl) if edl.is_drop_frame());
        let rate = if is_drop_frame { Rate::NTSC } else { Rate::FILM };
        let message = format!("the edit does not state its rate, so it is taken as {rate} fps");
        warnings.push(Warning::new(WarningKind::FramesRate, message).help("--fps sets it").at(self.path.display()));
        rate
    }

    /// The edit at any rate at which it can be read. Its clips are right, but its times may not be.
    pub fn draft(&self) -> Result<Edit> {
        /// Between them, these read every timecode: drop-frame ones, and those with high frame numbers.
        const RATES: [&str; 3] = ["29.97", "59.94", "120"];
        let attempt = |rate: &str| self.edit(self.rate().or(rate.parse().ok()), &mut Warnings::default());
        attempt(RATES[0]).or_else(|error| RATES[1..].iter().find_map(|rate| attempt(rate).ok()).ok_or(error))
    }

    /// With a `rate`, times that count frames of nearly that rate are taken frame for frame, as 24 is for 23.976.
    pub fn edit(&self, rate: Option<Rate>, warnings: &mut Warnings) -> Result<Edit> {
        let mut own_warnings = Warnings::default();
        let edit = match &self.format {
            Format::Otio(otio) => otio.edit(rate, &mut own_warnings),
            Format::Edl(edl) => edl.edit(rate.unwrap_or_else(|| self.guess_rate(warnings)), &mut own_warnings),
        };
        warnings.absorb(own_warnings, self.path.display());
        edit.map_err(|error| error.in_file(&self.path))
    }
}
