//! A shot to files: what to write, checked before the first frame is made.

mod compose;
mod doctor;
mod reports;
mod stages;

pub use doctor::doctor;

use crate::diagnostic::{Error, Result, Warning, Warnings, ensure};
use crate::eval::Shot;
use crate::output::{Movie, MovieSettings};
use crate::pattern::Pattern;
use crate::picture::Picture;
use crate::render::Renderer;
use crate::time::FrameSet;
use crate::{export, files};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

const PICTURE_FORMATS: [&str; 2] = ["png", "mp4"];

/// What a job tells its caller while it runs, from any of its threads.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something about an output was changed to make it work.
    Warning(&'a Warning),
    /// Another frame has been written.
    #[non_exhaustive]
    Progress {
        /// Frames finished.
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
    adapter: Option<String>,
    listener: Box<dyn Fn(Event) + Sync + 'a>,
}

impl<'a> Job<'a> {
    /// All frames, to the scene's `output.path` until an output is added.
    pub fn new(shot: &'a Shot) -> Self {
        Self { shot, frames: shot.frames(), outputs: Vec::new(), adapter: None, listener: Box::new(|_| {}) }
    }

    /// Picks frames of the shot. Each comes out just as it would in a full run.
    pub fn frames(self, frames: FrameSet) -> Self {
        Self { frames, ..self }
    }

    /// Adds an output, whose extension chooses its format.
    pub fn output(mut self, path: impl Into<PathBuf>) -> Self {
        self.outputs.push(path.into());
        self
    }

    /// Picks an adapter, as [`Renderer::new`] does.
    pub fn adapter(self, adapter: impl Into<String>) -> Self {
        Self { adapter: Some(adapter.into()), ..self }
    }

    /// Sets who is told of progress and warnings.
    pub fn on_event(self, listener: impl Fn(Event) + Sync + 'a) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Checks the frames and the picture outputs, if there are any, without writing anything.
    pub fn check(&self) -> Result<()> {
        self.picture_outputs().map(drop)
    }

    /// Renders to `.png` frames and `.mp4` movies.
    pub fn render(&self) -> Result<()> {
        let (stills, movies) = self.picture_outputs()?;
        if stills.is_empty() && movies.is_empty() {
            return Err(
                Error::input("there is no output").help("add -o shot.mp4 or -o shot.####.png, or set `output.path`")
            );
        }
        let mut renderer = Renderer::new(self.adapter.as_deref())?;
        let plan = &self.shot.plan;
        let settings = MovieSettings {
            size: plan.size,
            rate: plan.rate,
            has_alpha: !plan.stage.background.is_opaque(),
            threads: rayon::current_num_threads(),
        };
        let mut warnings = Warnings::default();
        let mut movies = movies
            .iter()
            .map(|pattern| Movie::create(&pattern.path(0), settings, &mut warnings))
            .collect::<Result<Vec<_>>>()?;
        warnings.as_slice().iter().for_each(|warning| (self.listener)(Event::Warning(warning)));

        let write_stills = |number: i32, picture: &Picture| {
            stills.iter().try_for_each(|pattern| {
                files::write_whole(&pattern.path(number), |out| picture.write_png(out, settings.has_alpha))
            })
        };
        stages::run(self.shot, self.frames.as_slice(), &mut renderer, &write_stills, &mut movies, &self.counter(1))?;
        movies.into_iter().try_for_each(Movie::finish)
    }

    /// Exports meshes as `.obj` frames, joints as one `.csv`, or the baked animation as one `.glb`.
    pub fn export(&self) -> Result<()> {
        let frames = self.frames.as_slice();
        self.shot.require_frames(frames)?;
        let patterns = self.own_patterns()?;
        if patterns.is_empty() {
            return Err(Error::input("there is no output").help("add -o mesh.####.obj, -o joints.csv or -o baked.glb"));
        }
        let mut warnings = Warnings::default();
        for pattern in &patterns {
            export::check(self.shot, frames, pattern, &mut warnings)?;
            self.refuse_overwriting_inputs(pattern)?;
        }
        warnings.as_slice().iter().for_each(|warning| (self.listener)(Event::Warning(warning)));
        let counter = self.counter(patterns.len());
        patterns.iter().try_for_each(|pattern| export::write(self.shot, frames, pattern, &counter))
    }

    /// A function that reports one more frame done, of `passes` over all of them.
    fn counter(&self, passes: usize) -> impl Fn() + Sync {
        let (done, total) = (AtomicUsize::new(0), passes * self.frames.as_slice().len());
        move || (self.listener)(Event::Progress { done: done.fetch_add(1, Ordering::Relaxed) + 1, total })
    }

    fn own_patterns(&self) -> Result<Vec<Pattern>> {
        self.outputs.iter().map(|path| Pattern::of_path(path, &self.shot.plan.name)).collect()
    }

    /// The stills and the movies.
    fn picture_outputs(&self) -> Result<(Vec<Pattern>, Vec<Pattern>)> {
        self.shot.require_frames(self.frames.as_slice())?;
        let plan = &self.shot.plan;
        let sorted = |patterns: Result<Vec<Pattern>>| {
            let (mut stills, mut movies) = (Vec::new(), Vec::new());
            for pattern in patterns? {
                let (list, checked) = match pattern.extension().as_str() {
                    "png" => (&mut stills, pattern.require_room_for(self.frames.as_slice().len())),
                    "mp4" => (&mut movies, pattern.require_single_file()),
                    _ => return Err(pattern.unknown_format(&PICTURE_FORMATS)),
                };
                checked.and_then(|()| self.refuse_overwriting_inputs(&pattern))?;
                if !list.contains(&pattern) {
                    list.push(pattern);
                }
            }
            Ok((stills, movies))
        };
        if !self.outputs.is_empty() {
            return sorted(self.own_patterns());
        }
        let patterns = plan.outputs.iter().map(|path| Pattern::new(&path.folder, &path.text, &plan.name)).collect();
        sorted(patterns).map_err(|error| plan.place.key("output").key("path").locate(error))
    }

    fn refuse_overwriting_inputs(&self, pattern: &Pattern) -> Result<()> {
        let inputs: Vec<PathBuf> = self
            .shot
            .plan
            .files
            .iter()
            .filter(|file| files::extension(file) == pattern.extension())
            .flat_map(std::fs::canonicalize)
            .collect();
        for path in self.frames.as_slice().iter().filter(|_| !inputs.is_empty()).map(|&frame| pattern.path(frame)) {
            ensure!(
                !path.canonicalize().is_ok_and(|path| inputs.contains(&path)),
                "the output `{}` is a file that the scene reads",
                path.display()
            );
        }
        Ok(())
    }
}

impl Renderer {
    /// Renders one frame of a shot. A frame outside the shot is an error.
    pub fn render(&mut self, shot: &Shot, frame: i32) -> Result<Picture> {
        shot.require_frames(&[frame])?;
        self.draw(&compose::Composer::new(shot).sheet(frame))
    }
}
