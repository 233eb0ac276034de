//! Checks `[actor.NAME.ik.NAME]`: one IK handle, with its goal and the chain of joints that it may move.

use super::anatomy::Anatomy;
use super::names::find_optional_joint;
use super::vectors::{has_length, keyed_vector};
use crate::base::diagnostic::Result;
use crate::base::math::inverse_or_identity;
use crate::character::anim::Keyed;
use crate::character::rigging::{JointKind, JointRule};
use crate::scene::document::Place;
use crate::scene::plan::{Goal, Handle, Reach};
use crate::scene::spec::HandleSpec;
use glam::Vec3;

/// What a handle is for. It is known from which keys are set.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// Places or aims this joint.
    Reach(usize),
    Balance,
    PinFeet,
}

pub fn check(name: &str, spec: &HandleSpec, place: Place, anatomy: &Anatomy, rules: &[JointRule]) -> Result<Handle> {
    let joint = find_optional_joint(anatomy.model, spec.joint.as_deref(), &place.key("joint"))?;
    let top = find_optional_joint(anatomy.model, spec.from.as_deref(), &place.key("from"))?;
    let weight = spec.weight.clone().unwrap_or(Keyed::Constant(1.0));
    let closeness = spec.closeness.unwrap_or(1.0);
    place.key("weight").require_all_within(weight.values(), 0.0..=1e6, "a weight")?;
    place.key("closeness").require_within(closeness, 0.01..=1e6, "the closeness")?;
    let purpose = check_purpose(spec, &place, joint, anatomy.human.is_some())?;
    check_key_pairs(spec, &place)?;
    place.key("from").require(
        top.is_none_or(|top| joint.is_some_and(|joint| anatomy.model.skeleton.is_within(joint, top))),
        "`from` must be the handle's `joint` or lie above it",
    )?;

    let mut chain = match (joint, &anatomy.human) {
        (Some(joint), _) => anatomy.chain(joint, top),
        (None, Some(human)) => anatomy.standing_chain(human, purpose == Purpose::Balance),
        (None, None) => Vec::new(),
    };
    chain.retain(|&node| rules[node].kind != JointKind::Fixed);
    let goal = match purpose {
        Purpose::Reach(joint) => Goal::Reach(Box::new(check_reach(spec, &place, joint, &chain, anatomy)?)),
        Purpose::Balance => Goal::Balance(anatomy.point(&spec.support, Vec3::ZERO, &place.key("support"))?),
        Purpose::PinFeet => Goal::PinFeet,
    };
    Ok(Handle { name: name.to_owned(), place, weight, closeness, chain, goal })
}

fn aims(spec: &HandleSpec) -> bool {
    spec.direction.is_some() || spec.look_at.is_some()
}

fn check_purpose(spec: &HandleSpec, place: &Place, joint: Option<usize>, is_humanoid: bool) -> Result<Purpose> {
    let reaches =
        spec.target.is_some() || spec.stay.is_some() || spec.orientation.is_some() || spec.pole.is_some() || aims(spec);
    let balances = spec.balance.unwrap_or(spec.support.is_some());
    let pins_feet = spec.pin_feet == Some(true);
    match (reaches, balances, pins_feet) {
        (true, false, false) => joint.map(Purpose::Reach).ok_or_else(|| place.error("the handle has no `joint`")),
        (false, true, false) if is_humanoid || joint.is_some() => Ok(Purpose::Balance),
        (false, true, false) => Err(place
            .key("balance")
            .error("the skeleton is not recognised as a humanoid, so name a `joint` whose chain is to move")),
        (false, false, true) if is_humanoid => Ok(Purpose::PinFeet),
        (false, false, true) => Err(place.key("pin_feet").error(
            "the skeleton is not recognised as a humanoid, so its feet are unknown; give each foot a handle with `stay`",
        )),
        (false, false, false) => Err(place.error(
            "the handle needs a `target`, `stay`, `orientation`, `direction`, `look_at`, `pole`, `balance` or `pin_feet`",
        )),
        _ => Err(place.error("`balance` and `pin_feet` each need a handle of their own")),
    }
}

/// Refuses keys that rule each other out, and keys that lack the one that they refine.
fn check_key_pairs(spec: &HandleSpec, place: &Place) -> Result<()> {
    place
        .key("stay")
        .require(spec.stay.is_none() || spec.target.is_none(), "`stay` and `target` both place the joint; keep one")?;
    place.key("look_at").require(
        spec.look_at.is_none() || spec.direction.is_none(),
        "`look_at` and `direction` both point the joint; keep one",
    )?;
    place.key("offset").require(spec.offset.is_none() || spec.target.is_some(), "an offset needs a `target`")?;
    place.key("axis").require(
        spec.axis.is_none_or(|axis| aims(spec) && has_length(axis)),
        "an axis needs a length, and a `direction` or `look_at`",
    )?;
    let has_direction = spec.direction.as_ref().is_none_or(|keyed| keyed.values().all(has_length));
    place.key("direction").require(has_direction, "the direction has no length")
}

fn check_reach(spec: &HandleSpec, place: &Place, joint: usize, chain: &[usize], anatomy: &Anatomy) -> Result<Reach> {
    let pole_joints = anatomy.pole_joints(joint, chain);
    place
        .key("pole")
        .require(spec.pole.is_none() || pole_joints.is_some(), "a pole needs a chain of two bones or more")?;
    let offset = spec.offset.map_or(Vec3::ZERO, Vec3::from);
    let axis = spec.axis.map_or_else(|| anatomy.default_aim_axis(joint), Vec3::from);
    let joint_from_model = inverse_or_identity(&anatomy.bones.model_from_nodes[joint]);
    Ok(Reach {
        joint,
        target: anatomy.point(&spec.target, offset, &place.key("target"))?,
        stay: spec.stay,
        orientation: keyed_vector(&spec.orientation),
        direction: keyed_vector(&spec.direction),
        look_at: anatomy.point(&spec.look_at, Vec3::ZERO, &place.key("look_at"))?,
        axis: joint_from_model.transform_vector3(axis.normalize_or(Vec3::Z)).normalize_or(Vec3::Z),
        pole: anatomy.point(&spec.pole, Vec3::ZERO, &place.key("pole"))?.zip(pole_joints),
    })
}
