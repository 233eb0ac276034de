//! Checks `[actor.NAME.puppet]`, with its drags and impulses, and reads its drag track.

use super::anatomy::Anatomy;
use super::context::Context;
use super::names::find_optional_joint;
use super::vectors::keyed_vector_or_zero;
use crate::base::diagnostic::{Error, Result};
use crate::base::files::{self, Asset};
use crate::base::limits;
use crate::base::time::FrameRange;
use crate::character::anim::Keyed;
use crate::scene::document::{Place, Value, from_value};
use crate::scene::plan::{Drag, PuppetOptions};
use crate::scene::spec::{DragSpec, ImpulseSpec, PuppetSpec, Target, TrackSpec, require_version};
use crate::solve::puppet::Impulse;
use glam::{Vec2, Vec3};
use std::ops::RangeInclusive;

/// This is about the coefficient of friction of a shoe on a dry floor.
const DEFAULT_FRICTION: f32 = 0.8;
/// A screen path may leave the picture by one picture's width. A larger number is most likely in pixels.
const SCREEN_RANGE: RangeInclusive<f32> = -1.0..=2.0;

pub fn check(
    actor: &str,
    spec: &PuppetSpec,
    place: Place,
    anatomy: &Anatomy,
    context: &mut Context,
) -> Result<PuppetOptions> {
    let friction = spec.friction.unwrap_or(DEFAULT_FRICTION);
    let blend = spec.blend.clone().unwrap_or(Keyed::Constant(1.0));
    place
        .against_model()
        .require(anatomy.model.skeleton.joints().next().is_some(), "a puppet needs a model with joints")?;
    place.key("friction").require_within(friction, 0.0..=10.0, "the friction")?;
    place.key("blend").require_all_within(blend.values(), 0.0..=1.0, "the blend")?;
    let mut drags = Vec::new();
    if let Some(path) = &spec.track {
        let place = place.key("track");
        drags = read_track(actor, &context.asset(path, &place), anatomy).map_err(|error| place.locate(error))?;
    }
    for (name, drag) in spec.drag.iter() {
        // The scene's drag replaces the track's drag of the same name.
        drags.retain(|other| other.name != name);
        drags.push(check_drag(name, drag, place.key("drag").key(name), anatomy)?);
    }
    let mut impulses = Vec::new();
    for (name, impulse) in spec.impulse.iter() {
        impulses.push(check_impulse(impulse, &place.key("impulse").key(name), anatomy)?);
    }
    let wind = keyed_vector_or_zero(&spec.wind);
    Ok(PuppetOptions { place, ragdoll: spec.ragdoll, drags, impulses, wind, friction, blend })
}

fn check_impulse(spec: &ImpulseSpec, place: &Place, anatomy: &Anatomy) -> Result<Impulse> {
    let (Some(frame), Some(impulse)) = (spec.frame, spec.impulse) else {
        return Err(place.error("an impulse needs a `frame` and an `impulse`"));
    };
    let node = find_optional_joint(anatomy.model, spec.joint.as_deref(), &place.key("joint"))?;
    Ok(Impulse { frame, impulse: impulse.into(), node })
}

/// Reads the drags of `actor` from a drag track. A track of only one actor fits any name.
fn read_track(actor: &str, file: &Asset, anatomy: &Anatomy) -> Result<Vec<Drag>> {
    let path = file.path();
    let bytes = files::read_within(path, limits::SCENE_BYTES)?;
    file.set_contents(&bytes);
    let document = Value::from_file(path, bytes).map_err(|error| error.in_file(path))?;
    require_version(&document)?;
    let track: TrackSpec = from_value(&document)?;
    let found = track.actor.iter().find(|(name, _)| *name == actor || track.actor.0.len() == 1);
    let (name, tracked) = found.ok_or_else(|| Error::unknown("actor", actor, track.actor.names()).in_file(path))?;
    let place = Place::root(&document).key("actor").key(name).key("drag");
    tracked.drag.iter().map(|(name, drag)| check_drag(name, drag, place.key(name), anatomy)).collect()
}

fn check_drag(name: &str, spec: &DragSpec, place: Place, anatomy: &Anatomy) -> Result<Drag> {
    let joint = find_optional_joint(anatomy.model, spec.joint.as_deref(), &place.key("joint"))?;
    let joint = joint.ok_or_else(|| place.error("the drag has no `joint`"))?;
    place.key("leash").require(spec.leash.is_none_or(|metres| metres >= 0.0), "the leash must not be below 0")?;
    if let Some(screen) = &spec.screen {
        place.key("screen").require(spec.target.is_none(), "`target` and `screen` both move the joint; keep one")?;
        place.key("screen").require(
            screen.values().flatten().all(|fraction| SCREEN_RANGE.contains(&fraction)),
            "a screen path is in fractions of the picture, from 0 to 1, not in pixels",
        )?;
    }
    Ok(Drag {
        name: name.to_owned(),
        joint,
        target: anatomy.point(&spec.target, Vec3::ZERO, &place.key("target"))?,
        screen: spec.screen.as_ref().map(|keyed| keyed.map(Vec2::from)),
        frames: spec.frames.as_ref().map(|frames| frames.0).or(keyed_span(spec)),
        leash: spec.leash,
        place,
    })
}

/// The frames from the drag's first key to its last, if it has two or more.
fn keyed_span(spec: &DragSpec) -> Option<FrameRange> {
    let frames: Vec<i32> = match (&spec.target, &spec.screen) {
        (Some(Target::Point(keyed)), _) => keyed.frames().collect(),
        (_, Some(keyed)) => keyed.frames().collect(),
        _ => Vec::new(),
    };
    let [first, .., last] = frames[..] else { return None };
    Some(FrameRange { first, last })
}
