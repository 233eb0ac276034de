//! Turns a command line into a scene and a job.

mod arguments;
mod console;

use arguments::{Arguments, Command, Format, Input, Outputs};
use clap::{CommandFactory, Parser};
use std::process::ExitCode;
use sweatbox::{ErrorKind, Job, Report, Result, Scene, Shot};

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    prepare_process(arguments.threads.map(usize::from));
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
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

fn run(arguments: &Arguments) -> Result<()> {
    let adapter = arguments.adapter.as_deref();
    let as_written = |_: &mut Scene| Ok(());
    let write = |shot: &Shot, input: &Input, outputs: &Outputs, make: fn(&Job) -> Result<()>| {
        let progress = console::Progress::new();
        let job = outputs.outputs.iter().fold(job(shot, input)?, Job::output).adapter(adapter.unwrap_or("auto"));
        make(&job.on_event(|event| progress.on_event(event)))
    };
    match &arguments.command {
        Command::Render { input, outputs } => {
            with_shot(input, as_written, |shot| write(shot, input, outputs, |job| job.render()))
        }
        Command::Turntable { input, outputs, length } => with_shot(
            input,
            |scene| scene.make_turntable(*length),
            |shot| write(shot, input, outputs, |job| job.render()),
        ),
        Command::Export { input, outputs } => {
            with_shot(input, as_written, |shot| write(shot, input, outputs, |job| job.export()))
        }
        Command::Inspect { input, format } => with_shot(input, as_written, |shot| {
            shot.inspect(input.actor.as_deref()).map(|report| show(&report, format))
        }),
        Command::Check { input, format } => {
            with_shot(input, as_written, |shot| job(shot, input)?.check().map(|()| show(&shot.summary(), format)))
        }
        Command::Init { path } => Scene::write_starter(path)
            .map(|()| console::print(format_args!("Wrote {0}. Next: sweatbox render {0}\n", path.display()))),
        Command::Schema => {
            console::print(Scene::json_schema() + "\n");
            Ok(())
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "sweatbox", &mut script);
            console::print(String::from_utf8_lossy(&script));
            Ok(())
        }
        Command::Doctor { format } => sweatbox::doctor(adapter).map(|report| show(&report, format)),
    }
}

/// Builds the scene from the file, then the command's preset, then the flags. Prints it, or bakes it for `work`.
fn with_shot(
    input: &Input,
    preset: impl Fn(&mut Scene) -> Result<()>,
    work: impl Fn(&Shot) -> Result<()>,
) -> Result<()> {
    let mut scene = Scene::open(&input.input)?;
    preset(&mut scene)?;
    input.set.iter().try_for_each(|(key, value)| scene.set(key, value))?;
    let actor = input.actor.as_deref();
    input.fps.iter().try_for_each(|fps| scene.set("shot.fps", fps))?;
    input.size.iter().try_for_each(|size| scene.set("output.size", size))?;
    input.clip.iter().try_for_each(|clip| scene.set_clip(actor, clip))?;
    input.skinning.iter().try_for_each(|method| scene.set_skinning(actor, method))?;
    if !input.overlay.is_empty() {
        scene.set_overlays(actor, &input.overlay.join(","))?;
    }
    if input.print_scene {
        return scene.to_toml().map(console::print);
    }
    let shot = Shot::new(&scene)?;
    shot.warnings().iter().for_each(|warning| console::note("warning", warning));
    work(&shot)
}

fn job<'a>(shot: &'a Shot, input: &Input) -> Result<Job<'a>> {
    let frames = input.frames.as_ref().map_or_else(|| Ok(shot.frames()), |frames| frames.parse())?;
    Ok(Job::new(shot).frames(frames))
}

fn show(report: &Report, format: &Format) {
    if format.json { console::print(report.to_json() + "\n") } else { console::print(report) }
}
