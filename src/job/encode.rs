//! Makes a job's movies and contact sheet from frames that are already on disk.

use super::builder::Job;
use super::check::check_rendition;
use super::conform::{Conformer, Source};
use super::deliverables::Deliverables;
use super::renditions::OutputGroup;
use super::sequence::SequenceOnDisk;
use super::sinks::Sink;
use super::stale::{find_stale_frames, is_wrapped, warn_of_mixed_builds};
use super::timings::{JobSummary, Phase, Timings};
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings};
use crate::base::pattern::Pattern;
use crate::report::Report;
use crate::scene::{BurnIn, Plan};
use rayon::prelude::*;
use std::path::Path;

/// Frames are decoded in parallel, in batches. This limit bounds the memory that a batch takes.
pub const MAX_BATCH_FRAMES: usize = 8;
/// Every codec accepts this size. It stands in for the frames' size until they have been read.
const PLACEHOLDER_SIZE: [u32; 2] = [1920, 1080];

impl Job<'_> {
    /// Makes the movies and the contact sheet from frames on disk, with the colour, slate, timecode and sound of a
    /// direct render. An output gets its own size, and its burn-ins if the frames have none.
    ///
    /// A frame that is missing, damaged or of another size is an error, unless
    /// [`hold_missing`](Self::hold_missing) is set. One from another scene or plate gets a warning, unless
    /// [`strict`](Self::strict) is set.
    pub fn encode(&self, frames: impl AsRef<Path>) -> Result<Report> {
        let timings = Timings::start();
        let mut warnings = Warnings::default();
        let pattern = Pattern::of_path(frames.as_ref(), &self.shot.plan.tokens)?;
        // This fails with a clear message if the pattern matches no file.
        pattern.frames_on_disk()?;

        let draft = self.deliverables_to_encode(PLACEHOLDER_SIZE, false, &mut Warnings::default())?;
        let no_output = || Error::input("there is no output").help("add -o shot.mp4 or --contact-sheet sheet.jpg");
        let frames = draft.sink_frames().ok_or_else(no_output)?;
        let needed_frames = draft.frames_to_encode().ok_or_else(no_output)?;
        let sequence = timings.measure(Phase::Read, || {
            SequenceOnDisk::check(pattern, &needed_frames, self.holds_missing, &mut warnings)
        })?;
        let plan = &self.shot.plan;
        let are_clean = self.has_clean_frames || is_wrapped(&sequence, plan);
        let source = timings.measure(Phase::Read, || Source::of(&sequence, plan, are_clean));
        let source_plan = plan.with_rendition(&source.rendition);
        if let Some(error) = timings.measure(Phase::Read, || find_stale_frames(&sequence, &source_plan)) {
            warnings.push(Warning::of_error(WarningKind::StaleFrames, error));
        }
        warn_of_mixed_builds(&sequence, &mut warnings);
        warn_of_rate(&sequence, plan, &mut warnings);
        let display = sequence.check_metadata(plan, &mut warnings)?;

        // Frames that are not at the scene's size keep theirs, unless they belong to an output with a size of its own.
        let size = if source.rendition.size.is_some() { plan.size } else { sequence.size };
        let mut deliverables = self.deliverables_to_encode(size, sequence.has_alpha, &mut warnings)?;
        for movie in &mut deliverables.movies {
            movie.settings.display = display;
        }
        let mut groups = deliverables.groups(self.shot);
        for OutputGroup { rendition, shot, deliverables } in &mut groups {
            let size = rendition.size.unwrap_or(size);
            warn_of_size(&sequence, size, shot.plan.size, &mut warnings);
            shot.plan.size = size;
            source.warn_of_differences(rendition, &deliverables.names(), &mut warnings);
            check_rendition(shot, &mut warnings);
            for movie in deliverables.movies.iter_mut().filter(|_| source.has_burn_in) {
                movie.settings.record.burn_in_size.get_or_insert(BurnIn::DEFAULT_TEXT_SIZE);
            }
        }
        if self.has_clean_frames && source.has_burn_in {
            warnings.push(
                Warning::new(WarningKind::FramesMarks, "the frames have burn-ins already, so none are added")
                    .at(&sequence.pattern),
            );
        }
        timings.measure(Phase::Prepare, || self.check_sound(&deliverables, &mut warnings))?;
        deliverables.require_encoders()?;
        self.send_warnings(&warnings)?;

        self.write_sinks(&sequence, frames.as_slice(), &source, &groups, &timings)?;
        Ok(timings.report(JobSummary {
            written_frames: frames.as_slice().len(),
            kept_frames: 0,
            sequence_frames: None,
            adapter: None,
            outputs: deliverables.names(),
            loading_seconds: self.shot.loading_seconds,
        }))
    }

    /// The scene's own stills are the input here, so they are left out. Stills that were added to the job are an error.
    fn deliverables_to_encode(&self, size: [u32; 2], has_alpha: bool, warnings: &mut Warnings) -> Result<Deliverables> {
        let deliverables = Deliverables::new(self, size, has_alpha, warnings)?;
        if let Some(stills) = deliverables.stills.first()
            && !self.outputs.is_empty()
        {
            let error = Error::input("`encode` writes movies, not frames");
            return Err(error.help("write .mp4, .mov, .webm or .gif").at(&stills.pattern));
        }
        Ok(Deliverables { stills: Vec::new(), ..deliverables })
    }

    fn write_sinks(
        &self,
        sequence: &SequenceOnDisk,
        frames: &[i32],
        source: &Source,
        groups: &[OutputGroup],
        timings: &Timings,
    ) -> Result<()> {
        let read = |frame: i32| sequence.picture(frame);
        let mut writers = Vec::new();
        for OutputGroup { shot, deliverables, .. } in groups {
            let mut conformer = Conformer::new(shot, source, sequence.has_alpha);
            let thumbnail = |frame: i32| Ok(conformer.conform(frame, &read(frame)?).into_owned());
            let sinks = timings.measure(Phase::Prepare, || Sink::open_all(shot, deliverables, thumbnail))?;
            writers.push((conformer, sinks));
        }
        let on_frame_done = self.start_progress(0, frames.len());
        for batch in frames.chunks(rayon::current_num_threads().min(MAX_BATCH_FRAMES)) {
            let pictures =
                timings.measure(Phase::Read, || batch.par_iter().copied().map(read).collect::<Result<Vec<_>>>())?;
            for (&frame, picture) in batch.iter().zip(&pictures) {
                for (conformer, sinks) in &mut writers {
                    timings.measure(Phase::Movies, || {
                        let picture = conformer.conform(frame, picture);
                        sinks.iter_mut().try_for_each(|sink| sink.push(frame, &picture))
                    })?;
                }
                on_frame_done();
            }
        }
        timings.measure(Phase::Movies, || writers.into_iter().flat_map(|(_, sinks)| sinks).try_for_each(Sink::finish))
    }
}

/// Warns if the frames' rate is unknown, or is not the scene's.
fn warn_of_rate(sequence: &SequenceOnDisk, plan: &Plan, warnings: &mut Warnings) {
    let scene_gives_rate = !plan.actors.is_empty() || plan.place.key("shot").key("fps").is_set();
    match sequence.rate {
        None if !scene_gives_rate => {
            let message = format!("the frames do not store their rate, so it is taken as {} fps", plan.rate);
            warnings.push(Warning::new(WarningKind::FramesRate, message).help("--fps sets it"));
        }
        Some(rate) if rate != plan.rate => {
            let message = format!("the frames were rendered at {rate} fps, and will play at {}", plan.rate);
            warnings.push(Warning::new(WarningKind::FramesRate, message).at(&sequence.pattern));
        }
        _ => {}
    }
}

/// `size` is the one that an output gets, and `wanted` the one that the scene gives it.
fn warn_of_size(sequence: &SequenceOnDisk, size: [u32; 2], wanted: [u32; 2], warnings: &mut Warnings) {
    let [frames, scenes] = [sequence.size, wanted].map(|[width, height]| format!("{width}x{height}"));
    let message = if size != wanted {
        format!("the frames are {frames}, and are not scaled to the scene's {scenes}")
    } else if size[0] > sequence.size[0] {
        format!("the frames are {frames}, and are scaled up to {scenes}")
    } else {
        return;
    };
    warnings.push(Warning::new(WarningKind::FramesSize, message).at(&sequence.pattern));
}
