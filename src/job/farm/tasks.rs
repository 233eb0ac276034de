//! The commands that a farm job runs, independent of the scheduler.

use crate::base::time::FrameSet;
use crate::scene::{Scene, ScenePath};

pub struct FarmTasks {
    /// The job's name. It holds only letters, digits, `-`, `.` and `_`.
    pub name: String,
    /// The words of the command that starts sweatbox on a node. There is at least one.
    pub program: Vec<String>,
    /// The number of CPUs that each task asks for.
    pub threads: Option<usize>,
    /// The job holds a printed copy of this scene.
    pub scene: Scene,
    /// The frames to render, with those that only a slate or the contact sheet shows.
    pub frames: FrameSet,
    pub frames_per_task: usize,
    /// The arguments after `render SCENE`, except those that select the task's frames.
    pub render_arguments: Vec<Argument>,
    /// For each movie and the contact sheet, the arguments after `encode --scene SCENE`.
    pub encode_arguments: Vec<Vec<Argument>>,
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
