//! Geometry out: as displayed, in world space, in metres with Y up.

mod glb;
mod joints;
mod obj;

use crate::diagnostic::{Result, Warnings};
use crate::eval::{Evaluator, Shot};
use crate::files;
use crate::pattern::Pattern;

pub const FORMATS: [&str; 3] = ["obj", "csv", "glb"];

pub fn check(shot: &Shot, frames: &[i32], pattern: &Pattern, warnings: &mut Warnings) -> Result<()> {
    match pattern.extension().as_str() {
        "obj" => pattern.require_room_for(frames.len()),
        "glb" => pattern.require_single_file().map(|()| glb::warn_of_losses(shot, frames, warnings)),
        "csv" => pattern.require_single_file(),
        _ => Err(pattern.unknown_format(&FORMATS)),
    }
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
        _ => files::write_whole(&pattern.path(0), |out| joints::write(evaluated, out)),
    }
}
