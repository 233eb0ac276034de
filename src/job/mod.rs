//! A shot to files: what to write, checked before the first frame is made.

mod deliverables;
mod diff;
mod doctor;
mod encode;
pub mod farm;
mod reports;
mod shape_fit;
mod sinks;
mod stages;
mod stills;
mod timings;

pub use diff::Diff;
pub use doctor::doctor;
pub use shape_fit::ShapeFit;

use crate::base::diagnostic::{Error, Result, Warning, Warnings};
use crate::base::pattern::Pattern;
use crate::base::time::FrameSet;
use crate::compose::{self, BurnIns, Composer, Plates};
use crate::eval::Shot;
use crate::model::picture::Picture;
use crate::render::Renderer;
use crate::render::draw::Sheet;
use crate::render::text::Typesetter;
use crate::report::Report;
use crate::{export, media};
use deliverables::Deliverables;
use sinks::Sink;
use std::path::PathBuf;
use std::sync::Mutex;
use stills::StillWriter;
use timings::{Stage, Timings};

/// What a job tells its caller while it runs, from any of its threads.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something about an output was changed to make it work.
    Warning(&'a Warning),
    /// Another frame has been written.
    #[non_exhaustive]
    Progress {
        /// Frames finished, with those that were kept. It rises from one event to the next.
        done: usize,
        /// Frames in all.
        total: usize,
    },
}

/// Which of a shot's frames to write, and where. Every file appears whole, by a rename, or not at all.
///
/// In a path, `####` or `%04d` stands for the frame number and `{shot}` for the shot's name.
#[must_use]
pub struct Job<'a> {
    shot: &'a Shot,
    frames: FrameSet,
    outputs: Vec<PathBuf>,
    contact_sheet: Option<PathBuf>,
    shard: Option<[usize; 2]>,
    resumes: bool,
    holds_missing: bool,
    adapter: Option<String>,
    listener: Box<dyn Fn(Event) + Sync + 'a>,
}

impl<'a> Job<'a> {
    /// All frames, to the scene's outputs until an output is added.
    pub fn new(shot: &'a Shot) -> Self {
        Self {
            shot,
            frames: shot.frames(),
            outputs: Vec::new(),
            contact_sheet: None,
            shard: None,
            resumes: false,
            holds_missing: false,
            adapter: None,
            listener: Box::new(|_| {}),
        }
    }

    /// Picks frames of the shot. Each comes out just as it would in a full run.
    pub fn frames(self, frames: FrameSet) -> Self {
        Self { frames, ..self }
    }

    /// Adds an output, whose extension chooses its format. A path that the scene names keeps its settings there.
    pub fn output(mut self, path: impl Into<PathBuf>) -> Self {
        self.outputs.push(path.into());
        self
    }

    /// Renders only the `index`th, from 1, of `count` consecutive shares of the frames. A share may be empty.
    pub fn shard(self, index: usize, count: usize) -> Self {
        Self { shard: Some([index, count]), ..self }
    }

    /// Adds a `.png` or `.jpg` of the frames that the scene's `contact_sheet` chooses.
    pub fn contact_sheet(self, path: impl Into<PathBuf>) -> Self {
        Self { contact_sheet: Some(path.into()), ..self }
    }

    /// Keeps the numbered frames on disk that are whole and came from the same scene, assets and version.
    pub fn resume(self, resumes: bool) -> Self {
        Self { resumes, ..self }
    }

    /// Lets [`encode`](Self::encode) repeat the last good frame in place of a bad one.
    pub fn hold_missing(self, holds_missing: bool) -> Self {
        Self { holds_missing, ..self }
    }

    /// Picks an adapter, as [`Renderer::new`] does.
    pub fn adapter(self, adapter: impl Into<String>) -> Self {
        Self { adapter: Some(adapter.into()), ..self }
    }

    /// Sets who is told of progress and warnings.
    pub fn on_event(self, listener: impl Fn(Event) + Sync + 'a) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Checks the frames, the outputs, the plate and the sound, without writing anything.
    pub fn check(&self) -> Result<()> {
        self.checked().map(drop)
    }

    fn checked(&self) -> Result<Deliverables> {
        let (plan, mut warnings) = (&self.shot.plan, Warnings::default());
        let deliverables = Deliverables::of(self, plan.size, plan.has_alpha(), &mut warnings)?;
        let own = self.own_frames();
        let sheet = deliverables.contact_sheet.iter().flat_map(|sheet| sheet.frames.as_slice());
        let thumbnails = deliverables.movies.iter().filter_map(|movie| movie.thumbnail);
        let frames = FrameSet::collect(own.iter().flat_map(FrameSet::as_slice).chain(sheet).copied().chain(thumbnails));
        Plates::open(plan)?.zip(frames).map(|(plates, frames)| plates.check(&frames, &mut warnings)).transpose()?;
        self.check_movie_inputs(&deliverables)?;
        self.warn_of_missing_letters(&mut warnings);
        self.tell(&warnings);
        Ok(deliverables)
    }

    /// `None` for an empty shard.
    fn own_frames(&self) -> Option<FrameSet> {
        self.shard.map_or(Some(self.frames.clone()), |[index, count]| self.frames.shard(index, count))
    }

    /// A farm's frame tasks need not each decode the sound.
    fn check_movie_inputs(&self, deliverables: &Deliverables) -> Result<()> {
        let audio = self
            .shot
            .plan
            .dailies
            .audio
            .iter()
            .filter(|_| !deliverables.movies.is_empty() || deliverables.stills.is_empty());
        audio
            .into_iter()
            .try_for_each(|audio| media::check_sound(&audio.path).map_err(|error| audio.place.locate(error)))
    }

    fn warn_of_missing_letters(&self, warnings: &mut Warnings) {
        let (plan, mut typesetter) = (&self.shot.plan, Typesetter::default());
        let mut sheet = plan.dailies.slate.as_ref().map_or(Sheet::blank([1; 2], plan.stage.background), |slate| {
            compose::slate(self.shot, slate, &Picture::from_rgba(1, 1, &[0; 4]))
        });
        BurnIns::new(self.shot).iter().for_each(|burn_ins| burn_ins.draw(plan.cut().first, &mut sheet));
        let foreign = sheet.labels.iter().filter(|label| !label.text.is_ascii());
        let missing: String =
            foreign.map(|label| typesetter.missing_letters(&label.text, &plan.dailies.fonts)).collect();
        if !missing.is_empty() {
            warnings.push(
                plan.place
                    .warning(format!("no font has `{missing}`, so boxes show instead"))
                    .help("name a font file in `burn_in.font` or `slate.font`"),
            );
        }
    }

    fn tell(&self, warnings: &Warnings) {
        warnings.as_slice().iter().for_each(|warning| (self.listener)(Event::Warning(warning)));
    }

    /// Renders to `.png`, `.jpg` and `.exr` frames and to `.mp4`, `.mov`, `.webm` and `.gif` movies, and says how it went.
    pub fn render(&self) -> Result<Report> {
        self.render_through(None)
    }

    /// Renders as [`render`](Self::render) does, on a renderer that is open already, whatever the job's `adapter`.
    pub fn render_on(&self, renderer: &mut Renderer) -> Result<Report> {
        self.render_through(Some(renderer))
    }

    /// An adapter is opened only if there is a frame to draw.
    fn render_through(&self, given: Option<&mut Renderer>) -> Result<Report> {
        let (shot, timings) = (self.shot, Timings::start());
        let deliverables = timings.measure(Stage::Prepare, || self.checked())?;
        if self.outputs.is_empty() && shot.plan.delivery.outputs.is_empty() && deliverables.contact_sheet.is_none() {
            return Err(
                Error::input("there is no output").help("add -o shot.mp4 or -o shot.####.png, or set `output.path`")
            );
        }
        deliverables.movies.iter().try_for_each(|movie| movie.settings.require_encoders())?;
        let mut stills = timings.measure(Stage::Prepare, || StillWriter::new(&shot.plan, &deliverables.stills))?;
        if self.resumes {
            timings.measure(Stage::Read, || stills.resume())?;
        }
        let gathered = deliverables.gathered_frames();
        let all = FrameSet::collect(stills.all_frames().iter().chain(&gathered).flat_map(FrameSet::as_slice).copied());
        let is_due = |frame: &i32| {
            stills.formats(*frame).next().is_some() || gathered.as_ref().is_some_and(|frames| frames.contains(*frame))
        };
        let (frames, kept): (Vec<i32>, Vec<i32>) = all.iter().flat_map(FrameSet::as_slice).copied().partition(is_due);
        let (frame_done, mut adapter) = (self.counter(kept.len(), kept.len() + frames.len()), None);
        if !frames.is_empty() {
            let renderer = match given {
                Some(renderer) => renderer,
                None => &mut timings.measure(Stage::Prepare, || Renderer::new(self.adapter.as_deref()))?,
            };
            let mut sinks = timings.measure(Stage::Prepare, || {
                Sink::open_all(shot, &deliverables, shot.plan.size, |frame| renderer.render(shot, frame))
            })?;
            stages::Stages { shot, frames: &frames, stills: &stills, timings: &timings, frame_done: &frame_done }
                .run(renderer, &mut sinks)?;
            timings.measure(Stage::Movies, || sinks.into_iter().try_for_each(Sink::finish))?;
            adapter = Some(renderer.adapter().to_owned());
        }
        Ok(timings.report(
            [frames.len(), kept.len()],
            adapter.as_deref(),
            deliverables.patterns(),
            shot.loading_seconds,
        ))
    }

    /// Exports meshes as `.obj` frames, joints as one `.csv`, or the baked animation as one `.glb`.
    pub fn export(&self) -> Result<()> {
        let frames = self.frames.as_slice();
        self.shot.require_frames(frames)?;
        let patterns =
            self.outputs.iter().map(|path| Pattern::of_path(path, &self.shot.plan.name)).collect::<Result<Vec<_>>>()?;
        if patterns.is_empty() {
            return Err(Error::input("there is no output").help("add -o mesh.####.obj, -o joints.csv or -o baked.glb"));
        }
        let mut warnings = Warnings::default();
        for pattern in &patterns {
            export::check(self.shot, frames, pattern, &mut warnings)?;
            deliverables::refuse_overwriting_inputs(&self.shot.plan, pattern, &self.frames)?;
        }
        self.tell(&warnings);
        let counter = self.counter(0, patterns.len() * frames.len());
        patterns.iter().try_for_each(|pattern| export::write(self.shot, frames, pattern, &counter))
    }

    /// Reports the frames that are `done` already, and gives a function that reports one more.
    fn counter(&self, done: usize, total: usize) -> impl Fn() + Sync {
        if done > 0 {
            (self.listener)(Event::Progress { done, total });
        }
        let count = Mutex::new(done);
        move || {
            let mut done = count.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            *done += 1;
            (self.listener)(Event::Progress { done: *done, total });
        }
    }
}

impl Renderer {
    /// Renders one frame of a shot. A frame outside the shot is an error.
    pub fn render(&mut self, shot: &Shot, frame: i32) -> Result<Picture> {
        shot.require_frames(&[frame])?;
        self.draw(&Composer::new(shot)?.sheet(frame)?)
    }
}
