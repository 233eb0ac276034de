//! Checks `[camera]`, `[cameras.NAME]` and `shot.cuts`.

use super::context::Context;
use super::file_camera;
use super::names::find_anchor;
use super::vectors::keyed_vector;
use crate::base::diagnostic::{Error, Result};
use crate::base::time::FrameRange;
use crate::character::anim::{Keyed, find_head};
use crate::model::Lens;
use crate::scene::document::Place;
use crate::scene::plan::{Actor, Anchor, Camera, Tracking};
use crate::scene::spec::{CameraSpec, Orthographic, SceneSpec};
use glam::Vec2;
use std::collections::{BTreeMap, HashMap};

/// Seconds over which a followed point is smoothed. This removes the bounce of each step.
const FOLLOW_SMOOTHING: f32 = 0.25;
/// A close-up needs less smoothing, or its joint leaves the picture.
const FOCUS_SMOOTHING: f32 = 0.05;
/// Metres. The projection divides by the width.
const MIN_WIDTH: f32 = 1e-6;
/// Millimetres. The projection divides by each side of the film back.
const MIN_FILM_BACK: f32 = 0.01;

/// Pairs of a frame and the index of the camera that is used from it on, in rising order.
pub type Cuts = Vec<(i32, usize)>;

pub fn check_all(
    spec: &SceneSpec,
    root: &Place,
    actors: &[Actor],
    context: &mut Context,
) -> Result<(Vec<Camera>, Cuts)> {
    let mut cameras = Vec::new();
    let has_main = spec.camera.is_some() || spec.cameras.is_empty() && spec.shot.cuts.is_empty();
    if has_main {
        let mut main = spec.camera.clone().unwrap_or_default();
        if !is_placed(&main) {
            main.from = file_camera::shot_camera(spec, actors, context.warnings);
        }
        cameras.push(check("camera", &main, root.key("camera"), actors, context)?);
    }
    for (name, camera) in spec.cameras.iter() {
        cameras.push(check(name, camera, root.key("cameras").key(name), actors, context)?);
    }
    if let Some(elevation) = turntable_elevation(spec) {
        for camera in cameras.iter_mut().filter(|camera| camera.position.is_none()) {
            camera.elevation.get_or_insert(elevation.clone());
        }
    }
    let mut by_name: HashMap<String, usize> = cameras.iter().map(|camera| camera.name.clone()).zip(0..).collect();
    let mut cuts = BTreeMap::new();
    for (frame, name) in spec.shot.cuts.iter() {
        let place = root.key("shot").key("cuts").key(frame);
        let range = frame.parse::<FrameRange>().ok().filter(|range| range.count() == 1);
        let frame = range.ok_or_else(|| place.error(format!("`{frame}` is not a frame number")))?.first;
        place.require(!cuts.contains_key(&frame), format!("frame {frame} has two cuts"))?;
        if !by_name.contains_key(name) {
            cameras.push(camera_in_model(name, place, &cameras, actors, context)?);
            by_name.insert(name.clone(), cameras.len() - 1);
        }
        cuts.insert(frame, by_name[name]);
    }
    if has_main || cuts.is_empty() {
        cuts.insert(i32::MIN, 0);
    }
    Ok((cameras, cuts.into_iter().collect()))
}

fn turntable_elevation(spec: &SceneSpec) -> Option<Keyed<f32>> {
    spec.turntable.as_ref()?.elevation.map(Keyed::Constant)
}

/// The camera in an actor's model that a cut names, since none of the scene's own `cameras` has that name.
fn camera_in_model(
    name: &str,
    place: Place,
    cameras: &[Camera],
    actors: &[Actor],
    context: &mut Context,
) -> Result<Camera> {
    if !file_camera::exists(name, actors) {
        let known = cameras.iter().map(|camera| &camera.name).chain(file_camera::names(actors));
        return Err(place.locate(Error::unknown("camera", name, known)));
    }
    let spec = CameraSpec { from: Some(name.to_owned()), ..CameraSpec::default() };
    check(name, &spec, place, actors, context)
}

/// The camera of a turntable's pass that has a focus. It has the angles and the lens of `[camera]`.
pub fn close_up(
    focus: &str,
    scene: &SceneSpec,
    place: Place,
    actors: &[Actor],
    context: &mut Context,
) -> Result<Camera> {
    let CameraSpec { azimuth, elevation, focal_length, film_back, fit, orthographic, .. } =
        scene.camera.clone().unwrap_or_default();
    let spec = CameraSpec { azimuth, elevation, focal_length, film_back, fit, orthographic, ..CameraSpec::default() };
    let tracking = Some(find_focus(focus, actors, &place)?);
    let camera = check(focus, &spec, place, actors, context)?;
    let elevation = camera.elevation.clone().or(turntable_elevation(scene));
    Ok(Camera { tracking, smoothing: FOCUS_SMOOTHING, elevation, ..camera })
}

/// `head` also finds a head that the rig names in another way, such as `b_Head_05`.
fn find_focus(text: &str, actors: &[Actor], place: &Place) -> Result<Tracking> {
    let head_of = |(index, actor): (usize, &Actor)| {
        let joint = text.strip_prefix(&actor.name).and_then(|rest| rest.strip_prefix('.')).unwrap_or(text);
        if !joint.eq_ignore_ascii_case("head") {
            return None;
        }
        Some(Anchor { actor: index, node: Some(find_head(&actor.model.skeleton)?) })
    };
    let anchor =
        find_anchor(text, actors, place).or_else(|error| actors.iter().enumerate().find_map(head_of).ok_or(error))?;
    let joint = anchor.node.ok_or_else(|| place.error(format!("`{text}` names an actor, not one of its joints")))?;
    Ok(Tracking::Focus(anchor.actor, joint))
}

fn is_from_file(spec: &CameraSpec) -> bool {
    spec.from.is_some() || spec.file.is_some()
}

/// Whether any key says where the camera is, or what it looks at.
fn is_placed(spec: &CameraSpec) -> bool {
    let points = [&spec.position, &spec.target];
    let orbit = [&spec.azimuth, &spec.elevation, &spec.distance];
    let anchors = [&spec.follow, &spec.focus];
    is_from_file(spec)
        || spec.orthographic.is_some()
        || points.iter().any(|key| key.is_some())
        || orbit.iter().any(|key| key.is_some())
        || anchors.iter().any(|key| key.is_some())
}

fn check(name: &str, spec: &CameraSpec, place: Place, actors: &[Actor], context: &mut Context) -> Result<Camera> {
    check_values(spec, &place)?;
    check_rivals(spec, &place)?;
    let source = if is_from_file(spec) { Some(file_camera::check(spec, &place, actors, context)?) } else { None };
    let mut lens = source.as_ref().map_or(Lens::default(), |source| source.camera.lens);
    lens.film_back = spec.film_back.map_or(lens.film_back, Vec2::from);
    lens.fit = spec.fit.unwrap_or(lens.fit);
    lens.film_offset = spec.film_offset.map_or(lens.film_offset, Vec2::from);
    lens.orthographic |= spec.orthographic.is_some();
    let (azimuth, elevation) = spec.orthographic.map(orthographic_angles).unzip();
    Ok(Camera {
        name: name.to_owned(),
        position: keyed_vector(&spec.position),
        target: keyed_vector(&spec.target),
        azimuth: spec.azimuth.clone().or(azimuth.map(Keyed::Constant)),
        elevation: spec.elevation.clone().or(elevation.map(Keyed::Constant)),
        distance: spec.distance.clone(),
        roll: spec.roll.clone(),
        smoothing: spec.smoothing.unwrap_or(if spec.focus.is_some() { FOCUS_SMOOTHING } else { FOLLOW_SMOOTHING }),
        tracking: check_tracking(spec, &place, actors)?,
        aim: spec.aim.as_ref().map(|text| find_anchor(text, actors, &place.key("aim"))).transpose()?,
        source,
        lens,
        focal_length: spec.focal_length.clone(),
        shift: spec.shift.map_or(Vec2::ZERO, Vec2::from),
        width: spec.width.clone(),
        is_witnessed: spec.witness == Some(true),
        place,
    })
}

/// The azimuth and the elevation of an orthographic view, in degrees.
fn orthographic_angles(side: Orthographic) -> (f32, f32) {
    match side {
        Orthographic::Front => (0.0, 0.0),
        Orthographic::Side => (-90.0, 0.0),
        Orthographic::Top => (0.0, 90.0),
    }
}

fn check_tracking(spec: &CameraSpec, place: &Place, actors: &[Actor]) -> Result<Option<Tracking>> {
    if let Some(text) = &spec.follow {
        return Ok(Some(Tracking::Follow(find_anchor(text, actors, &place.key("follow"))?)));
    }
    if let Some(text) = &spec.focus {
        return find_focus(text, actors, &place.key("focus")).map(Some);
    }
    if is_from_file(spec) || spec.position.is_some() || spec.target.is_some() {
        return Ok(None);
    }
    Ok(actors.iter().position(|actor| actor.range_of_motion.is_some()).map(Tracking::RangeOfMotion))
}

fn check_values(spec: &CameraSpec, place: &Place) -> Result<()> {
    if let Some(focal_length) = &spec.focal_length {
        let what = "the focal length in millimetres";
        place.key("focal_length").require_all_within(focal_length.values(), 0.1..=100_000.0, what)?;
    }
    if let Some(distance) = &spec.distance {
        place.key("distance").require(distance.values().all(|metres| metres > 0.0), "the distance must be above 0")?;
    }
    if let Some(width) = &spec.width {
        place.key("width").require(width.values().all(|metres| metres > MIN_WIDTH), "the width must be above 0")?;
        place.key("width").require(spec.orthographic.is_some(), "only an `orthographic` camera has a width")?;
    }
    if let Some(sides) = spec.film_back {
        let has_area = sides.iter().all(|&side| side >= MIN_FILM_BACK);
        place.key("film_back").require(has_area, "both sides of a film back must be above 0")?;
    }
    if let Some(seconds) = spec.smoothing {
        place.key("smoothing").require_within(seconds, 0.0..=10.0, "the smoothing in seconds")?;
    }
    place.key("start").require(spec.start.is_none() || spec.file.is_some(), "a camera's `start` needs a `file`")
}

/// Refuses two keys of one table that both place the camera.
fn check_rivals(spec: &CameraSpec, place: &Place) -> Result<()> {
    let refuse = |rival: &str, keys: &[(&str, bool)]| match keys.iter().find(|(_, is_set)| *is_set) {
        Some((key, _)) => Err(place.key(key).error(format!("`{key}` and `{rival}` both place the camera; keep one"))),
        None => Ok(()),
    };
    let orbit = [
        ("azimuth", spec.azimuth.is_some()),
        ("elevation", spec.elevation.is_some()),
        ("distance", spec.distance.is_some()),
    ];
    let others = [
        ("position", spec.position.is_some()),
        ("follow", spec.follow.is_some()),
        ("focus", spec.focus.is_some()),
        ("target", spec.target.is_some()),
        ("orthographic", spec.orthographic.is_some()),
    ];
    if spec.position.is_some() {
        refuse("position", &orbit)?;
    }
    if is_from_file(spec) {
        refuse(if spec.from.is_some() { "from" } else { "file" }, &[&orbit[..], &others].concat())?;
    }
    if spec.follow.is_some() {
        refuse("follow", &[("focus", spec.focus.is_some())])?;
    }
    Ok(())
}
