//! The frames of a shot that does not set `shot.frames`.

use crate::base::diagnostic::{Result, WarningKind, Warnings};
use crate::base::time::{FrameRange, Rate};
use crate::scene::document::Place;
use crate::scene::plan::{Actor, Camera};

/// A key this close to a frame, in frames, counts as on it. Files store times as rounded seconds.
pub const KEY_TOLERANCE: f64 = 0.01;
/// The shot goes on for this long after a ragdoll starts, which is enough for it to fall and settle.
const FALL_SECONDS: f64 = 3.0;

/// The span of the clips, or else of the scene's own keys, or else frame 1. The fall of each ragdoll is added.
pub fn default_frames(actors: &[Actor], cameras: &[Camera], rate: Rate, root: &Place) -> Result<FrameRange> {
    let camera_models = cameras.iter().filter_map(|camera| Some(&camera.source.as_ref()?.carrier));
    let mut frames: Vec<i64> =
        actors.iter().chain(camera_models).filter_map(|actor| clip_frames(actor, rate)).flatten().collect();
    if frames.is_empty() {
        // A published shot states its frames, even if nothing in it moves.
        let published = actors.iter().filter_map(|actor| actor.published.as_ref()?.clips.first());
        frames.extend(published.flat_map(|clip| covering_frames([clip.start, clip.end], rate)));
        frames.extend(actors.iter().flat_map(Actor::keyed_frames).map(i64::from));
        frames.extend(cameras.iter().flat_map(Camera::keyed_frames).map(i64::from));
    }
    for start in actors.iter().filter_map(|actor| actor.posing.as_ref()?.puppet.as_ref()?.ragdoll) {
        frames.extend([i64::from(start), i64::from(start) + (FALL_SECONDS * rate.fps()) as i64]);
    }
    let first = frames.iter().copied().min().unwrap_or(1);
    let last = frames.iter().copied().max().unwrap_or(1);
    FrameRange::new(first, last)
        .map_err(|error| root.key("shot").key("frames").locate(error.context("the span of the clips")))
}

/// The first and last frame that cover an actor's clips.
fn clip_frames(actor: &Actor, rate: Rate) -> Option<[i64; 2]> {
    let [start, end] = actor.playback.span()?;
    let [first, last] = covering_frames([start, end], rate);
    // At a lower rate than the file's, the frame before the first key is the added T-pose's own.
    let is_on_added_pose =
        actor.playback.plays().next()?.follows_added_pose && (first as f64) < start * rate.fps() - KEY_TOLERANCE;
    Some([(first + i64::from(is_on_added_pose)).min(last), last])
}

fn covering_frames(span: [f64; 2], rate: Rate) -> [i64; 2] {
    let [first, last] = span.map(|seconds| seconds * rate.fps());
    let first = (first + KEY_TOLERANCE).floor() as i64;
    [first, first.max((last - KEY_TOLERANCE).ceil() as i64)]
}

/// The frames of an actor's clips, if they all lie before or after the shot.
fn frames_outside(actor: &Actor, shot: FrameRange, rate: Rate) -> Option<[i64; 2]> {
    let [first, last] = clip_frames(actor, rate)?;
    let is_outside = last < shot.first.into() || first > shot.last.into();
    (is_outside && last > first && !actor.playback.loops_for_ever()).then_some([first, last])
}

pub fn warn_of_clip_outside_shot(actor: &Actor, shot: FrameRange, rate: Rate, warnings: &mut Warnings) {
    let Some([first, last]) = frames_outside(actor, shot, rate) else { return };
    let message = format!(
        "the clip of `{}` plays on frames {first}-{last}, outside the shot's {shot}, so it holds still",
        actor.name
    );
    let help = format!("set `{}` = {}", actor.place.key("start").name(), shot.first);
    warnings.push(actor.place.warning(WarningKind::KeysOutsideShot, message).help(help));
}

/// A camera that moves in step with an actor is covered by that actor's warning.
pub fn warn_of_camera_outside_shot(camera: &Camera, shot: FrameRange, rate: Rate, warnings: &mut Warnings) {
    let Some(source) = camera.source.as_ref().filter(|source| source.has_own_clip) else { return };
    let Some([first, last]) = frames_outside(&source.carrier, shot, rate) else { return };
    let name = &source.camera.name;
    let message = format!(
        "the camera `{name}` has its keys on frames {first}-{last}, outside the shot's {shot}, so it holds still"
    );
    // A camera that only `shot.cuts` names has no table yet.
    let has_table = ["file", "from"].iter().any(|key| camera.place.key(key).is_set());
    let help = if has_table {
        format!("set `{}` = {}", camera.place.key("start").name(), shot.first)
    } else {
        format!("add it to `[cameras]`, with `from` and `start` = {}", shot.first)
    };
    warnings.push(camera.place.warning(WarningKind::KeysOutsideShot, message).help(help));
}
