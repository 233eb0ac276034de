//! Writes a cut as an OpenTimelineIO timeline whose clips point at the shots' movies, for players such as RV.

use super::outline::Outline;
use super::source::{Facts, Source};
use super::survey::Survey;
use crate::base::diagnostic::{Result, Warnings};
use crate::base::files;
use crate::base::pattern::Pattern;
use crate::eval::Shot;
use crate::media::{Container, Recording};
use crate::timeline::{Media, otio_text};
use std::path::Path;

/// The movie that the shot's own scene writes, if it writes one.
pub fn own_movie(shot: &Shot) -> Option<Pattern> {
    let mut patterns = shot.plan.delivery.outputs.iter().map(|output| &output.pattern);
    patterns
        .find(|pattern| Container::from_extension(&pattern.extension()).is_some_and(|kind| kind != Container::Gif))
        .cloned()
}

/// `movies` has the movie of each source that is a scene.
pub fn write_timeline(path: &Path, outline: &Outline, survey: &Survey, movies: &[Option<Pattern>]) -> Result<()> {
    let rate = outline.rate;
    let mut edit = survey.edit.clone();
    edit.name = survey.sequence.plan.name.clone();
    let mut shifts = vec![None; edit.clips.len()];
    for (source, named) in outline.listing.sources.iter().enumerate() {
        let pattern = match &named.source {
            Source::Pictures(pattern) => Some(pattern),
            _ => movies[source].as_ref(),
        };
        let Some((pattern, surveyed)) = pattern.zip(survey.sources[source].as_ref()) else { continue };
        let recording = Recording::open(pattern, &mut Warnings::default())?;
        let file = Facts::of_recording(&recording, &named.name);
        let shot = &surveyed.facts;
        // A movie that does not store its frame numbers starts with the handles if it is long enough to have them.
        let first = if file.frames.count() == shot.frames.count() { shot.frames.first } else { shot.cut.first };
        let renumbering = if recording.has_frame_numbers { 0 } else { file.frames.first - first };
        // Players count a movie's frames by its timecode.
        let clock_shift = file.timecode.map_or(0, |timecode| timecode.since_midnight(0));
        let length = file.frames.last - file.file_start + 1;
        let available =
            [(i64::from(file.file_start) + clock_shift) as f64, length.into()].map(|frames| rate.seconds(frames));
        for (index, clip) in
            edit.clips.iter_mut().enumerate().filter(|&(clip, _)| outline.listing.clip_sources[clip] == Some(source))
        {
            clip.media = Media::File(pattern.clone());
            clip.available = (!file.is_still).then_some(available);
            clip.file_numbers = pattern.is_sequence().then_some([file.file_start, 1]);
            shifts[index] = (!file.is_still).then_some(i64::from(renumbering) + clock_shift);
        }
    }
    edit.root.change_clips(&mut |clip, item| {
        if let Some(shift) = shifts[clip] {
            item.source_start = rate.seconds((survey.clocks[clip].frame(item.first_source_frame(rate)) + shift) as f64);
        }
    });
    files::write_whole(path, |out| out.write_all(otio_text(&edit, rate).as_bytes()))
}
