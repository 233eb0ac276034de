//! Checks an actor's `rom` and `sign_off`.

use super::names::{find_joint, match_meshes};
use crate::base::diagnostic::{Error, Result};
use crate::character::rigging::{Angles, Body, MORPHS, MoveRecipe, ProblemKind, RangeOfMotion, SignOffLimits};
use crate::model::Model;
use crate::scene::document::Place;
use crate::scene::spec::{ActorSpec, AnglesSpec, Named, SignOffSpec, items, switched_on};

/// The moves are chosen for `chosen_for`, which is `model` itself or another version of it.
pub fn check_range_of_motion(
    spec: &ActorSpec,
    place: &Place,
    model: &Model,
    chosen_for: &Model,
) -> Result<Option<RangeOfMotion>> {
    let moves = switched_on(&spec.rom);
    if moves.is_none() && (spec.rom.is_some() || spec.rom_joints.is_none()) {
        return Ok(None);
    }
    let joints = items(&spec.rom_joints).iter().map(|name| find_joint(chosen_for, name, &place.key("rom_joints")));
    let joints = joints.collect::<Result<Vec<_>>>()?;
    let body = Body::new(chosen_for);
    let mut recipes = body.recipes(&joints);
    let mut morphs = if joints.is_empty() { body.morph_names() } else { Vec::new() };
    for (name, parts) in moves.iter().flat_map(|moves| moves.iter()) {
        let place = place.key("rom").key(name);
        let known = recipes.iter().position(|recipe| recipe.name == name);
        match (&parts.0, known) {
            (None, _) if name == MORPHS => morphs.clear(),
            (Some(parts), _) if name == MORPHS && parts.is_empty() => morphs = body.morph_names(),
            (None, Some(index)) => drop(recipes.remove(index)),
            (Some(parts), Some(index)) => change(&mut recipes[index], parts, &place, &body)?,
            (Some(parts), None) if !parts.is_empty() => {
                let mut recipe =
                    MoveRecipe { name: name.to_owned(), is_one_sided: false, is_built_in: false, parts: Vec::new() };
                change(&mut recipe, parts, &place, &body)?;
                recipes.push(recipe);
            }
            (_, None) => {
                let names = recipes.iter().map(|recipe| recipe.name.as_str()).chain([MORPHS]);
                return Err(place.against_model().locate(Error::unknown("move", name, names)));
            }
        }
    }
    let body = if std::ptr::eq(model, chosen_for) { body } else { Body::new(model) };
    let test = RangeOfMotion::new(&body, &recipes, &morphs);
    place.key("rom").against_model().require(test.is_some(), "the model has no skinned joints to test")?;
    Ok(test)
}

/// The angles of a part replace those that the move has for it.
fn change(recipe: &mut MoveRecipe, parts: &Named<AnglesSpec>, place: &Place, body: &Body) -> Result<()> {
    for (name, spec) in parts.iter() {
        let place = place.key(name);
        if !body.has_part(name) {
            return Err(place.against_model().locate(Error::unknown("body part or joint", name, body.part_names())));
        }
        recipe.parts.retain(|(part, _)| !part.eq_ignore_ascii_case(name));
        recipe.parts.push((name.to_owned(), check_angles(spec, &place)?));
        recipe.is_built_in = false;
    }
    Ok(())
}

fn check_angles(spec: &AnglesSpec, place: &Place) -> Result<Angles> {
    let degrees = |key: &str, angle: Option<f32>| {
        place.key(key).require_all_within(angle, -180.0..=180.0, "an angle").map(|()| angle.unwrap_or(0.0))
    };
    Ok(Angles {
        flexion: degrees("flexion", spec.flexion)? - degrees("extension", spec.extension)?,
        abduction: degrees("abduction", spec.abduction)? - degrees("adduction", spec.adduction)?,
        rotation: degrees("rotation", spec.rotation)?,
    })
}

pub fn check_limits(spec: &SignOffSpec, place: &Place, model: &Model) -> Result<SignOffLimits> {
    let mut limits = SignOffLimits::default();
    let sizes = [
        (ProblemKind::Stray, spec.stray),
        (ProblemKind::Rigid, spec.rigid),
        (ProblemKind::Stretch, spec.stretch),
        (ProblemKind::Collapse, spec.collapse),
        (ProblemKind::Bulge, spec.bulge),
        (ProblemKind::Intersection, spec.intersection),
        (ProblemKind::Asymmetry, spec.asymmetry),
    ];
    for (kind, size) in sizes {
        let Some(size) = size else { continue };
        place.key(kind).require(size > 0.0, "the limit must be above 0")?;
        limits.sizes.push((kind, size));
    }
    place.key("influences").require(spec.influences != Some(0), "a vertex needs at least 1 influence")?;
    place
        .key("regression")
        .require(spec.regression.is_none_or(|share| share >= 0.0), "the share cannot be negative")?;
    limits.influences = spec.influences.map_or(limits.influences, |count| count as usize);
    limits.regression = spec.regression.unwrap_or(limits.regression);
    let ignored = match_meshes(model, items(&spec.ignore), &place.key("ignore"))?;
    limits.ignored_meshes = ignored.into_iter().map(|part| model.parts[part].name.clone()).collect();
    Ok(limits)
}
