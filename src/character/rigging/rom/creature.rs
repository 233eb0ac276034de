//! The parts and moves of a rig that is no humanoid. Its skeleton is split into chains, which are a trunk or limbs.

use super::anatomy::{AnatomicalJoint, BodyPart, MoveRecipe, abduction, flexion, rotation};
use crate::character::anim::{find_head, has_word};
use crate::character::rigging::bones::Bones;
use crate::character::rigging::symmetry::Symmetry;
use crate::model::{Model, Skeleton};
use glam::Vec3;

/// A branch that moves less than this share of the skin, such as an ear or a toe, is not tested.
const MIN_BRANCH_SHARE: f32 = 0.004;
/// These keep the clip short. The chains with the most skin are tested.
const MAX_CHAINS: usize = 12;
const MAX_LIMB_JOINTS: usize = 4;
/// A bone is upright if the cosine between it and the vertical is above this.
const UPRIGHT_COSINE: f32 = 0.7;
/// A joint that rests with a larger bend than this sine is a hinge, and bends on in that direction.
const MIN_REST_BEND_SINE: f32 = 0.14;
/// A hinge bends by the first of these degrees, unless it would then close to more than the second.
const HINGE_DEGREES: f32 = 75.0;
const MAX_CLOSED_DEGREES: f32 = 130.0;
/// The bend and the twist of a joint of which nothing is known.
pub const PLAIN_TEST_DEGREES: [f32; 2] = [90.0, 120.0];

pub fn parts_and_recipes(model: &Model, bones: &Bones) -> (Vec<BodyPart>, Vec<MoveRecipe>, Vec3) {
    let skeleton = &model.skeleton;
    let symmetry = Symmetry::new(skeleton, &bones.places(), bones.size);
    let left = symmetry.as_ref().map_or(Vec3::X, |symmetry| symmetry.left);
    let mut creature = Creature { skeleton, bones, left, parts: Vec::new(), recipes: Vec::new() };
    for chain in chains(model) {
        match &symmetry {
            Some(symmetry) if !symmetry.is_central(chain[0]) => {
                let side = usize::from(symmetry.leftness(bones.places()[chain[chain.len() - 1]]) < 0.0);
                creature.add_limb(&chain, side);
            }
            None if chain.len() <= MAX_LIMB_JOINTS => {
                for &node in &chain {
                    creature.add_joint(plain_joint(bones, node), None, PLAIN_TEST_DEGREES);
                }
            }
            _ => creature.add_trunk(&chain),
        }
    }
    (creature.parts, creature.recipes, left)
}

/// A joint that bends upwards.
pub fn plain_joint(bones: &Bones, node: usize) -> AnatomicalJoint {
    let bone = bones.bone(node).normalize_or(Vec3::Y);
    let forward = if bone.y.abs() > UPRIGHT_COSINE { Vec3::Z } else { Vec3::Y };
    AnatomicalJoint::new(node, bone, [forward, bone.cross(forward)], None)
}

struct Creature<'a> {
    skeleton: &'a Skeleton,
    bones: &'a Bones,
    left: Vec3,
    parts: Vec<BodyPart>,
    recipes: Vec<MoveRecipe>,
}

impl Creature<'_> {
    fn front(&self) -> Vec3 {
        self.left.cross(Vec3::Y)
    }

    fn direction(&self, node: usize) -> Vec3 {
        self.bones.bone(node).normalize_or(Vec3::Y)
    }

    /// A spine, a neck or a tail bends both ways along its whole length. A second one of a name is tested joint by joint.
    fn add_trunk(&mut self, chain: &[usize]) {
        let last = chain[chain.len() - 1];
        let is_named = |word: &str| chain.iter().any(|&node| has_word(&self.skeleton.nodes()[node].name, word));
        let is_leaf = self.skeleton.joints().filter(|&node| self.skeleton.parent_joint(node) == Some(last)).count() < 2;
        let (name, degrees) =
            if is_named("tail") || is_leaf && self.direction(chain[0]).dot(self.front()) < -UPRIGHT_COSINE {
                ("tail", 70.0)
            } else if is_named("neck") || find_head(self.skeleton).is_some_and(|head| chain.contains(&head)) {
                ("neck", 50.0)
            } else {
                ("spine", if is_leaf { 70.0 } else { 35.0 })
            };
        let joint = |&node: &usize| {
            let bone = self.direction(node);
            let forward = if self.direction(chain[0]).y.abs() > UPRIGHT_COSINE { self.front() } else { Vec3::NEG_Y };
            let forward = self.left.cross(bone) * self.left.cross(self.direction(chain[0])).dot(forward).signum();
            AnatomicalJoint::new(node, bone, [forward, self.left], None)
        };
        let mut joints: Vec<AnatomicalJoint> = chain.iter().map(joint).collect();
        if self.parts.iter().any(|part| part.name == name) {
            return self.add_joint(joints[0], None, [30.0, 0.0]);
        }
        for joint in &mut joints {
            joint.share = (chain.len() as f32).recip();
        }
        self.parts.push(BodyPart { name, side: None, joints, test_degrees: [35.0, 45.0] });
        let moves = [
            ("flexion", false, flexion(degrees)),
            ("extension", false, flexion(-degrees)),
            ("side_bend", true, abduction(degrees)),
            ("rotation", false, rotation(degrees)),
        ];
        for (movement, is_one_sided, angles) in moves {
            self.recipes.push(MoveRecipe::built_in(format!("{name}_{movement}"), is_one_sided, &[(name, angles)]));
        }
    }

    /// The first joint of a leg, an arm or a wing swings every way. The others are hinges.
    fn add_limb(&mut self, chain: &[usize], side: usize) {
        let top = self.direction(chain[0]);
        let outward = if top.y.abs() > UPRIGHT_COSINE { self.left * [1.0, -1.0][side] } else { Vec3::Y };
        self.add_joint(
            AnatomicalJoint::new(chain[0], top, [self.front(), outward], Some(side)),
            Some(side),
            [50.0, 30.0],
        );
        let name = &self.skeleton.nodes()[chain[0]].name;
        for (movement, angles) in [("extension", flexion(-40.0)), ("abduction", abduction(35.0))] {
            self.recipes.push(MoveRecipe::built_in(format!("{name}_{movement}"), false, &[(name, angles)]));
        }
        for pair in chain.windows(2).take(MAX_LIMB_JOINTS - 1) {
            let [upper, lower] = [pair[0], pair[1]].map(|node| self.direction(node));
            let inward = (-upper).reject_from_normalized(lower);
            let forward = if inward.length() > MIN_REST_BEND_SINE { inward.normalize() } else { -self.front() };
            let degrees = HINGE_DEGREES.min(MAX_CLOSED_DEGREES - upper.angle_between(lower).to_degrees()).max(0.0);
            let joint = AnatomicalJoint::new(pair[1], lower, [forward, outward], Some(side));
            self.add_joint(joint, Some(side), [degrees, 0.0]);
        }
    }

    fn add_joint(&mut self, joint: AnatomicalJoint, side: Option<usize>, test_degrees: [f32; 2]) {
        self.parts.push(BodyPart { name: "", side, joints: vec![joint], test_degrees });
        self.recipes.extend(joint_recipes(&self.skeleton.nodes()[joint.node].name, test_degrees));
    }
}

/// A bend and a twist of one joint.
pub fn joint_recipes(joint: &str, [bend, twist]: [f32; 2]) -> impl Iterator<Item = MoveRecipe> {
    let moves =
        [("bend", flexion(bend)), ("twist", rotation(twist))].into_iter().filter(|(_, angles)| angles.size() > 0.0);
    moves.map(move |(movement, angles)| MoveRecipe::built_in(format!("{joint}_{movement}"), false, &[(joint, angles)]))
}

/// The runs of joints without a branch, in the skeleton's order. A joint with no skinned joint above it is left out,
/// because it only moves the skin rigidly.
fn chains(model: &Model) -> Vec<Vec<usize>> {
    let skeleton = &model.skeleton;
    let mut weights = vec![0.0_f32; skeleton.nodes().len()];
    for part in &model.parts {
        let Some((skin, influences)) = part.skinned() else { continue };
        for influence in (0..part.mesh.vertices.positions.len()).flat_map(|vertex| influences.of(vertex)) {
            weights[skeleton.principal(skin.joints[influence.joint as usize])] += influence.weight;
        }
    }
    let min_weight = MIN_BRANCH_SHARE * weights.iter().sum::<f32>();
    let mut carried = weights.clone();
    let mut branches = vec![Vec::new(); weights.len()];
    for joint in skeleton.joints().collect::<Vec<_>>().into_iter().rev() {
        if let Some(parent) = skeleton.parent_joint(joint) {
            carried[parent] += carried[joint];
            if carried[joint] > min_weight {
                branches[parent].push(joint);
            }
        }
    }

    let bends_skin =
        |joint: usize| carried[joint] > min_weight && skeleton.ancestors(joint).any(|above| weights[above] > 0.0);
    let continues = |joint: usize| {
        skeleton.parent_joint(joint).is_some_and(|parent| bends_skin(parent) && branches[parent].len() == 1)
    };
    let only_branch = |&joint: &usize| if let [only] = branches[joint][..] { Some(only) } else { None };
    let starts = skeleton.joints().filter(|&joint| bends_skin(joint) && !continues(joint));
    let mut chains: Vec<Vec<usize>> =
        starts.map(|start| std::iter::successors(Some(start), only_branch).collect()).collect();
    chains.sort_by(|a, b| carried[b[0]].total_cmp(&carried[a[0]]));
    chains.truncate(MAX_CHAINS);
    chains.sort_unstable();
    chains
}
