//! Renders a cut: checks every shot and output, renders the frames that are not on disk, and assembles them.

use super::assemble::{Assembler, chapters, shown_frames};
use super::builder::Cut;
use super::frames::{self, as_output, file_names, frames_of};
use super::outline::Outline;
use super::review::{own_movie, write_timeline};
use super::sound::sound_clips;
use super::source::Source;
use super::survey::Survey;
use crate::base::diagnostic::{Error, Result, ensure};
use crate::base::files::ScratchFolder;
use crate::base::pattern::Pattern;
use crate::base::time::FrameSet;
use crate::eval::Shot;
use crate::job::builder::{Event, Job};
use crate::job::deliverables::Deliverables;
use crate::job::encode::MAX_BATCH_FRAMES;
use crate::job::sinks::Sink;
use crate::job::timings::{JobSummary, Phase, Timings};
use crate::media;
use crate::render::Renderer;
use crate::report::Report;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// What the survey has found that must be rendered.
struct Backlog {
    /// For each source, the frames that are not on disk, in rising order.
    frames: Vec<Vec<i32>>,
    /// For each scene, the movie that a timeline points at, and whether that must be rendered.
    movies: Vec<Option<(Pattern, bool)>>,
}

impl Cut<'_> {
    /// Renders the shots, and writes the movies and timelines. The report lists the outputs and the time taken.
    pub fn render(&self) -> Result<Report> {
        ensure!(!self.outputs.is_empty(), "there is no output; add -o seq.mp4 or -o seq.otio");
        ensure!(self.shard.is_none(), "a shard cannot write a movie; add --frames-only, and assemble with --resume");
        self.run(true)
    }

    /// Renders only the shots' frames, and keeps them for a later [`render`](Self::render) that resumes.
    pub fn render_shots(&self) -> Result<Report> {
        ensure!(self.frames_folder.is_some() || !self.outputs.is_empty(), "say where the frames go, with --keep or -o");
        self.run(false)
    }

    fn run(&self, assembles: bool) -> Result<Report> {
        let timings = Timings::start();
        let mut outline = timings.measure(Phase::Prepare, || Outline::new(self))?;
        let length = outline.timeline_frames()?.map_or(1, |frames| frames.len());
        let draft = outline.sequence(length)?;
        let outputs =
            self.outputs.iter().map(|path| Pattern::of_path(path, &draft.plan.tokens)).collect::<Result<Vec<_>>>()?;
        let (timelines, movies): (Vec<&Pattern>, Vec<&Pattern>) =
            outputs.iter().partition(|output| output.extension() == "otio");
        self.refuse_overwriting_inputs(&outline, &outputs)?;
        let needs_frames = !assembles || !movies.is_empty();
        let keeps = self.resumes || !assembles;
        let kept_folder = match (&self.frames_folder, movies.first().copied().or(outputs.first())) {
            (Some(folder), _) => Pattern::of_path(&folder.join("frames"), &draft.plan.tokens)?.folder().to_owned(),
            (None, first) => beside(first.map(|output| output.path(0)).unwrap_or_default(), "frames"),
        };

        let names = file_names(&outline.listing.sources);
        let mut backlog = Backlog { frames: vec![Vec::new(); names.len()], movies: vec![None; names.len()] };
        // A task of a farm job opens only the shots that its frames show.
        let selected = if assembles || outline.edit.is_none() { None } else { self.selected_frames(&draft)? };
        let survey = timings.measure(Phase::Prepare, || {
            outline.survey(selected.as_ref(), |index, _, mut shot, surveyed| {
                if let Some(timeline) = timelines.first().filter(|_| assembles) {
                    let beside_timeline =
                        Pattern::file(&beside(timeline.path(0), "shots").join(format!("{}.mp4", names[index])));
                    let own = own_movie(&shot).map(|movie| (!movie.path(0).is_file(), movie));
                    backlog.movies[index] =
                        Some(own.map_or((beside_timeline, true), |(is_missing, movie)| (movie, is_missing)));
                }
                frames::prepare(&mut shot);
                backlog.frames[index] = match (needs_frames, keeps) {
                    (false, _) => Vec::new(),
                    (true, false) => surveyed.frames.clone(),
                    (true, true) => {
                        frames::stale_frames(&shot, &frames_of(&kept_folder, &names[index])?, &surveyed.frames)?
                    }
                };
                Ok(())
            })
        })?;

        let mut job = Job::new(&survey.sequence).on_event(|event| (self.listener)(event));
        let mut needed = self.selected_frames(&survey.sequence)?;
        let mut deliverables = Deliverables::default();
        if assembles && !movies.is_empty() {
            job.frames = needed.unwrap_or_else(|| survey.sequence.frames());
            job.outputs = movies.iter().map(|movie| as_output(movie)).collect();
            deliverables = timings.measure(Phase::Prepare, || movies_of(&job, &mut outline, &survey))?;
            needed = deliverables.frames_to_encode();
        }
        job.send_warnings(&outline.warnings)?;
        let mut shown_count = 0;
        let shown = shown_frames(&outline.listing, &survey, needed.as_ref().map_or(&[], FrameSet::as_slice));
        for ((stale, shown), named) in backlog.frames.iter_mut().zip(shown).zip(&outline.listing.sources) {
            let shown = BTreeSet::from_iter(shown);
            stale.retain(|frame| shown.contains(frame));
            shown_count += if needs_frames && matches!(named.source, Source::Scene(_) | Source::PrintedScene(_)) {
                shown.len()
            } else {
                0
            };
        }

        let stale_count: usize = backlog.frames.iter().map(Vec::len).sum();
        let encoded = deliverables.sink_frames();
        let encoded = encoded.as_ref().map_or(&[][..], FrameSet::as_slice);
        let length_of_movie = |index: usize| match (&backlog.movies[index], &survey.sources[index]) {
            (Some((_, true)), Some(surveyed)) => surveyed.facts.frames.count(),
            _ => 0,
        };
        let kept_count = shown_count - stale_count;
        let on_frame_done = job.start_progress(
            kept_count,
            shown_count + encoded.len() + (0..names.len()).map(length_of_movie).sum::<usize>(),
        );
        let scratch =
            movies.first().filter(|_| !keeps).map(|movie| ScratchFolder::beside(&movie.path(0))).transpose()?;
        let folder = scratch.as_ref().map_or(&*kept_folder, ScratchFolder::path);
        let patterns = names.iter().map(|name| frames_of(folder, name)).collect::<Result<Vec<_>>>()?;
        let adapter = self.render_backlog(&outline, &backlog, &patterns, &timings, &on_frame_done)?;

        let mut assembler = Assembler::new(&outline.listing, &survey, |source| patterns[source].clone());
        let thumbnail = |frame: i32| Ok(assembler.pictures(&[frame])?.remove(0));
        let mut sinks =
            timings.measure(Phase::Prepare, || Sink::open_all(&survey.sequence, &deliverables, thumbnail))?;
        for batch in encoded.chunks(rayon::current_num_threads().min(MAX_BATCH_FRAMES)) {
            for (&frame, picture) in batch.iter().zip(timings.measure(Phase::Read, || assembler.pictures(batch))?) {
                timings.measure(Phase::Movies, || sinks.iter_mut().try_for_each(|sink| sink.push(frame, &picture)))?;
                on_frame_done();
            }
        }
        timings.measure(Phase::Movies, || sinks.into_iter().try_for_each(Sink::finish))?;
        let shot_movies: Vec<_> = backlog.movies.into_iter().map(|movie| movie.map(|(pattern, _)| pattern)).collect();
        for timeline in timelines.iter().filter(|_| assembles) {
            write_timeline(&timeline.path(0), &outline, &survey, &shot_movies)?;
        }
        Ok(timings.report(JobSummary {
            written_frames: stale_count,
            kept_frames: kept_count,
            sequence_frames: (!encoded.is_empty()).then_some(encoded.len()),
            adapter,
            outputs: if assembles {
                outputs.iter().map(Pattern::to_string).collect()
            } else {
                vec![folder.display().to_string()]
            },
            loading_seconds: 0.0,
        }))
    }

    /// The sequence's frames that were asked for. It is `None` for an empty shard.
    fn selected_frames(&self, sequence: &Shot) -> Result<Option<FrameSet>> {
        let frames = self.frames.clone().unwrap_or_else(|| sequence.frames());
        sequence.require_frames(frames.as_slice())?;
        let Some([index, count]) = self.shard else { return Ok(Some(frames)) };
        ensure!((1..=count).contains(&index), "a shard's index must be from 1 to the number of shards");
        Ok(frames.shard(index, count))
    }

    fn refuse_overwriting_inputs(&self, outline: &Outline, outputs: &[Pattern]) -> Result<()> {
        let pictures = outline.listing.sources.iter().filter_map(|named| match &named.source {
            Source::Pictures(pattern) => Some(pattern.path(0)),
            _ => None,
        });
        let inputs: Vec<PathBuf> =
            pictures.chain(self.inputs.iter().cloned()).flat_map(std::fs::canonicalize).collect();
        for output in outputs {
            let is_input = output.path(0).canonicalize().is_ok_and(|path| inputs.contains(&path));
            ensure!(!is_input, "the output `{output}` is a file that the cut reads");
        }
        Ok(())
    }

    /// Renders one shot after another. Gives the adapter's name, if one was needed.
    fn render_backlog(
        &self,
        outline: &Outline,
        backlog: &Backlog,
        patterns: &[Pattern],
        timings: &Timings,
        on_frame_done: &(dyn Fn() + Sync),
    ) -> Result<Option<String>> {
        let listener = |event: Event| match event {
            Event::Progress { .. } => on_frame_done(),
            warning => (self.listener)(warning),
        };
        let mut opened: Option<Renderer> = None;
        for (index, named) in outline.listing.sources.iter().enumerate() {
            let frames = FrameSet::collect(backlog.frames[index].iter().copied());
            let movie = backlog.movies[index].as_ref().filter(|(_, is_needed)| *is_needed);
            if frames.is_none() && movie.is_none() {
                continue;
            }
            let renderer = match &mut opened {
                Some(renderer) => renderer,
                None => opened.insert(timings.measure(Phase::Prepare, || Renderer::new(self.adapter.as_deref()))?),
            };
            outline.with_shot(named, |_, mut shot| {
                if let Some((movie, _)) = movie {
                    Job::new(&shot)
                        .output(as_output(movie))
                        .on_event(listener)
                        .render_timed(Some(renderer), timings)?;
                }
                if let Some(frames) = frames {
                    frames::prepare(&mut shot);
                    let job = Job::new(&shot).frames(frames).output(as_output(&patterns[index]));
                    job.on_event(listener).render_timed(Some(renderer), timings)?;
                }
                Ok(())
            })?;
        }
        Ok(opened.map(|renderer| renderer.adapter().to_owned()))
    }
}

/// A folder that has the file's name, with `suffix` after its extension.
fn beside(file: PathBuf, suffix: &str) -> PathBuf {
    let name = format!("{}.{suffix}", file.file_name().unwrap_or_default().to_string_lossy());
    file.with_file_name(name)
}

/// The job's movies with the cut's sound, chapters and colour. Their warnings are added to the outline's.
pub(super) fn movies_of(job: &Job, outline: &mut Outline, survey: &Survey) -> Result<Deliverables> {
    let Outline { listing, warnings, .. } = outline;
    let mut deliverables = Deliverables::new(job, survey.sequence.size(), false, warnings)?;
    if let Some(stills) = deliverables.stills.first() {
        let help = "write .mp4, .mov, .webm, .gif or .otio; --resume keeps the shots' frames";
        return Err(Error::input("`cut` writes movies and timelines, not frames").help(help).at(&stills.pattern));
    }
    job.check_sound(&deliverables, warnings)?;
    let sound = if survey.sequence.plan.dailies.audio.is_none() { sound_clips(listing, survey) } else { Vec::new() };
    for path in sound.iter().map(|clip| &clip.path).collect::<BTreeSet<_>>() {
        media::check_sound(path, warnings)?;
    }
    let surveyed = || survey.sources.iter().flatten();
    for movie in &mut deliverables.movies {
        let settings = &mut movie.settings;
        settings.sound.extend(sound.iter().cloned());
        settings.chapters = chapters(listing, survey, movie.frames.as_slice(), movie.thumbnail_frame.is_some());
        settings.display = surveyed().find_map(|source| source.display).unwrap_or(settings.display);
        settings.record.burn_in_size = surveyed().find_map(|source| Some(source.captions.as_ref()?.text_size()));
        settings.check(warnings)?;
    }
    deliverables.require_encoders()?;
    Ok(deliverables)
}
