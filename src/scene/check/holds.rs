//! Checks an actor's `holds`, `trails` and `onion`.

use super::names::find_joint;
use crate::base::diagnostic::{Error, Result};
use crate::base::time::{FrameRange, Rate};
use crate::character::anim::Keyed;
use crate::model::{Model, Track};
use crate::scene::document::Place;
use crate::scene::plan::{Actor, Holds, Poses, Trails};
use crate::scene::spec::{HoldsSpec, List, Named, OnionSpec, Space, Stick, TrailsSpec, items};

/// Pixels at 1080p that a joint moves before `auto` takes a new pose. This is about 2% of the picture's width.
const DEFAULT_AUTO_PIXELS: f32 = 40.0;
/// Each onion skin draws the whole body again, and more than this cannot be told apart.
const MAX_ONION_SKINS: u32 = 8;
/// A trail is evaluated at each of its frames, so its length is bounded.
const MAX_TRAIL_FRAMES: u32 = 5000;

pub fn check(spec: &HoldsSpec, place: &Place, actor: &Actor) -> Result<Holds> {
    let poses = check_poses(spec, place, actor)?;
    let stick = spec.stick.unwrap_or(Stick::None);
    let root_on_ones = spec.root_on_ones == Some(true);
    place.key("root_on_ones").require(
        !root_on_ones || stick == Stick::None,
        "a body that travels on 1s does not strobe, so it cannot also `stick`",
    )?;
    let strength = spec.stick_strength.clone().unwrap_or(Keyed::Constant(1.0));
    place.key("stick_strength").require_all_within(strength.values(), 0.0..=1.0, "the strength")?;
    Ok(Holds { poses, root_on_ones, stick, stick_frames: spec.stick_frames.clone().map(|frames| frames.0), strength })
}

/// The poses that an actor takes from another one. This is a step of its own, since it needs all actors.
pub fn check_shared_poses(spec: &HoldsSpec, actor: &Actor, actors: &[Actor]) -> Result<Option<Poses>> {
    let has_poses = spec.on.is_some() || !matches!(actor.holds.poses, Poses::Pattern(_));
    let Some(name) = &spec.like else {
        // A plain prop changes only when its carrier does, and its onion skins should show just that.
        let is_plain_prop = actor.attachment.is_some() && !actor.moves_itself() && !has_poses;
        return Ok(is_plain_prop.then_some(Poses::Carried));
    };
    let place = actor.place.key("holds").key("like");
    let has_sticking = actor.holds.stick != Stick::None
        || actor.holds.root_on_ones
        || spec.stick_frames.is_some()
        || spec.stick_strength.is_some();
    place.require(!has_poses && !has_sticking, "`like` shares both poses and sticking, so it must be the only key")?;
    let unknown = || place.locate(Error::unknown("actor", name, actors.iter().map(|actor| &actor.name)));
    Ok(Some(Poses::Like(actors.iter().position(|actor| actor.name == *name).ok_or_else(unknown)?)))
}

/// Checks the keys that say where poses fall. At most one of them may be set.
fn check_poses(spec: &HoldsSpec, place: &Place, actor: &Actor) -> Result<Poses> {
    let mut given: Vec<(&str, Poses)> = Vec::new();
    if let Some(on) = &spec.on {
        given.push(("on", Poses::Pattern(check_pattern(&on.0, &place.key("on"))?)));
    }
    if !spec.ranges.is_empty() {
        given.push(("ranges", check_ranges(&spec.ranges, &place.key("ranges"))?));
    }
    if let Some(per_second) = &spec.per_second {
        let is_positive = per_second.values().all(|poses| poses > 0.0);
        place.key("per_second").require(is_positive, "the rate of poses must be above 0")?;
        given.push(("per_second", Poses::PerSecond(per_second.clone())));
    }
    if let Some(poses) = &spec.poses {
        if let Some(pair) = poses.0.windows(2).find(|pair| pair[0] >= pair[1]) {
            let message = format!("poses must be in rising order, but {} follows {}", pair[1], pair[0]);
            return Err(place.key("poses").error(message));
        }
        given.push(("poses", Poses::Listed(poses.0.clone())));
    }
    if let Some(name) = &spec.keys {
        given.push(("keys", Poses::Keys(find_keyed_node(name, &place.key("keys"), actor)?)));
    }
    if spec.detect == Some(true) {
        given.push(("detect", Poses::Detected));
    }
    place.key("auto_pixels").require(
        spec.auto_pixels.is_none_or(|pixels| pixels > 0.0 && spec.auto.is_some()),
        "`auto_pixels` must be above 0, and needs `auto`",
    )?;
    if let Some(longest) = spec.auto {
        check_pattern(&[longest], &place.key("auto"))?;
        given.push(("auto", Poses::Automatic { longest, pixels: spec.auto_pixels.unwrap_or(DEFAULT_AUTO_PIXELS) }));
    }
    if let [(first, _), (second, _), ..] = &given[..] {
        return Err(place.key(second).error(format!("`{first}` and `{second}` both say where poses fall; keep one")));
    }
    Ok(given.pop().map_or(Poses::Pattern(vec![1]), |(_, poses)| poses))
}

/// `lengths` are the frames for which each pose of a repeating pattern is held.
fn check_pattern(lengths: &[u32], place: &Place) -> Result<Vec<u32>> {
    place.require(!lengths.is_empty() && !lengths.contains(&0), "a pose must be held for at least 1 frame")?;
    Ok(lengths.to_vec())
}

fn check_ranges(spec: &Named<List<u32>>, place: &Place) -> Result<Poses> {
    let mut ranges: Vec<(FrameRange, Vec<u32>)> = Vec::new();
    for (text, pattern) in spec.iter() {
        let place = place.key(text);
        let range: FrameRange = text.parse().map_err(|error| place.locate(error))?;
        if let Some((other, _)) = ranges.iter().find(|(other, _)| other.overlaps(range)) {
            return Err(place.error(format!("the ranges {other} and {range} overlap")));
        }
        ranges.push((range, check_pattern(&pattern.0, &place)?));
    }
    Ok(Poses::Ranges(ranges))
}

fn find_keyed_node(name: &str, place: &Place, actor: &Actor) -> Result<usize> {
    let node = find_joint(&actor.model, name, place)?;
    let mut channels = actor.playback.plays().flat_map(|play| &play.clip.channels);
    let is_in_clip = channels.any(|channel| channel.target == node && !matches!(channel.track, Track::Morph(_)));
    let is_in_scene = actor.keyed_pose.joints.iter().any(|keys| keys.node == node);
    place.require(is_in_clip || is_in_scene, format!("`{name}` has no keys in this clip"))?;
    Ok(node)
}

/// Refuses poses and ranges outside the shot. This is a step of its own, since the shot's frames depend on all actors.
pub fn require_within_shot(actor: &Actor, shot: FrameRange) -> Result<()> {
    let place = actor.place.key("holds").against(&["shot", "frames"]);
    if let Poses::Listed(poses) = &actor.holds.poses
        && let Some(pose) = poses.iter().find(|&&pose| !shot.contains(pose))
    {
        return Err(place.key("poses").error(format!("the pose on frame {pose} is outside the shot, which is {shot}")));
    }
    if let Poses::Ranges(ranges) = &actor.holds.poses
        && let Some((range, _)) = ranges.iter().find(|(range, _)| !range.overlaps(shot))
    {
        let message = format!("frames {range} are outside the shot, which is {shot}");
        return Err(place.key("ranges").key(range).error(message));
    }
    Ok(())
}

pub fn check_trails(spec: &TrailsSpec, place: &Place, model: &Model, rate: Rate) -> Result<Trails> {
    let half_a_second = (rate.fps() / 2.0).ceil() as u32;
    let frames = spec.frames.unwrap_or(half_a_second);
    place.key("frames").require_within(frames, 1..=MAX_TRAIL_FRAMES, "a trail's length in frames")?;
    let joints = items(&spec.joints).iter().map(|name| find_joint(model, name, &place.key("joints")));
    Ok(Trails {
        joints: joints.collect::<Result<_>>()?,
        on_screen: spec.space == Some(Space::Screen),
        frames: frames as i32,
    })
}

/// Gives the numbers of onion skins before and after the current pose.
pub fn check_onion(spec: &OnionSpec, place: &Place) -> Result<[usize; 2]> {
    let counts = [spec.before, spec.after].map(|count| count.unwrap_or(1));
    place.require(
        counts.iter().all(|&count| count <= MAX_ONION_SKINS),
        format!("at most {MAX_ONION_SKINS} poses can show on each side"),
    )?;
    Ok(counts.map(|count| count as usize))
}
