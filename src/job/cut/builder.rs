//! The settings of a cut.

use crate::base::diagnostic::Result;
use crate::base::time::{FrameSet, Rate};
use crate::job::builder::Event;
use crate::scene::Scene;
use crate::timeline::EditFile;
use std::path::{Path, PathBuf};

/// Several shots in one movie. Only one shot is in memory at a time.
///
/// ```no_run
/// sweatbox::Cut::new(["edit.otio"]).shots("shots/{clip}.toml").set("burn_in", "true").output("seq.mp4").render()?;
/// # Ok::<(), sweatbox::Error>(())
/// ```
#[must_use]
pub struct Cut<'a> {
    pub(super) inputs: Vec<PathBuf>,
    pub(super) shots: Option<String>,
    pub(super) name: Option<String>,
    pub(super) rate: Option<Rate>,
    pub(super) has_placeholders: bool,
    overrides: Vec<(String, String)>,
    pub(in crate::job) outputs: Vec<PathBuf>,
    pub(super) frames: Option<FrameSet>,
    pub(super) shard: Option<[usize; 2]>,
    pub(super) resumes: bool,
    pub(super) frames_folder: Option<PathBuf>,
    pub(super) adapter: Option<String>,
    pub(super) listener: Box<dyn Fn(Event) + Sync + 'a>,
}

impl<'a> Cut<'a> {
    /// `inputs` is one timeline, or else scenes, models, movies and frame sequences in their order.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self {
            inputs: inputs.into_iter().map(Into::into).collect(),
            shots: None,
            name: None,
            rate: None,
            has_placeholders: false,
            overrides: Vec::new(),
            outputs: Vec::new(),
            frames: None,
            shard: None,
            resumes: false,
            frames_folder: None,
            adapter: None,
            listener: Box::new(|_| {}),
        }
    }

    /// Whether a path has the extension of a timeline: `.otio` or `.edl`.
    pub fn is_timeline(path: impl AsRef<Path>) -> bool {
        EditFile::has_extension(path.as_ref())
    }

    /// Conforms a timeline to these files, in place of its clips' own media. `{clip}` stands for a clip's name.
    pub fn shots(self, pattern: impl Into<String>) -> Self {
        Self { shots: Some(pattern.into()), ..self }
    }

    /// Names the sequence. By default it has the timeline's name, or else the first output's.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets the frame rate of the sequence, and of each shot whose scene does not state one.
    pub fn rate(self, rate: Rate) -> Self {
        Self { rate: Some(rate), ..self }
    }

    /// Shows a card with its name in place of each shot that is missing.
    pub fn placeholders(self, has_placeholders: bool) -> Self {
        Self { has_placeholders, ..self }
    }

    /// Overrides a key in every shot, as [`Scene::set`] does. The keys for movies, the slate and sound apply to the sequence.
    pub fn set(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.overrides.push((key.into(), value.into()));
        self
    }

    /// Adds a movie, or an `.otio` timeline that points at a movie of each shot.
    pub fn output(mut self, path: impl Into<PathBuf>) -> Self {
        self.outputs.push(path.into());
        self
    }

    /// Selects frames of the sequence, which counts from 1.
    pub fn frames(self, frames: FrameSet) -> Self {
        Self { frames: Some(frames), ..self }
    }

    /// Splits the frames into `count` consecutive shards. [`render_shots`](Self::render_shots) renders shard `index`, from 1.
    pub fn shard(self, index: usize, count: usize) -> Self {
        Self { shard: Some([index, count]), ..self }
    }

    /// Keeps each shot's frames on disk, and renders only those that are not current.
    pub fn resume(self, resumes: bool) -> Self {
        Self { resumes, ..self }
    }

    /// Keeps the shots' frames in this folder, and resumes from them. By default it lies beside the first movie.
    pub fn keep_frames_in(self, folder: impl Into<PathBuf>) -> Self {
        Self { frames_folder: Some(folder.into()), resumes: true, ..self }
    }

    /// Selects an adapter, as [`Renderer::new`](crate::Renderer::new) does.
    pub fn adapter(self, adapter: impl Into<String>) -> Self {
        Self { adapter: Some(adapter.into()), ..self }
    }

    /// Sets the function that receives progress and warnings, including the shots' own.
    pub fn on_event(self, listener: impl Fn(Event) + Sync + 'a) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    pub(super) fn apply_overrides(&self, scene: &mut Scene) -> Result<()> {
        self.overrides.iter().try_for_each(|(key, value)| scene.set(key, value))
    }
}
