//! Checks `[turntable]`: the length of a turn, and how the clips loop with it.

use super::camera::{self, Cuts};
use super::context::Context;
use super::frames::{KEY_TOLERANCE, default_frames};
use crate::base::diagnostic::{Result, WarningKind, Warnings};
use crate::base::time::{FrameRange, Rate};
use crate::scene::document::Place;
use crate::scene::plan::{Actor, Camera, Loop, Turntable, camera_at};
use crate::scene::spec::{Look, SceneSpec, Turn, items};
use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// Frames in one turn: five seconds at 24 fps.
const DEFAULT_LENGTH: f64 = 120.0;
/// A clip may play faster or slower by this factor so that it loops with the turn. More would change how it reads.
const MAX_RETIMING: f64 = 1.25;

/// `look` is the stage's, which a turntable without `passes` uses.
pub fn check(
    scene: &SceneSpec,
    root: &Place,
    actors: &[Actor],
    cameras: &[Camera],
    look: Look,
    context: &mut Context,
) -> Result<Option<Turntable>> {
    let Some(spec) = &scene.turntable else { return Ok(None) };
    let place = root.key("turntable");
    let span = animated_span(actors, cameras, context.rate, root)?;
    let cycle = span[1] - span[0];
    let is_animated = spec.animate == Some(true);
    place.key("length").require(spec.length != Some(0), "a turntable's length must be at least 1 frame")?;
    place.key("animate").require(!is_animated || cycle > 0.0, "there is no clip or key to animate")?;
    let passes = items(&spec.passes);
    let first_pose = (span[0] + KEY_TOLERANCE).floor() as i32;
    let mut turntable = Turntable {
        frames: FrameRange { first: 1, last: 1 },
        turn: spec.turn.unwrap_or(Turn::Model),
        passes: if passes.is_empty() { vec![look] } else { passes.iter().map(|pass| pass.look).collect() },
        pose: if is_animated { None } else { Some(spec.pose.unwrap_or(first_pose)) },
        animation: None,
        has_balls: spec.balls == Some(true),
        has_ruler: spec.ruler == Some(true),
        has_counts: spec.counts == Some(true),
    };
    turntable.frames = match scene.shot.frames.as_ref().map(|frames| frames.0) {
        Some(given) if spec.length.is_none() => given,
        given => {
            let first = given.map_or(1, |frames| i64::from(frames.first));
            let default_length = if is_animated { looping_length(cycle) } else { DEFAULT_LENGTH };
            let length = spec.length.map_or(default_length as i64, i64::from);
            let last = first + length.saturating_mul(turntable.turns() as i64) - 1;
            FrameRange::new(first, last).map_err(|error| place.key("length").locate(error))?
        }
    };
    if is_animated {
        let period = loop_period(turntable.length(), cycle, &place.key("length"), context.warnings);
        turntable.animation = Some(Loop { span, start: turntable.frames.first.into(), period });
    }
    Ok(Some(turntable))
}

/// Adds a camera for each joint that a pass focuses on, and returns the index of each pass's own camera.
pub fn add_close_ups(
    scene: &SceneSpec,
    root: &Place,
    actors: &[Actor],
    cameras: &mut Vec<Camera>,
    context: &mut Context,
) -> Result<Vec<Option<usize>>> {
    let mut by_focus = HashMap::new();
    let passes = scene.turntable.as_ref().map_or(&[][..], |turntable| items(&turntable.passes));
    for focus in passes.iter().filter_map(|pass| pass.focus.as_deref()) {
        if let Entry::Vacant(entry) = by_focus.entry(focus) {
            entry.insert(cameras.len());
            cameras.push(camera::close_up(focus, scene, root.key("turntable").key("passes"), actors, context)?);
        }
    }
    Ok(passes.iter().map(|pass| Some(by_focus[pass.focus.as_deref()?])).collect())
}

/// The scene's cuts, with more to and from the passes that have their own camera. `frames` include the handles.
pub fn cut_to_close_ups(turntable: &Turntable, close_ups: &[Option<usize>], frames: FrameRange, cuts: Cuts) -> Cuts {
    if close_ups.iter().all(Option::is_none) {
        return cuts;
    }
    let camera_on = |frame: f64| close_ups[turntable.moment(frame).pass].unwrap_or_else(|| camera_at(&cuts, frame));
    let mut cuts: Cuts = frames.iter().map(|frame| (frame, camera_on(frame.into()))).collect();
    cuts.dedup_by_key(|(_, camera)| *camera);
    cuts
}

/// The frames on which the clips start and end, or else the scene's keys. They are not rounded, because a loop must
/// close exactly on the last key.
fn animated_span(actors: &[Actor], cameras: &[Camera], rate: Rate, root: &Place) -> Result<[f64; 2]> {
    let spans = actors.iter().filter_map(|actor| actor.playback.span());
    if let Some(span) = spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) {
        return Ok(span.map(|seconds| seconds * rate.fps()));
    }
    let frames = default_frames(actors, cameras, rate, root)?;
    Ok([frames.first, frames.last].map(f64::from))
}

/// The whole number of cycles that best fills `length` frames.
fn cycles_in(length: f64, cycle: f64) -> f64 {
    (length / cycle).round().max(1.0)
}

/// The length nearest to the default that holds a whole number of cycles.
fn looping_length(cycle: f64) -> f64 {
    (cycles_in(DEFAULT_LENGTH, cycle) * cycle).round()
}

/// The frames that each cycle takes in a turn of `length` frames.
fn loop_period(length: f64, cycle: f64, place: &Place, warnings: &mut Warnings) -> f64 {
    let period = length / cycles_in(length, cycle);
    if (period / cycle).max(cycle / period) <= MAX_RETIMING {
        return period;
    }
    let message = format!("the clips take {cycle:.0} frames, so they do not loop with a turn of {length:.0}");
    warnings.push(
        place
            .warning(WarningKind::BrokenLoop, message)
            .help(format!("leave the length out, or make it {}", looping_length(cycle))),
    );
    cycle
}
