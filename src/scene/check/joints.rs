//! Checks `[actor.NAME.joints]`: the types and limits of joints under the solvers.

use super::anatomy::Anatomy;
use super::names::find_joint;
use super::vectors::has_length;
use crate::base::choice::name_of;
use crate::base::diagnostic::Result;
use crate::character::rigging::{JointKind, JointRule, UNLIMITED, default_rules};
use crate::scene::document::Place;
use crate::scene::spec::{JointRuleSpec, Named};
use glam::Vec3;

/// Gives a rule for every node of the model: its default, changed by the scene's keys.
pub fn check_all(specs: &Named<JointRuleSpec>, place: &Place, anatomy: &Anatomy) -> Result<Vec<JointRule>> {
    let mut rules = default_rules(anatomy.model, &anatomy.bones, anatomy.human.as_ref());
    for (name, spec) in specs.iter() {
        let place = place.key(name);
        let node = find_joint(anatomy.model, name, &place)?;
        rules[node] = check(spec, &place, node, &rules[node], anatomy)?;
    }
    Ok(rules)
}

fn check(
    spec: &JointRuleSpec,
    place: &Place,
    node: usize,
    default: &JointRule,
    anatomy: &Anatomy,
) -> Result<JointRule> {
    let kind = match spec.kind {
        Some(kind) => kind,
        None if spec.slide.is_some() => JointKind::Prismatic,
        None if default.kind == JointKind::Fixed => JointKind::Ball,
        None => default.kind,
    };
    let stiffness = spec.stiffness.unwrap_or(1.0);
    let has_axis = spec.axis.is_some() || default.range.is_some();
    place.key("axis").require(spec.axis.is_none_or(has_length), "the axis has no length")?;
    place.key("type").require(kind != JointKind::Pin || has_axis, "a pin needs an `axis`")?;
    place.key("stiffness").require_within(stiffness, 0.001..=1e6, "the stiffness")?;
    let mut rule = if spec.axis.is_some() || kind == JointKind::Prismatic {
        JointRule::plain(anatomy.model, &anatomy.bones, node, spec.axis.map(Vec3::from))
    } else {
        default.clone()
    };
    rule.kind = kind;
    rule.stiffness *= f64::from(stiffness);
    set_limits(&mut rule, spec, place)?;
    Ok(rule)
}

fn set_limits(rule: &mut JointRule, spec: &JointRuleSpec, place: &Place) -> Result<()> {
    let kind = rule.kind;
    let rotates = matches!(kind, JointKind::Ball | JointKind::Pin);
    // The columns are the key, its value, the axis of the rule that it limits, and whether this type of joint has it.
    let limits = [
        ("bend", spec.bend, 0, rotates),
        ("twist", spec.twist, 1, kind == JointKind::Ball),
        ("side", spec.side, 2, kind == JointKind::Ball),
        ("slide", spec.slide, 0, kind == JointKind::Prismatic),
    ];
    for (key, ends, axis, applies) in limits {
        let Some([min, max]) = ends else { continue };
        place.key(key).against_sibling("type").require(applies, format!("a {} joint has no `{key}`", name_of(kind)))?;
        place.key(key).require(
            min <= max && (!rotates || min >= -180.0 && max <= 180.0),
            "write the minimum and then the maximum, with angles from -180 to 180 degrees",
        )?;
        let range = rule.range.get_or_insert(UNLIMITED);
        [range[0][axis], range[1][axis]] =
            [min, max].map(|end| f64::from(if rotates { end.to_radians() } else { end }));
    }
    Ok(())
}
