//! Writes job files for render farm schedulers.
//!
//! A job renders frames in chunks, and then encodes each movie from those frames. It holds its own copy of the scene,
//! so later edits cannot make its chunks disagree.
//!
//! To add a scheduler, write a file like `slurm.rs` that turns `FarmTasks` into text, and add it to `Scheduler`.

mod openjd;
mod slurm;
mod tasks;

use super::builder::{Event, Job};
use crate::base::diagnostic::{Error, Result, Warning, ensure};
use crate::base::files;
use crate::base::time::FrameSet;
use crate::eval::Shot;
use crate::media::{Container, StillFormat};
use crate::scene::{Output, Plan, Scene, ScenePath};
use std::path::Path;
use tasks::FarmTasks;

/// A task of about one second of animation takes much longer to render than to start, and is cheap to retry.
const DEFAULT_CHUNK: usize = 25;
/// OpenJD allows 128 characters in a job's name, and its template adds a prefix to the shot's name.
const MAX_NAME_LENGTH: usize = 100;

/// A scheduler that sweatbox writes jobs for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheduler {
    /// An Open Job Description template, in JSON, which is also YAML.
    OpenJd,
    /// A shell script that submits a job array and its encodes.
    Slurm,
}

/// How to split a shot into tasks for a farm.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Farm {
    /// The number of frames in each task.
    pub chunk: usize,
    /// The frames to render. `None` selects the whole shot.
    pub frames: Option<FrameSet>,
    /// The command that starts sweatbox on a node.
    pub program: String,
    /// The `--threads` of each task, which is also the number of CPUs that it asks for.
    pub threads: Option<usize>,
    /// The `--adapter` of each task.
    pub adapter: Option<String>,
}

impl Default for Farm {
    fn default() -> Self {
        Self { chunk: DEFAULT_CHUNK, frames: None, program: "sweatbox".into(), threads: None, adapter: None }
    }
}

impl Farm {
    /// Returns the job's text: chunks that render the scene's frames, and then an encode for each of its movies.
    /// If the scene writes no suitable frames, they go in a folder beside its first movie. `warn` receives the warnings.
    pub fn job(&self, mut scene: Scene, scheduler: Scheduler, warn: impl Fn(&Warning) + Sync) -> Result<String> {
        ensure!(self.chunk > 0, "a chunk must be at least 1 frame");
        let shot = Shot::new(&scene)?;
        shot.warnings().iter().for_each(&warn);
        let frames = self.frames.clone().unwrap_or_else(|| shot.frames());
        let listener = |event: Event| {
            if let Event::Warning(warning) = event {
                warn(warning);
            }
        };
        Job::new(&shot).frames(frames.clone()).on_event(listener).check()?;

        let tasks = self.tasks(&mut scene, &shot.plan, frames)?;
        match scheduler {
            Scheduler::OpenJd => openjd::template(&tasks),
            Scheduler::Slurm => slurm::script(&tasks),
        }
    }

    /// Writes the text of [`job`](Self::job) to a file, which appears whole or not at all.
    pub fn write(
        &self,
        scene: Scene,
        scheduler: Scheduler,
        path: impl AsRef<Path>,
        warn: impl Fn(&Warning) + Sync,
    ) -> Result<()> {
        let path = path.as_ref();
        ensure!(!scene.is_read_from(path), "the output `{}` is a file that the scene reads", path.display());
        let extension = files::extension(path);
        let is_media =
            StillFormat::EXTENSIONS.contains(&extension.as_str()) || Container::from_extension(&extension).is_some();
        ensure!(!is_media, "-o names the job file; to set what the job renders to, use --to {}", path.display());
        let text = self.job(scene, scheduler, warn)?;
        files::write_whole(path, |out| out.write_all(text.as_bytes()))
    }

    fn tasks(&self, scene: &mut Scene, plan: &Plan, frames: FrameSet) -> Result<FarmTasks<'_>> {
        let (stills, movies): (Vec<&Output>, Vec<&Output>) =
            plan.delivery.outputs.iter().partition(|output| still_format(output).is_some());
        // Each of these is an output of `sweatbox encode`, with the flag that names it.
        let mut encoded: Vec<(&str, &Output)> = movies.into_iter().map(|movie| ("-o", movie)).collect();
        if let Some(sheet) = &plan.delivery.contact_sheet.output {
            encoded.push(("--contact-sheet", sheet));
        }
        if stills.is_empty() && encoded.is_empty() {
            let help = "set `output.path`, or add --to shot.####.png or --to shot.mp4";
            return Err(Error::input("the scene has no output").help(help));
        }

        let mut still_paths =
            stills.iter().map(|output| absolute(&output.path.resolve())).collect::<Result<Vec<_>>>()?;
        let mut encode_arguments = Vec::new();
        if let Some(&(_, first)) = encoded.first() {
            let source = match stills.iter().position(|output| can_encode_from(output, plan)) {
                Some(index) => still_paths[index].clone(),
                None => {
                    let path = add_frames_beside(first, scene)?;
                    still_paths.push(path.clone());
                    path
                }
            };
            for (flag, output) in encoded {
                let path = absolute(&output.path.resolve())?;
                let mut arguments = vec![source.clone(), format!("--frames={frames}"), flag.to_owned(), path];
                arguments.extend(self.machine_flags());
                encode_arguments.push(arguments);
            }
        }
        let mut render_arguments: Vec<String> =
            still_paths.into_iter().flat_map(|path| ["-o".to_owned(), path]).collect();
        render_arguments.push("--resume".to_owned());
        render_arguments.extend(self.machine_flags());

        // A shot is named after its file by default, and the job's copy has another file name.
        scene.set("shot.name", &quoted(&plan.name))?;
        Ok(FarmTasks {
            name: job_name(&plan.name),
            program: &self.program,
            threads: self.threads,
            scene: scene.to_toml()?,
            frames,
            frames_per_task: self.chunk,
            render_arguments,
            encode_arguments,
        })
    }

    fn machine_flags(&self) -> Vec<String> {
        let threads = self.threads.map(|threads| format!("--threads={threads}"));
        let adapter = self.adapter.as_ref().map(|adapter| format!("--adapter={adapter}"));
        [threads, adapter].into_iter().flatten().collect()
    }
}

fn still_format(output: &Output) -> Option<StillFormat> {
    StillFormat::from_extension(&output.pattern.extension(), &output.encoding)
}

/// Only a complete sequence of 8-bit PNG files holds exactly the pixels that a direct render would encode.
fn can_encode_from(output: &Output, plan: &Plan) -> bool {
    let has_all_frames = output.pattern.is_sequence() && (output.encoding.has_handles || plan.handles == 0);
    has_all_frames && still_format(output) == Some(StillFormat::Png)
}

/// Adds an output of PNG frames to the scene, in a folder beside `movie`. Returns the frames' pattern.
fn add_frames_beside(movie: &Output, scene: &mut Scene) -> Result<String> {
    let pattern = absolute(&movie.path.resolve().with_extension("frames").join("frame.####.png"))?;
    let path = quoted(&ScenePath::literal(&pattern));
    scene.set("outputs.farm_frames", &format!("{{ path = {path}, bit_depth = 8, handles = true }}"))?;
    Ok(pattern)
}

/// Quotes text as a value for `Scene::set`.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn job_name(shot_name: &str) -> String {
    let is_safe = |letter: char| letter.is_alphanumeric() || "-.".contains(letter);
    shot_name.chars().take(MAX_NAME_LENGTH).map(|letter| if is_safe(letter) { letter } else { '_' }).collect()
}

/// Tasks may start in any folder, so their paths must be absolute.
fn absolute(path: &Path) -> Result<String> {
    let text = std::path::absolute(path).ok().and_then(|path| path.into_os_string().into_string().ok());
    text.ok_or_else(|| Error::input("the path must be valid Unicode").in_file(path))
}
