//! Builds the scene that a command works on, from its file and its flags.

use super::arguments::{Command, CompareArgs, EncodeArgs, InputArgs};
use super::flags::{self, parse_frames};
use std::path::Path;
use sweatbox::{Result, Scene};

const DEFAULT_METHODS: [&str; 2] = ["lbs", "dqs"];

/// Opens `path`, and applies the command's preset and then the flags. A later step overrides an earlier one.
pub fn open(command: &Command, input: &InputArgs, path: &Path) -> Result<Scene> {
    let mut scene = Scene::open(path)?;
    let actor = input.actor.as_deref();
    match command {
        Command::Turntable { .. } => scene.make_turntable()?,
        Command::Compare(CompareArgs { new: None, methods, .. }) if methods.is_empty() => {
            scene.make_comparison(actor, &DEFAULT_METHODS)?
        }
        Command::Compare(CompareArgs { new: None, methods, .. }) => scene.make_comparison(actor, methods)?,
        Command::Compare(CompareArgs { new: Some(new), methods, .. }) => {
            scene.make_version_comparison(actor, new)?;
            if let [method] = &methods[..] {
                scene.set_skinning(actor, method)?;
            }
        }
        _ => {}
    }
    if input.rom {
        scene.set_range_of_motion(actor)?;
    }
    if let Some(joint) = &input.focus {
        scene.set_focus(actor, joint)?;
    }
    set_all(&mut scene, &input.set)?;
    set_all(&mut scene, &command.overrides())?;
    set_all(&mut scene, &input.strict.overrides())?;
    if let Command::Farm(farm) = command
        && !farm.to.is_empty()
    {
        let paths: Vec<String> = farm.to.iter().map(|path| flags::quoted(path)).collect();
        scene.set("output.path", &format!("[{}]", paths.join(", ")))?;
        scene.set("output.enabled", "true")?;
    }
    if let Some(fps) = &input.fps {
        scene.set("shot.fps", fps)?;
    }
    if let Some(size) = &input.size {
        scene.set("output.size", size)?;
    }
    if let Some(clip) = &input.clip {
        scene.set_clip(actor, clip)?;
    }
    if let Some(method) = &input.skinning {
        scene.set_skinning(actor, method)?;
    }
    if matches!(command, Command::Compare(_)) {
        scene.follow_lone_actor()?;
    }
    if !input.overlay.is_empty() {
        scene.set_overlays(actor, &input.overlay.join(","))?;
    }
    Ok(scene)
}

/// Opens the scene of `--scene`, or else makes one that matches the frames at `pattern`, and applies the flags.
pub fn open_for_encode(arguments: &EncodeArgs, pattern: &Path) -> Result<Scene> {
    let mut scene = match &arguments.scene {
        Some(path) => Scene::open(path)?,
        None => Scene::around_frames(pattern, parse_frames(&arguments.frames)?.as_ref())?,
    };
    set_all(&mut scene, &arguments.set)?;
    set_all(&mut scene, &arguments.movie.overrides())?;
    // `encode` does not print the warnings from loading the scene, so a plain `--strict` is left to its job.
    if !arguments.strict.is_for_all() {
        set_all(&mut scene, &arguments.strict.overrides())?;
    }
    set_all(&mut scene, &flags::burn_in_overrides(arguments.burn_in))?;
    if let Some(fps) = &arguments.fps {
        scene.set("shot.fps", fps)?;
    }
    Ok(scene)
}

fn set_all(scene: &mut Scene, overrides: &[(impl AsRef<str>, String)]) -> Result<()> {
    overrides.iter().try_for_each(|(key, value)| scene.set(key.as_ref(), value))
}
