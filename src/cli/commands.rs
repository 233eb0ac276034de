//! Runs each command through the library.

use super::arguments::{
    AnalyzeArgs, Arguments, Command, CompareArgs, CutArgs, DiffArgs, EncodeArgs, FarmArgs, FormatArgs, InputArgs,
    SchedulerName, ShapeCommand, ShapeFitArgs,
};
use super::console::{self, Progress, refuse};
use super::flags::{ConformFlags, RenderFlags, parse_frames};
use super::{scene, sequence};
use clap::CommandFactory;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use sweatbox::{
    Analysis, Comparison, Cut, Diff, Error, Farm, FindingKind, Job, ProblemKind, Renderer, Report, Result, Scene,
    Scheduler, ShapeFit, Shot,
};

/// How a command ended, if it had no error.
pub enum Outcome {
    Done,
    /// A check that the user asked for has failed: `diff` found a difference, or `--fail-on` a finding.
    CheckFailed,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    if let Some(input) = arguments.command.input()
        && input.print_scene
    {
        console::print(scene::open(&arguments.command, input, &input.input)?.to_toml()?);
        return Ok(Outcome::Done);
    }
    let runner = CommandRunner { arguments, progress: Progress::new(arguments.progress) };
    match &arguments.command {
        Command::Render { input, outputs, rendering } | Command::Turntable { input, outputs, rendering, .. } => {
            runner.render(input, &outputs.outputs, rendering)
        }
        Command::Compare(compare) => runner.compare(compare),
        Command::Analyze(analyze) => runner.analyze(analyze),
        Command::Export { input, outputs, rotations } => runner.export(input, &outputs.outputs, *rotations),
        Command::Inspect { input, format } => runner.inspect(input, format),
        Command::Check { input, format } => runner.check(input, format),
        Command::Cut(cut) => runner.cut(cut),
        Command::Encode(encode) => runner.encode(encode),
        Command::Diff(arguments) => diff(arguments),
        Command::Farm(farm) => runner.farm(farm),
        Command::Shape(ShapeCommand::Fit(arguments)) => fit_shapes(arguments),
        Command::Init { path } => init(path),
        Command::Schema => Ok(schema()),
        Command::Completions { shell } => Ok(completions(*shell)),
        Command::Doctor { format } => runner.doctor(format),
    }
}

/// Runs the commands that use the global flags.
struct CommandRunner<'a> {
    arguments: &'a Arguments,
    progress: Progress,
}

impl CommandRunner<'_> {
    fn render(&self, input: &InputArgs, outputs: &[PathBuf], flags: &RenderFlags) -> Result<Outcome> {
        // Loading a driver takes as long as loading a small model, so a spare thread does it at the same time.
        // A failure is ignored here. The job tries again, and so reports it after any fault in the input.
        let mut renderer = None;
        let adapter = self.adapter();
        let shot = std::thread::scope(|scope| {
            if rayon::current_num_threads() > 1 {
                // The driver's own threads inherit this name, which tells them from ours in a profile.
                let thread = std::thread::Builder::new().name("driver".to_owned());
                let _ = thread.spawn_scoped(scope, || renderer = Renderer::new(adapter).ok());
            }
            self.bake(input, &input.input)
        })?;
        let job = self.render_job(&shot, input, outputs, flags)?;
        let summary = match &mut renderer {
            Some(renderer) => job.render_on(renderer)?,
            None => job.render()?,
        };
        self.progress.finish(&summary);
        Ok(Outcome::Done)
    }

    fn compare(&self, arguments: &CompareArgs) -> Result<Outcome> {
        let CompareArgs { input, new, outputs, methods, report, fail_on, rendering } = arguments;
        if new.is_some() && methods.len() > 1 {
            refuse("two versions are compared under one method, but --methods names several");
        }
        if new.is_none()
            && fail_on.iter().any(|kind| kind.parse().is_ok_and(|kind: ProblemKind| kind == ProblemKind::Regression))
        {
            refuse("--fail-on regression needs two versions, as in `sweatbox compare old.glb new.glb`");
        }
        let fail_on = parse_kinds(fail_on, ProblemKind::all())?;
        let shot = self.bake(input, &input.input)?;
        let is_measured = !report.is_empty() || !fail_on.is_empty();
        let mut found = Vec::new();
        if is_measured {
            let frames = parse_frames(&input.frames)?.unwrap_or_else(|| shot.frames());
            let comparison = Comparison::new(&shot, &frames, input.actor.as_deref())?;
            comparison.write(report, self.adapter())?;
            console::print(comparison.report());
            found.extend(fail_on.into_iter().filter(|&kind| comparison.count(kind) > 0));
        }
        if !is_measured || !outputs.outputs.is_empty() || rendering.contact_sheet.is_some() {
            let summary = self.render_job(&shot, input, &outputs.outputs, rendering)?.render()?;
            self.progress.finish(&summary);
        }
        Ok(gate(found))
    }

    fn cut(&self, arguments: &CutArgs) -> Result<Outcome> {
        let cut = sequence::of_cut(self.arguments, arguments)?.on_event(|event| self.progress.on_event(event));
        self.progress.finish(&if arguments.frames_only { cut.render_shots()? } else { cut.render()? });
        Ok(Outcome::Done)
    }

    fn analyze(&self, arguments: &AnalyzeArgs) -> Result<Outcome> {
        let AnalyzeArgs { input, more, conform, outputs, fail_on } = arguments;
        let fail_on = parse_kinds(fail_on, FindingKind::all())?;
        let frames = parse_frames(&input.frames)?;
        let mut shots = Vec::new();
        let mut failures = Vec::new();
        if Cut::is_timeline(&input.input) || conform.is_given() {
            shots = self.sequence(input, more, conform)?.bake_shots()?;
            // A shot of an empty set has nothing to weigh, and is no fault in a cut.
            let mut errors = Vec::new();
            shots.retain(|(shot, frames)| {
                Analysis::of_frames([(shot, frames.clone())]).map_err(|error| errors.push(error)).is_ok()
            });
            match errors.pop() {
                Some(error) if shots.is_empty() => return Err(error),
                last => errors.into_iter().chain(last).for_each(|error| console::warn(&error.into())),
            }
        } else {
            for path in std::iter::once(&input.input).chain(more) {
                // A shot keeps what is computed for it, so trying it alone first costs nothing more.
                let tried = |shot: Shot| {
                    let frames = frames.clone().unwrap_or_else(|| shot.frames());
                    Analysis::of_frames([(&shot, frames.clone())])?;
                    Ok((shot, frames))
                };
                match self.bake(input, path).and_then(tried) {
                    Ok(shot) => shots.push(shot),
                    Err(error) => failures.push((path, error)),
                }
            }
        }
        let mut analysis = Analysis::of_frames(shots.iter().map(|(shot, frames)| (shot, frames.clone())))?;
        for (path, error) in &failures {
            analysis = analysis.with_failed_input(path.to_string_lossy(), error);
        }
        let last_failure = failures.pop();
        for (_, error) in &failures {
            console::note("error", error);
        }
        if !shots.is_empty() {
            if !fail_on.is_empty() {
                analysis = analysis.fail_on(&fail_on);
            }
            if let Some(actor) = &input.actor {
                analysis = analysis.judge_only(actor)?;
            }
            analysis.warnings().iter().for_each(console::warn);
            analysis.write(&outputs.outputs, self.adapter())?;
            console::print(analysis.report());
        }
        if let Some((_, error)) = last_failure {
            return Err(error);
        }
        Ok(gate(fail_on.into_iter().filter(|&kind| analysis.count(kind) > 0)))
    }

    fn export(&self, input: &InputArgs, outputs: &[PathBuf], has_rotations: bool) -> Result<Outcome> {
        let shot = self.bake(input, &input.input)?;
        self.job(&shot, &input.frames, outputs)?.rotations(has_rotations).export()?;
        Ok(Outcome::Done)
    }

    fn inspect(&self, input: &InputArgs, format: &FormatArgs) -> Result<Outcome> {
        if Cut::is_timeline(&input.input) {
            print_report(&self.sequence(input, &[], &ConformFlags::default())?.inspect()?, format);
            return Ok(Outcome::Done);
        }
        let shot = self.bake(input, &input.input)?;
        print_report(&shot.inspect(input.actor.as_deref())?, format);
        Ok(Outcome::Done)
    }

    fn check(&self, input: &InputArgs, format: &FormatArgs) -> Result<Outcome> {
        let shot = self.bake(input, &input.input)?;
        self.job(&shot, &input.frames, &[])?.check()?;
        print_report(&shot.summary(), format);
        Ok(Outcome::Done)
    }

    fn encode(&self, arguments: &EncodeArgs) -> Result<Outcome> {
        let pattern = self.arguments.with_folder(&arguments.pattern);
        let shot = Shot::new(&scene::open_for_encode(arguments, &pattern)?)?;
        let mut job = self
            .job(&shot, &arguments.frames, &arguments.outputs.outputs)?
            .hold_missing(arguments.hold_missing)
            .clean_frames(arguments.burn_in)
            .strict(arguments.strict.is_for_all());
        if let Some(path) = &arguments.contact_sheet {
            job = job.contact_sheet(self.arguments.with_folder(path));
        }
        self.progress.finish(&job.encode(pattern)?);
        Ok(Outcome::Done)
    }

    fn farm(&self, arguments: &FarmArgs) -> Result<Outcome> {
        let mut farm = Farm::default();
        if let Some(program) = arguments.program.clone().or_else(own_path) {
            farm.program = program;
        }
        farm.chunk = arguments.chunk;
        farm.frames = parse_frames(&arguments.input.frames)?;
        farm.threads = self.arguments.threads.map(usize::from);
        farm.adapter = self.arguments.adapter.clone();
        let scheduler = match arguments.scheduler {
            SchedulerName::Openjd => Scheduler::OpenJd,
            SchedulerName::Slurm => Scheduler::Slurm,
        };
        let FarmArgs { input, more, conform, .. } = arguments;
        if Cut::is_timeline(&input.input) || !more.is_empty() || conform.is_given() {
            let cut = arguments.to.iter().fold(self.sequence(input, more, conform)?, Cut::output);
            match &arguments.output {
                Some(path) => farm.write_for_cut(&cut, scheduler, path)?,
                None => console::print(farm.job_for_cut(&cut, scheduler)?),
            }
            return Ok(Outcome::Done);
        }
        let scene = scene::open(&self.arguments.command, &arguments.input, &arguments.input.input)?;
        match &arguments.output {
            Some(path) => farm.write(scene, scheduler, path, console::warn)?,
            None => console::print(farm.job(scene, scheduler, console::warn)?),
        }
        Ok(Outcome::Done)
    }

    fn doctor(&self, format: &FormatArgs) -> Result<Outcome> {
        print_report(&sweatbox::doctor(self.adapter())?, format);
        Ok(Outcome::Done)
    }

    fn adapter(&self) -> Option<&str> {
        self.arguments.adapter.as_deref()
    }

    /// Bakes the scene at `path` with the flags applied, and prints its warnings.
    fn bake(&self, input: &InputArgs, path: &Path) -> Result<Shot> {
        let shot = Shot::new(&scene::open(&self.arguments.command, input, path)?)?;
        shot.warnings().iter().for_each(console::warn);
        Ok(shot)
    }

    fn sequence(&self, input: &InputArgs, more: &[PathBuf], conform: &ConformFlags) -> Result<Cut<'_>> {
        Ok(sequence::of_input(self.arguments, input, more, conform)?.on_event(|event| self.progress.on_event(event)))
    }

    /// A job that shows its progress. `frames` is the text of `--frames`.
    fn job<'a>(&'a self, shot: &'a Shot, frames: &Option<String>, outputs: &[PathBuf]) -> Result<Job<'a>> {
        let mut job = Job::new(shot).on_event(|event| self.progress.on_event(event));
        if let Some(frames) = parse_frames(frames)? {
            job = job.frames(frames);
        }
        for path in outputs {
            job = job.output(self.arguments.with_folder(path));
        }
        Ok(job)
    }

    fn render_job<'a>(
        &'a self,
        shot: &'a Shot,
        input: &InputArgs,
        outputs: &[PathBuf],
        flags: &RenderFlags,
    ) -> Result<Job<'a>> {
        let mut job = self.job(shot, &input.frames, outputs)?.resume(flags.resume);
        if let Some(adapter) = self.adapter() {
            job = job.adapter(adapter);
        }
        if let Some([index, count]) = flags.shard {
            job = job.shard(index, count);
        }
        if let Some(path) = &flags.contact_sheet {
            job = job.contact_sheet(self.arguments.with_folder(path));
        }
        Ok(job)
    }
}

/// Reads the words of `--fail-on`, where `all` stands for every kind.
fn parse_kinds<T: FromStr<Err = Error>>(words: &[String], all: impl Iterator<Item = T>) -> Result<Vec<T>> {
    let named = words.iter().filter(|word| !word.trim().eq_ignore_ascii_case("all"));
    let named = named.map(|word| word.parse()).collect::<Result<Vec<T>>>()?;
    Ok(if named.len() < words.len() { all.collect() } else { named })
}

/// `found` holds the kinds of `--fail-on` that were found.
fn gate(found: impl IntoIterator<Item = impl ToString>) -> Outcome {
    let found: Vec<String> = found.into_iter().map(|kind| kind.to_string()).collect();
    if found.is_empty() {
        return Outcome::Done;
    }
    console::note("failed", format_args!("found {}", found.join(", ")));
    Outcome::CheckFailed
}

fn diff(arguments: &DiffArgs) -> Result<Outcome> {
    let mut diff = Diff::default();
    diff.tolerance = arguments.tolerance;
    diff.most_bad_pixels = arguments.max_bad_pixels;
    diff.frames = parse_frames(&arguments.frames)?;
    diff.output = arguments.output.clone();
    diff.ignores_burn_ins = arguments.ignore_burn_ins;
    let (matches, report) = diff.compare(&arguments.first, &arguments.second)?;
    print_report(&report, &arguments.format);
    Ok(if matches { Outcome::Done } else { Outcome::CheckFailed })
}

fn fit_shapes(arguments: &ShapeFitArgs) -> Result<Outcome> {
    let mut fit = ShapeFit::default();
    fit.components = arguments.components;
    fit.align = arguments.align;
    fit.rig = arguments.rig.clone();
    fit.measurements = arguments.measure.clone();
    let report = fit.write(&arguments.meshes, &arguments.output, console::warn)?;
    print_report(&report, &arguments.format);
    Ok(Outcome::Done)
}

fn init(path: &Path) -> Result<Outcome> {
    Scene::write_starter(path)?;
    console::print(format_args!("Wrote {0}. Next: sweatbox render {0}\n", path.display()));
    Ok(Outcome::Done)
}

fn schema() -> Outcome {
    console::print(Scene::json_schema() + "\n");
    Outcome::Done
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "sweatbox", &mut script);
    console::print(String::from_utf8_lossy(&script));
    Outcome::Done
}

fn print_report(report: &Report, format: &FormatArgs) {
    if format.json { console::print(report.to_json() + "\n") } else { console::print(report) }
}

/// The path of this program, if it can be found and is valid Unicode.
fn own_path() -> Option<String> {
    std::env::current_exe().ok()?.into_os_string().into_string().ok()
}
