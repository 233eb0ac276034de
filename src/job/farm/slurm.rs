//! Writes a Slurm job as one script. The script submits itself as an array of chunks, and again for each encode.

use super::tasks::FarmTasks;
use crate::base::diagnostic::{Error, Result};

/// Slurm's default `MaxArraySize` allows no higher index. A longer job gets larger chunks instead.
const MAX_ARRAY_TASKS: usize = 1000;

fn shell_words(words: &[impl AsRef<str>]) -> Result<String> {
    shlex::try_join(words.iter().map(AsRef::as_ref))
        .map_err(|error| Error::input(format!("a path cannot be given to a shell: {error}")))
}

pub fn script(tasks: &FarmTasks) -> Result<String> {
    let FarmTasks { name, scene, frames, .. } = tasks;
    let count = frames.as_slice().len().div_ceil(tasks.frames_per_task).min(MAX_ARRAY_TASKS);
    let program = shell_words(&[tasks.program])?;
    let render = shell_words(&tasks.render_arguments)?;
    let cpus = tasks.threads.map(|threads| format!("#SBATCH --cpus-per-task={threads}\n")).unwrap_or_default();
    let mut encodes = String::new();
    let mut submissions = String::new();
    for (arguments, number) in tasks.encode_arguments.iter().zip(1..) {
        encodes += &format!("  encode{number}) run encode --scene \"$scene\" {} ;;\n", shell_words(arguments)?);
        submissions += &format!(
            "    submit encode{number} --dependency=\"afterok:$render\" --kill-on-invalid-dep=yes \"$@\" >/dev/null\n"
        );
    }
    // No line of a printed scene is a bare word, so no line can end the here-document early.
    Ok(format!(
        r#"#!/usr/bin/env bash
#SBATCH --job-name={name}
{cpus}# A sweatbox job. Submit it with `bash THIS_FILE [sbatch options]`, or with `sbatch THIS_FILE`.
set -euo pipefail

write_scene() {{
  cat <<'SCENE'
{scene}SCENE
}}

run() {{
  write_scene >"$scene"
  {program} "$@" --progress=plain
}}

submit() {{
  local id
  id=$(sbatch --parsable "${{@:2}}" "$0" "$1")
  echo "Submitted $1 as job $id" >&2
  echo "${{id%%;*}}"
}}

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
scene=$folder/scene.toml

case ${{1:-}} in
  render) run render "$scene" --frames={frames} --shard "$SLURM_ARRAY_TASK_ID/{count}" {render} ;;
{encodes}  *)
    render=$(submit render --array=1-{count} "$@")
{submissions}    echo "$render"
    ;;
esac
"#
    ))
}
