//! Checks `[actor.NAME]`, and passes its inner tables to their own checks.

use super::anatomy::Anatomy;
use super::context::Context;
use super::names::{match_mesh_nodes, match_meshes};
use super::vectors::{keyed_scale_or_one, keyed_vector_or_zero};
use super::{clip, holds, ik, joints, materials, physics, publish, puppet, shape, sign_off, skinning, subdivision};
use crate::base::diagnostic::{Result, WarningKind, nearest};
use crate::base::time::Rate;
use crate::character::anim::{Play, Playback, left_out};
use crate::character::rigging::RangeOfMotion;
use crate::import::builtin;
use crate::model::{Display, Material, Model, Skeleton};
use crate::scene::document::Place;
use crate::scene::plan::{Actor, Posing};
use crate::scene::spec::{ActorSpec, Overlay, SceneSpec, items, switched_on};
use std::sync::Arc;

pub fn check_all(scene: &SceneSpec, root: &Place, context: &mut Context) -> Result<Vec<Actor>> {
    let mut actors = Vec::new();
    for (name, spec) in scene.actor.iter() {
        actors.push(check(name, spec, &root.key("actor").key(name), scene, context)?);
    }
    // Handles and drags may name any actor, so they are checked once all actors are known.
    for (index, (_, spec)) in scene.actor.iter().enumerate() {
        actors[index].posing = check_posing(spec, &actors[index], &actors, context)?.map(Arc::new);
    }
    Ok(actors)
}

/// The rate of the file that the actor's motion comes from.
pub fn motion_rate(
    name: &str,
    spec: &ActorSpec,
    place: &Place,
    scene: &SceneSpec,
    context: &mut Context,
) -> Result<Option<Rate>> {
    let model = load_model(name, spec, place, scene, context)?;
    clip::first_clip_rate(spec, place, &model, context)
}

fn check(name: &str, spec: &ActorSpec, place: &Place, scene: &SceneSpec, context: &mut Context) -> Result<Actor> {
    let whole = load_model(name, spec, place, scene, context)?;
    let published = whole.publish.is_some().then(|| whole.clone());
    let model = publish::select_prim(spec, place, whole)?;
    let first_frame = scene.shot.frames.as_ref().map(|frames| frames.0.first);
    let (mut model, shape) = shape::check(spec, place, model, first_frame, context)?;
    show_meshes(&mut model, items(&spec.show), &place.key("show"))?;
    hide_meshes(&mut model, items(&spec.hide), &place.key("hide"))?;
    materials::apply(&spec.materials, &place.key("materials"), &mut model, context)?;
    if model.parts.iter().any(|part| part.mesh.cache().is_some()) {
        Arc::make_mut(&mut model).track_caches().map_err(|error| place.key("model").locate(error))?;
    }
    publish::check_cache_keys(spec, place, &model)?;
    if model.parts.is_empty() {
        builtin::add_body(Arc::make_mut(&mut model));
    }
    if model.parts.is_empty() {
        context.warnings.push(
            place.warning(WarningKind::EmptyModel, format!("the model of `{name}` has no mesh or joint to show")),
        );
    }
    let version = spec.motion_from.as_ref();
    let version =
        version.map(|path| context.load_with_basis(path, &spec.selection(), place, "motion_from", spec.unit, spec.up));
    let version = version.transpose()?;
    let borrowing = version.as_ref().map(|version| clip::borrow_clips(spec, version, &mut model));
    let spec = borrowing.as_ref().unwrap_or(spec);
    // Shapes and published files keep tables with an entry for each node.
    if shape.is_none() && published.is_none() {
        clip::prepare_model(spec, place, &mut model, context)?;
    }
    let range_of_motion = sign_off::check_range_of_motion(spec, place, &model, version.as_ref().unwrap_or(&model))?;
    let (playback, capture_rate) = check_playback(spec, place, &model, range_of_motion.as_ref(), scene, context)?;
    if !model.parts.is_empty() && left_out(&model, &playback).len() == model.parts.len() {
        let warning = place.warning(WarningKind::EmptyModel, format!("the file of `{name}` hides every mesh"));
        context
            .warnings
            .push(warning.help(format!("`inspect` lists them, and `{}` shows them", place.key("show").name())));
    }
    let (rigging, look) = skinning::check(spec, place, &model)?;
    let actor = Actor {
        published,
        shape,
        playback,
        range_of_motion,
        sign_off: sign_off::check_limits(&spec.sign_off, &place.key("sign_off"), &model)?,
        rigging,
        look,
        overlays: Overlay::expand(items(&spec.overlay)),
        keyed_pose: skinning::check_keyed_pose(spec, place, &model)?,
        position: keyed_vector_or_zero(&spec.position),
        rotation: keyed_vector_or_zero(&spec.rotation),
        scale: keyed_scale_or_one(&spec.scale),
        material: check_color(spec, &place.key("color"))?,
        trails: holds::check_trails(&spec.trails, &place.key("trails"), &model, context.rate)?,
        onion: holds::check_onion(&spec.onion, &place.key("onion"))?,
        mass_options: physics::check_mass(&spec.mass, &place.key("mass"), &model)?,
        flights: physics::check_flights(spec, &place.key("flights"))?,
        waivers: physics::check_waivers(spec, &place.key("waiver"))?,
        correction: physics::check_correction(&spec.correct, &place.key("correct"))?,
        reference: spec.reference,
        declared_set: spec.set,
        casts_shadow: spec.shadow,
        // A scaled actor falls at another rate, which says nothing about its file's.
        capture_rate: if spec.scale.is_none() { capture_rate } else { None },
        ..Actor::still(name.to_owned(), place.clone(), model.clone())
    };
    let holds = holds::check(&spec.holds, &place.key("holds"), &actor)?;
    subdivision::apply(spec, Actor { holds, ..actor }, context)
}

fn load_model(
    name: &str,
    spec: &ActorSpec,
    place: &Place,
    scene: &SceneSpec,
    context: &mut Context,
) -> Result<Arc<Model>> {
    if let Some(path) = &spec.model {
        publish::check_selection(spec, path, place)?;
        return context.load_with_basis(path, &spec.selection(), place, "model", spec.unit, spec.up);
    }
    // An actor without a model is most often a misspelt name of another actor.
    let others: Vec<&str> =
        scene.actor.iter().filter(|(_, actor)| actor.model.is_some()).map(|(name, _)| name).collect();
    let meant = if let [only] = others[..] { Some(only) } else { nearest(name, &others) };
    let help = match meant {
        Some(meant) => format!("did you mean the actor `{meant}`?"),
        None => "add model = \"hero.glb\" or \"builtin:mannequin\"".into(),
    };
    Err(place.error("the actor has no `model`").help(help))
}

fn show_meshes(model: &mut Arc<Model>, patterns: &[String], place: &Place) -> Result<()> {
    if patterns.is_empty() {
        return Ok(());
    }
    let mut nodes = model.skeleton.nodes().to_vec();
    for node in match_mesh_nodes(model, patterns, place)? {
        nodes[node].display = Display::Always;
    }
    Arc::make_mut(model).skeleton = Skeleton::from_ordered(nodes);
    Ok(())
}

fn hide_meshes(model: &mut Arc<Model>, patterns: &[String], place: &Place) -> Result<()> {
    let hidden = match_meshes(model, patterns, place)?;
    if hidden.is_empty() {
        return Ok(());
    }
    let model = Arc::make_mut(model);
    let parts = std::mem::take(&mut model.parts).into_iter().enumerate();
    model.parts = parts.filter(|(index, _)| !hidden.contains(index)).map(|(_, part)| part).collect();
    // A shape space numbers its points through all meshes, so it does not fit those that are left.
    model.shape_space = None;
    place.require(!model.parts.is_empty(), "every mesh would be hidden")
}

/// Gives what the actor plays, and the rate of its motion capture as `clip::check` does.
fn check_playback(
    spec: &ActorSpec,
    place: &Place,
    model: &Arc<Model>,
    range_of_motion: Option<&RangeOfMotion>,
    scene: &SceneSpec,
    context: &mut Context,
) -> Result<(Playback, Option<Rate>)> {
    if let Some(test) = range_of_motion {
        let first_frame = scene.shot.frames.as_ref().map_or(1, |frames| frames.0.first);
        let start = context.rate.seconds(spec.start.unwrap_or(first_frame.into()));
        return Ok((Playback::new(model, start, vec![Play::once(test.clip.clone())]), None));
    }
    let shows_rest_pose =
        scene.turntable.as_ref().is_some_and(|turntable| turntable.pose.is_none() && turntable.animate != Some(true));
    if shows_rest_pose && spec.clip.is_none() {
        return Ok((Playback::default(), None));
    }
    clip::check(spec, place, model, scene.shot.frames.is_some(), context)
}

fn check_color(spec: &ActorSpec, place: &Place) -> Result<Option<Arc<Material>>> {
    let Some(color) = &spec.color else { return Ok(None) };
    place.require(color.0.is_opaque(), "an actor's colour cannot be transparent")?;
    Ok(Some(Arc::new(Material { double_sided: true, ..Material::plain(color.0.linear()) })))
}

fn check_posing(spec: &ActorSpec, actor: &Actor, actors: &[Actor], context: &mut Context) -> Result<Option<Posing>> {
    let puppet = switched_on(&spec.puppet);
    if spec.ik.is_empty() && spec.joints.is_empty() && puppet.is_none() {
        return Ok(None);
    }
    let anatomy = Anatomy::new(&actor.model, actors);
    let rules = joints::check_all(&spec.joints, &actor.place.key("joints"), &anatomy)?;
    let mut handles = Vec::new();
    for (name, handle) in spec.ik.iter() {
        handles.push(ik::check(name, handle, actor.place.key("ik").key(name), &anatomy, &rules)?);
    }
    let puppet = puppet.map(|puppet| puppet::check(&actor.name, puppet, actor.place.key("puppet"), &anatomy, context));
    Ok(Some(Posing { rules, handles, puppet: puppet.transpose()? }))
}
