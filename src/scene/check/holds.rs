use crate::base::diagnostic::Result;
use crate::base::time::{FrameRange, Rate};
use crate::character::anim::Keyed;
use crate::model::{Model, Track};
use crate::scene::spec::{ActorSpec, HoldsSpec, List, Space, items};
use crate::scene::{Actor, Holds, Place, Poses, Stick, Trails};

const MOST_ONION_SKINS: u32 = 8;

pub fn check(spec: &HoldsSpec, place: &Place, actor: &Actor) -> Result<Holds> {
    let pattern = |list: &List<u32>, place: Place| {
        let is_sound = !list.0.is_empty() && !list.0.contains(&0);
        place.require(is_sound, "a pose must be held for at least 1 frame").map(|()| list.0.clone())
    };
    let mut sources: Vec<(&str, Poses)> = Vec::new();
    if let Some(on) = &spec.on {
        sources.push(("on", Poses::Pattern(pattern(on, place.key("on"))?)));
    }
    if !spec.ranges.0.is_empty() {
        let mut ranges: Vec<(FrameRange, Vec<u32>)> = Vec::new();
        for (text, on) in spec.ranges.iter() {
            let place = place.key("ranges").key(text);
            let range: FrameRange = text.parse().map_err(|error| place.locate(error))?;
            let other = ranges.iter().find(|(other, _)| other.first <= range.last && range.first <= other.last);
            other.map_or(Ok(()), |(other, _)| Err(place.error(format!("the ranges {other} and {range} overlap"))))?;
            ranges.push((range, pattern(on, place)?));
        }
        sources.push(("ranges", Poses::Ranges(ranges)));
    }
    if let Some(per_second) = &spec.per_second {
        place
            .key("per_second")
            .require(per_second.values().all(|poses| poses > 0.0), "the rate of poses must be above 0")?;
        sources.push(("per_second", Poses::PerSecond(per_second.clone())));
    }
    if let Some(poses) = &spec.poses {
        for pair in poses.0.windows(2) {
            place.key("poses").require(
                pair[0] < pair[1],
                format!("poses must be in rising order, but {} follows {}", pair[1], pair[0]),
            )?;
        }
        sources.push(("poses", Poses::Listed(poses.0.clone())));
    }
    if let Some(name) = &spec.keys {
        sources.push(("keys", Poses::Keys(keyed_node(name, &place.key("keys"), actor)?)));
    }
    sources.extend((spec.detect == Some(true)).then_some(("detect", Poses::Detected)));
    place.key("auto_pixels").require(
        spec.auto_pixels.is_none_or(|pixels| pixels > 0.0 && spec.auto.is_some()),
        "this must be above 0, and needs `auto`",
    )?;
    if let Some(longest) = spec.auto {
        place.key("auto").require(longest > 0, "a pose must be held for at least 1 frame")?;
        sources.push(("auto", Poses::Automatic { longest, pixels: spec.auto_pixels.unwrap_or(40.0) }));
    }
    if let [(first, _), (second, _), ..] = &sources[..] {
        return Err(place.key(second).error(format!("`{first}` and `{second}` both say where poses fall; keep one")));
    }

    let (stick, root_on_ones) = (spec.stick.unwrap_or(Stick::None), spec.root_on_ones == Some(true));
    place.key("root_on_ones").require(
        !root_on_ones || stick == Stick::None,
        "a body that travels on 1s does not strobe, so it cannot also `stick`",
    )?;
    let strength = spec.stick_strength.clone().unwrap_or(Keyed::Constant(1.0));
    place
        .key("stick_strength")
        .require(strength.values().all(|share| (0.0..=1.0).contains(&share)), "the strength must be from 0 to 1")?;
    let poses = sources.pop().map_or(Poses::Pattern(vec![1]), |source| source.1);
    Ok(Holds { poses, root_on_ones, stick, stick_frames: spec.stick_frames.clone().map(|frames| frames.0), strength })
}

fn keyed_node(name: &str, place: &Place, actor: &Actor) -> Result<usize> {
    let node = actor.model.skeleton.require(name).map_err(|error| place.locate(error))?;
    let mut channels = actor.playback.plays().flat_map(|play| &play.clip.channels);
    let is_keyed = channels.any(|channel| channel.target == node && !matches!(channel.track, Track::Morph(_)));
    place
        .require(
            is_keyed || actor.keyed_pose.joints.iter().any(|keys| keys.node == node),
            format!("`{name}` has no keys in this clip"),
        )
        .map(|()| node)
}

/// What needs the shot's frames, which are known only once all actors are.
pub fn check_within(actor: &Actor, shot: FrameRange) -> Result<()> {
    let place = actor.place.key("holds");
    match &actor.holds.poses {
        Poses::Listed(poses) => poses.iter().try_for_each(|&pose| {
            place
                .key("poses")
                .require(shot.contains(pose), format!("the pose on frame {pose} is outside the shot, which is {shot}"))
        }),
        Poses::Ranges(ranges) => ranges.iter().try_for_each(|(range, _)| {
            place.key("ranges").key(range).require(
                range.first <= shot.last && range.last >= shot.first,
                format!("frames {range} are outside the shot, which is {shot}"),
            )
        }),
        _ => Ok(()),
    }
}

pub fn check_trails(spec: &ActorSpec, place: &Place, model: &Model, rate: Rate) -> Result<Trails> {
    let joints = items(&spec.trails.joints)
        .iter()
        .map(|name| model.skeleton.require(name).map_err(|error| place.key("joints").locate(error)));
    let frames = spec.trails.frames.unwrap_or((rate.fps() / 2.0).ceil() as u32);
    place.key("frames").require((1..=5000).contains(&frames), "a trail must reach from 1 to 5000 frames")?;
    Ok(Trails {
        joints: joints.collect::<Result<_>>()?,
        on_screen: spec.trails.space == Some(Space::Screen),
        frames: frames as i32,
    })
}

/// Poses before and after.
pub fn check_onion(spec: &ActorSpec, place: &Place) -> Result<[usize; 2]> {
    let counts = [spec.onion.before, spec.onion.after].map(|count| count.unwrap_or(1));
    place.require(
        counts.iter().all(|&count| count <= MOST_ONION_SKINS),
        format!("at most {MOST_ONION_SKINS} poses can show on each side"),
    )?;
    Ok(counts.map(|count| count as usize))
}
