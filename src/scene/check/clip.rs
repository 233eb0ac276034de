//! Checks an actor's `clip`: finds each clip, retargets one from another file, and works out when it plays.

use super::context::Context;
use super::names::find_joint;
use crate::base::diagnostic::{Error, Result, WarningKind, listed};
use crate::base::files;
use crate::base::time::Rate;
use crate::character::anim::{Characters, Play, Playback, add_scale_helpers, retarget};
use crate::import::{self, Selection};
use crate::model::{Clip, Model};
use crate::scene::document::Place;
use crate::scene::spec::{ActorSpec, ClipChoice, ClipSpec, List, Repeat, ScenePath, items};
use std::sync::Arc;

/// Finds a clip by its name, then by its index, and then by its name in any letter case and without a rig's prefix,
/// so that `walk` finds `Armature|Walk`.
pub fn find_clip<'a>(model: &'a Model, name: &str) -> Result<&'a Arc<Clip>> {
    let clips = &model.clips;
    if let Some(clip) = clips.iter().find(|clip| clip.name == name) {
        return Ok(clip);
    }
    // The name is kept as it was typed, so an index may be spelled `1` or `1.0`.
    let index = name.strip_suffix(".0").unwrap_or(name).parse::<usize>();
    if let Some(clip) = index.ok().and_then(|index| clips.get(index)) {
        return Ok(clip);
    }
    let wanted = name.to_lowercase();
    let is_similar = |clip: &&Arc<Clip>| {
        let own = clip.name.to_lowercase();
        own == wanted || own.rsplit('|').next() == Some(&wanted)
    };
    match clips.iter().filter(is_similar).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        _ => Err(Error::unknown("clip", name, clips.iter().map(|clip| &clip.name))),
    }
}

/// The first clip that moves anything, since exporters often put an empty take first. Else the first that zooms.
fn default_clip(model: &Model) -> Option<&Arc<Clip>> {
    let zooming = model.cameras.iter().flat_map(|camera| &camera.lens_animations).map(|(clip, _)| *clip).min();
    model.clips.iter().find(|clip| !clip.channels.is_empty()).or_else(|| model.clips.get(zooming?))
}

/// Gives the actor as it must be written to play the clips of `version`, its `motion_from`. A model with the very same
/// nodes takes those clips as they are. Any other has them retargeted.
pub fn borrow_clips(actor: &ActorSpec, version: &Model, model: &mut Arc<Model>) -> ActorSpec {
    let [ours, theirs] = [&**model, version].map(|model| {
        let nodes: Vec<_> = model.skeleton.nodes().iter().map(|node| (&node.name, node.parent, node.rest)).collect();
        (nodes, model.morphs.iter().map(|morph| &morph.name).collect::<Vec<_>>(), model.basis)
    });
    let mut actor = actor.clone();
    if ours == theirs && version.caches().chain(model.caches()).next().is_none() {
        let model = Arc::make_mut(model);
        model.clips = version.clips.clone();
        model.rate = version.rate;
        return actor;
    }
    let by_default =
        if default_clip(version).is_some() { ClipChoice::Clip(Box::default()) } else { ClipChoice::RestPose };
    for choice in &mut actor.clip.get_or_insert(List(vec![by_default])).0 {
        if let ClipChoice::Clip(clip) = choice
            && clip.file.is_none()
        {
            clip.file = actor.motion_from.clone();
            clip.unit = actor.unit;
            clip.up = actor.up;
        }
    }
    actor
}

/// Adds the nodes that the model needs to play the actor's clips from other files.
pub fn prepare_model(actor: &ActorSpec, place: &Place, model: &mut Arc<Model>, context: &mut Context) -> Result<()> {
    for (index, choice) in items(&actor.clip).iter().enumerate() {
        if let Some(file) = choice.spec().and_then(|spec| spec.file.as_ref()) {
            add_scale_helpers(&*context.load(file, &clip_place(actor, place, index).key("file"))?, model);
        }
    }
    Ok(())
}

/// The rate of the actor's first clip: the scene's `fps` for it, or else its file's.
pub fn first_clip_rate(actor: &ActorSpec, place: &Place, model: &Model, context: &mut Context) -> Result<Option<Rate>> {
    let first = items(&actor.clip).first().and_then(ClipChoice::spec);
    let given = first.and_then(|spec| spec.fps.as_ref()).or(actor.fps.as_ref()).map(|rate| rate.0);
    let of_file = match first.and_then(|spec| spec.file.as_ref()) {
        Some(file) => context.load(file, &clip_place(actor, place, 0).key("file"))?.rate,
        None if default_clip(model).is_some() || model.publish.is_some() && !model.clips.is_empty() => model.rate,
        None => None,
    };
    Ok(given.or(of_file))
}

fn clip_place(actor: &ActorSpec, place: &Place, index: usize) -> Place {
    if items(&actor.clip).len() > 1 { place.key("clip").key(index) } else { place.key("clip") }
}

/// Gives what the actor plays. If that is one motion capture at its own speed, it also gives the rate that its file
/// states. `frames_are_given` is true if the scene sets `shot.frames`.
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
    let mut start = 0.0;
    let mut capture_rate = None;
    for (index, choice) in choices.iter().enumerate() {
        let place = clip_place(actor, place, index);
        let Some(spec) = choice.spec() else {
            place.require(choices.len() == 1, "a list of clips cannot hold `false`")?;
            continue;
        };
        let (clip, source) = load_clip(spec, &place, model, context)?;
        let file = source.rate.unwrap_or(context.rate);
        let played = spec.fps.as_ref().or(actor.fps.as_ref()).map_or(file, |rate| rate.0);
        let mut play = check_play(spec, &place, clip, Rates { file, played, shot: context.rate })?;
        place.key("loop").require(
            index + 1 == choices.len() || play.cycles.is_some(),
            "only the last clip can loop for ever; give a number of cycles",
        )?;
        if source.has_added_pose && spec.trim.is_none() {
            play.follows_added_pose = true;
            let is_as_in_file = index == 0 && actor.start.is_none() && spec.repeat.is_none() && spec.speed.is_none();
            play.shows_lead_in = is_as_in_file && frames_are_given;
            if !frames_are_given {
                warn_of_added_pose(&play.clip, &place, context);
            }
        }
        play.shows_handles =
            source.publish.is_some() && choices.len() == 1 && spec.trim.is_none() && spec.repeat.is_none();
        if play.fade > 0.0 && index > 0 && model.caches().next().is_some() {
            context.warnings.push(
                place
                    .key("fade")
                    .warning(WarningKind::UnusedKey, "a geometry cache cannot fade, so it switches half way"),
            );
        }
        // A guessed unit marks a BVH file, which is motion capture.
        if source.basis.guessed && spec.file.is_none() && choices.len() == 1 && play.speed == 1.0 {
            capture_rate = source.rate;
        }
        if index == 0 {
            start = actor.start.map_or(play.from * file.fps() / played.fps(), |frame| context.rate.seconds(frame));
        }
        plays.push(play);
    }
    Ok((Playback::new(model, start, plays), capture_rate))
}

fn warn_of_added_pose(clip: &Clip, place: &Place, context: &mut Context) {
    let message = format!("frame 0 of `{}` is an added T-pose, so the clip starts on frame 1", clip.name);
    let help = format!("to show it, set `{}` or `shot.frames`", place.key("trim").name());
    context.warnings.push(place.warning(WarningKind::AddedTPose, message).help(help));
}

/// Gives the clip as it plays on `model`, and the model that it came from.
fn load_clip(
    spec: &ClipSpec,
    place: &Place,
    model: &Arc<Model>,
    context: &mut Context,
) -> Result<(Arc<Clip>, Arc<Model>)> {
    if let Some(file) = &spec.file {
        let source = context.load_with_basis(file, &Selection::default(), place, "file", spec.unit, spec.up)?;
        return Ok((retarget_clip(spec, place, file, &source, model, context)?, source));
    }
    for (key, is_set) in [
        ("map", !spec.map.is_empty()),
        ("namespace", spec.namespace.is_some()),
        ("unit", spec.unit.is_some()),
        ("up", spec.up.is_some()),
    ] {
        place.key(key).require(!is_set, format!("a clip's `{key}` needs a `file`"))?;
    }
    Ok((choose_clip(spec, place, model)?.clone(), model.clone()))
}

fn choose_clip<'a>(spec: &ClipSpec, place: &Place, source: &'a Model) -> Result<&'a Arc<Clip>> {
    let Some(name) = &spec.name else {
        return default_clip(source).ok_or_else(|| place.error("the file holds no animation"));
    };
    find_clip(source, name).map_err(|mut error| {
        if import::EXTENSIONS.contains(&files::extension(name.as_ref()).as_str()) {
            error = error.help(format!("for a clip in another file, write clip = {{ file = {name:?} }}"));
        } else if name.contains(',') {
            error = error.help("for clips that play in turn, write a list in brackets, as in [walk, run]");
        }
        place.key("name").against_model().locate(error)
    })
}

/// Moves a clip of `source`, which was read from `file`, onto the skeleton of `model`.
fn retarget_clip(
    spec: &ClipSpec,
    place: &Place,
    file: &ScenePath,
    source: &Model,
    model: &Model,
    context: &mut Context,
) -> Result<Arc<Clip>> {
    let clip = choose_clip(spec, place, source)?;
    let key = if spec.namespace.is_some() { "namespace" } else { "file" };
    let characters = Characters::choose(source, model, spec.namespace.as_deref());
    let Characters { source, target: model } = &characters.map_err(|error| place.key(key).locate(error))?;
    let mut map = Vec::new();
    for (model_joint, clip_joint) in spec.map.iter() {
        let place = place.key("map").key(model_joint);
        map.push((find_joint(model, model_joint, &place)?, find_joint(source, clip_joint, &place)?));
    }
    let retargeted = retarget(source, clip, model, &map).map_err(|error| place.key("file").locate(error))?;
    let mut unmatched = Vec::new();
    let effects = ["of the model follow their parents", "of the clip are not used"];
    for (names, effect) in retargeted.unmatched.iter().zip(effects) {
        if !names.is_empty() {
            unmatched.push(format!("joints {} {effect}", listed(names)));
        }
    }
    if !unmatched.is_empty() {
        let warning = place.warning(
            WarningKind::UnmatchedJoints,
            format!("not all joints match `{}`: {}", file.text, unmatched.join("; ")),
        );
        context.warnings.push(warning.help(format!("pair them in `{}`", place.key("map").name())));
    }
    Ok(retargeted.clip)
}

struct Rates {
    /// The rate at which the clip's file numbers its frames.
    file: Rate,
    /// The rate at which those frames play. It differs where the scene corrects the file with `fps`.
    played: Rate,
    shot: Rate,
}

fn check_play(spec: &ClipSpec, place: &Place, clip: Arc<Clip>, rates: Rates) -> Result<Play> {
    let mut play = Play::once(clip);
    if let Some(trim) = &spec.trim {
        let [first, last] = [play.from, play.to].map(|seconds| (seconds * rates.file.fps()).round());
        let overlaps = f64::from(trim.0.first) <= last && f64::from(trim.0.last) >= first;
        place
            .key("trim")
            .against_model()
            .require(overlaps, format!("frames {} lie outside the clip's {first}-{last}", trim.0))?;
        play.from = rates.file.seconds(trim.0.first);
        play.to = rates.file.seconds(trim.0.last);
    }
    let speed = spec.speed.unwrap_or(1.0);
    place.key("speed").require_within(speed, 0.001..=1000.0, "the speed")?;
    play.speed = speed * rates.played.fps() / rates.file.fps();
    play.cycles = match spec.repeat {
        None | Some(Repeat::ForEver(false)) => Some(1.0),
        Some(Repeat::ForEver(true)) => None,
        Some(Repeat::Cycles(cycles)) => Some(cycles),
    };
    place.key("loop").require(play.cycles.is_none_or(|cycles| cycles > 0.0), "the number of cycles must be above 0")?;
    play.fade = rates.shot.seconds(spec.fade.unwrap_or(0.0));
    place.key("fade").require(play.fade >= 0.0, "a fade cannot be negative")?;
    play.root_motion = spec.root_motion.unwrap_or(true);
    Ok(play)
}
