//! Job files for the schedulers that studios have. A job holds its own copy of the scene, so later edits cannot
//! make its chunks disagree.

mod openjd;
mod slurm;

use crate::base::diagnostic::{Error, Result, Warning, ensure};
use crate::base::time::FrameSet;
use crate::eval::Shot;
use crate::job::{Event, Job};
use crate::media::StillFormat;
use crate::scene::{Output, Scene, ScenePath};
use std::path::{Path, PathBuf};

/// A scheduler that sweatbox writes jobs for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheduler {
    /// An Open Job Description template, in JSON, which is also YAML.
    OpenJd,
    /// A shell script that submits a job array and its encodes.
    Slurm,
}

/// How to cut a shot into tasks for a farm.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Farm {
    /// Frames a task.
    pub chunk: usize,
    /// `None` is the whole shot.
    pub frames: Option<FrameSet>,
    /// How the nodes start sweatbox.
    pub program: String,
    /// Each task's `--threads`, and the CPUs that it asks for.
    pub threads: Option<usize>,
    /// Each task's `--adapter`.
    pub adapter: Option<String>,
}

impl Default for Farm {
    fn default() -> Self {
        Self { chunk: 25, frames: None, program: "sweatbox".into(), threads: None, adapter: None }
    }
}

/// What a job does, for any scheduler.
struct Tasks<'a> {
    farm: &'a Farm,
    name: String,
    scene: String,
    frames: FrameSet,
    /// What follows `render SCENE`, but for the frames.
    render: Vec<String>,
    /// For each movie and the contact sheet, what follows `encode --scene SCENE`.
    encodes: Vec<Vec<String>>,
}

impl Farm {
    /// The job's text: chunks that render the scene's frames, then an encode for each of its movies. A scene without
    /// frames of its own gets them in a folder beside its first movie. `warn` is told what was guessed.
    pub fn job(&self, mut scene: Scene, scheduler: Scheduler, warn: impl Fn(&Warning) + Sync) -> Result<String> {
        ensure!(self.chunk > 0, "a chunk must be at least 1 frame");
        let shot = Shot::new(&scene)?;
        shot.warnings().iter().for_each(&warn);
        let (plan, frames) = (&shot.plan, self.frames.clone().unwrap_or_else(|| shot.frames()));
        let listener = |event: Event| {
            if let Event::Warning(warning) = event {
                warn(warning)
            }
        };
        Job::new(&shot).frames(frames.clone()).on_event(listener).check()?;

        let format_of = |output: &Output| StillFormat::of(&output.pattern.extension(), &output.encoding);
        let (stills, movies): (Vec<&Output>, Vec<&Output>) =
            plan.delivery.outputs.iter().partition(|output| format_of(output).is_some());
        let gathered: Vec<(&str, &Output)> = movies
            .into_iter()
            .map(|movie| ("-o", movie))
            .chain(plan.delivery.contact_sheet.output.iter().map(|sheet| ("--contact-sheet", sheet)))
            .collect();
        if stills.is_empty() && gathered.is_empty() {
            return Err(Error::input("the scene has no output")
                .help("set `output.path`, or add --to shot.####.png or --to shot.mp4"));
        }
        let mut written = stills.iter().map(|output| absolute(&output.path.resolve())).collect::<Result<Vec<_>>>()?;
        // Only 8-bit PNG holds the very pixels that a direct render would encode.
        let is_exact = |output: &&Output| {
            format_of(output) == Some(StillFormat::Png)
                && output.pattern.is_sequence()
                && (output.encoding.has_handles || plan.handles == 0)
        };
        let mut source = stills.iter().position(is_exact).map(|index| written[index].clone());
        if let Some((_, first)) = gathered.first().filter(|_| source.is_none()) {
            let pattern = absolute(&first.path.resolve().with_extension("frames").join("frame.####.png"))?;
            let path = serde_json::Value::from(ScenePath::literal(&pattern));
            scene.set("outputs.farm_frames", &format!("{{ path = {path}, bit_depth = 8, handles = true }}"))?;
            written.push(source.insert(pattern).clone());
        }
        // The copy has no file name to take its name from.
        scene.set("shot.name", &serde_json::Value::from(plan.name.as_str()).to_string())?;

        let machine: Vec<String> = self
            .threads
            .map(|threads| format!("--threads={threads}"))
            .into_iter()
            .chain(self.adapter.as_ref().map(|adapter| format!("--adapter={adapter}")))
            .collect();
        let outputs = written.into_iter().flat_map(|path| ["-o".to_owned(), path]);
        let encode = |&(flag, output): &(&str, &Output)| {
            let own = [
                source.clone().unwrap_or_default(),
                format!("--frames={frames}"),
                flag.to_owned(),
                absolute(&output.path.resolve())?,
            ];
            Ok([&own[..], &machine].concat())
        };
        let tasks = Tasks {
            farm: self,
            name: plan
                .name
                .chars()
                .take(100)
                .map(|letter| if letter.is_alphanumeric() || "-.".contains(letter) { letter } else { '_' })
                .collect(),
            scene: scene.to_toml()?,
            render: outputs.chain(["--resume".to_owned()]).chain(machine.clone()).collect(),
            encodes: gathered.iter().map(encode).collect::<Result<_>>()?,
            frames,
        };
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
        let extension = crate::base::files::extension(path);
        let is_picture = StillFormat::EXTENSIONS.contains(&extension.as_str())
            || crate::media::Container::ALL.iter().any(|(name, _)| *name == extension);
        ensure!(!is_picture, "-o names the job file; what the job renders to is --to {}", path.display());
        let text = self.job(scene, scheduler, warn)?;
        crate::base::files::write_whole(path, |out| out.write_all(text.as_bytes()))
    }
}

fn absolute(path: &Path) -> Result<String> {
    let text = std::path::absolute(path).ok().map(PathBuf::into_os_string).and_then(|path| path.into_string().ok());
    text.ok_or_else(|| Error::input("the path must be valid Unicode").in_file(path))
}
