//! Finds a camera in a file: in `camera.file`, or else in the actors' models.

use super::context::Context;
use crate::base::diagnostic::{Error, Result, WarningKind, Warnings, listed};
use crate::character::anim::{Play, Playback};
use crate::model::{Model, ModelCamera, Track, is_within};
use crate::scene::document::Place;
use crate::scene::plan::{Actor, FileCamera};
use crate::scene::spec::{CameraSpec, SceneSpec, items};
use std::sync::Arc;

/// The cameras of an actor's whole file, even where the actor is only one prim of it.
fn cameras(actor: &Actor) -> impl Iterator<Item = (&Actor, &ModelCamera)> {
    actor.whole_file().cameras.iter().map(move |camera| (actor, camera))
}

pub fn names(actors: &[Actor]) -> impl Iterator<Item = &String> {
    actors.iter().flat_map(cameras).map(|(_, camera)| &camera.name)
}

pub fn exists(name: &str, actors: &[Actor]) -> bool {
    actors.iter().flat_map(cameras).any(|(actor, camera)| is_named(actor.whole_file(), camera, name))
}

/// A camera goes by its name, with or without a namespace. In a published file it also goes by its path or the end
/// of it, and by those of its transform.
fn is_named(model: &Model, camera: &ModelCamera, name: &str) -> bool {
    let has_path = |path: &str| if name.starts_with('/') { path == name } else { path.ends_with(&format!("/{name}")) };
    let path = model.path(camera.node).unwrap_or_default();
    let transform = path.rsplit_once('/').map_or("", |(parent, _)| parent);
    camera.name == name || camera.name.rsplit([':', '|']).next() == Some(name) || has_path(path) || has_path(transform)
}

/// The path of the camera that a published shot is seen through. A scene uses it only if that whole file is its one
/// actor, since the camera that was saved with a character or a set is not the camera of the shot that they are in.
pub fn shot_camera(scene: &SceneSpec, actors: &[Actor], warnings: &mut Warnings) -> Option<String> {
    let ([actor], Some((_, spec))) = (actors, scene.actor.iter().next()) else { return None };
    let has_other_motion = actor.range_of_motion.is_some()
        || items(&spec.clip).iter().any(|clip| clip.spec().is_some_and(|clip| clip.file.is_some()));
    if spec.prim.is_some() || scene.turntable.is_some() || has_other_motion {
        return None;
    }
    let shot_cameras = actor.model.cameras.iter().filter(|camera| !camera.is_viewport());
    let paths: Vec<&str> = shot_cameras.filter_map(|camera| actor.model.path(camera.node)).collect();
    if paths.len() > 1 {
        let warning = actor.place.warning(
            WarningKind::SeveralCameras,
            "the file has several cameras, so the action is framed automatically",
        );
        warnings.push(warning.help(format!("set `camera.from` to one of {}", listed(&paths))));
    }
    if let [only] = paths[..] { Some(only.to_owned()) } else { None }
}

/// Finds the camera, with the clip that moves it.
pub fn check(spec: &CameraSpec, place: &Place, actors: &[Actor], context: &mut Context) -> Result<FileCamera> {
    let own_file = match &spec.file {
        Some(file) => Some(Actor::still(String::new(), place.clone(), context.load(file, &place.key("file"))?)),
        None => None,
    };
    let (owner, camera) = find(spec, place, own_file.as_ref().map_or(actors, std::slice::from_ref))?;
    let (mut carrier, camera) = alone(owner, camera);
    let model = carrier.model.clone();
    let is_playing = |clip: usize| owner.playback.plays().any(|play| Arc::ptr_eq(&play.clip, &model.clips[clip]));

    // Exporters often give a camera a clip of its own, beside the character's.
    let mut moving: Vec<usize> = (0..model.clips.len()).filter(|&clip| is_animated(&model, clip, &camera)).collect();
    // Blender also gives the lens a clip of its own, which plays along with the one that moves the camera.
    let is_lens_only = |clip: usize| model.clips[clip].channels.is_empty();
    moving.sort_by_key(|&clip| is_lens_only(clip));
    let clip = moving.iter().copied().find(|&clip| is_playing(clip)).or(moving.first().copied());
    let own_clip = clip.filter(|&clip| !is_playing(clip));
    if let Some(clip) = own_clip {
        carrier.playback = playback(spec, owner, &model, clip, context);
    }
    let in_same_clip = camera.lens_animations.iter().find(|(index, _)| Some(*index) == clip);
    let animation = in_same_clip.or_else(|| camera.lens_animations.iter().find(|(index, _)| is_lens_only(*index)));
    let mut lens_animation = animation.map(|(_, animation)| animation.clone()).unwrap_or_default();
    if spec.film_back.is_some() {
        lens_animation.film_back = None;
    }
    if spec.film_offset.is_some() {
        lens_animation.film_offset = None;
    }
    let film_offset_unit = if spec.film_offset.is_some() { 1.0 } else { model.basis.unit };
    let has_own_clip = own_clip.is_some() && carrier.playback.span() != owner.playback.span();
    Ok(FileCamera { camera, carrier, has_own_clip, lens_animation, film_offset_unit })
}

/// The camera that `from` names, or else the first one that is not a viewport's.
fn find<'a>(spec: &CameraSpec, place: &Place, owners: &'a [Actor]) -> Result<(&'a Actor, &'a ModelCamera)> {
    let all = owners.iter().flat_map(cameras);
    let Some(name) = &spec.from else {
        let first = all.min_by_key(|(owner, camera)| owner.model.publish.is_some() && camera.is_viewport());
        return first.ok_or_else(|| place.key("file").error("the file holds no camera"));
    };
    let found: Vec<_> = all.filter(|(owner, camera)| is_named(owner.whole_file(), camera, name)).collect();
    let Some(&(owner, camera)) = found.first() else {
        return Err(place.key("from").locate(Error::unknown("camera", name, names(owners))));
    };
    let in_same_file = found.iter().filter(|(other, _)| std::ptr::eq(*other, owner));
    let paths: Vec<&str> = in_same_file.filter_map(|(_, camera)| owner.whole_file().path(camera.node)).collect();
    if paths.len() > 1 && !paths.contains(&name.as_str()) {
        let help = format!("give the full path of one: {}", listed(&paths));
        return Err(place.key("from").error(format!("several cameras are named `{name}`")).help(help));
    }
    let exact = found.iter().find(|(owner, camera)| owner.whole_file().path(camera.node) == Some(name));
    Ok(exact.copied().unwrap_or((owner, camera)))
}

/// The actor that carries a camera. A published file is cut down to the camera, so that moving it reads no cache.
fn alone(owner: &Actor, camera: &ModelCamera) -> (Actor, ModelCamera) {
    let whole = owner.whole_file();
    let Some((publish, path)) = whole.publish.as_ref().zip(whole.path(camera.node)) else {
        return (owner.clone(), camera.clone());
    };
    let mut model = Model { basis: owner.model.basis, ..whole.subtree(publish, path) };
    model.parts.clear();
    let is_own = |other: &&ModelCamera| model.path(other.node).is_some_and(|other| is_within(path, other));
    let camera = model.cameras.iter().find(is_own).unwrap_or(camera).clone();
    let Actor { attachment, position, rotation, scale, .. } = owner.clone();
    let still = Actor::still(owner.name.clone(), owner.place.clone(), Arc::new(model));
    (Actor { attachment, position, rotation, scale, ..still }, camera)
}

/// Plays one clip of the camera's `model`, in step with its owner.
fn playback(spec: &CameraSpec, owner: &Actor, model: &Model, clip: usize, context: &Context) -> Playback {
    let clip = model.clips[clip].clone();
    let own_plays: Vec<Play> = owner.playback.plays().map(|play| Play { clip: clip.clone(), ..play.clone() }).collect();
    // A published file has one timeline, so a trim, a speed or a loop of the actor is one of its camera too.
    if let Some([start, _]) = owner.playback.span()
        && model.publish.is_some()
        && owner.playback.plays().all(|play| play.clip.name == clip.name)
    {
        return Playback::new(model, start, own_plays);
    }
    let play = Play { shows_handles: model.publish.is_some(), ..Play::once(clip) };
    let start = spec.start.map_or(play.from + owner.playback.delay(), |frame| context.rate.seconds(frame));
    Playback::new(model, start, vec![play])
}

/// Whether the clip at this index animates the camera's lens, or moves it or one of its parents.
fn is_animated(model: &Model, clip: usize, camera: &ModelCamera) -> bool {
    let mut transforms = model.clips[clip].channels.iter().filter(|channel| !matches!(channel.track, Track::Morph(_)));
    camera.lens_animations.iter().any(|(index, _)| *index == clip)
        || transforms.any(|channel| model.skeleton.is_within(camera.node, channel.target))
}
