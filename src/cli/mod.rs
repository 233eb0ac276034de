//! The command line. It turns arguments into a scene and a job, using only the library's public interface.
//!
//! `arguments` declares the commands, and `flags` the groups of flags that they share. `scene` applies flags to a
//! scene, `sequence` to a cut, and `commands` has one function for each command. `console` prints, and `process` sets up the process.
//!
//! To add a command, add a variant to `arguments::Command`, and a function and a match arm to `commands`.

mod arguments;
mod commands;
mod console;
mod flags;
mod process;
mod scene;
mod sequence;

use arguments::Arguments;
use clap::Parser;
use commands::Outcome;
use std::process::ExitCode;
use sweatbox::ErrorKind;

const EXIT_CHECK_FAILED: u8 = 1;
const EXIT_BAD_INPUT: u8 = 2;
const EXIT_MACHINE_FAILED: u8 = 3;

pub fn main() -> ExitCode {
    let status = match Arguments::try_parse() {
        Ok(arguments) => run(&arguments),
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => {
            console::finish_output(help.print());
            ExitCode::SUCCESS
        }
    };
    let Some(error) = console::output_failure() else { return status };
    console::note("error", format_args!("cannot write to standard output: {error}"));
    ExitCode::from(EXIT_MACHINE_FAILED)
}

fn run(arguments: &Arguments) -> ExitCode {
    process::prepare(arguments.threads.map(usize::from), &arguments.folder);
    match commands::run(arguments) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::CheckFailed) => ExitCode::from(EXIT_CHECK_FAILED),
        Err(error) => {
            console::note("error", &error);
            ExitCode::from(if error.kind() == ErrorKind::Input { EXIT_BAD_INPUT } else { EXIT_MACHINE_FAILED })
        }
    }
}
