//! The commands that a farm job runs, independent of the scheduler.

use crate::base::diagnostic::Result;
use crate::base::time::FrameSet;
use crate::job::cut::JobFile;
use crate::scene::{Scene, ScenePath};

pub struct FarmTasks {
    /// The job's name. It holds only letters, digits, `-`, `.` and `_`.
    pub name: String,
    /// The words of the command that starts sweatbox on a node. There is at least one.
    pub program: Vec<String>,
    /// The number of CPUs that each task asks for.
    pub threads: Option<usize>,
    pub document: Document,
    /// The frames to render, with those that only a slate or the contact sheet shows.
    pub frames: FrameSet,
    pub frames_per_task: usize,
    /// The arguments after the document, except those that select the task's frames.
    pub render_arguments: Vec<Argument>,
    /// For each movie and the contact sheet, the arguments after the document.
    pub encode_arguments: Vec<Vec<Argument>>,
}

/// What a job holds a printed copy of.
pub enum Document {
    Scene(Box<Scene>),
    Cut(Box<JobFile>),
}

impl Document {
    /// `path_text` gives the text of each path.
    pub fn print(&self, path_text: &mut dyn FnMut(&ScenePath) -> Result<String>) -> Result<String> {
        match self {
            Self::Scene(scene) => scene.to_toml_with(path_text),
            Self::Cut(cut) => cut.print(path_text),
        }
    }

    pub fn file_name(&self) -> &'static str {
        if matches!(self, Self::Scene(_)) { "scene.toml" } else { JobFile::NAME }
    }

    /// The words before the document's path, in a task that renders and in one that encodes.
    pub fn commands(&self) -> [&'static [&'static str]; 2] {
        if matches!(self, Self::Scene(_)) { [&["render"], &["encode", "--scene"]] } else { [&["cut"], &["cut"]] }
    }
}

/// A path stays apart from other words, because a scheduler may map it to where a node has the same folder.
#[derive(Clone)]
pub enum Argument {
    Word(String),
    Path(ScenePath),
}

impl Argument {
    pub fn word(text: impl Into<String>) -> Self {
        Self::Word(text.into())
    }
}
