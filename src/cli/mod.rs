//! Turns a command line into a scene and a job.

mod arguments;
mod console;
mod flags;
mod process;

use arguments::{Arguments, Command, Format, Input, Outputs};
use clap::{CommandFactory, Parser};
use flags::Rendering;
use std::path::Path;
use std::process::ExitCode;
use sweatbox::{Analysis, Comparison, ErrorKind, FindingKind, FrameSet, Job, Renderer, Report, Result, Scene, Shot};

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    process::prepare(arguments.threads.map(usize::from));
    match run(&arguments) {
        Ok(status) => status,
        Err(error) => {
            console::note("error", &error);
            ExitCode::from(if error.kind() == ErrorKind::Input { 2 } else { 3 })
        }
    }
}

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let adapter = arguments.adapter.as_deref();
    if let Some(input) = arguments.command.input().filter(|input| input.print_scene) {
        console::print(scene(&arguments.command, input, &input.input)?.to_toml()?);
        return Ok(ExitCode::SUCCESS);
    }
    let bake = |input: &Input, path: &Path| {
        let shot = Shot::new(&scene(&arguments.command, input, path)?)?;
        shot.warnings().iter().for_each(|warning| console::note("warning", warning));
        Ok(shot)
    };
    let progress = console::Progress::new(arguments.progress);
    let render = |shot: &Shot, opened: Option<Renderer>, input: &Input, outputs: &Outputs, rendering: &Rendering| {
        let job =
            job(shot, &input.frames, outputs, &progress)?.adapter(adapter.unwrap_or("auto")).resume(rendering.resume);
        let job = rendering.shard.into_iter().fold(job, |job, [index, count]| job.shard(index, count));
        let job = rendering.contact_sheet.iter().fold(job, Job::contact_sheet);
        opened
            .map_or_else(|| job.render(), |mut renderer| job.render_on(&mut renderer))
            .map(|summary| progress.close(&summary))
    };
    match &arguments.command {
        Command::Render { input, outputs, rendering } | Command::Turntable { input, outputs, rendering, .. } => {
            let (shot, opened) = while_opening(adapter, || bake(input, &input.input));
            render(&shot?, opened, input, outputs, rendering)?
        }
        Command::Export { input, outputs } => {
            job(&bake(input, &input.input)?, &input.frames, outputs, &progress)?.export()?
        }
        Command::Encode(arguments) => encode(arguments, &progress)?,
        Command::Farm(farm) => write_farm_job(arguments, farm)?,
        Command::Shape(arguments::Shape::Fit { meshes, output, components, align, rig, measure, format }) => {
            let mut fit = sweatbox::ShapeFit::default();
            (fit.components, fit.align, fit.rig, fit.measurements) =
                (*components, *align, rig.clone(), measure.clone());
            show(&fit.write(meshes, output, |warning| console::note("warning", warning))?, format);
        }
        Command::Diff(arguments) => {
            let mut diff = sweatbox::Diff::default();
            (diff.tolerance, diff.most_bad_pixels) = (arguments.tolerance, arguments.max_bad_pixels);
            (diff.frames, diff.output) = (frames(&arguments.frames)?, arguments.output.clone());
            let (matches, report) = diff.compare(&arguments.first, &arguments.second)?;
            show(&report, &arguments.format);
            return Ok(if matches { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
        Command::Compare { input, outputs, report, rendering, .. } => {
            let shot = bake(input, &input.input)?;
            if !report.is_empty() {
                let comparison = Comparison::new(
                    &shot,
                    &frames(&input.frames)?.unwrap_or_else(|| shot.frames()),
                    input.actor.as_deref(),
                )?;
                comparison.write(report, adapter)?;
                console::print(comparison.report());
            }
            if report.is_empty() || !outputs.outputs.is_empty() {
                render(&shot, None, input, outputs, rendering)?;
            }
        }
        Command::Analyze { input, more, outputs, fail_on } => {
            let fail_on = fail_on.iter().map(|kind| kind.parse()).collect::<Result<Vec<FindingKind>>>()?;
            let shots =
                [&input.input].into_iter().chain(more).map(|path| bake(input, path)).collect::<Result<Vec<_>>>()?;
            let analysis = Analysis::new(&shots, frames(&input.frames)?.as_ref())?;
            analysis.warnings().iter().for_each(|warning| console::note("warning", warning));
            analysis.write(&outputs.outputs, adapter)?;
            console::print(analysis.report());
            let failed: Vec<String> =
                fail_on.iter().filter(|&&kind| analysis.count(kind) > 0).map(ToString::to_string).collect();
            if !failed.is_empty() {
                console::note("failed", format_args!("found {}", failed.join(", ")));
                return Ok(ExitCode::FAILURE);
            }
        }
        Command::Inspect { input, format } => {
            show(&bake(input, &input.input)?.inspect(input.actor.as_deref())?, format)
        }
        Command::Check { input, format } => {
            let shot = bake(input, &input.input)?;
            job(&shot, &input.frames, &Outputs { outputs: Vec::new() }, &progress)?.check()?;
            show(&shot.summary(), format);
        }
        Command::Init { path } => {
            Scene::write_starter(path)?;
            console::print(format_args!("Wrote {0}. Next: sweatbox render {0}\n", path.display()));
        }
        Command::Schema => console::print(Scene::json_schema() + "\n"),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "sweatbox", &mut script);
            console::print(String::from_utf8_lossy(&script));
        }
        Command::Doctor { format } => show(&sweatbox::doctor(adapter)?, format),
    }
    Ok(ExitCode::SUCCESS)
}

/// Loading a driver takes as long as loading a small model, so a spare thread does it meanwhile. If it fails, the job
/// tries again and says why, after any fault in the input.
fn while_opening<T>(adapter: Option<&str>, work: impl FnOnce() -> T) -> (T, Option<Renderer>) {
    let mut opened = None;
    let result = rayon::in_place_scope(|scope| {
        if rayon::current_num_threads() > 1 {
            scope.spawn(|_| opened = Renderer::new(adapter).ok());
        }
        work()
    });
    (result, opened)
}

/// The file, then the command's preset, then the flags.
fn scene(command: &Command, input: &Input, path: &Path) -> Result<Scene> {
    let mut scene = Scene::open(path)?;
    let actor = input.actor.as_deref();
    match command {
        Command::Turntable { .. } => scene.make_turntable()?,
        Command::Compare { methods, .. } => scene.make_comparison(actor, methods)?,
        _ => {}
    }
    if input.rom {
        scene.set_range_of_motion(actor)?;
    }
    input.focus.iter().try_for_each(|joint| scene.set_focus(actor, joint))?;
    input.set.iter().try_for_each(|(key, value)| scene.set(key, value))?;
    command.keys().iter().try_for_each(|(key, value)| scene.set(key, value))?;
    if let Command::Farm(farm) = command
        && !farm.to.is_empty()
    {
        scene.set(
            "output.path",
            &format!("[{}]", farm.to.iter().map(|path| flags::quoted(path)).collect::<Vec<_>>().join(", ")),
        )?;
    }
    input.fps.iter().try_for_each(|fps| scene.set("shot.fps", fps))?;
    input.size.iter().try_for_each(|size| scene.set("output.size", size))?;
    input.clip.iter().try_for_each(|clip| scene.set_clip(actor, clip))?;
    input.skinning.iter().try_for_each(|method| scene.set_skinning(actor, method))?;
    if matches!(command, Command::Compare { .. }) {
        scene.follow_lone_actor()?;
    }
    if !input.overlay.is_empty() {
        scene.set_overlays(actor, &input.overlay.join(","))?;
    }
    Ok(scene)
}

fn frames(text: &Option<String>) -> Result<Option<FrameSet>> {
    text.as_deref().map(str::parse).transpose()
}

fn job<'a>(
    shot: &'a Shot,
    chosen: &Option<String>,
    outputs: &Outputs,
    progress: &'a console::Progress,
) -> Result<Job<'a>> {
    let job = Job::new(shot).frames(frames(chosen)?.unwrap_or_else(|| shot.frames()));
    Ok(outputs.outputs.iter().fold(job, Job::output).on_event(|event| progress.on_event(event)))
}

fn encode(arguments: &arguments::Encode, progress: &console::Progress) -> Result<()> {
    let mut scene = match &arguments.scene {
        Some(path) => Scene::open(path)?,
        None => Scene::around_frames(&arguments.pattern, frames(&arguments.frames)?.as_ref())?,
    };
    arguments.set.iter().try_for_each(|(key, value)| scene.set(key, value))?;
    arguments.movie.keys().iter().try_for_each(|(key, value)| scene.set(key, value))?;
    arguments.fps.iter().try_for_each(|fps| scene.set("shot.fps", fps))?;
    let shot = Shot::new(&scene)?;
    let job = job(&shot, &arguments.frames, &arguments.outputs, progress)?.hold_missing(arguments.hold_missing);
    arguments
        .contact_sheet
        .iter()
        .fold(job, Job::contact_sheet)
        .encode(&arguments.pattern)
        .map(|summary| progress.close(&summary))
}

fn write_farm_job(all: &Arguments, arguments: &arguments::Farm) -> Result<()> {
    let mut farm = sweatbox::Farm::default();
    let own_path = || std::env::current_exe().ok()?.into_os_string().into_string().ok();
    farm.program = arguments.program.clone().or_else(own_path).unwrap_or(farm.program);
    (farm.chunk, farm.frames) = (arguments.chunk, frames(&arguments.input.frames)?);
    (farm.threads, farm.adapter) = (all.threads.map(usize::from), all.adapter.clone());
    let scheduler = match arguments.scheduler {
        arguments::Scheduler::Openjd => sweatbox::Scheduler::OpenJd,
        arguments::Scheduler::Slurm => sweatbox::Scheduler::Slurm,
    };
    let (scene, warn) = (scene(&all.command, &arguments.input, &arguments.input.input)?, |warning: &_| {
        console::note("warning", warning)
    });
    match &arguments.output {
        Some(path) => farm.write(scene, scheduler, path, warn),
        None => farm.job(scene, scheduler, warn).map(console::print),
    }
}

fn show(report: &Report, format: &Format) {
    if format.json { console::print(report.to_json() + "\n") } else { console::print(report) }
}
