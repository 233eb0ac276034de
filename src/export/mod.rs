//! Geometry out: as displayed, in world space, in metres with Y up.

mod glb;
mod joints;
mod obj;

use crate::base::diagnostic::{Error, Result, Warnings};
use crate::base::files;
use crate::base::pattern::Pattern;
use crate::eval::{Evaluator, Shot};
use crate::scene::{Actor, Drag, print_track};

pub use glb::write_model;

pub const FORMATS: [&str; 4] = ["obj", "csv", "glb", "toml"];

pub fn check(shot: &Shot, frames: &[i32], pattern: &Pattern, warnings: &mut Warnings) -> Result<()> {
    match pattern.extension().as_str() {
        "obj" => pattern.require_room_for(frames.len()),
        "glb" => pattern.require_single_file().map(|()| glb::warn_of_losses(shot, frames, warnings)),
        "csv" => pattern.require_single_file(),
        "toml" if drags(shot).next().is_none() => {
            Err(Error::input("a .toml export is a drag track, and no puppet here has a drag").at(pattern))
        }
        "toml" => pattern.require_single_file(),
        _ => Err(pattern.unknown_format(&FORMATS)),
    }
}

fn drags(shot: &Shot) -> impl Iterator<Item = (&Actor, &[Drag])> {
    let performed =
        shot.cast().iter().filter_map(|baked| Some((&baked.motion.actor, &baked.motion.puppet.as_ref()?.drags[..])));
    performed.filter(|(_, drags)| !drags.is_empty())
}

/// Writes an output that has passed `check`. `written` is told of each frame.
pub fn write(shot: &Shot, frames: &[i32], pattern: &Pattern, written: &dyn Fn()) -> Result<()> {
    let mut evaluator = Evaluator::new(shot);
    let mut evaluated = frames.iter().map(|&number| evaluator.frame(number)).inspect(|_| written());
    match pattern.extension().as_str() {
        "obj" => evaluated
            .try_for_each(|frame| files::write_whole(&pattern.path(frame.number), |out| obj::write(&frame, out))),
        "glb" => files::write_whole(&pattern.path(0), |out| glb::write(shot, frames, out))
            .map(|()| frames.iter().for_each(|_| written())),
        "toml" => {
            let text = print_track(drags(shot))?;
            files::write_whole(&pattern.path(0), |out| out.write_all(text.as_bytes()))
                .map(|()| frames.iter().for_each(|_| written()))
        }
        _ => files::write_whole(&pattern.path(0), |out| joints::write(evaluated, out)),
    }
}
