//! Turns a command line into a scene and a job.

mod arguments;
mod console;

use arguments::{Arguments, Command, Format, Input, Outputs};
use clap::{CommandFactory, Parser};
use std::path::Path;
use std::process::ExitCode;
use sweatbox::{Analysis, Comparison, ErrorKind, FindingKind, FrameSet, Job, Report, Result, Scene, Shot};

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    prepare_process(arguments.threads.map(usize::from));
    match run(&arguments) {
        Ok(status) => status,
        Err(error) => {
            console::note("error", &error);
            ExitCode::from(if error.kind() == ErrorKind::Input { 2 } else { 3 })
        }
    }
}

fn prepare_process(threads: Option<usize>) {
    let granted = std::thread::available_parallelism().map_or(1, usize::from);
    let count = threads.unwrap_or(granted).min(1024);
    // SAFETY: no other thread exists yet.
    unsafe {
        if threads.is_some() || std::env::var_os("LP_NUM_THREADS").is_none() {
            std::env::set_var("LP_NUM_THREADS", count.to_string());
        }
        // Mesa's device-selection layer looks for a display, and complains where there is none.
        std::env::set_var("NODEVICE_SELECT", "1");
    }
    // This fails only if threads cannot be started, and then rayon works on the calling one.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(count).build_global();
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
    let write = |shot: &Shot, input: &Input, outputs: &Outputs, make: fn(&Job) -> Result<()>| {
        let progress = console::Progress::new();
        let job = outputs.outputs.iter().fold(job(shot, input)?, Job::output).adapter(adapter.unwrap_or("auto"));
        make(&job.on_event(|event| progress.on_event(event)))
    };
    match &arguments.command {
        Command::Render { input, outputs } | Command::Turntable { input, outputs, .. } => {
            write(&bake(input, &input.input)?, input, outputs, |job| job.render())?
        }
        Command::Export { input, outputs } => write(&bake(input, &input.input)?, input, outputs, |job| job.export())?,
        Command::Compare { input, outputs, report, .. } => {
            let shot = bake(input, &input.input)?;
            if !report.is_empty() {
                let comparison =
                    Comparison::new(&shot, &frames(input)?.unwrap_or_else(|| shot.frames()), input.actor.as_deref())?;
                comparison.write(report, adapter)?;
                console::print(comparison.report());
            }
            if report.is_empty() || !outputs.outputs.is_empty() {
                write(&shot, input, outputs, |job| job.render())?;
            }
        }
        Command::Analyze { input, more, outputs, fail_on } => {
            let fail_on = fail_on.iter().map(|kind| kind.parse()).collect::<Result<Vec<FindingKind>>>()?;
            let shots =
                [&input.input].into_iter().chain(more).map(|path| bake(input, path)).collect::<Result<Vec<_>>>()?;
            let analysis = Analysis::new(&shots, frames(input)?.as_ref())?;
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
            job(&shot, input)?.check()?;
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

/// The file, then the command's preset, then the flags.
fn scene(command: &Command, input: &Input, path: &Path) -> Result<Scene> {
    let mut scene = Scene::open(path)?;
    let actor = input.actor.as_deref();
    match command {
        Command::Turntable { length, .. } => scene.make_turntable(*length)?,
        Command::Compare { methods, .. } => scene.make_comparison(actor, methods)?,
        _ => {}
    }
    if input.rom {
        scene.set_range_of_motion(actor)?;
    }
    input.focus.iter().try_for_each(|joint| scene.set_focus(actor, joint))?;
    input.set.iter().try_for_each(|(key, value)| scene.set(key, value))?;
    input.fps.iter().try_for_each(|fps| scene.set("shot.fps", fps))?;
    input.size.iter().try_for_each(|size| scene.set("output.size", size))?;
    input.clip.iter().try_for_each(|clip| scene.set_clip(actor, clip))?;
    input.skinning.iter().try_for_each(|method| scene.set_skinning(actor, method))?;
    if !input.overlay.is_empty() {
        scene.set_overlays(actor, &input.overlay.join(","))?;
    }
    Ok(scene)
}

fn frames(input: &Input) -> Result<Option<FrameSet>> {
    input.frames.as_ref().map(|frames| frames.parse()).transpose()
}

fn job<'a>(shot: &'a Shot, input: &Input) -> Result<Job<'a>> {
    Ok(Job::new(shot).frames(frames(input)?.unwrap_or_else(|| shot.frames())))
}

fn show(report: &Report, format: &Format) {
    if format.json { console::print(report.to_json() + "\n") } else { console::print(report) }
}
