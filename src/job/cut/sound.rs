//! Lays out a cut's sound. A timeline's sound tracks decide it. Without any, each shot brings its own.

use super::listing::Listing;
use super::source::Source;
use super::survey::Survey;
use crate::media::SoundClip;
use crate::timeline::Span;

/// A sound file has no timecode that we read, so a range that starts this late is taken to count from a whole hour.
const HOUR: f64 = 3600.0;

/// The clips are on a clock that starts with the sequence's first frame.
pub fn sound_clips(listing: &Listing, survey: &Survey) -> Vec<SoundClip> {
    let rate = survey.sequence.rate();
    let has_tracks = !survey.edit.enabled_clips(true).is_empty();
    let spans = if has_tracks { survey.edit.spans(true) } else { shown_spans(survey) };
    let clip_of = |span: Span| {
        let source = listing.clip_sources[span.clip]?;
        // This is the time in the sound file at time 0 of the clip's source.
        let (path, shift) = match (&listing.sources[source].source, survey.edit.clips[span.clip].available) {
            (Source::Sound(path), Some([start, _])) => (path.clone(), -start),
            (Source::Sound(path), None) => {
                let hours =
                    ((span.source_at_zero + span.speed * span.start.midpoint(span.end)) / HOUR).floor().max(0.0);
                (path.clone(), -hours * rate.seconds(HOUR * rate.fps().round()))
            }
            _ => {
                let (path, first_frame) = survey.sources[source].as_ref()?.facts.sound.clone()?;
                (path, rate.seconds(survey.clocks[span.clip].offset as f64 - first_frame))
            }
        };
        let Span { start, end, speed, fades, .. } = span;
        Some(SoundClip { path, start, end, source_at_zero: span.source_at_zero + shift, speed, fades })
    };
    spans.into_iter().filter_map(clip_of).collect()
}

/// The spans of the picture tracks, without the times in which an upper track covers them.
fn shown_spans(survey: &Survey) -> Vec<Span> {
    let rate = survey.sequence.rate();
    let mut shown = Vec::new();
    for span in survey.edit.spans(false) {
        let [first, end] =
            [span.start, span.end].map(|seconds| ((seconds * rate.fps()).round() as usize).min(survey.samples.len()));
        let is_shown = |&index: &usize| survey.samples[index].iter().any(|sample| sample.clip == span.clip);
        let frames: Vec<usize> = (first..end).filter(is_shown).collect();
        for run in frames.chunk_by(|a, b| a + 1 == *b) {
            let [start, end] = [run[0], run[run.len() - 1] + 1].map(|index| rate.seconds(index as f64));
            shown.push(Span { start, end, ..span.clone() });
        }
    }
    shown
}
