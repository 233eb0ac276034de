//! An actor's skeleton, as the checks of IK handles, joint limits and puppets need it.

use super::names::find_anchor;
use crate::base::diagnostic::Result;
use crate::character::anim::Humanoid;
use crate::character::rigging::Bones;
use crate::model::Model;
use crate::scene::document::Place;
use crate::scene::plan::{Actor, Point};
use crate::scene::spec::Target;
use glam::Vec3;

pub struct Anatomy<'a> {
    pub model: &'a Model,
    pub bones: Bones,
    pub human: Option<Humanoid>,
    /// All actors of the scene, since a target may name any of them.
    actors: &'a [Actor],
}

impl<'a> Anatomy<'a> {
    pub fn new(model: &'a Model, actors: &'a [Actor]) -> Self {
        Self { model, bones: Bones::new(model), human: Humanoid::recognise(&model.skeleton), actors }
    }

    /// Resolves a target that may be left out, and adds `offset` to it.
    pub fn point(&self, target: &Option<Target>, offset: Vec3, place: &Place) -> Result<Option<Point>> {
        Ok(match target {
            None => None,
            Some(Target::Point(keyed)) => Some(Point::Keyed(keyed.map(|point| Vec3::from(point) + offset))),
            Some(Target::Named(name)) => Some(Point::Of(find_anchor(name, self.actors, place)?, offset)),
        })
    }

    /// The joints from `top` down to `joint`. Without a `top`, the chain starts where the joint's limb does.
    pub fn chain(&self, joint: usize, top: Option<usize>) -> Vec<usize> {
        let skeleton = &self.model.skeleton;
        let mut top = top.unwrap_or_else(|| self.default_top(joint));
        // A chain that includes the hips also includes the joint that moves the whole body.
        if let Some(human) = &self.human
            && skeleton.is_within(human.hips(), top)
            && skeleton.is_within(top, self.body_root(human))
        {
            top = self.body_root(human);
        }
        let upwards = [joint].into_iter().chain(skeleton.ancestors(joint));
        let mut chain: Vec<usize> = upwards.filter(|&node| skeleton.is_within(node, top)).collect();
        chain.reverse();
        chain
    }

    /// The body's root and the legs of a humanoid, and with `has_spine` its spine up to the shoulders.
    pub fn standing_chain(&self, human: &Humanoid, has_spine: bool) -> Vec<usize> {
        let mut chain = vec![self.body_root(human)];
        if has_spine {
            chain.extend(human.trunk.iter().filter(|&&joint| self.is_above_arms(human, joint)));
        }
        chain.extend(human.legs.iter().flat_map(|leg| leg.chain));
        chain
    }

    /// The joint that moves a humanoid's whole body.
    fn body_root(&self, human: &Humanoid) -> usize {
        human.carrier(&self.model.skeleton, &self.bones.places())
    }

    /// Whether the arms hang from `joint` in the hierarchy. That is true of the spine, and false of the neck.
    fn is_above_arms(&self, human: &Humanoid, joint: usize) -> bool {
        self.model.skeleton.is_within(human.arms[0].chain[0], joint)
    }

    /// In a humanoid, the first joint of the limb, neck or spine that `joint` is in.
    /// In another skeleton, the highest joint below the nearest branch.
    fn default_top(&self, joint: usize) -> usize {
        let skeleton = &self.model.skeleton;
        if let Some(human) = &self.human {
            let limbs = human.arms.iter().chain(&human.legs).map(|limb| limb.chain[0]);
            let neck = human.trunk[1..].iter().copied().find(|&joint| !self.is_above_arms(human, joint));
            let waist = human.trunk.get(1).copied();
            return limbs.chain(neck).chain(waist).find(|&top| skeleton.is_within(joint, top)).unwrap_or(joint);
        }
        let is_branch =
            |joint: usize| skeleton.joints().filter(|&child| skeleton.parent_joint(child) == Some(joint)).count() > 1;
        let above = std::iter::successors(skeleton.parent_joint(joint), |&above| skeleton.parent_joint(above));
        above.take_while(|&above| !is_branch(above)).last().unwrap_or(joint)
    }

    /// The three joints that a pole vector turns: the limb that ends at or above `joint`, or else the end of `chain`.
    pub fn pole_joints(&self, joint: usize, chain: &[usize]) -> Option<[usize; 3]> {
        let limb = self.human.as_ref().and_then(|human| {
            let mut limbs = human.arms.iter().chain(&human.legs).map(|limb| limb.chain);
            limbs.find(|limb| self.model.skeleton.is_within(joint, limb[2]))
        });
        limb.or(chain.last_chunk().copied())
    }

    /// The axis that a joint aims with, in model space: forwards for a humanoid's head or spine, or else along the bone.
    pub fn default_aim_axis(&self, joint: usize) -> Vec3 {
        match &self.human {
            Some(human) if human.trunk.contains(&joint) => human.facing(&self.bones.places()) * Vec3::Z,
            _ => self.bones.bone(joint),
        }
    }
}
