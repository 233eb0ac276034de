//! The frames of a cut's shots on disk: where they lie, which of them are current, and how a shot renders them.

use super::source::NamedSource;
use crate::base::diagnostic::Result;
use crate::base::pattern::Pattern;
use crate::base::time::FrameSet;
use crate::eval::Shot;
use crate::job::deliverables::StillOutput;
use crate::job::stills::StillWriter;
use crate::media::StillFormat;
use crate::scene::BurnIn;
use std::path::{Path, PathBuf};

/// A folder's name keeps this many letters of its shot's, which is far under any file system's limit.
const MAX_NAME_LETTERS: usize = 60;

/// A name for each source that is safe as a file's name. No two are the same, even where letter case is ignored.
pub fn file_names(sources: &[NamedSource]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for named in sources {
        let safe = |letter: char| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' };
        let mut name: String = named.name.chars().take(MAX_NAME_LETTERS).map(safe).collect();
        let stem = name.clone();
        for number in 2.. {
            if !name.is_empty() && names.iter().all(|taken| taken.to_lowercase() != name.to_lowercase()) {
                break;
            }
            name = format!("{stem}_{number}");
        }
        names.push(name);
    }
    names
}

pub fn frames_of(folder: &Path, name: &str) -> Result<Pattern> {
    Pattern::numbered(&folder.join(name), "frame.", 4, ".png")
}

/// A pattern as `Job::output` takes it.
pub fn as_output(pattern: &Pattern) -> PathBuf {
    Pattern::escape(&pattern.to_string()).into()
}

/// Makes a shot write plain 8-bit frames, with room for its burn-ins, and nothing else.
pub fn prepare(shot: &mut Shot) {
    let plan = &mut shot.plan;
    plan.delivery.outputs.clear();
    plan.dailies.slate = None;
    plan.dailies.audio = None;
    let settings = &mut plan.delivery.defaults;
    settings.rendition.burn_in = settings.rendition.burn_in.as_ref().map(BurnIn::blank);
    settings.encoding.is_16_bit = false;
    settings.encoding.has_handles = true;
}

/// Those of `frames` that have no current file. The shot has been through `prepare`.
pub fn stale_frames(shot: &Shot, pattern: &Pattern, frames: &[i32]) -> Result<Vec<i32>> {
    let Some(set) = FrameSet::collect(frames.iter().copied()) else { return Ok(Vec::new()) };
    let rendition = shot.plan.delivery.defaults.rendition.clone();
    let plan = shot.plan.with_rendition(&rendition);
    let outputs = [StillOutput { pattern: pattern.clone(), format: StillFormat::Png, rendition, frames: set }];
    let mut stills = StillWriter::new(&plan, &outputs);
    stills.find_current_files()?;
    Ok(frames.iter().copied().filter(|&frame| stills.pending_formats(frame).next().is_some()).collect())
}
