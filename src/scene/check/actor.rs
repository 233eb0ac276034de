use super::{Context, clip, physics};
use crate::anim::Keyed;
use crate::builtin;
use crate::deform::Deformer;
use crate::diagnostic::{Result, nearest};
use crate::model::{Material, Model, Skinning};
use crate::scene::spec::{ActorSpec, HoldsSpec, SceneSpec, items};
use crate::scene::{Actor, Holds, Overlay, Place, Role, Stick};
use crate::time::Rate;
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

pub fn check(name: &str, spec: &ActorSpec, place: Place, scene: &SceneSpec, context: &mut Context) -> Result<Actor> {
    let mut model = load(spec, &place, scene, context)?;
    if model.parts.is_empty() {
        builtin::add_body(Arc::make_mut(&mut model));
    }
    if model.parts.is_empty() {
        context.warnings.push(place.warning(format!("the model of `{name}` has no mesh or joint to show")));
    }
    let (playback, captured_at) = clip::check(spec, &place, &model, scene.shot.frames.is_some(), context)?;

    place
        .key("blend")
        .require(spec.blend.is_none_or(|share| (0.0..=1.0).contains(&share)), "the blend must be from 0 to 1")?;
    let method = spec.skinning.or(spec.blend.map(|_| Skinning::Blend));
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
    Ok(Actor {
        name: name.to_owned(),
        role: Role::Cast,
        weighing: physics::check_mass(&spec.mass, &place.key("mass"), &model)?,
        flights: physics::check_flights(spec, &place.key("flights"))?,
        correction: physics::check_correction(&spec.correct, &place.key("correct"))?,
        reference: spec.reference,
        captured_at: captured_at.filter(|_| spec.scale.is_none()),
        model,
        playback,
        position: vector(&spec.position),
        rotation: vector(&spec.rotation),
        scale: spec.scale.as_ref().map_or(Keyed::Constant(Vec3::ONE), |keyed| keyed.map(|scale| Vec3::from(scale.0))),
        deformer: Deformer { method, blend: spec.blend },
        material: material.transpose()?,
        overlays,
        holds: check_holds(&spec.holds, &place.key("holds"))?,
        place,
    })
}

fn check_holds(spec: &HoldsSpec, place: &Place) -> Result<Holds> {
    place.key("on").require(spec.on != Some(0), "a pose must be held for at least 1 frame")?;
    Ok(Holds {
        on: spec.on.unwrap_or(1) as usize,
        stick: spec.stick.unwrap_or(Stick::None),
        stick_frames: spec.stick_frames.clone().map(|frames| frames.0),
    })
}
