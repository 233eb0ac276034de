use super::Context;
use super::ik::Anatomy;
use crate::base::diagnostic::{Error, Result};
use crate::base::time::FrameRange;
use crate::base::{files, limits};
use crate::character::anim::Keyed;
use crate::scene::document::{Value, from_value};
use crate::scene::spec::{self, DragSpec, PuppetSpec, Target, TrackSpec};
use crate::scene::{Drag, Place, Puppetry, ScenePath};
use crate::solve::puppet::Impulse;
use glam::{Vec2, Vec3};

pub fn check(
    actor: &str,
    spec: &PuppetSpec,
    place: Place,
    anatomy: &Anatomy,
    context: &mut Context,
) -> Result<Puppetry> {
    let (friction, blend) = (spec.friction.unwrap_or(0.8), spec.blend.clone().unwrap_or(Keyed::Constant(1.0)));
    place.require(anatomy.model.skeleton.joints().next().is_some(), "a puppet needs a model with joints")?;
    place.key("friction").require((0.0..=10.0).contains(&friction), "the friction must be from 0 to 10")?;
    place
        .key("blend")
        .require(blend.values().all(|share| (0.0..=1.0).contains(&share)), "the blend must be from 0 to 1")?;
    let mut drags = Vec::new();
    if let Some(path) = &spec.track {
        drags = read_track(actor, path, anatomy).map_err(|error| place.key("track").locate(error))?;
        context.assets.push(path.resolve());
    }
    for (name, drag) in spec.drag.iter() {
        drags.retain(|other| other.name != name);
        drags.push(check_drag(name, drag, place.key("drag").key(name), anatomy)?);
    }
    let mut impulses = Vec::new();
    for (name, spec) in spec.impulse.iter() {
        let place = place.key("impulse").key(name);
        let (frame, impulse) =
            spec.frame.zip(spec.impulse).ok_or_else(|| place.error("an impulse needs a `frame` and an `impulse`"))?;
        impulses.push(Impulse {
            frame,
            impulse: impulse.into(),
            node: anatomy.joint(&spec.joint, place.key("joint"))?,
        });
    }
    let wind = spec.wind.as_ref().map_or(Keyed::Constant(Vec3::ZERO), |keyed| keyed.map(Vec3::from));
    Ok(Puppetry { place, ragdoll: spec.ragdoll, drags, impulses, wind, friction, blend })
}

/// The drags of the actor of that name, or of the file's only one.
fn read_track(actor: &str, path: &ScenePath, anatomy: &Anatomy) -> Result<Vec<Drag>> {
    let path = path.resolve();
    let document = Value::from_file(&path, files::read_within(&path, limits::SCENE_BYTES)?)
        .map_err(|error| error.in_file(&path))?;
    spec::require_version(&document)?;
    let track: TrackSpec = from_value(&document)?;
    let found = track.actor.iter().find(|(name, _)| *name == actor || track.actor.0.len() == 1);
    let (name, tracked) = found.ok_or_else(|| Error::unknown("actor", actor, track.actor.names()).in_file(&path))?;
    let place = Place::root(&document).key("actor").key(name).key("drag");
    tracked.drag.iter().map(|(name, drag)| check_drag(name, drag, place.key(name), anatomy)).collect()
}

fn check_drag(name: &str, spec: &DragSpec, place: Place, anatomy: &Anatomy) -> Result<Drag> {
    let joint =
        anatomy.joint(&spec.joint, place.key("joint"))?.ok_or_else(|| place.error("the drag has no `joint`"))?;
    place.key("screen").require(
        spec.target.is_none() || spec.screen.is_none(),
        "`target` and `screen` both lead the joint; keep one",
    )?;
    place.key("leash").require(spec.leash.is_none_or(|metres| metres >= 0.0), "the leash must not be below 0")?;
    place.key("screen").require(
        spec.screen.iter().flat_map(Keyed::values).flatten().all(|share| (-1.0..=2.0).contains(&share)),
        "a screen path is in shares of the picture, from 0 to 1, not in pixels",
    )?;
    let keys: Vec<i32> = match &spec.target {
        Some(Target::Point(keyed)) => keyed.frames().collect(),
        _ => spec.screen.iter().flat_map(Keyed::frames).collect(),
    };
    let keyed = if let [first, .., last] = keys[..] { Some(FrameRange { first, last }) } else { None };
    Ok(Drag {
        name: name.to_owned(),
        joint,
        target: anatomy.point(&spec.target, Vec3::ZERO, place.key("target"))?,
        screen: spec.screen.as_ref().map(|keyed| keyed.map(Vec2::from)),
        frames: spec.frames.as_ref().map(|frames| frames.0).or(keyed),
        leash: spec.leash,
        place,
    })
}
