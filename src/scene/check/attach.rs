//! Checks the keys by which one actor follows another, `attach` and `holds.like`, and puts the actors in order.

use super::holds;
use super::names::find_anchor;
use crate::base::diagnostic::{Error, Result, WarningKind, Warnings};
use crate::base::math::rotation_of;
use crate::base::time::FrameRange;
use crate::character::anim::Pose;
use crate::model::Model;
use crate::scene::document::Place;
use crate::scene::plan::{Actor, Anchor, Attachment, Holds, Poses, Span};
use crate::scene::spec::{ActorSpec, Attach, SceneSpec};
use glam::Affine3A;

/// These words mean the same as `false`, unless an actor has that name.
const NO_CARRIER: [&str; 6] = ["", "none", "world", "false", "no", "off"];

/// Gives the indices of all actors, each after those that carry it or whose holds it shares.
pub fn check_all(scene: &SceneSpec, actors: &mut [Actor]) -> Result<Vec<usize>> {
    for (index, (_, spec)) in scene.actor.iter().enumerate() {
        actors[index].attachment = check(spec, &actors[index], actors)?;
        if let Some(poses) = holds::check_shared_poses(&spec.holds, &actors[index], actors)? {
            actors[index].holds.poses = poses;
        }
    }
    let order = in_order(actors)?;
    for &index in &order {
        let has_moving_carrier = actors[index].carriers().any(|carrier| actors[carrier].moves());
        if let Some(attachment) = &mut actors[index].attachment {
            attachment.has_moving_carrier = has_moving_carrier;
        }
        if let Poses::Like(leader) = actors[index].holds.poses {
            actors[index].holds = Holds { poses: Poses::Like(leader), ..actors[leader].holds.clone() };
        }
    }
    Ok(order)
}

fn check(spec: &ActorSpec, actor: &Actor, actors: &[Actor]) -> Result<Option<Attachment>> {
    let place = actor.place.key("attach");
    let mut spans = Vec::new();
    match &spec.attach {
        None => {}
        Some(Attach::Keyed(keys)) => {
            for (key, value) in keys.iter() {
                let place = place.key(key);
                if key == "ease" {
                    let is_step = matches!(value, Attach::To(ease) if ease.eq_ignore_ascii_case("step"));
                    place.require(is_step, "a hand-over takes place on one frame, so it has no `ease`")?;
                    continue;
                }
                let range = key.parse::<FrameRange>().ok().filter(|range| range.count() == 1);
                let first = range.ok_or_else(|| not_a_frame_error(key, &place))?.first;
                place.require(spans.iter().all(|span: &Span| span.first != first), "this frame is keyed twice")?;
                spans.push(Span { first, carrier: find_carrier(value, actors, &place)? });
            }
            spans.sort_by_key(|span| span.first);
        }
        Some(carrier) => spans.push(Span { first: i32::MIN, carrier: find_carrier(carrier, actors, &place)? }),
    }
    if spans.iter().all(|span| span.carrier.is_none()) {
        return Ok(None);
    }
    // An actor that is picked up later starts where its file has it.
    let pivot = spans[0].carrier.and_then(|_| model_from_prim(&actor.model, spec.prim.as_deref()?));
    Ok(Some(Attachment { spans, pivot_from_model: pivot.unwrap_or_default().inverse(), has_moving_carrier: false }))
}

fn not_a_frame_error(key: &str, place: &Place) -> Error {
    let help = "write the frame from which each carrier holds: { 1001 = \"hero.hand_r\", 1024 = false }";
    place.error(format!("`{key}` is not a frame number")).help(help)
}

fn find_carrier(value: &Attach, actors: &[Actor], place: &Place) -> Result<Option<Anchor>> {
    let name = match value {
        Attach::To(name) => name.trim(),
        Attach::Switch(false) => return Ok(None),
        _ => return Err(place.error("expected \"actor\", \"actor.joint\" or false")),
    };
    let is_actor = actors.iter().any(|actor| actor.name == name);
    if !is_actor && NO_CARRIER.iter().any(|word| word.eq_ignore_ascii_case(name)) {
        return Ok(None);
    }
    find_anchor(name, actors, place).map(Some)
}

/// The position and rotation that a prim has at rest, in model space.
fn model_from_prim(model: &Model, prim: &str) -> Option<Affine3A> {
    let publish = model.publish.as_ref()?;
    let path = publish.find_path(prim).ok()?;
    let node = publish.paths.iter().rposition(|other| other == path)?;
    let rest = Pose::rest(model).model_from_nodes(model)[node];
    // A mirrored prim keeps its facing, since no rotation undoes a mirror.
    if rest.matrix3.determinant() < 0.0 {
        return Some(Affine3A::from_translation(rest.translation.into()));
    }
    let rotation = rotation_of(&rest.matrix3) * model.basis.upright.inverse();
    Some(Affine3A::from_rotation_translation(rotation, rest.translation.into()))
}

fn in_order(actors: &[Actor]) -> Result<Vec<usize>> {
    let mut order = Vec::new();
    let mut is_placed = vec![false; actors.len()];
    while order.len() < actors.len() {
        let count_before = order.len();
        for (index, actor) in actors.iter().enumerate() {
            if !is_placed[index] && followed(actor).all(|other| is_placed[other]) {
                is_placed[index] = true;
                order.push(index);
            }
        }
        if order.len() == count_before {
            return Err(circle_error(actors, &is_placed));
        }
    }
    Ok(order)
}

/// The actor's carriers, and the actor whose holds it shares.
fn followed(actor: &Actor) -> impl Iterator<Item = usize> {
    actor.carriers().chain(actor.holds.leader())
}

/// The error for when every actor that is not placed follows another such actor.
fn circle_error(actors: &[Actor], is_placed: &[bool]) -> Error {
    let next = |index: usize| followed(&actors[index]).find(|&other| !is_placed[other]).unwrap_or(index);
    let rides = |index: usize| actors[index].carriers().any(|carrier| carrier == next(index));
    // After as many steps as there are actors, the walk is inside a circle.
    let unplaced = is_placed.iter().position(|is_placed| !is_placed).unwrap_or(0);
    let start = actors.iter().fold(unplaced, |index, _| next(index));
    let circle = std::iter::successors(Some(start), |&index| Some(next(index)).filter(|&index| index != start));
    let step = |index: usize| {
        let verb = if rides(index) { "is attached to" } else { "holds like" };
        format!("{verb} `{}`", actors[next(index)].name)
    };
    let steps: Vec<String> = circle.map(step).collect();
    let Actor { name, place, .. } = &actors[start];
    let key = if rides(start) { place.key("attach") } else { place.key("holds").key("like") };
    key.error(format!("the actors form a circle: `{name}` {}", steps.join(", which ")))
        .help("one of them must move by itself")
}

/// A first key also holds before its frame, as in every keyed value. One inside the shot is mostly meant as a pick-up.
pub fn warn_of_late_first_key(actor: &Actor, shot: FrameRange, warnings: &mut Warnings) {
    let Some(attachment) = &actor.attachment else { return };
    let Span { first, carrier } = attachment.spans[0];
    if carrier.is_some() && first > shot.first {
        let place = actor.place.key("attach");
        let message = format!("`{}` is also carried before the first key of `attach`, on frame {first}", actor.name);
        let help = format!("to have it picked up on that frame, set `{}` = false", place.key(shot.first).name());
        warnings.push(place.warning(WarningKind::LooseAttachment, message).help(help));
    }
}
