//! A rig's parts by name, with the moves that suit it.

use super::anatomy::{AnatomicalJoint, BodyPart, MoveRecipe, SIDE_SUFFIXES};
use super::{creature, human};
use crate::character::anim::Humanoid;
use crate::character::rigging::bones::Bones;
use crate::model::Model;
use glam::{Mat3, Quat, Vec3};

/// The name of the pass through all morphs, among the moves.
pub const MORPHS: &str = "morphs";

/// A biped's legs continue its trunk: the cosine between them is above this. A quadruped may have the same joint names.
const MIN_BIPED_COSINE: f32 = 0.6;

pub struct Body<'a> {
    pub(super) model: &'a Model,
    pub(super) bones: Bones,
    pub(super) human: Option<Humanoid>,
    /// This rotates X, Y and Z to the body's left, up and front.
    pub(super) facing: Quat,
    parts: Vec<BodyPart>,
    recipes: Vec<MoveRecipe>,
}

impl<'a> Body<'a> {
    pub fn new(model: &'a Model) -> Self {
        let bones = Bones::new(model);
        let human = Humanoid::recognise(&model.skeleton).filter(|human| is_upright(human, &bones.places()));
        let (mut parts, recipes, facing) = if let Some(human) = &human {
            (human::parts(model, &bones, human), human::recipes(), human.facing(&bones.places()))
        } else {
            let (parts, recipes, left) = creature::parts_and_recipes(model, &bones);
            (parts, recipes, Quat::from_mat3(&Mat3::from_cols(left, Vec3::Y, left.cross(Vec3::Y))))
        };
        parts.retain(|part| !part.joints.is_empty());
        Self { model, bones, human, facing, parts, recipes }
    }

    /// The moves of the whole body, or else a bend and a twist for each of `joints`.
    pub fn recipes(&self, joints: &[usize]) -> Vec<MoveRecipe> {
        if joints.is_empty() {
            let has_part = |recipe: &&MoveRecipe| recipe.parts.iter().any(|(part, _)| self.has_part(part));
            return self.recipes.iter().filter(has_part).cloned().collect();
        }
        let mut recipes: Vec<MoveRecipe> = Vec::new();
        for (index, &node) in joints.iter().enumerate() {
            if !joints[..index].contains(&node) {
                let degrees = self.owner(node).map_or(creature::PLAIN_TEST_DEGREES, |(part, _)| part.test_degrees);
                recipes.extend(creature::joint_recipes(&self.model.skeleton.nodes()[node].name, degrees));
            }
        }
        recipes
    }

    /// The names of the morphs, each once. A shape space's morphs are bodies, and no part of the rig.
    pub fn morph_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for morph in self.model.morphs.iter().filter(|_| self.model.shape_space.is_none()) {
            if !names.contains(&morph.name) {
                names.push(morph.name.clone());
            }
        }
        names
    }

    /// Every name that a recipe may give a part by.
    pub fn part_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for part in self.parts.iter().filter(|part| !part.name.is_empty()) {
            names.extend((part.side != Some(1)).then(|| part.name.to_owned()));
            names.extend(part.side.map(|side| format!("{}{}", part.name, SIDE_SUFFIXES[side])));
        }
        names.extend(self.model.skeleton.joints().map(|joint| self.model.skeleton.nodes()[joint].name.clone()));
        names
    }

    pub fn has_part(&self, name: &str) -> bool {
        !self.joints_of(name, None).is_empty()
    }

    /// The joints that a name stands for, each with its side. `only_side` leaves out the other side of a pair.
    pub(super) fn joints_of(&self, name: &str, only_side: Option<usize>) -> Vec<(AnatomicalJoint, Option<usize>)> {
        let is_meant = |part: &&BodyPart| match (name.to_lowercase().strip_prefix(part.name), part.side) {
            _ if part.name.is_empty() => false,
            (Some(""), side) => side.is_none() || only_side.is_none() || side == only_side,
            (Some(suffix), Some(side)) => suffix == SIDE_SUFFIXES[side],
            _ => false,
        };
        let parts = self.parts.iter().filter(is_meant);
        let joints: Vec<_> = parts.flat_map(|part| part.joints.iter().map(|&joint| (joint, part.side))).collect();
        match self.model.skeleton.find(name) {
            Some(node) if joints.is_empty() => vec![match self.owner(node) {
                Some((part, &joint)) => (AnatomicalJoint { share: 1.0, ..joint }, part.side),
                None => (creature::plain_joint(&self.bones, node), None),
            }],
            _ => joints,
        }
    }

    fn owner(&self, node: usize) -> Option<(&BodyPart, &AnatomicalJoint)> {
        self.parts.iter().find_map(|part| Some((part, part.joints.iter().find(|joint| joint.node == node)?)))
    }
}

fn is_upright(human: &Humanoid, places: &[Vec3]) -> bool {
    let feet = places[human.legs[0].chain[2]].midpoint(places[human.legs[1].chain[2]]);
    let legs = (human.hip_center(places) - feet).normalize_or_zero();
    legs.dot(human.facing(places) * Vec3::Y) > MIN_BIPED_COSINE
}
