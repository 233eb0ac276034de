//! The settings of a job, and the events that it sends to its caller.

use crate::base::diagnostic::{Level, Result, Warning, Warnings};
use crate::base::time::FrameSet;
use crate::eval::Shot;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// What a job tells its caller while it runs. Events may come from any of the job's threads.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The job changed or guessed something to make an output work.
    Warning(&'a Warning),
    /// Another frame has been written.
    #[non_exhaustive]
    Progress {
        /// The number of finished frames, including those that a resumed job kept. It rises with each event.
        done: usize,
        /// The total number of frames.
        total: usize,
    },
}

/// Which of a shot's frames to write, and where. Every file appears whole, by a rename, or not at all.
///
/// In a path, `####` or `%04d` stands for the frame number. Tokens such as `{shot}` and `{version}` are filled in.
#[must_use]
pub struct Job<'a> {
    pub(super) shot: &'a Shot,
    pub(super) frames: FrameSet,
    pub(super) outputs: Vec<PathBuf>,
    pub(super) contact_sheet: Option<PathBuf>,
    /// The shard's index, from 1, and the number of shards.
    pub(super) shard: Option<[usize; 2]>,
    pub(super) resumes: bool,
    pub(super) holds_missing: bool,
    pub(super) has_rotations: bool,
    pub(super) has_clean_frames: bool,
    pub(super) is_strict: bool,
    pub(super) adapter: Option<String>,
    listener: Box<dyn Fn(Event) + Sync + 'a>,
}

impl<'a> Job<'a> {
    /// Makes a job for all frames of the shot. It writes the scene's outputs, unless an output is added to it.
    pub fn new(shot: &'a Shot) -> Self {
        Self {
            shot,
            frames: shot.frames(),
            outputs: Vec::new(),
            contact_sheet: None,
            shard: None,
            resumes: false,
            holds_missing: false,
            has_rotations: false,
            has_clean_frames: false,
            is_strict: false,
            adapter: None,
            listener: Box::new(|_| {}),
        }
    }

    /// Selects frames of the shot. Each frame is the same as in a full run.
    pub fn frames(self, frames: FrameSet) -> Self {
        Self { frames, ..self }
    }

    /// Adds an output, whose extension chooses its format. If the scene has the same path, its settings there apply.
    pub fn output(mut self, path: impl Into<PathBuf>) -> Self {
        self.outputs.push(path.into());
        self
    }

    /// Splits the frames into `count` consecutive shards, and renders only shard `index`, counted from 1.
    /// A shard may be empty.
    pub fn shard(self, index: usize, count: usize) -> Self {
        Self { shard: Some([index, count]), ..self }
    }

    /// Adds a `.png` or `.jpg` of the frames that the scene's `contact_sheet` chooses.
    pub fn contact_sheet(self, path: impl Into<PathBuf>) -> Self {
        Self { contact_sheet: Some(path.into()), ..self }
    }

    /// Keeps the numbered frames on disk that are complete and came from the same scene, assets and build.
    pub fn resume(self, resumes: bool) -> Self {
        Self { resumes, ..self }
    }

    /// Lets [`encode`](Self::encode) repeat the last good frame in place of a bad one.
    pub fn hold_missing(self, holds_missing: bool) -> Self {
        Self { holds_missing, ..self }
    }

    /// Makes [`export`](Self::export) add each joint's rotation to a `.csv`, in the columns `qx`, `qy`, `qz` and `qw`.
    pub fn rotations(self, has_rotations: bool) -> Self {
        Self { has_rotations, ..self }
    }

    /// Tells [`encode`](Self::encode) that frames from another program have no burn-ins yet, so that it adds the scene's.
    /// Frames from sweatbox say so themselves.
    pub fn clean_frames(self, has_clean_frames: bool) -> Self {
        Self { has_clean_frames, ..self }
    }

    /// Makes the job's own warnings errors, before anything is written. Those that the scene's `[warnings]` names keep their level.
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// Selects an adapter, as [`Renderer::new`](crate::Renderer::new) does.
    pub fn adapter(self, adapter: impl Into<String>) -> Self {
        Self { adapter: Some(adapter.into()), ..self }
    }

    /// Sets the function that receives progress and warnings.
    pub fn on_event(self, listener: impl Fn(Event) + Sync + 'a) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// The frames of this job's shard, or all its frames if it has no shard. It is `None` for an empty shard.
    pub(super) fn shard_frames(&self) -> Option<FrameSet> {
        match self.shard {
            Some([index, count]) => self.frames.shard(index, count),
            None => Some(self.frames.clone()),
        }
    }

    /// The shot's own warnings are not repeated. It fails if a warning counts as an error.
    pub(super) fn send_warnings(&self, warnings: &Warnings) -> Result<()> {
        let mut levels = self.shot.plan.warning_levels.clone();
        if self.is_strict {
            levels.others = Level::Error;
        }
        let warnings = warnings.at_levels(&levels)?;
        for warning in warnings.as_slice().iter().filter(|warning| !self.shot.warnings().contains(warning)) {
            (self.listener)(Event::Warning(warning));
        }
        Ok(())
    }

    /// Reports the frames that are `done` already, and returns a function that reports one more.
    pub(super) fn start_progress(&self, done: usize, total: usize) -> impl Fn() + Sync {
        if done > 0 {
            (self.listener)(Event::Progress { done, total });
        }
        // The lock is held while the listener runs, so that events arrive in order.
        let count = Mutex::new(done);
        move || {
            let mut done = count.lock().unwrap_or_else(PoisonError::into_inner);
            *done += 1;
            (self.listener)(Event::Progress { done: *done, total });
        }
    }
}
