//! Writes a shot's geometry to files, as it is displayed: in world space, in metres, with Y up.
//!
//! The output's extension chooses the format. A new format gets a file here, an entry in `FORMATS`, and an arm in
//! both `check` and `write`.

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

/// Checks that `frames` can be written to `pattern`, and warns of what its format will lose.
pub fn check(shot: &Shot, frames: &[i32], pattern: &Pattern, warnings: &mut Warnings) -> Result<()> {
    match pattern.extension().as_str() {
        "obj" => pattern.require_room_for(frames.len()),
        "csv" => pattern.require_single_file(),
        "glb" => {
            pattern.require_single_file()?;
            glb::warn_of_losses(shot, frames, warnings);
            Ok(())
        }
        "toml" if drags(shot).next().is_none() => {
            Err(Error::input("a .toml export is a drag track, and no puppet here has a drag").at(pattern))
        }
        "toml" => pattern.require_single_file(),
        _ => Err(pattern.unknown_format(&FORMATS)),
    }
}

/// Writes an output that has passed `check`. It calls `on_frame` once for each frame, to show progress.
/// `has_rotations` adds rotations to a CSV file.
pub fn write(shot: &Shot, frames: &[i32], pattern: &Pattern, has_rotations: bool, on_frame: &dyn Fn()) -> Result<()> {
    let mut evaluator = Evaluator::new(shot);
    let evaluated = frames.iter().map(|&number| evaluator.frame(number)).inspect(|_| on_frame());
    // glTF and drag tracks are written from poses alone, in one step, so all their frames are counted at the end.
    let count_all_frames = || frames.iter().for_each(|_| on_frame());
    match pattern.extension().as_str() {
        "obj" => {
            for frame in evaluated {
                let frame = frame?;
                files::write_whole(&pattern.path(frame.number), |out| obj::write(&frame, out))?;
            }
        }
        "glb" => {
            files::write_whole(&pattern.path(0), |out| glb::write_shot(shot, frames, out))?;
            count_all_frames();
        }
        "toml" => {
            let text = print_track(drags(shot))?;
            files::write_whole(&pattern.path(0), |out| out.write_all(text.as_bytes()))?;
            count_all_frames();
        }
        _ => files::write_whole(&pattern.path(0), |out| joints::write(evaluated, has_rotations, out))?,
    }
    Ok(())
}

/// Lists the puppets that are dragged, each with its drags.
fn drags(shot: &Shot) -> impl Iterator<Item = (&Actor, &[Drag])> {
    let puppets = shot.cast().iter().filter_map(|baked| {
        let puppet = baked.motion.puppet.as_ref()?;
        Some((&baked.motion.actor, &puppet.drags[..]))
    });
    puppets.filter(|(_, drags)| !drags.is_empty())
}
