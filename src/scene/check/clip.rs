use super::Context;
use crate::base::diagnostic::{Error, Result, listed};
use crate::base::time::Rate;
use crate::character::anim::{Play, Playback, retarget};
use crate::model::{Clip, Model};
use crate::scene::Place;
use crate::scene::spec::{ActorSpec, ClipChoice, ClipSpec, Repeat, items};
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
    let found =
        clips.iter().find(|clip| clip.name == name).or_else(|| clips.get(parse_index(name)?)).or_else(only_loose);
    found.ok_or_else(|| Error::unknown("clip", name, clips.iter().map(|clip| &clip.name)))
}

/// A clip's name is kept as it was typed, so an index may be spelled `1` or `1.0`.
fn parse_index(name: &str) -> Option<usize> {
    name.strip_suffix(".0").unwrap_or(name).parse().ok()
}

/// The first clip that moves anything: exporters often put an empty take first.
fn default_clip(model: &Model) -> Option<&Arc<Clip>> {
    model.clips.iter().find(|clip| !clip.channels.is_empty())
}

/// The rate of the file that the actor's first clip comes from.
pub fn own_rate(actor: &ActorSpec, place: &Place, model: &Model, context: &mut Context) -> Result<Option<Rate>> {
    let first = items(&actor.clip).first().and_then(ClipChoice::spec);
    let meant = first.and_then(|spec| spec.fps.as_ref()).or(actor.fps.as_ref()).map(|rate| rate.0);
    let stated = match first.and_then(|spec| spec.file.as_ref()) {
        Some(file) => context.load(file, &clip_place(actor, place, 0).key("file"))?.rate,
        None => model.rate.filter(|_| default_clip(model).is_some()),
    };
    Ok(meant.or(stated))
}

fn clip_place(actor: &ActorSpec, place: &Place, index: usize) -> Place {
    if items(&actor.clip).len() > 1 { place.key("clip").key(index) } else { place.key("clip") }
}

/// The clip as it plays on `model`, and the model that it came from.
fn load_clip(
    spec: &ClipSpec,
    place: &Place,
    model: &Arc<Model>,
    context: &mut Context,
) -> Result<(Arc<Clip>, Arc<Model>)> {
    let source = match &spec.file {
        Some(file) => context.load_rebased(file, place, "file", (spec.unit, spec.up))?,
        None => {
            let needs_file =
                [("map", !spec.map.0.is_empty()), ("unit", spec.unit.is_some()), ("up", spec.up.is_some())];
            needs_file.into_iter().try_for_each(|(key, is_set)| {
                place.key(key).require(!is_set, "this key describes a clip's `file`, and there is none")
            })?;
            model.clone()
        }
    };
    let clip = match &spec.name {
        Some(name) => find_clip(&source, name).map_err(|error| {
            let is_file = crate::import::EXTENSIONS.contains(&crate::base::files::extension(name.as_ref()).as_str());
            place.key("name").locate(if is_file {
                error.help(format!("for a clip in another file, write clip = {{ file = {name:?} }}"))
            } else if name.contains(',') {
                error.help("for clips that play in turn, write a list in brackets, as in [walk, run]")
            } else {
                error
            })
        })?,
        None => default_clip(&source).ok_or_else(|| place.error("the file holds no animation"))?,
    };
    let Some(file) = &spec.file else { return Ok((clip.clone(), source)) };

    let pair = |(ours, theirs): (&str, &String)| {
        let both = model.skeleton.require(ours).and_then(|ours| Ok((ours, source.skeleton.require(theirs)?)));
        both.map_err(|error| place.key("map").key(ours).locate(error))
    };
    let map = spec.map.iter().map(pair).collect::<Result<Vec<_>>>()?;
    let retargeted = retarget(&source, clip, model, &map).map_err(|error| place.key("file").locate(error))?;
    let sides = ["of the model follow their parents", "of the clip are not used"];
    let unmatched: Vec<String> = retargeted
        .unmatched
        .iter()
        .zip(sides)
        .filter(|(names, _)| !names.is_empty())
        .map(|(names, side)| format!("joints {} {side}", listed(names)))
        .collect();
    if !unmatched.is_empty() {
        let warning = place.warning(format!("not all joints match `{}`: {}", file.text, unmatched.join("; ")));
        context.warnings.push(warning.help(format!("pair them in `{}`", place.key("map").name())));
    }
    Ok((retargeted.clip, source))
}

/// Also gives the stated rate of a capture that plays just as its file has it. `frames_are_given` says that the
/// scene sets the shot's frames.
pub fn check(
    actor: &ActorSpec,
    place: &Place,
    model: &Arc<Model>,
    frames_are_given: bool,
    context: &mut Context,
) -> Result<(Playback, Option<Rate>)> {
    let by_default = [ClipChoice::Clip(Box::default())];
    let choices = if actor.clip.is_none() && default_clip(model).is_some() { &by_default } else { items(&actor.clip) };
    let mut plays = Vec::new();
    let (mut begin, mut captured_at) = (0.0, None);
    for (index, choice) in choices.iter().enumerate() {
        let place = clip_place(actor, place, index);
        let Some(spec) = choice.spec() else {
            place.require(choices.len() == 1, "a list of clips cannot hold `false`")?;
            continue;
        };
        let (clip, source) = load_clip(spec, &place, model, context)?;
        let stated = source.rate.unwrap_or(context.rate);
        let meant = spec.fps.as_ref().or(actor.fps.as_ref()).map_or(stated, |rate| rate.0);
        let mut play = check_play(spec, &place, clip, [stated, meant], context.rate)?;
        if source.has_added_pose && spec.trim.is_none() {
            play.shows_lead_in = index == 0 && actor.start.is_none() && spec.repeat.is_none() && spec.speed.is_none();
            if !frames_are_given {
                let warning = place.warning(format!(
                    "frame 0 of `{}` is an added T-pose, so the clip starts on frame 1",
                    play.clip.name
                ));
                context
                    .warnings
                    .push(warning.help(format!("`{}` or `shot.frames` can take it in", place.key("trim").name())));
            }
        }
        let is_as_captured = source.basis.guessed && spec.file.is_none() && choices.len() == 1 && play.speed == 1.0;
        captured_at = source.rate.filter(|_| is_as_captured);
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
    Ok((Playback::new(model, begin, plays), captured_at))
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
