//! Writes a Slurm job as one script. The script is an array of chunks, and submits itself again for each encode.

use super::tasks::{Argument, FarmTasks};
use crate::base::diagnostic::{Error, Result};
use crate::scene::ScenePath;

/// Slurm's default `MaxArraySize` allows no higher index. A longer job gets larger chunks instead.
const MAX_ARRAY_TASKS: usize = 1000;

/// The part of the script that is the same in every job. It uses what `script` writes before it.
const SUBMISSION: &str = include_str!("slurm.sh");

pub fn script(tasks: &FarmTasks) -> Result<String> {
    let FarmTasks { name, frames, .. } = tasks;
    let scene = tasks.document.print(&mut ScenePath::absolute_text)?;
    let file_name = tasks.document.file_name();
    let [render_command, encode_command] = tasks.document.commands().map(|words| words.join(" "));
    let count = frames.as_slice().len().div_ceil(tasks.frames_per_task).min(MAX_ARRAY_TASKS);
    let program = shell_words(&tasks.program)?;
    let render = shell_arguments(&tasks.render_arguments)?;
    let cpus = tasks.threads.map(|threads| format!("#SBATCH --cpus-per-task={threads}\n")).unwrap_or_default();
    let encode_count = tasks.encode_arguments.len();
    let mut encodes = String::new();
    for (arguments, number) in tasks.encode_arguments.iter().zip(1..) {
        let arguments = shell_arguments(arguments)?;
        encodes += &format!("\nencode{number}() {{\n  run {encode_command} \"$scene\" {arguments}\n}}\n");
    }
    // No line of a printed scene is a bare word, so no line can end the here-document early.
    Ok(format!(
        r#"#!/usr/bin/env bash
#SBATCH --job-name={name}
#SBATCH --array=1-{count}
{cpus}# A sweatbox job. Submit it with `bash THIS_FILE [sbatch options]`, or with `sbatch [options] THIS_FILE`.
set -euo pipefail

name={name}
encode_count={encode_count}
file_name={file_name}

run() {{
  cat >"$scene" <<'SCENE'
{scene}SCENE
  {program} "$@" --progress=plain
}}

render() {{
  run {render_command} "$scene" --frames={frames} --shard "$SLURM_ARRAY_TASK_ID/{count}" {render}
}}
{encodes}
{SUBMISSION}"#
    ))
}

fn shell_arguments(arguments: &[Argument]) -> Result<String> {
    let text = |argument: &Argument| match argument {
        Argument::Word(word) => Ok(word.clone()),
        Argument::Path(path) => path.absolute_pattern(),
    };
    shell_words(&arguments.iter().map(text).collect::<Result<Vec<_>>>()?)
}

fn shell_words(words: &[String]) -> Result<String> {
    shlex::try_join(words.iter().map(String::as_str))
        .map_err(|error| Error::input(format!("a path cannot be given to a shell: {error}")))
}
