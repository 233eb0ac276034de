//! The commands that a farm job runs, independent of the scheduler.

use crate::base::time::FrameSet;

pub struct FarmTasks<'a> {
    /// The job's name. It holds only letters, digits, `-`, `.` and `_`.
    pub name: String,
    /// The command that starts sweatbox on a node.
    pub program: &'a str,
    /// The number of CPUs that each task asks for.
    pub threads: Option<usize>,
    /// The job's own copy of the scene, as TOML.
    pub scene: String,
    pub frames: FrameSet,
    pub frames_per_task: usize,
    /// The arguments after `render SCENE`, except those that select the task's frames.
    pub render_arguments: Vec<String>,
    /// For each movie and the contact sheet, the arguments after `encode --scene SCENE`.
    pub encode_arguments: Vec<Vec<String>>,
}
