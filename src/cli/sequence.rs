//! Builds the cut that a command works on, from its inputs and its flags.

use super::arguments::{Arguments, CutArgs, InputArgs};
use super::console::refuse;
use super::flags::{ConformFlags, Overrides, StrictFlag, parse_frames};
use std::path::PathBuf;
use sweatbox::{Cut, Result};

/// The flags that `cut` shares with the commands that take a scene.
struct Flags<'a> {
    frames: &'a Option<String>,
    fps: &'a Option<String>,
    size: &'a Option<String>,
    overlay: &'a [String],
    set: &'a [(String, String)],
    strict: &'a StrictFlag,
}

pub fn of_cut<'a>(arguments: &Arguments, own: &CutArgs) -> Result<Cut<'a>> {
    let CutArgs { frames, fps, size, overlay, set, strict, .. } = own;
    let overrides = [own.picture.overrides(), own.movie.overrides()].concat();
    let mut cut = build(&own.inputs, &own.conform, &Flags { frames, fps, size, overlay, set, strict }, overrides)?
        .resume(own.resume);
    for path in &own.outputs.outputs {
        cut = cut.output(arguments.with_folder(path));
    }
    if let Some(folder) = &own.keep {
        cut = cut.keep_frames_in(arguments.with_folder(folder));
    }
    if let Some([index, count]) = own.shard {
        cut = cut.shard(index, count);
    }
    Ok(match &arguments.adapter {
        Some(adapter) => cut.adapter(adapter),
        None => cut,
    })
}

/// The cut of `farm`, `analyze` or `inspect`. `more` follows the first input.
pub fn of_input<'a>(
    arguments: &Arguments,
    input: &InputArgs,
    more: &[PathBuf],
    conform: &ConformFlags,
) -> Result<Cut<'a>> {
    let InputArgs { frames, fps, size, overlay, set, strict, .. } = input;
    if input.clip.is_some() || input.skinning.is_some() || input.focus.is_some() || input.rom {
        refuse("--clip, --skinning, --focus and --rom apply to one shot, and not to a sequence");
    }
    let inputs = [std::slice::from_ref(&input.input), more].concat();
    build(&inputs, conform, &Flags { frames, fps, size, overlay, set, strict }, arguments.command.overrides())
}

fn build<'a>(inputs: &[PathBuf], conform: &ConformFlags, flags: &Flags, overrides: Overrides) -> Result<Cut<'a>> {
    let mut cut = Cut::new(inputs).placeholders(conform.placeholders);
    if let Some(pattern) = &conform.shots {
        cut = cut.shots(pattern);
    }
    if let Some(name) = &conform.name {
        cut = cut.name(name);
    }
    if let Some(frames) = parse_frames(flags.frames)? {
        cut = cut.frames(frames);
    }
    if let Some(fps) = flags.fps {
        cut = cut.rate(fps.parse()?);
    }
    let overlay = (!flags.overlay.is_empty()).then(|| ("output.overlay", flags.overlay.join(",")));
    let named = overrides.into_iter().chain(flags.size.clone().map(|size| ("output.size", size))).chain(overlay);
    let all = flags
        .set
        .iter()
        .cloned()
        .chain(named.map(|(key, value)| (key.to_owned(), value)))
        .chain(flags.strict.overrides());
    Ok(all.fold(cut, |cut, (key, value)| cut.set(key, value)))
}
