//! Writes job files for render farm schedulers.
//!
//! A job renders frames in chunks, and then encodes each movie from those frames. It holds its own copy of the scene,
//! so later edits cannot make its chunks disagree.
//!
//! To add a scheduler, write a file like `slurm.rs` that turns `FarmTasks` into text, and add it to `Scheduler`.

mod folders;
mod openjd;
mod slurm;
mod tasks;

use super::builder::{Event, Job};
use super::cut::Cut;
use super::deliverables::Deliverables;
use crate::base::diagnostic::{Error, Result, Warning, ensure};
use crate::base::files;
use crate::base::pattern::Pattern;
use crate::base::time::FrameSet;
use crate::eval::Shot;
use crate::media::{Container, StillFormat};
use crate::scene::{Output, Plan, Scene, ScenePath};
use std::path::{Path, PathBuf};
use tasks::{Argument, Document, FarmTasks};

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
    /// The command that starts sweatbox on a node: the path of a program, or words that are quoted as in a shell.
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
    /// If the scene writes no suitable frames, they go in a folder beside the first movie that needs them.
    /// `warn` receives the warnings.
    pub fn job(&self, scene: Scene, scheduler: Scheduler, warn: impl Fn(&Warning) + Sync) -> Result<String> {
        ensure!(self.chunk > 0, "a chunk must be at least 1 frame");
        let shot = Shot::new(&scene)?;
        shot.warnings().iter().for_each(&warn);
        let frames = self.frames.clone().unwrap_or_else(|| shot.frames());
        let listener = |event: Event| {
            if let Event::Warning(warning) = event {
                warn(warning);
            }
        };
        let deliverables = Job::new(&shot).frames(frames.clone()).on_event(listener).checked_deliverables()?;

        let tasks = self.tasks(scene, &shot.plan, &frames, &deliverables)?;
        scheduler.job_text(&tasks)
    }

    /// Returns the job's text for a sequence: chunks that render its shots' frames, and one task that assembles its movies.
    /// The frames go in a folder beside the first movie. The cut's own settings select frames and receive warnings.
    pub fn job_for_cut(&self, cut: &Cut, scheduler: Scheduler) -> Result<String> {
        ensure!(self.chunk > 0, "a chunk must be at least 1 frame");
        let checked = cut.for_farm()?;
        let path = |text: String| Argument::Path(ScenePath { folder: PathBuf::new(), text: Pattern::escape(&text) });
        let mut common = vec![Argument::word("--keep"), path(format!("{}.frames", checked.movies[0]))];
        common.extend(self.machine_flags());
        let mut assemble = [&common[..], &[Argument::word(format!("--frames={}", checked.frames))]].concat();
        assemble.extend(checked.movies.iter().flat_map(|movie| [Argument::word("-o"), path(movie.to_string())]));
        scheduler.job_text(&FarmTasks {
            name: job_name(&checked.name),
            program: self.program_words()?,
            threads: self.threads,
            document: Document::Cut(Box::new(checked.file)),
            frames: checked.rendered,
            frames_per_task: self.chunk,
            render_arguments: [&common[..], &[Argument::word("--frames-only")]].concat(),
            encode_arguments: vec![assemble],
        })
    }

    /// Writes the text of [`job_for_cut`](Self::job_for_cut) to a file, which appears whole or not at all.
    pub fn write_for_cut(&self, cut: &Cut, scheduler: Scheduler, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let is_input = path.is_file() && (Scene::can_open(path) || Cut::is_timeline(path));
        ensure!(!is_input, "the job file would replace the scene or timeline `{}`", path.display());
        require_job_file(path)?;
        let text = self.job_for_cut(cut, scheduler)?;
        files::write_whole(path, |out| out.write_all(text.as_bytes()))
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
        require_job_file(path)?;
        let text = self.job(scene, scheduler, warn)?;
        files::write_whole(path, |out| out.write_all(text.as_bytes()))
    }

    fn tasks(
        &self,
        mut scene: Scene,
        plan: &Plan,
        frames: &FrameSet,
        deliverables: &Deliverables,
    ) -> Result<FarmTasks> {
        let stills: Vec<&Output> =
            plan.delivery.outputs.iter().filter(|output| still_format(output).is_some()).collect();
        let encoded = encoded_outputs(plan, deliverables);
        if stills.is_empty() && encoded.is_empty() {
            let help = "set `output.path`, or add --to shot.####.png or --to shot.mp4";
            return Err(Error::input("the scene has no output").help(help));
        }
        // A slate or a contact sheet may show frames that were not selected.
        let mut rendered = frames.as_slice().to_vec();
        rendered.extend(deliverables.frames_to_encode().iter().flat_map(FrameSet::as_slice));
        let rendered = FrameSet::collect(rendered).unwrap_or_else(|| frames.clone());
        if rendered != *frames {
            stills.iter().try_for_each(|output| output.pattern.require_room_for(rendered.as_slice().len()))?;
        }

        let mut still_paths: Vec<ScenePath> = stills.iter().map(|output| output.path.clone()).collect();
        let usable = stills.iter().filter(|output| can_encode_from(output, plan));
        let mut sources: Vec<_> = usable.map(|output| (&output.settings.rendition, output.path.clone())).collect();
        let mut encode_arguments = Vec::new();
        for (flag, output) in encoded {
            // Each movie is made from frames with its own size, burn-ins and overlays, as in a direct render.
            let rendition = &output.settings.rendition;
            let source = match sources.iter().find(|(shown, _)| *shown == rendition) {
                Some((_, path)) => path.clone(),
                None => {
                    let path = add_frames_beside(output, still_paths.len() - stills.len(), &mut scene)?;
                    still_paths.push(path.clone());
                    sources.push((rendition, path.clone()));
                    path
                }
            };
            let mut arguments = vec![
                Argument::Path(source),
                Argument::word(format!("--frames={frames}")),
                Argument::word("--strict=stale_frames"),
                Argument::word(flag),
                Argument::Path(output.path.clone()),
            ];
            arguments.extend(self.machine_flags());
            encode_arguments.push(arguments);
        }
        let mut render_arguments: Vec<Argument> =
            still_paths.into_iter().flat_map(|path| [Argument::word("-o"), Argument::Path(path)]).collect();
        render_arguments.push(Argument::word("--resume"));
        render_arguments.extend(self.machine_flags());

        // A shot is named after its file by default, and the job's copy has another file name.
        scene.set("shot.name", &quoted(&plan.name))?;
        Ok(FarmTasks {
            name: job_name(&plan.name),
            program: self.program_words()?,
            threads: self.threads,
            document: Document::Scene(Box::new(scene)),
            frames: rendered,
            frames_per_task: self.chunk,
            render_arguments,
            encode_arguments,
        })
    }

    /// The path of a program is one word, whatever spaces, quotes or backslashes it holds.
    fn program_words(&self) -> Result<Vec<String>> {
        let program = &self.program;
        ensure!(!program.trim().is_empty(), "the program is empty");
        if !program.contains(char::is_whitespace) || Path::new(program).is_file() {
            return Ok(vec![program.clone()]);
        }
        let words = shlex::split(program).filter(|words| !words.is_empty());
        words.ok_or_else(|| {
            Error::input(format!("the program `{program}` cannot be split into words")).help("check its quotes")
        })
    }

    fn machine_flags(&self) -> Vec<Argument> {
        let threads = self.threads.map(|threads| format!("--threads={threads}"));
        let adapter = self.adapter.as_ref().map(|adapter| format!("--adapter={adapter}"));
        [threads, adapter].into_iter().flatten().map(Argument::Word).collect()
    }
}

impl Scheduler {
    fn job_text(self, tasks: &FarmTasks) -> Result<String> {
        match self {
            Self::OpenJd => openjd::template(tasks),
            Self::Slurm => slurm::script(tasks),
        }
    }
}

fn require_job_file(path: &Path) -> Result<()> {
    let extension = files::extension(path);
    let is_media =
        StillFormat::EXTENSIONS.contains(&extension.as_str()) || Container::from_extension(&extension).is_some();
    ensure!(!is_media, "-o names the job file; to set what the job renders to, use --to {}", path.display());
    Ok(())
}

/// The outputs of `sweatbox encode`, each with the flag that names it. A movie that gets no frames is left out.
fn encoded_outputs<'a>(plan: &'a Plan, deliverables: &Deliverables) -> Vec<(&'static str, &'a Output)> {
    let mut encoded = Vec::new();
    for movie in &deliverables.movies {
        let output = plan.delivery.outputs.iter().find(|output| output.pattern.path(0) == movie.settings.path);
        encoded.extend(output.map(|output| ("-o", output)));
    }
    encoded.extend(plan.delivery.contact_sheet.output.as_ref().map(|sheet| ("--contact-sheet", sheet)));
    encoded
}

fn still_format(output: &Output) -> Option<StillFormat> {
    StillFormat::from_extension(&output.pattern.extension(), &output.settings.encoding)
}

/// Only a complete sequence of 8-bit PNG files holds exactly the pixels that a direct render would encode.
fn can_encode_from(output: &Output, plan: &Plan) -> bool {
    let has_all_frames = output.pattern.is_sequence() && (output.settings.encoding.has_handles || plan.handles == 0);
    has_all_frames && still_format(output) == Some(StillFormat::Png)
}

/// Adds an output of PNG frames to the scene, in a folder beside `movie`. Returns the frames' pattern.
/// The folder's name keeps the movie's extension, so that jobs for `a.mp4` and `a.mov` do not share it.
/// `count` such outputs have been added before.
fn add_frames_beside(movie: &Output, count: usize, scene: &mut Scene) -> Result<ScenePath> {
    let frames = ScenePath { text: format!("{}.frames/frame.####.png", movie.path.text), ..movie.path.clone() };
    let path = quoted(&frames.absolute_text()?);
    let name = format!("farm_frames_{}", count + 1);
    scene.set(&format!("outputs.{name}"), &format!("{{ path = {path}, bit_depth = 8, handles = true }}"))?;
    if let Some(movie_name) = &movie.name {
        scene.copy_rendition(movie_name, &name)?;
    }
    Ok(frames)
}

/// Quotes text as a value for `Scene::set`.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn job_name(shot_name: &str) -> String {
    let is_safe = |letter: char| letter.is_alphanumeric() || "-.".contains(letter);
    shot_name.chars().take(MAX_NAME_LENGTH).map(|letter| if is_safe(letter) { letter } else { '_' }).collect()
}
