use super::Context;
use crate::anim::{Play, Playback};
use crate::diagnostic::{Error, Result};
use crate::model::{Clip, Model};
use crate::scene::Place;
use crate::scene::spec::{ActorSpec, ClipChoice, ClipSpec, Repeat};
use crate::time::Rate;
use std::sync::Arc;

/// By name, then by index, then by name without case or a rig's prefix (`Armature|Walk`).
pub fn find_clip<'a>(model: &'a Model, name: &str) -> Result<&'a Arc<Clip>> {
    let clips = &model.clips;
    let loose = |clip: &&Arc<Clip>| {
        [clip.name.as_str(), clip.name.rsplit('|').next().unwrap_or("")]
            .iter()
            .any(|own| own.to_lowercase() == name.to_lowercase())
    };
    let only_loose = || clips.iter().find(loose).filter(|_| clips.iter().filter(loose).count() == 1);
    let found = clips
        .iter()
        .find(|clip| clip.name == name)
        .or_else(|| clips.get(name.parse::<usize>().ok()?))
        .or_else(only_loose);
    found.ok_or_else(|| Error::unknown("clip", name, clips.iter().map(|clip| &clip.name)))
}

pub fn check(actor: &ActorSpec, place: &Place, model: &Arc<Model>, context: &mut Context) -> Result<Playback> {
    let by_default = [ClipChoice::Clip(Box::default())];
    let choices = match &actor.clip {
        Some(list) => &list.0[..],
        None if model.clips.is_empty() => &[],
        None => &by_default,
    };
    let mut plays = Vec::new();
    let mut begin = 0.0;
    for (index, choice) in choices.iter().enumerate() {
        let place = if choices.len() == 1 { place.key("clip") } else { place.key("clip").key(index) };
        let ClipChoice::Clip(spec) = choice else {
            place.require(choices.len() == 1, "a list of clips cannot hold `false`")?;
            continue;
        };
        let clip =
            find_clip(model, spec.name.as_deref().unwrap_or("0")).map_err(|error| place.key("name").locate(error))?;
        let stated = model.rate.unwrap_or(context.rate);
        let meant = actor.fps.as_ref().map_or(stated, |rate| rate.0);
        let play = check_play(spec, &place, clip.clone(), [stated, meant], context.rate)?;
        let is_last = index + 1 == choices.len();
        place.key("loop").require(
            is_last || play.cycles.is_some(),
            "only the last clip can loop for ever; give a number of cycles",
        )?;
        if index == 0 {
            begin = actor.start.map_or(play.from * stated.fps() / meant.fps(), |frame| context.rate.seconds(frame));
        }
        plays.push(play);
    }
    Ok(Playback::new(model, begin, plays))
}

/// The file's frames are numbered at the `stated` rate, and play at the `meant` one.
fn check_play(
    spec: &ClipSpec,
    place: &Place,
    clip: Arc<Clip>,
    [stated, meant]: [Rate; 2],
    shot_rate: Rate,
) -> Result<Play> {
    let mut play = Play::once(clip);
    if let Some(trim) = &spec.trim {
        let [from, to] = [trim.0.first, trim.0.last].map(|frame| stated.seconds(frame));
        let [first, last] = [play.from, play.to].map(|seconds| (seconds * stated.fps()).round());
        let overlaps = f64::from(trim.0.first) <= last && f64::from(trim.0.last) >= first;
        place.key("trim").require(overlaps, format!("frames {} lie outside the clip's {first}-{last}", trim.0))?;
        (play.from, play.to) = (from, to);
    }
    let speed = spec.speed.unwrap_or(1.0);
    place.key("speed").require((1e-3..=1e3).contains(&speed), "the speed must be from 0.001 to 1000")?;
    play.speed = speed * meant.fps() / stated.fps();
    play.cycles = match spec.repeat {
        None | Some(Repeat::ForEver(false)) => Some(1.0),
        Some(Repeat::ForEver(true)) => None,
        Some(Repeat::Cycles(cycles)) => Some(cycles),
    };
    place.key("loop").require(play.cycles.is_none_or(|cycles| cycles > 0.0), "the number of cycles must be above 0")?;
    play.fade = shot_rate.seconds(spec.fade.unwrap_or(0.0));
    place.key("fade").require(play.fade >= 0.0, "a fade cannot be negative")?;
    play.root_motion = spec.root_motion.unwrap_or(true);
    Ok(play)
}
