use super::{Context, clip, holds, physics, shape, skinning};
use crate::base::diagnostic::{Result, nearest};
use crate::base::time::Rate;
use crate::character::anim::{Keyed, Play, Playback};
use crate::import::builtin;
use crate::model::{Material, Model};
use crate::scene::spec::{ActorSpec, SceneSpec, items};
use crate::scene::{Actor, Overlay, Place};
use glam::Vec3;
use std::sync::Arc;

fn load(spec: &ActorSpec, place: &Place, scene: &SceneSpec, context: &mut Context) -> Result<Arc<Model>> {
    let Some(path) = &spec.model else {
        let others: Vec<&str> =
            scene.actor.iter().filter(|(_, actor)| actor.model.is_some()).map(|(name, _)| name).collect();
        let name = place.name();
        let help = match nearest(name.trim_start_matches("actor."), &others)
            .or(others.first().copied().filter(|_| others.len() == 1))
        {
            Some(close) => format!("did you mean the actor `{close}`?"),
            None => "add model = \"hero.glb\" or \"builtin:mannequin\"".into(),
        };
        return Err(place.error("the actor has no `model`").help(help));
    };
    context.load_rebased(path, place, "model", (spec.unit, spec.up))
}

/// The rate of the file that the actor's motion comes from.
pub fn own_rate(spec: &ActorSpec, place: &Place, scene: &SceneSpec, context: &mut Context) -> Result<Option<Rate>> {
    let model = load(spec, place, scene, context)?;
    clip::own_rate(spec, place, &model, context)
}

fn hide(patterns: &[String], place: &Place, model: &mut Arc<Model>) -> Result<()> {
    let names = || model.parts.iter().map(|part| part.name.as_str());
    let hidden =
        patterns.iter().map(|pattern| physics::matching(pattern, "mesh", names()).map_err(|error| place.locate(error)));
    let hidden = hidden.collect::<Result<Vec<_>>>()?.concat();
    if hidden.is_empty() {
        return Ok(());
    }
    let (model, mut indices) = (Arc::make_mut(model), 0..);
    model.parts.retain(|_| indices.next().is_some_and(|index| !hidden.contains(&index)));
    // Its points are numbered through all the meshes.
    model.shape_space = None;
    place.require(!model.parts.is_empty(), "every mesh would be hidden")
}

pub fn check(name: &str, spec: &ActorSpec, place: Place, scene: &SceneSpec, context: &mut Context) -> Result<Actor> {
    let (model, first_frame) =
        (load(spec, &place, scene, context)?, scene.shot.frames.as_ref().map(|frames| frames.0.first));
    let (mut model, shape) = shape::check(spec, &place, model, first_frame, context)?;
    hide(items(&spec.hide), &place.key("hide"), &mut model)?;
    if model.parts.is_empty() {
        builtin::add_body(Arc::make_mut(&mut model));
    }
    if model.parts.is_empty() {
        context.warnings.push(place.warning(format!("the model of `{name}` has no mesh or joint to show")));
    }
    let range_of_motion = skinning::check_range_of_motion(spec, &place, &model)?;
    let is_still_turntable =
        scene.turntable.as_ref().is_some_and(|turntable| turntable.pose.is_none() && turntable.animate != Some(true));
    let (playback, captured_at) = match &range_of_motion {
        Some(test) => {
            let start = spec.start.or(scene.shot.frames.as_ref().map(|frames| frames.0.first.into())).unwrap_or(1.0);
            (Playback::new(&model, context.rate.seconds(start), vec![Play::once(test.clip.clone())]), None)
        }
        None if spec.clip.is_none() && is_still_turntable => (Playback::default(), None),
        None => clip::check(spec, &place, &model, scene.shot.frames.is_some(), context)?,
    };
    let (rigging, look) = skinning::check(spec, &place, &model)?;
    let material = spec.color.as_ref().map(|color| {
        place.key("color").require(color.0.is_opaque(), "an actor's colour cannot be transparent")?;
        Ok::<_, crate::Error>(Arc::new(Material { double_sided: true, ..Material::plain(color.0.linear()) }))
    });
    let mut overlays = Vec::new();
    let expanded =
        |overlay: &Overlay| if *overlay == Overlay::Physics { Overlay::PHYSICS.to_vec() } else { vec![*overlay] };
    for overlay in items(&spec.overlay).iter().flat_map(expanded) {
        if !overlays.contains(&overlay) {
            overlays.push(overlay);
        }
    }
    let vector = |keyed: &Option<Keyed<[f32; 3]>>| {
        keyed.as_ref().map_or(Keyed::Constant(Vec3::ZERO), |keyed| keyed.map(Vec3::from))
    };
    let actor = Actor {
        shape,
        playback,
        range_of_motion,
        rigging,
        look,
        overlays,
        keyed_pose: skinning::check_keyed_pose(spec, &place, &model)?,
        position: vector(&spec.position),
        rotation: vector(&spec.rotation),
        scale: spec.scale.as_ref().map_or(Keyed::Constant(Vec3::ONE), |keyed| keyed.map(|scale| Vec3::from(scale.0))),
        material: material.transpose()?,
        trails: holds::check_trails(spec, &place.key("trails"), &model, context.rate)?,
        onion: holds::check_onion(spec, &place.key("onion"))?,
        weighing: physics::check_mass(&spec.mass, &place.key("mass"), &model)?,
        flights: physics::check_flights(spec, &place.key("flights"))?,
        correction: physics::check_correction(&spec.correct, &place.key("correct"))?,
        reference: spec.reference,
        captured_at: captured_at.filter(|_| spec.scale.is_none()),
        ..Actor::still(name.to_owned(), place.clone(), model.clone())
    };
    Ok(Actor { holds: holds::check(&spec.holds, &place.key("holds"), &actor)?, ..actor })
}
