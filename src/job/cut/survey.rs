//! Opens each source of a cut once, checks it against the edit, and keeps what is needed to assemble the cut.

use super::captions::Captions;
use super::clock::Clock;
use super::outline::Outline;
use super::source::{Facts, Source};
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings, listed};
use crate::base::display::DisplayTag;
use crate::base::time::{FrameRange, FrameSet};
use crate::eval::Shot;
use crate::job::builder::Event;
use crate::media::Recording;
use crate::scene::Scene;
use crate::timeline::{Clip, Content, Edit, Item, Sample};
use std::collections::BTreeSet;

/// What is kept of one source.
#[derive(Debug)]
pub struct Surveyed {
    pub facts: Facts,
    /// The frames that the cut shows, in rising order.
    pub frames: Vec<i32>,
    pub captions: Option<Captions>,
    /// This is `None` for a source that is not rendered.
    pub display: Option<DisplayTag>,
}

pub struct Survey {
    pub edit: Edit,
    /// The sequence as a shot without actors. Its frames count from 1.
    pub sequence: Shot,
    /// For each of its frames, what it shows.
    pub samples: Vec<Vec<Sample>>,
    pub clocks: Vec<Clock>,
    /// For each source, `None` if it was not opened.
    pub sources: Vec<Option<Surveyed>>,
}

impl Outline<'_> {
    /// Opens the sources, and calls `visit` with each shot that is rendered. With `selected` frames of a timeline, only
    /// the sources that those show are opened.
    pub fn survey(
        &mut self,
        selected: Option<&FrameSet>,
        mut visit: impl FnMut(usize, &mut Scene, Shot, &Surveyed) -> Result<()>,
    ) -> Result<Survey> {
        let samples = self.timeline_frames()?.unwrap_or_default();
        let draft = self.sequence(samples.len().max(1))?;
        let mut surveyor = Surveyor::new(self, &samples, selected);
        let mut sources: Vec<Option<Surveyed>> = Vec::new();
        for (index, named) in self.listing.sources.iter().enumerate() {
            let mut surveyed = match &named.source {
                _ if selected.is_some() && self.edit.is_some() && !surveyor.is_shown(index) => None,
                Source::Sound(_) => None,
                Source::Pictures(_) | Source::Placeholder => Some(surveyor.pictures(index, &draft)?),
                Source::Scene(_) | Source::PrintedScene(_) => self.with_shot(named, |scene, shot| {
                    shot.warnings().iter().for_each(|warning| (self.cut.listener)(Event::Warning(warning)));
                    let facts = Facts::of_shot(&shot);
                    let frames = surveyor.fit(index, &facts, &draft)?;
                    let captions = Captions::of_shot(&shot, &frames);
                    let surveyed = Surveyed { facts, frames, captions, display: Some(shot.plan.display_tag()) };
                    visit(index, scene, shot, &surveyed).map(|()| surveyed)
                })?,
            };
            let earlier = sources.iter().rev().flatten().find_map(|earlier| earlier.captions.as_ref());
            if let Some((own, earlier)) = surveyed.as_mut().and_then(|own| own.captions.as_mut()).zip(earlier) {
                own.share_with(earlier);
            }
            sources.push(surveyed);
        }
        let (clocks, warnings) = surveyor.finish();
        warnings.as_slice().iter().for_each(|warning| self.warnings.push(warning.clone()));
        let edit = self.edit.clone().unwrap_or_else(|| self.edit_of_list(&sources, &draft));
        let samples = if self.edit.is_some() { samples } else { edit.frames(self.rate)? };
        Ok(Survey { sequence: self.sequence(samples.len())?, edit, samples, clocks, sources })
    }

    /// One track with each shot's cut, which leaves out its handles.
    fn edit_of_list(&self, sources: &[Option<Surveyed>], sequence: &Shot) -> Edit {
        let mut clips = Vec::new();
        let mut items = Vec::new();
        for Surveyed { facts, .. } in self.listing.clip_sources.iter().filter_map(|&source| sources[source?].as_ref()) {
            let [start, duration] =
                [facts.cut.first.into(), facts.cut.count() as f64].map(|frames| self.rate.seconds(frames));
            items.push(Item { name: facts.name.clone(), ..Item::new(Content::Clip(clips.len()), start, duration) });
            clips.push(Clip { name: facts.name.clone(), ..Clip::default() });
        }
        let start = self.rate.seconds(sequence.plan.dailies.timecode.since_midnight(1) as f64);
        let root = Item::stack(vec![Item::track(false, items)]);
        Edit { name: sequence.plan.name.clone(), start, is_drop_frame: false, clips, root }
    }
}

/// Fits the clips to their sources, one source after another.
struct Surveyor<'a> {
    outline: &'a Outline<'a>,
    items: Vec<Option<&'a Item>>,
    /// For each clip, the frames of its source range that are shown.
    shown: Vec<BTreeSet<i64>>,
    clocks: Vec<Clock>,
    /// The clips whose dissolves reach beyond their shots.
    held: Vec<&'a str>,
    warnings: Warnings,
}

impl<'a> Surveyor<'a> {
    fn new(outline: &'a Outline, samples: &[Vec<Sample>], selected: Option<&FrameSet>) -> Self {
        let count = outline.listing.clip_sources.len();
        let mut shown = vec![BTreeSet::new(); count];
        for (samples, _) in samples.iter().zip(1..).filter(|&(_, at)| selected.is_none_or(|frames| frames.contains(at)))
        {
            for sample in samples {
                shown[sample.clip].insert(sample.source_frame);
            }
        }
        let items = outline.edit.as_ref().map(Edit::clip_items).unwrap_or_default();
        Self {
            outline,
            items,
            shown,
            clocks: vec![Clock::OWN_FRAMES; count],
            held: Vec::new(),
            warnings: Warnings::default(),
        }
    }

    fn clips_of(&self, source: usize) -> impl Iterator<Item = usize> + use<'a> {
        let clip_sources = &self.outline.listing.clip_sources;
        (0..clip_sources.len()).filter(move |&clip| clip_sources[clip] == Some(source))
    }

    fn is_shown(&self, source: usize) -> bool {
        self.clips_of(source).any(|clip| !self.shown[clip].is_empty())
    }

    fn pictures(&mut self, source: usize, sequence: &Shot) -> Result<Surveyed> {
        let named = &self.outline.listing.sources[source];
        let Source::Pictures(pattern) = &named.source else { return self.placeholder(source, sequence) };
        let recording = Recording::open(pattern, &mut self.warnings)?;
        let facts = Facts::of_recording(&recording, &named.name);
        let frames = self.fit(source, &facts, sequence)?;
        recording.require_files(frames.iter().copied())?;
        let captions = if recording.has_burn_in { None } else { Captions::of_pictures(sequence, &facts, &frames) };
        Ok(Surveyed { facts, frames, captions, display: None })
    }

    /// A card has whatever frames its clips ask for.
    fn placeholder(&self, source: usize, sequence: &Shot) -> Result<Surveyed> {
        let shown: BTreeSet<i64> = self.clips_of(source).flat_map(|clip| &self.shown[clip]).copied().collect();
        let frames: Vec<i32> = shown.into_iter().flat_map(i32::try_from).collect();
        let range =
            FrameRange { first: frames.first().copied().unwrap_or(1), last: frames.last().copied().unwrap_or(1) };
        let facts = Facts {
            name: self.outline.listing.sources[source].name.clone(),
            frames: range,
            cut: range,
            file_start: range.first,
            timecode: None,
            sound: None,
            ..Facts::of_shot(sequence)
        };
        Ok(Surveyed { captions: Captions::of_pictures(sequence, &facts, &frames), facts, frames, display: None })
    }

    /// Checks a source's rate and size, and gives those of its frames that are shown.
    fn fit(&mut self, source: usize, facts: &Facts, sequence: &Shot) -> Result<Vec<i32>> {
        let Outline { listing, edit, rate, .. } = self.outline;
        let place = listing.sources[source].place();
        if let Some(own) = facts.rate.filter(|own| own != rate) {
            let message = format!("the shot `{}` is at {own} fps, but the sequence is at {rate}", facts.name);
            return Err(Error::input(message).help("all shots of a cut need one rate").at(place));
        }
        if facts.size != sequence.size() && (edit.is_none() || self.is_shown(source)) {
            let [own, wanted] = [facts.size, sequence.size()].map(|[width, height]| format!("{width}x{height}"));
            let message = format!("the shot `{}` is {own}, and is fitted into the sequence's {wanted}", facts.name);
            self.warnings.push(Warning::new(WarningKind::FittedShot, message).at(&place));
        }
        let Some(edit) = edit else { return Ok(facts.cut.iter().collect()) };
        let mut frames = BTreeSet::new();
        for clip in self.clips_of(source) {
            let Some(item) = self.items[clip] else { continue };
            let fitted = Clock::fit(&edit.clips[clip], item, facts, !listing.is_conformed, *rate);
            // A clip that is covered, or only heard, may reach past its shot.
            let clock = if self.shown[clip].is_empty() {
                fitted.unwrap_or(Clock::OWN_FRAMES)
            } else {
                fitted.map_err(|error| error.at(&place))?
            };
            let shown = &self.shown[clip];
            if shown.iter().any(|&frame| clock.frame(frame) != i64::from(clock.held_frame(frame, facts))) {
                self.held.push(&edit.clips[clip].name);
            }
            frames.extend(shown.iter().map(|&frame| clock.held_frame(frame, facts)));
            self.clocks[clip] = clock;
        }
        Ok(Vec::from_iter(frames))
    }

    fn finish(mut self) -> (Vec<Clock>, Warnings) {
        if !self.held.is_empty() {
            let message = format!(
                "a dissolve needs more frames than the shot of {} has, so it holds still there",
                listed(&self.held)
            );
            self.warnings.push(Warning::new(WarningKind::ShortHandles, message).help("give it more `shot.handles`"));
        }
        let clips = self.outline.edit.iter().flat_map(|edit| &edit.clips).zip(&self.clocks).zip(&self.shown);
        let guessed: Vec<&String> = clips
            .filter(|((_, clock), shown)| clock.is_guessed && !shown.is_empty())
            .map(|((clip, _), _)| &clip.name)
            .collect();
        if !guessed.is_empty() && self.outline.listing.is_conformed {
            let message = format!(
                "the source range of {} is counted from the shot's first frame, since only that fits",
                listed(&guessed)
            );
            self.warnings.push(Warning::new(WarningKind::GuessedRange, message));
        }
        (self.clocks, self.warnings)
    }
}
