use super::Context;
use crate::base::diagnostic::{Error, Result};
use crate::base::time::FrameRange;
use crate::character::anim::{Keyed, Play, Playback};
use crate::model::{Lens, Model, Track};
use crate::scene::spec::{CameraSpec, Orthographic, SceneSpec};
use crate::scene::{Actor, Anchor, Camera, FileCamera, Place, Tracking};
use glam::{Vec2, Vec3};

/// `(frame, camera)` by rising frame.
type Cuts = Vec<(i32, usize)>;

/// In a list of cuts, `[camera]` is named `camera`, and the cameras in the actors' models go by their own names.
pub fn check_all(
    spec: &SceneSpec,
    root: &Place,
    actors: &[Actor],
    context: &mut Context,
) -> Result<(Vec<Camera>, Cuts)> {
    let mut cameras = Vec::new();
    let has_main = spec.camera.is_some() || spec.cameras.0.is_empty() && spec.shot.cuts.0.is_empty();
    if has_main {
        cameras.push(check("camera", &spec.camera.clone().unwrap_or_default(), root.key("camera"), actors, context)?);
    }
    for (name, camera) in spec.cameras.iter() {
        cameras.push(check(name, camera, root.key("cameras").key(name), actors, context)?);
    }
    if let Some(elevation) = spec.turntable.as_ref().and_then(|turntable| turntable.elevation) {
        for camera in cameras.iter_mut().filter(|camera| camera.position.is_none()) {
            camera.elevation.get_or_insert(Keyed::Constant(elevation));
        }
    }
    let mut cuts = Vec::new();
    for (frame, name) in spec.shot.cuts.iter() {
        let place = root.key("shot").key("cuts").key(frame);
        let range = frame.parse::<FrameRange>().ok().filter(|range| range.count() == 1);
        let range = range.ok_or_else(|| place.error(format!("`{frame}` is not a frame number")))?;
        place.require(cuts.iter().all(|&(other, _)| other != range.first), format!("frame {range} has two cuts"))?;
        if cameras.iter().all(|camera| camera.name != *name) && model_cameras(actors).any(|known| known == name) {
            cameras.push(check(
                name,
                &CameraSpec { from: Some(name.clone()), ..CameraSpec::default() },
                place.clone(),
                actors,
                context,
            )?);
        }
        let known = cameras.iter().map(|camera| &camera.name).chain(model_cameras(actors));
        cuts.push((
            range.first,
            cameras
                .iter()
                .rposition(|camera| camera.name == *name)
                .ok_or_else(|| place.locate(Error::unknown("camera", name, known)))?,
        ));
    }
    if has_main || cuts.is_empty() {
        cuts.push((i32::MIN, 0));
    }
    cuts.sort_unstable();
    Ok((cameras, cuts))
}

fn model_cameras(actors: &[Actor]) -> impl Iterator<Item = &String> {
    actors.iter().flat_map(|actor| &actor.model.cameras).map(|camera| &camera.name)
}

fn check(name: &str, spec: &CameraSpec, place: Place, actors: &[Actor], context: &mut Context) -> Result<Camera> {
    check_keys(spec, &place)?;
    let source =
        (spec.from.is_some() || spec.file.is_some()).then(|| file_camera(spec, &place, actors, context)).transpose()?;
    let mut lens = source.as_ref().map_or(Lens::default(), |source| source.camera.lens);
    lens.film_back = spec.film_back.map_or(lens.film_back, Vec2::from);
    lens.fit = spec.fit.unwrap_or(lens.fit);
    lens.film_offset = spec.film_offset.map_or(lens.film_offset, Vec2::from);
    lens.orthographic |= spec.orthographic.is_some();
    let anchor = |key: &str, text: &Option<String>| {
        text.as_ref().map(|text| find_anchor(text, actors).map_err(|error| place.key(key).locate(error))).transpose()
    };
    let tracking = match (anchor("follow", &spec.follow)?, anchor("focus", &spec.focus)?) {
        (Some(anchor), _) => Some(Tracking::Follow(anchor)),
        (_, Some(Anchor { actor, node: Some(node) })) => Some(Tracking::Focus(actor, node)),
        (_, Some(_)) => return Err(place.key("focus").error("this names an actor, not one of its joints")),
        _ if source.is_some() || spec.position.is_some() || spec.target.is_some() => None,
        _ => actors.iter().position(|actor| actor.range_of_motion.is_some()).map(Tracking::RangeOfMotion),
    };
    let [azimuth, elevation] = spec.orthographic.map_or([None; 2], |side| match side {
        Orthographic::Front => [Some(0.0), Some(0.0)],
        Orthographic::Side => [Some(-90.0), Some(0.0)],
        Orthographic::Top => [Some(0.0), Some(90.0)],
    });
    Ok(Camera {
        name: name.to_owned(),
        position: spec.position.as_ref().map(|keyed| keyed.map(Vec3::from)),
        target: spec.target.as_ref().map(|keyed| keyed.map(Vec3::from)),
        azimuth: spec.azimuth.clone().or(azimuth.map(Keyed::Constant)),
        elevation: spec.elevation.clone().or(elevation.map(Keyed::Constant)),
        distance: spec.distance.clone(),
        roll: spec.roll.clone(),
        smoothing: spec.smoothing.unwrap_or(if spec.focus.is_some() { 0.05 } else { 0.25 }),
        aim: anchor("aim", &spec.aim)?,
        tracking,
        source,
        lens,
        focal_length: spec.focal_length.clone(),
        shift: spec.shift.map_or(Vec2::ZERO, Vec2::from),
        width: spec.width.clone(),
        is_witnessed: spec.witness == Some(true),
        place,
    })
}

fn check_keys(spec: &CameraSpec, place: &Place) -> Result<()> {
    let all = |keyed: &Option<Keyed<f32>>, holds: fn(f32) -> bool| keyed.iter().flat_map(Keyed::values).all(holds);
    let ranges = [
        (
            "focal_length",
            all(&spec.focal_length, |mm| (0.1..=100_000.0).contains(&mm)),
            "the focal length must be from 0.1 to 100000 mm",
        ),
        ("distance", all(&spec.distance, |metres| metres > 0.0), "the distance must be above 0"),
        ("width", all(&spec.width, |metres| metres > 1e-6), "the width must be above 0"),
        ("width", spec.width.is_none() || spec.orthographic.is_some(), "only an `orthographic` camera has a width"),
        (
            "film_back",
            spec.film_back.iter().flatten().all(|&mm| mm >= 0.01),
            "both sides of a film back must be above 0",
        ),
        (
            "smoothing",
            spec.smoothing.is_none_or(|seconds| (0.0..=10.0).contains(&seconds)),
            "smoothing must be from 0 to 10 seconds",
        ),
        ("start", spec.start.is_none() || spec.file.is_some(), "this key times a camera's `file`, and there is none"),
    ];
    ranges.into_iter().try_for_each(|(key, holds, message)| place.key(key).require(holds, message))?;

    let orbit = [
        ("azimuth", spec.azimuth.is_some()),
        ("elevation", spec.elevation.is_some()),
        ("distance", spec.distance.is_some()),
    ];
    let (position, follow, focus) =
        (("position", spec.position.is_some()), ("follow", spec.follow.is_some()), ("focus", spec.focus.is_some()));
    let from_file = (if spec.from.is_some() { "from" } else { "file" }, spec.from.is_some() || spec.file.is_some());
    let placing = orbit.into_iter().chain([
        position,
        follow,
        focus,
        ("target", spec.target.is_some()),
        ("orthographic", spec.orthographic.is_some()),
    ]);
    let rivals = orbit
        .into_iter()
        .map(|key| (key, position))
        .chain(placing.map(|key| (key, from_file)))
        .chain([(focus, follow)]);
    rivals.into_iter().try_for_each(|((key, is_set), (other, is_too))| {
        place.key(key).require(!(is_set && is_too), format!("`{key}` and `{other}` both place the camera; keep one"))
    })
}

/// `actor`, `actor.joint`, or a joint of the first actor that has it.
pub fn find_anchor(text: &str, actors: &[Actor]) -> Result<Anchor> {
    if let Some(actor) = actors.iter().position(|actor| actor.name == text) {
        return Ok(Anchor { actor, node: None });
    }
    let prefixed = actors
        .iter()
        .enumerate()
        .find_map(|(index, actor)| Some((index, text.strip_prefix(&actor.name)?.strip_prefix('.')?)));
    if let Some((actor, joint)) = prefixed {
        return Ok(Anchor { actor, node: Some(actors[actor].model.skeleton.require(joint)?) });
    }
    let found = actors
        .iter()
        .enumerate()
        .find_map(|(actor, each)| Some(Anchor { actor, node: Some(each.model.skeleton.find(text)?) }));
    let joints = actors
        .iter()
        .flat_map(|actor| actor.model.skeleton.joints().map(|joint| &actor.model.skeleton.nodes()[joint].name));
    found.ok_or_else(|| Error::unknown("actor or joint", text, actors.iter().map(|actor| &actor.name).chain(joints)))
}

fn file_camera(spec: &CameraSpec, place: &Place, actors: &[Actor], context: &mut Context) -> Result<FileCamera> {
    let separate = spec
        .file
        .as_ref()
        .map(|file| context.load(file, &place.key("file")))
        .transpose()?
        .map(|model| Actor::still(String::new(), place.clone(), model));
    let holders = separate.as_ref().map_or(actors, std::slice::from_ref);
    let is_wanted = |name: &str| {
        spec.from.as_ref().is_none_or(|wanted| wanted == name || name.rsplit([':', '|']).next() == Some(wanted))
    };
    let found = holders
        .iter()
        .find_map(|holder| Some((holder, holder.model.cameras.iter().find(|camera| is_wanted(&camera.name))?)));
    let (holder, camera) = found.ok_or_else(|| match &spec.from {
        Some(name) => place.key("from").locate(Error::unknown("camera", name, model_cameras(holders))),
        None => place.key("file").error("the file holds no camera"),
    })?;
    let (mut carrier, model): (Actor, &Model) = (holder.clone(), &holder.model);
    // Exporters often give a camera a clip of its own, beside the character's.
    let moves_it = |index: &usize| {
        let mut channels = model.clips[*index].channels.iter();
        camera.zooms.iter().any(|zoom| zoom.0 == *index)
            || channels.any(|channel| {
                !matches!(channel.track, Track::Morph(_)) && model.skeleton.is_within(camera.node, channel.target)
            })
    };
    let is_playing =
        |index: &usize| holder.playback.plays().any(|play| std::sync::Arc::ptr_eq(&play.clip, &model.clips[*index]));
    let clip =
        (0..model.clips.len()).filter(is_playing).find(moves_it).or_else(|| (0..model.clips.len()).find(moves_it));
    if let Some(index) = clip.filter(|index| !is_playing(index)) {
        let play = Play::once(model.clips[index].clone());
        let begin = spec.start.map_or(play.from + holder.playback.delay(), |frame| context.rate.seconds(frame));
        carrier.playback = Playback::new(model, begin, vec![play]);
    }
    let zoom = camera.zooms.iter().find(|zoom| Some(zoom.0) == clip).map(|zoom| zoom.1.clone());
    Ok(FileCamera { camera: camera.clone(), carrier, zoom })
}
