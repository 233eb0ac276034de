//! Frames on disk to movies and a contact sheet.

use super::Job;
use super::deliverables::Deliverables;
use super::sinks::Sink;
use super::timings::{Stage, Timings};
use crate::base::diagnostic::{Error, Result, Warning, Warnings};
use crate::base::files;
use crate::base::pattern::Pattern;
use crate::base::time::FrameSet;
use crate::model::picture::{Picture, Stamp};
use crate::report::Report;
use rayon::prelude::*;
use std::path::Path;

/// What is known of a frame's file once it has been decoded.
#[derive(Clone, Copy)]
struct Survey {
    size: [u32; 2],
    has_alpha: bool,
    stamp: Option<Stamp>,
}

fn survey(path: &Path) -> Option<Survey> {
    let bytes = files::read_bytes(path).ok()?;
    let picture = Picture::decode(&bytes).ok()?;
    Some(Survey { size: picture.size(), has_alpha: picture.has_alpha(), stamp: Stamp::find(&bytes) })
}

fn commonest<T: Ord + Copy>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut values: Vec<T> = values.collect();
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}

impl Job<'_> {
    /// Makes the movies and the contact sheet from frames on disk, with the colour, slate, timecode and sound of a
    /// direct render. A frame that is missing, damaged or of another size is an error, unless frames may be held.
    pub fn encode(&self, frames: impl AsRef<Path>) -> Result<Report> {
        let (plan, timings, mut warnings) = (&self.shot.plan, Timings::start(), Warnings::default());
        let pattern = Pattern::of_path(frames.as_ref(), &plan.name)?;
        pattern.frames_on_disk()?;
        // The real size is not known yet, and any will do to learn which frames are needed.
        let draft = self.encodable([1920, 1080], false, &mut Warnings::default())?;
        let gathered = draft
            .gathered_frames()
            .ok_or_else(|| Error::input("there is no output").help("add -o shot.mp4 or --contact-sheet sheet.jpg"))?;
        let thumbnails = draft.movies.iter().filter_map(|movie| movie.thumbnail);
        let needed =
            FrameSet::collect(gathered.as_slice().iter().copied().chain(thumbnails)).unwrap_or(gathered.clone());
        let (good, found) = timings.measure(Stage::Read, || self.good_frames(&pattern, &needed, &mut warnings))?;
        if found.stamp.is_none() && plan.actors.is_empty() && !plan.place.key("shot").key("fps").is_set() {
            warnings.push(
                Warning::new(format!("the frames do not say their rate, so it is taken as {} fps", plan.rate))
                    .help("--fps sets it"),
            );
        }
        if let Some(stamp) = found.stamp.filter(|stamp| stamp.rate != plan.rate) {
            warnings.push(
                Warning::new(format!("the frames were rendered at {} fps, and will play at {}", stamp.rate, plan.rate))
                    .at(&pattern),
            );
        }
        if found.size != plan.size {
            let [[width, height], [wanted_width, wanted_height]] = [found.size, plan.size];
            warnings.push(
                Warning::new(format!(
                    "the frames are {width}x{height}, and are not scaled to the scene's {wanted_width}x{wanted_height}"
                ))
                .at(&pattern),
            );
        }
        let deliverables = self.encodable(found.size, found.has_alpha, &mut warnings)?;
        timings.measure(Stage::Prepare, || self.check_movie_inputs(&deliverables))?;
        deliverables.movies.iter().try_for_each(|movie| movie.settings.require_encoders())?;
        self.tell(&warnings);

        let read = |frame: i32| {
            let index = good.as_slice().partition_point(|&other| other <= frame).saturating_sub(1);
            let picture = Picture::open(pattern.path(good.as_slice()[index]))?;
            if picture.size() == found.size {
                Ok(picture)
            } else {
                Err(Error::input(format!("frame {frame} changed size while it was read")).at(&pattern))
            }
        };
        let mut sinks =
            timings.measure(Stage::Prepare, || Sink::open_all(self.shot, &deliverables, found.size, read))?;
        let frame_done = self.counter(0, gathered.as_slice().len());
        for batch in gathered.as_slice().chunks(rayon::current_num_threads().min(8)) {
            let pictures = timings
                .measure(Stage::Read, || batch.par_iter().map(|&frame| read(frame)).collect::<Result<Vec<_>>>())?;
            for (&frame, picture) in batch.iter().zip(&pictures) {
                timings.measure(Stage::Movies, || sinks.iter_mut().try_for_each(|sink| sink.take(frame, picture)))?;
                frame_done();
            }
        }
        timings.measure(Stage::Movies, || sinks.into_iter().try_for_each(Sink::finish))?;
        Ok(timings.report([gathered.as_slice().len(), 0], None, deliverables.patterns(), self.shot.loading_seconds))
    }

    /// The scene's own stills are what is being read, so they are left out.
    fn encodable(&self, size: [u32; 2], has_alpha: bool, warnings: &mut Warnings) -> Result<Deliverables> {
        let deliverables = Deliverables::of(self, size, has_alpha, warnings)?;
        match deliverables.stills.first().filter(|_| !self.outputs.is_empty()) {
            Some(stills) => Err(Error::input("`encode` writes movies, not frames")
                .help("write .mp4, .mov, .webm or .gif")
                .at(&stills.pattern)),
            None => Ok(Deliverables { stills: Vec::new(), ..deliverables }),
        }
    }

    /// The frames that can be used, and what they have in common.
    fn good_frames(&self, pattern: &Pattern, needed: &FrameSet, warnings: &mut Warnings) -> Result<(FrameSet, Survey)> {
        let surveys: Vec<(i32, Option<Survey>)> =
            needed.as_slice().par_iter().map(|&frame| (frame, survey(&pattern.path(frame)))).collect();
        let size =
            commonest(surveys.iter().filter_map(|(_, survey)| survey.map(|survey| survey.size))).unwrap_or_default();
        let frames_where = |is_so: &dyn Fn(i32, Option<Survey>) -> bool| {
            FrameSet::collect(surveys.iter().filter(|&&(frame, survey)| is_so(frame, survey)).map(|entry| entry.0))
        };
        let faults = [
            ("missing".to_owned(), frames_where(&|frame, _| !pattern.path(frame).exists())),
            ("damaged".to_owned(), frames_where(&|frame, survey| survey.is_none() && pattern.path(frame).exists())),
            (
                format!("not {}x{} in size", size[0], size[1]),
                frames_where(&|_, survey| survey.is_some_and(|survey| survey.size != size)),
            ),
        ];
        let described = |(fault, frames): (String, Option<FrameSet>)| {
            frames.map(|frames| {
                if frames.as_slice().len() == 1 {
                    format!("frame {frames} is {fault}")
                } else {
                    format!("frames {frames} are {fault}")
                }
            })
        };
        let faults = faults.into_iter().filter_map(described).collect::<Vec<_>>().join("; ");
        let usable = || surveys.iter().filter_map(|(_, survey)| *survey).filter(|survey| survey.size == size);
        let good = frames_where(&|_, survey| survey.is_some_and(|survey| survey.size == size)).zip(usable().next());
        let Some((good, first)) = good.filter(|_| faults.is_empty() || self.holds_missing) else {
            return Err(Error::input(faults)
                .help("render them again, or add --hold-missing to repeat the last good frame")
                .at(pattern));
        };
        if !faults.is_empty() {
            warnings.push(Warning::new(format!("{faults}, so the last good frame is held")).at(pattern));
        }
        let source_of = |survey: Survey| survey.stamp.map(|stamp| stamp.source);
        let usual = commonest(usable().map(source_of)).flatten();
        if let Some(strangers) = frames_where(&|_, survey| survey.is_some_and(|survey| source_of(survey) != usual)) {
            warnings.push(
                Warning::new(format!("frames {strangers} came from another scene or other assets than the rest"))
                    .help("`render --resume` renders the stale ones again")
                    .at(pattern),
            );
        }
        Ok((good, Survey { has_alpha: usable().any(|survey| survey.has_alpha), ..first }))
    }
}
