//! One script that is the whole Slurm job: it submits itself as an array of chunks, and again for each encode.

use super::Tasks;
use crate::base::diagnostic::{Error, Result};

/// Slurm's default `MaxArraySize` allows no higher index.
const MOST_TASKS: usize = 1000;

fn quoted<'a>(words: impl IntoIterator<Item = &'a String>) -> Result<String> {
    shlex::try_join(words.into_iter().map(String::as_str))
        .map_err(|error| Error::input(format!("a path cannot be given to a shell: {error}")))
}

pub fn script(tasks: &Tasks) -> Result<String> {
    let Tasks { name, scene, frames, farm, .. } = tasks;
    let count = frames.as_slice().len().div_ceil(farm.chunk).min(MOST_TASKS);
    let (program, render) = (quoted([&farm.program])?, quoted(&tasks.render)?);
    let cpus = farm.threads.map(|threads| format!("#SBATCH --cpus-per-task={threads}\n")).unwrap_or_default();
    let (mut encodes, mut submissions) = (String::new(), String::new());
    for (arguments, number) in tasks.encodes.iter().zip(1..) {
        encodes += &format!("  encode{number}) run encode --scene \"$scene\" {} ;;\n", quoted(arguments)?);
        submissions += &format!(
            "    submit encode{number} --dependency=\"afterok:$render\" --kill-on-invalid-dep=yes \"$@\" >/dev/null\n"
        );
    }
    // No line of a printed scene is a bare word, so none can end the here-document.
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
