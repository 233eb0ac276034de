//! Finds the file that each clip of a cut shows. Nothing is loaded yet, so all missing shots can be named at once.

use super::builder::Cut;
use super::source::{NamedSource, Source};
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings, ensure, listed};
use crate::base::files;
use crate::base::path_tokens::PathTokens;
use crate::base::pattern::Pattern;
use crate::timeline::{Clip, Edit, EditFile, Media};
use std::collections::BTreeSet;
use std::path::Path;

/// A clip is often named after its movie, so its name is also tried without one of these.
const MOVIE_EXTENSIONS: [&str; 7] = ["mov", "mp4", "mxf", "webm", "mkv", "avi", "m4v"];

#[derive(Debug, Default)]
pub struct Listing {
    /// A file that several clips show is listed once.
    pub sources: Vec<NamedSource>,
    /// For each clip, the index of its source. It is `None` for a clip that is black, or never seen or heard.
    pub clip_sources: Vec<Option<usize>>,
    /// Whether the clips show other files than the edit names.
    pub is_conformed: bool,
}

impl Listing {
    pub fn of_list(cut: &Cut) -> Result<Self> {
        ensure!(!cut.inputs.is_empty(), "there is no shot to cut");
        ensure!(cut.shots.is_none(), "--shots conforms a timeline, but the input is no .otio or .edl file");
        let mut listing = Self::default();
        let mut missing = Vec::new();
        for input in &cut.inputs {
            ensure!(!EditFile::has_extension(input), "the timeline `{}` must be the only input", input.display());
            let text = input.to_str().ok_or_else(|| Error::input("the path must be valid Unicode").in_file(input))?;
            let pattern = Pattern::of_input(Path::new(""), &Pattern::escape(text), &PathTokens::default())?;
            let file_name = input.file_stem().unwrap_or_default().to_string_lossy();
            let name = file_name.split(['#', '%']).next().unwrap_or_default().trim_end_matches(['.', '_', '-']);
            match Source::at(pattern) {
                Some(source) => listing.add(name, source),
                None => missing.push(format!("`{text}`")),
            }
        }
        if !missing.is_empty() {
            let error = missing_shots(&missing);
            return Err(if cut.has_placeholders {
                error.help("only a timeline gives a placeholder its length")
            } else {
                error
            });
        }
        Ok(listing)
    }

    pub fn of_timeline(cut: &Cut, edit: &Edit, warnings: &mut Warnings) -> Result<Self> {
        let mut listing = Self { is_conformed: cut.shots.is_some(), ..Self::default() };
        let [shown, heard] = [false, true].map(|wants_sound| edit.enabled_clips(wants_sound));
        let mut missing = BTreeSet::new();
        let mut missing_sounds = BTreeSet::new();
        for (index, clip) in edit.clips.iter().enumerate() {
            let own_media = match &clip.media {
                Media::File(pattern) => vec![pattern.clone()],
                _ => Vec::new(),
            };
            if matches!(clip.media, Media::Black) || !shown.contains(&index) && !heard.contains(&index) {
                listing.clip_sources.push(None);
            } else if heard.contains(&index) {
                // Sound is never rendered anew, so the edit's own file comes first.
                let shots = cut.shots.iter().flat_map(|shots| shot_patterns(shots, clip).unwrap_or_default());
                match own_media.into_iter().chain(shots).find_map(Source::at) {
                    Some(Source::Pictures(pattern)) if !MOVIE_EXTENSIONS.contains(&pattern.extension().as_str()) => {
                        listing.add(&clip.name, Source::Sound(pattern.path(0)));
                    }
                    Some(source) => listing.add(&clip.name, source),
                    None => {
                        missing_sounds.insert(clip.name.as_str());
                        listing.clip_sources.push(None);
                    }
                }
            } else {
                let is_generated = matches!(clip.media, Media::Generator(_));
                let patterns = match &cut.shots {
                    Some(shots) if !is_generated => shot_patterns(shots, clip)?,
                    _ => own_media,
                };
                let source = patterns.iter().cloned().find_map(Source::at);
                if source.is_none() && !is_generated {
                    missing.insert(describe_missing(clip, patterns.last()));
                }
                listing.add(&clip.name, source.unwrap_or(Source::Placeholder));
            }
        }
        if !missing.is_empty() && !cut.has_placeholders {
            let help = "--shots 'shots/{clip}.toml' says where they are, and --placeholders shows a card for each";
            return Err(missing_shots(&Vec::from_iter(missing)).help(help));
        }
        let cards: Vec<_> = listing
            .sources
            .iter()
            .filter(|named| named.source == Source::Placeholder)
            .map(|named| &named.name)
            .collect();
        if !cards.is_empty() {
            warnings.push(Warning::new(WarningKind::Placeholder, format!("cards stand in for {}", listed(&cards))));
        }
        if !missing_sounds.is_empty() {
            let message =
                format!("the sound of {} is missing, and is left silent", listed(&Vec::from_iter(missing_sounds)));
            warnings.push(Warning::new(WarningKind::LostSound, message).help("--audio replaces all sound"));
        }
        Ok(listing)
    }

    fn add(&mut self, name: &str, source: Source) {
        let is_same =
            |known: &NamedSource| known.source == source && (source != Source::Placeholder || known.name == name);
        let index = self.sources.iter().position(is_same).unwrap_or(self.sources.len());
        if index == self.sources.len() {
            self.sources.push(NamedSource { name: name.to_owned(), source });
        }
        self.clip_sources.push(Some(index));
    }
}

/// The files that `--shots` may mean for a clip. A name that would lead out of its folder is an error.
fn shot_patterns(shots: &str, clip: &Clip) -> Result<Vec<Pattern>> {
    ensure!(!clip.name.trim().is_empty(), "a clip has no name to put in `{shots}`");
    let is_movie = MOVIE_EXTENSIONS.contains(&files::extension(Path::new(&clip.name)).as_str());
    let stem = clip.name.rsplit_once('.').filter(|_| is_movie).map(|(stem, _)| stem);
    let pattern =
        |name: &str| Pattern::new(Path::new(""), shots, &PathTokens(vec![("clip".into(), Some(name.to_owned()))]));
    [clip.name.as_str()].into_iter().chain(stem).map(pattern).collect()
}

fn describe_missing(clip: &Clip, pattern: Option<&Pattern>) -> String {
    match (pattern, &clip.media) {
        (Some(pattern), _) => format!("`{}` ({pattern})", clip.name),
        (None, Media::Remote(url)) => format!("`{}` ({url} is not a file)", clip.name),
        (None, _) => format!("`{}` (the edit names no file)", clip.name),
    }
}

fn missing_shots(all: &[String]) -> Error {
    let count = if all.len() == 1 { "a shot is".to_owned() } else { format!("{} shots are", all.len()) };
    Error::input(format!("{count} missing: {}", all.join(", ")))
}
