use super::camera::find_anchor;
use crate::base::diagnostic::Result;
use crate::base::math::inverse_or_identity;
use crate::character::anim::{Humanoid, Keyed};
use crate::character::rigging::{Bones, JointKind, JointRule, UNLIMITED, usual_rules};
use crate::model::Model;
use crate::scene::spec::{ActorSpec, HandleSpec, Target};
use crate::scene::{Actor, Goal, Handle, Place, Point, Reach};
use glam::Vec3;

/// An actor's skeleton, as the solvers' keys are checked against it.
pub struct Anatomy<'a> {
    pub model: &'a Model,
    pub bones: Bones,
    pub human: Option<Humanoid>,
    /// All of the scene's.
    pub actors: &'a [Actor],
}

impl Anatomy<'_> {
    pub fn joint(&self, name: &Option<String>, place: Place) -> Result<Option<usize>> {
        name.as_ref().map(|name| self.model.skeleton.require(name).map_err(|error| place.locate(error))).transpose()
    }

    pub fn point(&self, target: &Option<Target>, offset: Vec3, place: Place) -> Result<Option<Point>> {
        let point = |target: &Target| match target {
            Target::Point(keyed) => Ok(Point::Keyed(keyed.map(|point| Vec3::from(point) + offset))),
            Target::Named(name) => find_anchor(name, self.actors)
                .map(|anchor| Point::Of(anchor, offset))
                .map_err(|error| place.locate(error)),
        };
        target.as_ref().map(point).transpose()
    }

    pub fn rules(&self, spec: &ActorSpec, place: &Place) -> Result<Vec<JointRule>> {
        let mut rules = usual_rules(self.model, &self.bones, self.human.as_ref());
        for (name, spec) in spec.joints.iter() {
            let place = place.key("joints").key(name);
            let node = self.model.skeleton.require(name).map_err(|error| place.locate(error))?;
            let usual = rules[node].clone();
            let kind = spec.kind.unwrap_or(if spec.slide.is_some() {
                JointKind::Prismatic
            } else if usual.kind == JointKind::Fixed {
                JointKind::Ball
            } else {
                usual.kind
            });
            place
                .key("axis")
                .require(spec.axis.is_none_or(|axis| Vec3::from(axis).length() > 1e-9), "the axis has no length")?;
            place.key("type").require(
                kind != JointKind::Pin || spec.axis.is_some() || usual.range.is_some(),
                "a pin needs an `axis`",
            )?;
            place.key("stiffness").require(
                spec.stiffness.is_none_or(|factor| (1e-3..=1e6).contains(&factor)),
                "the stiffness must be from 0.001 to 1000000",
            )?;
            let mut rule = if spec.axis.is_some() || kind == JointKind::Prismatic {
                JointRule::plain(self.model, &self.bones, node, spec.axis.map(Vec3::from))
            } else {
                usual
            };
            (rule.kind, rule.stiffness) = (kind, rule.stiffness * f64::from(spec.stiffness.unwrap_or(1.0)));
            let turns = matches!(kind, JointKind::Ball | JointKind::Pin);
            let limits = [
                ("bend", spec.bend, 0, turns),
                ("twist", spec.twist, 1, kind == JointKind::Ball),
                ("side", spec.side, 2, kind == JointKind::Ball),
                ("slide", spec.slide, 0, kind == JointKind::Prismatic),
            ];
            for (key, [least, most], axis, applies) in
                limits.into_iter().filter_map(|(key, ends, axis, applies)| Some((key, ends?, axis, applies)))
            {
                place
                    .key(key)
                    .require(applies, format!("a {} joint has no `{key}`", crate::base::choice::name_of(kind)))?;
                place.key(key).require(
                    least <= most && (!turns || least >= -180.0 && most <= 180.0),
                    "write the least and then the most, and angles within 180 degrees of 0",
                )?;
                let range = rule.range.get_or_insert(UNLIMITED);
                [range[0][axis], range[1][axis]] =
                    [least, most].map(|end| f64::from(if turns { end.to_radians() } else { end }));
            }
            rules[node] = rule;
        }
        Ok(rules)
    }

    /// The top of the limb or neck that a joint is in; in any other skeleton, of its unbranched run.
    fn usual_top(&self, joint: usize) -> usize {
        let skeleton = &self.model.skeleton;
        if let Some(human) = &self.human {
            let limb = human
                .arms
                .iter()
                .chain(&human.legs)
                .map(|limb| limb.chain[0])
                .find(|&top| skeleton.is_within(joint, top));
            let is_neck = |joint: &usize| !skeleton.is_within(human.arms[0].chain[0], *joint);
            let neck = human.trunk[1..].iter().copied().find(is_neck).filter(|&neck| skeleton.is_within(joint, neck));
            return limb
                .or(neck)
                .or(human.trunk.get(1).copied().filter(|&waist| skeleton.is_within(joint, waist)))
                .unwrap_or(joint);
        }
        let forks = |joint: usize| {
            skeleton.joints().filter(|&child| skeleton.parent_joint(child) == Some(joint)).nth(1).is_some()
        };
        let above = std::iter::successors(skeleton.parent_joint(joint), |&above| skeleton.parent_joint(above));
        above.take_while(|&above| !forks(above)).last().unwrap_or(joint)
    }

    fn carrier(&self) -> Option<usize> {
        self.human.as_ref().map(|human| human.carrier(&self.model.skeleton, &self.bones.places()))
    }

    /// From the top down.
    fn chain(&self, joint: usize, top: usize) -> Vec<usize> {
        let skeleton = &self.model.skeleton;
        let is_hips = self.human.as_ref().is_some_and(|human| skeleton.is_within(human.hips(), top));
        let top = self.carrier().filter(|&carrier| is_hips && skeleton.is_within(top, carrier)).unwrap_or(top);
        let mut chain: Vec<usize> = [joint]
            .into_iter()
            .chain(skeleton.ancestors(joint))
            .filter(|&node| skeleton.is_within(node, top))
            .collect();
        chain.reverse();
        chain
    }

    pub fn handle(&self, name: &str, spec: &HandleSpec, place: Place, rules: &[JointRule]) -> Result<Handle> {
        let (weight, closeness) = (spec.weight.clone().unwrap_or(Keyed::Constant(1.0)), spec.closeness.unwrap_or(1.0));
        let (joint, from) = (self.joint(&spec.joint, place.key("joint"))?, self.joint(&spec.from, place.key("from"))?);
        let points = spec.direction.is_some() || spec.look_at.is_some();
        let reaches =
            spec.target.is_some() || spec.stay.is_some() || spec.orientation.is_some() || points || spec.pole.is_some();
        let (balances, pins) = (spec.balance.unwrap_or(spec.support.is_some()), spec.pin_feet == Some(true));
        let has_length = |vector: [f32; 3]| Vec3::from(vector).length() > 1e-9;
        let demands = [
            (
                "weight",
                weight.values().all(|weight| (0.0..=1e6).contains(&weight)),
                "a weight must be from 0 to 1000000",
            ),
            ("closeness", (1e-2..=1e6).contains(&closeness), "the closeness must be from 0.01 to 1000000"),
            (
                "joint",
                reaches || balances || pins,
                "the handle needs a `target`, `stay`, `orientation`, `direction`, `look_at`, `pole`, `balance` or `pin_feet`",
            ),
            (
                "joint",
                u8::from(reaches) + u8::from(balances) + u8::from(pins) <= 1,
                "`balance` and `pin_feet` each need a handle of their own",
            ),
            ("joint", joint.is_some() || !reaches, "the handle has no `joint`"),
            (
                "pin_feet",
                !pins || self.human.is_some(),
                "the skeleton is not recognised as a humanoid, so its feet are unknown; give each foot a handle with `stay`",
            ),
            (
                "balance",
                !balances || self.human.is_some() || joint.is_some(),
                "the skeleton is not recognised as a humanoid, so name a `joint` whose chain is to move",
            ),
            (
                "stay",
                spec.stay.is_none() || spec.target.is_none(),
                "`stay` and `target` both place the joint; keep one",
            ),
            (
                "look_at",
                spec.look_at.is_none() || spec.direction.is_none(),
                "`look_at` and `direction` both point the joint; keep one",
            ),
            ("offset", spec.offset.is_none() || spec.target.is_some(), "there is no `target` to add it to"),
            (
                "axis",
                spec.axis.is_none_or(|axis| points && has_length(axis)),
                "an axis needs a length, and a `direction` or `look_at`",
            ),
            ("direction", spec.direction.iter().flat_map(Keyed::values).all(has_length), "the direction has no length"),
            (
                "from",
                from.is_none_or(|top| joint.is_some_and(|joint| self.model.skeleton.is_within(joint, top))),
                "`from` must be the handle's `joint` or lie above it",
            ),
        ];
        demands.into_iter().try_for_each(|(key, holds, message)| place.key(key).require(holds, message))?;

        let mut chain =
            joint.map_or(Vec::new(), |joint| self.chain(joint, from.unwrap_or_else(|| self.usual_top(joint))));
        if let Some(human) = self.human.as_ref().filter(|_| !reaches && chain.is_empty()) {
            let spine = human
                .trunk
                .iter()
                .copied()
                .filter(|&joint| balances && self.model.skeleton.is_within(human.arms[0].chain[0], joint));
            chain =
                self.carrier().into_iter().chain(spine).chain(human.legs.iter().flat_map(|leg| leg.chain)).collect();
        }
        chain.retain(|&node| rules[node].kind != JointKind::Fixed);
        let point = |key: &str, target| self.point(target, Vec3::ZERO, place.key(key));
        let goal = match joint.filter(|_| reaches) {
            None if pins => Goal::PinFeet,
            None => Goal::Balance(point("support", &spec.support)?),
            Some(joint) => {
                let is_head = self.human.as_ref().filter(|human| human.trunk.contains(&joint));
                let places: Vec<Vec3> = self.bones.places();
                let axis = spec
                    .axis
                    .map(Vec3::from)
                    .or(is_head.map(|human| human.facing(&places) * Vec3::Z))
                    .unwrap_or(self.bones.bone(joint));
                let limbs = self.human.iter().flat_map(|human| human.arms.iter().chain(&human.legs));
                let limb = limbs
                    .map(|limb| limb.chain)
                    .find(|limb| self.model.skeleton.is_within(joint, limb[2]))
                    .or(chain.last_chunk().copied());
                place
                    .key("pole")
                    .require(spec.pole.is_none() || limb.is_some(), "a pole needs a chain of two bones or more")?;
                Goal::Reach(Box::new(Reach {
                    joint,
                    target: self.point(
                        &spec.target,
                        spec.offset.map_or(Vec3::ZERO, Vec3::from),
                        place.key("target"),
                    )?,
                    stay: spec.stay,
                    orientation: spec.orientation.as_ref().map(|keyed| keyed.map(Vec3::from)),
                    direction: spec.direction.as_ref().map(|keyed| keyed.map(Vec3::from)),
                    look_at: point("look_at", &spec.look_at)?,
                    axis: inverse_or_identity(&self.bones.model_from_nodes[joint])
                        .transform_vector3(axis.normalize_or(Vec3::Z))
                        .normalize_or(Vec3::Z),
                    pole: point("pole", &spec.pole)?.zip(limb),
                }))
            }
        };
        Ok(Handle { name: name.to_owned(), place, weight, closeness, chain, goal })
    }
}
